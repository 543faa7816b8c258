"""Makes docs/images/wall.png with the installed plugin. Usage: draw_wall.py OUTPUT"""

# SPDX-License-Identifier: LGPL-2.1-or-later

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# Each stream's pattern, format and size, and the label and box of an object in it.
STREAMS = [
    ("smpte100", "NV12", 1920, 1080, "", []),
    ("ball background-color=0xff305070", "I420", 1280, 720, "face", [590, 310, 100, 100]),
    ("pinwheel", "GRAY8", 640, 480, "fan", [190, 160, 260, 220]),
    ("circular", "P010_10LE", 3840, 2160, "", []),
    ("spokes background-color=0xff406040", "BGRx", 720, 1280, "wheel", [120, 480, 900, 400]),
    ("gradient foreground-color=0xffd08030", "YUY2", 1280, 540, "", []),
]
WALL = """
    gpucompositor name=wall layout=grid background-color=0xff181c20 !
    video/x-raw,format=RGB,width=720,height=270 !
    gpurectfill classes=face mode=pixelate strength=5 margin=0.3 !
    gpurectfill mode=outline color-by=class !
    gpufontoverlay color-by=class label-template={label} outline-color=0 color=0xff000000 !
    pngenc ! filesink
"""

with TemporaryDirectory() as folder:
    launch = [*f"gst-launch-1.0 -q {WALL}".split(), f"location={sys.argv[1]}"]
    for number, (pattern, name, width, height, label, box) in enumerate(STREAMS):
        log = Path(folder, f"{number}.jsonl")
        objects = [{"label": label, "box": box}] if label else []
        log.write_text(json.dumps({"frame": 0, "objects": objects}) + "\n")
        launch += f"""videotestsrc num-buffers=1 pattern={pattern} !
            video/x-raw,format={name},width={width},height={height} !
            gpuobjectreader location={log} !
            gpufontoverlay use-meta=false text={width}x{height}/{name} outline-color=0
                background-color=0xd0000000
                auto-resize=false font-desc={max(width // 24, height // 13)}px xpad=12 ypad=12 !
            wall.""".split()
    subprocess.run(launch, check=True)
