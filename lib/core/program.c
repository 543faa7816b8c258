/* Loads the built-in programs and their kernels on first use.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"

#include "base/debug.h"
#include "kernels/limits.h"

struct _GstGpuLoadedProgram
{
  /* Not a reference: the context owns its programs. */
  GstGpuContext *context;
  gpointer handle;
  /* The driver's kernels by name; NULL for one that does not fit the device. */
  GHashTable *kernels;
};

GstGpuForcedKernels
gst_gpu_get_forced_kernels (void)
{
  const gchar *wish = g_getenv ("GST_GPU_KERNELS");

  return g_strcmp0 (wish, "gpu") == 0    ? GST_GPU_FORCE_GPU
      : g_strcmp0 (wish, "tiled") == 0   ? GST_GPU_FORCE_TILED
      : g_strcmp0 (wish, "general") == 0 ? GST_GPU_FORCE_GENERAL
                                         : GST_GPU_FORCE_NOTHING;
}

void
gst_gpu_loaded_program_free (GstGpuLoadedProgram *program)
{
  GstGpuContext *context = program->context;
  GHashTableIter iter;
  gpointer kernel;

  g_hash_table_iter_init (&iter, program->kernels);
  while (g_hash_table_iter_next (&iter, NULL, &kernel)) {
    if (kernel)
      GST_GPU_DRIVER_RELEASE (context, kernel_free, kernel);
  }
  g_hash_table_unref (program->kernels);
  GST_GPU_DRIVER_RELEASE (context, program_free, program->handle);
  g_free (program);
}

static GstGpuLoadedProgram *
get_program (GstGpuContext *context, const GstGpuKernelInfo *info, gboolean split, GError **error)
{
  GstGpuProgramSource source = *info->program;

  source.variant = context->driver->builds_source ? info->variant : 0;
  source.split = split;
  /* A split program goes by the next byte's address. */
  gconstpointer key =
      (source.variant ? (const guint8 *) info : (const guint8 *) info->program) + split;
  GstGpuLoadedProgram *program = g_hash_table_lookup (context->programs, key);

  if (program)
    return program;

  GST_INFO_OBJECT (
      context, "loading the program %s%s", source.name, split ? " for small groups" : "");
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

static gboolean
add_kernel (GstGpuLoadedProgram *program, const gchar *name, gpointer *kernel, GError **error)
{
  GstGpuContext *context = program->context;

  if (!(*kernel = GST_GPU_DRIVER_CALL (context, error, kernel_new, program->handle, name)))
    return FALSE;
  if (context->driver->kernel_get_limits && !context->driver->kernel_get_limits (*kernel).fits) {
    GST_INFO_OBJECT (context, "the kernel %s does not fit the device", name);
    GST_GPU_DRIVER_RELEASE (context, kernel_free, g_steal_pointer (kernel));
  }
  g_hash_table_insert (program->kernels, g_strdup (name), *kernel);
  return TRUE;
}

static gboolean
load (GstGpuContext *context, const GstGpuKernelInfo *info, gboolean split, gpointer *kernel,
    GError **error)
{
  g_mutex_lock (&context->programs_lock);
  GstGpuLoadedProgram *program = get_program (context, info, split, error);
  gboolean ok = program &&
      (g_hash_table_lookup_extended (program->kernels, info->name, NULL, kernel) ||
          add_kernel (program, info->name, kernel, error));
  g_mutex_unlock (&context->programs_lock);
  return ok;
}

gboolean
gst_gpu_context_load_whole_kernel (
    GstGpuContext *context, const GstGpuKernelInfo *info, gpointer *kernel, GError **error)
{
  /* A compiler may refuse a whole program for one group that its device cannot run. */
  *kernel = NULL;
  return context->device->description.largest_group < GPU_MAX_GROUP_SIZE ||
      load (context, info, FALSE, kernel, error);
}

gpointer
gst_gpu_context_load_kernel (GstGpuContext *context, const GstGpuKernelInfo *info, GError **error)
{
  gpointer kernel;

  if (gst_gpu_context_load_whole_kernel (context, info, &kernel, error) && !kernel &&
      load (context, info, TRUE, &kernel, error) && !kernel)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "the device is too small for the kernel %s, even in groups of %d", info->name,
        GPU_SMALL_GROUP_SIZE);
  return kernel;
}

gpointer
gst_gpu_context_get_kernel (
    GstGpuContext *context, const GstGpuProgramSource *source, const gchar *name, GError **error)
{
  return gst_gpu_context_load_kernel (context, &(GstGpuKernelInfo){ source, name }, error);
}
