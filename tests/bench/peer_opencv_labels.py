"""The labelled boxes of workloads-draw.c, drawn by OpenCV straight onto NV12 planes on the CPU.

The exchange is that of peer_pytorch.py. No conversion and no transfer is counted.
"""

# SPDX-License-Identifier: LGPL-2.1-or-later

import sys

ABSENT = 3

try:
    import cv2
    import numpy as np
    from numpy.typing import NDArray
except ImportError:
    sys.exit(ABSENT)

LABELS = ["person", "car", "bicycle", "truck", "dog"]
FONT, SCALE, PLATE_HEIGHT = cv2.FONT_HERSHEY_SIMPLEX, 0.75, 32
# Each as Y, and as U and V.
GREEN, PLATE = ((173,), (42, 26)), ((75,), (96, 90))

Box = tuple[int, int, int, int, str]

width, height, length = map(int, sys.argv[2:5])


def make_box(frame: int, i: int) -> Box:
    x = (i * 197 + frame * (1 + i % 7)) % 1700
    y = 40 + (i * 89 + frame * (1 + i % 3)) % 800
    label = f"{LABELS[i % 5]} 0.{50 + (i * 7 + frame) % 50}"
    return x, y, x + 60 + i * 37 % 160, y + 60 + i * 53 % 180, label


def draw(frame: NDArray[np.uint8], boxes: list[Box]) -> None:
    luma, chroma = frame[:height], frame[height:].reshape(height // 2, width // 2, 2)
    for x, y, right, bottom, _ in boxes:
        cv2.rectangle(luma, (x, y), (right - 1, bottom - 1), GREEN[0], 2)
        cv2.rectangle(chroma, (x // 2, y // 2), ((right - 1) // 2, (bottom - 1) // 2), GREEN[1], 1)
    for x, y, _, _, label in boxes:
        right, top = x + cv2.getTextSize(label, FONT, SCALE, 1)[0][0] + 12, y - PLATE_HEIGHT
        cv2.rectangle(luma, (x, top), (right, y - 1), PLATE[0], cv2.FILLED)
        cv2.rectangle(chroma, (x // 2, top // 2), (right // 2, (y - 1) // 2), PLATE[1], cv2.FILLED)
        cv2.putText(luma, label, (x + 6, y - 8), FONT, SCALE, (235,), 2, cv2.LINE_AA)


def main() -> None:
    commands, answers = sys.stdin.buffer, sys.stdout.buffer
    answers.write(b".")
    answers.flush()
    noise = bytearray(commands.read(length * width * height * 3 // 2))
    frames = np.frombuffer(noise, np.uint8).reshape(length, -1, width)
    boxes = [[make_box(frame, i) for i in range(100)] for frame in range(length)]
    done = 0
    for line in commands:
        for _ in range(int(line)):
            draw(frames[done % length], boxes[done % length])
            done += 1
        answers.write(b".")
        answers.flush()
    answers.write(frames[(done - 1) % length].tobytes())


main()
