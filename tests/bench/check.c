/* Checks a job's output against the tests' float64 reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "check.h"

#include "support/buffer.h"
#include "support/compare.h"

#include <math.h>
#include <string.h>

/* Another frame of noise, or a picture that is one pixel out of place, scores 0 or less. */
#define MIN_CORRELATION 0.5

TestImage *
bench_check_unpack (const TestVideo *video, GBytes *bytes)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped_bytes (bytes);

  return test_image_unpack (video, buffer);
}

static TestVideo
video_from_string (const gchar *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  const gchar *type = gst_structure_get_string (gst_caps_get_structure (caps, 0), "types");
  g_autofree gchar *tensor_format = g_strconcat ("nchw-rgb-", type, NULL);
  TestVideo video = test_video_from_caps (caps, type ? test_format (tensor_format) : NULL);
  const gchar *name = gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry");
  GstVideoColorimetry colorimetry;

  if (name && gst_video_colorimetry_from_string (&colorimetry, name)) {
    video.transfer = colorimetry.transfer;
    video.primaries = colorimetry.primaries;
  }
  return video;
}

TestVideo
bench_check_get_input_video (const BenchJob *job)
{
  return video_from_string (job->workload->input);
}

GBytes *
bench_check_get_input_bytes (const BenchJob *job)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (job->workload->input);
  g_autoptr (GBytes) noise = NULL;
  GstGpuImageInfo info;

  gst_gpu_image_info_from_caps (&info, caps, NULL);
  noise = bench_noise_new_for_image (&info);
  return bench_noise_get_frame (noise, job->input_index);
}

TestImage *
bench_check_get_input (const BenchJob *job)
{
  const TestVideo video = bench_check_get_input_video (job);
  g_autoptr (GBytes) frame = bench_check_get_input_bytes (job);

  return bench_check_unpack (&video, frame);
}

TestVideo
bench_check_get_output_video (const BenchJob *job)
{
  return video_from_string (bench_job_output_caps (job));
}

/* Correlates the steps from each sample to the next, which a letterbox's bars do not affect. */
static gdouble
correlate_detail (const TestImage *a, const TestImage *b)
{
  gdouble aa = 0, ab = 0, bb = 0;

  for (gint c = 0; c < TEST_ALPHA; c++) {
    const TestPlane *plane = &a->planes[c];

    for (gint y = 0; y < plane->height; y++) {
      for (gint x = 1; x < plane->width; x++) {
        const gdouble step_a = *test_image_at (a, c, x, y) - *test_image_at (a, c, x - 1, y);
        const gdouble step_b = *test_image_at (b, c, x, y) - *test_image_at (b, c, x - 1, y);

        aa += step_a * step_a;
        ab += step_a * step_b;
        bb += step_b * step_b;
      }
    }
  }
  return aa * bb > 0 ? ab / sqrt (aa * bb) : 0;
}

static gboolean
check_peer (BenchJob *job, const TestImage *actual, const TestImage *expected, GError **error)
{
  const gdouble correlation = correlate_detail (actual, expected);

  job->remark = g_strdup_printf (
      "correlation %.2f, %.0f dB", correlation, test_image_psnr (actual, expected));
  if (correlation >= MIN_CORRELATION)
    return TRUE;
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "unlike the reference: %s", job->remark);
  return FALSE;
}

gboolean
bench_check_unpacked (
    BenchJob *job, const TestImage *actual, const TestImage *expected, GError **error)
{
  g_autofree gchar *difference = NULL;

  g_clear_pointer (&job->remark, g_free);
  if (bench_job_is_peer (job))
    return check_peer (job, actual, expected, error);

  const gboolean hdr = job->workload->input && strstr (job->workload->input, "bt2100");
  difference = test_image_difference (actual, expected, hdr ? TEST_8_BITS : TEST_CLOSE);
  if (difference)
    g_set_error_literal (error, BENCH_ERROR, BENCH_ERROR_FAILED, difference);
  else
    job->remark = g_strdup ("right");
  return !difference;
}

gboolean
bench_check_image (BenchJob *job, GBytes *output, const TestImage *expected, GError **error)
{
  const gsize size = test_layout_default (&expected->video).size;
  g_autoptr (TestImage) actual = NULL;

  if (g_bytes_get_size (output) != size) {
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED,
        "the output has %" G_GSIZE_FORMAT " bytes, not %" G_GSIZE_FORMAT, g_bytes_get_size (output),
        size);
    return FALSE;
  }
  actual = bench_check_unpack (&expected->video, output);
  return bench_check_unpacked (job, actual, expected, error);
}

gboolean
bench_check_transform (BenchJob *job, GBytes *output, GError **error)
{
  const TestVideo video = bench_check_get_output_video (job);
  g_autoptr (TestImage) input = bench_check_get_input (job);
  g_autoptr (TestImage) expected = ref_transform (input, &video, job->contender->data);

  return bench_check_image (job, output, expected, error);
}
