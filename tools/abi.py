#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Compares a build's exports, struct layouts and enum values with lib/abi.txt, and prints TAP."""

import argparse
import difflib
import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "lib/include"
LIST = ROOT / "lib/abi.txt"

HEADING = [
    "# What applications link against, on 64-bit systems. Once released, a line never changes",
    "# or goes. After adding to the API, run tools/abi.py --update LIBRARY PLUGIN.",
]
PLUGIN_EXPORTS = ["gst_plugin_gpu_get_desc", "gst_plugin_gpu_register"]

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
TYPEDEF = re.compile(r"^typedef (struct|enum)\s*\{(.*?)\} (\w+);", re.MULTILINE | re.DOTALL)
MEMBER = re.compile(r"\b([a-z]\w*)(?:\[\w+\])*;")
CONSTANT = re.compile(r"^  (\w+)", re.MULTILINE)


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_exports(binary: Path) -> list[str]:
    """Leaves out the names that linkers and sanitizers add, which start with an underscore."""
    names = (line.split()[-1] for line in run("nm", "-D", "--defined-only", binary).splitlines())
    return sorted(name for name in names if not name.startswith("_"))


def list_facts(header: str) -> Iterator[tuple[str, str]]:
    """Yields the start of each line about a header's types, and the C expression that ends it."""
    for kind, body, name in TYPEDEF.findall(COMMENT.sub("", header)):
        if kind == "enum":
            yield from ((f"value {constant}", constant) for constant in CONSTANT.findall(body))
            continue
        yield f"size {name}", f"sizeof ({name})"
        for member in MEMBER.findall(body):
            yield f"offset {name}.{member}", f"offsetof ({name}, {member})"


def measure_types() -> list[str]:
    headers = sorted(INCLUDE.glob("gst/gpu/gpu-*.h"))
    source = ["#include <stdio.h>", *(f'#include "{header}"' for header in headers)]
    source.append("int main (void) {")
    for header in headers:
        for line, expression in list_facts(header.read_text(encoding="utf-8")):
            source.append(f'printf ("{line} %ld\\n", (long) {expression});')

    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = run(os.environ.get("PKG_CONFIG", "pkg-config"), "--cflags", "gstreamer-video-1.0")
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe")
        probe.with_suffix(".c").write_text("\n".join([*source, "}"]), encoding="utf-8")
        run(*compiler, f"-I{INCLUDE}", *shlex.split(flags), "-o", probe, probe.with_suffix(".c"))
        return run(probe).splitlines()


def compare(number: int, name: str, listed: list[str], built: list[str]) -> bool:
    for line in difflib.unified_diff(listed, built, "listed", "built", n=0, lineterm=""):
        print(f"# {line}")
    print(f"{'ok' if listed == built else 'not ok'} {number} {name}")
    return listed == built


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="write the list from this build")
    parser.add_argument("library", type=Path)
    parser.add_argument("plugin", type=Path)
    args = parser.parse_args()

    symbols = [f"symbol {name}" for name in read_exports(args.library)]
    if args.update:
        LIST.write_text("\n".join([*HEADING, *symbols, *measure_types()]) + "\n", encoding="utf-8")
        return

    listed = LIST.read_text(encoding="utf-8").splitlines()[len(HEADING) :]
    listed_symbols = [line for line in listed if line.startswith("symbol ")]
    print("1..3")
    same = compare(1, "plugin-exports", PLUGIN_EXPORTS, read_exports(args.plugin))
    same &= compare(2, "library-exports", listed_symbols, symbols)
    if struct.calcsize("P") == 8:
        same &= compare(3, "types", listed[len(listed_symbols) :], measure_types())
    else:
        print("ok 3 types # SKIP the list is for 64-bit systems")
    sys.exit(not same)


if __name__ == "__main__":
    main()
