/* The gpucolormap element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpucolormap
 *
 * Shows grey video of any depth in false colours: depth, heat or a model's classes.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=GRAY16_LE ! gpucolormap ! fakesink
 * ```
 */

#include "common/caps.h"
#include "common/converter.h"

G_DECLARE_FINAL_TYPE (GstGpuColorMap, gst_gpu_color_map, GST, GPU_COLOR_MAP, GstGpuConverter)

struct _GstGpuColorMap
{
  GstGpuConverter parent;

  GstGpuColormap colormap;
  gboolean invert;
  GstGpuNumbers input_range;

  /* The streaming thread's. */
  GstGpuColormapOptions options;
};

G_DEFINE_TYPE (GstGpuColorMap, gst_gpu_color_map, GST_TYPE_GPU_CONVERTER)
GST_ELEMENT_REGISTER_DECLARE (gpucolormap);
GST_ELEMENT_REGISTER_DEFINE (
    gpucolormap, "gpucolormap", GST_RANK_NONE, gst_gpu_color_map_get_type ());

#define PARENT_CLASS GST_GPU_FILTER_CLASS (gst_gpu_color_map_parent_class)

static gboolean
gst_gpu_color_map_apply (GstGpuFilter *filter, GError **error)
{
  GstGpuColorMap *self = GST_GPU_COLOR_MAP (filter);
  const GstGpuNumbers *range = &self->input_range;
  g_autoptr (GError) cause = NULL;

  if (range->count != 0 && range->count != 2)
    return gst_gpu_refuse_property (
        error, "input-range must be <min,max> or empty, and has %u items", range->count);

  gst_gpu_colormap_options_init (&self->options);
  self->options.colormap = self->colormap;
  self->options.invert = self->invert;
  if (range->count)
    gst_gpu_colormap_options_set_input_range (&self->options, range->values[0], range->values[1]);
  return gst_gpu_colormap_options_check (&self->options, &cause) ||
      gst_gpu_refuse_property (error, "%s", cause->message);
}

/* The output is chosen to suit the colours, whatever the values' format. */
static GstCaps *
gst_gpu_color_map_fixate_output (GstGpuFilter *filter, GstCaps *input, GstCaps *output)
{
  g_autoptr (GstCaps) colors = gst_caps_copy (input);

  gst_caps_set_simple (colors, "format", G_TYPE_STRING, "RGBx", NULL);
  gst_structure_remove_field (gst_caps_get_structure (colors, 0), "colorimetry");
  return PARENT_CLASS->fixate_output (filter, colors, output);
}

static gboolean
gst_gpu_color_map_get_geometry (GstGpuConverter *converter, const GstGpuImageInfo *in,
    GstVideoRectangle *crop, const GstGpuImageInfo *out, GstGpuGeometry *geometry, GError **error)
{
  GstGpuTransformOptions plain;

  gst_gpu_transform_options_init (&plain);
  return gst_gpu_transform_options_get_geometry (&plain, in, crop, out, geometry, error);
}

static GObject *
gst_gpu_color_map_new_operation (GstGpuStream *stream)
{
  return G_OBJECT (gst_gpu_colorizer_new (stream));
}

static gboolean
gst_gpu_color_map_convert (GstGpuConverter *converter, GObject *operation, GstGpuImage *in,
    const GstVideoRectangle *crop, GstGpuImage *out, GError **error)
{
  return gst_gpu_colorizer_run (
      GST_GPU_COLORIZER (operation), &GST_GPU_COLOR_MAP (converter)->options, in, crop, out, error);
}

static gboolean
is_gray (const GstGpuFormat *format, gconstpointer data)
{
  return gst_gpu_format_get_color_model (format) == GST_GPU_COLOR_MODEL_GRAY;
}

static GstCaps *
new_sink_template (void)
{
  g_autoptr (GstCaps) all = gst_gpu_caps_new_template (FALSE);
  g_autoptr (GstCaps) gray = gst_gpu_caps_new_raw (is_gray, NULL);

  gst_caps_set_features_simple (gray, gst_caps_features_new_any ());
  return gst_gpu_caps_add_compositions (
      gst_caps_intersect_full (all, gray, GST_CAPS_INTERSECT_FIRST), FALSE);
}

static void
gst_gpu_color_map_class_init (GstGpuColorMapClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstGpuFilterClass *filter_class = GST_GPU_FILTER_CLASS (klass);
  GstGpuConverterClass *converter_class = GST_GPU_CONVERTER_CLASS (klass);
  const GstGpuProperty table[] = {
    { GST_GPU_MEMBER (GstGpuColorMap, colormap),
        g_param_spec_enum ("colormap", "Colour map",
            "One of Matplotlib's maps, or classes for a colour for each whole value",
            GST_TYPE_GPU_COLORMAP, GST_GPU_COLORMAP_TURBO, GST_GPU_PARAM_FLAGS) },
    { GST_GPU_MEMBER (GstGpuColorMap, input_range),
        gst_gpu_param_spec_numbers ("input-range", "Input range",
            "<min,max>: the values that get the first colour and the last; empty for the range of "
            "each frame's finite values") },
    { GST_GPU_MEMBER (GstGpuColorMap, invert),
        g_param_spec_boolean ("invert", "Invert", "Give the least value the last colour", FALSE,
            GST_GPU_PARAM_FLAGS) },
  };

  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
  gst_element_class_set_static_metadata (element_class, "GPU colour map",
      "Filter/Effect/Video/Hardware",
      "Shows grey video in false colours on a CUDA or OpenCL device", GST_GPU_AUTHORS);
  gst_gpu_add_pad_template (
      element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, new_sink_template ());

  filter_class->apply = gst_gpu_color_map_apply;
  filter_class->fixate_output = gst_gpu_color_map_fixate_output;
  converter_class->get_geometry = gst_gpu_color_map_get_geometry;
  converter_class->new_operation = gst_gpu_color_map_new_operation;
  converter_class->convert = gst_gpu_color_map_convert;
}

static void
gst_gpu_color_map_init (GstGpuColorMap *self)
{
  /* The input is numbers, whatever its caps say of light. */
  self->parent.tone_map = GST_GPU_TONE_MAP_OFF;
}
