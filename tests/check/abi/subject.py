# The build under test, from the command line, and the last release's description in release/.
# SPDX-License-Identifier: LGPL-2.1-or-later

import argparse
import os
import re
import shlex
import tempfile
from pathlib import Path

import interface
from interface import output

RELEASE = Path(__file__).resolve().parent / "release"

parser = argparse.ArgumentParser()
for name in "library", "plugin", "describe", "compare":
    parser.add_argument(name, type=lambda path: Path(path).resolve())
parser.add_argument("--gstreamer", required=True, help="the version that the build is for")
parser.add_argument("--include", action="append", help="a folder with public headers")
parser.add_argument("--cuda-memory", action="store_true", help="the build has memory:CUDAMemory")
args = parser.parse_args()

COMPILER = shlex.split(os.environ.get("CC", "cc"))


def parse_series(version):
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


SERIES = parse_series(args.gstreamer)


def exports(binary):
    """Leaves out the names that linkers and sanitizers add, which start with an underscore."""
    return set(re.findall(r" ([a-z]\w+)$", output("nm", "-D", "--defined-only", binary), re.M))


def describe_macros():
    flags = output(os.environ.get("PKG_CONFIG", "pkg-config"), "--cflags", "gstreamer-video-1.0")
    includes = (f"-I{folder}" for folder in args.include)
    return interface.describe_macros(*COMPILER, *includes, *shlex.split(flags))


def describe_registry():
    functions = sorted(name for name in exports(args.library) if name.endswith("_get_type"))
    return output(args.describe, args.plugin, *functions)


def compare_registries(old, new, *ignored_feature):
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "old"), Path(folder, "new")
        for path, text in zip(paths, (old, new), strict=True):
            path.write_text(text, encoding="utf-8")
        return output(args.compare, *paths, *ignored_feature)
