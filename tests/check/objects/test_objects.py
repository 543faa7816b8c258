# Whole objects and their files, through introspection.
# SPDX-License-Identifier: LGPL-2.1-or-later

import tempfile

from python_suite import Gst, GstGpu, main

from gi.repository import GLib  # isort: skip


def test_through_a_file(config: str) -> None:
    made = GstGpu.Detection.new(1, 2, 30, 40, "person", 0.5)
    made.set_keypoints([3, 4, 0.25])
    made.set_mask(GLib.Bytes.new(b"\1\0"), 2, 1)
    made.add_attribute("helmet", 0.75)
    frame = Gst.Buffer.new()
    GstGpu.buffer_add_detections(frame, [made], GstGpu.ObjectMeta.ROI)

    with tempfile.NamedTemporaryFile() as file:
        writer = GstGpu.DetectionWriter.new(file.name, GstGpu.ObjectFormat.AUTO)
        writer.write(frame, 7, Gst.CLOCK_TIME_NONE, 64, 48)
        reader = GstGpu.DetectionReader.new(file.name, GstGpu.ObjectFormat.AUTO)
        read = reader.read(7, Gst.CLOCK_TIME_NONE, Gst.CLOCK_TIME_NONE, 64, 48)

    assert len(read) == 1
    for found in read + GstGpu.buffer_get_detections(frame):
        cells, width, height = found.get_mask()
        assert found.get_box() == (1, 2, 30, 40) and found.get_label() == "person"
        assert found.get_keypoints() == [3, 4, 0.25]
        assert (cells.get_data(), width, height) == (b"\1\0", 2, 1)
        assert found.get_attribute(0) == ("helmet", 0.75)


main([(test_through_a_file, "*-pinned")])
