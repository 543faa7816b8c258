# PyTorch as a consumer: on its own CUDA stream, at our address, and in step with the producer.
# SPDX-License-Identifier: LGPL-2.1-or-later

import itertools
import os

from python_suite import Gst, Pipeline, Skip, main, noise, np, source

import gstgpu  # isort: skip
from gi.repository import GstGpu

SINK = "appsink name=out sync=false max-buffers=2 enable-last-sample=false"
N_TENSORS = 1000
# About a millisecond, in which the pipeline could write a freed buffer many times over.
DELAY_CYCLES = 2_000_000


def import_torch(cuda=True):
    try:
        import torch
    except ImportError:
        raise Skip("PyTorch is not installed") from None
    if cuda and not torch.cuda.is_available():
        raise Skip("PyTorch has no CUDA device")
    return torch


def test_cpu_tensor(config):
    torch = import_torch(cuda=False)
    picture = noise(6, 8, 3)
    with Pipeline(config, f"{source('RGB', 8, 6)} ! gpunormalize ! {SINK}") as p:
        p.push(picture)
        tensor = torch.from_dlpack(gstgpu.Tensor(p.pull()))
    assert tensor.device.type == "cpu"
    np.testing.assert_allclose(tensor[0].permute(1, 2, 0).numpy(), picture / 255, atol=1e-4)


def decode(config, chain):
    """Yields the clip's samples for ever, each with its pipeline, from one pass after another."""
    clip = os.environ.get("GST_GPU_TEST_CLIP")
    if not clip:
        raise Skip("GST_GPU_TEST_CLIP names no H.264 file")
    if not Gst.ElementFactory.find("nvh264dec"):
        raise Skip("there is no nvh264dec")
    while True:
        description = f'filesrc location="{clip}" ! parsebin ! h264parse ! nvh264dec ! {chain}'
        with Pipeline(config, description) as p:
            while (sample := p.pull()) is not None:
                yield p, sample


def get_device_address(sample):
    """Where the library's own kernels find the buffer."""
    buffer = sample.get_buffer()
    context = GstGpu.memory_get_context(buffer.peek_memory(0))
    worker = GstGpu.Worker.new(context, GstGpu.MemoryMode.AUTO)
    _, info = GstGpu.ImageInfo.from_caps(sample.get_caps())
    image = worker.map(buffer, info, Gst.MapFlags.READ)
    address = image.get_handle()
    worker.drain()
    return address


def test_decoded_tensors(config):
    """Each tensor is read late, after it has been freed, and compared with NumPy's own."""
    torch = import_torch()
    size, step = 96, 4
    crop = f"crop=<0,0,{size * step},{size * step}>"
    chain = f"gpunormalize name=n {crop} width={size} height={size} method=area channels=gray"

    expected = []
    for _, sample in decode(config, f"video/x-raw,format=NV12 ! {SINK}"):
        if expected and sample.get_buffer().pts == expected[0][0]:
            break
        luma = np.from_dlpack(gstgpu.Tensor(sample, 0))[: size * step, : size * step]
        mean = luma.reshape(size, step, size, step).mean(axis=(1, 3))
        expected.append((sample.get_buffer().pts, np.clip((mean - 16) / 219, 0, 1)))

    stream = torch.cuda.Stream()
    results = torch.empty(N_TENSORS, size, size, device="cuda")
    addresses = set()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        samples = itertools.islice(decode(config, f"{chain} ! {SINK}"), N_TENSORS)
        for number, (p, sample) in enumerate(samples):
            tensor = torch.from_dlpack(gstgpu.Tensor(sample))
            assert tensor.is_cuda and tensor.shape == (1, 1, size, size)
            if number % 100 == 50:
                assert tensor.data_ptr() == get_device_address(sample)
            if number % 2:
                torch.cuda._sleep(DELAY_CYCLES)
            results[number].copy_(tensor[0, 0])
            addresses.add(tensor.data_ptr())
            del tensor, sample
            assert p.count("n", "downloads") == p.count("n", "uploads") == 0
    stream.synchronize()

    assert len(addresses) < N_TENSORS / 10, "the buffers were not used again"
    for number, result in enumerate(results.cpu().numpy()):
        wanted = expected[number % len(expected)][1]
        np.testing.assert_allclose(result, wanted, atol=1e-4, err_msg=f"tensor {number}")
    print(f"# {N_TENSORS} right tensors in {len(addresses)} buffers, with no transfer")


def test_decoded_frames(config):
    """NVDEC's own CUDAMemory, against the same frames from its download."""
    torch = import_torch()
    on_host = decode(config, f"video/x-raw,format=NV12 ! {SINK}")
    on_device = decode(config, f"video/x-raw(memory:CUDAMemory),format=NV12 ! {SINK}")
    for (_, plain), (_, cuda) in itertools.islice(zip(on_host, on_device, strict=True), 90):
        for plane in range(2):
            tensor = torch.from_dlpack(gstgpu.Tensor(cuda, plane))
            assert tensor.is_cuda
            assert tensor.cpu().equal(torch.from_dlpack(gstgpu.Tensor(plain, plane)))


def test_streams(config):
    """The consumer waits for a slow producer, and the producer for a slow consumer."""
    torch = import_torch()
    side = 4096
    chain = f"{source('GRAY8', 4, 4)} ! gpunormalize width={side} height={side} method=lanczos"
    for stream in torch.cuda.default_stream(), torch.cuda.Stream():
        corners = []
        with Pipeline(config, f"{chain} data-type=uint8 ! {SINK}") as p, torch.cuda.stream(stream):
            for number in range(40):
                tensor = torch.from_dlpack(gstgpu.Tensor(push_and_pull(p, number), device="cuda"))
                if number >= 20:
                    torch.cuda._sleep(10 * DELAY_CYCLES)
                corners.append(tensor[0, -1, -1, -1].clone())
                del tensor
            kept = torch.from_dlpack(gstgpu.Tensor(push_and_pull(p, 99), device="cuda"))
        stream.synchronize()
        assert [int(corner) for corner in corners] == list(range(40))
        assert bool((kept == 99).all())


def test_copy_on_device(config):
    torch = import_torch()
    with Pipeline(config, f"{source('GRAY8', 4, 4)} ! gpunormalize data-type=uint8 ! {SINK}") as p:
        tensor = gstgpu.Tensor(push_and_pull(p, 7), device="cuda")
    copy = torch.from_dlpack(tensor.__dlpack__(max_version=(1, 0), copy=True))
    copy += 1
    assert copy.is_cuda and bool((copy == 8).all())
    assert bool((torch.from_dlpack(tensor) == 7).all())


def push_and_pull(pipeline, value):
    pipeline.push(np.full((4, 4), value, np.uint8))
    return pipeline.pull()


main(
    [
        (test_cpu_tensor, "*-mapped"),
        (test_decoded_tensors, "cuda-pinned"),
        (test_decoded_frames, "cuda-pinned"),
        (test_streams, "cuda-*"),
        (test_copy_on_device, "cuda-*"),
    ]
)
