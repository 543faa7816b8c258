# The gstgpu module and the DLPack export behind it, read with NumPy.
# SPDX-License-Identifier: LGPL-2.1-or-later

import ctypes
import gc
import subprocess
import sys
import threading

from python_suite import Gst, GstGpu, Pipeline, Skip, gi, main, noise, np, raises, source

import gstgpu  # isort: skip

gi.require_version("GstVideo", "1.0")
from gi.repository import GstVideo

SINK = "appsink name=out sync=false enable-last-sample=false"


def read(sample, plane=None):
    return np.from_dlpack(gstgpu.Tensor(sample, plane, device="cpu"))


def wrap(data, caps):
    buffer = Gst.Buffer.new_wrapped(data.tobytes())
    return Gst.Sample.new(buffer, Gst.Caps.from_string(caps), None, None)


def test_tensors(config):
    picture = noise(6, 8, 3)
    planar = picture.transpose(2, 0, 1)
    for properties, expected in [
        ("", (planar / 255).astype(np.float32)),
        ("data-type=float16 layout=nhwc", (picture / 255).astype(np.float16)),
        ("data-type=uint8 channels=bgr", planar[::-1]),
        ("data-type=int8 layout=nhwc", (picture.astype(int) - 128).astype(np.int8)),
    ]:
        with Pipeline(config, f"{source('RGB', 8, 6)} ! gpunormalize {properties} ! {SINK}") as p:
            p.push(picture)
            sample = p.pull()
        home = (2, 0) if config == "cuda-pinned" else (1, 0)
        assert gstgpu.Tensor(sample).__dlpack_device__() == home
        array = read(sample)
        assert (array.dtype, array.shape) == (expected.dtype, (1, *expected.shape))
        np.testing.assert_allclose(array[0], expected, atol=1e-3)
        assert array.ctypes.data == read(sample).ctypes.data, "the export made a copy"


def test_frames(config):
    picture = noise(5, 6, 4)
    for video_format, expected in [
        ("BGR", picture[..., 2::-1]),  # with padded rows
        ("RGBP", picture[..., :3].transpose(2, 0, 1)),
        ("RGBA64_LE", picture.astype(np.uint16) * 257),
    ]:
        chain = f"{source('RGBA', 6, 5)} ! gpuconvert ! video/x-raw,format={video_format} ! {SINK}"
        with Pipeline(config, chain) as p:
            p.push(picture)
            array = read(p.pull())
        assert array.dtype == expected.dtype
        np.testing.assert_array_equal(array, expected)


def test_planes(config):
    data = noise(9, 16)
    buffer = Gst.Buffer.new_wrapped(data.tobytes())
    GstVideo.buffer_add_video_meta_full(
        buffer, 0, GstVideo.VideoFormat.NV12, 7, 5, 2, [0, 96, 0, 0], [16, 16, 0, 0]
    )
    caps = Gst.Caps.from_string("video/x-raw,format=NV12,width=7,height=5")
    sample = Gst.Sample.new(buffer, caps, None, None)
    np.testing.assert_array_equal(read(sample, 0), data[:5, :7])
    np.testing.assert_array_equal(read(sample, 1), data[6:, :8].reshape(3, 4, 2))
    with raises(BufferError, "choose a plane"):
        read(sample)
    with raises(BufferError, "no plane 2"):
        read(sample, 2)


def test_lifetime(config):
    """Arrays stay right while the pool goes round, and after the pipeline has gone."""
    arrays = []
    chain = f"{source('GRAY8', 8, 8)} ! gpunormalize name=n channels=gray data-type=uint8 ! {SINK}"
    with Pipeline(config, chain) as p:
        for number in range(200):
            p.push(noise(8, 8, seed=number))
            array = read(p.pull())
            if number % 20 == 0:
                arrays.append(array)
        assert p.count("n", "allocations") < 60, "freed arrays keep their buffers"
    del p, array
    gc.collect()
    for number, array in enumerate(arrays):
        np.testing.assert_array_equal(array[0, 0], noise(8, 8, seed=20 * number))
    del array
    thread = threading.Thread(target=arrays.clear)
    thread.start()
    thread.join()


def test_capsules(config):
    sample = wrap(noise(24), "other/tensors,types=int16,dimensions=(string)4:3")
    buffer = sample.get_buffer()
    references = buffer.mini_object.refcount

    capsule = gstgpu.Tensor(sample).__dlpack__(max_version=(1, 0), dl_device=(1, 0), copy=False)
    assert buffer.mini_object.refcount == references + 1
    del capsule
    assert buffer.mini_object.refcount == references
    array = read(sample)
    assert (array.shape, array.dtype) == ((1, 1, 3, 4), np.int16)
    assert buffer.mini_object.refcount == references + 1
    del array
    assert buffer.mini_object.refcount == references

    class Copying(gstgpu.Tensor):
        def __dlpack__(self, **_):
            return super().__dlpack__(copy=True)

    copy = np.from_dlpack(Copying(sample))
    assert buffer.mini_object.refcount == references
    np.testing.assert_array_equal(copy, read(sample))

    # NumPy refuses 8-bit floats, and its own error must come through.
    refused = wrap(noise(4), "other/tensors,types=float8,dimensions=(string)4")
    with raises((RuntimeError, BufferError), "dtype"):
        read(refused)


def open_versioned(capsule):
    """The version, the flags and the address of the data, by the offsets that DLPack 1.0 fixes."""
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    start = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    flags = start + 8 + 2 * ctypes.sizeof(ctypes.c_void_p)
    return (
        tuple((ctypes.c_uint32 * 2).from_address(start)),
        ctypes.c_uint64.from_address(flags).value,
        ctypes.c_void_p.from_address(flags + 8).value,
    )


def test_versioned_capsules(config):
    read_only, is_copied = 1, 2
    picture = noise(6, 8, 4)
    chain = f"{source('RGBA', 8, 6)} ! gpunormalize data-type=uint8 layout=nhwc ! {SINK}"
    with Pipeline(config, chain) as p:
        p.push(picture)
        sample = p.pull()
    buffer = sample.get_buffer()
    references = buffer.mini_object.refcount
    expected = picture[..., :3].tobytes()

    lent = gstgpu.Tensor(sample, device="cpu").__dlpack__(max_version=(1, 3))
    assert open_versioned(lent) == ((1, 0), read_only, read(sample).ctypes.data)
    del lent
    copy = gstgpu.Tensor(sample, device="cpu").__dlpack__(max_version=(2, 0), copy=True)
    _, flags, address = open_versioned(copy)
    assert (flags, buffer.mini_object.refcount) == (is_copied, references)
    assert ctypes.string_at(address, len(expected)) == expected
    ctypes.memset(address, 0, len(expected))
    assert read(sample).tobytes() == expected
    for version in None, (0, 8):
        assert '"dltensor"' in repr(gstgpu.Tensor(sample).__dlpack__(max_version=version))


def test_numpy_copy(config):
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        raise Skip("NumPy reads DLPack 1.0 from 2.1 on")
    data = noise(3, 4)
    sample = wrap(data, "video/x-raw,format=GRAY8,width=4,height=3")
    assert not read(sample).flags.writeable
    copy = np.from_dlpack(gstgpu.Tensor(sample), copy=True)
    copy += 1
    np.testing.assert_array_equal(copy, data + 1)
    np.testing.assert_array_equal(read(sample), data)


def test_exit_with_live_arrays(config):
    script = """
import gstgpu, numpy
from gi.repository import Gst
Gst.init([])
caps = Gst.Caps.from_string("other/tensors,types=uint8,dimensions=(string)2:2")
sample = Gst.Sample.new(Gst.Buffer.new_wrapped(bytes(4)), caps, None, None)
numpy.kept = numpy.from_dlpack(gstgpu.Tensor(sample)), gstgpu.Tensor(sample).__dlpack__()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_bad_input(config):
    for caps, words in [
        ("other/tensors,types=float32,dimensions=4:4:3:1", "too short"),
        ("other/tensors,types=float32,dimensions=4:x", "dimensions"),
        ("other/tensors,types=uint8,dimensions=" + ":".join(["2000000000"] * 4), "dimensions"),
        ('other/tensors,types="uint8,uint8",dimensions="2:2,2:2"', "one tensor"),
        ("video/x-raw,format=RGB,width=64,height=64", "too short"),
        ("audio/x-raw,format=S16LE", "format"),
        ("ANY", "fixed caps"),
    ]:
        with raises(BufferError, words):
            read(wrap(noise(16), caps))

    sample = wrap(noise(16), "other/tensors,types=uint8,dimensions=(string)4:4")
    with raises(TypeError, "Gst.Sample"):
        gstgpu.Tensor(None)
    with raises(BufferError, "CUDA"):
        gstgpu.Tensor(sample, device="cuda")
    with raises(BufferError, "device"):
        gstgpu.Tensor(sample).__dlpack__(dl_device=(2, 0))
    with raises(ValueError, "keep-frames"):
        gstgpu.frame(sample)
    with raises(ValueError, "no source"):
        gstgpu.box_to_source(sample, (0, 0, 1, 1))


def test_none_in_arrays(config):
    context = GstGpu.Context.get_default(GstGpu.Device.find(GstGpu.Backend.OPENCL, -1))
    transform = GstGpu.Transform.new(GstGpu.Stream.new(context))
    _, info = GstGpu.ImageInfo.init(GstGpu.Format.from_name("RGB"), 4, 4)
    image, options = GstGpu.Image.new(context, info), GstGpu.TransformOptions.init()
    assert transform.run(options, [GstGpu.TransformInput()], image)
    with raises(gi.repository.GLib.Error, "input 0 is missing"):
        transform.run(options, [None], image)

    buffer, slots = Gst.Buffer.new(), [GstGpu.BatchSlot.init() for _ in range(2)]
    slots[1].pad = 5
    GstGpu.buffer_set_batch_slots(buffer, slots)
    assert GstGpu.buffer_get_batch_slot(buffer, 1)[1].pad == 5
    with raises(gi.repository.GLib.Error, "slot 1 is missing"):
        GstGpu.buffer_set_batch_slots(buffer, [slots[0], None])
    with raises(gi.repository.GLib.Error, "tensor 0 is missing"):
        GstGpu.caps_new_for_tensors([None])


def test_there_and_back(config):
    """A bright square in each of two streams is found in the batch, and boxed on its frame."""
    squares = [(8, 4, 16, 12), (40, 24, 16, 4)]
    chain = f"""gpubatch name=b width=16 height=16 fit=contain method=nearest batch-size=3
        keep-frames=true ! {SINK} {source("GRAY8", 32, 32, "a")} ! b.sink_0
        {source("GRAY8", 64, 32, "z")} ! b.sink_4"""
    pictures = [np.zeros((32, 32), np.uint8), np.zeros((32, 64), np.uint8)]
    with Pipeline(config, chain) as p:
        for name, picture, (x, y, width, height) in zip("az", pictures, squares, strict=True):
            picture[y : y + height, x : x + width] = 255
            p.push(picture, name)
        sample = p.pull()

    slots = gstgpu.slots(sample)
    assert [(slot.valid, slot.pad) for slot in slots] == [(True, 0), (True, 4), (False, None)]
    assert slots[1].matrix == (0.25, 0, 0, 0, 0.25, 4, 0, 0, 1)
    for slot, (x, y, width, height) in enumerate(squares):
        rows, columns = np.nonzero(read(sample)[slot, 0] > 0.5)
        box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        assert gstgpu.box_to_source(sample, box, slot) == (x, y, x + width, y + height)

        frame = gstgpu.frame(sample, [gstgpu.Detection(box, "行人", np.float32(0.5))], slot)
        np.testing.assert_array_equal(read(frame), pictures[slot])
        region = GstVideo.buffer_get_video_region_of_interest_meta_id(frame.get_buffer(), 0)
        assert (region.x, region.y, region.w, region.h) == (x, y, width, height)
        assert gi.repository.GLib.quark_to_string(region.roi_type) == "行人"
    with raises(ValueError, "empty"):
        gstgpu.frame(sample, slot=2)
    with raises(gi.repository.GLib.Error, "detection 0 is missing"):
        GstGpu.buffer_get_frame_with_detections(sample.get_buffer(), 0, [None])


main(
    [(test, "*") for test in (test_tensors, test_frames, test_lifetime, test_there_and_back)]
    + [(test_versioned_capsules, "*"), (test_numpy_copy, "opencl-mapped")]
    + [
        (test, "opencl-mapped")
        for test in (test_planes, test_capsules, test_exit_with_live_arrays, test_bad_input)
    ]
    + [(test_none_in_arrays, "opencl-mapped")]
)
