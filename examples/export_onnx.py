#!/usr/bin/env python3
"""Exports a detector of transformers, or a classifier of timm or transformers, to a model folder.

    export_onnx.py facebook/detr-resnet-50 detr/
    export_onnx.py timm/resnet18.a1_in1k resnet/

Needs the packages torch, onnx, transformers and timm.
"""
# SPDX-License-Identifier: LGPL-2.1-or-later

import argparse
import json
import os
from pathlib import Path

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import timm
import torch
import transformers


class Outputs(torch.nn.Module):  # type: ignore[misc]
    """Gives only the named outputs of a model of transformers."""

    def __init__(self, model: torch.nn.Module, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        result = self.model(pixel_values=pixels)
        return tuple(result[name] for name in self.names)


def export(
    model: torch.nn.Module, outputs: list[str], size: list[int] | None, folder: Path
) -> None:
    """The batch is left open, and so is the size if none is given."""
    picture = {0: "batch"} if size else {0: "batch", 2: "height", 3: "width"}
    torch.onnx.export(
        model.eval(),
        (torch.zeros(2, 3, *(size or (320, 480))),),
        str(folder / "model.onnx"),
        input_names=["pixel_values"],
        output_names=outputs,
        dynamic_axes={"pixel_values": picture} | {name: {0: "batch"} for name in outputs},
        opset_version=17,
        dynamo=False,
    )


def export_timm(name: str, size: list[int] | None, folder: Path) -> None:
    model = timm.create_model(f"hf-hub:{name}", pretrained=True)
    config = model.pretrained_cfg
    labels = config.get("label_names")
    if not labels and (subset := timm.data.infer_imagenet_subset(model)):
        synonyms = map(
            timm.data.ImageNetInfo(subset).index_to_description, range(model.num_classes)
        )
        labels = [text.split(",")[0] for text in synonyms]
    (folder / "config.json").write_text(
        json.dumps({"pretrained_cfg": config, "label_names": labels})
    )
    export(model, ["logits"], size or config["input_size"][1:], folder)


def export_transformers(name: str, size: list[int] | None, folder: Path) -> None:
    config = transformers.AutoConfig.from_pretrained(name)
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    detects = "ObjectDetection" in config.architectures[0]
    loader = getattr(transformers, config.architectures[0])
    outputs = ["logits", "pred_boxes"] if detects else ["logits"]
    config.save_pretrained(folder)
    processor.save_pretrained(folder)

    # A processor that gives two shapes of picture the same size has a fixed one.
    pictures = (torch.zeros(3, 64, width, dtype=torch.uint8) for width in (64, 96))
    square, wide = (processor(one, return_tensors="pt").pixel_values.shape[2:] for one in pictures)
    model = loader.from_pretrained(name, attn_implementation="eager")
    export(
        Outputs(model, outputs), outputs, size or (list(wide) if square == wide else None), folder
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("name", help="the model on the Hugging Face Hub")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--size", type=int, nargs=2, metavar=("HEIGHT", "WIDTH"), help="fix the size"
    )
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    exporter = export_timm if arguments.name.startswith("timm/") else export_transformers
    exporter(arguments.name, arguments.size, arguments.folder)


if __name__ == "__main__":
    main()
