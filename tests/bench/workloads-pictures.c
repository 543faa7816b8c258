/* Workloads for gpudeinterlace, gpudenormalize and gpucolormap.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/format.h"
#include "workloads.h"

/* Each input gives two pictures, and each of those is made from five fields. */
static gboolean
measure_fields (BenchJob *job, GError **error)
{
  if (!bench_measure_pipeline (job, error))
    return FALSE;
  job->value /= 2;
  job->low /= 2;
  job->high /= 2;
  job->cpu_time /= 2;
  job->push_time /= 2;
  job->bytes_in = job->bytes_in * 5 / 2;
  return TRUE;
}

/* The input that was pushed so many frames before the last. */
static TestImage *
get_earlier_input (const BenchJob *job, guint frames)
{
  const guint count = bench_noise_count_frames (job, job->bytes_out);
  BenchJob earlier = *job;

  earlier.input_index = (job->input_index + count - frames) % count;
  return bench_check_get_input (&earlier);
}

static gboolean
check_fields (BenchJob *job, GBytes *output, GError **error)
{
  g_autoptr (TestImage) previous = get_earlier_input (job, 2);
  g_autoptr (TestImage) frame = get_earlier_input (job, 1);
  g_autoptr (TestImage) next = get_earlier_input (job, 0);
  g_autoptr (TestImage) expected = ref_deinterlace (previous, frame, next, TRUE, 1);

  return bench_check_image (job, output, expected, error);
}

static gboolean
check_denormalize (BenchJob *job, GBytes *output, GError **error)
{
  const TestVideo video = bench_check_get_output_video (job);
  g_autoptr (TestImage) input = bench_check_get_input (job);
  g_autoptr (TestImage) expected = ref_denormalize (input, &video, job->contender->data);

  return bench_check_image (job, output, expected, error);
}

static gboolean
check_colormap (BenchJob *job, GBytes *output, GError **error)
{
  const TestVideo video = bench_check_get_output_video (job);
  g_autoptr (TestImage) input = bench_check_get_input (job);
  guint32 grays[256];

  for (guint32 i = 0; i < G_N_ELEMENTS (grays); i++)
    grays[i] = i * 0x010101;

  g_autoptr (TestImage) rgb = ref_colormap (input, grays, &(RefParams){ 0 });
  g_autoptr (TestImage) expected = ref_transform (rgb, &video, NULL);
  return bench_check_image (job, output, expected, error);
}

/* clang-format off */
#define NV12_1080I NV12_1080P ",interlace-mode=interleaved,field-order=top-field-first"
#define NV12_1080P60 VIDEO ",format=NV12,width=1920,height=1080,pixel-aspect-ratio=1/1," \
  "framerate=60/1,colorimetry=bt709,chroma-site=mpeg2,interlace-mode=progressive"
#define FIELDS .input = NV12_1080I, .output = NV12_1080P60, .check = check_fields, \
  .over_limit_at_most = 5
#define OUR_FIELDS "gpudeinterlace", "gpudeinterlace", .measure = measure_fields

static const RefParams standardized = { .mean = { 3, { 0.485, 0.456, 0.406 } },
  .std = { 3, { 0.229, 0.224, 0.225 } } };
#define OUR_DENORMALIZE "gpudenormalize", \
  "gpudenormalize mean=\"<0.485,0.456,0.406>\" std=\"<0.229,0.224,0.225>\"", .data = &standardized

/* Every map is a table of the same size, and the reference knows this one. */
#define OUR_COLORMAP "gpucolormap", "gpucolormap colormap=gray"
#define DEPTH_1080P VIDEO RGB_FIELDS (GRAY16_LE, 1920, 1080)

const BenchWorkload bench_picture_workloads[] = {
  { "deinterlace", "1080i NV12 to 1080p, adaptive, a field, on the device",
    FIELDS, .contenders = { { OUR_FIELDS } } },
  { "cuda-deinterlace", "The same in CUDAMemory",
    BENCH_FLAG_NOT_QUICK, FIELDS, .contenders = { { OUR_FIELDS, .cuda_memory = TRUE } } },
  { "denormalize", "A 640x640 float32 tensor to NV12, on the device",
    .input = DETECTOR_TENSOR, .output = VIDEO YUV_FIELDS (NV12, 640, 640),
    .check = check_denormalize, .contenders = { { OUR_DENORMALIZE } } },
  { "denormalize-1080p", "The same, enlarged to 1080p",
    BENCH_FLAG_NOT_QUICK, .input = DETECTOR_TENSOR, .output = NV12_1080P,
    .check = check_denormalize, .contenders = { { OUR_DENORMALIZE } } },
  { "colormap", "1080p 16-bit grey to RGBA over its own range, on the device",
    .input = DEPTH_1080P, .output = VIDEO RGB_FIELDS (RGBA, 1920, 1080), .check = check_colormap,
    .contenders = { { OUR_COLORMAP } } },
  { "colormap-to-nv12", "The same, to NV12",
    BENCH_FLAG_NOT_QUICK, .input = DEPTH_1080P, .output = NV12_1080P, .check = check_colormap,
    .contenders = { { OUR_COLORMAP } } },
  { NULL },
};
/* clang-format on */
