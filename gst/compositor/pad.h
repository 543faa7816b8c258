/* One of gpucompositor's inputs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/color.h"
#include "common/input.h"

#include <gst/video/gstvideoaggregator.h>

typedef enum
{
  GST_GPU_SIZING_POLICY_NONE,
  GST_GPU_SIZING_POLICY_KEEP_ASPECT_RATIO,
} GstGpuSizingPolicy;

/* What caps say of their frames. It holds a reference to them, or is all zeros. */
typedef struct
{
  GstCaps *caps;
  GstGpuImageInfo info;
  gboolean mixed_fields;
} GstGpuFrameCaps;

#define GST_TYPE_GPU_COMPOSITOR_PAD (gst_gpu_compositor_pad_get_type ())
G_DECLARE_FINAL_TYPE (
    GstGpuCompositorPad, gst_gpu_compositor_pad, GST, GPU_COMPOSITOR_PAD, GstVideoAggregatorPad)

struct _GstGpuCompositorPad
{
  GstVideoAggregatorPad parent;

  GstGpuInput input;
  GstGpuProperties properties;
  gint xpos;
  gint ypos;
  gint width;
  gint height;
  gdouble alpha;
  GstGpuSizingPolicy sizing_policy;

  /* The aggregating thread's. New caps come while the last picture still shows under the old. */
  GstGpuFrameCaps latest;
  GstGpuFrameCaps shown;
  /* The last buffer to leave the queue under the latest caps. Only its address is used. */
  gconstpointer newest;
  GstGpuColorWarnings warned;
  /* Its place among the pads, by their numbers. */
  guint rank;

  /* Under the object lock: the size of the last picture, and where it went; zeros if nowhere. */
  GstVideoRectangle size;
  GstVideoRectangle place;
};

/* Forgets the stream, while nothing streams. */
void gst_gpu_compositor_pad_reset (GstGpuCompositorPad *pad);

/* Fails on unusable caps. */
gboolean gst_gpu_compositor_pad_set_caps (GstGpuCompositorPad *pad, GstCaps *caps);

/* GstAggregator's `clip`, which only takes note of the buffer. */
GstBuffer *gst_gpu_compositor_pad_clip (
    GstAggregator *owner, GstAggregatorPad *pad, GstBuffer *buffer);

/* Takes the snapshot of the properties. An error names the pad. */
gboolean gst_gpu_compositor_pad_update (GstGpuCompositorPad *pad, GError **error);

/* Returns a reference to the frame that is to show now, and describes it; or NULL. */
GstBuffer *gst_gpu_compositor_pad_get_frame (GstGpuCompositorPad *pad, GstGpuImageInfo *info);

/* Where the properties put a picture of `in`, in a frame with that pixel aspect ratio. */
GstVideoRectangle gst_gpu_compositor_pad_place (
    const GstGpuCompositorPad *pad, const GstGpuImageInfo *in, gint par_n, gint par_d);

/* Remembers where the picture is, for navigation. `layer` is NULL if it is nowhere. */
void gst_gpu_compositor_pad_set_layer (GstGpuCompositorPad *pad, const GstGpuLayer *layer);

/* Sends a copy of a navigation event upstream, in the picture's pixels, if `x`, `y` is on that. */
gboolean gst_gpu_compositor_pad_navigate (
    GstGpuCompositorPad *pad, GstEvent *event, gdouble x, gdouble y);
