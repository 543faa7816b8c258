# Reads many videos into batches.
# SPDX-License-Identifier: LGPL-2.1-or-later

import collections
import itertools
import math
import numbers
import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Sized
from ctypes import c_int
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from . import _shelf
from ._batch import Batch
from ._engine import DecoderChoice, Engine, File, Frame, Job, check_count
from ._native import VideoError
from ._prefetch import End, Frames, Plan, Prefetcher
from ._source import Demuxer, PathLike, find_shown, get_end

_MOST_REPEATS = 1_000_000


@dataclass
class _Request:
    batch_size: int
    step: int
    fps: float | None
    clip: int | None
    skips: bool
    ordered: bool = True


def check_request(
    batch_size: int, step: int, fps: float | None, clip: int | None, on_error: str
) -> _Request:
    if fps is not None and not (isinstance(fps, numbers.Real) and 0 < fps < math.inf):
        raise ValueError(f"fps must be a number above 0, not {fps!r}")
    if fps is not None and step != 1:
        raise ValueError("step and fps both choose frames; set only one")
    if on_error not in ("raise", "skip"):
        raise ValueError(f"on_error must be one of raise, skip, not {on_error!r}")
    return _Request(
        check_count("batch_size", batch_size),
        check_count("step", step),
        None if fps is None else float(fps),
        None if clip is None else check_count("clip", clip),
        on_error == "skip",
    )


def _plan_file(file: File, demuxer: Demuxer, request: _Request) -> Iterator[Job]:
    first = ticks = 0
    for group in demuxer.read_shown():
        if file.has_failed:
            return
        count = group.info.n_shown
        if request.fps is None:
            chosen = np.array(range(count)[-first % request.step :: request.step], np.intp)
        else:
            until = max(math.ceil(get_end(group.times) * request.fps), ticks)
            if until - ticks > count + _MOST_REPEATS:
                raise VideoError(
                    f"{file.path}: its frames up to {group.times[-1]:g} s would be repeated "
                    f"{until - ticks} times at fps={request.fps:g}"
                )
            chosen, ticks = find_shown(group.times, np.arange(ticks, until) / request.fps), until
        if len(chosen):
            wanted = chosen + group.info.first_shown
            yield Job(file, group, wanted, chosen + first, group.times[chosen])
        first += count


class _OpenFile:
    """Starts to read the file at once."""

    def __init__(self, path: str, request: _Request, stop: c_int) -> None:
        self._file = File(path)
        self._opened: Demuxer | OSError
        try:
            self._opened = Demuxer(path, stop)
            self._jobs = _plan_file(self._file, self._opened, request)
        except OSError as error:
            self._opened = error

    def take(self) -> Job | End:
        if isinstance(self._opened, OSError):
            return End(self._file, self._opened)
        try:
            return next(self._jobs, End(self._file))
        except OSError as error:
            return End(self._file, error)

    def close(self) -> None:
        if isinstance(self._opened, Demuxer):
            self._opened.close()


def _plan(paths: Iterator[str], request: _Request, ahead: int, stop: c_int) -> Plan:
    files: collections.deque[_OpenFile] = collections.deque()
    clip, taken, has_company = request.clip or 1, 0, False
    batch = request.batch_size * clip
    try:
        while True:
            for path in itertools.islice(paths, ahead - len(files)):
                files.append(_OpenFile(path, request, stop))
            if not files:
                return
            item = files[0].take()
            if isinstance(item, End):
                files.popleft().close()
                taken -= taken % clip
            else:
                item.has_company = has_company = has_company or len(files) > 1
                if not request.ordered:
                    files.rotate(-1)
                elif request.fps is None and len(item.wanted) >= batch:
                    item.seats = batch, taken % batch
                taken += len(item.wanted)
            yield item
    finally:
        for file in files:
            file.close()


class _Batcher:
    """Cuts each file's frames into clips, and clips of one form into batches."""

    def __init__(self, engine: Engine, request: _Request) -> None:
        self._engine, self._request, self._clip = engine, request, request.clip or 1
        self._loose: dict[File, list[Frame]] = {}
        self._has_clip: set[File] = set()
        self._waiting: list[Frame] = []

    def check(self, result: Frames) -> Frames | End:
        """Ends a file whose frames do not fit the clip that it has begun."""
        file, frames = result
        loose = self._loose.get(file)
        if not loose or loose[0].chunk.form == frames[0].chunk.form:
            return result
        file.has_failed = True
        cause = "it changes its size within a clip; set width and height"
        return End(file, VideoError(f"{file.path}: {cause}"))

    def add(self, file: File, frames: list[Frame]) -> Iterator[Batch]:
        loose = self._loose.pop(file, []) + frames
        whole = len(loose) - len(loose) % self._clip
        self._loose[file] = loose[whole:]
        if not whole:
            return
        self._has_clip.add(file)
        if self._waiting and self._waiting[0].chunk.form != frames[0].chunk.form:
            yield from self.flush()
        self._waiting += loose[:whole]
        size = self._request.batch_size * self._clip
        while len(self._waiting) >= size:
            frames, self._waiting = self._waiting[:size], self._waiting[size:]
            yield self._engine.gather(frames, self._request.clip)

    def end(self, file: File) -> bool:
        """Returns whether the file has given anything."""
        self._loose.pop(file, None)
        has_clip = file in self._has_clip
        self._has_clip.discard(file)
        return has_clip

    def flush(self) -> Iterator[Batch]:
        frames, self._waiting = self._waiting, []
        if frames:
            yield self._engine.gather(frames, self._request.clip)


def _make_bar(paths: Iterable[PathLike]) -> Any:
    try:
        from tqdm.auto import tqdm
    except ImportError:
        raise ImportError("progress=True needs tqdm: pip install tqdm") from None
    return tqdm(total=len(paths) if isinstance(paths, Sized) else None, unit="file")


def _make_batches(
    prefetcher: Prefetcher, batcher: _Batcher, request: _Request, bar: Any
) -> Generator[Batch, None, None]:
    is_whole, count = False, 0
    try:
        for given in prefetcher:
            result = batcher.check(given) if isinstance(given, Frames) else given
            if isinstance(result, Frames):
                count += len(result.frames)
                yield from batcher.add(*result)
            else:
                file, error = result
                has_given = batcher.end(file)
                if error is not None:
                    if not (request.skips and file.path and isinstance(error, OSError)):
                        yield from batcher.flush()
                        raise error
                    what = "the rest of a file" if has_given else "a file"
                    warnings.warn(f"skipping {what}: {error}", RuntimeWarning, stacklevel=2)
                elif not has_given:
                    message = f"{file.path} is too short for a clip of {request.clip} frames"
                    warnings.warn(message, RuntimeWarning, stacklevel=2)
            if bar is not None:
                bar.set_postfix_str(f"{count} frames", refresh=False)
                bar.update(isinstance(result, End))
        yield from batcher.flush()
        is_whole = True
    finally:
        prefetcher.close()
        if bar is not None:
            bar.close()
        if not is_whole:
            _shelf.clear()


def read(
    paths: PathLike | Iterable[PathLike],
    batch_size: int = 32,
    step: int = 1,
    fps: float | None = None,
    clip: int | None = None,
    workers: int | None = None,
    ordered: bool = True,
    on_error: Literal["raise", "skip"] = "raise",
    progress: bool = False,
    *,
    prefetch: int | None = None,
    decoder: DecoderChoice = "auto",
    **options: Any,
) -> Generator[Batch, None, None]:
    """Yields the videos' frames in batches, decoding several files or parts of a file at once.

    The last batch is short, and so is one that is followed by frames of another size.

    Args:
        paths: A file, or any iterable of files.
        batch_size: The frames, or clips, in a batch.
        step: Take every Nth frame of each file, from its first.
        fps: Take instead the frame that is shown at each tick of this rate.
        clip: Cut each file's chosen frames into clips of this many, and drop what is left over.
        workers: How many decoders run at once. By default that suits the device.
        ordered: If false, the files are interleaved as they are decoded, each in its own order.
        on_error: `skip` warns of a file that cannot be read, and goes on.
        progress: Show a bar, from tqdm.
        prefetch: The most bytes of frames to make in advance.
        decoder: `nvdec` or `cpu`. `auto` takes NVDEC where it can.
        **options: gpunormalize's properties, such as `width`, `height`, `fit`, `mean` and `std`.
    """
    request = check_request(batch_size, step, fps, clip, on_error)
    request.ordered = ordered
    files = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    engine = Engine(options, decoder, read)
    sizes = engine.plan(
        None if workers is None else check_count("workers", workers),
        None if prefetch is None else check_count("prefetch", prefetch),
    )

    names = map(os.fsdecode, files)
    ahead = max(sizes[0], 2)
    prefetcher = Prefetcher(engine, lambda stop: _plan(names, request, ahead, stop), sizes, ordered)
    bar = _make_bar(files) if progress else None
    return _make_batches(prefetcher, _Batcher(engine, request), request, bar)
