/* Reads settings by a table, and completes them from the model's input.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "recipe.h"

#include "format/number-type.h"

#include <gst/gpu/gpu-enumtypes.h>
#include <math.h>
#include <string.h>

#define MOST_BATCH_SIZE 1024
#define LETTERBOX_GREY 0xff727272

typedef enum
{
  WHOLE,
  /* A whole number or a value of an enum, of which 0 leaves the member as it is. */
  OPTIONAL,
  COLOR,
  REAL,
  /* One number or three. */
  CHANNELS,
  RANGE,
} Kind;

typedef struct
{
  const gchar *name;
  gsize offset;
  Kind kind;
  gdouble most;
  GType (*get_enum) (void);
  /* Of a range: the member that says whether there is one. */
  gsize flag;
} Field;

#define AT(member) offsetof (GstGpuRecipe, member)

static const Field fields[] = {
  { "width", AT (width), OPTIONAL, GST_GPU_MAX_SIZE },
  { "height", AT (height), OPTIONAL, GST_GPU_MAX_SIZE },
  { "shortest-edge", AT (shortest_edge), WHOLE, GST_GPU_MAX_SIZE },
  { "longest-edge", AT (longest_edge), WHOLE, GST_GPU_MAX_SIZE },
  { "layout", AT (layout), WHOLE, GST_GPU_LAYOUT_NHWC, gst_gpu_layout_get_type },
  { "channels", AT (channels), WHOLE, GST_GPU_CHANNELS_GRAY, gst_gpu_channels_get_type },
  { "data-type", AT (data_type), WHOLE, GST_GPU_DATA_TYPE_INT8, gst_gpu_data_type_get_type },
  { "method", AT (options.method), WHOLE, GST_GPU_METHOD_AREA, gst_gpu_method_get_type },
  { "antialias", AT (options.antialias), WHOLE, 1 },
  { "fit", AT (options.fit), OPTIONAL, GST_GPU_FIT_COVER, gst_gpu_fit_get_type },
  { "anchor", AT (options.anchor), WHOLE, GST_GPU_ANCHOR_TOP_LEFT, gst_gpu_anchor_get_type },
  { "crop-fraction", AT (options.crop_fraction), REAL, 1 },
  { "border-color", AT (options.border_color), COLOR, G_MAXUINT32 },
  { "tone-map", AT (options.tone_map), OPTIONAL, GST_GPU_TONE_MAP_OFF, gst_gpu_tone_map_get_type },
  { "premultiply", AT (options.premultiply), WHOLE, 1 },
  { "input-range", AT (options.normalization.input_range), RANGE,
      .flag = AT (options.normalization.has_input_range) },
  { "output-range", AT (options.normalization.output_range), RANGE,
      .flag = AT (options.normalization.has_output_range) },
  { "mean", AT (options.normalization.mean), CHANNELS },
  { "std", AT (options.normalization.std), CHANNELS },
  { "decoder", AT (decoder), WHOLE, GST_GPU_DECODER_DETR, gst_gpu_decoder_get_type },
  { "threshold", AT (threshold), REAL, 1 },
  { "iou-threshold", AT (iou_threshold), REAL, 1 },
  { "max-objects", AT (max_objects), WHOLE, G_MAXINT },
  { "top-k", AT (top_k), WHOLE, G_MAXINT },
  { "batch-size", AT (batch_size), WHOLE, MOST_BATCH_SIZE },
  { "batch-timeout", AT (batch_timeout), REAL, 60.0 * GST_SECOND },
};

/* NaN if it is none. */
static gdouble
to_number (const GValue *value, GType (*get_enum) (void))
{
  g_auto (GValue) number = G_VALUE_INIT;

  if (G_VALUE_HOLDS_ENUM (value))
    return g_value_get_enum (value);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    return g_value_get_boolean (value) != FALSE;
  if (get_enum && G_VALUE_HOLDS_STRING (value) && g_value_get_string (value))
    return gst_value_deserialize (g_value_init (&number, get_enum ()), g_value_get_string (value))
        ? g_value_get_enum (&number)
        : (gdouble) NAN;
  return g_value_transform (value, g_value_init (&number, G_TYPE_DOUBLE))
      ? g_value_get_double (&number)
      : NAN;
}

static gboolean
read_list (GstGpuRecipe *self, const Field *field, const GValue *value, GError **error)
{
  gdouble *numbers = G_STRUCT_MEMBER_P (self, field->offset);
  gboolean is_list = GST_VALUE_HOLDS_ARRAY (value), is_range = field->kind == RANGE;
  guint count = is_list ? gst_value_array_get_size (value) : 1;

  if (is_range ? count != 0 && count != 2 : count != 1 && count != 3)
    return gst_gpu_refuse (error, "%s must be %s, and has %u items", field->name,
        is_range ? "<min,max> or empty" : "one number or three", count);
  if (is_range)
    G_STRUCT_MEMBER (gboolean, self, field->flag) = count > 0;
  for (guint i = 0; i < (is_range ? count : 3); i++)
    numbers[i] = to_number (is_list ? gst_value_array_get_value (value, i % count) : value, NULL);
  return TRUE;
}

static gboolean
read_field (GstGpuRecipe *self, const Field *field, const GValue *value, GError **error)
{
  gpointer member = G_STRUCT_MEMBER_P (self, field->offset);

  if (field->kind == CHANNELS || field->kind == RANGE)
    return read_list (self, field, value, error);

  gdouble number = to_number (value, field->get_enum);
  if (!(number >= 0 && number <= field->most)) {
    g_autofree gchar *text = gst_value_serialize (value);

    return gst_gpu_refuse (error, "%s cannot be %s", field->name, text ? text : "that");
  }
  if (field->kind == REAL)
    *(gdouble *) member = number;
  else if (field->kind == COLOR)
    *(guint32 *) member = (guint32) number;
  else if (field->kind == WHOLE || number != 0)
    *(gint *) member = (gint) number;
  return TRUE;
}

static gboolean
read_layer (GstGpuRecipe *self, const GstStructure *settings, GError **error)
{
  for (gint i = 0; settings && i < gst_structure_n_fields (settings); i++) {
    const gchar *name = gst_structure_nth_field_name (settings, i);
    const Field *field = fields;

    while (!g_str_equal (field->name, name)) {
      if (++field == fields + G_N_ELEMENTS (fields))
        return gst_gpu_refuse (error, "there is no setting %s", name);
    }
    if (!read_field (self, field, gst_structure_get_value (settings, name), error))
      return FALSE;
  }
  return TRUE;
}

/* Both families resize with OpenCV, and so does Ultralytics for RT-DETR. */
static void
take_habits (GstGpuRecipe *self, const GstGpuDescription *description, GstGpuDecoder family)
{
  GstGpuTransformOptions *options = &self->options;

  options->antialias = !description->is_detr;
  self->resizes_bytes = description->is_from_hub && family == GST_GPU_DECODER_DETR;
  if (family == GST_GPU_DECODER_YOLO || family == GST_GPU_DECODER_YOLOX) {
    options->antialias = FALSE;
    options->fit = GST_GPU_FIT_CONTAIN;
    options->border_color = LETTERBOX_GREY;
  }
  if (family == GST_GPU_DECODER_YOLOX) {
    options->anchor = GST_GPU_ANCHOR_TOP_LEFT;
    self->channels = GST_GPU_CHANNELS_BGR;
    gst_gpu_transform_options_set_output_range (options, 0, 255);
  }
}

static gboolean
is_pixel_mask (const GstGpuPort *port)
{
  return g_str_equal (port->name, "pixel_mask") && port->info.rank == 3 &&
      (port->info.kind != GST_GPU_NUMBER_KIND_FLOAT || port->info.bits == 32);
}

static const GstGpuPort *
find_picture (const GstGpuSession *session)
{
  const GstGpuPort *first = session->inputs;

  if (session->n_inputs == 2 && is_pixel_mask (first))
    return first + 1;
  return session->n_inputs == 1 || (session->n_inputs == 2 && is_pixel_mask (first + 1)) ? first
                                                                                         : NULL;
}

static gint
find_data_type (const GstGpuTensorInfo *input)
{
  for (GstGpuDataType type = 0; type <= GST_GPU_DATA_TYPE_INT8; type++) {
    if (gst_gpu_number_type_of (type) == gst_gpu_number_type_find (input->kind, input->bits))
      return (gint) type;
  }
  return -1;
}

static gint
find_channels (gint64 count)
{
  return count == 1 ? GST_GPU_CHANNELS_GRAY
      : count == 3  ? GST_GPU_CHANNELS_RGB
      : count == 4  ? GST_GPU_CHANNELS_RGBA
                    : -1;
}

/* Returns the name of a setting that does not fit the input, or NULL. `given` has only the user's.
 */
static const gchar *
follow_input (GstGpuRecipe *self, const GstGpuRecipe *given, const GstGpuTensorInfo *input)
{
  const gint64 *shape = input->shape;

  if (self->layout < 0)
    self->layout = find_channels (shape[1]) < 0 && find_channels (shape[3]) >= 0
        ? GST_GPU_LAYOUT_NHWC
        : GST_GPU_LAYOUT_NCHW;

  gboolean planar = self->layout == GST_GPU_LAYOUT_NCHW;
  gint64 count = shape[planar ? 1 : 3], height = shape[1 + planar], width = shape[2 + planar];
  gint channels = find_channels (count < 0 ? 3 : count);

  if (channels < 0)
    return "layout";
  if (self->channels < 0 || (given->channels < 0 && channels != GST_GPU_CHANNELS_RGB))
    self->channels = channels;
  if (count >= 0 &&
      channels != (self->channels == GST_GPU_CHANNELS_BGR ? GST_GPU_CHANNELS_RGB : self->channels))
    return "channels";
  if (self->data_type >= 0 && self->data_type != find_data_type (input))
    return "data-type";
  self->data_type = find_data_type (input);

  if (width >= 0 &&
      (width == 0 || width > GST_GPU_MAX_SIZE || (given->width && given->width != width)))
    return "width";
  if (height >= 0 &&
      (height == 0 || height > GST_GPU_MAX_SIZE || (given->height && given->height != height)))
    return "height";
  self->width = width > 0 ? (gint) width : self->width;
  self->height = height > 0 ? (gint) height : self->height;
  return NULL;
}

static void
set_defaults (GstGpuRecipe *self)
{
  *self = (GstGpuRecipe){ .layout = -1,
    .channels = -1,
    .data_type = -1,
    .threshold = 0.5,
    .iou_threshold = 0.45,
    .max_objects = 300,
    .top_k = 1 };
  gst_gpu_transform_options_init (&self->options);
  self->options.tone_map = GST_GPU_TONE_MAP_ON;
}

gboolean
gst_gpu_recipe_init (GstGpuRecipe *recipe, GstGpuModel *model, const GstGpuDescription *description,
    GstGpuDecoder family, const GstStructure *settings, GError **error)
{
  const GstGpuPort *port = find_picture (model->session);
  g_autofree gchar *inputs = gst_gpu_model_describe_inputs (model);
  GstGpuRecipe given;

  if (!port || port->info.rank != 4 || find_data_type (&port->info) < 0)
    return gst_gpu_refuse (error,
        "it takes %s, and not one batch of pictures in floats or bytes; run it with gpuinfer",
        inputs);

  set_defaults (&given);
  set_defaults (recipe);
  recipe->input = port - model->session->inputs;
  take_habits (recipe, description, family);
  /* A model that takes integers scales them itself. */
  if (!read_layer (recipe, description->picture, error) ||
      (port->info.kind == GST_GPU_NUMBER_KIND_FLOAT &&
          !read_layer (recipe, description->values, error)) ||
      !gst_gpu_transform_options_check (&recipe->options, error)) {
    g_prefix_error (error, "in its description, ");
    return FALSE;
  }
  if (!read_layer (&given, settings, error) || !read_layer (recipe, settings, error) ||
      !gst_gpu_transform_options_check (&recipe->options, error))
    return FALSE;

  const gchar *misfit = follow_input (recipe, &given, &port->info);
  if (misfit)
    return gst_gpu_refuse (error, "%s does not fit its input, %s", misfit, inputs);
  return (recipe->width && recipe->height) ||
      (recipe->shortest_edge && !recipe->width && !recipe->height) ||
      gst_gpu_refuse (error, "its input, %s, leaves the size open; set width and height", inputs);
}

gboolean
gst_gpu_recipe_check_values (const GstGpuRecipe *recipe, const GstGpuDescription *description,
    GstGpuDecoder family, const GstStructure *settings, GError **error)
{
  static const gchar *const names[] = { "mean", "std", "output-range" };
  gboolean known = description->values || family == GST_GPU_DECODER_YOLO ||
      family == GST_GPU_DECODER_YOLOX || recipe->data_type == GST_GPU_DATA_TYPE_UINT8 ||
      recipe->data_type == GST_GPU_DATA_TYPE_INT8;

  for (gsize i = 0; settings && i < G_N_ELEMENTS (names); i++)
    known |= gst_structure_has_field (settings, names[i]);
  return known ||
      gst_gpu_refuse (error,
          "nothing says how its input is normalised; put its preprocessor_config.json beside it, "
          "or set mean and std (<0> and <1> for values from 0 to 1)");
}

gboolean
gst_gpu_recipe_turns (const GstGpuRecipe *recipe)
{
  GstVideoOrientationMethod direction = recipe->options.direction;

  return direction == GST_VIDEO_ORIENTATION_90R || direction == GST_VIDEO_ORIENTATION_90L ||
      direction == GST_VIDEO_ORIENTATION_UL_LR || direction == GST_VIDEO_ORIENTATION_UR_LL;
}

/* As transformers rounds. */
static void
keep_proportions (const GstGpuRecipe *self, gdouble width, gdouble height, gint size[2])
{
  gdouble ratio = MAX (width, height) / MIN (width, height), shorter = self->shortest_edge;

  if (self->longest_edge && shorter * ratio > self->longest_edge)
    shorter = self->longest_edge / ratio;

  gdouble longer = shorter * MAX (width, height) / MIN (width, height);
  size[width > height] = (gint) MAX (nearbyint (shorter), 1);
  size[width <= height] = (gint) MIN (longer, GST_GPU_MAX_SIZE);
}

gboolean
gst_gpu_recipe_describe (const GstGpuRecipe *recipe, gdouble width, gdouble height,
    GstGpuImageInfo *image, GstGpuTensorInfo *tensor, GError **error)
{
  gint size[2] = { recipe->width, recipe->height };

  if (!recipe->width)
    keep_proportions (recipe, width, height, size);
  if (!gst_gpu_tensor_info_init_pictures (
          tensor, recipe->layout, recipe->channels, recipe->data_type, size[0], size[1], 1, error))
    return FALSE;
  return gst_gpu_image_info_init (image,
      gst_gpu_format_for_tensor (recipe->layout, recipe->channels, recipe->data_type), size[0],
      size[1], error);
}
