# What the comparisons with the models' makers share: our objects for a picture, and overlap.
# SPDX-License-Identifier: LGPL-2.1-or-later

import json
import os
import subprocess
import tempfile
from pathlib import Path

# Import this before any of the makers' packages, so that none reports home or installs anything.
os.environ |= {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_OFFLINE": "true",
    "YOLOv5_AUTOINSTALL": "false",
}


def launch(*words):
    subprocess.run(["gst-launch-1.0", "-q", *map(str, words)], check=True)


def find(frames, *element):
    """The objects of each of these RGB arrays, which have one size, with a width of 4n."""
    height, width = frames[0].shape[:2]
    with tempfile.TemporaryDirectory() as folder:
        raw, found = Path(folder, "frames.rgb"), Path(folder, "objects.jsonl")
        raw.write_bytes(b"".join(frame.tobytes() for frame in frames))
        source = (
            f"filesrc location={raw} ! rawvideoparse format=rgb width={width} height={height} !"
        )
        launch(
            *source.split(), *element, "!", "gpuobjectwriter", f"location={found}", "!", "fakesink"
        )
        return [json.loads(line)["objects"] for line in found.read_text().splitlines()]


def corners(found):
    x, y, width, height = found["box"]
    return x, y, x + width, y + height


def overlap(a, b):
    def area(box):
        return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)

    both = area([*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:])])
    return both / (area(a) + area(b) - both)
