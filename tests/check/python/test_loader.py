# PyTorch and the reader: a DataLoader's workers, shared memory, and side streams.
# SPDX-License-Identifier: LGPL-2.1-or-later

import subprocess
import sys

from suite import Skip, gstgpu, main, name_tests, raises, require_backend, require_module  # isort: skip

import clips
import numpy as np
from manual import PATIENCE

NAMES = ["b-frames.mp4", "open.ts", "uneven.mp4"]
# About a millisecond, in which the reader could write a freed batch many times over.
DELAY_CYCLES = 2_000_000


class Frames:
    """A map-style data set."""

    def __init__(self, video):
        self.video = video

    def __len__(self):
        return len(self.video)

    def __getitem__(self, index):
        return require_module("torch").from_dlpack(self.video[index])[0].cpu(), index


class Files:
    def __init__(self, paths):
        self.paths = paths

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        (batch,) = gstgpu.read(self.paths[index], 100, channels="gray", workers=2)
        return np.asarray(batch)


def test_data_loader():
    torch, clip = require_module("torch"), clips.get("open.mp4")
    frames = Frames(gstgpu.Video(clip.path, channels="gray"))
    workers = {"num_workers": 2, "multiprocessing_context": "spawn"}
    seen = []
    for pixels, numbers in torch.utils.data.DataLoader(frames, 8, shuffle=True, **workers):
        assert clips.get_checksums(pixels.numpy()) == [clip.checksums[n] for n in numbers]
        seen += numbers.tolist()
    assert sorted(seen) == list(range(60))

    files = Files([clips.get(name).path for name in NAMES])
    for name, pixels in zip(
        NAMES, torch.utils.data.DataLoader(files, None, **workers), strict=True
    ):
        assert clips.get_checksums(pixels.numpy()) == clips.get(name).checksums
    with raises(RuntimeError, "spawn"):
        list(torch.utils.data.DataLoader(frames, num_workers=1, multiprocessing_context="fork"))


def test_orders_of_import():
    require_module("torch"), require_module("cv2")
    use = "print(float(torch.from_dlpack(gstgpu.Video(sys.argv[1])[9]).mean()))"
    use += "; assert cv2.VideoCapture(sys.argv[1]).read()[0]"
    means = set()
    for imports in (
        "import torch, cv2, gstgpu",
        "import gstgpu; gstgpu.Video(sys.argv[1])[0]; import cv2, torch",
    ):
        command = sys.executable, "-c", f"import sys; {imports}; {use}", clips.get(NAMES[0]).path
        means.add(float(subprocess.check_output(command, timeout=PATIENCE)))
    assert len(means) == 1 and 0 < means.pop() < 1


def test_detections_from_tensors():
    torch = require_module("torch")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    boxes = torch.tensor([[1.0, 2, 3, 4]], device=device, requires_grad=True)
    found = gstgpu.Detections(boxes, torch.tensor([0.5], dtype=torch.bfloat16, device=device))
    assert found.xyxy.tolist() == [[1, 2, 3, 4]] and found.confidence.tolist() == [0.5]


def require_cuda():
    torch = require_module("torch")
    require_backend("cuda")
    if not torch.cuda.is_available():
        raise Skip("PyTorch has no CUDA device")
    return torch


def test_side_stream():
    """Each batch is read late, after it has been freed."""
    torch = require_cuda()
    paths, stream = [clips.get(name).path for name in NAMES] * 10, torch.cuda.Stream()
    results, addresses = [], set()
    with torch.cuda.stream(stream):
        for batch in gstgpu.read(paths, 4, channels="gray", backend="cuda"):
            tensor = torch.from_dlpack(batch)
            assert str(tensor.device) == batch.device == "cuda:0" and tensor.shape == batch.shape
            assert tensor.data_ptr() == torch.from_dlpack(batch).data_ptr()
            torch.cuda._sleep(DELAY_CYCLES)
            results.append(tensor.clone())
            addresses.add(tensor.data_ptr())
    stream.synchronize()
    assert len(addresses) < len(results) / 10, "the memory was not used again"
    wanted = [checksum for name in NAMES * 10 for checksum in clips.get(name).checksums]
    assert clips.get_checksums(torch.cat(results).cpu().numpy()) == wanted


def test_cuda_sample():
    """A sample waits for the side stream that is still writing its array."""
    torch = require_cuda()
    require_module("gi")
    picture = torch.zeros(3, 64, 48, dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50 * DELAY_CYCLES)
        picture += 7
        tensor = gstgpu.Tensor(gstgpu.sample(picture[:, 8:]))
    assert tensor.shape == (3, 56, 48) and (np.asarray(tensor) == 7).all()
    assert torch.from_dlpack(tensor).data_ptr() == picture[:, 8:].data_ptr()


if __name__ == "__main__":
    main(name_tests(test for name, test in list(globals().items()) if name.startswith("test_")))
