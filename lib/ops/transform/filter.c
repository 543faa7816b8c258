/* Filter weights along one axis: Pillow's with antialiasing, OpenCV's without.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "filter.h"

#include <math.h>

/* Below this a weight is the rounding error of an exact 0, and its tap is left out. */
#define NEGLIGIBLE 1e-11

/* Where one output sample lies among the input's, whose sample k covers k to k + 1. */
typedef struct
{
  gdouble position;
  /* The sample that holds the position, found exactly. */
  gint nearest;
  /* Input samples for each output sample. */
  gdouble ratio;
  /* The usable samples. */
  gint first;
  gint last;
  /* The field that they are in, or 0. */
  gint parity;
} Site;

static gint64
divide_down (gint64 numerator, gint64 denominator)
{
  return numerator / denominator - (numerator % denominator < 0);
}

/* The rows of `range` that have `parity`, counted within their field. */
static GstGpuRange
get_field (GstGpuRange range, gint parity)
{
  gint start = (gint) divide_down (range.start - parity + 1, 2);

  return (
      GstGpuRange){ start, (gint) divide_down (range.start + range.size - parity + 1, 2) - start };
}

static Site
locate (const GstGpuAxisFilter *filter, gint sample)
{
  GstGpuRange crop = filter->crop, picture = filter->picture;
  gint input_length = filter->input_length, input_step = 1 << filter->input.sub;
  Site site = { 0 };

  if (filter->fields) {
    /* Each field of the picture comes from the one that it would copy if nothing were scaled. */
    gint row = (sample - picture.start) & 1;

    site.parity = (crop.start + (filter->flip ? picture.size - 1 - row : row)) & 1;
    picture = get_field (picture, sample & 1);
    crop = get_field (crop, site.parity);
    input_length = get_field ((GstGpuRange){ 0, input_length }, site.parity).size;
    sample /= 2;
  }

  gint64 halves = (2 * sample << filter->output.sub) + gst_gpu_siting_get_phase (filter->output) -
      2 * picture.start;
  if (filter->flip)
    halves = 2 * picture.size - halves;
  gint64 numerator = halves * crop.size +
      (gint64) (2 * crop.start - gst_gpu_siting_get_phase (filter->input) + input_step) *
          picture.size;
  gint64 denominator = (gint64) 2 * input_step * picture.size;

  site.position = (gdouble) numerator / (gdouble) denominator;
  site.ratio = (gdouble) (crop.size << filter->output.sub) / ((gdouble) input_step * picture.size);
  site.last = MIN ((crop.start + crop.size - 1) / input_step, input_length - 1);
  site.first = MIN (crop.start / input_step, site.last);
  site.nearest = (gint) CLAMP (divide_down (numerator, denominator), site.first, site.last);
  return site;
}

static gdouble
cubic (gdouble x, gdouble a)
{
  if (x < 1)
    return ((a + 2) * x - (a + 3)) * x * x + 1;
  return a * (x - 1) * (x - 2) * (x - 2);
}

static gdouble
sinc (gdouble x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

gint
gst_gpu_get_radius (GstGpuMethod method, gboolean antialias)
{
  if (method == GST_GPU_METHOD_LANCZOS)
    return antialias ? 3 : 4;
  return method == GST_GPU_METHOD_BICUBIC ? 2 : 1;
}

static gdouble
get_widening (const GstGpuAxisFilter *filter, const Site *site)
{
  return filter->antialias || filter->method == GST_GPU_METHOD_AREA ? MAX (site->ratio, 1) : 1;
}

static gdouble
get_weight (const GstGpuAxisFilter *filter, const Site *site, gint sample)
{
  gdouble x = fabs (sample + 0.5 - site->position) / get_widening (filter, site);
  gdouble radius = gst_gpu_get_radius (filter->method, filter->antialias);

  if (x >= radius)
    return 0;
  switch (filter->method) {
    case GST_GPU_METHOD_BILINEAR:
      return 1 - x;
    case GST_GPU_METHOD_BICUBIC:
      return cubic (x, filter->antialias ? -0.5 : -0.75);
    case GST_GPU_METHOD_LANCZOS:
      return sinc (x) * sinc (x / radius);
    case GST_GPU_METHOD_AREA:
      return MAX (MIN (sample + 1, site->position + site->ratio / 2) -
              MAX (sample, site->position - site->ratio / 2),
          0);
    default:
      return sample == site->nearest;
  }
}

/* Appends one output sample's weights, and returns the input samples that they are for. */
static GpuSpan
append_taps (const GstGpuAxisFilter *filter, const Site *site, GArray *weights)
{
  gboolean repeat_edges = !filter->antialias && filter->method != GST_GPU_METHOD_AREA;
  gdouble reach = filter->method == GST_GPU_METHOD_NEAREST
      ? 1
      : gst_gpu_get_radius (filter->method, filter->antialias) * get_widening (filter, site);
  gint from = (gint) floor (site->position - reach), to = (gint) floor (site->position + reach);
  gint first = CLAMP (from, site->first, site->last), last = CLAMP (to, site->first, site->last);
  guint start = weights->len;
  gdouble sum = 0;

  g_array_set_size (weights, start + last - first + 1);
  gdouble *taps = &g_array_index (weights, gdouble, start);
  for (gint k = from; k <= to; k++) {
    if (repeat_edges || (k >= site->first && k <= site->last)) {
      gdouble weight = get_weight (filter, site, k);

      taps[CLAMP (k, first, last) - first] += weight;
      sum += weight;
    }
  }

  GpuSpan span = { site->nearest, 1 };
  if (fabs (sum) < NEGLIGIBLE) {
    taps[0] = 1;
  } else {
    gint skipped = 0;

    span.count = last - first + 1;
    while (span.count > 1 && fabs (taps[span.count - 1]) < NEGLIGIBLE)
      span.count--;
    for (; span.count > 1 && fabs (taps[skipped]) < NEGLIGIBLE; skipped++)
      span.count--;
    span.first = first + skipped;
    for (gint t = 0; t < span.count; t++)
      taps[t] = taps[skipped + t] / sum;
  }
  g_array_set_size (weights, start + span.count);
  return span;
}

gint
gst_gpu_words_append (GArray *words, gsize size)
{
  guint index = GST_ROUND_UP_4 (words->len);

  g_array_set_size (words, index + size / sizeof (gint32));
  return (gint) index;
}

GstGpuFilterTable
gst_gpu_axis_filter_write (const GstGpuAxisFilter *filter, GArray *words)
{
  g_autoptr (GArray) weights = g_array_new (FALSE, TRUE, sizeof (gdouble));
  gint length = filter->samples.size, tap_step = filter->fields ? 2 : 1;
  gint first = G_MAXINT, end = 0;
  GstGpuFilterTable table = { .axis = { .length = length, .tap_step = tap_step } };

  table.axis.spans = gst_gpu_words_append (words, length * sizeof (GpuSpan));
  for (gint i = 0; i < length; i++) {
    Site site = locate (filter, filter->samples.start + (filter->flip ? length - 1 - i : i));
    GpuSpan span = append_taps (filter, &site, weights);

    span.first = span.first * tap_step + site.parity;
    GST_GPU_WORDS_AT (words, GpuSpan, table.axis.spans)[i] = span;
    table.most_taps = MAX (table.most_taps, span.count);
    first = MIN (first, span.first);
    end = MAX (end, span.first + (span.count - 1) * tap_step + 1);
  }
  table.reach = (GstGpuRange){ first, end - first };

  table.axis.weights = gst_gpu_words_append (
      words, (gsize) length * GST_ROUND_UP_4 (table.most_taps) * sizeof (gfloat));
  const GpuSpan *spans = GST_GPU_WORDS_AT (words, GpuSpan, table.axis.spans);
  gfloat *out = GST_GPU_WORDS_AT (words, gfloat, table.axis.weights);
  guint next = 0;
  for (gint i = 0; i < length; i++) {
    for (gint t = 0; t < spans[i].count; t++)
      out[4 * (t / 4 * length + i) + t % 4] = (gfloat) g_array_index (weights, gdouble, next++);
  }
  return table;
}
