/* Reads the configuration that transformers and timm keep beside a model.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "description.h"

#include "base/json.h"

#include <gst/gpu/gpu-transform.h>
#include <json-glib/json-glib.h>
#include <math.h>

/* The parser recurses. */
#define MOST_DEPTH 64
/* From this size on, ConvNeXt's processor stretches instead of cutting. */
#define UNCROPPED_SIZE 384

typedef gboolean (*Reader) (
    GstGpuDescription *description, JsonObject *root, GstGpuTask task, GError **error);

static JsonNode *
get_node (JsonObject *object, const gchar *key, JsonNodeType type)
{
  JsonNode *node = object ? json_object_get_member (object, key) : NULL;

  return node && JSON_NODE_TYPE (node) == type ? node : NULL;
}

static JsonObject *
get_object (JsonObject *object, const gchar *key)
{
  JsonNode *node = get_node (object, key, JSON_NODE_OBJECT);

  return node ? json_node_get_object (node) : NULL;
}

static JsonArray *
get_array (JsonObject *object, const gchar *key)
{
  JsonNode *node = get_node (object, key, JSON_NODE_ARRAY);

  return node ? json_node_get_array (node) : NULL;
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

static gdouble
to_number (JsonNode *node, gdouble otherwise)
{
  return holds (node, G_TYPE_INT64) || holds (node, G_TYPE_DOUBLE) ? json_node_get_double (node)
                                                                   : otherwise;
}

static gdouble
get_number (JsonObject *object, const gchar *key, gdouble otherwise)
{
  return to_number (get_node (object, key, JSON_NODE_VALUE), otherwise);
}

static gboolean
get_flag (JsonObject *object, const gchar *key, gboolean otherwise)
{
  JsonNode *node = get_node (object, key, JSON_NODE_VALUE);

  return holds (node, G_TYPE_BOOLEAN) ? json_node_get_boolean (node) : otherwise;
}

/* Empty if there is none. */
static const gchar *
get_text (JsonObject *object, const gchar *key)
{
  JsonNode *node = get_node (object, key, JSON_NODE_VALUE);

  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : "";
}

static void
set_number (GstStructure *settings, const gchar *name, gdouble value)
{
  gst_structure_set (settings, name, G_TYPE_DOUBLE, value, NULL);
}

static void
append_number (GValue *list, gdouble number)
{
  GValue item = G_VALUE_INIT;

  g_value_set_double (g_value_init (&item, G_TYPE_DOUBLE), number);
  gst_value_array_append_and_take_value (list, &item);
}

/* Copies a number or a list of them. What is neither is refused when the settings are read. */
static void
copy_numbers (GstStructure *settings, const gchar *name, JsonObject *object, const gchar *key)
{
  JsonArray *array = get_array (object, key);
  GValue list = G_VALUE_INIT;

  if (!array && !get_node (object, key, JSON_NODE_VALUE))
    return;
  g_value_init (&list, GST_TYPE_ARRAY);
  for (guint i = 0; i < (array ? json_array_get_length (array) : 1); i++)
    append_number (&list,
        array ? to_number (json_array_get_element (array, i), NAN) : get_number (object, key, NAN));
  gst_structure_take_value (settings, name, &list);
}

static void
set_size (GstStructure *picture, gdouble width, gdouble height, gdouble crop_fraction)
{
  set_number (picture, "width", width);
  set_number (picture, "height", height);
  if (crop_fraction > 0) {
    set_number (picture, "fit", GST_GPU_FIT_COVER);
    set_number (picture, "crop-fraction", MIN (crop_fraction, 1));
  }
}

static void
read_timm (GstGpuDescription *self, JsonObject *config)
{
  JsonArray *size = get_array (config, "input_size");

  if (size && json_array_get_length (size) == 3)
    set_size (self->picture, to_number (json_array_get_element (size, 2), 0),
        to_number (json_array_get_element (size, 1), 0),
        g_str_equal (get_text (config, "crop_mode"), "squash")
            ? 0
            : get_number (config, "crop_pct", 0.875));
  if (*get_text (config, "interpolation"))
    gst_structure_set (
        self->picture, "method", G_TYPE_STRING, get_text (config, "interpolation"), NULL);

  self->values = gst_structure_new_empty ("values");
  copy_numbers (self->values, "mean", config, "mean");
  copy_numbers (self->values, "std", config, "std");
}

static gboolean
read_labels (GstGpuDescription *self, JsonObject *root, GError **error)
{
  JsonObject *numbered = get_object (root, "id2label");
  JsonArray *listed = numbered ? NULL : get_array (root, "label_names");
  g_autoptr (GList) keys = numbered ? json_object_get_members (numbered) : NULL;

  for (const GList *key = keys; key; key = key->next) {
    gint64 index;

    if (!g_ascii_string_to_signed (key->data, 10, G_MININT, G_MAXINT, &index, NULL))
      return gst_gpu_refuse (error, "id2label has the key %s", (const gchar *) key->data);
    if (!gst_gpu_description_set_label (self, index, get_text (numbered, key->data), error))
      return FALSE;
  }
  for (guint i = 0; listed && i < json_array_get_length (listed); i++) {
    JsonNode *name = json_array_get_element (listed, i);

    if (holds (name, G_TYPE_STRING) &&
        !gst_gpu_description_set_label (self, i, json_node_get_string (name), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_config (GstGpuDescription *self, JsonObject *root, GstGpuTask task, GError **error)
{
  static const gchar *const with_softmax[] = { "detr", "table-transformer", "yolos", NULL };
  static const gchar *const with_sigmoid[] = { "conditional_detr", "d_fine", "dab-detr",
    "deformable_detr", "lw_detr", "rf_detr", "rt_detr", "rt_detr_v2", NULL };
  const gchar *type = get_text (root, "model_type");

  self->is_from_hub = *type != '\0';
  if (g_strv_contains (with_softmax, type))
    self->scoring = GST_GPU_SCORING_SOFTMAX;
  else if (g_strv_contains (with_sigmoid, type) ||
      g_str_equal (get_text (root, "problem_type"), "multi_label_classification"))
    self->scoring = GST_GPU_SCORING_SIGMOID;
  if (get_object (root, "pretrained_cfg"))
    read_timm (self, get_object (root, "pretrained_cfg"));
  return read_labels (self, root, error);
}

/* Older files have one number for a size. */
static void
read_size (GstStructure *picture, JsonObject *root, GstGpuTask task)
{
  JsonObject *size = get_object (root, "size"), *crop = get_object (root, "crop_size");
  gdouble side = get_number (size, "shortest_edge", get_number (root, "size", 0));
  gdouble longest = get_number (size, "longest_edge", get_number (root, "max_size", 0));
  gdouble width = get_number (size, "width", side), height = get_number (size, "height", side);
  gdouble cut = get_number (root, "crop_size", 0), share = get_number (root, "crop_pct", 0);
  gdouble cut_width = get_number (crop, "width", cut),
          cut_height = get_number (crop, "height", cut);

  if (width <= 0 || height <= 0)
    return;
  if (cut_width > 0 && cut_height > 0 && get_flag (root, "do_center_crop", TRUE)) {
    gboolean only_stretches = side == 0 && cut_width == width && cut_height == height;

    set_size (picture, cut_width, cut_height,
        only_stretches ? 0 : MIN (cut_width / width, cut_height / height));
  } else if (side > 0 && task == GST_GPU_TASK_DETECT) {
    set_number (picture, "shortest-edge", side);
    set_number (picture, "longest-edge", longest);
  } else {
    set_size (picture, width, height, side < UNCROPPED_SIZE ? share : 0);
  }
}

static gboolean
read_preprocessor (GstGpuDescription *self, JsonObject *root, GstGpuTask task, GError **error)
{
  /* By Pillow's numbers. */
  static const GstGpuMethod methods[] = { GST_GPU_METHOD_NEAREST, GST_GPU_METHOD_LANCZOS,
    GST_GPU_METHOD_BILINEAR, GST_GPU_METHOD_BICUBIC, GST_GPU_METHOD_AREA };
  gdouble filter = get_number (root, "resample", -1);
  GValue range = G_VALUE_INIT;

  read_size (self->picture, root, task);
  if (filter >= 0 && filter < G_N_ELEMENTS (methods))
    set_number (self->picture, "method", methods[(gint) filter]);
  if (get_flag (root, "do_flip_channel_order", FALSE))
    set_number (self->picture, "channels", GST_GPU_CHANNELS_BGR);

  gst_clear_structure (&self->values);
  self->values = gst_structure_new_empty ("values");
  append_number (g_value_init (&range, GST_TYPE_ARRAY), 0);
  append_number (&range,
      255 *
          (get_flag (root, "do_rescale", TRUE) ? get_number (root, "rescale_factor", 1 / 255.0)
                                               : 1));
  gst_structure_take_value (self->values, "output-range", &range);
  if (get_flag (root, "do_normalize", TRUE)) {
    copy_numbers (self->values, "mean", root, "image_mean");
    copy_numbers (self->values, "std", root, "image_std");
  }
  return TRUE;
}

static gboolean
parse (JsonParser *parser, const gchar *file, GError **error)
{
  g_autofree gchar *text = gst_gpu_description_read_text (file, error);
  g_autoptr (GError) cause = NULL;
  GstGpuJsonSize size;

  if (!text || !gst_gpu_json_measure (text, &size, error))
    return FALSE;
  if (size.depth > MOST_DEPTH)
    return gst_gpu_refuse (error, "it is nested more than %d deep", MOST_DEPTH);
  if (!json_parser_load_from_data (parser, text, -1, &cause))
    return gst_gpu_refuse (error, "it is not JSON: %s", cause->message);

  JsonNode *root = json_parser_get_root (parser);
  return (root && JSON_NODE_HOLDS_OBJECT (root)) || gst_gpu_refuse (error, "it is no JSON object");
}

static gboolean
read_file (GstGpuDescription *self, const gchar *folder, const gchar *name, Reader reader,
    GstGpuTask task, GError **error)
{
  g_autofree gchar *file = g_build_filename (folder, name, NULL);
  g_autoptr (JsonParser) parser = json_parser_new ();

  if (!g_file_test (file, G_FILE_TEST_EXISTS) ||
      (parse (parser, file, error) &&
          reader (self, json_node_get_object (json_parser_get_root (parser)), task, error)))
    return TRUE;
  g_prefix_error (error, "its %s: ", name);
  return FALSE;
}

gboolean
gst_gpu_description_read_hub (
    GstGpuDescription *description, const gchar *folder, GstGpuTask task, GError **error)
{
  return read_file (description, folder, "config.json", read_config, task, error) &&
      read_file (description, folder, "preprocessor_config.json", read_preprocessor, task, error);
}
