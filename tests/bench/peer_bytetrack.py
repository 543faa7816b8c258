"""The objects of workloads-track.c, followed by the ByteTrack of the trackers package.

The exchange is that of peer_pytorch.py, but the frames' pixels are of no use.
"""

# SPDX-License-Identifier: LGPL-2.1-or-later

import sys

ABSENT = 3

try:
    import numpy as np
    import supervision as sv
    from trackers import ByteTrackTracker
except ImportError:
    sys.exit(ABSENT)

OBJECTS, LAP, COLUMNS, MISSED = 200, 120, 20, -1

width, height, length = map(int, sys.argv[2:5])


def make_frame(frame: int) -> sv.Detections:
    """An object's class is its place in the scene, which this tracker only passes on."""
    i = np.flatnonzero((frame + 7 * np.arange(OBJECTS)) % 20 != 19)
    angle = 2 * np.pi * frame / LAP + i
    x = np.floor(60.5 + 90 * (i % COLUMNS) + 50 * np.cos(angle))
    y = np.floor(20.5 + 95 * (i // COLUMNS) + 15 * np.sin(angle))
    boxes = np.column_stack([x, y, x + 40 + i * 7 % 30, y + 100 + i * 11 % 50])
    return sv.Detections(boxes, None, np.where((frame + i) % 10 == 9, 0.3, 0.9), i)


def main() -> None:
    commands, answers = sys.stdin.buffer, sys.stdout.buffer
    answers.write(b".")
    answers.flush()
    commands.read(length * width * height * 3 // 2)
    frames = [make_frame(frame) for frame in range(LAP)]
    tracker = ByteTrackTracker()
    done = 0
    for line in commands:
        for _ in range(int(line)):
            last = tracker.update(frames[done % LAP])
            done += 1
        answers.write(b".")
        answers.flush()
    tracks = np.full(OBJECTS, MISSED, np.int64)
    tracks[last.class_id] = last.tracker_id + 1
    answers.write(tracks.tobytes())


main()
