# The tracker's quality on generated crowds, through introspection.
# SPDX-License-Identifier: LGPL-2.1-or-later

from python_suite import Gst, GstGpu, main, raises

from crowds import CROWDS, make_crowd, run_ours, score_association  # isort: skip
from gi.repository import GLib  # isort: skip

# Two points under the better of what the two settings of against_bytetrack.py's peer score here.
BARS = [95.4, 88.4, 76.7, 95.4, 96.5, 92.9, 92.0]


def test_crowds(config):
    for (name, crowd), bar in zip(CROWDS.items(), BARS, strict=True):
        sequence = make_crowd(crowd, 100)
        score = score_association(sequence, run_ours(sequence))
        assert score >= bar, f"{name} scores {score:.1f}"


def test_prediction(config):
    tracker = GstGpu.Tracker.new()
    for second in range(10):
        box = [10 * second, 0, 10 * second + 50, 50, -1, 0]
        assert tracker.update(box, second * Gst.SECOND) == [min(second, 1)]
    right, down = tracker.predict(9 * Gst.SECOND + Gst.SECOND // 2)
    assert abs(right - 5) < 0.1 and down == 0


def test_refusals(config):
    tracker = GstGpu.Tracker.new()
    with raises(GLib.Error, "six numbers"):
        tracker.update([0, 0, 1, 1], 0)
    with raises(GLib.Error, "box 1 has a number that is not finite"):
        tracker.update([0, 0, 1, 1, 1, 0, 0, 0, float("nan"), 1, 1, 0], 0)


main([(test, "opencl-pinned") for test in (test_crowds, test_prediction, test_refusals)])
