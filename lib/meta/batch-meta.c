/* Writes and reads the custom meta that describes a batch's slots.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/gather.h"
#include "geometry-meta.h"
#include "names.h"

#include <gst/gpu/gpu-batch.h>

/* In a slot's structure. */
#define N_FIELDS 7

/**
 * gst_gpu_batch_slot_init:
 * @slot: (out caller-allocates): the slot to fill
 *
 * Describes a slot that shows nothing and belongs to no pad.
 */
void
gst_gpu_batch_slot_init (GstGpuBatchSlot *slot)
{
  g_return_if_fail (slot);

  *slot = (GstGpuBatchSlot){
    .pad = -1, .pts = GST_CLOCK_TIME_NONE, .object_id = -1, .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 }
  };
}

/**
 * gst_gpu_batch_slot_set_frame:
 * @slot: a slot
 * @frame: the frame that it shows
 * @geometry: how the frame's pixels got into the slot
 *
 * Makes the slot valid, with the frame's timestamp and with @geometry after whatever the frame's
 * %GST_GPU_GEOMETRY_META_NAME tells.
 */
void
gst_gpu_batch_slot_set_frame (
    GstGpuBatchSlot *slot, GstBuffer *frame, const GstGpuGeometry *geometry)
{
  g_return_if_fail (slot && GST_IS_BUFFER (frame) && geometry);

  slot->valid = TRUE;
  slot->pts = GST_BUFFER_PTS (frame);
  gst_gpu_geometry_trace (geometry, frame, &slot->source_width, &slot->source_height, slot->matrix);
}

/**
 * gst_gpu_batch_slot_map_box_to_source:
 * @slot: a slot
 * @x1: (inout): the left edge of a box in the slot, which becomes one in the first source frame
 * @y1: (inout): the top edge
 * @x2: (inout): the right edge
 * @y2: (inout): the bottom edge
 *
 * Does for a slot what gst_gpu_buffer_map_box_to_source() does for a buffer.
 *
 * Returns: whether the slot is valid, and the box has a source
 */
gboolean
gst_gpu_batch_slot_map_box_to_source (
    const GstGpuBatchSlot *slot, gdouble *x1, gdouble *y1, gdouble *x2, gdouble *y2)
{
  g_return_val_if_fail (slot && x1 && y1 && x2 && y2, FALSE);

  return slot->valid &&
      gst_gpu_matrix_map_box_back (
          slot->matrix, slot->source_width, slot->source_height, x1, y1, x2, y2);
}

static gpointer
register_meta (gpointer data)
{
  static const gchar *tags[] = { NULL };

  return (gpointer) gst_meta_register_custom (GST_GPU_BATCH_META_NAME, tags, NULL, NULL, NULL);
}

/**
 * gst_gpu_batch_meta_get_info:
 *
 * Returns: (transfer none): the registration of %GST_GPU_BATCH_META_NAME
 */
const GstMetaInfo *
gst_gpu_batch_meta_get_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_meta, NULL);
}

static GstMeta *
get_meta (GstBuffer *buffer)
{
  return gst_buffer_get_meta (buffer, gst_gpu_batch_meta_get_info ()->api);
}

static GstStructure *
new_fields (const GstGpuBatchSlot *slot)
{
  /* clang-format off */
  GstStructure *fields = gst_structure_new ("slot",
      "valid", G_TYPE_BOOLEAN, slot->valid,
      "pad", G_TYPE_INT, slot->pad,
      "pts", G_TYPE_UINT64, slot->pts,
      "object-id", G_TYPE_INT, slot->object_id,
      NULL);
  /* clang-format on */

  gst_gpu_structure_set_geometry (fields, slot->source_width, slot->source_height, slot->matrix);
  return fields;
}

static const GValue *
get_slots (GstBuffer *buffer)
{
  GstMeta *meta = get_meta (buffer);
  const GValue *slots = meta
      ? gst_structure_get_value (gst_custom_meta_get_structure ((GstCustomMeta *) meta), "slots")
      : NULL;

  return slots && GST_VALUE_HOLDS_ARRAY (slots) ? slots : NULL;
}

static gboolean
read_fields (const GstStructure *fields, GstGpuBatchSlot *slot)
{
  return gst_structure_get_boolean (fields, "valid", &slot->valid) &&
      gst_structure_get_int (fields, "pad", &slot->pad) &&
      gst_structure_get_uint64 (fields, "pts", &slot->pts) &&
      gst_structure_get_int (fields, "object-id", &slot->object_id) &&
      gst_gpu_structure_get_geometry (
          fields, &slot->source_width, &slot->source_height, slot->matrix);
}

static const GstStructure *
get_fields (const GValue *slots, guint index)
{
  const GValue *item = gst_value_array_get_value (slots, index);

  return GST_VALUE_HOLDS_STRUCTURE (item) ? item->data[0].v_pointer : NULL;
}

/* Follows a walk through a slot's fields, which are as new_fields() left them unless someone has
 * changed the meta. */
typedef struct
{
  const GstGpuBatchSlot *slot;
  guint n_set;
} Update;

static gboolean
update_matrix (const GValue *array, const gdouble matrix[9])
{
  if (gst_value_array_get_size (array) != 9)
    return FALSE;
  for (guint i = 0; i < 9; i++) {
    /* The writable buffer owns it. */
    GValue *number = (GValue *) gst_value_array_get_value (array, i);

    if (G_VALUE_TYPE (number) != G_TYPE_DOUBLE)
      return FALSE;
    number->data[0].v_double = matrix[i];
  }
  return TRUE;
}

static gboolean
update_field (GstGpuFieldName name, GValue *value, gpointer data)
{
  static struct
  {
    const gchar *text;
    GType type;
    gsize member;
    GstGpuName name;
  } fields[N_FIELDS] = {
    { "valid", G_TYPE_BOOLEAN, offsetof (GstGpuBatchSlot, valid) },
    { "pad", G_TYPE_INT, offsetof (GstGpuBatchSlot, pad) },
    { "pts", G_TYPE_UINT64, offsetof (GstGpuBatchSlot, pts) },
    { "object-id", G_TYPE_INT, offsetof (GstGpuBatchSlot, object_id) },
    { "source-width", G_TYPE_INT, offsetof (GstGpuBatchSlot, source_width) },
    { "source-height", G_TYPE_INT, offsetof (GstGpuBatchSlot, source_height) },
    { "matrix", G_TYPE_INVALID, offsetof (GstGpuBatchSlot, matrix) },
  };
  static gsize made;
  Update *update = data;

  if (g_once_init_enter (&made)) {
    for (gsize i = 0; i < N_FIELDS; i++)
      gst_gpu_name_set (&fields[i].name, fields[i].text);
    fields[N_FIELDS - 1].type = GST_TYPE_ARRAY;
    g_once_init_leave (&made, TRUE);
  }

  guint index = update->n_set++;
  GType type = G_VALUE_TYPE (value);
  if (type != fields[index].type || !gst_gpu_field_has_name (name, fields[index].name))
    return FALSE;

  /* As GLib's marshallers do, since its setters would check the type again. */
  gconstpointer member = (const guint8 *) update->slot + fields[index].member;
  if (type == G_TYPE_INT)
    value->data[0].v_int = *(const gint *) member;
  else if (type == G_TYPE_BOOLEAN)
    value->data[0].v_int = *(const gboolean *) member != FALSE;
  else if (type == G_TYPE_UINT64)
    value->data[0].v_uint64 = *(const guint64 *) member;
  else
    return update_matrix (value, member);
  return TRUE;
}

/* Building the structures anew would be most of what a slot costs the host. */
static gboolean
update_slots (const GValue *array, const GstGpuBatchSlot *slots, guint n_slots)
{
  if (!array || gst_value_array_get_size (array) != n_slots)
    return FALSE;

  for (guint i = 0; i < n_slots; i++) {
    /* The writable buffer owns them. */
    GstStructure *fields = (GstStructure *) get_fields (array, i);

    if (!fields || gst_structure_n_fields (fields) != N_FIELDS ||
        !gst_gpu_structure_map (fields, update_field, &(Update){ &slots[i] }))
      return FALSE;
  }
  return TRUE;
}

/**
 * gst_gpu_buffer_set_batch_slots:
 * @buffer: a writable tensor
 * @slots: (array length=n_slots): what each of its slots shows
 * @n_slots: how many it has
 *
 * Attaches or replaces the buffer's %GST_GPU_BATCH_META_NAME.
 */
void
gst_gpu_buffer_set_batch_slots (GstBuffer *buffer, const GstGpuBatchSlot *slots, guint n_slots)
{
  g_return_if_fail (gst_buffer_is_writable (buffer) && (slots || n_slots == 0));

  GstMeta *meta = get_meta (buffer);
  GValue array = G_VALUE_INIT;

  if (update_slots (get_slots (buffer), slots, n_slots))
    return;
  if (!meta)
    meta = gst_buffer_add_meta (buffer, gst_gpu_batch_meta_get_info (), NULL);
  gst_value_array_init (&array, n_slots);
  for (guint i = 0; i < n_slots; i++) {
    GValue item = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&item, GST_TYPE_STRUCTURE), new_fields (&slots[i]));
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_structure_take_value (
      gst_custom_meta_get_structure ((GstCustomMeta *) meta), "slots", &array);
}

/**
 * gst_gpu_buffer_set_batch_slots_pointers: (rename-to gst_gpu_buffer_set_batch_slots)
 * @buffer: a writable tensor
 * @slots: (array length=n_slots): what each of its slots shows
 * @n_slots: how many it has
 * @error: that a slot is %NULL
 *
 * gst_gpu_buffer_set_batch_slots() as bindings call it.
 */
void
gst_gpu_buffer_set_batch_slots_pointers (
    GstBuffer *buffer, GstGpuBatchSlot *const *slots, guint n_slots, GError **error)
{
  g_autofree GstGpuBatchSlot *all = gst_gpu_gather (slots, n_slots, sizeof *all, "slot", error);

  if (all)
    gst_gpu_buffer_set_batch_slots (buffer, all, n_slots);
}

/**
 * gst_gpu_buffer_get_n_batch_slots:
 * @buffer: a buffer
 *
 * Returns: how many slots its %GST_GPU_BATCH_META_NAME describes; 0 if it has none
 */
guint
gst_gpu_buffer_get_n_batch_slots (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), 0);

  const GValue *slots = get_slots (buffer);
  return slots ? gst_value_array_get_size (slots) : 0;
}

/**
 * gst_gpu_buffer_get_batch_slot:
 * @buffer: a buffer
 * @index: which slot
 * @slot: (out caller-allocates): what it shows
 *
 * Returns: whether the buffer's %GST_GPU_BATCH_META_NAME has such a slot, valid or not
 */
gboolean
gst_gpu_buffer_get_batch_slot (GstBuffer *buffer, guint index, GstGpuBatchSlot *slot)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && slot, FALSE);

  gst_gpu_batch_slot_init (slot);
  if (index >= gst_gpu_buffer_get_n_batch_slots (buffer))
    return FALSE;

  const GstStructure *fields = get_fields (get_slots (buffer), index);
  return fields && read_fields (fields, slot);
}
