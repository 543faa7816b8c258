#!/usr/bin/env bash
# Tests the demo's program on good and bad files, and prints TAP. Usage: check-demo.sh BUILD_FOLDER
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317  # `check` calls the functions.
set -u -o pipefail
# shellcheck source=tests/check/library/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tests/check/library/tap.sh"

build=$(realpath -- "$1")
if ! command -v gst-launch-1.0 >/dev/null; then
  echo '1..0 # SKIP gst-launch-1.0 is not installed'
  exit
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

demo() {
  rm -f picture.png
  GST_PLUGIN_PATH=$build/gst GST_REGISTRY=$build/demo-registry.bin \
    "$build/tools/gpu-demo" picture.png "$@" 2>&1 | tee output
}

says() { grep -q "$1" output; }

# pixel_is X Y R G B: within 3 codes, as the clip is a JPEG.
pixel_is() {
  local r g b

  gst-launch-1.0 -q filesrc location=picture.png ! pngdec ! videoconvert ! video/x-raw,format=RGB ! \
    filesink location=picture.rgb || return
  read -r r g b < <(od -An -tu1 -N3 -j $((3 * (640 * $2 + $1))) picture.rgb) || return
  echo "pixel ($1,$2) is $r $g $b"
  (((r - $3) ** 2 <= 9 && (g - $4) ** 2 <= 9 && (b - $5) ** 2 <= 9))
}

video_with_audio_and_an_odd_name() {
  local name=$'-a "b" ! c\\d %s \xff.mkv'

  gst-launch-1.0 -q matroskamux name=mux ! filesink location=clip.mkv \
    audiotestsrc num-buffers=20 ! mux. \
    videotestsrc num-buffers=12 pattern=solid-color foreground-color=0xffc86432 ! \
    video/x-raw,format=RGB,width=320,height=180 ! jpegenc quality=100 ! mux. &&
    mv clip.mkv "./$name" && demo "$name" && says '^Frames: *12;' && says '^Device: *[^ ]' &&
    pixel_is 320 140 200 100 50 && pixel_is 320 139 0 0 0 && pixel_is 24 380 29 158 75
}

refuses() { ! demo "$1" && says "^demo: .*$2" && [[ ! -e picture.png ]]; }

audio_only() {
  gst-launch-1.0 -q audiotestsrc num-buffers=20 ! wavenc ! filesink location=tone.wav &&
    refuses tone.wav 'no video'
}

touch empty
check video-with-audio-and-an-odd-name video_with_audio_and_an_odd_name
check audio-only audio_only
check empty-file refuses empty ''
check missing-file refuses nothing.mp4 ''
finish
