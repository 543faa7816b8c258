# Wraps a managed tensor in the capsule that DLPack's Python protocol passes around.
# SPDX-License-Identifier: LGPL-2.1-or-later

import ctypes
from collections.abc import Callable
from ctypes import PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object

_Destructor = PYFUNCTYPE(None, c_void_p)

# Prototypes of our own, since those on ctypes.pythonapi are shared with every other module.
_new = PYFUNCTYPE(py_object, c_void_p, c_char_p, _Destructor)(("PyCapsule_New", ctypes.pythonapi))
_is_valid = PYFUNCTYPE(c_int, c_void_p, c_char_p)(("PyCapsule_IsValid", ctypes.pythonapi))
_get = PYFUNCTYPE(c_void_p, c_void_p, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
_rename = PYFUNCTYPE(c_int, py_object, c_char_p)(("PyCapsule_SetName", ctypes.pythonapi))
_keep_for_ever = PYFUNCTYPE(None, py_object)(("Py_IncRef", ctypes.pythonapi))


def make_wrapper(name: bytes, release: Callable[[int], None]) -> Callable[[int], object]:
    """Returns a maker of capsules that call `release` if they die with no consumer."""
    is_valid, get = _is_valid, _get

    def destroy(capsule: int) -> None:
        # A consumer that takes the tensor over renames the capsule.
        if is_valid(capsule, name):
            release(get(capsule, name))

    # A capsule holds both by address, and may outlive this module when the interpreter exits.
    destructor = _Destructor(destroy)
    _keep_for_ever((name, destructor))
    return lambda address: _new(address, name, destructor)


# A capsule holds its name by address.
_USED_NAMES = {name: b"used_" + name for name in (b"dltensor", b"dltensor_versioned")}
_keep_for_ever(_USED_NAMES)


def take(capsule: object) -> tuple[int, bool]:
    """Takes over a managed tensor. Returns its address, and whether it is versioned."""
    for name, used in _USED_NAMES.items():
        if _is_valid(id(capsule), name):
            address = _get(id(capsule), name)
            _rename(capsule, used)
            return address, name.endswith(b"versioned")
    raise BufferError("__dlpack__ has given no DLPack capsule")
