# Each frame has the number, the time and every luma code that FFmpeg's sequential decode gives it.
# SPDX-License-Identifier: LGPL-2.1-or-later

import random

from suite import Skip, gstgpu, main, require_backend, require_elements  # isort: skip

import clips
import numpy as np

CONFIGS = {
    "nvdec": {"backend": "cuda", "decoder": "nvdec"},
    "cuda": {"backend": "cuda", "decoder": "cpu"},
    "opencl": {"backend": "opencl"},
}


def check(batches, clip, numbers):
    assert [number for batch in batches for number in batch.indices] == list(numbers)
    found = [checksum for batch in batches for checksum in clips.get_checksums(batch, clip.bits)]
    wrong = [n for n, checksum in zip(numbers, found, strict=True) if checksum != clip.checksums[n]]
    assert not wrong, f"frames {wrong} differ"


def test_clip(config, name):
    require_backend(CONFIGS[config]["backend"])
    clip = clips.get(name)
    options = {"channels": "gray", **CONFIGS[config]}
    numbers = range(len(clip.checksums))
    try:
        batches = list(gstgpu.read(clip.path, 25, workers=3, **options))
    except gstgpu.VideoError as error:
        if "GStreamer has no" in str(error) or "there is no NVDEC" in str(error):
            raise Skip(str(error).splitlines()[0][:200]) from None
        raise
    check(batches, clip, numbers)
    check(list(gstgpu.read(clip.path, step=7, **options)), clip, numbers[::7])

    video = gstgpu.Video(clip.path, workers=3, **options)
    assert (len(video), video.width, video.height) == (len(numbers), clip.width, clip.height)
    assert batches[0].shape == (25, 1, clip.height, clip.width)
    np.testing.assert_array_equal(np.concatenate([b.times for b in batches]), video.times)
    assert video.times[0] == 0 and all(np.diff([*video.times, video.duration]) > 0)
    if name == "two-edits.mp4":
        # FFmpeg leaves a gap between them, which the list does not have.
        np.testing.assert_allclose(video.times, np.arange(27) / 30, atol=1e-4)
    elif name not in clips.UNTIMED:
        np.testing.assert_allclose(video.times, clip.times, atol=1e-4)

    chance = random.Random(name)
    for number in [numbers[-1], 0, *chance.sample(numbers, 6)]:
        check([video[number]], clip, [number])
    chosen = chance.choices(numbers, k=20)
    check([video.frames(chosen)], clip, chosen)
    middles = (video.times + np.append(video.times[1:], video.duration)) / 2
    check([video.frames_at([*video.times[chosen], *middles[chosen]])], clip, chosen * 2)


def test_one_decoder(config):
    """Nothing of a file stays in the decoder for the next."""
    require_backend(CONFIGS[config]["backend"])
    if config != "nvdec":
        require_elements("avdec_h264", "avdec_h265")
    names = ["open.mp4", "turned-90.mp4", "b-frames.ts", "open-hevc.ts", "trimmed-open.mp4"]
    names += ["deep-hevc.mkv", "decoding-times.mp4", "open-hevc.mp4", "open-pyramid.mkv"]
    names += ["cropped.mp4", "b-frames.mp4"]
    for step in 1, 5:
        found = {}
        paths = [clips.get(name).path for name in names]
        options = {"channels": "gray", **CONFIGS[config]}
        for batch in gstgpu.read(paths, 1, step, workers=1, **options):
            found.setdefault(batch.paths[0], []).append(batch)
        for clip in map(clips.get, names):
            check(found[clip.path], clip, range(0, len(clip.checksums), step))


def test_containers():
    """One stream may need a parser from one container, and none from another."""
    require_elements("av1dec", "av1parse", "vp9dec")
    for name in "av1.mp4", "av1.ivf", "av1.mp4", "vp9.webm", "vp9.ivf", "vp9.webm":
        clip = clips.get(name)
        batches = gstgpu.read(clip.path, 60, workers=1, decoder="cpu", channels="gray")
        check(list(batches), clip, range(60))


def test_threads():
    """A group's last picture is not lost, however late its thread starts."""
    require_elements("avdec_h264", "avdec_h265", "avdec_mpeg4")
    for name in "open-hevc.ts", "open.ts", "mpeg4.mp4":
        clip = clips.get(name)
        batches = gstgpu.read([clip.path] * 10, 60, workers=1, decoder="cpu", channels="gray")
        check(list(batches), clip, [*range(60)] * 10)


def tests():
    yield "containers", test_containers
    yield "threads", test_threads
    for config in CONFIGS:
        for name in clips.RECIPES:
            yield f"{config}/{name}", test_clip, config, name
        yield f"{config}/one-decoder", test_one_decoder, config


main(tests())
