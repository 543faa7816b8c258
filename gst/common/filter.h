/* The base of every element with one input and one output.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "device.h"

#include <gst/base/gstbasetransform.h>

#define GST_TYPE_GPU_FILTER (gst_gpu_filter_get_type ())
#define GST_GPU_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_GPU_FILTER, GstGpuFilter)
#define GST_GPU_FILTER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_GPU_FILTER, GstGpuFilterClass)
#define GST_GPU_FILTER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_GPU_FILTER, GstGpuFilterClass)

/* Looks after the properties, the device, the memory features, the pools and draining. A subclass
 * sees plain caps, and implements GstBaseTransform's `transform`, which leaves the metas to it. Its
 * `start` must chain up. */
typedef struct
{
  GstBaseTransform parent;

  GstGpuProperties properties;
  GstGpuElementDevice device;

  /* The negotiated caps, for the streaming thread. `in_info.interleaved` is the current frame's. */
  GstGpuImageInfo in_info;
  GstGpuImageInfo out_info;
  gboolean mixed_fields;
  gboolean same_memory;
  /* What the input's caps state, if they are interlaced. */
  GstVideoFieldOrder field_order;

  /* Whether upstream has had our own answer to its allocation query, and whether downstream's
   * answer takes a video meta. */
  gboolean proposed;
  gboolean peer_takes_strides;
  /* Passthrough for just those buffers that downstream can read. Changed atomically. */
  gint forwards;
} GstGpuFilter;

typedef struct
{
  GstBaseTransformClass parent_class;

  /* GstBaseTransform's transform_caps on plain memory, with no filter. Unchanged by default. */
  GstCaps *(*transform_formats) (GstGpuFilter *filter, GstPadDirection direction, GstCaps *caps);
  /* Takes the output's caps, of one kind of memory, and fixates them for the input's, or fails
   * with empty caps. */
  GstCaps *(*fixate_output) (GstGpuFilter *filter, GstCaps *input, GstCaps *output);
  /* Called once the infos are set, and after an `apply` under caps. It may correct `out_info`. */
  gboolean (*configure) (GstGpuFilter *filter, GstCaps *output);
  /* Checks changed properties, and derives what frames need, before the next caps event or frame,
   * passed through or not. An error is posted, and nothing passes until a later call succeeds. */
  gboolean (*apply) (GstGpuFilter *filter, GError **error);
} GstGpuFilterClass;

GType gst_gpu_filter_get_type (void);

/* For `apply`: whether that member of the instance, a property, has changed. */
static inline gboolean
gst_gpu_filter_changed (const GstGpuFilter *filter, gconstpointer member)
{
  return gst_gpu_properties_changed (&filter->properties, member);
}

/* Whether the output's caps describe the input's buffers, so that those could pass through. */
gboolean gst_gpu_filter_has_same_caps (GstGpuFilter *filter);

/* Whether downstream can read an input buffer's strides and offsets as they are. */
gboolean gst_gpu_filter_peer_takes_layout (GstGpuFilter *filter, GstBuffer *buffer);

/* Turns passthrough on or off. Once upstream has been told that any crop or strides will do, only
 * buffers that downstream can read pass: `transform` gets those as both input and output. */
void gst_gpu_filter_set_passthrough (GstGpuFilter *filter, gboolean passthrough);

/* Makes an output buffer, which has the input's flags, say which field is first after `geometry`.
 */
void gst_gpu_filter_update_field_flag (
    GstGpuFilter *filter, GstBuffer *output, const GstGpuGeometry *geometry);

/* Ends a frame's work with gst_gpu_worker_submit(). Takes `error`, NULL if all went well so far. */
GstFlowReturn gst_gpu_filter_submit (GstGpuFilter *filter, GError *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuFilter, gst_object_unref)
