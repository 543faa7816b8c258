#!/usr/bin/env python3
"""Holds gpudetect to transformers' pipeline, and gpuclassify to timm, with real weights.

    against_hub.py VIDEO FOLDER [FRAMES]

FOLDER keeps the exported models. Needs torch, onnx, transformers, timm, ffmpeg and the Hugging Face
Hub, and takes minutes, so tools/test does not run it.
"""
# SPDX-License-Identifier: LGPL-2.1-or-later

import subprocess
import sys
import tempfile
from pathlib import Path

from comparing import corners, find, overlap

# isort: split
import numpy as np
import timm
import torch
import transformers
from PIL import Image

DETECTOR, CLASSIFIER = "facebook/detr-resnet-50", "timm/resnet18.a1_in1k"
THRESHOLD, LEAST_OVERLAP = 0.5, 0.95


def export(name, folder):
    if not (folder / "model.onnx").exists():
        script = Path(__file__).resolve().parents[3] / "examples/export_onnx.py"
        subprocess.run([sys.executable, script, name, folder], check=True)
    return f"model={folder}"


def read_frames(video, count):
    with tempfile.TemporaryDirectory() as folder:
        chosen = "select=not(mod(n\\,7)),crop=trunc(iw/4)*4:ih"
        command = ["ffmpeg", "-v", "error", "-i", video, "-vf", chosen, "-fps_mode", "passthrough"]
        subprocess.run([*command, "-frames:v", str(count), f"{folder}/%04d.png"], check=True)
        return [
            np.asarray(Image.open(path).convert("RGB")) for path in sorted(Path(folder).iterdir())
        ]


def compare_detector(frames, model):
    pipeline = transformers.pipeline("object-detection", DETECTOR, device="cpu")
    # It would cut the fractions off. Objects on a frame are rounded outwards instead.
    pipeline._get_bounding_box = lambda box: torch.cat([box[:2].floor(), box[2:].ceil()]).numpy()
    good, total = True, 0
    for frame, ours in zip(frames, find(frames, "gpudetect", model), strict=True):
        theirs = pipeline(Image.fromarray(frame), threshold=THRESHOLD)
        same = sorted(one["label"] for one in ours) == sorted(one["label"] for one in theirs)
        print(f"{len(ours)} objects against {len(theirs)}{'' if same else ', with OTHER labels'}")
        for one in theirs:
            # Ours are clipped to the frame.
            box = np.clip(one["box"], 0, frame.shape[1::-1] * 2)
            alike = [mine for mine in ours if mine["label"] == one["label"]]
            best, score = max(
                ((overlap(box, corners(m)), m["confidence"]) for m in alike), default=(0, 0)
            )
            print(f"  {one['label']}: IoU {best:.3f}, {score:.3f} against {one['score']:.3f}")
            same &= best >= LEAST_OVERLAP
        good, total = good and same, total + len(theirs)
    return good and total > 0


def compare_classifier(frames, model):
    network = timm.create_model(f"hf-hub:{CLASSIFIER}", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    found = find(frames, "gpuclassify", model, "source=frames", "threshold=0")
    good = True
    for frame, (ours,) in zip(frames, found, strict=True):
        with torch.no_grad():
            score, index = network(prepare(Image.fromarray(frame))[None])[0].softmax(0).max(0)
        label = timm.data.ImageNetInfo().index_to_description(int(index)).split(",")[0]
        print(f"{ours['label']} {ours['confidence']:.3f} against {label} {score:.3f}")
        good &= ours["label"] == label
    return good


def main(video, folder, count=4):
    frames = read_frames(video, count)
    detects = compare_detector(frames, export(DETECTOR, Path(folder, "detr")))
    classifies = compare_classifier(frames, export(CLASSIFIER, Path(folder, "resnet")))
    sys.exit(None if detects and classifies else "they differ")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
