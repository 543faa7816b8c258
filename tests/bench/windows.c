/* A window of the output begins and ends where an input pixel does. So it is what the reference
 * makes of a window of the input, but for a margin where the filter reaches outside.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "windows.h"

#include "support/buffer.h"

#include <string.h>

#define N_WINDOWS 4
#define MARGINS_IN_A_BAND 4

typedef struct
{
  gint start, size;
} Span;

/* Each array has x, then y. */
typedef struct
{
  Span input[2], output[2];
} Window;

typedef struct
{
  TestVideo input, output;
  gint margins[2]; /* in output pixels */
  Window windows[N_WINDOWS];
  guint n_windows;
} Plan;

typedef enum
{
  WHOLE,
  FIRST,
  LAST,
  ANY,
} Place;

static TestVideo
resized (TestVideo video, gint width, gint height)
{
  video.width = width;
  video.height = height;
  return video;
}

static TestLayout
layout_at (const TestVideo *video, gint width, gint height)
{
  const TestVideo part = resized (*video, width, height);

  return test_layout_default (&part);
}

static gint
get_side (const TestVideo *video, gint axis)
{
  return axis ? video->height : video->width;
}

/* Whether 8 pixels leave no padding in any plane. Chroma of 4:1:1 has some. */
static gboolean
packs_by_8 (const TestVideo *video)
{
  const TestLayout narrow = layout_at (video, 8, 2), wide = layout_at (video, 16, 2);
  gboolean packs = !video->format->group;

  for (gint p = 0; p < test_format_n_planes (video->format); p++)
    packs = packs && 2 * narrow.strides[p] == wide.strides[p];
  return packs;
}

/* How many like parts an axis splits into, each with whole chroma samples and no padding. */
static gint
count_units (const TestVideo *video, gint axis)
{
  const gint unit = axis ? MAX (video->format->sub_y, 2) : packs_by_8 (video) ? 8 : 48;

  return get_side (video, axis) % unit ? 1 : get_side (video, axis) / unit;
}

static void
place_axis (Window *window, const Plan *plan, const RefGeometry *geometry, gint axis, Place place,
    GRand *random)
{
  const gint from = geometry->transposed ? 1 - axis : axis;
  const gint cells = gst_util_greatest_common_divisor (
      count_units (&plan->input, from), count_units (&plan->output, axis));
  const gint in = get_side (&plan->input, from) / cells,
             out = get_side (&plan->output, axis) / cells;
  const gint thickness = MARGINS_IN_A_BAND * plan->margins[axis];
  const gint count = place == WHOLE ? cells : MIN ((thickness + out - 1) / out, cells);
  const gint first = place == ANY ? g_rand_int_range (random, 0, cells - count + 1)
      : place == LAST             ? cells - count
                                  : 0;

  window->output[axis] = (Span){ first * out, count * out };
  window->input[from] =
      (Span){ (geometry->reversed[axis] ? cells - first - count : first) * in, count * in };
}

/* As far as the filter reaches from a chroma sample or a mosaic, and a multiple of 8. */
static gint
find_margin (const Plan *plan, const RefParams *params, gint from, gint axis)
{
  const gint radius = params->method == REF_LANCZOS ? 3 : params->method == REF_BICUBIC ? 2 : 1;
  const gint chroma = MAX (MAX (plan->input.format->sub_x, plan->output.format->sub_x), 2);
  const gint in = get_side (&plan->input, from), out = get_side (&plan->output, axis);

  return GST_ROUND_UP_8 ((radius * chroma + 2) * ((out + in - 1) / in));
}

static gboolean
is_whole (const Window *window, const Plan *plan)
{
  return window->output[0].size == plan->output.width &&
      window->output[1].size == plan->output.height;
}

static Plan
make_plan (const BenchJob *job)
{
  static const Place places[N_WINDOWS][2] = { { FIRST, FIRST }, { LAST, LAST }, { ANY, WHOLE },
    { WHOLE, ANY } };
  g_autoptr (GRand) random =
      g_rand_new_with_seed (g_str_hash (job->workload->name) + job->options->seed);
  const TestVideo input = bench_check_get_input_video (job),
                  output = bench_check_get_output_video (job);
  /* The defaults go by the whole frame's height. */
  Plan plan = { test_video_resolve (&input), ref_resolve_output (&input, &output) };
  const RefGeometry geometry = ref_geometry (&plan.input, &plan.output, job->contender->data);

  for (gint axis = 0; axis < 2; axis++)
    plan.margins[axis] =
        find_margin (&plan, job->contender->data, geometry.transposed ? 1 - axis : axis, axis);
  for (guint i = 0; i < N_WINDOWS; i++) {
    Window *window = &plan.windows[plan.n_windows++];

    for (gint axis = 0; axis < 2; axis++)
      place_axis (window, &plan, &geometry, axis, places[i][axis], random);
    /* Odd sizes cannot be split. */
    if (is_whole (window, &plan)) {
      plan.windows[0] = *window;
      plan.n_windows = 1;
      break;
    }
  }
  return plan;
}

static gboolean
download (
    GByteArray *bytes, GstGpuImage *image, const Span at[2], GstGpuStream *stream, GError **error)
{
  g_autoptr (GstGpuImage) view =
      gst_gpu_image_get_view (image, at[0].start, at[1].start, at[0].size, at[1].size, error);
  const guint offset = bytes->len;
  GstGpuImageInfo layout;

  if (!view ||
      !gst_gpu_image_info_init (
          &layout, gst_gpu_image_get_info (image)->format, at[0].size, at[1].size, error))
    return FALSE;
  g_byte_array_set_size (bytes, offset + layout.size);
  memset (bytes->data + offset, 0, layout.size);
  return gst_gpu_image_download (view, bytes->data + offset, layout.size, &layout, stream, error) &&
      gst_gpu_stream_wait (stream, error);
}

GBytes *
bench_windows_download (
    const BenchJob *job, GstGpuImage *output, GstGpuStream *stream, GError **error)
{
  const Plan plan = make_plan (job);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  for (guint i = 0; i < plan.n_windows && !job->options->no_checks; i++) {
    if (!download (bytes, output, plan.windows[i].output, stream, error))
      return NULL;
  }
  return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
}

static gsize
count_rows (const TestVideo *video, gint plane, gint height)
{
  const TestLayout layout = layout_at (video, video->width, height);
  const gsize end =
      plane + 1 < test_format_n_planes (video->format) ? layout.offsets[plane + 1] : layout.size;

  return (end - layout.offsets[plane]) / layout.strides[plane];
}

static TestImage *
unpack_window (const TestVideo *video, GBytes *frame, const Span at[2])
{
  if (at[0].size == video->width && at[1].size == video->height)
    return bench_check_unpack (video, frame);

  const TestVideo part = resized (*video, at[0].size, at[1].size);
  const TestLayout from = test_layout_default (video), to = test_layout_default (&part);
  const guint8 *source = g_bytes_get_data (frame, NULL);
  guint8 *data = g_malloc (to.size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, to.size);

  for (gint p = 0; p < test_format_n_planes (video->format); p++) {
    const gsize left = at[0].start ? layout_at (video, at[0].start, 2).strides[p] : 0;
    const gsize top = at[1].start ? count_rows (video, p, at[1].start) : 0;
    const gsize rows = count_rows (video, p, part.height);

    for (gsize y = 0; y < rows; y++)
      memcpy (data + to.offsets[p] + y * to.strides[p],
          source + from.offsets[p] + (top + y) * from.strides[p] + left, to.strides[p]);
  }
  return bench_check_unpack (&part, bytes);
}

/* @window without the margin, which it has none of at the edges of the frame. */
static TestImage *
trim (const TestImage *window, const Plan *plan, const Span at[2])
{
  Span kept[2];

  for (gint axis = 0; axis < 2; axis++) {
    const gboolean at_end = at[axis].start + at[axis].size == get_side (&plan->output, axis);

    kept[axis].start = at[axis].start ? plan->margins[axis] : 0;
    kept[axis].size = at[axis].size - kept[axis].start - (at_end ? 0 : plan->margins[axis]);
  }

  const TestVideo video = resized (window->video, kept[0].size, kept[1].size);
  const TestVideo corner = resized (window->video, kept[0].start, kept[1].start);
  TestImage *image = test_image_new (&video);

  for (gint c = 0; c < 4; c++) {
    image->planes[c].span = window->planes[c].span;
    for (gint y = 0; y < image->planes[c].height; y++)
      memcpy (test_image_at (image, c, 0, y),
          test_image_at (window, c, test_video_component_width (&corner, c),
              test_video_component_height (&corner, c) + y),
          image->planes[c].width * sizeof (gdouble));
  }
  return image;
}

gboolean
bench_check_windows (BenchJob *job, GBytes *output, GError **error)
{
  const Plan plan = make_plan (job);
  g_autoptr (GBytes) frame = bench_check_get_input_bytes (job);
  gsize offset = 0;

  for (guint i = 0; i < plan.n_windows; i++) {
    const Span *at = plan.windows[i].output;
    const TestVideo video = resized (plan.output, at[0].size, at[1].size);
    const gsize size = test_layout_default (&video).size;
    g_autoptr (GBytes) bytes = g_bytes_new_from_bytes (output, offset, size);
    g_autoptr (TestImage) input = unpack_window (&plan.input, frame, plan.windows[i].input);
    g_autoptr (TestImage) made = bench_check_unpack (&video, bytes);
    g_autoptr (TestImage) reference = ref_transform (input, &video, job->contender->data);
    g_autoptr (TestImage) actual = trim (made, &plan, at);
    g_autoptr (TestImage) expected = trim (reference, &plan, at);

    /* A corner is too small to tell how alike a peer's noise is. */
    const gboolean is_band = at[0].size == plan.output.width || at[1].size == plan.output.height;

    offset += size;
    if ((is_band || !bench_job_is_peer (job)) &&
        !bench_check_unpacked (job, actual, expected, error)) {
      g_prefix_error (error, "in the window at (%d,%d): ", at[0].start, at[1].start);
      return FALSE;
    }
  }
  return TRUE;
}
