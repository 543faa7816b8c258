/* A meta that keeps a slot's source frame, and the way from the slot's boxes back to that frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/error.h"
#include "fold.h"
#include "geometry-meta.h"

#include <gst/gpu/gpu-batch.h>
#include <gst/gpu/gpu-detection.h>
#include <gst/gpu/gpu-error.h>
#include <gst/gpu/gpu-objects.h>
#include <math.h>
#include <string.h>

/* GLib never frees a quark, and spends about this much on one besides its text. */
#define MOST_LABEL_MEBIBYTES 64
#define BYTES_FOR_EACH_LABEL 64

struct _GstGpuDetection
{
  GstGpuBox box;
  /* 0 if there was no room for it. */
  GQuark label;
  gdouble confidence;
  gboolean has_track;
  guint64 track;
};

typedef struct
{
  GstSample *frame;
  GstGpuGeometry geometry;
} KeptFrame;

typedef struct
{
  GstMeta parent;

  /* A KeptFrame by slot. */
  GHashTable *slots;
} KeptFrames;

G_DEFINE_BOXED_TYPE (
    GstGpuDetection, gst_gpu_detection, gst_gpu_detection_copy, gst_gpu_detection_free)

static GQuark
make_label (const gchar *text)
{
  static GMutex lock;
  static gsize spent;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GQuark label = g_quark_try_string (text);
  gsize cost = strlen (text) + BYTES_FOR_EACH_LABEL;

  if (label || spent + cost > (gsize) MOST_LABEL_MEBIBYTES << 20)
    return label;
  spent += cost;
  return g_quark_from_string (text);
}

/**
 * gst_gpu_detection_new:
 * @x1: the box's left edge in the tensor, where pixel (0,0) covers 0 to 1
 * @y1: its top edge
 * @x2: its right edge
 * @y2: its bottom edge
 * @label: (nullable): what was found. It becomes a #GQuark, which is never freed, so take labels
 *   from a fixed set. Once they fill 64 MiB, a detection with a new one is refused where it is used
 * @confidence: how sure the model is; negative if it does not say
 *
 * Returns: (transfer full): a detection
 */
GstGpuDetection *
gst_gpu_detection_new (
    gdouble x1, gdouble y1, gdouble x2, gdouble y2, const gchar *label, gdouble confidence)
{
  return gst_gpu_detection_copy (
      &(GstGpuDetection){ { x1, y1, x2, y2 }, make_label (label ? label : ""), confidence });
}

/**
 * gst_gpu_detection_copy:
 * @detection: a detection
 *
 * Returns: (transfer full): a copy
 */
GstGpuDetection *
gst_gpu_detection_copy (const GstGpuDetection *detection)
{
  return g_memdup2 (detection, sizeof *detection);
}

/**
 * gst_gpu_detection_free:
 * @detection: (transfer full): a detection
 *
 * Frees it.
 */
void
gst_gpu_detection_free (GstGpuDetection *detection)
{
  g_free (detection);
}

/**
 * gst_gpu_detection_set_track:
 * @detection: a detection
 * @track: the number by which a tracker follows the object from frame to frame
 *
 * Gives the object a track, for `color-by=track` and `{track}` in the drawing elements.
 */
void
gst_gpu_detection_set_track (GstGpuDetection *detection, guint64 track)
{
  g_return_if_fail (detection);

  detection->has_track = TRUE;
  detection->track = track;
}

static void
free_kept (gpointer kept)
{
  gst_sample_unref (((KeptFrame *) kept)->frame);
  g_free (kept);
}

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  ((KeptFrames *) meta)->slots = g_hash_table_new_full (NULL, NULL, NULL, free_kept);
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  g_hash_table_unref (((KeptFrames *) meta)->slots);
}

static void
copy_kept (gpointer slot, gpointer value, gpointer destination)
{
  const KeptFrame *kept = value;

  gst_gpu_buffer_keep_frame (destination, GPOINTER_TO_UINT (slot), kept->frame, &kept->geometry);
}

static gboolean
transform_meta (
    GstBuffer *destination, GstMeta *meta, GstBuffer *source, GQuark type, gpointer data)
{
  if (!GST_META_TRANSFORM_IS_COPY (type))
    return FALSE;
  if (destination != source)
    g_hash_table_foreach (((KeptFrames *) meta)->slots, copy_kept, destination);
  return TRUE;
}

static gpointer
register_meta (gpointer data)
{
  /* Its geometry is wrong once the pixels move again. */
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  return (gpointer) gst_meta_register (gst_meta_api_type_register ("GstGpuKeptFrameMetaAPI", tags),
      "GstGpuKeptFrameMeta", sizeof (KeptFrames), init_meta, free_meta, transform_meta);
}

static const GstMetaInfo *
get_meta_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_meta, NULL);
}

static const KeptFrame *
find_kept (GstBuffer *tensor, guint slot)
{
  const KeptFrames *meta = (KeptFrames *) gst_buffer_get_meta (tensor, get_meta_info ()->api);

  return meta ? g_hash_table_lookup (meta->slots, GUINT_TO_POINTER (slot)) : NULL;
}

/**
 * gst_gpu_buffer_keep_frame:
 * @tensor: a writable buffer
 * @slot: the slot that was made from the frame; 0 if the buffer is no batch
 * @frame: the frame, with its caps
 * @geometry: how the frame's pixels got into the slot
 *
 * Makes the tensor hold a reference to the frame, as the elements' `keep-frames` does.
 */
void
gst_gpu_buffer_keep_frame (
    GstBuffer *tensor, guint slot, GstSample *frame, const GstGpuGeometry *geometry)
{
  g_return_if_fail (gst_buffer_is_writable (tensor) && geometry);
  g_return_if_fail (GST_IS_SAMPLE (frame) && gst_sample_get_buffer (frame));

  GstMeta *meta = gst_buffer_get_meta (tensor, get_meta_info ()->api);
  KeptFrame kept = { gst_sample_ref (frame), *geometry };

  if (!meta)
    meta = gst_buffer_add_meta (tensor, get_meta_info (), NULL);
  g_hash_table_insert (
      ((KeptFrames *) meta)->slots, GUINT_TO_POINTER (slot), g_memdup2 (&kept, sizeof kept));
}

/* Fails if no part of the box is on the frame. */
static gboolean
place_on_frame (const GstGpuGeometry *geometry, const GstGpuBox *box, GstVideoRectangle *place)
{
  GstGpuGeometry frame = { .picture = { 0, 0, geometry->source_width, geometry->source_height } };
  GstGpuBox bounds = { INFINITY, INFINITY, -INFINITY, -INFINITY };

  for (gint corner = 0; corner < 4; corner++) {
    gdouble x = corner & 1 ? box->x2 : box->x1, y = corner & 2 ? box->y2 : box->y1;

    if (gst_gpu_geometry_map_to_source (geometry, &x, &y))
      bounds = (GstGpuBox){ MIN (bounds.x1, x), MIN (bounds.y1, y), MAX (bounds.x2, x),
        MAX (bounds.y2, y) };
  }
  return gst_gpu_geometry_clip_box (&frame, &bounds, place);
}

static GstVideoRegionOfInterestMeta *
add_object (GstBuffer *frame, const GstGpuDetection *detection, const GstVideoRectangle *place)
{
  GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta_id (
      frame, detection->label, place->x, place->y, place->w, place->h);

  if (detection->confidence >= 0)
    gst_video_region_of_interest_meta_add_param (region,
        gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, detection->confidence, NULL));
  if (detection->has_track)
    gst_video_region_of_interest_meta_add_param (
        region, gst_structure_new ("object_id", "id", G_TYPE_UINT64, detection->track, NULL));
  return region;
}

static gboolean
check_detection (const GstGpuDetection *detection, guint index, GError **error)
{
  if (!detection)
    return gst_gpu_refuse (error, "detection %u is missing", index);
  if (!isfinite (detection->box.x1 + detection->box.y1 + detection->box.x2 + detection->box.y2))
    return gst_gpu_refuse (error, "the box of detection %u is not finite", index);
  return detection->label ||
      gst_gpu_refuse (error,
          "detection %u has a new label, and labels, which are never freed, have filled their %d "
          "MiB; take them from a fixed set",
          index, MOST_LABEL_MEBIBYTES);
}

/**
 * gst_gpu_buffer_get_frame_with_detections:
 * @tensor: a buffer from gpunormalize or gpubatch with `keep-frames=true`
 * @slot: which slot; 0 if the buffer is no batch
 * @detections: (array length=n_detections) (nullable): what the model found in that slot
 * @n_detections: how many
 * @error: why not: the slot has no frame, or a detection is %NULL or unusable
 *
 * Returns the frame that the slot was made from, with a #GstVideoRegionOfInterestMeta for each
 * detection in the frame's own coordinates, ready for appsrc and the drawing elements. Boxes are
 * clipped to the frame, and dropped only if wholly outside it. Where the slot shows an object, that
 * is their parent.
 *
 * The pixels are not copied, and the tensor does not change.
 *
 * Returns: (transfer full): the frame with its caps and segment, or %NULL
 */
GstSample *
gst_gpu_buffer_get_frame_with_detections (GstBuffer *tensor, guint slot,
    GstGpuDetection *const *detections, guint n_detections, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (tensor) && (detections || n_detections == 0), NULL);

  const KeptFrame *kept = find_kept (tensor, slot);
  GstGpuBatchSlot shown;
  gboolean batched = gst_gpu_buffer_get_batch_slot (tensor, slot, &shown);

  if (!kept) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID, "slot %u has no frame: %s", slot,
        slot >= MAX (gst_gpu_buffer_get_n_batch_slots (tensor), 1) ? "there is no such slot"
            : batched && !shown.valid                              ? "it is empty"
                                                                   : "that takes keep-frames=true");
    return NULL;
  }

  g_autoptr (GstBuffer) frame =
      gst_gpu_buffer_unfold_object (gst_sample_get_buffer (kept->frame), shown.object_id);
  guint id = MAX (gst_gpu_buffer_get_highest_id (frame), shown.object_id);
  for (guint i = 0; i < n_detections; i++) {
    GstVideoRectangle place;

    if (!check_detection (detections[i], i, error))
      return NULL;
    if (place_on_frame (&kept->geometry, &detections[i]->box, &place)) {
      GstVideoRegionOfInterestMeta *region = add_object (frame, detections[i], &place);

      region->id = (gint) ++id;
      region->parent_id = shown.object_id;
    }
  }
  return gst_sample_new (
      frame, gst_sample_get_caps (kept->frame), gst_sample_get_segment (kept->frame), NULL);
}
