#!/usr/bin/env python3
# Times gstgpu.read beside its peers. Each makes 224x224 float32 tensors, unless it says otherwise.
# SPDX-License-Identifier: LGPL-2.1-or-later

import argparse
import contextlib
import fnmatch
import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gstgpu
import numpy as np

SIDE = 224
STREAMS, CLIPS = 14, 200
# Each file, as FFmpeg's arguments. The long ones repeat one group of 250 pictures.
SCENE = "-f lavfi -i testsrc2=s=1920x1080:r=30 -c:v libx264 -preset veryfast -b:v 4M"
FILES = {
    "small.mp4": f"{SCENE} -frames:v 250 -s 640x360 -b:v 700k",
    "small-short.mp4": f"{SCENE} -frames:v 60 -s 320x240 -b:v 400k",
    "short.mp4": f"{SCENE} -frames:v 30",
    "group.mp4": f"{SCENE} -frames:v 250 -g 250 -sc_threshold 0",
    "medium.mp4": "-stream_loop 1 -i group.mp4 -c copy",
    "long.mp4": "-stream_loop 11 -i group.mp4 -c copy",
}


def make_files(folder):
    folder.mkdir(exist_ok=True)
    for name, arguments in FILES.items():
        if not (folder / name).exists():
            command = "ffmpeg", "-nostdin", "-v", "error", *arguments.split(), name
            subprocess.run(command, cwd=folder, check=True)


# Each reader returns how many frames it has made, and its last picture as (3, SIDE, SIDE) or None.


def with_gstgpu(paths, step=1, **options):
    count = 0
    for batch in gstgpu.read(paths, step=step, width=SIDE, height=SIDE, **options):
        count += len(batch)
    # Batches are gathered in order, so this waits for all of them.
    return count, np.asarray(batch)[-1]


def with_opencv(paths, step=1):
    """Not antialiased."""
    import cv2

    count = 0
    for path in paths:
        capture, number = cv2.VideoCapture(path), 0
        while capture.grab():
            if number % step == 0:
                blob = cv2.dnn.blobFromImage(
                    capture.retrieve()[1], 1 / 255, (SIDE, SIDE), swapRB=True
                )
                count += 1
            number += 1
    return count, blob[0]


def with_torchcodec(paths, step=1):
    from torchcodec.decoders import VideoDecoder
    from torchcodec.transforms import Resize

    count = 0
    for path in paths:
        video = VideoDecoder(path, num_ffmpeg_threads=0, transforms=[Resize((SIDE, SIDE))])
        for start in range(0, len(video), 32 * step):
            batch = video[start : start + 32 * step : step].float() / 255
            count += len(batch)
    return count, batch[-1].numpy()


def with_decord(paths, step=1):
    import decord

    count = 0
    for path in paths:
        video = decord.VideoReader(path, width=SIDE, height=SIDE)
        numbers = range(0, len(video), step)
        for start in range(0, len(numbers), 32):
            pixels = video.get_batch(list(numbers[start : start + 32])).asnumpy()
            batch = np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32) / 255
            count += len(batch)
    return count, batch[-1]


def time_nvh264dec(paths):
    """Decoding alone, all at once, from when each decoder has given its first frame."""
    chain = "! qtdemux ! h264parse ! nvh264dec ! video/x-raw(memory:CUDAMemory) ! fakesink"
    words = [word for path in paths for word in ("filesrc", f"location={path}", *chain.split())]
    output = subprocess.check_output(["gst-launch-1.0", *words], text=True)
    minutes, seconds = re.search(r"ended after \d+:(\d+):([\d.]+)", output).groups()
    return 60 * int(minutes) + float(seconds)


def time_pynvvideocodec(paths, frames, threads):
    """Decoding alone, with a decoder for each thread that is made beforehand and used again."""
    import PyNvVideoCodec

    def decode(decoder, own):
        count = 0
        for path in own:
            decoder.reconfigure_decoder(path)
            while batch := decoder.get_batch_frames(min(32, len(decoder))):
                count += len(batch)
                if count % len(decoder) == 0:
                    break
        return count

    decoders = [PyNvVideoCodec.SimpleDecoder(paths[0]) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(decode, decoders, [paths[:1]] * threads))
        began = time.perf_counter()
        count = sum(pool.map(decode, decoders, [paths[i::threads] for i in range(threads)]))
        assert count == frames, f"it gave {count} of {frames} frames"
        return time.perf_counter() - began


def measure(reader, *arguments, runs, **options):
    """The median seconds and seconds of all threads, and the last result."""
    walls, loads = [], []
    for _ in range(runs):
        wall, load = time.perf_counter(), time.process_time()
        result = reader(*arguments, **options)
        walls.append(time.perf_counter() - wall)
        loads.append(time.process_time() - load)
    return statistics.median(walls), statistics.median(loads), *result


def show(name, frames, files, seconds, load=None, ours=None, our_load=None):
    line = f"  {name:34}{frames / seconds:8.0f} frames/s {1000 * seconds / files:9.1f} ms a file"
    if load is not None:
        line += f"; a frame {1e6 * seconds / frames:6.0f} µs of wall time"
        line += f" and {1e6 * load / frames:6.0f} of CPU"
    line += "" if ours is None else f"   ours is {seconds / ours:.2f}x"
    print(line + ("" if our_load is None else f", and {load / our_load:.2f}x by CPU"), flush=True)


@contextlib.contextmanager
def as_peer(name):
    try:
        yield
    except Exception as error:
        print(f"  {name:34}absent: {type(error).__name__}: {str(error).strip()[:100]!r}")


def run_row(name, path, copies, on_gpu, step, runs):
    paths = [str(path)] * copies
    options = {"backend": "cuda", "decoder": "nvdec"} if on_gpu else {"decoder": "cpu"}
    try:
        video = gstgpu.Video(path, width=SIDE, height=SIDE, **options)
        numbers = range(0, len(video), step)
        last, frames = np.asarray(video[numbers[-1]])[0], copies * len(numbers)
    except (RuntimeError, gstgpu.VideoError) as error:
        print(f"{name}: skipped: {str(error).splitlines()[0]}")
        return
    print(f"{name}: {copies} of {len(video)} frames, step {step}")

    # The first pass opens the decoders, which the others find.
    some = paths[: max(copies // 8, 1)]
    wall, load, count, _ = measure(with_gstgpu, some, step, runs=1, **options)
    show("gstgpu.read, a shorter first pass", count, len(some), wall, load)
    ours, our_load, count, picture = measure(with_gstgpu, paths, step, runs=runs, **options)
    assert count == frames and np.array_equal(picture, last)
    show("gstgpu.read", frames, copies, ours, our_load)

    if on_gpu and len(video) > 32:
        with as_peer("nvh264dec"):
            show("nvh264dec, decoding alone", frames, copies, time_nvh264dec(paths), None, ours)
    elif on_gpu:
        for threads, own in (1, paths[:40]), (7, paths), (STREAMS, paths):
            with as_peer(peer := f"PyNvVideoCodec, {threads} threads"):
                seconds = time_pynvvideocodec(own, len(own) * len(video), threads)
                show(peer, frames, copies, seconds * copies / len(own), None, ours)
    else:
        for reader in with_opencv, with_torchcodec, with_decord:
            with as_peer(peer := reader.__name__.removeprefix("with_")):
                reader([str(path.with_name("short.mp4"))])
                wall, load, count, picture = measure(reader, paths, step, runs=runs)
                assert count == frames and np.abs(picture - last).mean() < 0.05, (
                    "its result differs"
                )
                show(peer, frames, copies, wall, load, ours, our_load)


def main():
    parser = argparse.ArgumentParser(description="Times gstgpu.read beside its peers.")
    parser.add_argument("folder", type=Path, help="where the videos are, or FFmpeg makes them")
    parser.add_argument("rows", nargs="*", default=["*"], metavar="PATTERN")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    make_files(arguments.folder)
    for name, file, *rest in [
        ("nvdec-one-long", "long.mp4", 1, True, 1),
        ("nvdec-many-long", "long.mp4", STREAMS, True, 1),
        ("nvdec-clips", "short.mp4", CLIPS, True, 1),
        ("cpu-long", "medium.mp4", 1, False, 1),
        ("cpu-every-fifth", "medium.mp4", 1, False, 5),
        ("cpu-clips", "short.mp4", 16, False, 1),
        ("cpu-small", "small.mp4", 8, False, 1),
        ("cpu-small-one", "small.mp4", 1, False, 1),
        ("cpu-small-clips", "small-short.mp4", 32, False, 1),
    ]:
        if any(fnmatch.fnmatch(name, pattern) for pattern in arguments.rows):
            run_row(name, arguments.folder.resolve() / file, *rest, arguments.runs)


main()
