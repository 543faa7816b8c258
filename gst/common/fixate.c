/* Fixates video caps to lose as little of the input as downstream allows.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixate.h"

#include <math.h>

#define PAR "pixel-aspect-ratio"

/* Any change costs 1, and so does each bit that is lost. Each of these is worse than all before it
 * together. */
enum
{
  COST_MODEL = 2,
  COST_DEPTH = 8,
  COST_ALPHA = 64,
  COST_CHROMA_COLUMNS = 128,
  COST_CHROMA_ROWS = 256,
  COST_COLOR = 512,
  COST_OTHER_DEPTH = 1024,
  COST_HALF = 2048,
  COST_INTEGER = 4096,
  COST_UNCOMMON = 8192,
};

static gboolean
is_float (const GstGpuFormat *format)
{
  GstGpuDataType type = gst_gpu_format_get_data_type (format);

  return type == GST_GPU_DATA_TYPE_FLOAT32 || type == GST_GPU_DATA_TYPE_FLOAT16;
}

static guint
get_precision (const GstGpuFormat *format)
{
  return gst_gpu_format_get_data_type (format) == GST_GPU_DATA_TYPE_FLOAT16
      ? 11
      : gst_gpu_format_get_depth (format);
}

static GstGpuColorModel
get_model (const GstGpuFormat *format)
{
  GstGpuColorModel model = gst_gpu_format_get_color_model (format);

  return model == GST_GPU_COLOR_MODEL_BAYER ? GST_GPU_COLOR_MODEL_RGB : model;
}

/* The cost of having `after` of something that the input has `before` of. */
static guint
compare (guint before, guint after, guint cost_of_less)
{
  return after < before ? cost_of_less : after > before;
}

static guint
get_cost (const GstGpuFormat *in, const GstGpuFormat *out, gboolean floats)
{
  guint in_x, in_y, out_x, out_y;

  gst_gpu_format_get_subsampling (in, &in_x, &in_y);
  gst_gpu_format_get_subsampling (out, &out_x, &out_y);
  guint cost = (in != out) + (is_float (in) != is_float (out)) +
      compare (get_precision (in), get_precision (out),
          COST_DEPTH + get_precision (in) - get_precision (out)) +
      compare (gst_gpu_format_has_alpha (in), gst_gpu_format_has_alpha (out), COST_ALPHA) +
      compare (out_x, in_x, COST_CHROMA_COLUMNS) + compare (out_y, in_y, COST_CHROMA_ROWS);

  if (gst_gpu_format_is_common (in) && !gst_gpu_format_is_common (out))
    cost += COST_UNCOMMON;
  if (get_model (in) != get_model (out))
    cost += get_model (out) == GST_GPU_COLOR_MODEL_GRAY ? COST_COLOR : COST_MODEL;
  if (floats && is_float (out))
    cost += gst_gpu_format_get_data_type (out) == GST_GPU_DATA_TYPE_FLOAT16 ? COST_HALF : 0;
  else if (floats)
    cost += COST_INTEGER + (get_precision (in) != get_precision (out) ? COST_OTHER_DEPTH : 0);
  return cost;
}

static gint
find_nearest (const GstStructure *structure, const gchar *field, gdouble wanted)
{
  g_autoptr (GstStructure) copy = gst_structure_copy (structure);
  gint value = 0;

  gst_structure_fixate_field_nearest_int (copy, field, (gint) CLAMP (round (wanted), 1, G_MAXINT));
  gst_structure_get_int (copy, field, &value);
  return value;
}

static gboolean
allows (const GstStructure *structure, const gchar *field, gdouble wanted)
{
  return find_nearest (structure, field, wanted) == round (wanted);
}

static gboolean
allows_same (const GstStructure *structure, const GstCaps *input, const gchar *field)
{
  const GValue *offer = gst_structure_get_value (structure, field);
  const GValue *own = gst_structure_get_value (gst_caps_get_structure (input, 0), field);

  return !offer || !own || gst_value_intersect (NULL, offer, own);
}

/* Returns the structure with the cheapest format. Among equals, one that changes less else wins,
 * and then downstream's order. */
static GstCaps *
choose_format (
    const GstCaps *output, const GstCaps *input, const GstGpuFormat *in, const GstGpuWish *wish)
{
  const GstGpuFormat *best = NULL;
  guint best_index = 0, best_cost = G_MAXUINT;

  for (guint i = 0; i < gst_caps_get_size (output); i++) {
    const GstStructure *structure = gst_caps_get_structure (output, i);
    const GValue *names = gst_structure_get_value (structure, "format");
    gboolean list = names && GST_VALUE_HOLDS_LIST (names);
    guint changes = 2 *
            (!allows (structure, "width", wish->width) ||
                !allows (structure, "height", wish->height)) +
        (!allows_same (structure, input, "colorimetry") ||
            !allows_same (structure, input, "chroma-site"));

    for (guint k = 0; names && k < (list ? gst_value_list_get_size (names) : 1); k++) {
      const GstGpuFormat *format = gst_gpu_format_from_name (
          g_value_get_string (list ? gst_value_list_get_value (names, k) : names));
      guint cost = format ? 4 * get_cost (in, format, wish->floats) + changes : G_MAXUINT;

      if (cost < best_cost) {
        best = format;
        best_index = i;
        best_cost = cost;
      }
    }
  }
  if (!best)
    return NULL;

  GstCaps *chosen = gst_caps_copy_nth (output, best_index);
  gst_caps_set_simple (chosen, "format", G_TYPE_STRING, gst_gpu_format_get_name (best), NULL);
  return chosen;
}

/* Fixates the pixel aspect ratio as near as it gets to what shows the wished shape at this size. */
static gdouble
fixate_par (GstStructure *structure, const GstGpuWish *wish, gint width, gint height)
{
  gint n = 1, d = 1, stretch_n, stretch_d;

  if (!wish->square_pixels &&
      !(gst_util_fraction_multiply (
            wish->width, wish->height, height, width, &stretch_n, &stretch_d) &&
          gst_util_fraction_multiply (stretch_n, stretch_d, wish->par_n, wish->par_d, &n, &d))) {
    gdouble ratio = (gdouble) wish->width * height / ((gdouble) wish->height * width) *
        wish->par_n / wish->par_d;

    /* Beyond these, a fraction of two integers would be 0 or overflow. */
    gst_util_double_to_fraction (CLAMP (ratio, 1.0 / (G_MAXINT - 1), G_MAXINT), &n, &d);
  }

  if (!gst_structure_has_field (structure, PAR))
    gst_structure_set (structure, PAR, GST_TYPE_FRACTION, n, d, NULL);
  gst_structure_fixate_field_nearest_fraction (structure, PAR, n, d);
  return gst_structure_get_fraction (structure, PAR, &n, &d) && n > 0 ? (gdouble) n / d : 1;
}

/* What a side should be a multiple of. Each field of interlaced video has chroma rows of its own.
 */
static gint
get_grid (
    const GstStructure *structure, const GstGpuWish *wish, gboolean rows, gboolean interleaved)
{
  guint horizontal, vertical;

  gst_gpu_format_get_subsampling (
      gst_gpu_format_from_name (gst_structure_get_string (structure, "format")), &horizontal,
      &vertical);
  if (!wish->whole_chroma || horizontal * vertical == 1)
    return 1;
  return (gint) MAX (rows ? vertical << interleaved : horizontal, 2);
}

/* Sets a side to the multiple of `grid` that is next to `wanted`, if one is allowed. */
static void
set_side (GstStructure *structure, const gchar *field, gdouble wanted, gint grid)
{
  gint side = find_nearest (structure, field, wanted);

  if (side % grid != 0) {
    gint below = side - side % grid, above = below + grid;

    if (allows (structure, field, above) &&
        (above - wanted <= wanted - below || !allows (structure, field, below)))
      side = above;
    else if (allows (structure, field, below))
      side = below;
  }
  gst_structure_set (structure, field, G_TYPE_INT, side, NULL);
}

/* Keeps the display aspect ratio: by the pixels' shape if it can, else by the width, else by the
 * height, else as nearly as either gets. */
static void
fixate_size (GstStructure *structure, const GstGpuWish *wish, gboolean interleaved)
{
  gint width = find_nearest (structure, "width", wish->width);
  gint height = find_nearest (structure, "height", wish->height);
  gdouble shape = (gdouble) wish->width * wish->par_n / ((gdouble) wish->height * wish->par_d) /
      fixate_par (structure, wish, width, height);
  gdouble exact_width = width, exact_height = height;

  if (!wish->independent_sides) {
    gint other_width = find_nearest (structure, "width", height * shape);
    gint other_height = find_nearest (structure, "height", width / shape);
    gboolean width_is_open = !gst_structure_has_field_typed (structure, "width", G_TYPE_INT);
    gboolean width_is_nearer = fabs ((gdouble) other_width / height - shape) <=
        fabs ((gdouble) width / other_height - shape);

    if (width_is_open &&
        (allows (structure, "width", height * shape) ||
            (!allows (structure, "height", width / shape) && width_is_nearer)))
      exact_width = height * shape;
    else
      exact_height = width / shape;
  }
  set_side (structure, "width", exact_width, get_grid (structure, wish, FALSE, interleaved));
  set_side (structure, "height", exact_height, get_grid (structure, wish, TRUE, interleaved));
}

static void
prefer_string (GstStructure *structure, const gchar *field, const gchar *value)
{
  if (value && gst_structure_has_field (structure, field))
    gst_structure_fixate_field_string (structure, field, value);
  else if (value)
    gst_structure_set (structure, field, G_TYPE_STRING, value, NULL);
}

/* The matrix and range of `info`, with the transfer and primaries of `original` where it has them.
 */
static gchar *
describe_colorimetry (const GstGpuImageInfo *info, const gchar *original)
{
  GstVideoColorimetry result, known = { 0 };
  const gchar *preset = GST_VIDEO_COLORIMETRY_BT709;

  if (info->matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    preset = GST_VIDEO_COLORIMETRY_SRGB;
  else if (info->matrix == GST_VIDEO_COLOR_MATRIX_BT601)
    preset = GST_VIDEO_COLORIMETRY_BT601;
  else if (info->matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
    preset = GST_VIDEO_COLORIMETRY_BT2020;

  gst_video_colorimetry_from_string (&result, preset);
  if (original)
    gst_video_colorimetry_from_string (&known, original);
  result.matrix = info->matrix;
  result.range = info->range;
  result.transfer = known.transfer ? known.transfer : result.transfer;
  result.primaries = known.primaries ? known.primaries : result.primaries;
  return gst_video_colorimetry_to_string (&result);
}

/* The input's colorimetry or, if SDR is wished for, that of its picture once it has been converted,
 * to which `in` then changes. */
static const gchar *
choose_color_space (const GstCaps *input, GstGpuImageInfo *in, const GstGpuWish *wish)
{
  if (!wish->sdr || !gst_gpu_tone_map_converts (GST_GPU_TONE_MAP_ON, in, &(GstGpuImageInfo){ 0 }))
    return gst_structure_get_string (gst_caps_get_structure (input, 0), "colorimetry");
  if (get_model (in->format) != GST_GPU_COLOR_MODEL_YUV)
    return GST_VIDEO_COLORIMETRY_SRGB;
  in->matrix = GST_VIDEO_COLOR_MATRIX_BT709;
  in->range = GST_VIDEO_COLOR_RANGE_16_235;
  return GST_VIDEO_COLORIMETRY_BT709;
}

static void
fixate_colorimetry (GstStructure *structure, const gchar *original, const GstGpuImageInfo *in)
{
  const GstGpuFormat *format =
      gst_gpu_format_from_name (gst_structure_get_string (structure, "format"));
  GstGpuColorModel model = get_model (format);
  gboolean same_model = model == get_model (in->format);
  GstGpuImageInfo defaults;
  guint horizontal, vertical;
  gint height = 0;

  gst_structure_get_int (structure, "height", &height);
  if (!gst_gpu_image_info_init (&defaults, format, 1, height, NULL))
    return;
  const GstGpuImageInfo *model_info = same_model ? in : &defaults;

  if (model == GST_GPU_COLOR_MODEL_YUV ||
      (model == GST_GPU_COLOR_MODEL_RGB && original && !same_model)) {
    g_autofree gchar *colorimetry = describe_colorimetry (model_info, original);

    prefer_string (structure, "colorimetry", colorimetry);
  } else if (same_model) {
    prefer_string (structure, "colorimetry", original);
  }

  gst_gpu_format_get_subsampling (format, &horizontal, &vertical);
  if (horizontal > 1) {
    g_autofree gchar *siting = gst_video_chroma_site_to_string (model_info->chroma_site);

    prefer_string (structure, "chroma-site", siting);
  }
}

/* What the input says of its light holds for fixed output caps with the same kind of signal. */
static void
keep_light_levels (GstCaps *output, const GstCaps *input, const GstGpuImageInfo *in)
{
  static const gchar *const fields[] = { "content-light-level", "mastering-display-info" };
  GstGpuImageInfo out;

  if (!gst_gpu_image_info_from_caps (&out, output, NULL) ||
      (out.transfer != in->transfer &&
          (gst_gpu_image_info_is_hdr (in) || gst_gpu_image_info_is_hdr (&out))))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    prefer_string (gst_caps_get_structure (output, 0), fields[i],
        gst_structure_get_string (gst_caps_get_structure (input, 0), fields[i]));
}

GstCaps *
gst_gpu_fixate_video (
    const GstCaps *output, const GstCaps *input, const GstGpuImageInfo *in, const GstGpuWish *wish)
{
  GstCaps *chosen = choose_format (output, input, in->format, wish);

  if (!chosen)
    return gst_caps_new_empty ();

  fixate_size (gst_caps_get_structure (chosen, 0), wish, in->interleaved);

  GstGpuImageInfo picture = *in;
  const gchar *colorimetry = choose_color_space (input, &picture, wish);
  fixate_colorimetry (gst_caps_get_structure (chosen, 0), colorimetry, &picture);
  chosen = gst_caps_fixate (chosen);
  keep_light_levels (chosen, input, in);
  return chosen;
}
