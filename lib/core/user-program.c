/* Builds the application's programs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "user-program.h"

#include "checkpoint.h"
#include "base/object.h"

#include <string.h>

GST_GPU_DEFINE_TYPE (GstGpuProgram, gst_gpu_program, G_TYPE_OBJECT)

static void
gst_gpu_program_finalize (GObject *object)
{
  GstGpuProgram *self = GST_GPU_PROGRAM (object);

  gst_gpu_context_wait_for_streams (self->context, NULL);
  GST_GPU_DRIVER_RELEASE (self->context, program_free, self->handle);
  gst_object_unref (self->context);

  G_OBJECT_CLASS (gst_gpu_program_parent_class)->finalize (object);
}

static void
gst_gpu_program_class_init (GstGpuProgramClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_program_finalize;
}

static void
gst_gpu_program_init (GstGpuProgram *self)
{
}

/**
 * gst_gpu_program_new:
 * @context: a context
 * @source: OpenCL C for an OpenCL context, PTX for a CUDA one
 * @options: (nullable): the OpenCL compiler's options, such as "-DSIZE=3"; CUDA ignores them
 * @error: %GST_GPU_ERROR_BUILD with the compiler's log, if it does not build
 *
 * Returns: (transfer full): the program, or %NULL
 */
GstGpuProgram *
gst_gpu_program_new (
    GstGpuContext *context, const gchar *source, const gchar *options, GError **error)
{
  g_return_val_if_fail (source, NULL);

  g_autoptr (GBytes) code = g_bytes_new_static (source, strlen (source));
  return gst_gpu_program_new_from_bytes (context, code, options, error);
}

/**
 * gst_gpu_program_new_from_bytes:
 * @context: a context
 * @code: what gst_gpu_program_new() takes, or for CUDA the output of `nvcc --fatbin`
 * @options: (nullable): the OpenCL compiler's options
 * @error: %GST_GPU_ERROR_BUILD with the compiler's log, if it does not build
 *
 * Builds a program from a file's or a resource's contents.
 *
 * Returns: (transfer full): the program, or %NULL
 */
GstGpuProgram *
gst_gpu_program_new_from_bytes (
    GstGpuContext *context, GBytes *code, const gchar *options, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context) && code, NULL);

  gsize size = g_bytes_get_size (code);
  if (size == 0) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_BUILD, "the program is empty");
    return NULL;
  }

  /* Text must end in a zero, and a fatbin be aligned. */
  g_autofree guint8 *copy = g_malloc0 (size + 1);
  memcpy (copy, g_bytes_get_data (code, NULL), size);
  GstGpuProgramSource source = {
    .opencl_source = (const gchar *) copy,
    .cuda_image = copy,
    .options = options ? options : "",
    .cuda_size = size,
  };
  gpointer handle = GST_GPU_DRIVER_CALL (context, error, program_load, &source);
  if (!handle)
    return NULL;

  GstGpuProgram *self = create_instance ();
  self->context = gst_object_ref (context);
  self->handle = handle;
  return self;
}
