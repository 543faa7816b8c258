/* The mark of a frame that a detector did not look at.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gst/gpu/gpu-objects.h>

static gboolean
transform_mark (GstBuffer *destination, GstCustomMeta *meta, GstBuffer *source, GQuark type,
    gpointer data, gpointer user_data)
{
  gst_gpu_buffer_set_objects_repeated (destination, TRUE);
  return TRUE;
}

/* With no tags, it holds whatever is done to the pixels. */
static gpointer
register_mark (gpointer data)
{
  static const gchar *tags[] = { NULL };

  return (gpointer) gst_meta_register_custom (
      "GstGpuRepeatedObjectsMeta", tags, transform_mark, NULL, NULL);
}

static const GstMetaInfo *
get_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_mark, NULL);
}

/**
 * gst_gpu_buffer_set_objects_repeated:
 * @buffer: a writable buffer
 * @repeated: whether its objects were not found in it, but are those of an earlier frame
 *
 * Sets or clears a mark that stays through copies, our elements and stock filters. A tracker moves
 * such objects on, and does not take them for objects that have stopped.
 */
void
gst_gpu_buffer_set_objects_repeated (GstBuffer *buffer, gboolean repeated)
{
  g_return_if_fail (GST_IS_BUFFER (buffer) && gst_buffer_is_writable (buffer));

  GstMeta *mark = gst_buffer_get_meta (buffer, get_info ()->api);

  if (repeated && !mark)
    gst_buffer_add_meta (buffer, get_info (), NULL);
  else if (!repeated && mark)
    gst_buffer_remove_meta (buffer, mark);
}

/**
 * gst_gpu_buffer_get_objects_repeated:
 * @buffer: a buffer
 *
 * Returns: whether it has the mark of gst_gpu_buffer_set_objects_repeated()
 */
gboolean
gst_gpu_buffer_get_objects_repeated (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);

  return gst_buffer_get_meta (buffer, get_info ()->api) != NULL;
}
