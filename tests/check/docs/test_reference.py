# Holds the API reference to the exports. Usage: test_reference.py LIBRARY GIR [HTML_FOLDER]
# SPDX-License-Identifier: LGPL-2.1-or-later

import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

from manual import Skip, read, run, run_tests

LIBRARY, GIR, *HTML = map(Path, sys.argv[1:])
CORE, C = (f"{{http://www.gtk.org/introspection/{name}/1.0}}" for name in ("core", "c"))
TYPES = {"alias", "bitfield", "callback", "class", "constant", "enumeration", "record", "union"}
# GLib's plumbing, which the types' macros call or define.
PLUMBING = re.compile(r"(_get_type|_quark|Class)$")


def exports():
    status, output = run("nm", "-D", "--defined-only", LIBRARY)
    assert status == 0, output
    return {name for name in re.findall(r"\bgst_gpu_\w+", output) if not PLUMBING.search(name)}


def c_name(node):
    return node.get(f"{C}identifier") or node.get(f"{C}type")


def undocumented(gir, functions):
    """An enum may say all in its values, and a getter in its result."""
    public = set(functions)
    public |= {c_name(node) for node in gir.iter(f"{CORE}function-macro")}
    public |= {c_name(node) for node in gir.iter(f"{CORE}member")}
    public |= {
        c_name(node)
        for node in gir.find(f"{CORE}namespace")
        if node.tag.removeprefix(CORE) in TYPES and not PLUMBING.search(c_name(node))
    }
    places = f"{CORE}doc", f"{CORE}return-value/{CORE}doc", f"{CORE}member/{CORE}doc"
    return public - {c_name(node) for node in gir.iter() if any(map(node.findtext, places))}


def test_comments():
    missing = undocumented(ElementTree.parse(GIR), exports())
    assert not missing, f"public, and without a gtk-doc comment: {sorted(missing)}"


def test_notices(name):
    gir = ElementTree.parse(GIR)
    for node in [node for node in gir.iter() if c_name(node) == name]:
        for doc in node.findall(f"{CORE}doc") + node.findall(f"{CORE}return-value/{CORE}doc"):
            doc.text = ""
    assert name in undocumented(gir, exports() | {"gst_gpu_unknown"})


def test_pages():
    if not HTML:
        raise Skip("the build has no gi-docgen")
    symbols = json.loads(read(HTML[0] / "index.json"))["symbols"]
    missing = exports() - {symbol.get("ident") for symbol in symbols}
    assert not missing, f"not in the reference: {sorted(missing)}"


PLANTED = "gst_gpu_image_fill", "gst_gpu_unknown", "GstGpuStream", "GST_GPU_CHECK_CUDA"
run_tests(
    [
        ("comments", test_comments),
        ("pages", test_pages),
        *((f"notices/{name}", test_notices, name) for name in PLANTED),
    ]
)
