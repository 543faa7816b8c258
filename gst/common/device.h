/* The device that an element runs on, from READY upwards.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin.h"
#include "properties.h"
#include "reporter.h"

/* A member of the element, so that filters and aggregators can share it. */
typedef struct
{
  GstElement *element;
  GstGpuReporter reporter;

  /* Under the element's object lock. */
  GstGpuBackend backend;
  gint device_id;
  GstGpuMemoryMode memory_mode;
  GstStructure *last_stats;
  /* There from READY upwards, so the streaming thread needs no lock for it. */
  GstGpuWorker *worker;

  gulong memory_handler;

  /* The element adds to it, atomically. */
  gsize frames;
  gboolean warned_of_context;
} GstGpuElementDevice;

/* `offset` is that of the device in the instance. */
void gst_gpu_element_device_install_properties (gpointer klass, gsize offset);

void gst_gpu_element_device_init (GstGpuElementDevice *device, GstElement *element);
void gst_gpu_element_device_clear (GstGpuElementDevice *device);

/* The `stats` property. The caller holds the object lock. */
GstStructure *gst_gpu_element_device_get_stats (GstGpuElementDevice *device);

/* Chains up to `parent`, with the device opened before NULL to READY and closed after the reverse.
 */
GstStateChangeReturn gst_gpu_element_device_change_state (
    GstGpuElementDevice *device, GstElementClass *parent, GstStateChange transition);

/* Answers the queries that need nothing but the device: for a context, and the memory probe. */
gboolean gst_gpu_element_device_answer_query (GstGpuElementDevice *device, GstQuery *query);

/* That of the open device, or else the one that the properties ask for. */
GstGpuBackend gst_gpu_element_device_get_backend (GstGpuElementDevice *device);

/* gst_gpu_worker_map() for reading, with one warning if the frame is another context's. */
GstGpuImage *gst_gpu_element_device_map_input (GstGpuElementDevice *device, GstBuffer *buffer,
    const GstGpuImageInfo *info, GstMapFlags flags, GError **error);

/* Waits for the device and lets go of upstream's buffers. A failure is posted. */
gboolean gst_gpu_element_device_drain (GstGpuElementDevice *device);

/* Does that if a query from upstream asks for its buffers back. */
gboolean gst_gpu_element_device_drain_for_query (GstGpuElementDevice *device, GstQuery *query);

/* The same at a flush, after which the stream is a new one. */
gboolean gst_gpu_element_device_flush (GstGpuElementDevice *device);

/* Offers a pool to upstream. */
gboolean gst_gpu_element_device_propose_allocation (GstGpuElementDevice *device, GstQuery *query);

/* Chooses the output's pool from downstream's answer, and returns a reference to it, active. A
 * failure is posted. */
GstBufferPool *gst_gpu_element_device_decide_allocation (
    GstGpuElementDevice *device, GstQuery *query);
