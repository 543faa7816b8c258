# Decodes and converts frames with one set of options, and gathers them into batches.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import ctypes
import functools
import inspect
import itertools
import operator
import os
import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _properties, _shelf
from ._batch import Batch
from ._native import (
    INSTALL_ADVICE,
    Function,
    Handle,
    TensorInfo,
    VideoError,
    take_text,
    unref,
    unref_object,
)
from ._source import Group, Stopped, naming

DecoderChoice = Literal["auto", "nvdec", "cpu"]

# Smaller pictures decode too quickly for a hand-over between threads to pay.
_LEAST_THREADED_PIXELS = 500_000
_MOST_KNOWN_CAPS = 64
_CUDA_BACKEND = 1
# GStreamer does not tell NVDEC of every change in these, and it would decode as for the old ones.
_NVDEC_FORM = re.compile(r", (?:width|height|chroma-format|bit-depth-\w+)=[^,]*")
# These are for pipelines, and nothing would come of them here.
_NOT_OPTIONS = {"name", "parent", "qos", "keep_frames"}


class _Piece(ctypes.Structure):
    _fields_ = (("chunk", c_void_p), ("offset", c_size_t), ("size", c_size_t))


_open_device = Function("gst_gpu_py_open_device", c_void_p, c_void_p, fails=True)
_get_context = Function("gst_gpu_worker_get_context", c_void_p, c_void_p)
_get_device = Function("gst_gpu_context_get_device", c_void_p, c_void_p)
_get_backend = Function("gst_gpu_device_get_backend", c_int, c_void_p)
_get_memory = Function("gst_gpu_device_get_total_memory", c_uint64, c_void_p)
_init_tensor = Function(
    "gst_gpu_tensor_info_init", c_int, c_void_p, c_int, c_uint, c_void_p, c_uint, fails=True
)
_gather = Function("gst_gpu_py_gather", c_void_p, c_void_p, c_void_p, c_uint, c_void_p, fails=True)
_choose_decoder = Function("gst_gpu_py_choose_decoder", c_void_p, c_void_p, c_void_p, c_int)
_needs_parser = Function("gst_gpu_py_needs_parser", c_int, c_char_p, c_void_p)
_new_decoder = Function(
    "gst_gpu_py_decoder_new", c_void_p, c_char_p, c_int, c_void_p, c_int, c_void_p, fails=True
)
_begin = Function(
    "gst_gpu_py_decoder_begin", None, *[c_void_p] * 3, c_uint, c_size_t, c_uint, c_uint
)
_read = Function("gst_gpu_py_decoder_read", *[c_void_p] * 4, fails=True)
_get_count = Function("gst_gpu_py_decoder_get_count", c_uint, c_void_p)
_take_warning = Function("gst_gpu_py_decoder_take_warning", c_void_p, c_void_p)
_free_decoder = Function("gst_gpu_py_decoder_free", None, c_void_p)


class Chunk(Handle):
    """The tensors of a few frames. `form` is one frame's kind of number, bits and shape."""

    def __init__(self, address: int, tensor: TensorInfo) -> None:
        super().__init__(address, unref)
        self.count, *shape = tensor.lengths[: tensor.rank]
        self.form: tuple[int, int, tuple[int, ...]] = tensor.kind, tensor.bits, tuple(shape)
        self.frame_size: int = tensor.size // self.count
        # It may have room for a power of two.
        self.size = self.frame_size << (self.count - 1).bit_length()


class Frame(NamedTuple):
    chunk: Chunk
    slot: int
    path: str
    number: int
    time: float


@dataclass(eq=False)
class File:
    path: str
    has_failed: bool = False
    avoids_nvdec: bool = False


@dataclass(eq=False)
class Job:
    """Frames to decode: their numbers in the group, in rising order, and in the file."""

    file: File
    group: Group
    wanted: NDArray[np.integer[Any]]
    numbers: NDArray[np.integer[Any]]
    times: NDArray[np.float64]
    # The frames in a batch and the first one's place there, if each goes to just that place.
    seats: tuple[int, int] = (0, 0)
    # Whether other files keep the other workers busy.
    has_company: bool = False
    warnings: list[str] = field(default_factory=list)


def check_count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if value < 1:
        raise ValueError(f"{name} must be 1 or more, not {value}")
    return operator.index(value)


class Engine:
    """Holds no C object, so it may be shared between threads and pickled."""

    def __init__(
        self, options: Mapping[str, Any], decoder: DecoderChoice, caller: Callable[..., Any]
    ) -> None:
        if decoder not in ("auto", "nvdec", "cpu"):
            raise ValueError(f"decoder must be one of auto, nvdec, cpu, not {decoder!r}")
        options = {name: value for name, value in options.items() if value is not None}
        with contextlib.closing(_properties.make_element("gpunormalize")) as element:
            known = {*_properties.list_properties(element), *inspect.signature(caller).parameters}
            _properties.check_names(options, known - _NOT_OPTIONS - {"self", "options"})
            for name, value in options.items():
                _properties.set_property(element, name, value)

        self.options = _properties.spell_all({"tone_map": "on", **options})
        self._is_upright = self.options.get("video_direction", "auto") == "auto"
        self._choice = decoder
        self._key = tuple(self.options.items())
        self._decoders: dict[str, list[list[str]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Another machine may have other decoders."""
        return vars(self) | {"_decoders": {}}

    def _make_normalizer(self) -> Handle:
        return _properties.make_element("gpunormalize", **self.options)

    def _borrow_device(self) -> contextlib.AbstractContextManager[Handle]:
        return _shelf.borrow(
            self._key, lambda: Handle(_open_device(self._make_normalizer()), unref_object)
        )

    def plan(self, workers: int | None, prefetch: int | None) -> tuple[int, int, int]:
        """The number of workers, each one's threads on the CPU, and each one's bytes."""
        with self._borrow_device() as worker:
            device = _get_device(_get_context(worker))
            is_cuda, memory = _get_backend(device) == _CUDA_BACKEND, _get_memory(device)
        cores = len(os.sched_getaffinity(0))
        if workers is None and is_cuda and self._choice != "cpu":
            workers = min(max(cores, 4), 16)
        # Ray and torchrun tell each process its share in this way.
        if (share := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
            cores = min(max(int(share), 1), cores)
        workers = workers or min(max(cores // 4, 2), 8)
        prefetch = prefetch or min(memory // 8, workers * (256 if is_cuda else 128) << 20)
        # Twice its share, since others often have no group, or no room for its frames.
        return workers, min(-(-2 * cores // workers), cores, 16), prefetch // workers

    def _choose_decoders(self, job: Job) -> list[str]:
        """NVDEC refuses some streams only when it has seen them, so the CPU's may follow."""
        caps = job.group.describe()
        if (found := self._decoders.get(caps)) is None:
            with self._borrow_device() as worker:
                found = [take_text(_choose_decoder(worker, job.group, n)).split() for n in (1, 0)]
            # An endless reader may meet ever new caps.
            known = self._decoders if len(self._decoders) < _MOST_KNOWN_CAPS else {}
            self._decoders = known | {caps: found}
        nvdec, cpu = found
        if self._choice == "nvdec" and not nvdec:
            raise VideoError(f"there is no NVDEC on this device for {caps[:200]}")
        if self._choice == "nvdec":
            return nvdec
        names = cpu if self._choice == "cpu" or job.file.avoids_nvdec else nvdec + cpu
        if not names:
            kind = caps.partition(",")[0]
            raise VideoError(f"GStreamer has no decoder for {kind}. {INSTALL_ADVICE}")
        return list(dict.fromkeys(names))

    def _make_decoder(self, name: str, threads: int, group: Group) -> Handle:
        element = self._make_normalizer()
        address = _new_decoder(name.encode(), threads, element, self._is_upright, group)
        return Handle(address, _free_decoder)

    def _run(
        self, job: Job, name: str, wanted: NDArray[np.uint32], threads: int, room: int, stop: c_int
    ) -> Iterator[Chunk | int]:
        """Yields chunks, and at last how many frames were decoded."""
        make = functools.partial(self._make_decoder, name, threads, job.group)
        kind = name.startswith("avdec_") and job.group.info.lacks_pictures
        form = _NVDEC_FORM.findall(job.group.describe()) if name.startswith("nv") else ()
        key = self._key, name, threads, kind, _needs_parser(name.encode(), job.group)
        with _shelf.borrow(key, make, tuple(form)) as decoder:
            _begin(decoder, job.group, wanted.ctypes, len(wanted), room // 2, *job.seats)
            tensor = TensorInfo()
            while address := _read(decoder, byref(stop), byref(tensor)):
                while warning := _take_warning(decoder):
                    job.warnings.append(take_text(warning))
                yield Chunk(address, tensor)
            if stop:
                raise Stopped
            count = _get_count(decoder)
        yield count

    def _decode(
        self, job: Job, wanted: NDArray[np.uint32], threads: int, room: int, stop: c_int
    ) -> Iterator[Chunk | int]:
        with naming(job.file.path):
            *first, last = self._choose_decoders(job)
            for name in first:
                try:
                    for item in self._run(job, name, wanted, threads, room, stop):
                        wanted = wanted[item.count :] if isinstance(item, Chunk) else wanted
                        yield item
                    return
                except VideoError as error:
                    job.file.avoids_nvdec = True
                    job.warnings.append(f"{job.file.path}: {last} takes over from {name}: {error}")
            yield from self._run(job, last, wanted, threads, room, stop)

    def count_frames(self, file: File, group: Group) -> int:
        """Decodes a group to learn how many frames it has. This thread stays free for Ctrl-C."""
        nothing, stop = np.empty(0, np.uint32), c_int()
        job = Job(file, group, nothing, nothing, np.empty(0))
        decoding = self._decode(job, nothing, self.plan(1, None)[1], 0, stop)
        with ThreadPoolExecutor(1, "gstgpu-reader") as thread:
            try:
                *_, count = thread.submit(list, decoding).result()
            finally:
                stop.value = 1
        assert isinstance(count, int)
        return count

    def decode(
        self, job: Job, threads: int, room: int, stop: c_int
    ) -> Generator[list[Frame], None, None]:
        """Yields each chunk's frames. A frame that is wanted twice is converted once."""
        if (
            job.has_company
            and job.group.info.width * job.group.info.height < _LEAST_THREADED_PIXELS
        ):
            threads = -(-threads // 2)
        unique, places = np.unique(job.wanted, return_inverse=True)
        done = 0
        for chunk in self._decode(job, unique.astype(np.uint32), threads, room, stop):
            if isinstance(chunk, Chunk):
                part = slice(*np.searchsorted(places, (done, done + chunk.count)))
                columns = places[part] - done, job.numbers[part], job.times[part]
                slots, numbers, times = (column.tolist() for column in columns)
                chunks, paths = itertools.repeat(chunk), itertools.repeat(job.file.path)
                yield list(map(Frame, chunks, slots, paths, numbers, times))
                done += chunk.count

    def gather(self, frames: Sequence[Frame], clip: int | None = None) -> Batch:
        """The frames must have one form."""
        runs: list[list[Any]] = []
        for chunk, slot, *_ in frames:
            if runs and runs[-1][0] is chunk and runs[-1][1] + runs[-1][2] == slot:
                runs[-1][2] += 1
            else:
                runs.append([chunk, slot, 1])
        size = frames[0].chunk.frame_size
        pieces = [_Piece(chunk._as_parameter_, at * size, n * size) for chunk, at, n in runs]

        kind, bits, picture = frames[0].chunk.form
        outer = (len(frames) // clip, clip) if clip else (len(frames),)
        shape, tensor = outer + picture, TensorInfo()
        _init_tensor(byref(tensor), kind, bits, (c_int64 * len(shape))(*shape), len(shape))
        with self._borrow_device() as worker:
            address = _gather(worker, (_Piece * len(runs))(*pieces), len(runs), byref(tensor))
            sample = Handle(address, unref)

        _, _, paths, numbers, times = zip(*frames, strict=True)
        return Batch(
            sample,
            (shape, f"{TensorInfo.KINDS[kind]}{bits}"),
            list(paths[:: clip or 1]),
            np.array(numbers, np.int64).reshape(outer),
            np.array(times).reshape(outer),
            self.options,
        )
