#!/usr/bin/env python3
# Checks gpuwarp against OpenCV, also with files that OpenCV wrote; prints TAP.
# Usage: against_opencv.py GST_LAUNCH
# SPDX-License-Identifier: LGPL-2.1-or-later

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import cv2
    import numpy as np
except ImportError as missing:
    print(f"1..1\nok 1 opencv # SKIP {sys.executable} lacks {missing.name}")
    sys.exit(0)

SIZE = (320, 240)
K = np.array([[251.5, 0, 161.25], [0, 249, 118.75], [0, 0, 1]])
PLUMB_BOB = [-0.28, 0.09, 0.0015, -0.0009, -0.012]
RATIONAL = [0.6, -0.2, 0.001, -0.002, 0.03, 0.9, -0.1, 0.02]
EQUIDISTANT = [0.05, -0.02, 0.004, -0.0006]
# OpenCV rounds positions to 1/32 pixel, which on noise is worth this many codes.
CODES = 8
PIXELS = 0.01


def numbers(values):
    return "<" + ",".join(repr(float(value)) for value in np.ravel(values)) + ">"


def pixel_cases():
    """Yields a name, the properties, the input and OpenCV's output."""
    noise = np.random.default_rng(1).integers(0, 256, (*SIZE[::-1], 4), np.uint8)
    affine = cv2.getRotationMatrix2D((140.3, 131.9), 27, 1.15)
    corners = np.float32([[0, 0], [319, 0], [319, 239], [0, 239]])
    keystone = cv2.getPerspectiveTransform(
        corners, np.float32([[60, 25], [250, 5], [330, 250], [-20, 210]])
    )
    # A cubic is steeper than its samples, so that it gets less contrast.
    for method, flag, image in (
        ("bilinear", cv2.INTER_LINEAR, noise),
        ("bicubic", cv2.INTER_CUBIC, noise // 2 + 64),
    ):
        for name, warp, matrix, inverse in (
            ("affine", cv2.warpAffine, affine, False),
            ("affine-inverse", cv2.warpAffine, affine, True),
            ("perspective", cv2.warpPerspective, keystone, False),
            ("perspective-inverse", cv2.warpPerspective, keystone, True),
        ):
            flags = flag | (cv2.WARP_INVERSE_MAP if inverse else 0)
            expected = warp(image, matrix, (300, 200), flags=flags, borderValue=(200, 100, 50, 128))
            properties = [f"matrix={numbers(matrix)}", f"inverse={inverse}", f"method={method}"]
            yield f"{name}-{method}", [*properties, "border-color=0x80c86432"], image, expected

    turn = cv2.getRotationMatrix2D((159.5, 119.5), 33, 1)
    yield "angle", ["angle=33", "border-color=0"], noise, cv2.warpAffine(noise, turn, SIZE)
    lens = [f"camera-matrix={numbers(K[[0, 1, 0, 1], [0, 1, 2, 2]])}", "border-color=0"]
    expected = cv2.undistort(noise, K, np.array(PLUMB_BOB))
    yield "undistort", [*lens, f"distortion={numbers(PLUMB_BOB)}"], noise, expected


def write_storage(path, **values):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("place", 'the gate\'s "left" post')
    storage.writeComment("flags: +fix_k4")
    for key, value in values.items():
        storage.write(key, np.array(value) if isinstance(value, list) else value)
    storage.release()
    return f"calibration-file={path}"


def map_cases(folder):
    """The input holds its own coordinates and a 1, so that the output is the map."""
    columns, rows = np.meshgrid(range(SIZE[0]), range(SIZE[1]))
    image = np.dstack([columns, rows, np.ones_like(rows)]).astype(np.float32)

    def case(name, properties, model, coefficients, zoom=1):
        new = K @ np.diag([zoom, zoom, 1])
        maps = model.initUndistortRectifyMap(
            K, np.array(coefficients), np.eye(3), new, SIZE, cv2.CV_32FC1
        )
        return name, [*properties, f"zoom={zoom}"], image, np.dstack(maps)

    for suffix in "yml", "xml", "json":
        file = write_storage(folder / f"a.{suffix}", camera_matrix=K, dist_coeffs=PLUMB_BOB)
        yield case(f"plumb-bob-{suffix}", [file], cv2, PLUMB_BOB)
        file = write_storage(folder / f"b.{suffix}", K=K, D=EQUIDISTANT, fisheye_model=1)
        yield case(f"fisheye-{suffix}", [file], cv2.fisheye, EQUIDISTANT, 0.6)

    file = write_storage(folder / "c.yml", cameraMatrix=K.astype(np.float32), D=RATIONAL + [0] * 6)
    yield case("rational", [file], cv2, RATIONAL, 0.8)

    turn, shift = (
        cv2.Rodrigues(np.array([0.02, -0.05, 0.03]))[0],
        np.array([[-0.1], [0.004], [0.01]]),
    )
    d1, d2 = np.array(PLUMB_BOB), np.array(EQUIDISTANT)
    r1, r2, p1, p2, *_ = cv2.stereoRectify(K, d1, K, d1 / 2, SIZE, turn, shift, alpha=0.3)
    pair = {"M1": K, "D1": d1, "M2": K, "D2": d1 / 2, "R": turn, "T": shift}
    file = write_storage(folder / "stereo.yml", **pair, R1=r1, R2=r2, P1=p1, P2=p2)
    maps = cv2.initUndistortRectifyMap(K, d1 / 2, r2, p2, SIZE, cv2.CV_32FC1)
    yield "rectify-second", [file, "camera=M2", "rectify=true"], image, np.dstack(maps)
    file = write_storage(folder / "wide.xml", K=K, D=d2, R=r1, P=p1, fisheye_model=1)
    maps = cv2.fisheye.initUndistortRectifyMap(K, d2, r1, p1, SIZE, cv2.CV_32FC1)
    yield "rectify-fisheye", [file, "rectify=true"], image, np.dstack(maps)

    doubled = K * [[2], [2], [1]] + [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]
    info = {"width": 640, "height": 480, "k": doubled.ravel().tolist(), "d": [*EQUIDISTANT, 0]}
    path = folder / "info.json"
    path.write_text(json.dumps({**info, "distortion_model": "equidistant"}))
    yield case("camera-info-at-half-size", [f"calibration-file={path}"], cv2.fisheye, EQUIDISTANT)


def caps(image, like):
    name = "RGBA" if like.dtype == np.uint8 else "RGB_F32LE"
    shape = f"width={image.shape[1]},height={image.shape[0]}"
    return f"video/x-raw,format={name},{shape},framerate=0/1,pixel-aspect-ratio=1/1"


def launch(words):
    """Returns what went wrong, or None."""
    result = subprocess.run(
        [sys.argv[1], "-q", *words], capture_output=True, text=True, timeout=280
    )
    output = " ".join((result.stderr + result.stdout).split())
    return (output or f"exit status {result.returncode}") if result.returncode else None


def run(backend, mode, cases, folder):
    words = []
    for name, properties, image, expected in cases:
        image.tofile(folder / f"{name}.in")
        words += ["filesrc", f"location={folder}/{name}.in", f"blocksize={image.nbytes}", "!"]
        words += [caps(image, image), "!", "gpuwarp", f"backend={backend}", f"memory-mode={mode}"]
        words += [*properties, "!"]
        words += [caps(expected, image), "!", "filesink", f"location={folder}/{name}.{backend}"]
    return launch(words)


def compare(path, image, expected):
    """Returns whether the output agrees, and how closely."""
    actual = np.fromfile(path, image.dtype).reshape(*expected.shape[:2], -1)
    if image.dtype == np.uint8:
        worst = np.abs(actual.astype(int) - expected).max()
        return worst <= CODES, f"within {worst} codes"
    inside = ((expected > 0) & (expected < np.subtract(SIZE, 1))).all(axis=2)
    worst = np.abs(actual[..., :2] - expected)[inside].max()
    return worst <= PIXELS and inside.mean() > 0.25, f"within {worst:.5f} pixels"


def check_backend(backend, mode, cases, folder):
    """Yields whether each test passed, and the rest of its line."""
    absent = launch(
        ["fakesrc", "num-buffers=0", "!", "gpuwarp", f"backend={backend}", "!", "fakesink"]
    )
    if absent and "no element" not in absent:
        required = backend in os.environ.get("GST_GPU_TEST_REQUIRE", "")
        yield not required, f"{backend} {'is absent:' if required else '# SKIP'} {absent[:200]}"
    elif failure := run(backend, mode, cases, folder):
        yield False, f"{backend}-{mode} {failure}"
    else:
        for name, _, image, expected in cases:
            agrees, remark = compare(folder / f"{name}.{backend}", image, expected)
            yield agrees, f"{backend}-{mode}/{name} {remark}"


def main():
    if len(sys.argv) < 2:
        print("1..1\nok 1 opencv # SKIP no gst-launch-1.0 can load this build")
        return 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = [*pixel_cases(), *map_cases(folder)]
        results = [
            result
            for backend in ("cuda", "opencl")
            for mode in ("pinned", "mapped")
            for result in check_backend(backend, mode, cases, folder)
        ]
    print(f"1..{len(results)}\n# OpenCV {cv2.__version__}")
    for number, (passed, text) in enumerate(results, 1):
        print(f"{'ok' if passed else 'not ok'} {number} {text}")
    return int(not all(passed for passed, _ in results))


if __name__ == "__main__":
    sys.exit(main())
