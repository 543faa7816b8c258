/* The base of the elements that make a new picture from each frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "color.h"
#include "filter.h"
#include "fixate.h"

#define GST_TYPE_GPU_CONVERTER (gst_gpu_converter_get_type ())
#define GST_GPU_CONVERTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_GPU_CONVERTER, GstGpuConverter)
#define GST_GPU_CONVERTER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_GPU_CONVERTER, GstGpuConverterClass)
#define GST_GPU_CONVERTER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_GPU_CONVERTER, GstGpuConverterClass)

/* Negotiates any format to any format, maps the buffers, consumes the crop meta, moves the other
 * metas with the pixels and maps navigation events back. */
typedef struct
{
  GstGpuFilter parent;

  /* The latest frame's geometry and visible part. The streaming thread writes these under the
   * object lock. */
  gboolean has_geometry;
  GstGpuGeometry geometry;
  GstVideoRectangle visible;

  /* The streaming thread's: the crop that goes with the geometry, and an operation for each of the
   * worker's streams. */
  GstVideoRectangle crop;
  GstGpuStream *streams[2];
  GObject *operations[2];
  /* A subclass sets this in `apply`. */
  GstGpuToneMap tone_map;
  GstGpuColorWarnings warned;
} GstGpuConverter;

typedef struct
{
  GstGpuFilterClass parent_class;

  /* Whether the size may change. */
  gboolean scales;

  /* Changes `wish`, which starts as the input's shape. Optional. */
  void (*make_wish) (GstGpuConverter *converter, GstGpuWish *wish);
  /* Tells where the pixels of `crop`, the visible part of `in`, go. It may narrow `crop`. The
   * answer is kept for like frames until GstGpuFilter's `configure`, which must chain up. */
  gboolean (*get_geometry) (GstGpuConverter *converter, const GstGpuImageInfo *in,
      GstVideoRectangle *crop, const GstGpuImageInfo *out, GstGpuGeometry *geometry,
      GError **error);
  /* Makes what `convert` runs on that stream. Frames alternate between two. */
  GObject *(*new_operation) (GstGpuStream *stream);
  /* Queues the work, with the crop that get_geometry left. */
  gboolean (*convert) (GstGpuConverter *converter, GObject *operation, GstGpuImage *in,
      const GstVideoRectangle *crop, GstGpuImage *out, GError **error);
  /* Adds to an output that has its metas, while `input` is still mapped as `in`. Optional. */
  gboolean (*finish) (GstGpuConverter *converter, GstBuffer *input, GstGpuImage *in,
      GstBuffer *output, GError **error);
} GstGpuConverterClass;

GType gst_gpu_converter_get_type (void);

/* gst_gpu_filter_has_same_caps(), and no colour would be converted. */
gboolean gst_gpu_converter_keeps_pixels (GstGpuConverter *converter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuConverter, gst_object_unref)
