/* Workloads for gpurectfill and gpufontoverlay, each beside its peer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "draw/lettering.h"
#include "workloads.h"

#define PLATE 0xff006000
#define CAPTION "Gate 4, northbound"
/* Of Sans 12, at a width of 1920. */
#define FONT_SCALE 3

/* A peer has its own font, and must have drawn on much the same blocks. */
#define BLOCK 16
#define MIN_OVERLAP 0.6

typedef struct
{
  RefBox box;
  const gchar *label;
  gint percent;
} Detection;

/* Every box moves, and its confidence changes, with each frame. The Python peers have the same. */
static Detection
make_detection (gint frame, gint i)
{
  static const gchar *const labels[] = { "person", "car", "bicycle", "truck", "dog" };

  return (Detection){ { (i * 197 + frame * (1 + i % 7)) % 1700,
                          40 + (i * 89 + frame * (1 + i % 3)) % 800, 60 + i * 37 % 160,
                          60 + i * 53 % 180 },
    labels[i % 5], 50 + (i * 7 + frame) % 50 };
}

static void
attach_detections (GstBuffer *buffer, guint noise_index, gint objects)
{
  GstMeta *old;

  while ((old = gst_buffer_get_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)))
    gst_buffer_remove_meta (buffer, old);
  for (gint i = 0; i < objects; i++) {
    Detection detection = make_detection ((gint) noise_index, i);

    GST_META_FLAG_SET (
        test_add_object (buffer, detection.label, detection.box, detection.percent / 100.0),
        GST_META_FLAG_POOLED);
  }
}

static gboolean
has_changed (const TestImage *before, const TestImage *after, gint left, gint top)
{
  for (gint y = top; y < top + BLOCK; y++) {
    for (gint x = left; x < left + BLOCK; x++) {
      if (*test_image_at (before, 0, x, y) != *test_image_at (after, 0, x, y))
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
check_drawing (BenchJob *job, GBytes *output, const TestImage *expected, GError **error)
{
  if (!bench_job_is_peer (job))
    return bench_check_image (job, output, expected, error);

  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped_bytes (output);
  g_autoptr (TestImage) actual = test_image_unpack (&expected->video, buffer);
  g_autoptr (TestImage) input = bench_check_get_input (job);
  gdouble both = 0, either = 0;

  for (gint y = 0; y + BLOCK <= input->video.height; y += BLOCK) {
    for (gint x = 0; x + BLOCK <= input->video.width; x += BLOCK) {
      gboolean ours = has_changed (input, expected, x, y),
               theirs = has_changed (input, actual, x, y);

      both += ours && theirs;
      either += ours || theirs;
    }
  }
  job->remark = g_strdup_printf ("%.0f%% of the drawn blocks agree", 100 * both / either);
  if (both < MIN_OVERLAP * either)
    g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "unlike the reference: %s", job->remark);
  return both >= MIN_OVERLAP * either;
}

static gboolean
check_labels (BenchJob *job, GBytes *output, GError **error)
{
  g_autoptr (TestImage) expected = bench_check_get_input (job);

  for (gint i = 0; i < job->workload->objects; i++)
    ref_outline (expected, make_detection ((gint) job->input_index, i).box, 2, 0xff00ff00);
  test_image_quantize (expected);
  for (gint i = 0; i < job->workload->objects; i++) {
    Detection detection = make_detection ((gint) job->input_index, i);
    g_autofree gchar *text = g_strdup_printf ("%s 0.%d", detection.label, detection.percent);

    ref_label (expected, text, 8 * FONT_SCALE, detection.box, PLATE);
  }
  return check_drawing (job, output, expected, error);
}

static gboolean
check_clock (BenchJob *job, GBytes *output, GError **error)
{
  g_autoptr (TestImage) expected = bench_check_get_input (job);
  guint milliseconds = job->input_index * 1000 / 30;
  g_autofree gchar *text =
      g_strdup_printf (CAPTION "\n0:00:%02u.%03u", milliseconds / 1000, milliseconds % 1000);
  g_autoptr (PangoLayout) layout = ref_layout_new ("Sans 12", FONT_SCALE, text);

  ref_text_outline (expected, layout, 25, 25, 16 * FONT_SCALE, 0xff000000);
  ref_text (expected, layout, 25, 25, 0xffffffff);
  return check_drawing (job, output, expected, error);
}

/* clang-format off */
#define ON_DEVICE .input = NV12_1080P, .output = NV12_1080P, .source = BENCH_SOURCE_HANDED_OVER
#define STOCK_TEXT " font-desc=\"Sans 12\" halignment=left valignment=top"
/* The source keeps a reference, as a tee does, so the chain must draw on a copy. */
#define SHARED .input = NV12_1080P, .output = NV12_1080P, .source = BENCH_SOURCE_ON_DEVICE

#define OUR_BOXES "gpurectfill ! gpufontoverlay", \
  "gpurectfill mode=outline ! gpufontoverlay background-color=" G_STRINGIFY (PLATE)
#define OUR_CLOCK "gpufontoverlay", "gpufontoverlay template=\"" CAPTION "\n{pts}\""
#define STOCK_CLOCK "textoverlay ! timeoverlay, through the host", \
  "cudadownload ! video/x-raw ! textoverlay text=\"" CAPTION "\"" STOCK_TEXT \
  " ! timeoverlay ypad=85" STOCK_TEXT " ! video/x-raw ! cudaupload", \
  CUDA_VIDEO YUV_FIELDS (NV12, 1920, 1080), .cuda_input = TRUE, .target = 100
#define LABELS(count) ON_DEVICE, .annotate = attach_detections, .objects = (count), \
  .check = check_labels, .contenders = { { OUR_BOXES } }

const BenchWorkload bench_draw_workloads[] = {
  { "labelled-boxes", "100 moving boxes with labels on 1080p NV12, on the device",
    ON_DEVICE, .annotate = attach_detections, .objects = 100, .check = check_labels,
    .contenders = {
      { OUR_BOXES },
      { "OpenCV on the CPU", .measure = bench_measure_opencv_labels, .target = 60 } } },
  { "caption-and-clock", "A caption and a running clock on 1080p NV12, on the device",
    ON_DEVICE, .check = check_clock, .contenders = { { OUR_CLOCK }, { STOCK_CLOCK } } },
  { "cuda-labelled-boxes", "100 moving boxes with labels on a shared frame in CUDAMemory",
    BENCH_FLAG_NOT_QUICK, SHARED, .annotate = attach_detections, .objects = 100, .check = check_labels,
    .contenders = {
      { OUR_BOXES, .cuda_memory = TRUE },
      { "CV-CUDA's osd, on RGBA", .measure = bench_measure_cvcuda_labels, .target = 4,
        .on_request = TRUE } } },
  { "cuda-caption-and-clock", "A caption and a running clock on a shared frame in CUDAMemory",
    BENCH_FLAG_TIMESTAMPS, SHARED, .check = check_clock,
    .contenders = { { OUR_CLOCK, .cuda_memory = TRUE }, { STOCK_CLOCK } } },
  { "scale-labels", "30 moving boxes with labels on 1080p NV12",
    BENCH_FLAG_NOT_QUICK, LABELS (30) },
  { "scale-labels-x10", "300 of them", BENCH_FLAG_NOT_QUICK, LABELS (300), TENFOLD ("scale-labels") },
  { "first-use-draw", "With cold caches, the first frame of caption-and-clock",
    FIRST_USE, ON_DEVICE, .check = check_clock, FIRST_USERS (OUR_CLOCK) },
  { NULL },
};
/* clang-format on */
