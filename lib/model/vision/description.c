/* Reads Ultralytics' metadata and files of labels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "description.h"

#include "base/file.h"
#include "model/location.h"

#include <gst/gpu/gpu-transform.h>
#include <string.h>

#define MOST_TEXT_MEGABYTES 16
#define MOST_LABELS 100000
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

gboolean
gst_gpu_description_set_label (
    GstGpuDescription *description, gint64 index, const gchar *label, GError **error)
{
  GPtrArray *labels = description->labels;

  if (index < 0 || index >= MOST_LABELS)
    return gst_gpu_refuse (error, "classes are numbered from 0 to at most %d", MOST_LABELS - 1);
  while (labels->len <= index)
    g_ptr_array_add (labels, g_strdup_printf ("%u", labels->len));
  g_free (labels->pdata[index]);
  labels->pdata[index] = g_strstrip (g_strdup (label));
  return TRUE;
}

gchar *
gst_gpu_description_read_text (const gchar *file, GError **error)
{
  g_autoptr (GstGpuFile) opened = gst_gpu_file_open (file, MOST_TEXT_MEGABYTES, error);
  g_autoptr (GMappedFile) mapped =
      opened ? g_mapped_file_new_from_fd (fileno (opened), FALSE, NULL) : NULL;

  if (!mapped) {
    if (opened)
      gst_gpu_refuse (error, "it cannot be read");
    return NULL;
  }

  gsize size = g_mapped_file_get_length (mapped);
  const gchar *bytes = size ? g_mapped_file_get_contents (mapped) : "";
  if (!g_utf8_validate_len (bytes, size, NULL)) {
    gst_gpu_refuse (error, "it is not UTF-8 text; save it as that");
    return NULL;
  }

  g_autofree gchar *text = g_strndup (bytes, size);
  return g_strdup (
      text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0));
}

/* What follows `number` and a separator at the start of a line, or NULL if nothing does. */
static const gchar *
skip_number (const gchar *line, guint number)
{
  gchar *end;

  if (!g_ascii_isdigit (*line) || g_ascii_strtoull (line, &end, 10) != number)
    return NULL;

  const gchar *label = end + strspn (end, " \t:,;");
  return label > end && *label ? label : NULL;
}

/* Many tools number their lines, as in "0 person", and `classes=person` would choose nothing. */
static void
drop_numbers (GPtrArray *labels)
{
  for (guint i = 0; i < labels->len; i++) {
    if (!skip_number (labels->pdata[i], i))
      return;
  }
  for (guint i = 0; i < labels->len; i++) {
    const gchar *label = skip_number (labels->pdata[i], i);

    memmove (labels->pdata[i], label, strlen (label) + 1);
  }
}

static gboolean
read_labels (GstGpuDescription *self, const gchar *file, GError **error)
{
  g_autofree gchar *text = gst_gpu_description_read_text (file, error);
  gboolean ok = text != NULL;
  gchar *rest = text;

  self->labels_file = g_filename_display_name (file);
  g_ptr_array_set_size (self->labels, 0);
  for (gchar *line; ok && (line = strsep (&rest, "\r\n"));) {
    if (*g_strstrip (line))
      ok = gst_gpu_description_set_label (self, self->labels->len, line, error);
  }
  drop_numbers (self->labels);
  ok = ok && (self->labels->len > 0 || gst_gpu_refuse (error, "it has no label"));
  if (!ok)
    g_prefix_error (error, "labels=%s: ", self->labels_file);
  return ok;
}

/* The entries are Python's literals, which GVariant's text format reads too. NULL if it does not.
 */
static GVariant *
read_literal (const GstGpuSession *session, const gchar *key, const gchar *type)
{
  g_autofree gchar *text = gst_gpu_session_get_metadata (session, key);

  return text && g_utf8_validate (text, -1, NULL)
      ? g_variant_parse (G_VARIANT_TYPE (type), text, NULL, NULL, NULL)
      : NULL;
}

static gboolean
read_pair (const GstGpuSession *session, const gchar *key, gint *first, gint *second)
{
  g_autoptr (GVariant) list = read_literal (session, key, "ai");

  if (!list || g_variant_n_children (list) != 2)
    return FALSE;
  g_variant_get_child (list, 0, "i", first);
  g_variant_get_child (list, 1, "i", second);
  return TRUE;
}

static gboolean
entry_has (const GstGpuSession *session, const gchar *key, const gchar *part)
{
  g_autofree gchar *text = gst_gpu_session_get_metadata (session, key);

  return text && strstr (text, part);
}

static gboolean
read_names (GstGpuDescription *self, const GstGpuSession *session, GError **error)
{
  g_autoptr (GVariant) numbered = read_literal (session, "names", "a{is}");
  g_autoptr (GVariant) names =
      numbered ? g_variant_ref (numbered) : read_literal (session, "names", "as");

  for (gsize i = 0; names && i < g_variant_n_children (names); i++) {
    const gchar *name;
    gint index = (gint) i;

    if (numbered)
      g_variant_get_child (names, i, "{i&s}", &index, &name);
    else
      g_variant_get_child (names, i, "&s", &name);
    if (!gst_gpu_description_set_label (self, index, name, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_ultralytics (
    GstGpuDescription *self, const GstGpuSession *session, GstGpuTask task, GError **error)
{
  gboolean classifies = entry_has (session, "task", "classify");
  gint width, height;

  if (classifies && task != GST_GPU_TASK_CLASSIFY)
    return gst_gpu_refuse (error, "it is a classifier, and no detector; use gpuclassify");
  if (read_pair (session, "imgsz", &height, &width))
    gst_structure_set (
        self->picture, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  if (classifies)
    gst_structure_set (self->picture, "fit", G_TYPE_INT, GST_GPU_FIT_COVER, NULL);
  self->values = gst_structure_new_empty ("values");

  self->n_named = (gint) self->labels->len;

  /* Its suppression is unrolled for the export's batch. Further pictures get rows of zeros. */
  if (entry_has (session, "args", "'nms': True")) {
    g_autoptr (GVariant) batch = read_literal (session, "batch", "i");

    self->most_pictures = batch ? MAX (g_variant_get_int32 (batch), 1) : 1;
  }
  self->is_end_to_end = self->most_pictures || entry_has (session, "end2end", "True");
  self->names_its_head = entry_has (session, "head", "");
  self->is_detr = entry_has (session, "head", "RTDETR") ||
      (!self->names_its_head &&
          (entry_has (session, "description", "rtdetr") ||
              entry_has (session, "description", "rt-detr")));
  self->has_angle = entry_has (session, "task", "obb");
  if (read_pair (session, "kpt_shape", &self->n_keypoints, &self->keypoint_size) &&
      (self->n_keypoints < 1 || self->n_keypoints > GST_GPU_MOST_KEYPOINTS ||
          self->keypoint_size < 2 || self->keypoint_size > 3))
    return gst_gpu_refuse (
        error, "its kpt_shape is not 1 to %d keypoints of 2 or 3 numbers", GST_GPU_MOST_KEYPOINTS);
  return TRUE;
}

gboolean
gst_gpu_description_read (GstGpuDescription *description, GstGpuModel *model, GstGpuTask task,
    const gchar *labels, GError **error)
{
  const GstGpuSession *session = model->session;
  g_autofree gchar *folder = gst_gpu_location_get_folder (model->file);

  description->picture = gst_structure_new_empty ("picture");
  description->labels = g_ptr_array_new_with_free_func (g_free);
  description->is_from_ultralytics =
      entry_has (session, "names", "") && entry_has (session, "stride", "");
  return read_names (description, session, error) &&
      (description->is_from_ultralytics
              ? read_ultralytics (description, session, task, error)
              : gst_gpu_description_read_hub (description, folder, task, error)) &&
      (!labels || !*labels || read_labels (description, labels, error));
}

void
gst_gpu_description_clear (GstGpuDescription *description)
{
  gst_clear_structure (&description->picture);
  gst_clear_structure (&description->values);
  g_clear_pointer (&description->labels, g_ptr_array_unref);
  g_clear_pointer (&description->labels_file, g_free);
}

gboolean
gst_gpu_description_check_labels (
    const GstGpuDescription *description, gint n_classes, gint spare, GError **error)
{
  gint count = (gint) description->labels->len;

  if (count >= n_classes && count - n_classes <= spare)
    return TRUE;
  return gst_gpu_refuse (error,
      "it has %s%d classes, and %s has %d labels; set labels to a text file with a line for each "
      "class",
      spare > 1 ? "at least " : "", n_classes,
      description->labels_file ? description->labels_file : "its description", count);
}
