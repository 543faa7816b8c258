/* Reads a line of JSON Lines, or one of COCO's results, with json-glib.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "formats.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <string.h>

/* A null is as good as no member. */
static JsonNode *
get_member (JsonNode *object, const gchar *name)
{
  JsonNode *member = JSON_NODE_HOLDS_OBJECT (object)
      ? json_object_get_member (json_node_get_object (object), name)
      : NULL;

  return member && !JSON_NODE_HOLDS_NULL (member) ? member : NULL;
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

static JsonArray *
as_list (JsonNode *node)
{
  return node && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

/* NaN for anything but a number that a float can hold. */
static gdouble
as_number (JsonNode *node)
{
  gdouble number =
      holds (node, G_TYPE_INT64) || holds (node, G_TYPE_DOUBLE) ? json_node_get_double (node) : NAN;

  return isfinite ((gfloat) number) ? number : NAN;
}

static gboolean
is_whole (gdouble number, gdouble least, gdouble most)
{
  return number >= least && number <= most && number == floor (number);
}

static gboolean
as_numbers (JsonNode *node, gdouble *numbers, guint count)
{
  JsonArray *list = as_list (node);

  if (!list || json_array_get_length (list) != count)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    if (isnan (numbers[i] = as_number (json_array_get_element (list, i))))
      return FALSE;
  }
  return TRUE;
}

/* These leave their result alone if there is no such member. */

static gboolean
read_number (JsonNode *object, const gchar *name, gdouble *number, GError **error)
{
  JsonNode *member = get_member (object, name);

  return !member || !isnan (*number = as_number (member)) ||
      gst_gpu_refuse (error, "`%s` must be a finite number", name);
}

static gboolean
read_list (JsonNode *object, const gchar *name, JsonArray **list, GError **error)
{
  JsonNode *member = get_member (object, name);

  return !member || (*list = as_list (member)) ||
      gst_gpu_refuse (error, "`%s` must be a list", name);
}

/* A class's number is a label too. */
static gboolean
read_label (JsonNode *object, const gchar *name, gchar **label, GError **error)
{
  JsonNode *member = get_member (object, name);

  if (holds (member, G_TYPE_STRING))
    *label = g_utf8_make_valid (json_node_get_string (member), -1);
  else if (is_whole (as_number (member), G_MININT, G_MAXINT))
    *label = g_strdup_printf ("%d", (gint) as_number (member));
  return !member || *label || gst_gpu_refuse (error, "`%s` must be a string", name);
}

static gboolean
read_track (JsonNode *object, const gchar *name, GstGpuDetection *detection, GError **error)
{
  JsonNode *member = get_member (object, name);
  gdouble number = as_number (member);

  if (!member || number == -1)
    return TRUE;
  detection->has_track = TRUE;
  if (holds (member, G_TYPE_INT64) && number >= 0)
    detection->track = json_node_get_int (member);
  else if (is_whole (number, 0, 0x1p53))
    detection->track = (guint64) number;
  else if (!holds (member, G_TYPE_STRING) ||
      !g_ascii_string_to_unsigned (
          json_node_get_string (member), 10, 0, G_MAXUINT64, &detection->track, NULL))
    return gst_gpu_refuse (error, "`%s` must be a whole number, or -1 for none", name);
  return TRUE;
}

/* COCO's are one `flat` list. */
static gboolean
read_keypoints (JsonNode *object, gboolean flat, GstGpuDetection *detection, GError **error)
{
  JsonArray *list = NULL;

  if (!read_list (object, "keypoints", &list, error))
    return FALSE;

  guint length = list ? json_array_get_length (list) : 0, step = flat ? 1 : 3;
  g_autofree gfloat *numbers = g_new (gfloat, length * step);
  for (guint i = 0; i < length; i++) {
    JsonNode *item = json_array_get_element (list, i);
    gdouble point[3] = { as_number (item) };

    if (!flat && !as_numbers (item, point, 3))
      return gst_gpu_refuse (error, "each of `keypoints` must be [x,y,score], in finite numbers");
    for (guint k = 0; k < step; k++)
      numbers[i * step + k] = (gfloat) point[k];
  }
  return gst_gpu_detection_set_keypoints (detection, numbers, length * step, error);
}

static gboolean
read_attributes (JsonNode *object, GstGpuDetection *detection, GError **error)
{
  JsonArray *list = NULL;

  if (!read_list (object, "attributes", &list, error))
    return FALSE;
  for (guint i = 0; list && i < json_array_get_length (list); i++) {
    JsonNode *item = json_array_get_element (list, i);
    g_autofree gchar *label = NULL;
    gdouble confidence = -1;

    if (!read_label (item, "label", &label, error) ||
        !read_number (item, "confidence", &confidence, error))
      return FALSE;
    if (!label)
      return gst_gpu_refuse (error, "each of `attributes` must be an object with a `label`");
    gst_gpu_detection_add_attribute (detection, label, confidence);
  }
  return TRUE;
}

/* The runs go down each column, and the first is of background. */
static gboolean
read_mask (JsonNode *object, GstGpuDetection *detection, GstGpuFinds *finds, GError **error)
{
  JsonNode *mask = get_member (object, "mask");
  gdouble size[2];

  if (!mask)
    return TRUE;
  if (!as_numbers (get_member (mask, "size"), size, 2) ||
      !is_whole (size[0], 1, GST_GPU_MOST_MASK_SIDE) ||
      !is_whole (size[1], 1, GST_GPU_MOST_MASK_SIDE))
    return gst_gpu_refuse (
        error, "a mask's `size` must be [height,width], each 1 to %d", GST_GPU_MOST_MASK_SIDE);

  JsonArray *counts = as_list (get_member (mask, "counts"));
  gint height = (gint) size[0], width = (gint) size[1], total = width * height, done = 0;
  if (!counts)
    return gst_gpu_refuse (error, "a mask's `counts` must be a list of uncompressed run lengths");
  if ((finds->mask_cells += total) > GST_GPU_MOST_MASK_CELLS)
    return gst_gpu_refuse (error, "the frame's masks have over %d cells", GST_GPU_MOST_MASK_CELLS);

  guint8 *cells = g_malloc0 (total);
  g_autoptr (GBytes) bytes = g_bytes_new_take (cells, total);
  guint run = 0;
  for (; run < json_array_get_length (counts); run++) {
    gdouble length = as_number (json_array_get_element (counts, run));

    if (!is_whole (length, 0, total - done))
      break;
    for (gint i = done; run % 2 && i < done + (gint) length; i++)
      cells[i % height * width + i / height] = 1;
    done += (gint) length;
  }
  if (done < total || run < json_array_get_length (counts))
    return gst_gpu_refuse (
        error, "a mask's `counts` must be whole numbers that add up to %d", total);
  return gst_gpu_detection_set_mask (detection, bytes, width, height, error);
}

static gboolean
read_object (JsonNode *object, gboolean coco, GstGpuFinds *finds, GError **error)
{
  const gchar *box_name = coco ? "bbox" : "box";
  g_autofree gchar *label = NULL;
  gdouble box[4], confidence = -1;

  if (!as_numbers (get_member (object, box_name), box, 4))
    return gst_gpu_refuse (error, "`%s` must be [x,y,width,height], in finite numbers", box_name);
  if (!read_label (object, coco ? "category_id" : "label", &label, error) ||
      !read_number (object, coco ? "score" : "confidence", &confidence, error))
    return FALSE;

  GstGpuDetection *detection = gst_gpu_finds_add (finds, box, label, confidence, error);
  return detection && read_track (object, coco ? "track_id" : "track", detection, error) &&
      read_keypoints (object, coco, detection, error) &&
      (coco ||
          (read_number (object, "angle", &detection->angle, error) &&
              read_attributes (object, detection, error) &&
              read_mask (object, detection, finds, error))) &&
      gst_gpu_detection_check (detection, finds->detections->len - 1, error);
}

/* An upright box keeps its fractions, so that it is rounded only in the frame's own pixels. */
static void
scale_last (GstGpuFinds *finds, gdouble across, gdouble down)
{
  GstGpuGeometry geometry = { .matrix = { across, 0, 0, 0, down, 0, 0, 0, 1 },
    .picture = { 0, 0, finds->width, finds->height } };
  guint last = finds->detections->len - 1;
  GstGpuDetection *detection = finds->detections->pdata[last];

  if (detection->angle == 0) {
    gst_gpu_geometry_map_box (&geometry, &detection->box);
    gst_gpu_keypoints_move (&detection->keypoints, &geometry, FALSE);
  } else if (!gst_gpu_detection_move (detection, &geometry)) {
    g_ptr_array_remove_index (finds->detections, last);
  }
}

static gboolean
read_frame (JsonNode *frame, GstGpuFinds *finds, GError **error)
{
  JsonArray *objects = as_list (get_member (frame, "objects"));
  JsonNode *stated_width = get_member (frame, "width"),
           *stated_height = get_member (frame, "height");
  gdouble width = as_number (stated_width), height = as_number (stated_height);

  if (!objects)
    return gst_gpu_refuse (error, "`objects` must be a list");
  if ((stated_width || stated_height) &&
      !(is_whole (width, 1, G_MAXINT) && is_whole (height, 1, G_MAXINT)))
    return gst_gpu_refuse (error, "`width` and `height` must both be whole numbers, 1 or more");

  gboolean scales = stated_width && MIN (finds->width, finds->height) > 0 &&
      (width != finds->width || height != finds->height);
  for (guint i = 0; i < json_array_get_length (objects); i++) {
    if (!read_object (json_array_get_element (objects, i), FALSE, finds, error)) {
      g_prefix_error (error, "object %u: ", i + 1);
      return FALSE;
    }
    if (scales)
      scale_last (finds, finds->width / width, finds->height / height);
  }
  return TRUE;
}

gboolean
gst_gpu_json_read (const GString *text, gboolean coco, GstGpuFinds *finds, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) cause = NULL;

  if (!g_utf8_validate (text->str, text->len, NULL))
    return gst_gpu_refuse (error, "it is not UTF-8");
  if (!json_parser_load_from_data (parser, text->str, text->len, &cause) ||
      !json_parser_get_root (parser)) {
    /* Its own message starts with a place that counts from this record. */
    const gchar *words = cause ? strstr (cause->message, ": ") : NULL;
    g_autofree gchar *valid = g_utf8_make_valid (words ? words : "", -1);

    return gst_gpu_refuse (error, "it is not valid JSON%s", valid);
  }

  JsonNode *root = json_parser_get_root (parser);
  return coco ? read_object (root, TRUE, finds, error) : read_frame (root, finds, error);
}
