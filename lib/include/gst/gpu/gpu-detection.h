/* Keeping a tensor's source frames, and putting a model's detections onto them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-geometry.h>

G_BEGIN_DECLS

/**
 * GstGpuDetection:
 *
 * A box that a model found, in the pixels of its input tensor. The caller owns it: calls that
 * take one copy what they need. Threads may share it for reading.
 */
typedef struct _GstGpuDetection GstGpuDetection;

#define GST_TYPE_GPU_DETECTION (gst_gpu_detection_get_type ())
GST_GPU_API
GType gst_gpu_detection_get_type (void);

GST_GPU_API
GstGpuDetection *gst_gpu_detection_new (
    gdouble x1, gdouble y1, gdouble x2, gdouble y2, const gchar *label, gdouble confidence);

GST_GPU_API
GstGpuDetection *gst_gpu_detection_copy (const GstGpuDetection *detection);

GST_GPU_API
void gst_gpu_detection_free (GstGpuDetection *detection);

GST_GPU_API
void gst_gpu_detection_set_track (GstGpuDetection *detection, guint64 track);

GST_GPU_API
void gst_gpu_buffer_keep_frame (
    GstBuffer *tensor, guint slot, GstSample *frame, const GstGpuGeometry *geometry);

GST_GPU_API
GstSample *gst_gpu_buffer_get_frame_with_detections (GstBuffer *tensor, guint slot,
    GstGpuDetection *const *detections, guint n_detections, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuDetection, gst_gpu_detection_free)

G_END_DECLS
