# Makes this build the release that later ones are held to.
# SPDX-License-Identifier: LGPL-2.1-or-later

import sys

import interface
import subject

corpus = interface.describe(subject.args.library)
if untyped := interface.untyped_symbols(corpus):
    sys.exit(f"Build with debug information; there is none for {min(untyped)}")
if not subject.args.cuda_memory:
    sys.exit("Build with memory:CUDAMemory, which the pad templates must have")

macros = sorted(subject.describe_macros().items())
for name, text in {
    "commit": interface.output("git", "-C", subject.args.include[0], "rev-parse", "HEAD"),
    "library.abi": interface.to_text(corpus),
    "macros.txt": "".join(f"#define {name}{body}\n" for name, body in macros),
    "registry-{}.{}.ini".format(*subject.SERIES): subject.describe_registry(),
}.items():
    (subject.RELEASE / name).write_text(text, encoding="utf-8")
