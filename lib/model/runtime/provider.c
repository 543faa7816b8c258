/* Gives a session its execution provider and the user's options.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "provider.h"

#include <string.h>

#define SUFFIX "ExecutionProvider"
#define MOST_THREADS 1024

typedef struct
{
  GPtrArray *keys;
  GPtrArray *values;
} Pairs;

#define PAIRS(pairs) \
  (GstGpuNames) (pairs)->keys->pdata, (GstGpuNames) (pairs)->values->pdata, (pairs)->keys->len

static Pairs
pairs_new (void)
{
  return (Pairs){ g_ptr_array_new (), g_ptr_array_new_with_free_func (g_free) };
}

static void
pairs_clear (Pairs *pairs)
{
  g_ptr_array_unref (pairs->keys);
  g_ptr_array_unref (pairs->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pairs, pairs_clear)

/* Takes `value`. */
static void
pairs_add (Pairs *pairs, const gchar *key, gchar *value)
{
  g_ptr_array_add (pairs->keys, (gpointer) key);
  g_ptr_array_add (pairs->values, value);
}

gboolean
gst_gpu_provider_uses_cuda (const gchar *name)
{
  return g_str_equal (name, "cuda") || g_str_equal (name, "tensorrt");
}

static gchar *
to_text (const GValue *value)
{
  if (G_VALUE_HOLDS_BOOLEAN (value))
    return g_strdup (g_value_get_boolean (value) ? "1" : "0");

  gchar *text =
      G_VALUE_HOLDS_STRING (value) ? g_value_dup_string (value) : gst_value_serialize (value);
  return text ? text : g_strdup ("");
}

static gboolean
choose_device (GstGpuProvider *provider, const gchar *text, GError **error)
{
  guint64 device;

  if (!g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT, &device, NULL))
    return gst_gpu_refuse (error, "device_id in provider-options must be a number, not %s", text);
  if (provider->stream && (gint) device != provider->device)
    return gst_gpu_refuse (error,
        "device_id in provider-options is %s, and the tensors are on device %d; set device-id",
        text, provider->device);
  provider->device = (gint) device;
  return TRUE;
}

/* Applies those that are the session's, and collects the provider's. */
static gboolean
sort_options (GstGpuProvider *provider, const GstGpuRuntime *runtime, gpointer session,
    Pairs *pairs, GError **error)
{
  const GstStructure *given = provider->options;

  for (gint i = 0; given && i < gst_structure_n_fields (given); i++) {
    const gchar *key = gst_structure_nth_field_name (given, i);
    g_autofree gchar *text = to_text (gst_structure_get_value (given, key));
    guint64 threads;

    if (g_str_equal (key, "threads")) {
      if (!g_ascii_string_to_unsigned (text, 10, 0, MOST_THREADS, &threads, NULL))
        return gst_gpu_refuse (
            error, "threads in provider-options must be 0 to %d, not %s", MOST_THREADS, text);
      if (!GST_GPU_RUNTIME_CALL (runtime, error, options_set_threads, session, (gint) threads))
        return FALSE;
    } else if (g_str_equal (key, "device_id") && gst_gpu_provider_uses_cuda (provider->name)) {
      if (!choose_device (provider, text, error))
        return FALSE;
    } else if (!strchr (key, '.')) {
      pairs_add (pairs, key, g_steal_pointer (&text));
    } else if (!GST_GPU_RUNTIME_CALL (runtime, error, options_set, session, key, text)) {
      return FALSE;
    }
  }
  return TRUE;
}

/* Returns the runtime's own spelling of the name, without the suffix. */
static gchar *
find_provider (const GstGpuRuntime *runtime, const gchar *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);
  gchar **all, *found = NULL;
  gint count;

  if (!GST_GPU_RUNTIME_CALL (runtime, error, providers_list, &all, &count))
    return NULL;
  for (gint i = 0; i < count && !found; i++) {
    gsize length = strlen (all[i]) - (g_str_has_suffix (all[i], SUFFIX) ? strlen (SUFFIX) : 0);
    g_autofree gchar *lower = g_ascii_strdown (all[i], (gssize) length);

    if (g_str_equal (lower, name))
      found = g_strndup (all[i], length);
    g_string_append_printf (known, "%s%s", i ? ", " : "", lower);
  }
  GST_GPU_RUNTIME_CALL (runtime, NULL, providers_free, all, count);
  if (!found)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "ONNX Runtime %s (%s) has no provider %s, only %s; %s", runtime->version, runtime->file,
        name, known->str,
        gst_gpu_provider_uses_cuda (name)
            ? "run gpu-get-onnxruntime --cuda for a build that has it"
            : "set provider to one of those, or runtime to another build");
  return found;
}

/* CUDA's and TensorRT's options have calls of their own, which are alike. */
static gboolean
add_on_cuda (const GstGpuProvider *provider, const GstGpuRuntime *runtime, gboolean tensorrt,
    gpointer session, Pairs *pairs, GError **error)
{
#define CALL(for_cuda, for_tensorrt, ...) \
  gst_gpu_runtime_check ( \
      runtime, (tensorrt ? runtime->for_tensorrt : runtime->for_cuda) (__VA_ARGS__), error)
  gpointer options;

  pairs_add (pairs, "device_id", g_strdup_printf ("%d", provider->device));
  if (!CALL (cuda_new, tensorrt_new, &options))
    return FALSE;

  gboolean ok = CALL (cuda_set, tensorrt_set, options, PAIRS (pairs)) &&
      (!provider->stream ||
          CALL (cuda_set_pointer, tensorrt_set_pointer, options, "user_compute_stream",
              provider->stream)) &&
      CALL (options_add_cuda, options_add_tensorrt, session, options);
  (tensorrt ? runtime->tensorrt_free : runtime->cuda_free) (options);
  return ok;
#undef CALL
}

/* The call that takes a name spells some providers in capitals, unlike their list. */
static gboolean
add_by_name (const GstGpuRuntime *runtime, const gchar *name, gpointer session, const Pairs *pairs,
    GError **error)
{
  const gchar *spelling = g_str_equal (name, "Xnnpack") ? "XNNPACK"
      : g_str_equal (name, "WebGpu")                    ? "WebGPU"
                                                        : name;

  return GST_GPU_RUNTIME_CALL (
      runtime, error, options_add_provider, session, spelling, PAIRS (pairs));
}

gboolean
gst_gpu_provider_add (const GstGpuProvider *provider, const GstGpuRuntime *runtime,
    gpointer session_options, GError **error)
{
  g_auto (Pairs) pairs = pairs_new (), none = pairs_new ();
  g_autofree gchar *name = find_provider (runtime, provider->name, error);
  gboolean tensorrt = g_str_equal (provider->name, "tensorrt"), ok;
  g_autoptr (GError) cause = NULL;
  GstGpuProvider chosen = *provider;

  /* Idle threads would take the cores that decoders need. */
  if (!name ||
      !GST_GPU_RUNTIME_CALL (
          runtime, error, options_set, session_options, "session.intra_op.allow_spinning", "0") ||
      !sort_options (&chosen, runtime, session_options, &pairs, error))
    return FALSE;

  if (g_str_equal (provider->name, "cpu"))
    return pairs.keys->len == 0 || provider->stands_in ||
        gst_gpu_refuse (error,
            "provider-options has %s, and the provider cpu takes only threads and the session's "
            "keys, which have a dot",
            (const gchar *) pairs.keys->pdata[0]);

  if (gst_gpu_provider_uses_cuda (provider->name)) {
    gst_gpu_runtime_load_cuda_libraries (runtime);
    /* What TensorRT cannot run goes to CUDA. */
    ok = (!tensorrt || add_on_cuda (&chosen, runtime, TRUE, session_options, &pairs, &cause)) &&
        add_on_cuda (&chosen, runtime, FALSE, session_options, tensorrt ? &none : &pairs, &cause);
  } else {
    ok = add_by_name (runtime, name, session_options, &pairs, &cause);
  }
  if (!ok)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "the provider %s does not start; check its libraries and provider-options: %s",
        provider->name, cause->message);
  return ok;
}
