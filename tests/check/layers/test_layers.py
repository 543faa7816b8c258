# Fails on an include that points up the layers, or that takes pure code to the driver table.
# SPDX-License-Identifier: LGPL-2.1-or-later

import posixpath
import re

from manual import ROOT, read, run_tests

PURE = {"kernels", "base", "format", "geometry"}
RUNTIME = PURE | {"backend", "core"}

# What each layer may include besides itself, from the lowest up.
BELOW = {
    "kernels": set(),
    "base": {"kernels"},
    "format": {"kernels", "base"},
    "geometry": {"kernels", "base", "format"},
    "backend": PURE,
    "core": PURE | {"backend"},
    "memory": RUNTIME,
    "ops": RUNTIME,
    "meta": RUNTIME | {"memory"},
    "track": PURE | {"meta"},
    "model": RUNTIME | {"memory", "ops", "meta"},
}

PUBLIC = "lib/include/"
# Headers whose plain types belong to a lower layer than their functions, as the enum of back ends.
PLACED = {"gpu-device.h": "base", "gpu-error.h": "base", "gpu-lens.h": "geometry"}
WITHOUT_DRIVER = (
    *(f"lib/{layer}/" for layer in ("base", "format", "geometry", "meta", "track")),
    "lib/ops/warp/calibration/",
)

TREE = {
    path.relative_to(ROOT).as_posix(): read(path)
    for folder in ("gst", "kernels", "lib")
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in (".c", ".h", ".cl", ".cu")
}


def find_includes(tree, name):
    """The project's own files, where the compiler would look for them."""
    folders = posixpath.dirname(name), "", "lib", "gst", PUBLIC, PUBLIC + "gst/gpu"
    for quote, target in re.findall(r'^\s*#\s*include\s*([<"])(.*?)[>"]', tree[name], re.M):
        paths = (posixpath.normpath(posixpath.join(at, target)) for at in folders[quote == "<" :])
        if found := next((path for path in paths if path in tree), None):
            yield found


def find_layers(tree):
    """A public header lies in the lowest layer that defines one of its functions. One that
    declares none, such as gpu.h, has no layer, and stands for what it includes."""
    layers = {name: name.removeprefix("lib/").split("/")[0] for name in tree}
    definers = {
        function: layers[name]
        for name, text in tree.items()
        if name.endswith(".c") and layers[name] in BELOW
        for function in re.findall(r"^(gst_gpu_\w+) \(", text, re.M)
    }
    for name in tree:
        if name.startswith(PUBLIC):
            declared = re.findall(r"^GST_GPU_API\n[^(]*?(gst_gpu_\w+) \(", tree[name], re.M)
            owners = {definers[function] for function in declared if function in definers}
            lowest = min(owners, key=list(BELOW).index, default=None)
            layers[name] = PLACED.get(posixpath.basename(name), lowest)
    return layers


def find_chains(includes, name):
    """Maps each file that this one includes, directly or not, to the way there."""
    chains, pending = {}, [[name]]
    for chain in pending:
        for target in includes[chain[-1]]:
            if target not in chains:
                chains[target] = [*chain, target]
                pending.append(chains[target])
    return chains


def find_fault(name, target, layers):
    layer, other = layers[name], layers[target]
    if name.startswith(PUBLIC) and not target.startswith(PUBLIC):
        return "a public header includes a private one"
    if layer == "gst":
        return (
            None if other == "gst" or target.startswith(PUBLIC) else "elements use the public API"
        )
    if name.startswith(WITHOUT_DRIVER) and other == "backend":
        return "this code needs no driver"
    if layer and other and other != layer and other not in BELOW[layer]:
        return f"{other} is not below {layer}"
    return None


def find_faults(tree):
    layers = find_layers(tree)
    if unknown := set(layers.values()) - {*BELOW, "gst", None}:
        return [f"{layer} has no place in the layers" for layer in unknown]
    includes = {name: list(find_includes(tree, name)) for name in tree}
    return [
        f"{' -> '.join(chain)}: {fault}"
        for name in tree
        for target, chain in find_chains(includes, name).items()
        if (fault := find_fault(name, target, layers))
    ]


def test_tree():
    faults = find_faults(TREE)
    assert not faults, "\n".join(faults)


def test_planted(folder, include, words):
    name = f"{folder}/planted.h"
    faults = find_faults(TREE | {name: f"#include {include}\n"})
    assert any(words in fault and "planted" in fault for fault in faults), faults


PLANTED = [
    ("lib/base", '"format/format.h"', "format is not below base"),
    ("lib/format", '"../geometry/matrix.h"', "geometry is not below format"),
    ("lib/format", "<gst/gpu/gpu-image.h>", "core is not below format"),
    ("lib/geometry", '"backend/driver.h"', "needs no driver"),
    ("lib/backend", '"core/stream.h"', "core is not below backend"),
    ("lib/core", "<gst/gpu/gpu.h>", "ops is not below core"),
    ("lib/ops", "<gst/gpu/gpu-objects.h>", "meta is not below ops"),
    ("lib/ops", '"memory/allocator.h"', "memory is not below ops"),
    ("lib/ops/warp/calibration", '"core/image.h"', "needs no driver"),
    ("lib/meta", '"core/stream.h"', "needs no driver"),
    ("lib/include/gst/gpu", '"base/error.h"', "includes a private one"),
    ("lib/planted", "<math.h>", "has no place"),
    ("kernels", '"lib/base/error.h"', "base is not below kernels"),
    ("gst/common", '"lib/base/error.h"', "the public API"),
]

run_tests(
    [
        ("tree", test_tree),
        *((f"planted/{row[0]}: {row[2]}", test_planted, *row) for row in PLANTED),
    ]
)
