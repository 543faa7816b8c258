/* The reference's whole transform: resample each component to each site, then convert colour.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>

#include "parts.h"

/* The rows first_row, first_row + row_step, ... of every plane: a frame or one of its fields. */
typedef struct
{
  const TestImage *image;
  int first_row, row_step;
} View;

typedef struct
{
  View input, output;
  RefGeometry geometry; /* in the views' rows */
  RefRect picture;      /* in the frame's rows */
  gboolean keeps_size;
  const RefParams *params;
  const RefColor *color;
} Job;

static int
view_size (const View *view, int component, int axis)
{
  const TestPlane *plane = &view->image->planes[component];
  if (axis == 0)
    return plane->width;
  return (plane->height - view->first_row + view->row_step - 1) / view->row_step;
}

static double *
view_at (const View *view, int component, int x, int y)
{
  return test_image_at (view->image, component, x, view->first_row + y * view->row_step);
}

static gboolean
is_subsampled (const TestFormat *format, int component)
{
  return (component == 1 || component == 2) && format->sub_x * format->sub_y > 1;
}

static RefGrid
grid_of (const TestVideo *video, int component, int axis)
{
  int step = axis ? video->format->sub_y : video->format->sub_x;
  if (!is_subsampled (video->format, component) || step == 1)
    return (RefGrid){ 1, 1 };
  gboolean cosited =
      video->siting & (axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED);
  return (RefGrid){ step, cosited ? 1 : step };
}

/* The way of input component @from to the sites of output component @to, along an input axis. */
static RefAxis
plan_axis (const Job *job, int from, int to, int input_axis)
{
  const RefRect *crop = &job->geometry.crop, *picture = &job->geometry.picture;
  const RefColor *color = job->color;
  int output_axis = job->geometry.transposed ? 1 - input_axis : input_axis;
  RefAxis axis = {
    .crop_start = input_axis ? crop->y : crop->x,
    .crop_size = input_axis ? crop->height : crop->width,
    .picture_start = output_axis ? picture->y : picture->x,
    .picture_size = output_axis ? picture->height : picture->width,
    .reversed = job->geometry.reversed[output_axis],
    .from = grid_of (&color->input, from, input_axis),
    .to = grid_of (&color->output, to, output_axis),
    .n_samples = view_size (&job->input, from, input_axis),
    .method = job->params->method,
    .antialias = !job->params->no_antialias,
  };
  if (job->keeps_size) {
    gboolean chroma =
        is_subsampled (color->input.format, from) || is_subsampled (color->output.format, to);
    axis.method = chroma ? REF_BILINEAR : REF_NEAREST;
    axis.antialias = TRUE;
  }
  return axis;
}

/* A sample with no weight is not read, since it may be NaN. */
static double
weigh (const RefTaps *taps, const double *samples, gsize stride)
{
  double sum = 0;
  for (int i = 0; i < taps->count; i++)
    if (taps->weights[i] != 0)
      sum += taps->weights[i] * samples[(taps->first + i) * stride];
  return sum;
}

/* Input component @from at each site of output component @to, row by row. */
static double *
resample (const Job *job, int from, int to)
{
  gboolean transposed = job->geometry.transposed;
  gsize columns = view_size (&job->output, to, transposed);
  gsize rows = view_size (&job->output, to, !transposed);
  RefAxis across = plan_axis (job, from, to, 0), down = plan_axis (job, from, to, 1);

  g_autofree double *narrow = g_new (double, columns *down.n_samples);
  for (gsize x = 0; x < columns; x++) {
    RefTaps taps = ref_taps (&across, (int) x);
    for (int y = 0; y < down.n_samples; y++)
      narrow[y * columns + x] = weigh (&taps, view_at (&job->input, from, 0, y), 1);
    g_free (taps.weights);
  }

  double *result = g_new (double, columns *rows);
  for (gsize y = 0; y < rows; y++) {
    RefTaps taps = ref_taps (&down, (int) y);
    for (gsize x = 0; x < columns; x++)
      result[transposed ? x * rows + y : y * columns + x] = weigh (&taps, narrow + x, columns);
    g_free (taps.weights);
  }
  return result;
}

static double *
resample_weighed (const Job *job, int from, int to)
{
  double *results[2];
  for (int i = 0; i < 2; i++) {
    g_autoptr (TestImage) image = ref_weigh (job->input.image, job->input.row_step > 1, i);
    Job own = *job;
    own.input.image = image;
    results[i] = resample (&own, from, to);
  }
  for (int i = 0; i < view_size (&job->output, to, 0) * view_size (&job->output, to, 1); i++)
    results[0][i] = ref_color_unweigh (job->color, from, results[0][i], results[1][i]);
  g_free (results[1]);
  return results[0];
}

static gboolean
shows_picture (const Job *job, int component, int x, int y)
{
  const RefRect *picture = &job->picture;
  y = job->output.first_row + y * job->output.row_step;
  x = x * grid_of (&job->color->output, component, 0).step - picture->x;
  y = y * grid_of (&job->color->output, component, 1).step - picture->y;
  return x >= 0 && x < picture->width && y >= 0 && y < picture->height;
}

/* Fills the output components that share the sites of component @site. */
static void
fill_sites (const Job *job, int site)
{
  const TestFormat *format = job->color->output.format;
  int width = view_size (&job->output, site, 0), height = view_size (&job->output, site, 1);
  double *resampled[4], border[4];
  gboolean weighs = job->params->premultiply && test_format_has_alpha (job->color->input.format) &&
      job->params->method != REF_NEAREST && !job->keeps_size;
  for (int c = 0; c < 4; c++)
    resampled[c] = !job->input.image->planes[c].width ? NULL
        : weighs && c != TEST_ALPHA                   ? resample_weighed (job, c, site)
                                                      : resample (job, c, site);
  ref_color_border (job->color, job->params->border, border);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      double input[4], converted[4];
      for (int c = 0; c < 4; c++)
        input[c] = resampled[c] ? resampled[c][(gsize) y * width + x] : 0;
      ref_color_convert (job->color, input, converted);
      const double *result = shows_picture (job, site, x, y) ? converted : border;
      for (int c = 0; c < 4; c++)
        if (format->components[c].step && is_subsampled (format, c) == is_subsampled (format, site))
          *view_at (&job->output, c, x, y) = result[c];
    }
  for (int c = 0; c < 4; c++)
    g_free (resampled[c]);
}

static void
fill (const Job *job)
{
  fill_sites (job, 0);
  if (is_subsampled (job->color->output.format, 1))
    fill_sites (job, 1);
}

/* Narrows @rect to its rows of one parity, counted within that field. */
static RefRect
field_rect (RefRect rect, int parity)
{
  int first = rect.y + ((rect.y ^ parity) & 1);
  rect.height = (rect.y + rect.height - first + 1) / 2;
  rect.y = (first - parity) / 2;
  return rect;
}

static void
fill_field (Job job, int parity)
{
  RefGeometry *geometry = &job.geometry;
  int first = (geometry->picture.y ^ parity) & 1;
  /* The flip comes after resampling, which keeps the order of the fields. */
  int source_row =
      geometry->crop.y + (geometry->reversed[1] ? geometry->picture.height - 1 - first : first);
  job.input = (View){ job.input.image, source_row & 1, 2 };
  job.output = (View){ job.output.image, parity, 2 };
  geometry->crop = field_rect (geometry->crop, source_row & 1);
  geometry->picture = field_rect (geometry->picture, parity);
  fill (&job);
}

/* The input as RGB, grey or YUV, without unused low bits; NULL if it is that already. */
static TestImage *
prepare (const TestImage *input)
{
  if (input->video.format->family == TEST_BAYER)
    return ref_demosaic (input);
  if (!input->video.format->shift)
    return NULL;
  TestImage *image = test_image_copy (input);
  for (int c = 0; c < 4; c++)
    for (int i = 0; i < image->planes[c].width * image->planes[c].height; i++)
      image->planes[c].data[i] = floor (image->planes[c].data[i]);
  return image;
}

TestVideo
ref_resolve_output (const TestVideo *input, const TestVideo *output)
{
  TestVideo source = test_video_resolve (input), result = *output;
  if (input->format->family == TEST_YUV) {
    result.matrix = result.matrix ? result.matrix : source.matrix;
    result.range = result.range ? result.range : source.range;
    result.siting = result.siting ? result.siting : source.siting;
  }
  return test_video_resolve (&result);
}

TestImage *
ref_transform (const TestImage *input, const TestVideo *output, const RefParams *params)
{
  static const RefParams defaults = { 0 };
  params = params ? params : &defaults;
  g_autoptr (TestImage) prepared = prepare (input);
  input = prepared ? prepared : input;

  TestVideo from = test_video_resolve (&input->video), to = ref_resolve_output (&from, output);
  RefColor color = ref_color (&from, &to, params);
  TestImage *result = test_image_new (&to);
  for (int c = 0; c < 3; c++)
    result->planes[c].span = fabs ((color.output_range[1] - color.output_range[0]) / color.std[c]);

  Job job = { { input, 0, 1 }, { result, 0, 1 }, ref_geometry (&from, &to, params),
    .params = params, .color = &color };
  const RefRect *crop = &job.geometry.crop, *picture = &job.geometry.picture;
  job.picture = *picture;
  job.keeps_size = job.geometry.transposed
      ? crop->width == picture->height && crop->height == picture->width
      : crop->width == picture->width && crop->height == picture->height;

  if (from.interlace && !job.geometry.transposed &&
      crop->height >= MAX (4, 2 * from.format->sub_y) && picture->height >= 4) {
    fill_field (job, 0);
    fill_field (job, 1);
  } else {
    fill (&job);
  }
  return result;
}
