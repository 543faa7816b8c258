#!/usr/bin/env python3
# Holds each of gpucolormap's maps to Matplotlib's. Usage: against_matplotlib.py GST_LAUNCH
# SPDX-License-Identifier: LGPL-2.1-or-later

import sys
import tempfile
from pathlib import Path

from manual import Skip, run, run_tests

MOST_CODES = 2
LENGTH = 4096


def check(name: str, invert: bool) -> None:
    try:
        import matplotlib
        import numpy as np
    except ImportError as missing:
        raise Skip(f"{sys.executable} lacks {missing.name}") from None
    if len(sys.argv) < 2:
        raise Skip("no gst-launch-1.0 can load this build")

    with tempfile.TemporaryDirectory() as folder:
        values, colors = Path(folder, "values"), Path(folder, "colors")
        (1000 + 3 * np.arange(LENGTH)).astype("<u2").tofile(values)
        status, output = run(
            *(sys.argv[1], "filesrc", f"location={values}", "!", "rawvideoparse"),
            *f"format=gray16-le width={LENGTH} height=1 !".split(),
            *f"gpucolormap colormap={name} invert={invert} ! video/x-raw,format=RGBA !".split(),
            *("filesink", f"location={colors}"),
        )
        assert status == 0, output
        actual = np.fromfile(colors, np.uint8).reshape(LENGTH, 4)
    expected = 255 * matplotlib.colormaps[name + "_r" * invert](np.linspace(0, 1, LENGTH))
    worst = np.abs(actual - expected).max()
    print(f"# {worst:.2f} codes from Matplotlib {matplotlib.__version__}")
    assert worst <= MOST_CODES


if __name__ == "__main__":
    names = "turbo", "viridis", "inferno", "magma", "plasma", "gray"
    run_tests([*((name, check, name, False) for name in names), ("invert", check, "turbo", True)])
