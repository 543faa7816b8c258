/* What ties an element to a device: the four common properties and the open worker.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

GST_DEBUG_CATEGORY_EXTERN (gst_gpu_element_debug);
#define GST_CAT_DEFAULT gst_gpu_element_debug

#define GST_GPU_AUTHORS "The gst-gpu authors"

/* A class's own property ids start here. */
#define GST_GPU_BINDING_N_PROPERTIES 5

/* A member of the element, so that filters and aggregators can share it. */
typedef struct
{
  GstElement *element;

  /* Under the element's object lock. */
  GstGpuBackend backend;
  gint device_id;
  GstGpuMemoryMode memory_mode;
  GstStructure *last_stats;
  /* There from READY upwards, so the streaming thread needs no lock for it. */
  GstGpuWorker *worker;

  gulong memory_handler;

  /* Whether the device or its memory has failed this stream. Changed atomically. The lock is held
   * until the error is posted, so that it comes before those that stopping the stream causes. */
  gint failed;
  GRecMutex failure_lock;
  /* Under that lock: the error that has ended every negotiation since the last good one, or NULL.
   */
  gchar *refusal;
  /* The element adds to it, atomically. */
  gsize frames;
  gboolean warned_of_context;
} GstGpuBinding;

void gst_gpu_binding_install_properties (GObjectClass *klass);

void gst_gpu_binding_init (GstGpuBinding *binding, GstElement *element);
void gst_gpu_binding_clear (GstGpuBinding *binding);

/* These return whether the id is one of the common properties. */
gboolean gst_gpu_binding_set_property (GstGpuBinding *binding, guint id, const GValue *value);
gboolean gst_gpu_binding_get_property (GstGpuBinding *binding, guint id, GValue *value);

/* Chains up to `parent`, with the device opened before NULL to READY and closed after the reverse.
 */
GstStateChangeReturn gst_gpu_binding_change_state (
    GstGpuBinding *binding, GstElementClass *parent, GstStateChange transition);

/* Answers the queries that need nothing but the binding: for a context, and the memory probe. */
gboolean gst_gpu_binding_answer_query (GstGpuBinding *binding, GstQuery *query);

/* That of the open device, or else the one that the properties ask for. */
GstGpuBackend gst_gpu_binding_get_backend (GstGpuBinding *binding);

/* gst_gpu_worker_map() for reading, with one warning if the frame is another context's. */
GstGpuImage *gst_gpu_binding_map_input (
    GstGpuBinding *binding, GstBuffer *buffer, const GstGpuImageInfo *info, GError **error);

/* The part of a frame of `info`'s size that its crop meta shows, or all of it. */
gboolean gst_gpu_get_visible_part (
    GstBuffer *buffer, const GstGpuImageInfo *info, GstVideoRectangle *part, GError **error);

/* Waits for the device and lets go of upstream's buffers. A failure is posted. */
gboolean gst_gpu_binding_drain (GstGpuBinding *binding);

/* Does that if a query from upstream asks for its buffers back. */
gboolean gst_gpu_binding_drain_for_query (GstGpuBinding *binding, GstQuery *query);

/* The same at a flush, after which the stream is a new one. */
gboolean gst_gpu_binding_flush (GstGpuBinding *binding);

/* Whether an error of the device has been posted. No frame may pass then, until a flush: upstream
 * may have pushed one that it could not write. */
gboolean gst_gpu_binding_has_failed (GstGpuBinding *binding);

/* Offers a pool to upstream. */
gboolean gst_gpu_binding_propose_allocation (GstGpuBinding *binding, GstQuery *query);

/* Chooses the output's pool from downstream's answer, and returns a reference to it, active. A
 * failure is posted. */
GstBufferPool *gst_gpu_binding_decide_allocation (GstGpuBinding *binding, GstQuery *query);

/* Posts a library error on the bus, with its message as the text, and frees it; NULL stands for a
 * pool's failure. Of the device's errors only a stream's first is posted. Returns GST_FLOW_ERROR.
 */
GstFlowReturn gst_gpu_binding_fail (GstGpuBinding *binding, GError *error);

/* The same for an error that ends a negotiation, which GStreamer tries several times: one that was
 * just posted is not posted again. */
void gst_gpu_binding_refuse_caps (GstGpuBinding *binding, GError *error);

/* Whether the cause of the last negotiation's failure is on the bus. */
gboolean gst_gpu_binding_has_refused_caps (GstGpuBinding *binding);
