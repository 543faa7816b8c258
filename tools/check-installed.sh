#!/usr/bin/env bash
# Uses the gst-gpu that is installed, as its environment finds it, from an empty folder. Prints TAP.
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317  # `check` calls the functions.
set -u -o pipefail
source_dir=$(realpath -- "$(dirname "${BASH_SOURCE[0]}")/..")
# shellcheck source=tests/check/library/tap.sh
. "$source_dir/tests/check/library/tap.sh"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
export GST_REGISTRY=${GST_REGISTRY:-$folder/registry.bin}

# 1080p letterboxed to 640x640 starts at row 140.
# tensor_has ROW R G B: the second tensor's values in the middle of that row, within one code.
tensor_has() {
  local channel value expected=("${@:2}")

  for channel in 0 1 2; do
    value=$(od -An -tf4 -N4 -j $((4 * (((3 + channel) * 640 + $1) * 640 + 320))) tensors.f32)
    echo "row $1, channel $channel: $value"
    # awk would take "nan" for a variable, which is 0.
    [[ $value == *[0-9] ]] || return
    awk "BEGIN { exit ($value * 255 - ${expected[channel]}) ^ 2 > 1 }" || return
  done
}

demo_pipeline() {
  gst-launch-1.0 videotestsrc num-buffers=2 pattern=solid-color foreground-color=0xffc86432 ! \
    video/x-raw,format=BGRx,width=1920,height=1080 ! \
    gpurectfill rects="<<0,540,1920,540>>" color=0xff0a141e ! gpufontoverlay text="Gate 4" ! \
    gpunormalize width=640 height=640 fit=contain ! filesink location=tensors.f32 &&
    tensor_has 139 0 0 0 && tensor_has 140 200 100 50 && tensor_has 400 10 20 30
}

lists_the_elements() { gst-inspect-1.0 gpu | grep 'gpunormalize: '; }

# (255, 128, 0) with ImageNet's mean and std.
shows_the_centre() { grep 'centre: 2.249 0.205 -1.804$'; }

builds_a_program() {
  local flags

  read -r -a flags < <(pkg-config --cflags --libs gstreamer-gpu-1.0) &&
    cc -o program "$source_dir/examples/no-pipeline.c" "${flags[@]}" && ./program | shows_the_centre
}

runs_python() {
  local python

  python=$(pkg-config --variable=prefix gstreamer-1.0)/bin/python3
  "$python" -c 'import gstgpu' && "$python" "$source_dir/examples/no_pipeline.py" | shows_the_centre
}

check gst-inspect lists_the_elements
check gpu-info gpu-info
check demo-pipeline demo_pipeline
check c-program builds_a_program
check python runs_python
finish
