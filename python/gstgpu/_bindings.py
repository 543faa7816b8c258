# Passes objects between PyGObject, which is optional, and the C libraries.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import ctypes
import os
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any

from . import _native
from ._native import Function

_is_initialized = Function("gst_is_initialized", c_int)
get_buffer = Function("gst_sample_get_buffer", c_void_p, c_void_p)
get_caps = Function("gst_sample_get_caps", c_void_p, c_void_p)
get_segment = Function("gst_sample_get_segment", c_void_p, c_void_p)
_set_buffer = Function("gst_sample_set_buffer", None, c_void_p, c_void_p)
_set_caps = Function("gst_sample_set_caps", None, c_void_p, c_void_p)
_set_segment = Function("gst_sample_set_segment", None, c_void_p, c_void_p)
new_sample = Function("gst_sample_new", *[c_void_p] * 5)
copy_buffer = Function("gst_buffer_copy_deep", c_void_p, c_void_p)
_get_structure = Function("gst_caps_get_structure", c_void_p, c_void_p, c_uint)
_get_string = Function("gst_structure_get_string", c_char_p, c_void_p, c_char_p)
_read_caps = Function("gst_gpu_image_info_from_caps", c_int, c_void_p, c_void_p, fails=True)


class ImageInfo(ctypes.Structure):
    """GstGpuImageInfo."""

    _fields_ = (
        ("format", c_void_p),
        *((name, c_int) for name in ("width", "height", "batch")),
        ("stride", c_int * 4),
        ("offset", c_size_t * 4),
        ("size", c_size_t),
        *((name, c_int) for name in ("matrix", "range", "site", "interleaved", "par_n", "par_d")),
        ("rest", c_void_p * 8),
    )


def describe_image(sample: int | _native.Handle) -> ImageInfo:
    if not (caps := get_caps(sample)):
        raise ValueError("the sample has no caps")
    info = ImageInfo()
    _read_caps(byref(info), caps)
    return info


def get_field(caps: int, name: str) -> str | None:
    text: bytes | None = _get_string(_get_structure(caps, 0), name.encode())
    return None if text is None else text.decode()


def _offer_wheel(gi: Any) -> None:
    """Lets pipelines of the user's own find the plugin, and PyGObject the typelib."""
    _native.library()
    if _is_initialized():
        _native.start()
    else:
        folders = [str(_native.PLUGIN.parent), *os.environ.get("GST_PLUGIN_PATH", "").split(":")]
        os.environ["GST_PLUGIN_PATH"] = ":".join(dict.fromkeys(filter(None, folders)))

    repository = gi.Repository.get_default()
    if not hasattr(repository, "prepend_search_path"):
        gi.require_version("GIRepository", "2.0")
        from gi.repository import GIRepository

        repository = GIRepository.Repository
    repository.prepend_search_path(str(_native.FOLDER / "girepository-1.0"))


def prepare() -> None:
    """After this, `from gi.repository import Gst, GstGpu` needs no `require_version`."""
    with contextlib.suppress(ImportError, ValueError):
        import gi

        gi.require_version("Gst", "1.0")
        if _native.IS_WHEEL:
            _offer_wheel(gi)
        gi.require_version("GstGpu", "1.0")


def import_gst() -> Any:
    try:
        import gi

        gi.require_version("Gst", "1.0")
        from gi.repository import Gst
    except (ImportError, ValueError) as error:
        raise ImportError(
            f"a Gst.Sample needs PyGObject and GStreamer's typelib: {error}. Install them with one "
            "of:\n  sudo apt install python3-gi gir1.2-gstreamer-1.0  # for a virtual environment "
            "with --system-site-packages\n  conda install -c conda-forge pygobject"
        ) from None
    return Gst


def is_instance(value: object, name: str) -> bool:
    """Whether it is of PyGObject's class with this GType."""
    return any(
        getattr(vars(base).get("__gtype__"), "name", None) == name for base in type(value).__mro__
    )


def get_address(wrapper: object) -> int | None:
    """As pygobject.h's pygobject_get() and pyg_boxed_get() find it, after Python's own header."""
    return c_void_p.from_address(id(wrapper) + object.__basicsize__).value


def get_sample(sample: Any) -> int:
    """The address of a sample that has a buffer, valid while `sample` lives."""
    address = get_address(sample) if is_instance(sample, "GstSample") else None
    if not address:
        raise TypeError(f"expected a Gst.Sample, not {type(sample).__name__}")
    if not get_buffer(address):
        raise ValueError("the sample has no buffer")
    return address


def wrap_sample(sample: _native.Handle) -> Any:
    """Takes the sample, and returns a Gst.Sample with its contents."""
    with contextlib.closing(sample):
        result = import_gst().Sample.new(None, None, None, None)
        address = get_address(result)
        _set_buffer(address, get_buffer(sample))
        _set_caps(address, get_caps(sample))
        _set_segment(address, get_segment(sample))
        return result
