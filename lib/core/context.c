/* Opens devices, with one GstGpuContext for each native context.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "context.h"

#include "callback.h"
#include "base/debug.h"
#include "checkpoint.h"
#include "program.h"
#include "base/object.h"
#include "spares.h"

#define DEFAULT_POOL_LIMIT ((gsize) 256 << 20)

/* Default contexts are never closed: opening one and building its programs takes a large part of a
 * second, which every restart of a pipeline would pay. */
static GMutex registry_lock;
static GSList *default_contexts;
/* A GWeakRef for each adopted context. */
static GSList *adopted_contexts;

GST_GPU_DEFINE_TYPE (GstGpuContext, gst_gpu_context, GST_TYPE_OBJECT)

static void
gst_gpu_context_finalize (GObject *object)
{
  GstGpuContext *self = GST_GPU_CONTEXT (object);

  gst_gpu_context_trim_pool (self);
  if (self->blocking_stream)
    GST_GPU_DRIVER_RELEASE (self, stream_free, self->blocking_stream);
  g_ptr_array_unref (self->streams);
  g_hash_table_unref (self->programs);
  if (self->state && !gst_gpu_context_is_inherited (self))
    self->driver->context_close (self->state);
  g_clear_object (&self->owner);
  g_clear_error (&self->lost);
  g_mutex_clear (&self->programs_lock);
  g_mutex_clear (&self->streams_lock);
  g_mutex_clear (&self->deferred_lock);
  g_mutex_clear (&self->pool_lock);

  G_OBJECT_CLASS (gst_gpu_context_parent_class)->finalize (object);
}

static void
gst_gpu_context_class_init (GstGpuContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_context_finalize;
}

static void
gst_gpu_context_init (GstGpuContext *self)
{
  g_mutex_init (&self->programs_lock);
  g_mutex_init (&self->streams_lock);
  g_mutex_init (&self->deferred_lock);
  g_mutex_init (&self->pool_lock);
  self->streams = g_ptr_array_new ();
  self->pool_limit = DEFAULT_POOL_LIMIT;
  self->programs =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) gst_gpu_loaded_program_free);
}

static GstGpuContext *
open_context (GstGpuDevice *device, gpointer native, GError **error)
{
  GError *cause = NULL;

  if (!gst_gpu_device_check_compatible (device, error))
    return NULL;

  g_autoptr (GstGpuContext) self = gst_object_ref_sink (create_instance ());
  self->device = device;
  self->driver = device->driver;
  self->state = self->driver->context_open (device->description.handle, native, &cause);
  if (!self->state) {
    gst_gpu_context_fail (self, cause, error);
    return NULL;
  }
  gst_gpu_spares_add_keeper (self, (GstGpuFreeSpares) gst_gpu_context_trim_pool);
  GST_INFO_OBJECT (self, "%s %s through %s", native ? "adopted" : "opened",
      device->description.name, gst_gpu_backend_get_name (device->backend));
  return g_steal_pointer (&self);
}

static GstGpuContext *
find_default (GstGpuDevice *device)
{
  for (GSList *item = default_contexts; item; item = item->next) {
    if (((GstGpuContext *) item->data)->device == device)
      return item->data;
  }
  return NULL;
}

/* Also forgets the contexts that have gone. */
static GstGpuContext *
find_adopted (GstGpuDevice *device, gpointer native)
{
  for (GSList *item = adopted_contexts, *next; item; item = next) {
    g_autoptr (GstGpuContext) context = g_weak_ref_get (item->data);

    next = item->next;
    if (!context) {
      g_weak_ref_clear (item->data);
      g_free (item->data);
      adopted_contexts = g_slist_delete_link (adopted_contexts, item);
    } else if (context->device == device && gst_gpu_context_get_handle (context) == native) {
      return g_steal_pointer (&context);
    }
  }
  return NULL;
}

/* On CUDA that is the primary context, which someone may have adopted already. */
static GstGpuContext *
open_default (GstGpuDevice *device, GError **error)
{
  GstGpuContext *opened = open_context (device, NULL, error);

  if (!opened)
    return NULL;
  GST_OBJECT_FLAG_SET (opened, GST_OBJECT_FLAG_MAY_BE_LEAKED);

  GstGpuContext *adopted = find_adopted (device, gst_gpu_context_get_handle (opened));
  if (!adopted)
    return opened;
  GST_OBJECT_FLAG_SET (adopted, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  if (GST_IS_OBJECT (adopted->owner))
    GST_OBJECT_FLAG_SET (adopted->owner, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  adopted->keeper = opened;
  return adopted;
}

/**
 * gst_gpu_context_get_default:
 * @device: a device
 * @error: why it did not open
 *
 * Gives the context that the whole process shares for a device, and that stays open once it has
 * been asked for. On CUDA it is the primary context, which PyTorch and the CUDA runtime use too.
 *
 * Returns: (transfer full): the context, or %NULL
 */
GstGpuContext *
gst_gpu_context_get_default (GstGpuDevice *device, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), NULL);

  if (!gst_gpu_backend_check_process (device->backend, error))
    return NULL;

  g_mutex_lock (&registry_lock);
  GstGpuContext *context = find_default (device);
  if (!context && (context = open_default (device, error)))
    default_contexts = g_slist_prepend (default_contexts, context);
  g_mutex_unlock (&registry_lock);
  return context ? gst_object_ref (context) : NULL;
}

GstGpuContext *
gst_gpu_context_adopt (GstGpuDevice *device, gpointer native, GObject *owner, GError **error)
{
  g_mutex_lock (&registry_lock);
  GstGpuContext *context = find_default (device);

  if (context && gst_gpu_context_get_handle (context) == native) {
    gst_object_ref (context);
  } else if (!(context = find_adopted (device, native)) &&
      (context = open_context (device, native, error))) {
    GWeakRef *ref = g_new0 (GWeakRef, 1);

    g_set_object (&context->owner, owner);
    g_weak_ref_init (ref, context);
    adopted_contexts = g_slist_prepend (adopted_contexts, ref);
  }
  g_mutex_unlock (&registry_lock);
  return context;
}

static GstGpuContext *
adopt_native (GstGpuBackend backend, gpointer native, gpointer device, GError **error)
{
  GPtrArray *devices = gst_gpu_backend_get_devices (backend, error);

  if (!devices)
    return NULL;
  if (!native) {
    gst_gpu_refuse (error, "the context to adopt is NULL");
    return NULL;
  }
  if (!gst_gpu_backend_get_driver (backend)->interop->context_find_device (native, &device, error))
    return NULL;

  for (guint i = 0; i < devices->len; i++) {
    if (((GstGpuDevice *) devices->pdata[i])->description.handle == device)
      return gst_gpu_context_adopt (devices->pdata[i], native, NULL, error);
  }
  gst_gpu_refuse (
      error, "the context's device is none that discovery found; a sub-device is not supported");
  return NULL;
}

/**
 * gst_gpu_context_adopt_cuda:
 * @handle: a `CUcontext`
 * @error: why not
 *
 * Works in the application's own CUDA context. CUDA counts no references to a context, so keep it
 * alive until the result, and every stream, image, buffer and pipeline that uses it, is gone. The
 * library never destroys it, and leaves each thread's current context as it was.
 *
 * Returns: (transfer full): the context, the same one for as long as anyone holds it, or %NULL
 */
GstGpuContext *
gst_gpu_context_adopt_cuda (gpointer handle, GError **error)
{
  return adopt_native (GST_GPU_BACKEND_CUDA, handle, NULL, error);
}

/**
 * gst_gpu_context_adopt_opencl:
 * @handle: a `cl_context`
 * @device: (nullable): one of its devices, as a `cl_device_id`, or %NULL for the first
 * @error: why not
 *
 * Works in the application's own OpenCL context, which is retained until the result, and everything
 * that uses it, is gone.
 *
 * Returns: (transfer full): the context, the same one for as long as anyone holds it, or %NULL
 */
GstGpuContext *
gst_gpu_context_adopt_opencl (gpointer handle, gpointer device, GError **error)
{
  return adopt_native (GST_GPU_BACKEND_OPENCL, handle, device, error);
}

/**
 * gst_gpu_context_get_device:
 * @context: a context
 *
 * Returns: (transfer none): its device
 */
GstGpuDevice *
gst_gpu_context_get_device (GstGpuContext *context)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  return context->device;
}

/**
 * gst_gpu_context_get_handle:
 * @context: a context
 *
 * Returns: (transfer none): the `CUcontext` or `cl_context`
 */
gpointer
gst_gpu_context_get_handle (GstGpuContext *context)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  return context->driver->context_get_native (context->state);
}

/**
 * gst_gpu_context_finish:
 * @context: a context
 * @error: the failure of any work
 *
 * Blocks until all that is queued on the context's streams is done, and their callbacks have run.
 * On CUDA that includes streams that the library does not know.
 *
 * Returns: whether the work succeeded
 */
gboolean
gst_gpu_context_finish (GstGpuContext *context, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), FALSE);

  guint64 ticket = gst_gpu_callbacks_get_last_ticket ();
  gboolean ok = gst_gpu_context_wait_for_streams (context, error);
  GError *cause = NULL;

  if (ok && context->driver->context_wait &&
      !context->driver->context_wait (context->state, &cause))
    ok = gst_gpu_context_fail (context, cause, error);
  gst_gpu_callbacks_wait (context, 0, ticket);
  return ok;
}

gboolean
gst_gpu_context_check_alive (GstGpuContext *context, GError **error)
{
  const GError *lost = g_atomic_pointer_get (&context->lost);

  if (G_UNLIKELY (lost))
    g_propagate_error (error, g_error_copy (lost));
  return !lost && gst_gpu_backend_check_process (context->device->backend, error);
}

gboolean
gst_gpu_context_fail (GstGpuContext *context, GError *cause, GError **error)
{
  gboolean is_loss = cause->code == GST_GPU_ERROR_DEVICE_LOST;

  g_prefix_error (&cause, "%s on %s: %s", gst_gpu_backend_get_name (context->device->backend),
      context->device->description.name, is_loss ? "the device is lost: " : "");
  GST_WARNING_OBJECT (context, "%s", cause->message);

  if (is_loss) {
    GError *lost = g_error_copy (cause);

    if (!g_atomic_pointer_compare_and_exchange (&context->lost, NULL, lost))
      g_error_free (lost);
  }
  g_propagate_error (error, cause);
  return FALSE;
}
