#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes a PQ and an HLG clip of a frame, and compares gpuconvert with zimg and libplacebo.

The pictures go to FOLDER/pictures.png: ours, libplacebo's and zimg's, from PQ above HLG.
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Planes = NDArray[np.float64]

WIDTH, SCENE_HEIGHT, RAMP_HEIGHT = 768, 432, 16
RAMPS = [(1, 1, 1), (1, 0, 0), (1, 0.35, 0), (0, 1, 0), (0, 0.5, 1), (0, 0, 1), (1, 0.6, 0.45)]
HEIGHT = SCENE_HEIGHT + RAMP_HEIGHT * len(RAMPS)
WHITE, PEAK, KNEE = 203, 1000, 87
TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
TRANSFERS = {"pq": "smpte2084", "hlg": "arib-std-b67"}
DISPLAY = f"G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L({PEAK * 10000},1)"
ZIMG = f"zscale=npl={WHITE}:agamma=0"
LIBPLACEBO = (
    "libplacebo=tonemapping=bt.2390:tonemapping_param=0.5:gamut_mode=clip:peak_detect=0:"
    "contrast_recovery=0:dithering=none:color_trc=bt709:color_primaries=bt709:colorspace=gbr:"
    "range=pc:format=gbrp"
)


def run(*command: str | Path, data: bytes = b"") -> bytes:
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def unpack(data: bytes) -> Planes:
    """Three planes of 8 or 10 bits, in 8-bit codes."""
    deep = len(data) > 3 * WIDTH * HEIGHT
    codes = np.frombuffer(data, "<u2" if deep else "u1").reshape(3, HEIGHT, WIDTH)
    return codes.astype(np.float64) / (4 if deep else 1)


def decode(ffmpeg: str, clip: Path, filters: str, *options: str) -> bytes:
    output = ["-vf", filters, "-frames", "1", "-f", "rawvideo", "-"]
    return run(ffmpeg, "-v", "error", *options, "-i", clip, *output)


def make_light(ffmpeg: str, clip: Path, seconds: str) -> bytes:
    """The frame with its highlights raised to the peak, above ramps, as planar linear GBR."""
    data = decode(ffmpeg, clip, f"scale={WIDTH}:{SCENE_HEIGHT},format=rgb24", "-ss", seconds)
    scene = (np.frombuffer(data, "u1").reshape(SCENE_HEIGHT, WIDTH, 3) / 255) ** 2.4
    scene *= WHITE + (PEAK - WHITE) * scene.max(2, keepdims=True) ** 3
    ramps = PEAK * np.linspace(0, 1, WIDTH)[:, None] ** 3 * np.array(RAMPS)[:, None]
    light = np.concatenate([scene, ramps.repeat(RAMP_HEIGHT, 0)]) @ np.transpose(TO_BT2020)
    return bytes((light / WHITE).astype("<f4").transpose(2, 0, 1)[[1, 2, 0]].tobytes())


def encode(ffmpeg: str, light: bytes, name: str, clip: Path) -> None:
    """In 4:4:4, so that chroma filters take no part."""
    source = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", f"{WIDTH}x{HEIGHT}", "-i", "-"]
    filters = (
        f"{ZIMG}:tin=linear:pin=2020:min=gbr:rin=full:t={TRANSFERS[name]}:p=2020:m=2020_ncl:"
        "r=limited,format=yuv444p10le"
    )
    x265 = "log-level=none:lossless=1" + (f":master-display={DISPLAY}" if name == "pq" else "")
    output = ["-vf", filters, "-c:v", "libx265", "-x265-params", x265]
    run(ffmpeg, "-v", "error", "-y", *source, *output, clip, data=light)


def convert(clip: Path, fields: str) -> Planes:
    rest = f"! decodebin ! gpuconvert ! video/x-raw,{fields} ! fdsink".split()
    return unpack(run("gst-launch-1.0", "-q", "filesrc", f"location={clip}", *rest))


def report(title: str, difference: Planes) -> None:
    print(f"{title}: mean {abs(difference).mean():.2f}, greatest {abs(difference).max():.2f}")


def compare(name: str, clip: Path, zimg: str, libplacebo: str) -> Planes:
    other = "hlg" if name == "pq" else "pq"
    peer = unpack(decode(zimg, clip, f"{ZIMG}:t={TRANSFERS[other]},format=yuv444p10le"))
    ours = convert(clip, f"format=Y444_10LE,colorimetry=bt2100-{other}")
    report(f"{name} to {other}, zimg", ours - peer)

    ours = convert(clip, "format=GBR,colorimetry=1:1:5:1")
    clipped = unpack(decode(zimg, clip, f"{ZIMG}:t=709:p=709:m=gbr:r=full,format=gbrp"))
    dim = clipped.max(0) < 255 * (KNEE / WHITE) ** (1 / 2.4)
    report(f"{name} to SDR, zimg, below the curve", (ours - clipped)[:, dim])

    mapped = unpack(decode(libplacebo, clip, LIBPLACEBO, "-init_hw_device", "vulkan"))
    scene, gray, colors = np.split(ours - mapped, [SCENE_HEIGHT, SCENE_HEIGHT + RAMP_HEIGHT], 1)
    for part, difference in ("scene", scene), ("grey ramp", gray), ("coloured ramps", colors):
        report(f"{name} to SDR, libplacebo, {part}", difference)
    return np.concatenate([ours, mapped, clipped], 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="any SDR video")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", default="0", help="the frame's time")
    parser.add_argument("--zimg", default="ffmpeg", help="an FFmpeg with zscale and libx265")
    parser.add_argument("--libplacebo", default="ffmpeg", help="an FFmpeg with libplacebo")
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    light = make_light(args.zimg, args.clip, args.seconds)
    rows = []
    for name in TRANSFERS:
        clip = args.folder / f"{name}.mp4"
        encode(args.zimg, light, name, clip)
        rows.append(compare(name, clip, args.zimg, args.libplacebo))
    pictures = np.concatenate(rows, 1)[[2, 0, 1]].transpose(1, 2, 0)
    Image.fromarray(pictures.astype("u1")).save(args.folder / "pictures.png")


if __name__ == "__main__":
    main()
