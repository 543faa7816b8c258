#!/usr/bin/env python3
"""Holds each YOLO layout to its maker's own export and post-processing, with random weights.

    against_yolo.py [NAME...]

Needs ultralytics, onnx and onnxruntime, and for their layouts the packages yolov5 and yolox. It
uses no network, and tools/test does not run it.
"""
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import functools
import os
import sys
import tempfile
from pathlib import Path

from comparing import corners, find

# isort: split
import numpy as np
import onnx
import onnxruntime
import torch
from PIL import Image

SIDE, OBJECTS, IOU = 320, 25, 0.45
# Of a letterbox's picture.
ROWS = 288


def make_frame(name):
    """The makers halve it, and it is made of pairs, so their rounding changes nothing."""
    stretches = "rtdetr" in name
    noise = np.random.default_rng(1).integers(
        0, 256, (SIDE if stretches else ROWS, SIDE, 3), np.uint8
    )
    return noise.repeat(1 if stretches else 2, 0).repeat(2, 1)


def enliven(network, picture):
    """Fresh weights give every cell the same score. These give a spread on this planar picture."""
    batch = torch.tensor(np.ascontiguousarray(picture, np.float32))[None]
    for module in network.eval().modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.train().momentum = 1
            torch.nn.init.constant_(module.weight, 0.3)
        if isinstance(module, torch.nn.Conv2d) and module.bias is not None:
            torch.nn.init.normal_(module.weight, std=2 * module.weight[0].numel() ** -0.5)
            # YOLO26 gives a box's four distances as they are, and those must be positive.
            gives_box = module.out_channels == 4 and type(network).__name__ != "YOLOX"
            torch.nn.init.normal_(module.bias, 3 if gives_box else 0, 0.1)
    with torch.no_grad():
        network(batch)
    return batch


def choose_threshold(scores):
    """In a wide gap, so that no object is on the edge."""
    best = np.sort(scores)[::-1][: OBJECTS + 1]
    start = len(best) // 2
    gap = start + np.argmax(-np.diff(best[start:]))
    return float(best[gap] + best[gap + 1]) / 2


def with_ultralytics(name, frame, **options):
    import ultralytics

    ultralytics.settings.update(sync=False)
    maker = ultralytics.RTDETR if "rtdetr" in name else ultralytics.YOLO
    model = maker(f"{name}.yaml")
    letterbox = ultralytics.data.augment.LetterBox(SIDE, scale_fill="rtdetr" in name)
    enliven(model.model, letterbox(image=frame).transpose(2, 0, 1) / 255)
    path = model.export(format="onnx", imgsz=SIDE, simplify=False, verbose=False, **options)
    exported = maker(path) if "rtdetr" in name else maker(path, task=model.task)
    predict = functools.partial(
        exported.predict, frame[..., ::-1], iou=IOU, rect=False, imgsz=SIDE, verbose=False
    )

    if model.task == "classify":
        (result,) = predict()
        found = {
            "label": result.names[result.probs.top1],
            "confidence": float(result.probs.top1conf),
        }
        return ["gpuclassify", f"model={path}", "source=frames", "threshold=0"], [found]

    (result,) = predict(conf=0.001)
    threshold = choose_threshold((result.obb if model.task == "obb" else result.boxes).conf.numpy())
    (result,) = predict(conf=threshold)
    boxes, found = result.obb if model.task == "obb" else result.boxes, []
    for i, (score, number) in enumerate(zip(boxes.conf, boxes.cls, strict=True)):
        found.append({"label": result.names[int(number)], "confidence": float(score)})
        if model.task == "obb":
            found[i]["outline"] = boxes.xyxyxyxy[i].numpy()
        else:
            found[i]["corners"] = boxes.xyxy[i].numpy()
        if result.keypoints is not None:
            found[i]["keypoints"] = result.keypoints.data[i].numpy()
        if result.masks is not None:
            found[i]["mask"] = result.masks.data[i].numpy() > 0
    return ["gpudetect", f"model={path}", f"threshold={threshold}"], found


def export(network, batch, path, **metadata):
    torch.onnx.export(network.eval(), (batch,), path, opset_version=17, dynamo=False)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)
    session = onnxruntime.InferenceSession(path)
    return lambda picture: session.run(None, {session.get_inputs()[0].name: picture[None]})[0]


def list_rows(rows, names):
    return [{"corners": row[:4], "confidence": row[4], "label": names[int(row[5])]} for row in rows]


def with_yolov5(frame):
    import yolov5
    from yolov5.models.yolo import Model
    from yolov5.utils.augmentations import letterbox
    from yolov5.utils.general import non_max_suppression, scale_boxes

    network = Model(str(Path(yolov5.__file__).with_name("models") / "yolov5n.yaml"))
    picture = letterbox(frame, SIDE, auto=False)[0].transpose(2, 0, 1) / np.float32(255)
    batch = enliven(network, picture)
    network.model[-1].export, network.model[-1].inplace = True, False
    names = {i: f"class {i}" for i in range(80)}
    run = export(network, batch, "v5.onnx", stride="32", names=str(names))
    output = run(picture)

    def suppress(threshold):
        return non_max_suppression(torch.tensor(output), threshold, IOU)[0]

    threshold = choose_threshold(suppress(0.2)[:, 4].numpy())
    rows = suppress(threshold)
    scale_boxes((SIDE, SIDE), rows[:, :4], frame.shape)
    return ["gpudetect", "model=v5.onnx", f"threshold={threshold}"], list_rows(rows.numpy(), names)


def with_yolox(frame):
    from yolox.data.data_augment import preproc
    from yolox.models import YOLOPAFPN, YOLOX, YOLOXHead
    from yolox.utils import demo_postprocess, postprocess

    network = YOLOX(YOLOPAFPN(0.33, 0.25), YOLOXHead(80, 0.25))
    network.head.decode_in_inference = False
    picture, ratio = preproc(frame[..., ::-1], (SIDE, SIDE))
    batch = enliven(network, picture)
    names = [f"class {i}" for i in range(80)]
    Path("labels.txt").write_text("\n".join(names))
    output = demo_postprocess(export(network, batch, "x.onnx")(picture), (SIDE, SIDE))

    def suppress(threshold):
        rows = postprocess(torch.tensor(output), 80, threshold, IOU)[0].numpy()
        return np.column_stack([rows[:, :4] / ratio, rows[:, 4] * rows[:, 5], rows[:, 6]])

    threshold = choose_threshold(suppress(0.2)[:, 4])
    element = ["gpudetect", "model=x.onnx", "labels=labels.txt", f"threshold={threshold}"]
    return element, list_rows(suppress(threshold), names)


def outline(ours):
    x, y, width, height = ours["box"]
    offsets = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])
    offsets = offsets.real * width / 2 + 1j * offsets.imag * height / 2
    return x + width / 2 + 1j * (y + height / 2) + offsets * np.exp(1j * ours.get("angle", 0))


def paint_mask(ours, shape):
    """In the pixels of the maker's letterbox."""
    x, y, width, height = ours["box"]
    counts = ours["mask"]["counts"]
    cells = np.repeat(np.arange(len(counts)) % 2, counts).reshape(ours["mask"]["size"][::-1]).T
    whole = np.zeros(shape[:2], bool)
    stretched = Image.fromarray(cells.astype(np.uint8)).resize((width, height), Image.NEAREST)
    whole[y : y + height, x : x + width] = stretched
    return np.pad(whole[::2, ::2], [((SIDE - ROWS) // 2,) * 2, (0, 0)])


def measure(ours, theirs, shape):
    """How far apart they are, each as a share of what is allowed."""
    limits = shape[1::-1]
    errors = {"confidence": abs(ours["confidence"] - theirs["confidence"]) / 2e-3}
    # Ours are rounded outwards.
    if "corners" in theirs:
        errors["box"] = (
            np.abs(corners(ours) - np.clip(theirs["corners"], 0, limits * 2)).max() / 1.05
        )
    if "outline" in theirs:
        points = theirs["outline"] @ [1, 1j]
        errors["outline"] = np.abs(outline(ours)[:, None] - points).min(1).max() / 2
    if "keypoints" in theirs:
        mine = np.clip(ours["keypoints"], 0, (*limits, 1))
        errors["keypoints"] = np.abs(mine - theirs["keypoints"]).max() / 0.1
    if "mask" in theirs:
        # A mask's cells lie on the box and not on the model's pixels, so only edges may differ.
        mine, other = paint_mask(ours, shape), theirs["mask"].copy()
        border = (SIDE - ROWS) // 2
        other[:border] = other[-border:] = False
        edges = np.zeros_like(other)
        for shift in np.ndindex(3, 3):
            edges |= np.roll(other, np.subtract(shift, 1), (0, 1)) != other
        errors["mask"] = ((mine != other) & ~edges).sum() / (0.02 * other.sum() + 1)
    return errors


def is_in_view(theirs, shape):
    """The makers keep boxes that lie wholly in the border."""
    if "corners" in theirs:
        points = np.reshape(theirs["corners"], (2, 2))
    elif "outline" in theirs:
        points = np.array([theirs["outline"].min(0), theirs["outline"].max(0)])
    else:
        return True
    return (np.diff(np.clip(points, 0, shape[1::-1]), axis=0) > 0).all()


def compare(name):
    frame = make_frame(name)
    torch.manual_seed(1)
    element, theirs = CASES[name](frame)
    theirs = [one for one in theirs if is_in_view(one, frame.shape)]
    (ours,) = find([frame], *element)
    # Ultralytics drops an object whose mask is empty, and we keep its box.
    if "seg" in name:
        ours = [one for one in ours if "mask" in one]

    worst = {}
    for one in theirs:
        alike = (measure(mine, one, frame.shape) for mine in ours if mine["label"] == one["label"])
        errors = min(alike, key=lambda errors: max(errors.values()), default={"missing": np.inf})
        worst = {key: max(worst.get(key, 0), errors.get(key, 0)) for key in worst | errors}
    good = len(ours) == len(theirs) > 0 and max(worst.values()) <= 1
    shares = ", ".join(f"{key} {share:.2f}" for key, share in worst.items())
    print(
        f"{'ok' if good else 'DIFFERS'} {name}: {len(ours)} objects against {len(theirs)}; {shares}"
    )
    return good


def ultralytics_case(name, **options):
    return functools.partial(with_ultralytics, name, **options)


TASKS = "", "-seg", "-pose", "-obb"
CASES = {
    **{f"yolo11n{task}": ultralytics_case(f"yolo11n{task}") for task in TASKS},
    # Without suppression, these are end-to-end.
    **{f"yolo26n{task}": ultralytics_case(f"yolo26n{task}", nms=False) for task in TASKS},
    "yolov8n-dynamic": ultralytics_case("yolov8n", dynamic=True),
    "yolov8n-p2": ultralytics_case("yolov8n-p2"),
    "yolov10n": ultralytics_case("yolov10n", nms=False),
    "yolo11n-nms": ultralytics_case("yolo11n", nms=True, iou=IOU),
    "yolo11n-cls": ultralytics_case("yolo11n-cls"),
    "yolov8n-rtdetr": ultralytics_case("yolov8n-rtdetr"),
    "yolov5": with_yolov5,
    "yolox": with_yolox,
}


def main(*names):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["YOLO_CONFIG_DIR"] = os.environ["YOLOV5_CONFIG_DIR"] = folder
        results = [compare(name) for name in names or CASES]
    sys.exit(None if all(results) else "they differ")


if __name__ == "__main__":
    main(*sys.argv[1:])
