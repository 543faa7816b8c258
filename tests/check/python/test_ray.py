# A real cluster of two nodes on loopback gives every frame once, though a worker is killed.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import functools
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest.mock
import zlib
from pathlib import Path

from suite import Skip, main, name_tests, raises, require_module  # isort: skip

import clips
import numpy as np

NAMES = ["b-frames.mp4", "open.ts", "uneven.webm", "trimmed.mp4", "open-hevc.mp4", "turned-90.mp4"]
EXAMPLE = Path(__file__).parents[3] / "examples/embed.py"
STACK = contextlib.ExitStack()
FOLDER = Path(STACK.enter_context(tempfile.TemporaryDirectory()))

os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
os.environ.pop("RAY_ADDRESS", None)
os.environ.update(HOME=str(FOLDER), RAY_TMPDIR=str(FOLDER), RAY_USAGE_STATS_ENABLED="0")
# Ray would still report that those are off, look for its outward address, and ask clouds' metadata
# servers where it runs.
os.environ.update(RAY_USAGE_STATS_REPORT_URL="", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
(FOLDER / "ray_bootstrap_config.yaml").write_text("{}")
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
# Else its workers would starve beside other tests.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
os.environ["PYTHONPATH"] += os.pathsep + str(Path(__file__).parent)


@functools.cache
def start_cluster():
    ray = require_module("ray")
    cluster = require_module("ray.cluster_utils").Cluster()
    STACK.callback(cluster.shutdown)
    node = {"num_cpus": 2, "node_ip_address": "127.0.0.1"}
    cluster.add_node(include_dashboard=False, **node)
    cluster.add_node(**node)
    ray.init(
        cluster.address, _node_ip_address="127.0.0.1", logging_level="ERROR", log_to_driver=False
    )
    STACK.callback(ray.shutdown)
    context = require_module("ray.data").DataContext.get_current()
    context.enable_progress_bars = False
    # Some blocks of a task are then delivered before it dies.
    context.target_max_block_size = 1 << 20
    return ray, require_module("gstgpu.ray")


def get_paths():
    return [clips.get(name).path for name in NAMES]


def die_once(marker, batch_indices):
    if max(batch_indices) > 40:
        with contextlib.suppress(FileExistsError):
            marker.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)


def meet_other_node(folder):
    """Holds the first node up until the second has work too."""
    node = require_module("ray").get_runtime_context().get_node_id()
    folder.mkdir(exist_ok=True)
    (folder / node).touch()
    for _ in range(3000):
        if len(list(folder.iterdir())) == 2:
            break
        time.sleep(0.1)
    return node


def check_rows(rows, marker, step=1):
    found = sorted((row["path"], row["index"], row["checksum"]) for row in rows)
    every = [
        (clip.path, *pair) for clip in map(clips.get, NAMES) for pair in enumerate(clip.checksums)
    ]
    assert found == sorted(row for row in every if row[1] % step == 0)
    for row in rows:
        assert abs(row["time"] - clips.get(Path(row["path"]).name).times[row["index"]]) < 1e-4
    assert marker.exists() and len({row["node"] for row in rows}) == 2


def test_example():
    """On one machine, with a Ray of its own. FFmpeg's frames go through timm's own transform."""
    require_module("ray")
    timm, torch = require_module("timm"), require_module("torch")
    try:
        model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    except OSError:
        raise Skip("timm/resnet18.a1_in1k has not been downloaded") from None
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))

    # Chroma then needs no resampling.
    path = clips.encode(
        "444.mp4", f"-pix_fmt yuv444p -colorspace bt709 {clips.X264}", "320x240", 90
    )
    exactly = "-sws_flags", "accurate_rnd+full_chroma_int", "-pix_fmt", "rgb24"
    pixels, _ = clips.run_ffmpeg("-i", path, *exactly, "-f", "rawvideo", "-")
    frames = np.frombuffer(pixels, np.uint8).reshape(90, 240, 320, 3)[::30]
    pictures = map(require_module("PIL.Image").fromarray, frames)
    with torch.inference_mode():
        wanted = model(torch.stack(list(map(transform, pictures)))).numpy()

    command = sys.executable, EXAMPLE, FOLDER / "missing.mp4", path, "-o", FOLDER / "embeddings"
    environment = os.environ | {"RAY_ADDRESS": "local"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    table = require_module("pyarrow.parquet").read_table(FOLDER / "embeddings")
    rows = sorted(table.to_pylist(), key=lambda row: row["index"])
    assert [(row["path"], row["index"]) for row in rows] == [(path, 0), (path, 30), (path, 60)]
    np.testing.assert_allclose([row["time"] for row in rows], [0, 1, 2], atol=1e-4)
    found = np.array([row["embedding"] for row in rows])
    errors = np.linalg.norm(found - wanted, axis=1) / np.linalg.norm(wanted, axis=1)
    # Pillow rounds and clips between its passes. A crop that is a pixel off makes this 0.2.
    assert errors.max() < 0.1, errors


def test_read_videos():
    _, videos = start_cluster()
    marker, meeting = FOLDER / "reader killed", FOLDER / "readers"

    def describe(rows):
        die_once(marker, rows["index"])
        checksums = [clips.get_checksums(frame)[0] for frame in rows.pop("frame")]
        return rows | {"checksum": checksums, "node": [meet_other_node(meeting)] * len(checksums)}

    paths = [*get_paths(), FOLDER / "missing.mp4"]
    frames = videos.read_videos(paths, channels="gray", batch_size=8, on_error="skip")
    check_rows(frames.map_batches(describe, batch_size=None).take_all(), marker)


def test_map_videos():
    ray, videos = start_cluster()
    marker, meeting = FOLDER / "actor killed", FOLDER / "actors"

    class Model:
        def __call__(self, batch):
            die_once(marker, batch.indices)
            pixels = np.asarray(batch)
            return {
                "checksum": clips.get_checksums(batch),
                "node": [meet_other_node(meeting)] * len(batch),
                "embedding": pixels[:, 0, 0, :16],
                "of_embedding": [zlib.crc32(row) for row in pixels[:, 0, 0, :16]],
            }

    options = {"channels": "gray", "batch_size": 8, "step": 2}
    # They take every core, so the killed one cannot leave its node with no actor.
    results = videos.map_videos(get_paths(), Model, actors=4, **options)
    results.materialize().write_parquet(str(FOLDER / "parquet"))
    rows = ray.data.read_parquet(str(FOLDER / "parquet"), override_num_blocks=1).take_all()
    check_rows(rows, marker, 2)
    assert all(zlib.crc32(row["embedding"]) == row["of_embedding"] for row in rows)


def test_clips_and_errors():
    _, videos = start_cluster()
    (row,) = videos.read_videos(get_paths()[0], clip=4, step=15, width=8, height=6).take_all()
    assert row["frame"].shape == (4, 3, 6, 8) and list(row["index"]) == [0, 15, 30, 45]
    assert videos.read_videos([]).count() == videos.map_videos([], object).count() == 0
    with raises(TypeError, "'width'"):
        videos.read_videos(get_paths(), widht=8)
    with raises(ValueError, "ordered"):
        videos.map_videos(get_paths(), object, ordered=False)
    with raises(FileNotFoundError, "missing.mp4"):
        videos.read_videos(FOLDER / "missing.mp4").take_all()


def test_blocks_stay_whole():
    """However many blocks Ray wants, a file's few frames are not cut into crumbs."""
    ray, videos = start_cluster()
    context = ray.data.DataContext.get_current()
    with unittest.mock.patch.object(context, "read_op_min_num_blocks", 1000):
        frames = videos.read_videos(get_paths()[:1] * 200, width=2, height=2, step=30)
        assert frames.limit(2).materialize().num_blocks() == 1


def test_only_loopback():
    start_cluster()
    psutil = require_module("psutil")
    hosts = set()
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            hosts |= {
                end.ip for c in process.net_connections() for end in (c.laddr, c.raddr) if end
            }
    assert hosts and hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}, hosts


if __name__ == "__main__":
    with STACK:
        main(name_tests(test for name, test in list(globals().items()) if name.startswith("test_")))
