#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes docs/api.md from the public headers and the library's gtk-doc comments."""

import argparse
import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "lib/include/gst/gpu"
PAGE = ROOT / "docs/api.md"
WIDTH = 100

# The headers that a reader needs first. The others follow by name.
FIRST = ["device", "context", "error", "stream", "format", "image-info", "image", "host-memory"]

INTRODUCTION = """\
# API reference

`tools/api_reference.py` makes this page from the headers and the comments in `lib/`; edit those.
Include `<gst/gpu/gpu.h>`. [Using the library](embedding.md) shows the calls together.

A call that takes a `GError` returns `FALSE` or `NULL` when it sets one. *transfer full* means that
a reference changes hands, and *transfer none* that it does not.

"""

COMMENT = re.compile(r"^/\*\*\n(?P<comment>.*?)^ \*/\n", re.MULTILINE | re.DOTALL)
PROTOTYPE = re.compile(r"^GST_GPU_API\n(?P<prototype>(?!G_DECLARE)[^;]*;)", re.MULTILINE)
ITEM = re.compile(f"{COMMENT.pattern}|{PROTOTYPE.pattern}", re.MULTILINE | re.DOTALL)
# A struct with its members, a callback, a constant or a macro's head, right after its comment.
DEFINITION = re.compile(
    r"typedef struct\n\{.*?\n\} \w+;|typedef \w+ \(\*[^;]*;"
    r"|#define (?!GST_TYPE_)\w+(\([^)]*\)| [^\\\n]*)",
    re.DOTALL,
)
# GLib's plumbing, which the types' macros call.
UNDOCUMENTED = re.compile(r"_get_type$|_quark$")


@dataclass
class Comment:
    name: str
    parameters: list[tuple[str, str]]
    paragraphs: list[str]


def parse_comment(text: str) -> Comment:
    plain = re.sub(r"^ \* ?", "", text, flags=re.MULTILINE)
    head, *paragraphs = plain.strip().split("\n\n")
    title, *entries = re.split(r"\n@(?=\w+:)", head)
    parameters = [(name, rest) for name, _, rest in (entry.partition(":") for entry in entries)]
    return Comment(title.partition(":")[0], parameters, paragraphs)


def read_function_comments() -> dict[str, Comment]:
    sources = (path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("lib/**/*.c")))
    comments = (parse_comment(text) for source in sources for text in COMMENT.findall(source))
    return {comment.name: comment for comment in comments}


def to_markdown(text: str) -> str:
    """Turns gtk-doc's sigils into code spans, and annotations into italics."""
    text = " ".join(text.split())
    if match := re.match(r"(\([^)]*\) ?)+: ", text):
        notes = re.findall(r"\((transfer \w+|nullable|optional|out|inout)\b", match[0])
        text = (f"*({', '.join(notes)})* " if notes else "") + text[match.end() :]
    sigil = r"(`[^`]*`)|(?<!\w)[@#%](\w+)|(\w+\(\))"
    return re.sub(sigil, lambda found: found[1] or f"`{found[2] or found[3]}`", text)


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def render(comment: Comment, code: str | None) -> Iterator[str]:
    yield f"### {comment.name}"
    if code:
        public = re.sub(r"\n*  /\*< private >\*/.*(?=\n\})", "", code, flags=re.DOTALL)
        yield f"```c\n{public}\n```"

    entries = [f"- `{name}`: {to_markdown(text)}" for name, text in comment.parameters]
    for paragraph in comment.paragraphs:
        if paragraph.startswith("Returns:"):
            entries.append(f"- Returns: {to_markdown(paragraph.removeprefix('Returns:'))}")
        else:
            yield wrap(to_markdown(paragraph))
    if entries:
        yield "\n".join(wrap(entry, "  ") for entry in entries)


def render_header(text: str, functions: dict[str, Comment]) -> Iterator[str]:
    for item in ITEM.finditer(text):
        if item["comment"]:
            definition = DEFINITION.match(text, item.end())
            yield from render(parse_comment(item["comment"]), definition[0] if definition else None)
            continue

        name = re.findall(r"(\w+) \(", item["prototype"])[0]
        if name in functions:
            yield from render(functions[name], item["prototype"])
        elif not UNDOCUMENTED.search(name):
            sys.exit(f"{name} is public and has no gtk-doc comment")


def read_conventions() -> str:
    """Returns the list of rules in gpu.h, which is Markdown already."""
    text = (HEADERS / "gpu.h").read_text(encoding="utf-8")
    rules = re.findall(r"^ \* (- .*?) \*/", text, flags=re.MULTILINE | re.DOTALL)[0]
    return re.sub(r"\w+\(\)", r"`\g<0>`", str(rules).replace("\n * ", "\n"))


def make_page() -> str:
    functions = read_function_comments()
    first = [HEADERS / f"gpu-{name}.h" for name in FIRST]
    contents = ["| Header | What it has |", "|---|---|"]
    sections: list[str] = []

    for path in first + sorted(set(HEADERS.glob("gpu-*.h")) - set(first)):
        text = path.read_text(encoding="utf-8")
        if parts := list(render_header(text, functions)):
            job = to_markdown(text[len("/*") : text.index(" * SPDX")].replace("\n *", ""))
            contents.append(f"| [{path.name}](#{path.name.replace('.', '')}) | {job} |")
            sections += [f"## {path.name}", *parts]
    introduction = INTRODUCTION + read_conventions()
    return "\n\n".join([introduction, "\n".join(contents), *sections]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if the page is out of date")
    args = parser.parse_args()

    page = make_page()
    if not args.check:
        PAGE.write_text(page, encoding="utf-8")
    elif not PAGE.exists() or PAGE.read_text(encoding="utf-8") != page:
        sys.exit("docs/api.md is out of date: run tools/api_reference.py")


if __name__ == "__main__":
    main()
