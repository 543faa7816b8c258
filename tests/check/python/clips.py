# Clips that FFmpeg makes on first use, each with what FFmpeg's own sequential decode gives.
# SPDX-License-Identifier: LGPL-2.1-or-later

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

import h264_fields
import numpy as np
from suite import Skip

# NVDEC takes no smaller H.265.
SIZE = "176x144"
X264 = "-c:v libx264 -preset veryfast -g 16 -bf 3 -x264-params b-adapt=0:scenecut=0"
OPEN_X264 = f"{X264}:open-gop=1:keyint=14"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=14:b-adapt=0:bframes=3"
VPX = "-deadline good -cpu-used 5 -g 24 -b:v 200k -auto-alt-ref 1 -lag-in-frames 12"
UNEVEN = "-vf select='not(between(mod(n,11),3,6))' -vsync vfr"
SOUND = "-f lavfi -i sine=d=3 -c:a mp2"

# FFmpeg's arguments after a test picture, or all of them where they name another clip in braces.
RECIPES = {
    "b-frames.mp4": X264,
    "b-frames.mkv": f"{SOUND} {X264}",
    "b-frames.ts": f"{SOUND} {X264}",
    "no-edit-list.mp4": f"{X264} -use_editlist 0",
    "negative-offsets.mp4": f"{X264} -movflags negative_cts_offsets",
    "fragments.mp4": f"{X264} -movflags frag_keyframe+empty_moov",
    "index-first.mp4": f"{X264} -movflags faststart",
    "open.mp4": OPEN_X264,
    "open.ts": OPEN_X264,
    "b-frames.m2ts": "-i {b-frames.mp4} -c copy",
    "open-pyramid.mkv": f"{X264}:open-gop=1:keyint=16",
    "false-keys.ts": "-c:v libx264 -preset veryfast -refs 4 -bf 0 -force_key_frames 0 "
    "-vf noise=alls=12:allf=t,negate=enable='eq(mod(n,9),5)' "
    "-x264-params keyint=48:min-keyint=24:scenecut=90",
    "refresh.mp4": "-c:v libx264 -preset veryfast -g 16 -bf 0 -x264-params intra-refresh=1",
    "cropped.mp4": f"-vf crop=170:138 {X264}",
    "intra.mp4": "-c:v libx264 -preset veryfast -g 1",
    "uneven.mp4": f"{UNEVEN} {X264}",
    "uneven.webm": f"{UNEVEN} -c:v libvpx-vp9 {VPX}",
    "trimmed.mp4": "-ss 0.3 -i {b-frames.mp4} -c copy",
    "trimmed-open.mp4": "-ss 0.75 -i {open.mp4} -c copy",
    "trimmed-hevc.mp4": "-ss 0.75 -i {open-hevc.mp4} -c copy",
    "trimmed-pyramid.mkv": "-ss 0.7 -i {open-pyramid.mkv} -c copy",
    "overlap.mp4": "{b-frames.mp4} {trimmed.mp4}",
    "two-edits.mp4": "-i {b-frames.mp4} -c copy",
    "joined-late.ts": "-i {b-frames.ts} -an -c copy -copyinkf -bsf:v noise=drop=lt(n\\,5)",
    "turned-90.mp4": "-i {b-frames.mp4} -c copy",
    "turned-180.mp4": "-i {b-frames.mp4} -c copy",
    "turned-270.mp4": "-i {b-frames.mp4} -c copy",
    "bare.h264": X264,
    "bare-open.h264": OPEN_X264,
    "b-frames.avi": X264,
    "decoding-times.mp4": "-i {bare-open.h264} -c copy -bsf:v setts=pts=N*4096:dts=N*4096",
    "fields.h264": "",
    # FFmpeg's versions differ in the unit of time here.
    "fields.ts": "-r 50 -i {fields.h264} -c copy -bsf:v setts=ts=N*DURATION",
    "open-hevc.mp4": X265,
    "open-hevc.ts": X265,
    "deep-hevc.mkv": f"-pix_fmt yuv420p10le {X265}",
    "vp8.webm": f"-c:v libvpx {VPX}",
    "vp9.webm": f"-c:v libvpx-vp9 {VPX}",
    "av1.mp4": "-c:v libaom-av1 -cpu-used 8 -usage realtime -g 16",
    "vp8.ivf": "-i {vp8.webm} -c copy",
    "vp9.ivf": "-i {vp9.webm} -c copy",
    "av1.ivf": "-c:v libaom-av1 -cpu-used 8 -usage realtime -g 24",
    "mpeg2.ts": "-c:v mpeg2video -g 12 -bf 2",
    "mpeg2.mpg": "-c:v mpeg2video -g 12 -bf 2",
    "mpeg2.vob": f"{SOUND} -c:v mpeg2video -g 12 -bf 2",
    "mpeg4.mp4": "-c:v mpeg4 -g 12 -bf 2",
    "mpeg4.avi": "-c:v mpeg4 -vtag XVID -g 12 -bf 2",
    "lossless.avi": "-c:v ffv1",
    "raw.y4m": "-frames:v 40",
}
# Frames are counted in these too, but their times are a guess, which FFmpeg makes another way.
UNTIMED = {
    "bare.h264",
    "bare-open.h264",
    "b-frames.avi",
    "decoding-times.mp4",
    "mpeg4.avi",
    "fields.h264",
    "overlap.mp4",
}


class Clip(NamedTuple):
    path: str
    # Of each frame's luma.
    checksums: list[int]
    times: list[float]
    width: int
    height: int
    bits: int


@functools.cache
def get_folder():
    """With GST_GPU_TEST_CLIPS the clips stay, and can be taken to a machine without FFmpeg."""
    if kept := os.environ.get("GST_GPU_TEST_CLIPS"):
        os.makedirs(kept, exist_ok=True)
        return Path(kept)
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def run_ffmpeg(*arguments):
    # A conda environment's own may have none of the encoders.
    program = shutil.which("ffmpeg", path=os.defpath) or shutil.which("ffmpeg")
    if not program:
        raise Skip("FFmpeg is not installed")
    result = subprocess.run([program, "-nostdin", "-y", *arguments], capture_output=True)
    log = result.stderr.decode(errors="replace")
    if lacking := re.search("Unknown encoder.*", log):
        raise Skip(f"FFmpeg says: {lacking[0]}")
    assert result.returncode == 0, log
    return result.stdout, log


def encode(name, arguments, size=SIZE, frames=60):
    path = get_folder() / name
    if name == "fields.h264" and not path.exists():
        path.write_bytes(h264_fields.make(40))
    if not path.exists():
        words = [get(word[1:-1]).path if word[0] == "{" else word for word in arguments.split()]
        if name == "overlap.mp4":
            # A trimmed clip starts before 0, and FFmpeg crowds those frames in at the joint.
            parts = path.with_name(f"{name}.txt")
            parts.write_text("".join(f"file {Path(word).name}\n" for word in words))
            words = ["-f", "concat", "-i", parts, "-c", "copy"]
        picture = ["-f", "lavfi", "-i", f"testsrc2=s={size}:r=30:d={frames / 30}"]
        partial = path.with_name(f"{os.getpid()}-{name}")
        run_ffmpeg(*([] if "{" in arguments else picture), *words, "-threads", "1", partial)
        partial.write_bytes(amend(name, partial.read_bytes()))
        partial.rename(path)
    return str(path)


def pack(*numbers):
    return b"".join(number.to_bytes(4, "big", signed=True) for number in numbers)


def amend(name, data):
    """Writes into an MP4 what FFmpeg's versions have no common option for."""
    data = bytearray(data)
    if name.startswith("turned-"):
        cos, sin = {"90": (0, 1), "180": (-1, 0), "270": (0, -1)}[name[7:-4]]
        at = data.rindex(b"tkhd") + 44
        data[at : at + 20] = pack(cos << 16, sin << 16, 0, -sin << 16, cos << 16)
    if name == "two-edits.mp4":
        # Frames 6 to 20, then 36 to 47: milliseconds, and the start in the track's own units.
        at = data.rindex(b"elst") + 8
        delay = int.from_bytes(data[at + 8 : at + 12], "big")
        for box in b"moov", b"trak", b"edts", b"elst":
            size = slice(data.rindex(box, 0, at) - 4, data.rindex(box, 0, at))
            data[size] = pack(int.from_bytes(data[size], "big") + 12)
        data[at : at + 16] = pack(2, 500, delay + 6 * 512, 1 << 16, 400, delay + 36 * 512, 1 << 16)
    return data


def checksum(luma, bits):
    """Of the codes from black to white, since a tensor has no others."""
    return zlib.crc32(np.clip(luma, 16 << bits - 8, 235 << bits - 8).astype("<u2").tobytes())


def decode(path, bits):
    pixels, log = run_ffmpeg(
        *("-i", path, "-map", "0:v:0", "-vsync", "passthrough", "-vf", "showinfo"),
        *("-pix_fmt", "yuv420p10le" if bits == 10 else "yuv420p", "-f", "rawvideo", "-"),
    )
    shown = re.findall(r"pts_time:\s*(\S+).* s:(\d+)x(\d+)", log)
    width, height = map(int, shown[0][1:])
    frames = np.frombuffer(pixels, "<u2" if bits == 10 else "u1").reshape(len(shown), -1)
    times = [float(time) - float(shown[0][0]) for time, *_ in shown]
    return [checksum(frame[: width * height], bits) for frame in frames], times, width, height, bits


@functools.cache
def get(name):
    path = encode(name, RECIPES[name])
    described = Path(f"{path}.json")
    if not described.exists():
        partial = Path(f"{path}.{os.getpid()}")
        partial.write_text(json.dumps(decode(path, 10 if name.startswith("deep") else 8)))
        partial.rename(described)
    return Clip(path, *json.loads(described.read_text()))


def get_checksums(batch, bits=8):
    """Of a batch with channels="gray"."""
    lumas = np.asarray(batch).reshape(-1, *batch.shape[-2:]).astype(np.float64)
    return [checksum(np.rint((luma * 219 + 16) * 2 ** (bits - 8)), bits) for luma in lumas]
