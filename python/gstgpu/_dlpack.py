# DLPack's Python protocol for a GstSample.
# SPDX-License-Identifier: LGPL-2.1-or-later

import ctypes
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any

from . import _capsule
from ._bindings import copy_buffer, get_buffer, get_caps, new_sample
from ._native import Function, Handle, TensorInfo, unref

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike, NDArray

CPU, CUDA = 1, 2  # DLPack's device types
ALL_PLANES = -1
_UNKNOWN_STREAM = c_size_t(-1).value
_READ_ONLY = 1


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int * 2),
        ("ndim", c_int),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class VersionedHeader(ctypes.Structure):
    _fields_ = (
        ("version", c_int * 2),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
    )


_EXPORT = c_void_p, c_void_p, c_int, c_int, c_size_t
_export = Function("gst_gpu_dlpack_export", *_EXPORT, fails=True)
_export_versioned = Function("gst_gpu_dlpack_export_versioned", *_EXPORT, c_int, fails=True)
_get_device = Function("gst_gpu_dlpack_get_device", c_int, c_void_p, c_void_p)
release = Function("gst_gpu_dlpack_release", None, c_void_p)
_wrap = _capsule.make_wrapper(b"dltensor", release)
_wrap_versioned = _capsule.make_wrapper(
    b"dltensor_versioned", Function("gst_gpu_dlpack_release_versioned", None, c_void_p)
)


class Exporter:
    """Lends a sample's memory. Whoever derives from it keeps the sample alive."""

    _capsule: object = None
    # Whether nothing else sees that memory.
    _is_private = False

    def __init__(self, sample: int | Handle, plane: int, kind: int | None) -> None:
        self._sample, self._plane = sample, plane
        cuda_id = c_int()
        self._home: int = _get_device(sample, byref(cuda_id))
        self._devices = {CPU: 0} | ({CUDA: cuda_id.value} if cuda_id.value >= 0 else {})
        self._type = kind or self._home
        self._description: tuple[tuple[int, ...], str] | None = None
        if self._type not in self._devices:
            raise BufferError("the buffer is not in CUDA memory")

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._type, self._devices[self._type]

    def _lend(self, export: Function, sample: int | Handle, *arguments: int) -> int:
        try:
            return int(export(sample, self._plane, *arguments))
        except (ValueError, RuntimeError, MemoryError) as error:
            raise BufferError(str(error)) from None

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """From `max_version` 1.0 on, the capsule's flags say read-only, or that it is a copy."""
        kind, number = dl_device or self.__dlpack_device__()
        if self._devices.get(kind) != number:
            raise BufferError(f"the buffer cannot be exported to the device {(int(kind), number)}")
        if copy is False and kind == CPU and self._home == CUDA:
            raise BufferError("device memory reaches the CPU only through a copy")
        if stream is not None and stream < -1:
            raise ValueError(f"{stream} is not a stream")

        sample, handle = self._sample, _UNKNOWN_STREAM if stream == -1 else stream or 0
        if max_version is not None and max_version[0] >= 1:
            address = self._lend(_export_versioned, sample, int(kind), handle, bool(copy))
            if self._is_private:
                VersionedHeader.from_address(address).flags &= ~_READ_ONLY
            capsule = _wrap_versioned(address)
        else:
            if copy:
                buffer = Handle(copy_buffer(get_buffer(sample)), unref)
                sample = Handle(new_sample(buffer, get_caps(sample), None, None), unref)
            capsule = _wrap(self._lend(_export, sample, int(kind), handle))

        # A consumer that refuses the capsule drops it with its exception set, which a destructor
        # in Python would wipe out. This reference puts the destructor off until __del__.
        self._capsule = capsule
        return capsule

    def __del__(self) -> None:
        self._capsule = None

    def _describe(self) -> tuple[tuple[int, ...], str]:
        if self._description is None:
            address = self._lend(_export, self._sample, self._home, 0)
            tensor = DLTensor.from_address(address)
            name = f"{TensorInfo.KINDS[tensor.code]}{tensor.bits}"
            self._description = tuple(tensor.shape[: tensor.ndim]), name
            release(address)
        return self._description

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each dimension, the outermost first."""
        return self._describe()[0]

    @property
    def dtype(self) -> "np.dtype[Any]":
        """The type of each value, as NumPy's."""
        import numpy as np

        return np.dtype(self._describe()[1])

    @property
    def device(self) -> str:
        """`cpu`, or `cuda:0` and so on, as PyTorch names them."""
        return f"cuda:{self._devices[CUDA]}" if self._type == CUDA else "cpu"

    def __array__(
        self, dtype: "DTypeLike | None" = None, copy: bool | None = None
    ) -> "NDArray[Any]":
        """For `numpy.asarray`. Device memory is downloaded."""
        import numpy as np

        if copy is False and self._home == CUDA:
            raise ValueError("device memory reaches the CPU only through a copy")
        on_host = Exporter(self._sample, self._plane, CPU)
        on_host._is_private = self._is_private
        array = np.from_dlpack(on_host)
        if copy is False and dtype is not None and np.dtype(dtype) != array.dtype:
            raise ValueError(f"{array.dtype} becomes {np.dtype(dtype)} only through a copy")
        return array.astype(dtype or array.dtype, copy=bool(copy))
