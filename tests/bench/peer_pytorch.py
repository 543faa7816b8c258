"""A detector's input in eager PyTorch, driven by peer-python.c through standard input and output.

Arguments: the device, the frames' width, height and number. Input: the NV12 frames, then counts of
frames to make, a line each, each answered by a byte once the device is done. After the input ends,
the last tensor is written.
"""

# SPDX-License-Identifier: LGPL-2.1-or-later

import sys

ABSENT = 3
SIDE = 640

try:
    import torch
    from torch.nn.functional import interpolate, pad
except ImportError:
    sys.exit(ABSENT)

device = torch.device(sys.argv[1])
width, height, length = map(int, sys.argv[2:5])
if device.type == "cuda" and not torch.cuda.is_available():
    sys.exit(ABSENT)

rows = height * SIDE // width
bar = (SIDE - rows) // 2
# Limited-range BT.709 to R, G and B from 0 to 1.
matrix = torch.tensor([[1, 0, 1.5748], [1, -0.187324, -0.468124], [1, 1.8556, 0]], device=device)
matrix /= torch.tensor([219, 224, 224], device=device)
offset = -matrix @ torch.tensor([[16.0], [128.0], [128.0]], device=device)


def shrink(planes: torch.Tensor) -> torch.Tensor:
    return interpolate(planes[None].float(), (rows, SIDE), mode="bilinear", antialias=True)[0]


def make_tensor(frame: torch.Tensor) -> torch.Tensor:
    """Shrinks before it converts, which is the least work."""
    luma = frame[None, :height]
    chroma = frame[height:].view(height // 2, width // 2, 2).permute(2, 0, 1)
    yuv = torch.cat([shrink(luma), shrink(chroma)]).view(3, -1)
    rgb = torch.addmm(offset, matrix, yuv).clamp_(0, 1)
    return pad(rgb.view(3, rows, SIDE), (0, 0, bar, SIDE - rows - bar))


def main() -> None:
    commands, answers = sys.stdin.buffer, sys.stdout.buffer
    answers.write(b".")
    answers.flush()
    noise = bytearray(commands.read(length * width * height * 3 // 2))
    frames = torch.frombuffer(noise, dtype=torch.uint8).view(length, -1, width).to(device).unbind()
    done = 0
    for line in commands:
        for _ in range(int(line)):
            tensor = make_tensor(frames[done % length])
            done += 1
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        answers.write(b".")
        answers.flush()
    answers.write(tensor.cpu().numpy().tobytes())


with torch.inference_mode():
    main()
