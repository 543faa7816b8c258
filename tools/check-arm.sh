#!/usr/bin/env bash
# Builds for aarch64 against Debian's libraries, and runs some suites on its PoCL under QEMU.
# Usage: check-arm.sh [TEST...]
# SPDX-License-Identifier: LGPL-2.1-or-later
set -euo pipefail
# shellcheck source=tools/setup.sh
. "$(dirname "$(realpath -- "${BASH_SOURCE[0]}")")/setup.sh"

# Those that start no other program, which would need QEMU to be registered with the kernel.
(($#)) || set -- self-check known-values extremes field-order draw-lines warp-library \
  mask-orientation object-files object-shapes dlpack track

contents=libc6-dev,libgcc-12-dev,libgstreamer-plugins-base1.0-dev,gstreamer1.0-plugins-base
contents+=,ocl-icd-opencl-dev,pocl-opencl-icd,libpango1.0-dev,libjson-glib-dev,libyaml-dev,libdlpack-dev
root=${XDG_CACHE_HOME:-$HOME/.cache}/gst-gpu/arm64-$(cksum <<<"$contents" | cut -d ' ' -f 1)
libraries=$root/usr/lib/aarch64-linux-gnu

# Only unpacked, so nothing in it runs yet. Its links must not lead out of it.
make_root() {
  local link

  rm -rf "$root"
  mkdir -p "${root%/*}"
  mmdebstrap --variant=extract --architectures=arm64 --include="$contents" bookworm "$root"
  while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done < <(find "$root" -type l -lname '/*' ! -lname '/proc/*' ! -lname '/dev/*')
  # PoCL finds its files from its own path, with calls that QEMU does not redirect.
  sed -i "s|^|$libraries/|" "$root/etc/OpenCL/vendors/pocl.icd"
  cat >"$root/cross.ini" <<TEXT
[binaries]
c = 'aarch64-linux-gnu-gcc'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64-static', '-cpu', 'cortex-a76', '-L', '$root']

[properties]
sys_root = '$root'
pkg_config_libdir = ['$libraries/pkgconfig', '$root/usr/share/pkgconfig']

[built-in options]
c_args = ['--sysroot=$root']
c_link_args = ['--sysroot=$root', '-Wl,-rpath-link,$libraries:$root/lib/aarch64-linux-gnu']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
TEXT
}

require build arm
[[ -e $root/cross.ini ]] || make_root
GST_GPU_BUILD_DIR=${GST_GPU_BUILD_DIR:-$source_dir/build-arm} configure --cross-file="$root/cross.ini" \
  -Dwerror=true -Dcuda=disabled -Doptimization=1 -Ddebug=false

export GST_REGISTRY_FORK=no GST_PLUGIN_SYSTEM_PATH=$libraries/gstreamer-1.0 \
  OCL_ICD_VENDORS=$root/etc/OpenCL/vendors GST_GPU_TEST_REQUIRE=opencl \
  GST_GPU_TEST_TIMEOUT=1800
# PoCL links each kernel with the `ld` that it finds here.
export COMPILER_PATH=$build_dir/linker
mkdir -p "$COMPILER_PATH"
printf '#!/usr/bin/env bash\nexec aarch64-linux-gnu-ld --sysroot=%q -L%q -L%q "$@"\n' \
  "$root" "$libraries" "$root/usr/lib/gcc/aarch64-linux-gnu/12" >"$COMPILER_PATH/ld"
chmod +x "$COMPILER_PATH/ld"
status=0
meson test -C "$build_dir" --print-errorlogs "$@" || status=1
python3 "$source_dir/tools/count_results.py" "$build_dir/meson-logs/testlog.json" || status=1
exit "$status"
