/* Opens and closes an element's device, and answers queries for it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"

#include "caps.h"

void
gst_gpu_element_device_init (GstGpuElementDevice *device, GstElement *element)
{
  device->element = element;
  gst_gpu_reporter_init (&device->reporter, element);
  device->last_stats = gst_structure_from_string (
      "stats, backend=(string)\"\", device=(string)\"\", launches=(guint64)0, uploads=(guint64)0, "
      "downloads=(guint64)0, allocations=(guint64)0",
      NULL);
}

void
gst_gpu_element_device_clear (GstGpuElementDevice *device)
{
  g_clear_object (&device->worker);
  gst_clear_structure (&device->last_stats);
  gst_gpu_reporter_clear (&device->reporter);
}

/* Memory outlives the element, and may fail on any thread. */
typedef struct
{
  GWeakRef element;
  GstGpuReporter *reporter;
} Listener;

static void
free_listener (gpointer listener, GClosure *closure)
{
  g_weak_ref_clear (&((Listener *) listener)->element);
  g_free (listener);
}

static void
on_memory_error (GstGpuAllocator *allocator, const GError *error, Listener *listener)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&listener->element);

  if (element)
    gst_gpu_reporter_fail (listener->reporter, g_error_copy (error));
}

/* A neighbour that cannot get or map our memory does not know why, and mostly goes on. */
static void
listen_to_memory (GstGpuElementDevice *device, GstGpuWorker *worker)
{
  Listener *listener = g_new (Listener, 1);

  listener->reporter = &device->reporter;
  g_weak_ref_init (&listener->element, device->element);
  device->memory_handler = g_signal_connect_data (gst_gpu_worker_get_allocator (worker), "error",
      G_CALLBACK (on_memory_error), listener, free_listener, 0);
}

static gboolean
open_device (GstGpuElementDevice *device)
{
  GError *error = NULL;

  GST_OBJECT_LOCK (device->element);
  GstGpuBackend backend = device->backend;
  GstGpuMemoryMode mode = device->memory_mode;
  gint device_id = device->device_id;
  GST_OBJECT_UNLOCK (device->element);

  g_autoptr (GstGpuContext) context =
      gst_gpu_element_find_context (device->element, backend, device_id, &error);
  GstGpuWorker *worker = context ? gst_gpu_worker_new (context, mode, &error) : NULL;
  if (!worker) {
    g_prefix_error (&error, "cannot open a device: ");
    gst_gpu_reporter_fail (&device->reporter, error);
    return FALSE;
  }

  listen_to_memory (device, worker);
  GST_OBJECT_LOCK (device->element);
  device->worker = worker;
  g_atomic_pointer_set (&device->frames, 0);
  device->warned_of_context = FALSE;
  GST_OBJECT_UNLOCK (device->element);
  return TRUE;
}

static void
close_device (GstGpuElementDevice *device)
{
  g_clear_signal_handler (&device->memory_handler, gst_gpu_worker_get_allocator (device->worker));

  GST_OBJECT_LOCK (device->element);
  GstStructure *stats = gst_gpu_element_device_get_stats (device);
  g_autoptr (GstGpuWorker) worker = g_steal_pointer (&device->worker);
  gst_structure_free (device->last_stats);
  device->last_stats = stats;
  GST_OBJECT_UNLOCK (device->element);
}

GstStateChangeReturn
gst_gpu_element_device_change_state (
    GstGpuElementDevice *device, GstElementClass *parent, GstStateChange transition)
{
  gboolean opening = transition == GST_STATE_CHANGE_NULL_TO_READY;

  if (opening || transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_gpu_reporter_reset (&device->reporter);
  if (opening && !open_device (device))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result = parent->change_state (device->element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_gpu_worker_drain (device->worker, NULL);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL ||
      (opening && result == GST_STATE_CHANGE_FAILURE))
    close_device (device);
  return result;
}

gboolean
gst_gpu_element_device_answer_query (GstGpuElementDevice *device, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return gst_gpu_caps_answer_probe (query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT)
    return FALSE;

  GST_OBJECT_LOCK (device->element);
  g_autoptr (GstGpuContext) context =
      device->worker ? gst_object_ref (gst_gpu_worker_get_context (device->worker)) : NULL;
  GstGpuBackend backend = device->backend;
  gint device_id = device->device_id;
  GST_OBJECT_UNLOCK (device->element);
  return gst_gpu_element_answer_context_query (device->element, query, context, backend, device_id);
}

GstGpuBackend
gst_gpu_element_device_get_backend (GstGpuElementDevice *device)
{
  GST_OBJECT_LOCK (device->element);
  GstGpuBackend backend = device->worker ? gst_gpu_device_get_backend (gst_gpu_context_get_device (
                                               gst_gpu_worker_get_context (device->worker)))
                                         : device->backend;
  GST_OBJECT_UNLOCK (device->element);
  return backend;
}

static gboolean
is_from_other_context (GstGpuWorker *worker, GstBuffer *buffer)
{
  if (gst_buffer_n_memory (buffer) != 1 || gst_gpu_worker_can_reach (worker, buffer))
    return FALSE;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  return gst_gpu_memory_kind_is_on_device (gst_gpu_memory_get_kind (memory));
}

GstGpuImage *
gst_gpu_element_device_map_input (GstGpuElementDevice *device, GstBuffer *buffer,
    const GstGpuImageInfo *info, GstMapFlags flags, GError **error)
{
  if (!device->warned_of_context && is_from_other_context (device->worker, buffer)) {
    device->warned_of_context = TRUE;
    GST_ELEMENT_WARNING (device->element, RESOURCE, SETTINGS,
        ("The input belongs to another device context, so each frame is copied through the host"),
        (NULL));
  }
  return gst_gpu_worker_map (device->worker, buffer, info, flags, error);
}

gboolean
gst_gpu_element_device_drain (GstGpuElementDevice *device)
{
  GError *error = NULL;

  if (gst_gpu_worker_drain (device->worker, &error))
    return TRUE;
  gst_gpu_reporter_fail (&device->reporter, error);
  return FALSE;
}

gboolean
gst_gpu_element_device_flush (GstGpuElementDevice *device)
{
  gst_gpu_reporter_reset (&device->reporter);
  return gst_gpu_element_device_drain (device);
}

gboolean
gst_gpu_element_device_drain_for_query (GstGpuElementDevice *device, GstQuery *query)
{
  GstQueryType type = GST_QUERY_TYPE (query);

  return (type != GST_QUERY_DRAIN && type != GST_QUERY_ALLOCATION) ||
      gst_gpu_element_device_drain (device);
}

gboolean
gst_gpu_element_device_propose_allocation (GstGpuElementDevice *device, GstQuery *query)
{
  g_autoptr (GError) error = NULL;

  if (gst_gpu_worker_propose_allocation (device->worker, query, &error))
    return TRUE;
  GST_WARNING_OBJECT (device->element, "no pool to offer: %s", error->message);
  return FALSE;
}

GstBufferPool *
gst_gpu_element_device_decide_allocation (GstGpuElementDevice *device, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GError *error = NULL;

  if (gst_gpu_worker_decide_allocation (device->worker, query, &error)) {
    /* Activated here, where a failure's cause can still be told. */
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
    if (gst_buffer_pool_set_active (pool, TRUE)) {
      gst_gpu_reporter_forget_refusal (&device->reporter);
      return g_steal_pointer (&pool);
    }
  }
  gst_gpu_reporter_refuse_caps (&device->reporter, error);
  return NULL;
}
