"""Generated crowds, and what a fallible detector makes of them."""

# SPDX-License-Identifier: LGPL-2.1-or-later

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from python_suite import GstGpu

# A row is x1, y1, x2, y2, and then an id. A detector's have a confidence before the true id, or -1.
Boxes = NDArray[np.float64]
# Of each box that was found in a frame; 0 is none.
Tracks = NDArray[np.int64]

FRAME = np.array([1920, 1080])


@dataclass(frozen=True)
class Crowd:
    count: int
    # The size of those nearest to the camera; the farthest are half as large.
    size: tuple[float, float] = (70, 180)
    # In widths a second, and how much it changes in a second.
    speed: float = 2
    wander: float = 0.5
    # The detector's error as a share of the size, the share that it misses of those in plain view,
    # and its false alarms for each object.
    noise: float = 0.04
    misses: float = 0.05
    alarms: float = 0.05
    # How many pixels the camera swings, every four seconds.
    pan: float = 0
    fps: int = 30
    frames: int = 240


CROWDS = {
    "A street of 20": Crowd(20),
    "A crowd of 200": Crowd(200, size=(50, 130), speed=1),
    "A poor detector": Crowd(50, noise=0.08, misses=0.25, alarms=0.3),
    "Sport: sudden turns": Crowd(22, size=(50, 120), speed=4, wander=5),
    "Traffic: small and fast": Crowd(60, size=(60, 36), speed=7),
    "A camera that swings": Crowd(50, pan=200),
    "6 frames a second": Crowd(50, fps=6, frames=100),
}


@dataclass(frozen=True)
class Sequence:
    fps: int
    truth: list[Boxes]
    found: list[Boxes]


def find_areas(boxes: Boxes) -> Boxes:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def find_intersections(a: Boxes, b: Boxes) -> Boxes:
    sides = np.minimum(a[:, None, 2:4], b[:, 2:4]) - np.maximum(a[:, None, :2], b[:, :2])
    return np.asarray(sides.clip(0).prod(axis=2))


def find_overlaps(a: Boxes, b: Boxes) -> Boxes:
    both = find_intersections(a, b)
    return both / (find_areas(a)[:, None] + find_areas(b) - both)


def detect(crowd: Crowd, truth: Boxes, random: np.random.Generator) -> Boxes:
    """Those lower in the picture hide the others, whose boxes get worse, doubtful, and missed."""
    boxes = truth[:, :4]
    in_front = boxes[:, 3] > boxes[:, None, 3]
    hidden = (find_intersections(boxes, boxes) * in_front).max(axis=1) / find_areas(boxes)
    sizes = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    seen = boxes + random.normal(size=boxes.shape) * sizes * crowd.noise * (1 + hidden[:, None])
    confidences = (0.88 - 0.8 * hidden + random.normal(0, 0.1, len(boxes))).clip(0, 1)
    kept = (confidences > 0.1) & (random.random(len(boxes)) > crowd.misses + 0.8 * hidden**3)

    n_alarms = random.poisson(crowd.alarms * len(boxes))
    corners = random.random((n_alarms, 2)) * FRAME
    ends = corners + random.uniform(0.5, 1, (n_alarms, 1)) * crowd.size
    levels = 0.1 + 0.8 * random.beta(1.2, 2.5, n_alarms)
    alarms = np.column_stack([corners, ends, levels, np.full(n_alarms, -1)])
    rows = np.vstack([np.column_stack([seen, confidences, truth[:, 4]])[kept], alarms])
    rows[:, :4] = rows[:, :4].round()
    return random.permutation(rows[(rows[:, 2:4] > rows[:, :2]).all(axis=1)])


def make_crowd(crowd: Crowd, seed: int) -> Sequence:
    """Whoever leaves the picture comes back at its other side as someone else."""
    random = np.random.default_rng(seed)
    places = random.random((crowd.count, 2)) * FRAME
    builds = random.uniform(0.85, 1.15, (crowd.count, 2)) * crowd.size
    goals = random.normal(size=(crowd.count, 2)) * crowd.speed * [0.8, 0.3]
    velocities, ids, step = goals.copy(), np.arange(crowd.count), 1 / crowd.fps
    sequence = Sequence(crowd.fps, [], [])

    for frame in range(crowd.frames):
        kicks = random.normal(size=goals.shape) * crowd.wander * np.sqrt(step) * [1, 0.5]
        velocities += (goals - velocities) * step / 2 + kicks
        sizes = builds * (1 + places[:, 1:] / FRAME[1]) / 2
        places += velocities * sizes[:, :1] * step
        places[:, 0] += crowd.pan * np.pi / 2 * np.cos(frame * step * np.pi / 2) * step
        ids[((places < 0) | (places >= FRAME)).any(axis=1)] += crowd.count
        places %= FRAME
        boxes = np.hstack([places - sizes / 2, places + sizes / 2])
        sequence.truth.append(np.column_stack([boxes, ids]))
        sequence.found.append(detect(crowd, sequence.truth[-1], random))
    return sequence


def run_ours(sequence: Sequence) -> list[Tracks]:
    tracker = GstGpu.Tracker.new()
    return [
        np.array(tracker.update(numbers.ravel().tolist(), frame * 10**9 // sequence.fps), int)
        for frame, found in enumerate(sequence.found)
        for numbers in [np.column_stack([found[:, :5], np.zeros(len(found))])]
    ]


def score_association(sequence: Sequence, frames: list[Tracks]) -> float:
    """HOTA in per cent, of a task that asks only which boxes belong together: the detector's true
    boxes are the truth, so they need no matching."""
    ids, tracks = np.vstack(sequence.found)[:, 5], np.concatenate(frames)
    hits = np.column_stack([ids, tracks])[(ids >= 0) & (tracks > 0)]
    pairs, counts = np.unique(hits, axis=0, return_counts=True)
    unions = np.array([((ids == name) | (tracks == track)).sum() for name, track in pairs])
    return 100 * float(np.sqrt((counts**2 / unions).sum() / ((ids >= 0) | (tracks > 0)).sum()))
