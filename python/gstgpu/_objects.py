# Puts objects onto video samples, and reads them.
# SPDX-License-Identifier: LGPL-2.1-or-later

import ctypes
from collections.abc import Iterable, Mapping
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_uint, c_void_p
from typing import Any, Literal

from ._bindings import get_buffer, get_caps, get_sample, get_segment, new_sample, wrap_sample
from ._detections import Attribute, Detections, read_detections, to_attribute
from ._native import Function, Handle, unref
from ._tensors import as_c_array, convert_detections, encode_label, get_frame, slots


class _PointerArray(ctypes.Structure):
    _fields_ = (("items", POINTER(c_void_p)), ("length", c_uint))


_share = Function("gst_gpu_buffer_unfold_object", c_void_p, c_void_p, c_int)
_add = Function(
    "gst_gpu_buffer_add_detections", c_int, c_void_p, c_void_p, c_uint, c_int, fails=True
)
_list = Function("gst_gpu_buffer_get_detections", c_void_p, c_void_p)
_unref_list = Function("g_ptr_array_unref", None, c_void_p)
_peek_memory = Function("gst_buffer_peek_memory", c_void_p, c_void_p, c_uint)
_add_regions = Function("gst_gpu_py_add_regions", None, c_void_p, c_void_p, c_void_p)
_find_object = Function("gst_gpu_py_find_object", c_int, c_void_p, c_int, c_void_p)
_new_edits = Function("gst_gpu_object_edits_new", c_void_p, c_uint)
_unref_edits = Function("gst_gpu_object_edits_unref", None, c_void_p)
_add_attribute = Function(
    "gst_gpu_object_edits_add_attribute", None, c_void_p, c_uint, c_char_p, c_double
)
_edit = Function("gst_gpu_buffer_edit_objects", c_int, c_void_p, c_void_p, fails=True)


def add_objects(sample: int | Handle, detections: Any, meta: int = 0) -> Handle:
    converted = convert_detections(detections, sample)
    buffer = Handle(_share(get_buffer(sample), -1), unref)
    _add(buffer, *as_c_array(converted), meta)
    return Handle(new_sample(buffer, get_caps(sample), get_segment(sample), None), unref)


def read_objects(sample: int | Handle) -> Detections:
    found = Handle(_list(get_buffer(sample)), _unref_list)
    array = ctypes.cast(found._as_parameter_, POINTER(_PointerArray)).contents
    return read_detections(array.items[: array.length] if array.length else [])


def attach(sample: Any, detections: Any, meta: Literal["roi", "analytics"] = "roi") -> Any:
    """Returns a Gst.Sample of the same frame with these objects too. No pixel is copied.

    The detections are in the frame's own pixels: Detections, anything with supervision's
    attributes, or a list of Detection. `meta` says how they travel.
    """
    if meta not in ("roi", "analytics"):
        raise ValueError(f"meta must be one of roi, analytics, not {meta!r}")
    return wrap_sample(add_objects(get_sample(sample), detections, meta == "analytics"))


def objects(sample: Any) -> Detections:
    """The objects that a Gst.Sample carries, in its own pixels. Their masks are in `box_masks`."""
    return read_objects(get_sample(sample))


def _by_slot(results: Mapping[int, Any] | Iterable[Any], count: int, name: str) -> dict[int, Any]:
    if hasattr(results, "xyxy") and count > 1:
        raise TypeError(f"{name} must have an entry for each slot; put it into a list or a dict")
    listed = [results] if hasattr(results, "xyxy") else results
    by_slot = dict(listed if isinstance(listed, Mapping) else enumerate(listed))
    if beyond := [slot for slot in by_slot if slot not in range(count)]:
        raise ValueError(f"{name} has an entry for slot {beyond[0]}, and there are {count} slots")
    return {int(slot): result for slot, result in by_slot.items() if result is not None}


def _label_object(frame: Handle, slot: int, object_id: int | None, attribute: Attribute) -> None:
    buffer, count = get_buffer(frame), c_uint()
    place = -1 if object_id is None else _find_object(buffer, object_id, byref(count))
    if place < 0:
        raise ValueError(f"slot {slot} shows no object with an id of its own, to take an attribute")
    edits = Handle(_new_edits(count), _unref_edits)
    label, confidence = attribute
    _add_attribute(edits, place, encode_label(label), -1 if confidence is None else confidence)
    _edit(buffer, edits)


def frames(
    sample: Any,
    detections: Mapping[int, Any] | Iterable[Any] = (),
    attributes: Mapping[int, str | Attribute] | Iterable[str | Attribute | None] = (),
) -> list[Any]:
    """Returns each frame that a tensor was made from once, with all of its slots' results.

    The tensor must come from an element with keep-frames=true. No pixel is copied. Results for
    empty slots are ignored.

    Args:
        sample: The tensor, as a Gst.Sample.
        detections: What was found in each slot, in its pixels; a list, or a dict by slot.
        attributes: Likewise a label, or a label and a confidence, for the object that each shows.
    """
    tensor, shown = get_sample(sample), slots(sample)
    count = max(len(shown), 1)
    found = _by_slot(detections, count, "detections")
    labels = _by_slot(attributes, count, "attributes")
    results: dict[object, Handle] = {}
    for number in range(count):
        slot = shown[number] if shown else None
        if slot and not slot.valid:
            continue
        bare, frame = (
            get_frame(tensor, (), number),
            get_frame(tensor, found.get(number, ()), number),
        )
        source = slot and (slot.pad, slot.pts, _peek_memory(get_buffer(bare), 0))
        if results.setdefault(source, frame) is not frame:
            _add_regions(get_buffer(results[source]), get_buffer(frame), get_buffer(bare))
        if number in labels:
            object_id = slot.object_id if slot else None
            _label_object(results[source], number, object_id, to_attribute(labels[number]))
    return [wrap_sample(frame) for frame in results.values()]
