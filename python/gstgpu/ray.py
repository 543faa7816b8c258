# Videos as a Ray Dataset. Scheduling, retries and storage are Ray Data's.
# SPDX-License-Identifier: LGPL-2.1-or-later

"""Reads videos on a Ray cluster, each of whose nodes has gstgpu and finds the files."""

import contextlib
import functools
import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

try:
    import ray
    from ray.data import ActorPoolStrategy, DataContext, Dataset, Datasource, ReadTask
    from ray.data.block import BlockAccessor, BlockMetadata
except ImportError as missing:
    raise ImportError(f"gstgpu.ray needs Ray Data: {missing}. pip install 'ray[data]'") from None

from ._batch import Batch
from ._detections import to_array
from ._engine import Engine
from ._read import check_request, read
from ._source import PathLike

__all__ = ["map_videos", "read_videos"]

Columns = dict[str, Any]
_MOST_FILES_EACH = 64


def _prepare(paths: PathLike | Iterable[PathLike], options: Mapping[str, Any]) -> list[str]:
    """Refuses on the driver what each task would, without opening a device there."""
    arguments = inspect.signature(read).bind(paths, **options)
    arguments.apply_defaults()
    given = arguments.arguments
    if not given["ordered"]:
        raise ValueError("ordered must be true, since a task that Ray repeats must give the same")
    check_request(*(given[name] for name in ("batch_size", "step", "fps", "clip", "on_error")))
    with contextlib.suppress(ImportError):
        Engine(given["options"], given["decoder"], read)

    listed = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return [os.path.join(os.getcwd(), os.fsdecode(path)) for path in listed]


def _count_resource(name: str) -> int:
    if not ray.is_initialized():
        ray.init()
    return int(ray.cluster_resources().get(name, 0))


def _count_blocks() -> int:
    """How many Ray Data wants of a source whose size it does not know."""
    return max(int(DataContext.get_current().read_op_min_num_blocks), 2 * _count_resource("CPU"))


def _choose_gpus(num_gpus: float | None) -> float:
    return min(_count_resource("GPU"), 1) if num_gpus is None else num_gpus


def _describe(batch: Batch) -> Columns:
    return {"path": np.array(batch.paths, object), "index": batch.indices, "time": batch.times}


def _read_blocks(paths: Sequence[str], options: Mapping[str, Any]) -> Iterator[Any]:
    for batch in read(paths, **options):
        # A copy, so that Ray holds none of the device's memory while it fills a block.
        yield BlockAccessor.batch_to_block({"frame": np.array(batch), **_describe(batch)})


class _Videos(Datasource):  # type: ignore[misc]
    def __init__(self, paths: Sequence[str], options: Mapping[str, Any]) -> None:
        super().__init__()
        self._paths, self._options = paths, options

    def get_name(self) -> str:
        return "Videos"

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(
        self, parallelism: int, per_task_row_limit: int | None = None, **_: Any
    ) -> list[ReadTask]:
        count = min(parallelism, len(self._paths))
        bounds = [len(self._paths) * number // count for number in range(count + 1) if count]
        return [
            ReadTask(
                functools.partial(_read_blocks, paths, self._options),
                BlockMetadata(num_rows=None, size_bytes=None, exec_stats=None, input_files=paths),
                per_task_row_limit=per_task_row_limit,
            )
            for paths in map(self._paths.__getitem__, map(slice, bounds, bounds[1:]))
        ]


def read_videos(
    paths: PathLike | Iterable[PathLike],
    *,
    num_gpus: float | None = None,
    ray_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Dataset:
    """Returns a Dataset with `frame`, `path`, `index` and `time`, and a row for each frame or clip.

    Args:
        paths: The files. Each is read by one task.
        num_gpus: For each task; by default 1 if the cluster has any.
        ray_options: More arguments of `ray.data.read_datasource`, such as `override_num_blocks`.
        **options: Those of `gstgpu.read`.
    """
    files = _prepare(paths, options)
    # Given fewer tasks than it asks for, Ray would cut each of their blocks into crumbs.
    arguments = {"override_num_blocks": len(files)} if 0 < len(files) < _count_blocks() else {}
    return ray.data.read_datasource(
        _Videos(files, options),
        num_gpus=_choose_gpus(num_gpus),
        **(arguments | dict(ray_options or {})),
    )


class _Mapper:
    def __init__(
        self, make: Callable[[], Callable[[Batch], Any]], options: Mapping[str, Any]
    ) -> None:
        self._model, self._options = make(), options

    def __call__(self, files: Columns) -> Iterator[Columns]:
        for batch in read(files["item"].tolist(), **self._options):
            result = self._model(batch)
            named = result if isinstance(result, Mapping) else {"output": result}
            columns = {
                name: values if isinstance(values, list) else to_array(values)
                for name, values in named.items()
            }
            for name, values in columns.items():
                if getattr(values, "ndim", 1) == 0 or len(values) != len(batch):
                    raise ValueError(
                        f"the model's {name!r} must have {len(batch)} rows, as its batch"
                    )
            yield _describe(batch) | columns


def map_videos(
    paths: PathLike | Iterable[PathLike],
    model: Callable[[], Callable[[Batch], Any]],
    *,
    num_gpus: float | None = None,
    actors: int | None = None,
    ray_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Dataset:
    """Runs a model in each reader's own process, so that frames stay on the GPU.

    Returns a Dataset with `path`, `index`, `time` and the model's columns.

    Args:
        paths: The files. Each is read by one actor.
        model: A class, which each actor makes once and then calls with each Batch. That returns a
            dict of arrays, tensors or lists with a row for each frame or clip, or one as `output`.
        num_gpus: For each actor; by default 1 if the cluster has any.
        actors: How many. By default Ray adds them while there is work and room.
        ray_options: More arguments of `Dataset.map_batches`, such as `num_cpus`.
        **options: Those of `gstgpu.read`.
    """
    if not callable(model):
        raise TypeError(f"model must be a class, not {model!r}")
    files = _prepare(paths, options)
    gpus = _choose_gpus(num_gpus)
    # Short clips overlap only if one call reads several.
    files_each = min(max(len(files) // _count_blocks(), 1), _MOST_FILES_EACH)
    arguments = {"batch_size": files_each, "num_cpus": 1, "compute": ActorPoolStrategy(size=actors)}
    return ray.data.from_items(files).map_batches(
        _Mapper,
        fn_constructor_args=(model, options),
        num_gpus=gpus,
        **(arguments | dict(ray_options or {})),
    )
