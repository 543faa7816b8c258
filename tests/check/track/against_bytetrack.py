"""Scores the tracker by HOTA beside the ByteTrack of the trackers package, on the same detections.

docs/accuracy.md has the command. Each argument is a folder with MOT's gt.txt, and with detections
as det.txt or test.txt.
"""

# SPDX-License-Identifier: LGPL-2.1-or-later

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import supervision as sv
from crowds import CROWDS, Boxes, Sequence, Tracks, find_overlaps, make_crowd, run_ours
from trackers import ByteTrackTracker
from trackers.eval.hota import compute_hota_metrics

SEEDS = range(100, 105)
MOT_FPS = 25


def run_theirs(sequence: Sequence, **options: float) -> list[Tracks]:
    tracker = ByteTrackTracker(frame_rate=sequence.fps, **options)
    frames = []
    for found in sequence.found:
        places = np.arange(len(found))
        result = tracker.update(sv.Detections(found[:, :4], None, found[:, 4], places))
        frames.append(np.zeros_like(places))
        frames[-1][result.class_id] = result.tracker_id + 1
    return frames


def score(sequence: Sequence, tracks: list[Tracks]) -> float:
    frames = [
        np.column_stack([found[:, :4], numbers])[numbers > 0]
        for found, numbers in zip(sequence.found, tracks, strict=True)
    ]
    metrics = compute_hota_metrics(
        [truth[:, 4].astype(int) for truth in sequence.truth],
        [rows[:, 4].astype(int) for rows in frames],
        [find_overlaps(*pair) for pair in zip(sequence.truth, frames, strict=True)],
    )
    return 100 * float(metrics["HOTA"])


def read_mot(path: Path, count: int | None = None) -> tuple[list[Boxes], list[Boxes]]:
    """Each frame's boxes with their ids, and with their confidences."""
    rows = np.loadtxt(path, delimiter=",")
    rows[:, 4:6] += rows[:, 2:4]
    rows[rows[:, 6] < 0, 6] = 1
    frames = [rows[rows[:, 0] == n + 1] for n in range(count or int(rows[:, 0].max()))]
    return [f[:, [2, 3, 4, 5, 1]] for f in frames], [f[:, 2:7] for f in frames]


def read_sequence(folder: Path) -> Sequence:
    truth, _ = read_mot(folder / "gt.txt")
    path = folder / "det.txt" if (folder / "det.txt").exists() else folder / "test.txt"
    return Sequence(MOT_FPS, truth, read_mot(path, len(truth))[1])


def main() -> None:
    runs: list[Callable[[Sequence], list[Tracks]]] = [
        run_theirs,
        lambda s: run_theirs(s, track_activation_threshold=0.5, high_conf_det_threshold=0.5),
        run_ours,
    ]
    sets = {name: [make_crowd(crowd, seed) for seed in SEEDS] for name, crowd in CROWDS.items()}
    sets |= {Path(folder).name: [read_sequence(Path(folder))] for folder in sys.argv[1:]}

    print("| Sequence | ByteTrack | ByteTrack at 0.5 | `gputrack` |\n|---|--:|--:|--:|")
    for name, sequences in sets.items():
        means = [np.mean([score(s, run(s)) for s in sequences]) for run in runs]
        print(f"| {name} |", " | ".join(f"{mean:.1f}" for mean in means), "|", flush=True)


if __name__ == "__main__":
    main()
