# The manual's launch line from a file to masked video, and examples/cameras.py on real RTSP.
# SPDX-License-Identifier: LGPL-2.1-or-later

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from python_suite import PATIENCE, Gst, Pipeline, Skip, gi, main, np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
MAKE_MODELS = os.path.abspath(sys.argv[1])
ENCODER = "x264enc pass=quant quantizer=4"
RED, BLUE, BLACK = (0x70, 0, 0), (0, 0, 0x70), (0, 0, 0)


@contextlib.contextmanager
def models(config):
    """A folder with a model that finds the one bright thing in a picture, and calls it `light`."""
    for element in ("x264enc", "avdec_h264", "rtspsrc", "mp4mux"):
        if not Gst.ElementFactory.find(element):
            raise Skip(f"there is no {element}")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([MAKE_MODELS, folder], check=True)
        try:
            play(config, f"videotestsrc pattern=black ! gpudetect model={folder}/finder.onnx", 1)
        except AssertionError as error:
            if "no libonnxruntime" in str(error) and not os.getenv("GST_GPU_ONNXRUNTIME"):
                raise Skip("ONNX Runtime is not installed") from None
            raise
        yield Path(folder)


def play(config, description, count):
    """The bytes of so many frames."""
    with Pipeline(config, f"{description} ! appsink name=out sync=false max-buffers=2") as pipeline:
        buffers = (pipeline.pull().get_buffer() for _ in range(count))
        return [np.frombuffer(each.extract_dup(0, each.get_size()), np.uint8) for each in buffers]


def run_to_end(description):
    pipeline = Gst.parse_launch(description)
    pipeline.set_state(Gst.State.PLAYING)
    ending = Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.get_bus().timed_pop_filtered(PATIENCE * Gst.SECOND, ending)
    pipeline.set_state(Gst.State.NULL)
    assert message and message.type == Gst.MessageType.EOS, message and message.parse_error()


def read_log(path):
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def test_launch_line(config):
    """A striped light walks, and then stands. Its stripes must not show."""
    places = [20 + 3 * min(frame, 40) for frame in range(60)]
    frames = np.full((len(places), 256, 256), 16, np.uint8)
    for frame, x in zip(frames, places, strict=True):
        frame[100:180, x : x + 80] = np.tile([235, 235, 170, 170], 20)

    manual = (ROOT / "docs/models.md").read_text().replace("\\\n", "")
    line = re.search(r"^gst-launch-1.0 (.* gputrack .*)", manual, re.M)[1]
    with models(config) as folder:
        frames.tofile(folder / "street.raw")
        run_to_end(
            f"filesrc location={folder}/street.raw ! rawvideoparse format=gray8 width=256 "
            "height=256 ! videoconvert ! video/x-raw,format=I420 ! "
            f"{ENCODER} ! mp4mux ! filesink location={folder}/street.mp4"
        )
        line = line.replace("location=", f"location={folder}/").replace("=person", "=light")
        line = line.replace("detr/", f"{folder}/finder.onnx backend={config.split('-')[0]}")
        run_to_end(line.replace("x264enc", ENCODER))
        log = read_log(folder / "street.jsonl")
        grey = "decodebin ! videoconvert ! video/x-raw,format=GRAY8"
        source, shown = (
            play(config, f"filesrc location={folder}/{name} ! {grey}", len(places))
            for name in ("street.mp4", "out.mp4")
        )

    assert [entry["frame"] for entry in log] == list(range(len(places)))
    for frame, x in enumerate(places):
        (light,) = log[frame]["objects"]
        assert light.get("track") == (1 if frame >= 5 else None), (frame, light)
        # The model sees pixels of 4 by 4. A box that was only repeated would lag by up to 12.
        assert not 20 <= frame <= 40 or abs(light["box"][0] - x) <= 5, (frame, light)
        before, after = (
            abs(np.diff(picture.reshape(256, 256)[140, x : x + 80 : 2].astype(int))) > 50
            for picture in (source[frame], shown[frame])
        )
        # The outline makes a few steps. Before the second look nothing is known of its motion.
        assert before.sum() > 35 and after.sum() <= (4 if frame >= 5 else 8), (frame, after)


@contextlib.contextmanager
def started(script, *arguments, **options):
    command = [sys.executable, script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def start_camera(stack, color, port=0):
    server = stack.enter_context(
        started(HERE / "rtsp_camera.py", port, f"0xff{bytes(color).hex()}")
    )
    return server, int(server.stdout.readline())


class Watcher(threading.Thread):
    """Keeps the wall's last picture, of two tiles."""

    def __init__(self, program, errors):
        super().__init__(daemon=True)
        self.program, self.errors, self.picture = program, errors, None
        self.start()

    def run(self):
        while len(data := self.program.stdout.read(320 * 120 * 3)) == 320 * 120 * 3:
            self.picture = np.frombuffer(data, np.uint8).reshape(120, 2, 160, 3)

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.program.poll() is None, self.errors.read_text()
            assert time.monotonic() < deadline, self.errors.read_text()
            time.sleep(0.05)

    def expect(self, *colors):
        self.wait_for(
            lambda: (
                self.picture is not None
                and np.allclose(np.median(self.picture, axis=(0, 2)), colors, atol=20)
            )
        )

    def expect_new_tracks(self, *logs):
        """Each log gets a line more, with a tracked object."""
        for log, count in [(log, len(read_log(log))) for log in logs]:
            self.wait_for(lambda log=log, count=count: list_tracks(read_log(log)[count:]))


def list_tracks(lines):
    return [each["track"] for line in lines for each in line["objects"] if "track" in each]


def test_cameras(config):
    try:
        gi.require_version("GstRtspServer", "1.0")
    except ValueError as error:
        raise Skip(error) from None

    with models(config) as folder, contextlib.ExitStack() as stack:
        errors, logs = folder / "errors", [folder / f"camera-{n}.jsonl" for n in (1, 2)]
        (red, red_port), (blue, blue_port) = start_camera(stack, RED), start_camera(stack, BLUE)
        # The second is down from the start.
        blue.kill()
        blue.wait()
        program = stack.enter_context(
            started(
                ROOT / "examples/cameras.py",
                *(f"rtspt://user:secret@127.0.0.1:{port}/main" for port in (red_port, blue_port)),
                f"--model={folder}/finder.onnx",
                f"--log={folder}",
                "--interval=2",
                "--timeout=6",
                "--caps=video/x-raw,format=RGB,width=320,height=120,framerate=5/1",
                "--sink=fdsink",
                stderr=stack.enter_context(errors.open("w")),
                env=os.environ | {"GST_GPU_BACKEND": config.split("-")[0]},
            )
        )
        wall = Watcher(program, errors)
        wall.expect(RED, BLACK)
        blue, _ = start_camera(stack, BLUE, blue_port)
        wall.expect(RED, BLUE)
        wall.expect_new_tracks(*logs)

        # One dies, and the other stalls with its connection open.
        red.kill()
        red.wait()
        wall.expect_new_tracks(logs[1])
        blue.send_signal(signal.SIGSTOP)
        wall.expect(BLACK, BLACK)
        wall.wait_for(lambda: "camera-2 is down: no frame has come" in errors.read_text())
        before = [read_log(log) for log in logs]

        start_camera(stack, BLUE, red_port)
        blue.send_signal(signal.SIGCONT)
        wall.expect(BLUE, BLUE)
        wall.expect_new_tracks(*logs)
        program.terminate()
        assert program.wait(PATIENCE) == 0, errors.read_text()

        assert not re.search("secret|Traceback|CRITICAL", errors.read_text()), errors.read_text()
        for log, earlier in zip(logs, before, strict=True):
            lines = read_log(log)
            times = [line["pts"] for line in lines]
            assert lines[: len(earlier)] == earlier and times == sorted(times)
            assert list_tracks(lines)[-1] > max(list_tracks(earlier))


def test_cameras_with_no_model(config):
    with models(config) as folder:
        result = subprocess.run(
            [
                sys.executable,
                ROOT / "examples/cameras.py",
                "--model=none.onnx",
                "--sink=fakesink",
                (folder / "none.mp4").as_uri(),
            ],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
    assert result.returncode == 1 and "none.onnx" in result.stderr, result.stderr
    assert "Traceback" not in result.stderr, result.stderr


main([(test, "*-pinned") for test in (test_launch_line, test_cameras, test_cameras_with_no_model)])
