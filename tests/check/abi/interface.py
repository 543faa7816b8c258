# The library's C interface: described by libabigail and the preprocessor, and compared.
# SPDX-License-Identifier: LGPL-2.1-or-later

import copy
import re
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

PADDING = "_gst_reserved"
COMPOUNDS = "class-decl", "union-decl", "enum-decl"
# What differs between machines, compilers or versions of libabigail.
NOISE = (
    "filepath",
    "line",
    "column",
    "hash",
    "visibility",
    "binding",
    "mangled-name",
    "declared-inline",
)


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def make_opaque(compound):
    for member in compound.findall("data-member") + compound.findall("enumerator"):
        compound.remove(member)
    if compound.tag != "enum-decl":
        kept = {key: compound.get(key) for key in ("name", "is-struct", "id") if compound.get(key)}
        compound.attrib = kept | {"is-declaration-only": "yes"}


def reachable_types(roots, types):
    found, pending = {}, list(roots)
    while pending:
        for node in pending.pop().iter():
            for name in node.get("type-id"), node.get("naming-typedef-id"):
                if name in types and name not in found:
                    found[name] = types[name]
                    pending.append(types[name])
    return sorted(found.values(), key=lambda node: (node.tag, node.get("name", ""), node.get("id")))


def describe(library):
    """What abidw finds, less the insides of the types that the public headers do not define."""
    options = "--exported-interfaces-only", "--no-parameter-names", "--type-id-style", "hash"
    dump = ElementTree.fromstring(output("abidw", *options, library))
    nodes = dump.findall("abi-instr/*")
    for node in nodes:
        if node.tag in COMPOUNDS and "gst/gpu/gpu-" not in node.get("filepath", ""):
            make_opaque(node)
    exported = {node.get("name"): node for node in nodes if node.get("elf-symbol-id")}
    roots = [node for _, node in sorted(exported.items())]

    corpus = ElementTree.Element("abi-corpus", version="2.1", soname=dump.get("soname", ""))
    corpus.extend(dump.findall("elf-function-symbols") + dump.findall("elf-variable-symbols"))
    if roots:
        size = dump.find("abi-instr").get("address-size")
        unit = ElementTree.SubElement(corpus, "abi-instr", {"address-size": size, "path": "api.c"})
        unit.extend(
            reachable_types(roots, {node.get("id"): node for node in nodes if node.get("id")})
        )
        unit.extend(roots)
    for node in corpus.iterfind("abi-instr//*"):
        node.attrib = {key: value for key, value in node.items() if key not in NOISE}
    return corpus


def to_text(corpus):
    """One symbol, type or function to a line, in the single quotes that libabigail looks for."""
    for node in corpus.iter():
        node.text = node.tail = None
    for node in corpus, *corpus:
        node.text = "\n"
        for child in node:
            child.tail = "\n"
    return ElementTree.tostring(corpus, "unicode").replace('"', "'").replace(" />", "/>") + "\n"


def symbols(corpus):
    return {node.get("name") for node in corpus.iter("elf-symbol")}


def untyped_symbols(corpus):
    """abidiff compares only the names of these."""
    return symbols(corpus) - {node.get("name") for node in corpus.iterfind("abi-instr/*")}


def forget_additions(old, new):
    """Takes out what may change: a struct from its released padding on, and new enum values."""
    released = {node.get("name") for node in old.iter("enumerator")}
    for enum in new.iter("enum-decl"):
        enum[:] = [
            node for node in enum if node.tag != "enumerator" or node.get("name") in released
        ]

    ends = {
        struct.get("name"): int(member.get("layout-offset-in-bits"))
        for struct in old.iter("class-decl")
        for member in struct.findall(f"data-member/var-decl[@name='{PADDING}']/..")
    }
    for struct in *old.iter("class-decl"), *new.iter("class-decl"):
        if end := ends.get(struct.get("name")):
            struct[:] = [node for node in struct if int(node.get("layout-offset-in-bits")) < end]


def compare(old, new):
    """abidiff's report of what is gone or has changed, or nothing."""
    old, new = copy.deepcopy((old, new))
    forget_additions(old, new)
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "old"), Path(folder, "new")
        for path, corpus in zip(paths, (old, new), strict=True):
            path.write_text(to_text(corpus), encoding="utf-8")
        # What is harmless to a binary, such as a member's new name, still breaks its source.
        command = ["abidiff", "--no-default-suppression", "--no-added-syms", "--harmless", *paths]
        result = subprocess.run(command, capture_output=True, text=True)
    assert not result.returncode & 3, f"abidiff failed: {result.stderr}"
    return result.stdout if result.returncode else ""


def describe_macros(*compiler):
    """Maps each macro to its parameters and body. The compiler's flags must find the headers."""
    text = output(*compiler, "-E", "-dM", "-x", "c", "-", input="#include <gst/gpu/gpu.h>\n")
    return parse_macros(text)


def parse_macros(text):
    return dict(re.findall(r"^#define (GST_(?:TYPE_)?GPU_(?!API\b)\w+)(.*)", text, re.MULTILINE))


def compare_macros(old, new):
    """A limit, which is named GST_GPU_MAX_*, may rise."""

    def holds(name, body):
        if name.startswith("GST_GPU_MAX_") and new.get(name, "").strip().isdigit():
            return int(new[name]) >= int(body)
        return new.get(name) == body

    return "\n".join(
        f"{name} was{body}, and is{new.get(name, ' gone')}"
        for name, body in old.items()
        if not holds(name, body)
    )
