# Tensors from gst-gpu to a model without a copy, and the model's detections back to the frame.
# SPDX-License-Identifier: LGPL-2.1-or-later

"""Between an appsink and a model.

tensor = torch.from_dlpack(gstgpu.Tensor(sample))
frame = gstgpu.frame(sample, [gstgpu.Detection(box, "car", 0.9)])
"""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, SupportsFloat

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstGpu", "1.0")
from gi.repository import GLib, Gst, GstGpu

from . import _capsule

__all__ = ["Detection", "Slot", "Tensor", "box_to_source", "frame", "slots"]

_CPU, _CUDA = 1, 2  # DLPack's device types
_ALL_PLANES = -1
_wrap = _capsule.make_wrapper(b"dltensor", GstGpu.dlpack_release)
_wrap_versioned = _capsule.make_wrapper(b"dltensor_versioned", GstGpu.dlpack_release_versioned)


def _get_buffer(sample: Any) -> Any:
    if not isinstance(sample, Gst.Sample):
        raise TypeError(f"expected a Gst.Sample, not {type(sample).__name__}")
    buffer = sample.get_buffer()
    if buffer is None:
        raise ValueError("the sample has no buffer")
    return buffer


class Tensor:
    """A sample's tensor or frame, for `from_dlpack` in PyTorch, NumPy, CuPy and the like.

    CUDA memory is a CUDA tensor and all else a CPU tensor, unless `device` says which. `plane`
    picks one plane of a frame. The array shares the buffer's memory and keeps it alive: read it,
    and do not write to it. With `copy=True` it is the consumer's own.
    """

    def __init__(
        self, sample: Any, plane: int | None = None, device: Literal["cpu", "cuda"] | None = None
    ) -> None:
        self._capsule: object = None
        _get_buffer(sample)
        if plane is not None and plane < 0:
            raise ValueError(f"plane must not be negative, and is {plane}")
        if device not in (None, "cpu", "cuda"):
            raise ValueError(f"device must be 'cpu', 'cuda' or None, not {device!r}")

        self.sample = sample
        self._plane = _ALL_PLANES if plane is None else plane
        home, cuda_id = GstGpu.dlpack_get_device(sample)
        self._home = int(home)
        self._devices = {_CPU: 0} | ({_CUDA: cuda_id} if cuda_id >= 0 else {})
        self._type = {None: self._home, "cpu": _CPU, "cuda": _CUDA}[device]
        if self._type not in self._devices:
            raise BufferError("the buffer is not in CUDA memory")

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._type, self._devices[self._type]

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """From `max_version` 1.0 on, the capsule's flags say read-only, or that it is a copy."""
        kind, number = dl_device or self.__dlpack_device__()
        if self._devices.get(kind) != number:
            raise BufferError(f"the buffer cannot be exported to the device {(int(kind), number)}")
        if copy is False and kind == _CPU and self._home == _CUDA:
            raise BufferError("device memory reaches the CPU only through a copy")
        if stream is not None and stream < -1:
            raise ValueError(f"{stream} is not a stream")

        sample = self.sample
        versioned = max_version is not None and max_version[0] >= 1
        if copy and not versioned:
            sample = Gst.Sample.new(sample.get_buffer().copy_deep(), sample.get_caps(), None, None)
        handle = GLib.MAXSIZE if stream == -1 else stream or 0
        arguments = sample, self._plane, GstGpu.DlpackDevice(kind), handle
        try:
            if versioned:
                capsule = _wrap_versioned(GstGpu.dlpack_export_versioned(*arguments, bool(copy)))
            else:
                capsule = _wrap(GstGpu.dlpack_export(*arguments))
        except GLib.Error as error:
            raise BufferError(error.message) from None

        # A consumer that refuses the capsule drops it with its exception set, which a destructor
        # in Python would wipe out. This reference puts the destructor off until __del__.
        self._capsule = capsule
        return capsule

    def __del__(self) -> None:
        self._capsule = None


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


def slots(sample: Any) -> list[Slot]:
    """Describes each slot of a tensor from gpubatch; any other sample has none."""
    buffer = _get_buffer(sample)
    count = GstGpu.buffer_get_n_batch_slots(buffer)
    return [
        Slot(
            slot.valid,
            None if slot.pad < 0 else slot.pad,
            None if slot.pts == Gst.CLOCK_TIME_NONE else slot.pts,
            None if slot.object_id == -1 else slot.object_id,
            slot.source_width,
            slot.source_height,
            tuple(slot.matrix),
        )
        for _, slot in (GstGpu.buffer_get_batch_slot(buffer, i) for i in range(count))
    ]


def box_to_source(
    sample: Any, box: Iterable[SupportsFloat], slot: int = 0
) -> tuple[float, float, float, float]:
    """Maps x1, y1, x2, y2 from a tensor's pixels to the first source frame's, clamped to it."""
    buffer = _get_buffer(sample)
    x1, y1, x2, y2 = map(float, box)
    mapped, described = GstGpu.buffer_get_batch_slot(buffer, slot)
    if mapped:
        mapped, x1, y1, x2, y2 = described.map_box_to_source(x1, y1, x2, y2)
    elif slot == 0:
        mapped, x1, y1, x2, y2 = GstGpu.buffer_map_box_to_source(buffer, x1, y1, x2, y2)
    if not mapped:
        raise ValueError(f"the box has no source in slot {slot}")
    return x1, y1, x2, y2


def _convert(detection: Detection) -> Any:
    box, label, confidence, track = Detection(*detection)
    x1, y1, x2, y2 = map(float, box)
    sureness = -1 if confidence is None else float(confidence)
    result = GstGpu.Detection.new(x1, y1, x2, y2, label, sureness)
    if track is not None:
        result.set_track(int(track))
    return result


def frame(sample: Any, detections: Iterable[Detection] = (), slot: int = 0) -> Any:
    """Returns the Gst.Sample that a slot was made from, with the detections attached as objects.

    The tensor must come from an element with keep-frames=true. No pixel is copied.
    """
    buffer = _get_buffer(sample)
    converted = [_convert(detection) for detection in detections]
    try:
        return GstGpu.buffer_get_frame_with_detections(buffer, slot, converted)
    except GLib.Error as error:
        raise ValueError(error.message) from None
