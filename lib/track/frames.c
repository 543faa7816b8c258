/* Tracks the objects that buffers carry.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/error.h"
#include "tracker.h"

#include <gst/gpu/gpu-objects.h>
#include <math.h>

static GstGpuSighting
sight (const GstGpuObject *object)
{
  return (GstGpuSighting){ { { object->x + object->width / 2.0, object->y + object->height / 2.0 },
                               { object->width, object->height } },
    object->has_confidence ? object->confidence : -1, object->kind };
}

/* Not so if the frame that they were found in was dropped, or another detector has added its own.
 */
static gboolean
are_last_sightings (const GstGpuTracker *self, const GArray *objects)
{
  gboolean same = objects->len == self->sightings->len;

  for (guint i = 0; same && i < objects->len; i++) {
    const GstGpuTrackBox *last = &g_array_index (self->sightings, GstGpuSighting, i).box;
    GstGpuTrackBox box = sight (&g_array_index (objects, GstGpuObject, i)).box;

    for (gint axis = 0; axis < 2; axis++)
      same &= box.centre[axis] == last->centre[axis] && box.size[axis] == last->size[axis];
  }
  return same;
}

/* Its centre does not leave the frame, or else the next resize would drop it. */
static void
move (const GstGpuTracker *self, GstGpuObjectEdits *edits, guint index)
{
  const gdouble *centre = g_array_index (self->sightings, GstGpuSighting, index).box.centre;
  gdouble shift[2];

  gst_gpu_tracker_get_shift (self, index, shift);
  for (gint axis = 0; axis < 2; axis++) {
    gdouble least = ceil (CLAMP (-centre[axis], -G_MAXINT, 0));
    gdouble most = floor (CLAMP (self->frame[axis] - centre[axis], 0, G_MAXINT));

    shift[axis] = CLAMP (round (shift[axis]), least, most);
  }
  gst_gpu_object_edits_move (edits, index, (gint) shift[0], (gint) shift[1]);
}

static void
follow_size (GstGpuTracker *self, gint width, gint height)
{
  if (self->frame[0] > 0 && (width != self->frame[0] || height != self->frame[1]))
    gst_gpu_tracker_scale (
        self, (gdouble[]){ (gdouble) width / self->frame[0], (gdouble) height / self->frame[1] });
  self->frame[0] = width;
  self->frame[1] = height;
}

/**
 * gst_gpu_tracker_process:
 * @self: a tracker
 * @buffer: a writable frame
 * @time: its time
 * @width: its width. When the size changes, tracks are stretched with it
 * @height: its height
 * @error: why not: the frame has no size, or as for gst_gpu_buffer_edit_objects()
 *
 * Gives the frame's objects their tracks, in place of any that they have. If they are marked as
 * repeated, it also moves them to where it predicts them. It removes none.
 *
 * Returns: whether that was done
 */
gboolean
gst_gpu_tracker_process (GstGpuTracker *self, GstBuffer *buffer, GstClockTime time, gint width,
    gint height, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_TRACKER (self) && GST_IS_BUFFER (buffer), FALSE);

  if (width < 1 || height < 1)
    return gst_gpu_refuse (error, "objects cannot be tracked in a frame of %dx%d", width, height);

  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);
  g_autoptr (GstGpuObjectEdits) edits = gst_gpu_object_edits_new (objects->len);
  gboolean skipped =
      gst_gpu_buffer_get_objects_repeated (buffer) && are_last_sightings (self, objects);

  follow_size (self, width, height);
  gst_gpu_tracker_advance (self, time);
  if (!skipped) {
    GstGpuSighting *sightings = gst_gpu_tracker_resize_sightings (self, objects->len);

    for (guint i = 0; i < objects->len; i++)
      sightings[i] = sight (&g_array_index (objects, GstGpuObject, i));
    gst_gpu_tracker_associate (self);
  }

  for (guint i = 0; i < objects->len; i++) {
    guint64 number = gst_gpu_tracker_get_number (self, i);

    if (number)
      gst_gpu_object_edits_set_track (edits, i, number);
    else if (g_array_index (objects, GstGpuObject, i).has_track)
      gst_gpu_object_edits_remove_track (edits, i);
    if (skipped)
      move (self, edits, i);
  }
  return gst_gpu_buffer_edit_objects (buffer, edits, error);
}
