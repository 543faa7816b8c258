/* All of an object that has a position, and how each kind of meta carries it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry/turned-box.h"
#include "mask.h"

#define GST_GPU_KEYPOINT_SIZE (3 * sizeof (gfloat))

typedef struct
{
  GstGpuTurnedBox box;
  /* The floats x, y and score of each, or NULL. */
  GBytes *keypoints;
  /* Over the box's upright bounds. */
  GstGpuMask mask;
  /* Its bounds before it was shifted. A width of 0 is none. */
  GstVideoRectangle last_seen;
} GstGpuObjectShape;

void gst_gpu_object_shape_clear (GstGpuObjectShape *shape);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuObjectShape, gst_gpu_object_shape_clear)

/* Fails if the object goes out of view. */
gboolean gst_gpu_object_shape_move (GstGpuObjectShape *shape, const GstGpuGeometry *geometry);

/* Moves it by whole pixels, clips nothing, and notes where it was last seen. */
void gst_gpu_object_shape_shift (GstGpuObjectShape *shape, gint right, gint down);

/* Its upright bounds, cut off at 0: a region's position is unsigned, and even videoconvert would
 * send a negative one far away. */
GstVideoRectangle gst_gpu_object_shape_get_region (const GstGpuObjectShape *shape);

/* Replaces `*keypoints`, if any. `back` takes them from the output to the source. */
void gst_gpu_keypoints_move (GBytes **keypoints, const GstGpuGeometry *geometry, gboolean back);

static inline GstGpuBox
gst_gpu_box_of_rectangle (GstVideoRectangle r)
{
  return (GstGpuBox){ r.x, r.y, (gdouble) r.x + r.w, (gdouble) r.y + r.h };
}

#define GST_GPU_SHAPE_PARAMETER "object_shape"

/* A region's parameter for its shape has more fields than this, which spares plain boxes the search
 * for it. */
#define GST_GPU_PLAIN_PARAMETER_FIELDS 4

/* Gives a region, whose box is final, the parameter for a shape that is more than that box. */
void gst_gpu_region_add_shape (
    GstVideoRegionOfInterestMeta *region, const GstGpuObjectShape *shape);

/* Fills in a shape of zeros. Fails if the region has none, or has been moved without it. */
gboolean gst_gpu_region_get_shape (
    const GstVideoRegionOfInterestMeta *region, GstGpuObjectShape *shape);

/* `moved` is a copy of `region` whose box has moved. This moves its shape, if it has one. */
void gst_gpu_region_move_shape (GstVideoRegionOfInterestMeta *moved,
    const GstVideoRegionOfInterestMeta *region, const GstGpuGeometry *geometry);

/* Does gst_gpu_object_shape_shift() to a region, in place. */
void gst_gpu_region_shift (GstVideoRegionOfInterestMeta *region, gint right, gint down);

/* The rest is only in builds with gstreamer-analytics. Entries are GstAnalyticsMtd. */

/* Whether entries of this GstAnalyticsMtdType hold keypoints, a mask or where it was last seen. */
gboolean gst_gpu_analytics_type_is_shape (guintptr type);

/* Adds what the entry holds to a shape that has its detection's box. Fails if it holds nothing of
 * use, or if that detection has been moved without it. */
gboolean gst_gpu_analytics_read_shape (gpointer entry, GstGpuObjectShape *shape);

/* Each adds one entry to a GstAnalyticsRelationMeta, or fails if the shape has no such part. A mask
 * takes its region's id from the entry `like`, which may be NULL. */
gboolean gst_gpu_analytics_add_keypoints (
    gpointer meta, const GstGpuObjectShape *shape, gpointer added);
gboolean gst_gpu_analytics_add_mask (
    gpointer meta, const GstGpuObjectShape *shape, gpointer like, gpointer added);
gboolean gst_gpu_analytics_add_last_seen (
    gpointer meta, const GstGpuObjectShape *shape, gpointer added);
