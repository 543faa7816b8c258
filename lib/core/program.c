/* Loads the built-in programs on first use, and launches their kernels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"

#include "base/debug.h"

struct _GstGpuLoadedProgram
{
  /* Not a reference: the context owns its programs. */
  GstGpuContext *context;
  gpointer handle;
  /* The driver's kernels by name. */
  GHashTable *kernels;
};

void
gst_gpu_loaded_program_free (GstGpuLoadedProgram *program)
{
  GstGpuContext *context = program->context;
  GHashTableIter iter;
  gpointer kernel;

  g_hash_table_iter_init (&iter, program->kernels);
  while (g_hash_table_iter_next (&iter, NULL, &kernel))
    GST_GPU_DRIVER_RELEASE (context, kernel_free, kernel);
  g_hash_table_unref (program->kernels);
  GST_GPU_DRIVER_RELEASE (context, program_free, program->handle);
  g_free (program);
}

static GstGpuLoadedProgram *
get_program (GstGpuContext *context, const GstGpuKernelInfo *info, GError **error)
{
  GstGpuProgramSource source = *info->program;

  source.variant = context->driver->builds_source ? info->variant : 0;
  gconstpointer key = source.variant ? (gconstpointer) info : info->program;
  GstGpuLoadedProgram *program = g_hash_table_lookup (context->programs, key);

  if (program)
    return program;

  GST_INFO_OBJECT (context, "loading the program %s", source.name);
  gpointer handle = GST_GPU_DRIVER_CALL (context, error, program_load, &source);
  if (!handle) {
    g_prefix_error (error, "cannot load the program %s: ", source.name);
    return NULL;
  }

  program = g_new0 (GstGpuLoadedProgram, 1);
  program->context = context;
  program->handle = handle;
  program->kernels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_insert (context->programs, (gpointer) key, program);
  return program;
}

gpointer
gst_gpu_context_load_kernel (GstGpuContext *context, const GstGpuKernelInfo *info, GError **error)
{
  const gchar *name = info->name;
  gpointer kernel = NULL;

  g_mutex_lock (&context->programs_lock);
  GstGpuLoadedProgram *program = get_program (context, info, error);
  if (program && !(kernel = g_hash_table_lookup (program->kernels, name))) {
    kernel = GST_GPU_DRIVER_CALL (context, error, kernel_new, program->handle, name);
    if (kernel)
      g_hash_table_insert (program->kernels, g_strdup (name), kernel);
  }
  g_mutex_unlock (&context->programs_lock);
  return kernel;
}

gpointer
gst_gpu_context_get_kernel (
    GstGpuContext *context, const GstGpuProgramSource *source, const gchar *name, GError **error)
{
  return gst_gpu_context_load_kernel (context, &(GstGpuKernelInfo){ source, name }, error);
}

gboolean
gst_gpu_stream_launch (
    GstGpuStream *stream, gpointer kernel, const GstGpuLaunch *launch, GError **error)
{
  g_return_val_if_fail (launch->n_args <= GST_GPU_MAX_KERNEL_ARGS, FALSE);

  g_atomic_pointer_add (&stream->launches, 1);
  return GST_GPU_STREAM_CALL (stream, error, kernel_launch, kernel, launch);
}
