/* The reference's warp: find each output site in the input, filter there, then convert colour.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "warp-reference.h"

#include <math.h>
#include <string.h>

#include "reference/parts.h"

static RefRect
crop_of (const TestVideo *input, const RefWarp *warp)
{
  return warp->crop.width ? warp->crop : (RefRect){ 0, 0, input->width, input->height };
}

/* From the output to the picture that the lens and the zoom made, in which the input's centre
 * lies at @center. */
static gboolean
undo_matrix (const RefWarp *warp, const double center[2], double p[2])
{
  const double *m = warp->matrix;
  const double *last = warp->n_matrix == 9 ? m + 6 : (const double[]){ 0, 0, 1 };
  double u = p[0], v = p[1];

  if (warp->inverse) {
    double w = last[0] * u + last[1] * v + last[2];
    p[0] = (m[0] * u + m[1] * v + m[2]) / w;
    p[1] = (m[3] * u + m[4] * v + m[5]) / w;
    /* The horizon is the line through the places where the output's two axes vanish. */
    double line[3] = { m[3] * last[1] - last[0] * m[4], last[0] * m[1] - m[0] * last[1],
      m[0] * m[4] - m[3] * m[1] };
    return (line[0] * p[0] + line[1] * p[1] + line[2]) *
        (line[0] * center[0] + line[1] * center[1] + line[2]) >
        0;
  }

  /* Two linear equations in x and y. */
  double a = m[0] - u * last[0], b = m[1] - u * last[1], e = u * last[2] - m[2];
  double c = m[3] - v * last[0], d = m[4] - v * last[1], f = v * last[2] - m[5];
  p[0] = (e * d - b * f) / (a * d - b * c);
  p[1] = (a * f - e * c) / (a * d - b * c);
  return (last[0] * p[0] + last[1] * p[1] + last[2]) *
      (last[0] * center[0] + last[1] * center[1] + last[2]) >
      0;
}

/* How fast the lens moves a point outwards at the angle @theta, in its slowest direction. */
static double
outward_rate (const RefWarp *warp, double theta)
{
  const double *k = warp->distortion;
  double t = theta * theta, r = tan (theta), s = r * r;

  if (warp->fisheye)
    return 1 + t * (3 * k[0] + t * (5 * k[1] + t * (7 * k[2] + t * 9 * k[3])));

  double above = 1 + s * (k[0] + s * (k[1] + s * k[4]));
  double below = 1 + s * (k[5] + s * (k[6] + s * k[7]));
  double rising = 1 + s * (3 * k[0] + s * (5 * k[1] + s * 7 * k[4]));
  double falling = s * (2 * k[5] + s * (4 * k[6] + s * 6 * k[7]));
  return below > 0 ? (rising - above * falling / below) / below - 6 * r * hypot (k[2], k[3]) : -1;
}

/* The radius, in focal lengths, at which that rate first falls to 0. */
static double
turn_of (const RefWarp *warp)
{
  static _Thread_local double known[9] = { -1 }, radius;
  double key[9] = { warp->fisheye }, theta = 0;

  memcpy (key + 1, warp->distortion, sizeof warp->distortion);
  if (memcmp ((char *) key, (char *) known, sizeof key) == 0)
    return radius;
  for (int digit = 3; digit < 13; digit++) {
    double step = pow (10, -digit);
    while (theta + step < G_PI_2 && outward_rate (warp, theta + step) > 0)
      theta += step;
  }
  memcpy (known, key, sizeof key);
  radius = tan (theta);
  return radius;
}

static gboolean
apply_lens (const RefWarp *warp, double p[2])
{
  const double *k = warp->distortion, *camera = warp->camera;
  double x = (p[0] - camera[2]) / camera[0], y = (p[1] - camera[3]) / camera[1];
  double r = sqrt (x * x + y * y), r2 = r * r, r4 = r2 * r2, r6 = r4 * r2;

  if (warp->fisheye) {
    double theta = atan (r), bent = theta, direction = atan2 (y, x);
    for (int i = 0; i < 4; i++)
      bent += k[i] * pow (theta, 3 + 2 * i);
    p[0] = bent * cos (direction);
    p[1] = bent * sin (direction);
  } else {
    double radial =
        (1 + k[0] * r2 + k[1] * r4 + k[4] * r6) / (1 + k[5] * r2 + k[6] * r4 + k[7] * r6);
    p[0] = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x);
    p[1] = y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y;
  }
  for (int i = 0; i < 2; i++)
    p[i] = p[i] * camera[i] + camera[2 + i];
  return r < turn_of (warp) * (1 + warp->slack);
}

static gboolean
apply_effect (double focus, const double center[2], double p[2])
{
  double r = hypot (p[0] - center[0], p[1] - center[1]) / hypot (center[0] + 0.5, center[1] + 0.5);
  double moved = focus > 0 ? tan (r * atan (focus)) / focus : atan (r * focus) / atan (focus);

  for (int i = 0; r > 0 && i < 2; i++)
    p[i] = center[i] + (p[i] - center[i]) * moved / r;
  return r * atan (focus) < G_PI_2;
}

gboolean
ref_warp_position (
    const TestVideo *input, const TestVideo *output, const RefWarp *warp, double point[2])
{
  RefRect crop = crop_of (input, warp);
  double center[2] = { (crop.width - 1) / 2.0, (crop.height - 1) / 2.0 };
  double x = point[0] - (output->width - 1) / 2.0, y = point[1] - (output->height - 1) / 2.0;
  const double *pivot = warp->camera[0] != 0 ? warp->camera + 2 : center;

  if (warp->n_matrix) {
    double zoomed[2];

    for (int i = 0; i < 2; i++)
      zoomed[i] = pivot[i] + (center[i] - pivot[i]) * (warp->zoom != 0 ? warp->zoom : 1);
    if (!undo_matrix (warp, zoomed, point))
      return FALSE;
  } else if (warp->angle != 0) {
    double radians = warp->angle * G_PI / 180;
    point[0] = center[0] + x * cos (radians) - y * sin (radians);
    point[1] = center[1] + x * sin (radians) + y * cos (radians);
  } else {
    point[0] = center[0] + x * crop.width / output->width;
    point[1] = center[1] + y * crop.height / output->height;
  }

  for (int i = 0; warp->zoom != 0 && i < 2; i++)
    point[i] = pivot[i] + (point[i] - pivot[i]) / warp->zoom;
  if (warp->camera[0] != 0 && !apply_lens (warp, point))
    return FALSE;
  if (warp->focus != 0 && !apply_effect (warp->focus, center, point))
    return FALSE;
  point[0] += warp->nudge[0];
  point[1] += warp->nudge[1];
  return fabs (point[0]) < 1e6 && fabs (point[1]) < 1e6;
}

typedef struct
{
  int first, count;
  double weights[4];
} Filter;

static Filter
filter_at (RefMethod method, double position)
{
  if (method == REF_NEAREST)
    return (Filter){ (int) floor (position + 0.5), 1, { 1 } };

  int radius = method == REF_BICUBIC ? 2 : 1;
  Filter filter = { (int) floor (position) - radius + 1, 2 * radius };
  for (int i = 0; i < filter.count; i++) {
    double d = fabs (filter.first + i - position);
    filter.weights[i] = radius == 1 ? 1 - d
        : d < 1                     ? 1.25 * d * d * d - 2.25 * d * d + 1
                                    : -0.75 * (d * d * d - 5 * d * d + 8 * d - 4);
  }
  return filter;
}

typedef struct
{
  const TestImage *input;
  const RefWarp *warp;
  RefRect crop;
  RefColor color;
  gboolean fields;
  /* The border colour in the input's components and the output's, and what the first lacks. */
  double input_border[4], output_border[4], lacking[4];
  /* Whether colours are weighed by alpha, and then ref_weigh()'s two images if the input has any.
   */
  gboolean weighs;
  const TestImage *weighed[2];
} Job;

static int
step_of (const TestVideo *video, int component, int axis)
{
  return component != 1 && component != 2 ? 1 : axis ? video->format->sub_y : video->format->sub_x;
}

static double
site_of (const TestVideo *video, int component, int axis)
{
  int cosited = axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;
  return video->siting & cosited ? 0 : (step_of (video, component, axis) - 1) / 2.0;
}

static gboolean
is_subsampled (const TestVideo *video, int component)
{
  return step_of (video, component, 0) * step_of (video, component, 1) > 1;
}

/* The part of a sample that is picture, along one axis. */
static double
share_of (RefMethod method, double position, int size, gboolean chroma_site)
{
  double beyond_edge = fmax (-0.5 - position, position - (size - 0.5)), share = 0;
  if (chroma_site)
    return method == REF_NEAREST ? beyond_edge <= 0.25 : CLAMP (1 - 2 * beyond_edge, 0, 1);

  Filter filter = filter_at (method, position);
  for (int i = 0; i < filter.count; i++)
    share += filter.first + i >= 0 && filter.first + i < size ? filter.weights[i] : 0;
  return share;
}

/* Taps outside the crop take the border colour, or with @repeat the nearest usable sample. */
static double
filter_plane (const Job *job, int c, const double point[2], int output_row, gboolean repeat)
{
  const TestVideo *video = &job->color.input;
  const int starts[2] = { job->crop.x, job->crop.y };
  const int sizes[2] = { job->crop.width, job->crop.height };
  int low[2], high[2], parity = 0, row_step = 1;
  Filter filters[2];

  for (int axis = 0; axis < 2; axis++) {
    int step = step_of (video, c, axis);
    double position = (point[axis] + starts[axis] - site_of (video, c, axis)) / step;
    low[axis] = starts[axis] / step;
    high[axis] = (starts[axis] + sizes[axis] - 1) / step;
    if (axis == 1 && job->fields) {
      parity = (output_row + job->crop.y) % 2;
      row_step = 2;
      position = (position - parity) / 2;
      low[1] = (low[1] - parity + 1) / 2;
      high[1] = (high[1] - parity) / 2;
    }
    filters[axis] = filter_at (job->warp->method, position);
  }

  double sum = 0;
  for (int j = 0; j < filters[1].count; j++)
    for (int i = 0; i < filters[0].count; i++) {
      int x = filters[0].first + i, y = filters[1].first + j;
      int usable_x = CLAMP (x, low[0], high[0]), usable_y = CLAMP (y, low[1], high[1]);
      double value = *test_image_at (job->input, c, usable_x, usable_y * row_step + parity);
      if (!repeat && (x != usable_x || y != usable_y))
        value = job->input_border[c];
      sum += filters[0].weights[i] * filters[1].weights[j] * value;
    }
  return sum;
}

static double
filter_weighed (const Job *job, int c, const double point[2], int output_row)
{
  double results[2];
  for (int i = 0; i < 2; i++) {
    Job own = *job;
    own.input = job->weighed[i];
    results[i] = filter_plane (&own, c, point, output_row, TRUE);
  }
  return ref_color_unweigh (&job->color, c, results[0], results[1]);
}

/* Converts the picture first, and then blends the border in. */
static void
blend_converted (const Job *job, const double point[2], int y, double share, double result[4])
{
  double values[4] = { 0 }, picture = share;

  for (int c = 0; c < 4 && share > 0; c++)
    if (job->input->planes[c].width)
      values[c] = job->weighed[0] && c != TEST_ALPHA ? filter_weighed (job, c, point, y)
                                                     : filter_plane (job, c, point, y, TRUE);
  ref_color_convert (&job->color, values, result);
  if (job->weighed[0])
    picture *= CLAMP (values[TEST_ALPHA] / test_format_max (job->color.input.format), 0, 1);

  double both = picture + (1 - share) * (job->warp->border >> 24) / 255;
  for (int c = 0; c < 4; c++) {
    double own = job->weighs && c != TEST_ALPHA && both > 0 ? picture / both : share;
    result[c] = own * result[c] + (1 - own) * job->output_border[c];
  }
}

/* All the output's components at a site of component @site. */
static void
make_sample (const Job *job, int site, int x, int y, double result[4])
{
  const TestVideo *from = &job->color.input, *to = &job->color.output;
  gboolean chroma_site = is_subsampled (to, site);
  double point[2] = { fmin (x * step_of (to, site, 0) + site_of (to, site, 0), to->width - 0.5),
    fmin (y * step_of (to, site, 1) + site_of (to, site, 1), to->height - 0.5) };
  double values[4] = { 0 }, share = 0;

  if (ref_warp_position (from, to, job->warp, point))
    share = share_of (job->warp->method, point[0], job->crop.width, chroma_site) *
        share_of (job->warp->method, point[1], job->crop.height, chroma_site);
  if (job->color.converts_light || job->weighs) {
    blend_converted (job, point, y, CLAMP (share, 0, 1), result);
    return;
  }
  for (int c = 0; c < 4; c++) {
    values[c] = job->input_border[c];
    if (share == 0 || !job->input->planes[c].width)
      continue;
    if (chroma_site || job->fields || is_subsampled (from, c))
      values[c] += share * (filter_plane (job, c, point, y, TRUE) - values[c]);
    else
      values[c] = filter_plane (job, c, point, y, FALSE);
  }
  ref_color_convert (&job->color, values, result);
  for (int c = 0; c < 4; c++)
    result[c] += (1 - CLAMP (share, 0, 1)) * job->lacking[c];
}

TestImage *
ref_warp (const TestImage *input, const TestVideo *output, const RefWarp *warp)
{
  const RefParams plain = { .tone_map = warp->tone_map };
  g_autoptr (TestImage) demosaiced =
      input->video.format->family == TEST_BAYER ? ref_demosaic (input) : NULL;
  input = demosaiced ? demosaiced : input;

  TestVideo from = test_video_resolve (&input->video), to = ref_resolve_output (&from, output);
  Job job = { input, warp, crop_of (&from, warp), ref_color (&from, &to, &plain) };
  RefColor to_input = ref_color (&from, &from, &plain);
  to_input.output.transfer = to.transfer;
  to_input.output.primaries = to.primaries;
  job.fields =
      from.interlace && job.crop.height >= MAX (4, 2 * from.format->sub_y) && to.height >= 4;
  ref_color_border (&to_input, warp->border, job.input_border);
  ref_color_border (&job.color, warp->border, job.output_border);
  ref_color_convert (&job.color, job.input_border, job.lacking);
  for (int c = 0; c < 4; c++)
    job.lacking[c] = job.output_border[c] - job.lacking[c];

  gboolean has_alpha = test_format_has_alpha (from.format);
  job.weighs = warp->premultiply && warp->method != REF_NEAREST &&
      (has_alpha || (test_format_has_alpha (to.format) && warp->border >> 24 < 255));
  g_autoptr (TestImage) sums =
      job.weighs && has_alpha ? ref_weigh (input, job.fields, FALSE) : NULL;
  g_autoptr (TestImage) weights = sums ? ref_weigh (input, job.fields, TRUE) : NULL;
  job.weighed[0] = sums;
  job.weighed[1] = weights;

  TestImage *result = test_image_new (&to);
  for (int site = 0; site <= is_subsampled (&to, 1); site++)
    for (int y = 0; y < result->planes[site].height; y++)
      for (int x = 0; x < result->planes[site].width; x++) {
        double values[4];
        make_sample (&job, site, x, y, values);
        for (int c = 0; c < 4; c++)
          if (result->planes[c].width && is_subsampled (&to, c) == site)
            *test_image_at (result, c, x, y) = values[c];
      }
  return result;
}
