"""Makes docs/images/shapes.png with the installed plugin. Usage: draw_shapes.py OUTPUT"""

# SPDX-License-Identifier: LGPL-2.1-or-later

import json
import math
import subprocess
import sys
from itertools import groupby
from tempfile import NamedTemporaryFile

FRAMES, CELLS = 40, 48
# COCO's keypoints of someone walking, in hundredths of the box.
POSE_X = [52, 56, 48, 60, 43, 68, 35, 80, 22, 92, 14, 60, 40, 72, 34, 76, 14]
POSE_Y = [8, 5, 5, 7, 7, 21, 21, 36, 36, 45, 51, 53, 53, 73, 75, 96, 93]
DRAWING = """
    gpurectfill use-meta=false mode=fill-outline color=0x38ffd040
        polygons=<<330,190,600,170,620,335,460,300,300,340>> !
    gpurectfill classes=car shape=mask mode=fill-outline color-by=track color=0x70000000 !
    gpurectfill classes=boat shape=oriented mode=outline color-by=track !
    gpudraw use-meta=false color=0xffffffff lines=<<20,178,290,160>> arrows=<<155,190,151,140>> !
    gpudraw color-by=track trail=36 !
    gpufontoverlay color-by=track label-template={label}#{track} outline-color=0 color=0xff000000 !
    gpufontoverlay use-meta=false text=AB-123 halignment=right xpad=40 ypad=50 font-desc=20px !
    gpurectfill use-meta=false mode=pixelate strength=9
        polygons=<<560,44,612,48,606,82,566,78>>
"""


def is_car(x: float, y: float) -> bool:
    body = abs(2 * x - 1) ** 6 + abs((y - 0.6) / 0.24) ** 6 < 1
    roof = math.hypot((x - 0.46) / 0.3, (y - 0.45) / 0.45) < 1 and y < 0.6
    return body or roof or math.hypot((abs(x - 0.5) - 0.28) / 0.1, (y - 0.8) / 0.2) < 1


def make_objects(time: float) -> list[dict[str, object]]:
    cells = (
        is_car((x + 0.5) / CELLS, (y + 0.5) / CELLS) for x in range(CELLS) for y in range(CELLS)
    )
    mask = {"size": [CELLS, CELLS], "counts": [len(list(run)) for _, run in groupby(cells)]}
    objects: list[dict[str, object]] = [
        {
            "label": "car",
            "track": 1,
            "box": [150 * time - 10, 290 - 50 * time**2, 140, 66],
            "mask": mask,
        },
        {
            "label": "boat",
            "track": 4,
            "box": [260 * time, 30 + 50 * time**2, 110, 36],
            "angle": 0.37,
        },
    ]
    for track, left, top, size in (
        (2, 300 + 90 * time, 150.0, 1.5),
        (3, 590 - 80 * time, 165.0, 1.2),
    ):
        top += 14 * math.sin(5 * time)
        points = [
            [left + x * size / 2, top + y * size, 1] for x, y in zip(POSE_X, POSE_Y, strict=True)
        ]
        box = [left, top, 50 * size, 100 * size]
        objects.append({"label": "person", "track": track, "box": box, "keypoints": points})
    return objects


with NamedTemporaryFile("w", suffix=".jsonl") as log:
    for frame in range(FRAMES):
        line = {"frame": frame, "objects": make_objects(frame / (FRAMES - 1))}
        print(json.dumps(line), file=log, flush=True)
    source = f"""videotestsrc num-buffers={FRAMES} pattern=solid-color foreground-color=0xff283038 !
        video/x-raw,format=RGB,width=640,height=360 ! gpuobjectreader location={log.name}"""
    launch = f"gst-launch-1.0 -q {source} ! {DRAWING} ! pngenc ! multifilesink".split()
    subprocess.run([*launch, f"location={sys.argv[1]}"], check=True)
