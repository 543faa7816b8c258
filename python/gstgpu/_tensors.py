# Tensors from an appsink to a model without a copy, and the model's detections back to the frame.
# SPDX-License-Identifier: LGPL-2.1-or-later

import ctypes
from collections.abc import Iterable, Sequence
from ctypes import byref, c_char_p, c_double, c_int, c_uint, c_uint64, c_void_p
from typing import Any, Literal, NamedTuple, SupportsFloat

from ._bindings import describe_image, get_buffer, get_sample, wrap_sample
from ._dlpack import ALL_PLANES, CPU, CUDA, Exporter
from ._native import Function, Handle, unref

_NO_TIME = c_uint64(-1).value


class _Slot(ctypes.Structure):
    """GstGpuBatchSlot."""

    _fields_ = (
        ("valid", c_int),
        ("pad", c_int),
        ("pts", c_uint64),
        ("object_id", c_int),
        ("source_width", c_int),
        ("source_height", c_int),
        ("matrix", c_double * 9),
        ("reserved", c_void_p * 4),
    )


_count_slots = Function("gst_gpu_buffer_get_n_batch_slots", c_uint, c_void_p)
_get_slot = Function("gst_gpu_buffer_get_batch_slot", c_int, c_void_p, c_uint, c_void_p)
_map_slot_box = Function("gst_gpu_batch_slot_map_box_to_source", c_int, *[c_void_p] * 5)
_map_box = Function("gst_gpu_buffer_map_box_to_source", c_int, *[c_void_p] * 5)
_new_detection = Function("gst_gpu_detection_new", c_void_p, *[c_double] * 4, c_char_p, c_double)
_free_detection = Function("gst_gpu_detection_free", None, c_void_p)
_set_track = Function("gst_gpu_detection_set_track", None, c_void_p, c_uint64)
_get_frame = Function(
    "gst_gpu_buffer_get_frame_with_detections",
    *(c_void_p, c_void_p, c_uint, c_void_p, c_uint),
    fails=True,
)


class Tensor(Exporter):
    """A sample's tensor or frame, for `from_dlpack` in PyTorch, NumPy, CuPy and the like.

    CUDA memory is a CUDA tensor and all else a CPU tensor, unless `device` says which. `plane`
    picks one plane of a frame. The array shares the buffer's memory and keeps it alive: read it,
    and do not write to it. With `copy=True` it is the consumer's own.
    """

    def __init__(
        self, sample: Any, plane: int | None = None, device: Literal["cpu", "cuda"] | None = None
    ) -> None:
        address = get_sample(sample)
        if plane is not None and not 0 <= plane < 2**31:
            raise ValueError(f"plane must not be negative or huge, and is {plane}")
        if device not in (None, "cpu", "cuda"):
            raise ValueError(f"device must be 'cpu', 'cuda' or None, not {device!r}")

        # The second reference holds even if the user drops the first.
        self.sample = self._wrapper = sample
        kind = {None: None, "cpu": CPU, "cuda": CUDA}[device]
        super().__init__(address, ALL_PLANES if plane is None else plane, kind)


class Detection(NamedTuple):
    """What a model found. `box` is x1, y1, x2, y2 in the tensor's pixels."""

    box: Iterable[SupportsFloat]
    label: str = ""
    confidence: SupportsFloat | None = None
    track: int | None = None


class Slot(NamedTuple):
    """What one slot of a batch shows. `pad` is the number in the sink pad's name."""

    valid: bool
    pad: int | None
    pts: int | None
    object_id: int | None
    source_width: int
    source_height: int
    matrix: tuple[float, ...]


def _check_slot(slot: int) -> None:
    if not 0 <= slot < 2**32:
        raise OverflowError(f"{slot} is not the number of a slot")


def slots(sample: Any) -> list[Slot]:
    """Describes each slot of a tensor from gpubatch; any other sample has none."""
    buffer, slot = get_buffer(get_sample(sample)), _Slot()
    return [
        Slot(
            bool(slot.valid),
            None if slot.pad < 0 else slot.pad,
            None if slot.pts == _NO_TIME else slot.pts,
            None if slot.object_id == -1 else slot.object_id,
            slot.source_width,
            slot.source_height,
            tuple(slot.matrix),
        )
        for number in range(_count_slots(buffer))
        for _ in [_get_slot(buffer, number, byref(slot))]
    ]


def box_to_source(
    sample: Any, box: Iterable[SupportsFloat], slot: int = 0
) -> tuple[float, float, float, float]:
    """Maps x1, y1, x2, y2 from a tensor's pixels to the first source frame's, clamped to it."""
    buffer, described = get_buffer(get_sample(sample)), _Slot()
    x1, y1, x2, y2 = corners = [c_double(float(number)) for number in box]
    _check_slot(slot)
    if _get_slot(buffer, slot, byref(described)):
        mapped = _map_slot_box(byref(described), *map(byref, corners))
    else:
        mapped = slot == 0 and _map_box(buffer, *map(byref, corners))
    if not mapped:
        raise ValueError(f"the box has no source in slot {slot}")
    return x1.value, y1.value, x2.value, y2.value


def encode_label(label: str) -> bytes:
    if not isinstance(label, str):
        raise TypeError(f"a label must be a str, not {type(label).__name__}")
    if "\0" in label:
        raise ValueError(f"the label {label!r} holds a null character")
    return label.encode()


def convert_detection(detection: Detection) -> Handle:
    box, label, confidence, track = Detection(*detection)
    x1, y1, x2, y2 = map(float, box)
    sureness = -1 if confidence is None else float(confidence)
    text = None if label is None else encode_label(label)
    result = Handle(_new_detection(x1, y1, x2, y2, text, sureness), _free_detection)
    if track is not None:
        if not 0 <= int(track) < 2**64:
            raise OverflowError(f"{track} is not the number of a track")
        _set_track(result, int(track))
    return result


def as_c_array(handles: Sequence[Handle]) -> tuple[Any, int]:
    return (c_void_p * len(handles))(*(item._as_parameter_ for item in handles)), len(handles)


def convert_detections(detections: Any, sample: int | Handle) -> list[Handle]:
    """Takes detections in any of their forms, in the pixels of that sample."""
    if not hasattr(detections, "xyxy"):
        return [convert_detection(detection) for detection in detections]
    from ._detections import convert_arrays

    info = describe_image(sample)
    return convert_arrays(detections, (info.width, info.height))


def get_frame(tensor: int, detections: Any, slot: int) -> Handle:
    converted = convert_detections(detections, tensor)
    _check_slot(slot)
    return Handle(_get_frame(get_buffer(tensor), slot, *as_c_array(converted)), unref)


def frame(sample: Any, detections: Any = (), slot: int = 0) -> Any:
    """Returns the Gst.Sample that a slot was made from, with the detections attached as objects.

    The tensor must come from an element with keep-frames=true. No pixel is copied. The detections
    are a list of Detection, or Detections, or anything with supervision's attributes.
    """
    return wrap_sample(get_frame(get_sample(sample), detections, slot))
