/* Opens an element's device, answers for it and reports its errors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"

#include "caps.h"

GST_DEBUG_CATEGORY (gst_gpu_element_debug);

enum
{
  PROP_BACKEND = 1,
  PROP_DEVICE_ID,
  PROP_MEMORY_MODE,
  PROP_STATS,
};

G_STATIC_ASSERT (PROP_STATS + 1 == GST_GPU_BINDING_N_PROPERTIES);

void
gst_gpu_binding_install_properties (GObjectClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  g_object_class_install_property (klass, PROP_BACKEND,
      g_param_spec_enum ("backend", "Back end",
          "The API to run on, read when the element leaves the NULL state; auto takes the "
          "application's context, GST_GPU_BACKEND, a neighbour's context, or the best device found",
          GST_TYPE_GPU_BACKEND, GST_GPU_BACKEND_AUTO, flags));
  g_object_class_install_property (klass, PROP_DEVICE_ID,
      g_param_spec_int ("device-id", "Device",
          "The device's index within its back end, as gpu-info lists it, read when the element "
          "leaves the NULL state; -1 follows a neighbour, else takes the first",
          -1, G_MAXINT, -1, flags));
  g_object_class_install_property (klass, PROP_MEMORY_MODE,
      g_param_spec_enum ("memory-mode", "Memory mode",
          "pinned is device memory with a page-locked mirror, mapped is one allocation for host "
          "and device; auto is mapped on integrated GPUs and CPUs",
          GST_TYPE_GPU_MEMORY_MODE, GST_GPU_MEMORY_MODE_AUTO, flags));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The backend and device in use, and counts of frames, launches, uploads, downloads and "
          "allocations since the device was opened",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

void
gst_gpu_binding_init (GstGpuBinding *binding, GstElement *element)
{
  binding->element = element;
  binding->device_id = -1;
  g_rec_mutex_init (&binding->failure_lock);
  binding->last_stats = gst_structure_from_string (
      "stats, backend=(string)\"\", device=(string)\"\", launches=(guint64)0, uploads=(guint64)0, "
      "downloads=(guint64)0, allocations=(guint64)0",
      NULL);
}

void
gst_gpu_binding_clear (GstGpuBinding *binding)
{
  g_clear_object (&binding->worker);
  gst_clear_structure (&binding->last_stats);
  g_rec_mutex_clear (&binding->failure_lock);
  g_free (binding->refusal);
}

gboolean
gst_gpu_binding_set_property (GstGpuBinding *binding, guint id, const GValue *value)
{
  GST_OBJECT_LOCK (binding->element);
  if (id == PROP_BACKEND)
    binding->backend = g_value_get_enum (value);
  else if (id == PROP_DEVICE_ID)
    binding->device_id = g_value_get_int (value);
  else if (id == PROP_MEMORY_MODE)
    binding->memory_mode = g_value_get_enum (value);
  GST_OBJECT_UNLOCK (binding->element);
  return id < GST_GPU_BINDING_N_PROPERTIES;
}

static GstStructure *
get_stats (GstGpuBinding *binding)
{
  GstStructure *stats = binding->worker ? gst_gpu_worker_get_stats (binding->worker)
                                        : gst_structure_copy (binding->last_stats);

  gst_structure_set (stats, "frames", G_TYPE_UINT64,
      (guint64) (gsize) g_atomic_pointer_get (&binding->frames), NULL);
  return stats;
}

gboolean
gst_gpu_binding_get_property (GstGpuBinding *binding, guint id, GValue *value)
{
  GST_OBJECT_LOCK (binding->element);
  if (id == PROP_BACKEND)
    g_value_set_enum (value, (gint) binding->backend);
  else if (id == PROP_DEVICE_ID)
    g_value_set_int (value, binding->device_id);
  else if (id == PROP_MEMORY_MODE)
    g_value_set_enum (value, (gint) binding->memory_mode);
  else if (id == PROP_STATS)
    g_value_take_boxed (value, get_stats (binding));
  GST_OBJECT_UNLOCK (binding->element);
  return id < GST_GPU_BINDING_N_PROPERTIES;
}

/* Memory outlives the element, and may fail on any thread. */
typedef struct
{
  GWeakRef element;
  GstGpuBinding *binding;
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
    gst_gpu_binding_fail (listener->binding, g_error_copy (error));
}

/* A neighbour that cannot get or map our memory does not know why, and mostly goes on. */
static void
listen_to_memory (GstGpuBinding *binding, GstGpuWorker *worker)
{
  Listener *listener = g_new (Listener, 1);

  listener->binding = binding;
  g_weak_ref_init (&listener->element, binding->element);
  binding->memory_handler = g_signal_connect_data (gst_gpu_worker_get_allocator (worker), "error",
      G_CALLBACK (on_memory_error), listener, free_listener, 0);
}

static gboolean
open_device (GstGpuBinding *binding)
{
  GError *error = NULL;

  GST_OBJECT_LOCK (binding->element);
  GstGpuBackend backend = binding->backend;
  GstGpuMemoryMode mode = binding->memory_mode;
  gint device_id = binding->device_id;
  GST_OBJECT_UNLOCK (binding->element);

  g_autoptr (GstGpuContext) context =
      gst_gpu_element_find_context (binding->element, backend, device_id, &error);
  GstGpuWorker *worker = context ? gst_gpu_worker_new (context, mode, &error) : NULL;
  if (!worker) {
    g_prefix_error (&error, "cannot open a device: ");
    gst_gpu_binding_fail (binding, error);
    return FALSE;
  }

  listen_to_memory (binding, worker);
  GST_OBJECT_LOCK (binding->element);
  binding->worker = worker;
  g_atomic_pointer_set (&binding->frames, 0);
  binding->warned_of_context = FALSE;
  GST_OBJECT_UNLOCK (binding->element);
  return TRUE;
}

static void
close_device (GstGpuBinding *binding)
{
  g_clear_signal_handler (&binding->memory_handler, gst_gpu_worker_get_allocator (binding->worker));

  GST_OBJECT_LOCK (binding->element);
  GstStructure *stats = get_stats (binding);
  g_autoptr (GstGpuWorker) worker = g_steal_pointer (&binding->worker);
  gst_structure_free (binding->last_stats);
  binding->last_stats = stats;
  GST_OBJECT_UNLOCK (binding->element);
}

static void
forget_refusal (GstGpuBinding *binding)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&binding->failure_lock);

  g_clear_pointer (&binding->refusal, g_free);
}

static void
forget_failures (GstGpuBinding *binding)
{
  g_atomic_int_set (&binding->failed, FALSE);
  forget_refusal (binding);
}

GstStateChangeReturn
gst_gpu_binding_change_state (
    GstGpuBinding *binding, GstElementClass *parent, GstStateChange transition)
{
  gboolean opening = transition == GST_STATE_CHANGE_NULL_TO_READY;

  if (opening || transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    forget_failures (binding);
  if (opening && !open_device (binding))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result = parent->change_state (binding->element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_gpu_worker_drain (binding->worker, NULL);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL ||
      (opening && result == GST_STATE_CHANGE_FAILURE))
    close_device (binding);
  return result;
}

gboolean
gst_gpu_binding_answer_query (GstGpuBinding *binding, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return gst_gpu_caps_answer_probe (query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT)
    return FALSE;

  GST_OBJECT_LOCK (binding->element);
  g_autoptr (GstGpuContext) context =
      binding->worker ? gst_object_ref (gst_gpu_worker_get_context (binding->worker)) : NULL;
  GstGpuBackend backend = binding->backend;
  gint device_id = binding->device_id;
  GST_OBJECT_UNLOCK (binding->element);
  return gst_gpu_element_answer_context_query (
      binding->element, query, context, backend, device_id);
}

GstGpuBackend
gst_gpu_binding_get_backend (GstGpuBinding *binding)
{
  GST_OBJECT_LOCK (binding->element);
  GstGpuBackend backend = binding->worker ? gst_gpu_device_get_backend (gst_gpu_context_get_device (
                                                gst_gpu_worker_get_context (binding->worker)))
                                          : binding->backend;
  GST_OBJECT_UNLOCK (binding->element);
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
gst_gpu_binding_map_input (
    GstGpuBinding *binding, GstBuffer *buffer, const GstGpuImageInfo *info, GError **error)
{
  if (!binding->warned_of_context && is_from_other_context (binding->worker, buffer)) {
    binding->warned_of_context = TRUE;
    GST_ELEMENT_WARNING (binding->element, RESOURCE, SETTINGS,
        ("The input belongs to another device context, so each frame is copied through the host"),
        (NULL));
  }
  return gst_gpu_worker_map (binding->worker, buffer, info, GST_MAP_READ, error);
}

gboolean
gst_gpu_get_visible_part (
    GstBuffer *buffer, const GstGpuImageInfo *info, GstVideoRectangle *part, GError **error)
{
  const GstVideoCropMeta *meta = gst_buffer_get_video_crop_meta (buffer);
  guint width = info->width, height = info->height;

  *part = (GstVideoRectangle){ 0, 0, info->width, info->height };
  if (!meta)
    return TRUE;
  if (meta->x >= width || meta->y >= height || meta->width == 0 || meta->height == 0) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID,
        "the buffer's crop meta, %ux%u at %u,%u, shows nothing of the %ux%u frame", meta->width,
        meta->height, meta->x, meta->y, width, height);
    return FALSE;
  }
  *part = (GstVideoRectangle){ (gint) meta->x, (gint) meta->y,
    (gint) MIN (meta->width, width - meta->x), (gint) MIN (meta->height, height - meta->y) };
  return TRUE;
}

gboolean
gst_gpu_binding_drain (GstGpuBinding *binding)
{
  GError *error = NULL;

  if (gst_gpu_worker_drain (binding->worker, &error))
    return TRUE;
  gst_gpu_binding_fail (binding, error);
  return FALSE;
}

gboolean
gst_gpu_binding_flush (GstGpuBinding *binding)
{
  forget_failures (binding);
  return gst_gpu_binding_drain (binding);
}

gboolean
gst_gpu_binding_has_failed (GstGpuBinding *binding)
{
  if (G_LIKELY (!g_atomic_int_get (&binding->failed)))
    return FALSE;

  g_autoptr (GRecMutexLocker) posted = g_rec_mutex_locker_new (&binding->failure_lock);
  return TRUE;
}

/* As opposed to a bad buffer or a missing file, after which the next frame may do. */
static gboolean
is_from_device (const GError *error)
{
  return error->domain == GST_GPU_ERROR && error->code != GST_GPU_ERROR_INVALID &&
      error->code != GST_GPU_ERROR_UNAVAILABLE;
}

static void
post_error (GstElement *element, const GError *error)
{
  GQuark domain = GST_RESOURCE_ERROR;
  gint code = GST_RESOURCE_ERROR_FAILED;

  if (error->domain == GST_STREAM_ERROR || error->domain == GST_RESOURCE_ERROR ||
      error->domain == GST_LIBRARY_ERROR) {
    domain = error->domain;
    code = error->code;
  } else if (g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID)) {
    domain = GST_STREAM_ERROR;
    code = GST_STREAM_ERROR_FORMAT;
  } else if (g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE)) {
    code = GST_RESOURCE_ERROR_NOT_FOUND;
  } else if (g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY)) {
    code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
  }

  gst_element_message_full (element, GST_MESSAGE_ERROR, domain, code, g_strdup (error->message),
      NULL, __FILE__, GST_FUNCTION, __LINE__);
}

gboolean
gst_gpu_binding_drain_for_query (GstGpuBinding *binding, GstQuery *query)
{
  GstQueryType type = GST_QUERY_TYPE (query);

  return (type != GST_QUERY_DRAIN && type != GST_QUERY_ALLOCATION) ||
      gst_gpu_binding_drain (binding);
}

gboolean
gst_gpu_binding_propose_allocation (GstGpuBinding *binding, GstQuery *query)
{
  g_autoptr (GError) error = NULL;

  if (gst_gpu_worker_propose_allocation (binding->worker, query, &error))
    return TRUE;
  GST_WARNING_OBJECT (binding->element, "no pool to offer: %s", error->message);
  return FALSE;
}

GstBufferPool *
gst_gpu_binding_decide_allocation (GstGpuBinding *binding, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GError *error = NULL;

  if (gst_gpu_worker_decide_allocation (binding->worker, query, &error)) {
    /* Activated here, where a failure's cause can still be told. */
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
    if (gst_buffer_pool_set_active (pool, TRUE)) {
      forget_refusal (binding);
      return g_steal_pointer (&pool);
    }
  }
  gst_gpu_binding_refuse_caps (binding, error);
  return NULL;
}

GstFlowReturn
gst_gpu_binding_fail (GstGpuBinding *binding, GError *error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&binding->failure_lock);

  /* Our own pool has told its cause already. */
  if (!error)
    error =
        g_error_new (GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY, "cannot allocate an output buffer");
  if (!is_from_device (error) || g_atomic_int_compare_and_exchange (&binding->failed, FALSE, TRUE))
    post_error (binding->element, error);
  g_error_free (error);
  return GST_FLOW_ERROR;
}

void
gst_gpu_binding_refuse_caps (GstGpuBinding *binding, GError *error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&binding->failure_lock);
  g_autofree gchar *last = binding->refusal;

  binding->refusal = g_strdup (error ? error->message : "");
  if (g_strcmp0 (last, binding->refusal) == 0)
    g_clear_error (&error);
  else
    gst_gpu_binding_fail (binding, error);
}

gboolean
gst_gpu_binding_has_refused_caps (GstGpuBinding *binding)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&binding->failure_lock);

  return binding->refusal || gst_gpu_binding_has_failed (binding);
}
