# Files that state no size: a cut or a lost packet is an error, after the frames that are sound.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import itertools
import re
import tempfile
from pathlib import Path

from suite import gstgpu, main, name_tests, raises, record_warnings, require_elements  # isort: skip

import clips
import numpy as np

GREY = {"channels": "gray"}
STARTS_UNIT, HAS_FIELD = 0x40, 0x20
VIDEO_PID, SOUND_PID = 0x100, 0x101


def load(name):
    require_elements("avdec_h264", "avdec_h265", "avdec_mpeg2video")
    return Path(clips.get(name).path).read_bytes()


def load_packets(name, pid=VIDEO_PID):
    """A transport stream's packets, and the places of one stream's."""
    packets = np.frombuffer(load(name), "u1").reshape(-1, 188).copy()
    return packets, np.flatnonzero(packets[:, 1:3].copy().view(">u2") & 0x1FFF == pid)


@contextlib.contextmanager
def save(name, data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(bytes(data))
        yield f"{folder}/{name}"


def list_checksums(batches):
    return [checksum for batch in batches for checksum in clips.get_checksums(batch)]


def check_whole(name, data, copies=1):
    with save(name, data) as path:
        assert list_checksums(gstgpu.read(path, **GREY)) == clips.get(name).checksums * copies


def check_refused(name, data, cause, least=10):
    """At least so many frames come first, each as in the whole file, and then all of the next."""
    whole = clips.get(name)
    with save(name, data) as path:
        with raises(gstgpu.VideoError, path, cause):
            gstgpu.Video(path)
        with record_warnings() as warned:
            found = list_checksums(gstgpu.read([path, whole.path], on_error="skip", **GREY))
    assert len(warned) == 1 and path in warned[0] and cause in warned[0], warned
    count = len(found) - len(whole.checksums)
    assert count >= least and found == whole.checksums[:count] + whole.checksums, (name, count)


def test_within_packet():
    for name in (
        "b-frames.ts",
        "b-frames.m2ts",
        "open-hevc.ts",
        "mpeg2.ts",
        "mpeg2.mpg",
        "mpeg2.vob",
    ):
        data = load(name)
        for size in len(data) * 2 // 3 | 1, len(data) - 1:
            check_refused(name, data[:size], "cut short")


def test_within_timestamp():
    """No decoder is needed to see this one."""
    data = Path(clips.get("b-frames.m2ts").path).read_bytes()
    with save("cut.m2ts", data[: -192 + 2]) as path, raises(gstgpu.VideoError, path, "cut short"):
        gstgpu.Video(path)


def test_between_packets():
    """The last picture lacks its last packet of several."""
    for name in "open.ts", "mpeg2.ts":
        packets, own = load_packets(name)
        goes_on = packets[own, 1] & STARTS_UNIT == 0
        long_ends = own[2:-1][goes_on[1:-2] & goes_on[2:-1] & ~goes_on[3:]]
        # A decoder does not miss a picture's last few bytes.
        for end in [end for end in long_ends if packets[end, 4] < 100][-3:]:
            check_refused(name, packets[:end], "last picture")
    data = load("mpeg2.mpg")
    check_refused("mpeg2.mpg", data[: len(data) // 4096 * 2048], "last picture")


def test_within_sound():
    packets, own = load_packets("b-frames.ts", SOUND_PID)
    check_refused("b-frames.ts", packets[: own[-1]], "cut short", 50)


def test_bare_streams():
    """Each of eight pictures in a row is cut in half, so some lead a key frame."""
    for name in "bare.h264", "bare-open.h264":
        data = load(name)
        units = [unit.start() for unit in re.finditer(b"\0\0\1", data)]
        pairs = itertools.pairwise(units)
        middles = [(start + end) // 2 for start, end in pairs if data[start + 3] & 0x1F in (1, 5)]
        for middle in middles[26:34]:
            check_refused(name, data[:middle], "last picture", 20)


def test_lost_packets():
    """A picture's first packet, one of its middle, and its last."""
    packets, own = load_packets("mpeg2.ts")
    starts = np.flatnonzero(packets[own, 1] & STARTS_UNIT)
    for lost in starts[-8], starts[-8] + 1, starts[-7] - 1:
        check_refused("mpeg2.ts", np.delete(packets, own[lost], 0), "missing")


def test_other_losses():
    """Those of the sound do not matter."""
    packets, own = load_packets("b-frames.ts", SOUND_PID)
    check_whole("b-frames.ts", np.delete(packets, own[len(own) // 2], 0))


def test_joined_files():
    for name in "b-frames.ts", "open-hevc.ts", "mpeg2.ts", "bare.h264":
        check_whole(name, load(name) * 2, 2)


def test_joint_with_no_jump_of_the_table():
    """Its counter goes on after sixteen tables. FFmpeg counts from 0, and GStreamer from 1."""
    for first in 0, 1:
        packets, own = load_packets("open.ts")
        _, tables = load_packets("open.ts", 0)
        packets[tables, 3] = packets[tables, 3] & 0xF0 | (first + np.arange(len(tables))) & 0x0F
        packets[own, 3] = packets[own, 3] & 0xF0 | (packets[own, 3] + first) & 0x0F
        more = packets[[tables[0]] * (-len(tables) % 16)]
        more[:, 3] = more[:, 3] & 0xF0 | (first + np.arange(-len(more), 0)) & 0x0F
        assert len(own) % 16
        check_whole("open.ts", np.concatenate([packets, more, packets]), 2)


def test_bare_start_at_open_group():
    """No timestamp says which pictures need the group before, and so are not shown."""
    require_elements("avdec_h264", "avdec_h265")
    for name, recipe, header, first in (
        ("open.h264", "open.mp4", b"\0\0\0\1\x67", 14),
        ("open-pyramid.h264", "open-pyramid.mkv", b"\0\0\0\1\x67", 16),
        ("open.hevc", "open-hevc.mp4", b"\0\0\0\1\x40", 14),
    ):
        whole = clips.encode(name, clips.RECIPES[recipe])
        data, expected = Path(whole).read_bytes(), clips.decode(whole, 8)[0][first:]
        with save(name, data[data.index(header, 8) :]) as path:
            assert list_checksums(gstgpu.read(path, **GREY)) == expected, name
            assert list_checksums([gstgpu.Video(path, **GREY)[::-5]]) == expected[::-5], name


def test_key_frame_at_the_end():
    """The parser does not flag it, and it may be the only picture."""
    require_elements("avdec_mpeg2video")
    for frames in 1, 13:
        path = clips.encode(f"mpeg2-{frames}.ts", "-c:v mpeg2video -g 12 -bf 2", frames=frames)
        assert list_checksums(gstgpu.read(path, **GREY)) == clips.decode(path, 8)[0]


def test_later_part_of_avi():
    """One of more than 1 GiB goes on in further parts, each with its own size."""
    data = load("b-frames.avi") + b"RIFF\x10\0\0\0AVIXLIST\4\0\0\0movi"
    check_whole("b-frames.avi", data)
    check_refused("b-frames.avi", data[:-2], "cut short", 0)


def test_announced_jump():
    packets, own = load_packets("open.ts")
    has_flags = (packets[own, 3] & HAS_FIELD > 0) & (packets[own, 4] > 0) & (packets[own, 5] > 0)
    later = own[np.flatnonzero(has_flags)[5] :]
    packets[later, 3] = packets[later, 3] & 0xF0 | (packets[later, 3] + 5) & 0x0F
    packets[later[0], 5] |= 0x80
    check_whole("open.ts", packets)


def test_full_last_packet():
    """It does not show that its picture has ended. Zeros may follow a picture."""
    for name in "open.ts", "open-hevc.ts", "mpeg2.ts", "joined-late.ts", "false-keys.ts":
        packets, own = load_packets(name)
        last = packets[own[-1]]
        assert last[3] & HAS_FIELD
        payload = last[5 + last[4] :].copy()
        last[3] ^= HAS_FIELD
        last[4:] = np.pad(payload, (0, 184 - len(payload)))
        check_whole(name, packets)


def test_padded_files():
    data = load("bare.h264")
    headers = data[: data.index(b"\0\0\1\x65")]
    check_whole("bare.h264", data + headers)
    check_whole("bare.h264", data + b"\0\0\1\x0a\0\0\1\x0b")
    for name in "open.ts", "mpeg2.mpg", "bare.h264":
        check_whole(name, load(name) + bytes(1001))


main(name_tests(test for name, test in list(globals().items()) if name.startswith("test_")))
