#!/usr/bin/env bash
# Installs into a temporary folder, uses only what is there, and prints TAP.
# Usage: check-install.sh BUILD_FOLDER PREFIX PYTHON HAVE_OPENCL
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317  # `check` calls the functions.
set -u -o pipefail
here=$(dirname "$(realpath -- "${BASH_SOURCE[0]}")")
# shellcheck source=tests/check/library/check-examples.sh
. "$here/check-examples.sh"

build=$1 python=$3 have_opencl=$4 source=$(realpath "$here/../../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
prefix=$folder/root$2

check install meson install -C "$build" --no-rebuild --quiet --destdir "$folder/root"
((failures == 0)) || finish
library=$(find root -name 'libgstgpu-1.0.so' -printf "$folder/%p")
libdir=${library%/*} headers=$(find root -name gpu.h -printf "$folder/%h")
sed -i "s|^prefix=.*|prefix=$prefix|" "$libdir/pkgconfig/gstreamer-gpu-1.0.pc"

# Libraries that are not in the system's folders are found as the build found them.
gst_libdir=$("${PKG_CONFIG:-pkg-config}" --variable=libdir gstreamer-1.0)
read -r -a link_flags <<<"${LDFLAGS-} -Wl,-rpath,$gst_libdir"

flags() {
  PKG_CONFIG_PATH=$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH} \
    "${PKG_CONFIG:-pkg-config}" gstreamer-gpu-1.0 "$@"
}

has_soname() { readelf -d "$library" | grep 'SONAME.*\[libgstgpu-1\.0\.so\.0\]'; }

# What the headers declare for export, as the preprocessor sees it, against what is exported.
exports_only_the_api() {
  local cflags

  read -r -a cflags < <(flags --cflags)
  diff <(cc -E -P "${cflags[@]}" "$headers/gpu.h" | grep -o '\bgst_gpu_[a-z0-9_]* \?(' |
    tr -d ' (' | sort -u) <(nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' |
    grep -v -x -e _init -e _fini -e _end -e _edata -e __bss_start | sort)
}

# headers_compile_alone COMPILER OPTION...
headers_compile_alone() {
  local cflags

  command -v "$1" >/dev/null || skip "$1 is not installed" || return
  read -r -a cflags < <(flags --cflags)
  mkdir -p alone
  for header in "$headers"/*.h; do
    echo "#include <gst/gpu/${header##*/}>" >"alone/${header##*/}.c"
  done
  "$@" -fsyntax-only -Wall -Wextra -Werror "${cflags[@]}" alone/*.c
}

# build_example NAME PACKAGE...
build_example() {
  local all

  read -r -a all < <(flags --cflags --libs "${@:2}")
  cc -Wall -Werror -o "$1" "$source/examples/$1.c" "${all[@]}" "${link_flags[@]}"
}

links_from_cxx() {
  local all

  command -v c++ >/dev/null || skip "c++ is not installed" || return
  read -r -a all < <(flags --cflags --libs)
  {
    echo '#include <gst/gpu/gpu.h>'
    nm -D --defined-only "$library" | awk '$3 ~ /^gst_gpu_/ { print "auto use_" $3 " = &" $3 ";" }'
    echo 'int main () {}'
  } | c++ -o cxx -x c++ - "${all[@]}" "${link_flags[@]}"
}

works_as_subproject() {
  mkdir -p app/subprojects && ln -s "$source" app/subprojects/gst-gpu &&
    cp "$source/examples/no-pipeline.c" app || return
  cat >app/meson.build <<'MESON'
project('app', 'c', default_options: ['buildtype=plain'])
executable('app', 'no-pipeline.c', dependencies: dependency('gstreamer-gpu-1.0', fallback: 'gst-gpu'))
MESON
  # Compiling the application shows that it has the dependency; the library was built already.
  meson setup app/build app --force-fallback-for=gst-gpu -Dgst-gpu:tests=disabled \
    -Dgst-gpu:introspection=disabled && ninja -C app/build app.p/no-pipeline.c.o &&
    ninja -C app/build -t query app | grep libgstgpu-1.0
}

runs_python() {
  [[ -e $libdir/girepository-1.0/GstGpu-1.0.typelib ]] || skip "the build has no typelib" || return
  "$python" -c 'import gi' 2>/dev/null || skip "$python has no gi" || return
  GI_TYPELIB_PATH=$libdir/girepository-1.0 prints auto 1 "$centre" "$python" "$source/examples/no_pipeline.py"
}

# GStreamer does not search the default prefix, so the plugin has a link where it does.
is_where_gstreamer_looks() {
  local place

  [[ $prefix == "$folder/root/usr/local" ]] || skip "the prefix is not the default" || return
  meson configure "$build" | grep -E '^ +system-links +(auto|enabled) ' ||
    skip "system-links is disabled" || return
  place=root$("${PKG_CONFIG:-pkg-config}" --variable=pluginsdir gstreamer-1.0)/libgstgpu.so
  if [[ -L $place ]]; then place=root$(readlink "$place"); fi
  cmp "$place" "$libdir/gstreamer-1.0/libgstgpu.so"
}

check plugin-folder is_where_gstreamer_looks
check soname has_soname
check exports exports_only_the_api
check headers-as-c headers_compile_alone cc -std=c11
check headers-as-c++ headers_compile_alone c++ -x c++ -std=c++11
check links-from-c++ links_from_cxx
check subproject works_as_subproject
check build/no-pipeline build_example no-pipeline
check build/appsink-kernel build_example appsink-kernel gstreamer-app-1.0
[[ $have_opencl == true ]] &&
  check build/own-opencl-context build_example own-opencl-context gstreamer-app-1.0 OpenCL

export LD_LIBRARY_PATH=$libdir:$gst_libdir GST_PLUGIN_PATH=$libdir/gstreamer-1.0
export GST_REGISTRY=$build/install-registry.bin
check gpu-info "$(find root -name gpu-info -type f)" --version
check_examples .
check python runs_python
finish
