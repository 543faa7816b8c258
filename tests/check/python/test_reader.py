# What read(), Video and Batch promise besides exact frames: choices, bounds and bad input.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import ctypes
import gc
import io
import os
import pickle
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from suite import (  # isort: skip
    gstgpu,
    main,
    name_tests,
    raises,
    record_warnings,
    require_elements,
    require_module,
)

import clips
import numpy as np
from manual import CLIP, PATIENCE

GREY = {"channels": "gray"}


def get_path(name="b-frames.mp4"):
    return clips.get(name).path


def list_frames(batches):
    """Checks each frame against FFmpeg's of that number, and returns the paths and numbers."""
    found = []
    for batch in batches:
        numbers = batch.indices.reshape(len(batch), -1)
        named = [(path, n) for path, row in zip(batch.paths, numbers, strict=True) for n in row]
        wanted = [clips.get(Path(path).name).checksums[number] for path, number in named]
        assert clips.get_checksums(batch) == wanted
        found += named
    return found


def every_frame(paths, step=1):
    counts = {path: len(clips.get(Path(path).name).checksums) for path in paths}
    return [(path, number) for path in paths for number in range(0, counts[path], step)]


def run_python(code, *arguments):
    command = [sys.executable, "-c", f"import os, sys, gstgpu\n{code}", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 0 and not result.stderr, result.stderr
    return result.stdout


def test_batches():
    paths = [get_path(name) for name in ("b-frames.mp4", "uneven.mp4", "open.ts")]
    for step, workers, prefetch in (1, None, None), (3, 1, 1), (17, 5, 300_000), (10**30, 2, None):
        options = {"step": step, "workers": workers, "prefetch": prefetch, **GREY}
        batches = list(gstgpu.read(map(Path, paths), 32, **options))
        assert list_frames(batches) == every_frame(paths, step)
        assert all(len(batch) == 32 for batch in batches[:-1])

        mixed = list_frames(gstgpu.read(paths, ordered=False, **options))
        assert sorted(mixed, key=lambda frame: paths.index(frame[0])) == every_frame(paths, step)
    assert list(gstgpu.read([])) == []


def test_rates():
    for name, fps in ("b-frames.mkv", 30), ("b-frames.mkv", 4), ("uneven.mp4", 25), ("open.ts", 75):
        clip = clips.get(name)
        ticks = np.arange(round((clip.times[-1] + 1 / 30) * 1000) * fps / 1000) / fps
        wanted = [max(i for i, at in enumerate(clip.times) if at < t + 6e-4) for t in ticks]
        found = list_frames(gstgpu.read(clip.path, fps=fps, **GREY))
        assert [number for _, number in found] == wanted, (name, fps)
    with raises(gstgpu.VideoError, "repeated", "b-frames.mp4"):
        next(gstgpu.read(get_path(), fps=1e12))


def test_clips():
    paths = [get_path(), get_path("two-edits.mp4"), get_path("uneven.mp4")]
    for ordered in True, False:
        with record_warnings() as warned:
            batches = list(gstgpu.read(paths, 2, step=2, clip=14, ordered=ordered, **GREY))
        assert [batch.shape for batch in batches] == [(2, 14, 1, 144, 176)] * 2 and not warned
        counts = zip(paths, (56, 28, 28), strict=True)
        wanted = [(path, number) for path, count in counts for number in range(0, count, 2)]
        assert sorted(list_frames(batches)) == sorted(wanted)
        assert batches[0].times.shape == (2, 14) and len(batches[0].paths) == 2
    with record_warnings() as warned:
        assert len(list(gstgpu.read(paths[:2], clip=40))) == 1
    assert len(warned) == 1 and "two-edits.mp4 is too short" in warned[0]


def test_sizes():
    paths = [get_path(), get_path("turned-90.mp4")]
    shapes = [batch.shape for batch in gstgpu.read(paths, 50)]
    assert shapes == [(50, 3, 144, 176), (10, 3, 144, 176), (50, 3, 176, 144), (10, 3, 176, 144)]
    assert [len(batch) for batch in gstgpu.read(paths, 50, width=33, height=17)] == [50, 50, 20]
    assert gstgpu.Video(paths[1], video_direction="identity")[0].shape == (1, 3, 144, 176)


def test_odd_bytes():
    """Small tensors and large ones reach their batch in different ways. Each is a crop."""
    whole = np.asarray(gstgpu.Video(get_path(), data_type="uint8")[:])
    for width, height in (7, 5), (175, 143):
        options = {"crop": (0, 0, width, height), "data_type": "uint8", "prefetch": 1 << 20}
        batches = list(gstgpu.read(get_path(), 11, **options))
        # The last row and column have another neighbour for their chroma.
        np.testing.assert_allclose(
            np.concatenate(list(map(np.asarray, batches)))[..., :-1, :-1].astype(int),
            whole[..., : height - 1, : width - 1],
            atol=1,
        )


def join_sizes(folder):
    """Two recordings, one after the other in a file, whose times and counters start again."""
    second = clips.encode("small.ts", f"{clips.SOUND} {clips.X264}", "160x96")
    path = Path(folder, "joined.ts")
    path.write_bytes(Path(get_path("b-frames.ts")).read_bytes() + Path(second).read_bytes())
    return str(path), second


def test_size_changes():
    with tempfile.TemporaryDirectory() as folder:
        path, second = join_sizes(folder)
        video = gstgpu.Video(path, **GREY)
        assert len(video) == 120 and all(np.diff(video.times) > 0)
        assert clips.get_checksums(video[55:60]) == clips.get("b-frames.ts").checksums[55:]
        np.testing.assert_array_equal(video[100], gstgpu.Video(second, **GREY)[40])
        with raises(ValueError, "width and height"):
            video[58:62]


def test_size_change_in_clip():
    with tempfile.TemporaryDirectory() as folder:
        path, _ = join_sizes(folder)
        batches = gstgpu.read([path, get_path()], clip=25)
        assert next(batches).paths == [path] * 2
        with raises(gstgpu.VideoError, path, "width and height"):
            next(batches)
        with record_warnings() as warned:
            (batch,) = gstgpu.read([path, get_path()], clip=25, on_error="skip")
    assert batch.paths == [path] * 2 + [get_path()] * 2
    assert len(warned) == 1 and path in warned[0] and "within a clip" in warned[0]


def test_pictures():
    """Where no package would help, none is named."""
    for name, frames in ("still.png", 1), ("still.jpg", 1), ("moving.mjpeg", 5):
        assert len(gstgpu.Video(clips.encode(name, "", frames=frames))[:]) == frames
    path = clips.encode("still.webp", "", frames=1)
    try:
        assert len(gstgpu.Video(path)[:]) == 1
    except gstgpu.VideoError as error:
        assert path in str(error) and "convert it" in str(error) and "install" not in str(error)


def test_colours():
    """Against the formula on FFmpeg's conversion, where chroma needs no resampling."""
    path = clips.encode(
        "full-chroma.mkv", "-pix_fmt yuv444p -colorspace bt709 -c:v libx264", frames=3
    )
    pixels, _ = clips.run_ffmpeg(
        "-i",
        path,
        "-sws_flags",
        "accurate_rnd+full_chroma_int",
        "-pix_fmt",
        "rgb24",
        "-f",
        "rawvideo",
        "-",
    )
    rgb = np.frombuffer(pixels, np.uint8).reshape(3, 144, 176, 3)
    mean, std = np.array([0.4, 0.5, 0.6]), (0.2, 0.25, 1 / 3)
    (batch,) = gstgpu.read(path, mean=mean, std=std, layout="nhwc", crop=[8, 4, 100, 50])
    assert (batch.shape, batch.dtype) == ((3, 50, 100, 3), np.float32)
    codes = (np.asarray(batch) * std + mean) * 255
    np.testing.assert_allclose(codes, rgb[:, 4:54, 8:108], atol=1)

    picture = require_module("PIL.Image").open(io.BytesIO(batch._repr_png_()))
    np.testing.assert_allclose(np.asarray(picture), np.hstack(rgb[:, 4:54, 8:108]), atol=1)


def test_hdr():
    """PQ's reference white becomes a light grey, as in gpunormalize with tone-map=on."""
    tags = "-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc"
    white = "-vf format=yuv420p10le,lutyuv=y=573:u=512:v=512"
    path = clips.encode("pq.mkv", f"{white} {tags} {clips.X265}", frames=2)
    np.testing.assert_allclose(gstgpu.Video(path, tone_map="off")[1], (573 - 64) / 876, atol=0.01)
    assert 0.8 < np.min(gstgpu.Video(path)[1]) < 1


def test_interlaced():
    """One field is white and the other black, and a frame shows the first alone."""
    for flag, first in ("tff", 1), ("bff", 0):
        stripes = f"-vf geq=lum='235-219*mod(Y,2)':cb=128:cr=128,setfield={flag}"
        path = clips.encode(f"{flag}.ts", f"{stripes} -c:v libx264 -x264-params {flag}=1", frames=6)
        video = gstgpu.Video(path, **GREY)
        assert len(video) == 6
        np.testing.assert_allclose(video[::-1], first, atol=0.05)


def test_video():
    clip = clips.get("open.mp4")
    video = gstgpu.Video(Path(clip.path), **GREY)
    np.testing.assert_allclose([video.fps, video.duration], [30, 2])
    masks = np.arange(60) % 7 == 3, [number > 50 for number in range(60)]
    for index in -1, np.int64(7), slice(10, 100, 5), slice(None, None, -9), [3, 1, 3], *masks:
        wanted = np.atleast_1d(np.arange(60)[index]).tolist()
        assert list_frames([video[index]]) == [(clip.path, number) for number in wanted]
    for numbers in range(60), range(59, 0, -4):
        assert [n for _, n in list_frames(video[n] for n in numbers)] == list(numbers)
    assert list_frames(video) == every_frame([clip.path])
    assert video.frames_at([0.5, 1.999, 0]).indices.tolist() == [15, 59, 0]

    for index in 60, -61, 2**70, slice(5, 5), [0, 60], [True, False], [False] * 60:
        with raises(IndexError, "open.mp4", "60"):
            video[index]
    for seconds in -0.1, 2, float("nan"):
        with raises(IndexError, "open.mp4"):
            video.frames_at([seconds])
    with raises(TypeError, "float"):
        video[1.5]
    for index, word in (True, "True"), ([2, True], "True"), ((3, 0), "list"):
        with raises(TypeError, word):
            video[index]

    copy, numbers = pickle.loads(pickle.dumps(video)), random.Random(1).choices(range(60), k=24)
    with ThreadPoolExecutor(4) as threads:
        assert [n for _, n in list_frames(threads.map(copy.__getitem__, numbers))] == numbers


def test_seeks():
    """A frame near the end of a long file is found without reading all that lies before it."""

    def count_bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    for ending in "mp4", "mkv", "ts":
        path = clips.encode(f"long.{ending}", "-stream_loop 149 -i {open.mp4} -c copy")
        video = gstgpu.Video(path, **GREY)
        assert len(video) == 9000
        video[0]
        before = count_bytes_read()
        assert clips.get_checksums(video[7040]) == [clips.get("open.mp4").checksums[20]]
        assert count_bytes_read() - before < os.path.getsize(path) / 3, ending


def test_changed_file():
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copy(get_path(), folder)
        video = gstgpu.Video(path)
        shutil.copy(get_path("uneven.mp4"), path)
        with raises(gstgpu.VideoError, path, "changed"):
            video[50]


def test_arrays():
    batch = gstgpu.Video(get_path(), width=8, height=6, data_type="uint8")[:3]
    assert (batch.shape, batch.dtype, len(batch)) == ((3, 3, 6, 8), np.uint8, 3)
    array, copy = np.asarray(batch), np.array(batch)
    assert array.shape == batch.shape and array.dtype == batch.dtype
    assert np.shares_memory(array, np.asarray(batch)) and not np.shares_memory(array, copy)
    del batch
    for _ in gstgpu.read(get_path("uneven.mp4"), 3, width=8, height=6, data_type="uint8"):
        np.testing.assert_array_equal(array, copy)


def test_batches_are_apart():
    """Writing to a batch changes no later one, though frames repeat or a chunk is the batch."""
    paths = [get_path(), get_path("vp9.webm")]
    for size, options in (7, {}), (1, {"fps": 60}), (2, {"clip": 4}):
        for batch in gstgpu.read(paths, size, workers=2, **GREY, **options):
            list_frames([batch])
            # An older NumPy takes any DLPack tensor as read-only.
            array = np.asarray(batch)
            ctypes.memset(array.ctypes.data, 0, array.nbytes)


def make_bad_files(folder):
    """Each path, with a word of its cause."""
    bad = {f"{folder}/missing.mp4": "No such file", folder: "directory", f"{folder}/a\0": "null"}

    def add(name, data, cause):
        Path(folder, name).write_bytes(data)
        bad[f"{folder}/{name}"] = cause

    add("empty.mp4", b"", "empty")
    add("words.mp4", b"These are words.\n" * 99, "no video")
    add("zeros.mp4", bytes(5000), "not a video")
    add("list.m3u8", b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nb.ts\n", "no video")
    names = "b-frames.mp4", "index-first.mp4", "fragments.mp4", "b-frames.mkv", "b-frames.avi"
    for name in *names, "vp9.ivf":
        data = Path(get_path(name)).read_bytes()
        add(f"cut-{name}", data[: len(data) * 2 // 3], "cut short")
    for ending in "m4a", "mka", "ts", "wav", "mp2":
        bad[clips.encode(f"sound.{ending}", "-f lavfi -i sine=d=1 -map 1")] = "no video"
    os.mkfifo(f"{folder}/pipe")
    return bad | {f"{folder}/pipe": "regular file"}


def test_bad_files():
    with tempfile.TemporaryDirectory() as folder:
        bad = make_bad_files(folder)
        for path, cause in bad.items():
            with raises(OSError, path.rstrip("\0"), cause):
                gstgpu.Video(path)
            batches = gstgpu.read([get_path(), path, get_path()], 100)
            assert len(next(batches)) == 60
            with raises(OSError, path.rstrip("\0"), cause):
                next(batches)

        good = [get_path(("uneven.mp4", "open.ts")[i % 2]) for i in range(len(bad))]
        paths = [path for pair in zip(bad, good, strict=True) for path in pair]
        for ordered in True, False:
            with record_warnings() as warned:
                found = list_frames(gstgpu.read(paths, ordered=ordered, on_error="skip", **GREY))
            assert found == every_frame(good) or not ordered
            assert sorted(found) == sorted(every_frame(good)) and len(warned) == len(bad)


def test_libav_demuxers():
    """Some versions of them never end. Each file is read whole or refused."""
    for name, arguments in ("moving.gif", ""), ("b-frames.nut", clips.X264):
        path = clips.encode(name, arguments, frames=20)
        code = "try: print(sum(map(len, gstgpu.read(sys.argv[1]))))\n"
        said = run_python(f"{code}except gstgpu.VideoError as error: print(error)", path)
        assert said == "20\n" or said.startswith(path), said


def test_damaged_files():
    """Whatever becomes of a damaged file, the next one is whole."""
    chance, good = random.Random(7), get_path("open.mp4")
    names = ["open.mp4", "open.ts", "open-hevc.mp4", "vp9.webm", "mpeg2.ts", "bare-open.h264"]
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number in range(int(os.environ.get("GST_GPU_TEST_DAMAGED", 24))):
            data = bytearray(Path(get_path(names[number % len(names)])).read_bytes())
            for _ in range(chance.choice([1, 5, 50])):
                at, size = chance.randrange(len(data)), chance.choice([1, 4, 400])
                data[at : at + size] = chance.randbytes(len(data[at : at + size]))
            Path(folder, str(number)).write_bytes(data)
            paths += [f"{folder}/{number}", good]
        with record_warnings() as warned:
            batches = gstgpu.read(paths, 1, step=6, on_error="skip", **GREY)
            found = list_frames(batch for batch in batches if batch.paths == [good])
    assert found == every_frame(paths[1::2], 6)
    assert warned and all(folder in message for message in warned)


def test_paths_are_text():
    with tempfile.TemporaryDirectory() as folder:
        for name in 'a" ! fakesink name="b.mp4', "%20 #?\n\\é🎬.MKV", "no-ending", "\udcff.mp4":
            path = shutil.copy(get_path(), os.path.join(folder, name))
            assert next(gstgpu.read(os.fsencode(path))).paths[0] == path
            assert len(gstgpu.Video(path)) == 60


def test_bad_options():
    for options, kind, *words in [
        ({"widht": 8}, TypeError, "'widht'", "'width'"),
        ({"batchsize": 8}, TypeError, "'batch_size'"),
        ({"fit": "letterbox"}, ValueError, "fit", "contain", "letterbox"),
        ({"fit": "cover ! fakesink"}, ValueError, "fit"),
        ({"width": -1}, ValueError, "width", "-1"),
        ({"width": 2.5}, ValueError, "width", "whole"),
        ({"width": 2**40}, ValueError, "width"),
        ({"width": 20000}, ValueError, "width"),
        ({"mean": {}}, TypeError, "mean"),
        ({"mean": (1, 2)}, ValueError, "mean"),
        ({"std": 0}, ValueError, "std"),
        ({"batch_size": 0}, ValueError, "batch_size"),
        ({"step": 1.5}, TypeError, "step"),
        ({"step": 2, "fps": 2}, ValueError, "step", "fps"),
        ({"fps": float("nan")}, ValueError, "fps"),
        ({"decoder": "gpu"}, ValueError, "nvdec"),
        ({"device_id": 99}, RuntimeError, "99"),
    ]:
        with raises(kind, *words):
            next(gstgpu.read(get_path(), on_error="skip", **options))
    with raises(ValueError, "skip"):
        gstgpu.read(get_path(), on_error="ignore")
    with raises(TypeError, "NoneType"):
        list(gstgpu.read([get_path(), None], on_error="skip"))
    with raises(TypeError, "'height'"):
        gstgpu.Video(get_path(), heigth=8)
    with record_warnings() as warned:
        next(gstgpu.read(get_path(), mean=0.5, data_type="uint8"))
    assert "output-range" in warned[0]


def test_missing_plugins():
    code = "try: gstgpu.Video(sys.argv[1])[0]\nexcept gstgpu.VideoError as error: print(error)"
    ranks = "avdec_h264:0,openh264dec:0,nvh264dec:0,nvh264sldec:0,y4mdec:0,avdemux_yuv4mpegpipe:0"
    code = f"os.environ['GST_PLUGIN_FEATURE_RANK'] = {ranks!r}\n{code}"
    for path, lack in [
        (get_path(), "no decoder for video/x-h264"),
        (get_path("raw.y4m"), "no demuxer for application/x-yuv4mpeg"),
    ]:
        message = run_python(code, path)
        assert all(word in message for word in (path, lack, "apt install", "conda")), message


def test_openh264():
    """Alone, it reads the profile that it knows. It would give wrong B-frames."""
    require_elements("openh264dec")
    code = """os.environ["GST_PLUGIN_FEATURE_RANK"] = "avdec_h264:0"
for path in sys.argv[1:]:
    try: print(sum(map(len, gstgpu.read(path, decoder="cpu"))))
    except gstgpu.VideoError as error: print(error)"""
    said = run_python(code, CLIP, get_path())
    assert said.startswith("30\n") and "no decoder for video/x-h264" in said, said


def test_progress():
    require_module("tqdm")
    import tqdm

    tqdm.tqdm.monitor_interval = 0  # Its monitor's thread would outlive this test.
    with contextlib.redirect_stderr(io.StringIO()) as shown:
        list(gstgpu.read([get_path()] * 3, progress=True))
    assert "3/3" in shown.getvalue() and "180 frames" in shown.getvalue()


def get_resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def list_open_clips():
    names = [os.path.realpath(entry) for entry in Path("/proc/self/fd").iterdir()]
    return [name for name in names if name.startswith(str(clips.get_folder().resolve()))]


def test_prefetch_is_bounded():
    """Unbounded, 3 MB for each frame would soon be gigabytes."""
    options = {"width": 512, "height": 512, "workers": 2, "prefetch": 32 << 20}
    next(gstgpu.read(get_path(), 1, **options))
    before, taken = get_resident_bytes(), []
    endless = (taken.append(None) or get_path() for _ in iter(int, 1))
    with contextlib.closing(gstgpu.read(endless, 1, **options)) as batches:
        next(batches)
        spent = -1
        while time.process_time() - spent > 0.02:
            spent = time.process_time()
            time.sleep(0.5)
        assert len(taken) < 10 and get_resident_bytes() - before < 160 << 20


def test_leaving_early():
    for _ in gstgpu.read([get_path("open.ts")] * 10_000, 4):
        assert list_open_clips()
        break
    assert not list_open_clips()
    assert [thread.name for thread in threading.enumerate()] == ["MainThread"]


def test_interrupt_and_exit():
    code = """import itertools, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
left = gstgpu.read(itertools.repeat(sys.argv[1]))
array = __import__("numpy").asarray(next(left))
batches = gstgpu.read(itertools.repeat(sys.argv[1]), 10**9, width=1, height=1)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    next(batches)
except KeyboardInterrupt:
    print("stopped")"""
    assert run_python(code, get_path()) == "stopped\n"


def test_fork():
    code = """import warnings
warnings.simplefilter("ignore", DeprecationWarning)
def in_child(call):
    if not os.fork():
        try: print(len(call()))
        except RuntimeError as error: print("spawn" in str(error))
        sys.exit()
    assert os.wait()[1] == 0
in_child(lambda: gstgpu.Video(sys.argv[1])[:5])
video, batches = gstgpu.Video(sys.argv[1]), gstgpu.read([sys.argv[1]] * 99)
next(batches)
for call in lambda: video[3], lambda: list(batches), lambda: gstgpu.Video(sys.argv[1]):
    in_child(call)"""
    assert run_python(code, get_path()).split() == ["5", "True", "True", "True"]


def test_level_memory():
    count = int(os.environ.get("GST_GPU_TEST_READS", 600))
    names = "tiny.mp4", "tiny.ts", "tiny.mkv"
    paths = [clips.encode(name, clips.X264, frames=4) for name in names]
    sizes = []
    batches = gstgpu.read((paths[i % 3] for i in range(count)), 4, width=64, height=64, workers=2)
    for number, _ in enumerate(batches, 1):
        if number % (count // 6) == 0:
            sizes.append(get_resident_bytes())
    print(f"# Resident MiB over {count} clips: {[round(size / 2**20, 1) for size in sizes]}")
    assert number == count and sizes[-1] - sizes[2] < 8 << 20


main(name_tests(test for name, test in list(globals().items()) if name.startswith("test_")))
