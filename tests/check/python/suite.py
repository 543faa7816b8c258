# The runner of the suites that need no PyGObject. It prints TAP.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import ctypes
import faulthandler
import fnmatch
import importlib
import os
import sys
import warnings

from manual import Skip, run_tests

try:
    import numpy  # noqa: F401
except ImportError as missing:
    print(f"1..0 # SKIP {missing}")
    sys.exit()

# GLib reads it when it is loaded, here and in each child.
os.environ["G_DEBUG"] = "fatal-criticals"

import gstgpu


@contextlib.contextmanager
def raises(kind, *words):
    try:
        yield
    except kind as error:
        assert all(word in str(error) for word in words), error
    else:
        raise AssertionError(f"no {kind.__name__} about {words}")


@contextlib.contextmanager
def record_warnings():
    """Gives a list, which has the messages afterwards."""
    messages = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield messages
    messages += [str(warning.message) for warning in caught]


def require_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Skip(f"{name} is not installed") from None


def require_backend(backend):
    try:
        gstgpu.read([], backend=backend).close()
    except RuntimeError as error:
        if backend in os.environ.get("GST_GPU_TEST_REQUIRE", ""):
            raise
        raise Skip(str(error).replace("\n", " ")) from None


def require_elements(*names):
    for name in names:
        try:
            gstgpu._properties.make_element(name).close()
        except (RuntimeError, gstgpu.VideoError):
            raise Skip(f"there is no {name}") from None


def has_gstreamer_1_20():
    gstgpu.read([]).close()  # This loads the module's own GStreamer.
    numbers = [ctypes.c_uint() for _ in range(4)]
    ctypes.CDLL("libgstreamer-1.0.so.0").gst_version(*map(ctypes.byref, numbers))
    return numbers[1].value == 20


def name_tests(functions):
    return [(test.__name__.removeprefix("test_").replace("_", "-"), test) for test in functions]


def main(tests):
    """Runs each (name, function, arguments...) that GST_GPU_TEST_FILTER picks."""
    faulthandler.enable()
    warnings.filterwarnings("error", category=RuntimeWarning)
    patterns = (os.environ.get("GST_GPU_TEST_FILTER") or "*").split(",")
    run_tests(test for test in tests if any(fnmatch.fnmatch(test[0], p) for p in patterns))
