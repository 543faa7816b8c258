#!/usr/bin/env bash
# Compiles the last release's examples against its own headers, runs them on this build, and prints
# TAP. Usage: check-old-examples.sh BUILD_FOLDER HAVE_OPENCL [PYTHON]
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317  # `check` calls the functions.
set -u -o pipefail
here=$(dirname "$(realpath -- "${BASH_SOURCE[0]}")")
# shellcheck source=tests/check/library/check-examples.sh
. "$here/../library/check-examples.sh"

build=$1 have_opencl=$2 python=${3-} source=$(realpath "$here/../../..")
release=$(<"$here/release/commit")
if ! git -C "$source" cat-file -e "$release^{commit}" 2>/dev/null; then
  check examples skip "this tree has no git history back to the release, ${release:0:7}"
  finish
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
pkg_config=${PKG_CONFIG:-pkg-config}
read -r -a link_flags <<<"${LDFLAGS-} -Wl,-rpath,$("$pkg_config" --variable=libdir gstreamer-1.0)"

# gpu-enumtypes.h is made by the build, and so is not in git.
unpack() {
  git -C "$source" archive "$release" examples lib/include | tar -x &&
    glib-mkenums --vhead 'GType @enum_name@_get_type (void);
#define @ENUMPREFIX@_TYPE_@ENUMSHORT@ (@enum_name@_get_type ())' \
      --output gpu-enumtypes.h lib/include/gst/gpu/*.h && mv gpu-enumtypes.h lib/include/gst/gpu
}

# build_example NAME PACKAGE...
build_example() {
  local flags

  read -r -a flags < <("$pkg_config" --cflags --libs gstreamer-video-1.0 "${@:2}")
  cc -Wall -Werror -Ilib/include -o "$1" "examples/$1.c" "-L$build/lib" -lgstgpu-1.0 \
    "${flags[@]}" "${link_flags[@]}" "-Wl,-rpath,$build/lib"
}

# python_has MODULE...
python_has() {
  local module

  [[ -n $python ]] || skip "the build has no typelib" || return
  for module; do
    "$python" -c "import $module" 2>/dev/null || skip "$python has no $module" || return
  done
}

runs_without_pipeline() { python_has gi && prints auto 1 "$centre" "$python" examples/no_pipeline.py; }

detects() {
  [[ -n ${GST_GPU_TEST_CLIP-} ]] || skip "GST_GPU_TEST_CLIP names no video file" || return
  python_has gi torch torchvision transformers timm &&
    "$python" examples/detect.py --frames=2 -o . "$GST_GPU_TEST_CLIP" && test -s ./*-detected.mp4
}

check unpack unpack
check build/no-pipeline build_example no-pipeline
check build/appsink-kernel build_example appsink-kernel gstreamer-app-1.0
[[ $have_opencl == true ]] &&
  check build/own-opencl-context build_example own-opencl-context gstreamer-app-1.0 OpenCL

export LD_LIBRARY_PATH=$build/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} PYTHONDONTWRITEBYTECODE=1
export GI_TYPELIB_PATH=$build/lib${GI_TYPELIB_PATH:+:$GI_TYPELIB_PATH} PYTHONPATH=$source/python
check_examples .
check python/no-pipeline runs_without_pipeline
check python/detect detects
finish
