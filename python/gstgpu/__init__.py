# Videos to tensors, and a model's results back onto frames.
# SPDX-License-Identifier: LGPL-2.1-or-later

"""Videos to tensors on the GPU, and a model's results back onto frames.

for batch in gstgpu.read(paths, width=224, height=224):
    features = model(torch.from_dlpack(batch))
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import _bindings
from ._native import VideoError
from ._properties import set_properties
from ._tensors import Detection, Slot, Tensor, box_to_source, frame, slots

if TYPE_CHECKING:
    from ._arrays import sample
    from ._batch import Batch
    from ._detections import Detections
    from ._objects import attach, frames, objects
    from ._read import read
    from ._video import Video
    from ._writer import Writer

__all__ = [
    "Batch",
    "Detection",
    "Detections",
    "Slot",
    "Tensor",
    "Video",
    "VideoError",
    "Writer",
    "attach",
    "box_to_source",
    "frame",
    "frames",
    "objects",
    "read",
    "sample",
    "slots",
]

# Most of these need NumPy, and the others do not.
_ON_FIRST_USE = {
    "Batch": "._batch",
    "Detections": "._detections",
    "Video": "._video",
    "Writer": "._writer",
    "attach": "._objects",
    "frames": "._objects",
    "objects": "._objects",
    "read": "._read",
    "sample": "._arrays",
}

# It is not in __all__, so that `from gstgpu import *` leaves Python's own alone.
set = set_properties
del set_properties

_bindings.prepare()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "ray":
            return importlib.import_module(".ray", __name__)
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_ON_FIRST_USE[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
