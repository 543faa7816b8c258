#!/usr/bin/env python3
# Interlaces a fast pan, and any clips, and holds gpudeinterlace's luma to that of FFmpeg's bwdif.
# Usage: against_bwdif.py GST_LAUNCH [CLIP...]
# SPDX-License-Identifier: LGPL-2.1-or-later

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import Skip, run, run_tests

MOST_FRAMES = 240
MOST_LOSS = 0.5
# A fractal that moves by 13 pixels across and 3 down from each field to the next.
PAN = "mandelbrot=s=720x320,trim=end_frame=1,loop=23:1,format=gray,crop=400:240:13*n:3*n"


def ffmpeg(*arguments: str | Path) -> str:
    command = ["ffmpeg", "-nostdin", "-y", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def check(*source: str) -> None:
    if len(sys.argv) < 2 or not shutil.which("ffmpeg"):
        raise Skip("needs ffmpeg, and a gst-launch-1.0 that can load this build")
    with tempfile.TemporaryDirectory() as folder:
        truth, fields, result = (Path(folder, name) for name in ("truth", "fields", "result"))
        luma = "extractplanes=y,format=gray,crop=trunc(iw/4)*4:trunc(ih/2)*2:0:0"
        write = ("-fps_mode", "passthrough", "-f", "rawvideo")
        log = ffmpeg(*source, "-an", "-vf", luma, "-frames:v", str(MOST_FRAMES), *write, truth)
        width, height = re.findall(r"gray.*?, (\d+)x(\d+)", log)[-1]
        read = ("-f", "rawvideo", "-pix_fmt", "gray", "-s", f"{width}x{height}", "-i")
        ffmpeg(*read, truth, "-vf", "tinterlace=interleave_top", *write, fields)

        def score() -> float:
            assert result.stat().st_size == 2 * fields.stat().st_size
            log = ffmpeg(
                *read, result, *read, truth, "-lavfi", "psnr=shortest=1", "-f", "null", "-"
            )
            return float(re.findall(r"average:(\S+)", log)[-1])

        ffmpeg(*read, fields, "-vf", "bwdif=send_field:tff:all", *write, result)
        scores = {"bwdif": score()}
        for method in ("bob", "adaptive"):
            status, output = run(
                *(sys.argv[1], "filesrc", f"location={fields}", "!", "rawvideoparse"),
                *f"format=gray8 width={width} height={height} interlaced=true".split(),
                *f"top-field-first=true ! gpudeinterlace method={method} ! filesink".split(),
                f"location={result}",
            )
            assert status == 0, output
            scores[method] = score()
    print("#", ", ".join(f"{name} {value:.2f} dB" for name, value in scores.items()))
    assert scores["adaptive"] >= scores["bwdif"] - MOST_LOSS


if __name__ == "__main__":
    clips = [(Path(clip).name, check, "-i", clip) for clip in sys.argv[2:]]
    run_tests([("pan", check, "-f", "lavfi", "-i", PAN), *clips])
