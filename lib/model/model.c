/* Loads each model once for a context, on the provider that suits it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model.h"

#include "base/debug.h"
#include "base/object.h"
#include "location.h"

#include <string.h>

/* A GWeakRef to each model, by its key. */
static GMutex shared_lock;
static GHashTable *shared;

GST_GPU_DEFINE_TYPE (GstGpuModel, gst_gpu_model, G_TYPE_OBJECT)

static void
gst_gpu_model_finalize (GObject *object)
{
  GstGpuModel *self = GST_GPU_MODEL (object);

  /* Another may have taken its place already. */
  g_mutex_lock (&shared_lock);
  GWeakRef *entry = g_hash_table_lookup (shared, self->key);
  g_autoptr (GObject) successor = entry ? g_weak_ref_get (entry) : NULL;
  if (!successor)
    g_hash_table_remove (shared, self->key);
  g_mutex_unlock (&shared_lock);

  g_clear_pointer (&self->scheduler, gst_gpu_scheduler_free);
  g_clear_object (&self->stream);
  gst_object_unref (self->context);
  g_mutex_clear (&self->load_lock);
  g_free (self->file);
  g_free (self->key);
  g_free (self->provider);
  g_free (self->warning);

  G_OBJECT_CLASS (gst_gpu_model_parent_class)->finalize (object);
}

static void
free_entry (gpointer entry)
{
  g_weak_ref_clear (entry);
  g_free (entry);
}

static void
gst_gpu_model_class_init (GstGpuModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_model_finalize;
}

static void
gst_gpu_model_init (GstGpuModel *self)
{
  g_mutex_init (&self->load_lock);
}

static GstGpuModel *
get_shared (GstGpuContext *context, const gchar *file, const gchar *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared_lock);

  if (!shared)
    shared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_entry);

  GWeakRef *entry = g_hash_table_lookup (shared, key);
  GstGpuModel *self = entry ? g_weak_ref_get (entry) : NULL;
  if (self)
    return self;

  self = create_instance ();
  self->context = gst_object_ref (context);
  self->file = g_strdup (file);
  self->key = g_strdup (key);
  entry = g_new (GWeakRef, 1);
  g_weak_ref_init (entry, self);
  g_hash_table_replace (shared, g_strdup (key), entry);
  return self;
}

static gboolean
is_on_cuda (GstGpuModel *self)
{
  return self->context->device->backend == GST_GPU_BACKEND_CUDA;
}

/* The runtime works in the device's primary context, and cannot address another's memory. */
static gboolean
prepare_cuda (GstGpuModel *self, GstGpuProvider *provider, GError **error)
{
  GstGpuDevice *device = self->context->device;
  g_autoptr (GstGpuContext) primary = gst_gpu_context_get_default (device, error);

  if (!primary)
    return FALSE;
  provider->device = GPOINTER_TO_INT (gst_gpu_device_get_handle (device));
  if (gst_gpu_context_get_handle (primary) != gst_gpu_context_get_handle (self->context))
    return TRUE;
  if (!self->stream && !(self->stream = gst_gpu_stream_new (self->context, error)))
    return FALSE;
  provider->stream = gst_gpu_stream_get_handle (self->stream);
  return TRUE;
}

static gboolean
load_on (GstGpuModel *self, const GstGpuRuntime *runtime, GstGpuProvider provider, GError **error)
{
  const gchar *name = provider.name;
  gboolean shares_device = is_on_cuda (self) && gst_gpu_provider_uses_cuda (name);

  if ((shares_device && !prepare_cuda (self, &provider, error)) ||
      !(self->scheduler = gst_gpu_scheduler_new (
            runtime, self->file, &provider, self->context->device->backend, self->stream, error)))
    return FALSE;

  GST_INFO ("loaded %s on the provider %s", self->file, name);
  self->provider = g_strdup (name);
  self->session = gst_gpu_scheduler_get_session (self->scheduler);
  if (shares_device && !provider.stream)
    self->warning = g_strdup ("the pipeline's CUDA context is not the device's primary one, so the "
                              "model's tensors are copied through the host");
  return TRUE;
}

static gboolean
load (GstGpuModel *self, const GstGpuRuntime *runtime, const gchar *provider,
    const GstStructure *options, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->load_lock);
  gboolean chooses = g_str_equal (provider, "auto");
  g_autoptr (GError) cause = NULL;

  if (self->session ||
      load_on (self, runtime, (GstGpuProvider){ chooses ? "cuda" : provider, options }, &cause))
    return TRUE;

  if (chooses && cause->code == GST_GPU_ERROR_UNAVAILABLE) {
    g_autofree gchar *warning = g_strdup_printf ("the model runs on the CPU: %s", cause->message);

    g_clear_error (&cause);
    if (load_on (self, runtime, (GstGpuProvider){ "cpu", options, .stands_in = TRUE }, &cause)) {
      self->warning = g_steal_pointer (&warning);
      return TRUE;
    }
  }
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* Lower case, without the runtime's suffix. It stays `auto` only where there is a choice. */
static gchar *
name_provider (GstGpuContext *context, const gchar *given)
{
  gchar *name = g_ascii_strdown (given && *given ? given : "auto", -1);
  gchar *suffix = strstr (name, "executionprovider");

  if (suffix)
    *suffix = '\0';
  if (g_str_equal (name, "auto") && context->device->backend != GST_GPU_BACKEND_CUDA)
    g_strlcpy (name, "cpu", sizeof "auto");
  return name;
}

/**
 * gst_gpu_model_open:
 * @context: the context of the tensors that go in and come out
 * @location: (type filename): an `.onnx` file, or a folder laid out as on the Hugging Face Hub
 * @runtime: (type filename) (nullable): ONNX Runtime's library or its folder. Without one, the
 *   variable `GST_GPU_ONNXRUNTIME` names it, or else it is the one that is installed
 * @provider: (nullable): `cpu`, `cuda` or another of the runtime's execution providers. Without
 *   one or with `auto`, it is CUDA in a CUDA context if the runtime has that, and else the CPU
 * @provider_options: (nullable): the provider's options. `threads` sets the CPU's threads, and a
 *   key with a dot goes to the session
 * @error: what is missing, or why the file is no model
 *
 * Loads a model, which may take seconds. While anyone holds it, a call with the same arguments for
 * the same unchanged file returns the same one. The runtime's telemetry is switched off for the
 * process, unless the variable `ORT_DISABLE_TELEMETRY` is 0.
 *
 * Returns: (transfer full): the model, or %NULL
 */
GstGpuModel *
gst_gpu_model_open (GstGpuContext *context, const gchar *location, const gchar *runtime,
    const gchar *provider, const GstStructure *provider_options, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context) && location, NULL);

  g_autofree gchar *file = gst_gpu_location_find_model (location, error);
  const GstGpuRuntime *library = file ? gst_gpu_runtime_open (runtime, error) : NULL;

  if (library) {
    g_autofree gchar *name = name_provider (context, provider);
    g_autofree gchar *identity = gst_gpu_location_identify (file);
    g_autofree gchar *options =
        provider_options ? gst_structure_to_string (provider_options) : NULL;
    const gchar *fields = options ? strchr (options, ',') : NULL;
    g_autofree gchar *key = g_strdup_printf ("%p %p %s %s %s", (gpointer) context,
        (gconstpointer) library, identity, name, fields ? fields : "");
    g_autoptr (GstGpuModel) self = get_shared (context, file, key);

    if (load (self, library, name, provider_options, error))
      return g_steal_pointer (&self);
  }

  g_autofree gchar *shown = g_filename_display_name (file ? file : location);
  g_prefix_error (error, "cannot load the model %s: ", shown);
  return NULL;
}

/**
 * gst_gpu_model_get_warning:
 * @model: a model
 *
 * Returns: (nullable): why it runs more slowly than it could, for the user, or %NULL
 */
const gchar *
gst_gpu_model_get_warning (GstGpuModel *model)
{
  g_return_val_if_fail (GST_IS_GPU_MODEL (model), NULL);

  return model->warning;
}

/**
 * gst_gpu_model_get_stats:
 * @model: a model
 *
 * Gives `provider` as a string, `on-device` as a boolean that tells whether its tensors stay on the
 * device, and these counts over all of its users as #guint64: `runs`, the `pictures` in them, and
 * the `largest-batch`.
 *
 * Returns: (transfer full): a structure named `model-stats`
 */
GstStructure *
gst_gpu_model_get_stats (GstGpuModel *model)
{
  g_return_val_if_fail (GST_IS_GPU_MODEL (model), NULL);

  GstStructure *stats = gst_structure_new ("model-stats", "provider", G_TYPE_STRING,
      model->provider, "on-device", G_TYPE_BOOLEAN, model->session->on_device, NULL);
  gst_gpu_scheduler_get_stats (model->scheduler, stats);
  return stats;
}

gboolean
gst_gpu_model_check_worker (GstGpuModel *model, GstGpuWorker *worker, GError **error)
{
  if (gst_gpu_worker_get_context (worker) != model->context)
    return gst_gpu_refuse (error, "the worker belongs to another context");
  return gst_gpu_backend_check_process (model->context->device->backend, error);
}

gchar *
gst_gpu_model_describe_inputs (GstGpuModel *model)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < model->session->n_inputs; i++)
    gst_gpu_shape_describe (&model->session->inputs[i].info, model->session->inputs[i].name, list);
  return g_string_free (list, FALSE);
}

gboolean
gst_gpu_model_blame (GstGpuModel *model, GError **error)
{
  g_autofree gchar *shown = g_filename_display_name (model->file);

  g_prefix_error (error, "the model %s: ", shown);
  return FALSE;
}
