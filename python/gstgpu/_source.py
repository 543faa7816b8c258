# Opens a video file, and reads it as groups of frames that decode alone.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import ctypes
import errno
import os
import stat
import struct
from collections.abc import Iterator
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_uint, c_uint64, c_void_p
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ._native import Function, Handle, VideoError, take_text

PathLike = str | bytes | os.PathLike[str]
# Containers round times to the millisecond.
_ROUNDING = 0.001


class _GroupInfo(ctypes.Structure):
    _fields_ = (
        ("n_frames", c_uint),
        ("first_shown", c_uint),
        ("n_shown", c_uint),
        ("uncertain", c_int),
        ("lacks_pictures", c_int),
        ("width", c_int),
        ("height", c_int),
        ("position", c_int64),
        ("times", POINTER(c_int64)),
    )


_open = Function("gst_gpu_py_demuxer_new", c_void_p, c_char_p, fails=True)
_next = Function("gst_gpu_py_demuxer_next", c_void_p, c_void_p, c_void_p, fails=True)
_seek = Function("gst_gpu_py_demuxer_seek", c_int, c_void_p, c_int64)
_close = Function("gst_gpu_py_demuxer_free", None, c_void_p)
_get_info = Function("gst_gpu_py_group_get_info", POINTER(_GroupInfo), c_void_p)
_hash = Function("gst_gpu_py_group_hash", c_uint64, c_void_p)
_describe = Function("gst_gpu_py_group_describe", c_void_p, c_void_p)
_free_group = Function("gst_gpu_py_group_free", None, c_void_p)


class Stopped(Exception):
    """The reader's user has left."""


@contextlib.contextmanager
def naming(path: str) -> Iterator[None]:
    try:
        yield
    except VideoError as error:
        raise VideoError(f"{path}: {error}") from None


def find_shown(times: NDArray[np.float64], wanted: NDArray[np.float64]) -> NDArray[np.intp]:
    """The frame that is shown at each wanted time. `times` ends with the last frame's end."""
    starts = times[:-1] - np.minimum(np.diff(times) / 4, _ROUNDING)
    return np.maximum(np.searchsorted(starts, wanted, "right") - 1, 0)


def get_end(times: NDArray[np.float64]) -> float:
    """From when on the last frame is no longer shown."""
    return float(times[-1] - min((times[-1] - times[-2]) / 4, _ROUNDING))


def _get_mp4_size(file: BinaryIO, size: int) -> int:
    end = 0
    while end + 16 <= size:
        file.seek(end)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
        length = long_length if length == 1 else length
        # Some programs append other things.
        if length < 8 or (end + length > size and kind not in (b"mdat", b"moov", b"moof")):
            break
        end += length
    return end


def _get_matroska_size(head: bytes) -> int:
    """The end of the segment, which follows the header."""
    at = 0
    for kind in b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67":
        if head[at : at + 4] != kind or not any(head[at + 4 : at + 5]):
            return 0
        width = 9 - head[at + 4].bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(head[at + 4 : at + 4 + width], "big") & unknown
        if length == unknown:
            return 0
        at += 4 + width + length
    return at


def _get_riff_size(file: BinaryIO) -> int:
    """A long AVI file has several parts."""
    end = file.seek(0)
    while (head := file.read(8))[:4] == b"RIFF" and head[4:] != b"\xff" * 4:
        end = file.seek(end + 8 + int.from_bytes(head[4:], "little"))
    return end


def _get_ivf_size(file: BinaryIO, size: int, end: int) -> int:
    """Each frame follows twelve bytes that start with its length."""
    while end < size:
        file.seek(end)
        end += 12 + int.from_bytes(file.read(4), "little")
    return end


def _get_stated_size(file: BinaryIO, size: int) -> int:
    """A demuxer takes the end of a cut file for the end of the video."""
    head = file.read(256)
    if head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free"):
        return _get_mp4_size(file, size)
    if head[:4] == b"RIFF":
        return _get_riff_size(file)
    if head[:4] == b"DKIF":
        return _get_ivf_size(file, size, int.from_bytes(head[6:8], "little"))
    return _get_matroska_size(head)


def _check_file(path: str) -> None:
    if "\0" in path:
        raise FileNotFoundError(errno.ENOENT, "A path cannot hold a null character", path)
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if not stat.S_ISREG(status.st_mode):
        raise VideoError("it is not a regular file")
    if status.st_size == 0:
        raise VideoError("it is empty")
    with open(path, "rb", buffering=0) as file:
        stated = _get_stated_size(file, status.st_size)
    if stated > status.st_size:
        raise VideoError(f"it is cut short: it has {status.st_size} of its {stated} bytes")


class Group(Handle):
    """Coded frames. `times` has the start of each that is shown, and then the last one's end."""

    def __init__(self, address: int) -> None:
        super().__init__(address, _free_group)
        self.info = _get_info(self).contents
        count = self.info.n_shown + 1
        self.times = np.frombuffer(ctypes.string_at(self.info.times, 8 * count), np.int64) / 1e9

    def compute_hash(self) -> int:
        return int(_hash(self))

    def describe(self) -> str:
        return take_text(_describe(self))


class Demuxer(Handle):
    """Starts to read at once, on a thread of its own."""

    def __init__(self, path: str, stop: c_int) -> None:
        self.path, self._stop = path, stop
        with naming(path):
            _check_file(path)
            super().__init__(_open(os.fsencode(path)), _close)

    def __iter__(self) -> Iterator[Group]:
        ended = c_int()
        while not ended:
            if self._stop:
                raise Stopped
            with naming(self.path):
                address = _next(self, byref(ended))
            if address:
                yield Group(address)

    def read_shown(self) -> Iterator[Group]:
        """The groups from the file's start that show a frame."""
        is_empty = True
        for group in self:
            if group.info.n_shown:
                is_empty = False
                yield group
        if is_empty:
            raise VideoError(f"{self.path}: it has no frame that can be decoded")

    def seek(self, position: int) -> bool:
        return position >= 0 and bool(_seek(self, position))
