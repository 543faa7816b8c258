# Runs jobs on threads, a bounded way ahead of the one who takes their frames.
# SPDX-License-Identifier: LGPL-2.1-or-later

import atexit
import collections
import contextlib
import os
import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from ctypes import c_int
from dataclasses import dataclass, field
from typing import NamedTuple

from . import _native
from ._engine import Engine, File, Frame, Job
from ._source import Stopped

# Failures and ends take no bytes, so their number has a bound of its own.
_MOST_TURNS_EACH = 64


class End(NamedTuple):
    """Follows a file's last frame."""

    file: File
    error: BaseException | None = None


class Frames(NamedTuple):
    file: File
    frames: list[Frame]


Plan = Generator[Job | End, None, None]


@dataclass(eq=False)
class _Turn:
    """What has come of one item of the plan, and which worker made it."""

    file: File
    worker: int
    results: collections.deque[Frames | End | str] = field(default_factory=collections.deque)
    is_done: bool = False


_running: set["Prefetcher"] = set()
os.register_at_fork(after_in_child=_running.clear)


@atexit.register
def _stop_all() -> None:
    for prefetcher in list(_running):
        prefetcher.close()


class Prefetcher:
    """Each worker waits while its own results fill its share of the bytes. The oldest job's worker
    holds no later results, so that job always goes on."""

    def __init__(
        self,
        engine: Engine,
        make_plan: Callable[[c_int], Plan],
        sizes: tuple[int, int, int],
        ordered: bool = True,
    ) -> None:
        workers, self._threads_each, self._room = sizes
        self._engine, self._ordered, self._process = engine, ordered, os.getpid()
        self._stop = c_int()
        self._planning = threading.Lock()
        self._plan = make_plan(self._stop)

        self._changed = threading.Condition()
        self._turns: collections.deque[_Turn] = collections.deque()
        self._held = [0] * workers
        self._is_planned = False
        self._threads: list[threading.Thread] = []

    def _wait(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            self._changed.wait_for(lambda: bool(self._stop) or condition())
        if self._stop:
            raise Stopped

    def _add_worker(self) -> None:
        with self._changed:
            if len(self._threads) < len(self._held) and not self._stop:
                thread = threading.Thread(
                    target=self._work, args=[len(self._threads)], name="gstgpu-reader", daemon=True
                )
                thread.start()
                self._threads.append(thread)

    def _take_job(self, worker: int) -> tuple[_Turn, Job] | None:
        with self._planning:
            while not self._is_planned:
                self._wait(lambda: len(self._turns) < _MOST_TURNS_EACH * len(self._held))
                try:
                    item = next(self._plan, None)
                except Stopped:
                    raise
                except BaseException as error:
                    item = End(File(""), error)
                with self._changed:
                    self._changed.notify_all()
                    if item is None:
                        self._is_planned = True
                        break
                    turn = _Turn(item.file, worker)
                    self._turns.append(turn)
                    if isinstance(item, Job):
                        return turn, item
                    turn.results.append(item)
                    turn.is_done = True
        return None

    def _run(self, turn: _Turn, job: Job) -> None:
        decoding = self._engine.decode(job, self._threads_each, self._room, self._stop)
        with contextlib.closing(decoding):
            for frames in decoding:
                size = frames[0].chunk.size
                with self._changed:
                    turn.results.extend([*job.warnings, Frames(job.file, frames)])
                    self._held[turn.worker] += size
                    self._changed.notify_all()
                job.warnings.clear()
                del frames
                self._wait(lambda: self._held[turn.worker] <= max(self._room - size, 0))  # noqa: B023

    def _work(self, worker: int) -> None:
        with contextlib.suppress(Stopped):
            while taken := self._take_job(worker):
                turn, job = taken
                try:
                    self._add_worker()
                    if not job.file.has_failed:
                        self._run(turn, job)
                except Stopped:
                    raise
                except BaseException as error:
                    with self._changed:
                        turn.results.append(End(job.file, error))
                finally:
                    job.group.close()
                    with self._changed:
                        turn.is_done = True
                        self._changed.notify_all()

    def _find_result(self) -> Frames | End | str | None:
        """A file's frames always come in order."""
        waiting = set()
        for turn in list(self._turns):
            if turn.file in waiting:
                continue
            if turn.results:
                result = turn.results.popleft()
                if isinstance(result, Frames):
                    self._held[turn.worker] -= result.frames[0].chunk.size
                self._changed.notify_all()
                return result
            if turn.is_done:
                self._turns.remove(turn)
                self._changed.notify_all()
            elif self._ordered:
                break
            else:
                waiting.add(turn.file)
        return None

    def __iter__(self) -> Iterator[Frames | End]:
        """Nothing more comes of a file after an end with an error."""
        _running.add(self)
        self._add_worker()
        while True:
            _native.start()
            with self._changed:
                while (result := self._find_result()) is None:
                    if self._stop or (self._is_planned and not self._turns):
                        return
                    self._changed.wait()
            if isinstance(result, str):
                warnings.warn(result, RuntimeWarning, stacklevel=3)
            elif not result.file.has_failed:
                result.file.has_failed = isinstance(result, End) and result.error is not None
                yield result

    def close(self) -> None:
        if os.getpid() != self._process:
            return
        with self._changed:
            self._stop.value = 1
            self._changed.notify_all()
        # The garbage collector may call this on a worker's thread.
        if threading.current_thread() not in self._threads:
            for thread in self._threads:
                thread.join()
            self._plan.close()
            self._turns.clear()
            _running.discard(self)
