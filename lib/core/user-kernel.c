/* Collects the arguments of the application's kernels, and launches them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "image.h"
#include "program.h"
#include "user-program.h"
#include "base/object.h"

#define DEFAULT_GROUP_WIDTH 32
#define DEFAULT_GROUP_HEIGHT 4
/* The least that OpenCL and CUDA promise is 1024 and 4096 for all arguments together. */
#define LARGEST_VALUE 4096

struct _GstGpuKernel
{
  GObject parent;

  GstGpuProgram *program;
  gchar *name;
  gpointer handle;

  /* For the next launch. Each argument owns a copy of its value. */
  GstGpuArg args[GST_GPU_MAX_KERNEL_ARGS];
  guint n_args;
  guint64 blocks;
  guint shared_size;
  GPtrArray *images;
  /* The first mistake in them. */
  GError *mistake;
};

GST_GPU_DEFINE_TYPE (GstGpuKernel, gst_gpu_kernel, G_TYPE_OBJECT)

static void
clear_arguments (GstGpuKernel *self)
{
  while (self->n_args > 0)
    g_free ((gpointer) self->args[--self->n_args].value);
  self->blocks = self->shared_size = 0;
  g_ptr_array_set_size (self->images, 0);
  g_clear_error (&self->mistake);
}

static void
gst_gpu_kernel_finalize (GObject *object)
{
  GstGpuKernel *self = GST_GPU_KERNEL (object);
  GstGpuContext *context = self->program->context;

  clear_arguments (self);
  g_ptr_array_unref (self->images);
  GST_GPU_DRIVER_RELEASE (context, kernel_free, self->handle);
  g_object_unref (self->program);
  g_free (self->name);

  G_OBJECT_CLASS (gst_gpu_kernel_parent_class)->finalize (object);
}

static void
gst_gpu_kernel_class_init (GstGpuKernelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_kernel_finalize;
}

static void
gst_gpu_kernel_init (GstGpuKernel *self)
{
  self->images = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_image_unref);
}

/**
 * gst_gpu_kernel_new:
 * @program: a program
 * @name: a kernel in it; in CUDA C++, declare it `extern "C"`
 * @error: why not
 *
 * Returns: (transfer full): the kernel, or %NULL
 */
GstGpuKernel *
gst_gpu_kernel_new (GstGpuProgram *program, const gchar *name, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_PROGRAM (program) && name, NULL);

  gpointer handle =
      GST_GPU_DRIVER_CALL (program->context, error, kernel_new, program->handle, name);
  if (!handle) {
    g_prefix_error (error, "cannot find the kernel %s: ", name);
    return NULL;
  }

  GstGpuKernel *self = create_instance ();
  self->program = g_object_ref (program);
  self->name = g_strdup (name);
  self->handle = handle;
  return self;
}

static void
add (GstGpuKernel *self, gconstpointer value, gsize size)
{
  if (self->mistake)
    return;
  if (self->n_args == GST_GPU_MAX_KERNEL_ARGS)
    gst_gpu_refuse (&self->mistake, "it got more than %d arguments", GST_GPU_MAX_KERNEL_ARGS);
  else if (size == 0 || (value && size > LARGEST_VALUE))
    gst_gpu_refuse (
        &self->mistake, "argument %u has %" G_GSIZE_FORMAT " bytes", self->n_args, size);
  else
    self->args[self->n_args++] = (GstGpuArg){ g_memdup2 (value, size), size };
}

/**
 * gst_gpu_kernel_add_image:
 * @kernel: a kernel
 * @image: an image of the program's context
 * @plane: one of its planes
 *
 * Adds five arguments: a pointer to the image's allocation, the offset of the plane in it as a
 * 64-bit integer, and the plane's stride, width and height as 32-bit integers. Offset and stride
 * count bytes; width and height count the plane's own pixels. In OpenCL C the parameters are
 * `__global uchar *data, long offset, int stride, int width, int height`.
 */
void
gst_gpu_kernel_add_image (GstGpuKernel *kernel, GstGpuImage *image, guint plane)
{
  g_return_if_fail (GST_IS_GPU_KERNEL (kernel) && image);

  if (kernel->mistake || !gst_gpu_image_check_plane (image, plane, &kernel->mistake))
    return;
  if (image->allocation->context != kernel->program->context) {
    gst_gpu_refuse (&kernel->mistake, "an image belongs to another context than the program");
    return;
  }

  const GstGpuImageInfo *info = &image->info;
  const GstGpuComponent *component = info->format->components;
  while (component->plane != plane)
    component++;

  add (kernel, &image->allocation->block.handle, sizeof (gpointer));
  kernel->blocks |= G_GUINT64_CONSTANT (1) << (kernel->n_args - 1);
  add (kernel, &(gint64){ (gint64) info->offset[plane] }, sizeof (gint64));
  gst_gpu_kernel_add_int (kernel, info->stride[plane]);
  gst_gpu_kernel_add_int (kernel, GST_VIDEO_SUB_SCALE (component->sub_x, info->width));
  gst_gpu_kernel_add_int (kernel, GST_VIDEO_SUB_SCALE (component->sub_y, info->height));
  g_ptr_array_add (kernel->images, gst_gpu_image_ref (image));
}

/**
 * gst_gpu_kernel_add_int:
 * @kernel: a kernel
 * @value: a number
 *
 * Adds an argument of the type `int`.
 */
void
gst_gpu_kernel_add_int (GstGpuKernel *kernel, gint32 value)
{
  gst_gpu_kernel_add_value (kernel, &value, sizeof value);
}

/**
 * gst_gpu_kernel_add_float:
 * @kernel: a kernel
 * @value: a number
 *
 * Adds an argument of the type `float`.
 */
void
gst_gpu_kernel_add_float (GstGpuKernel *kernel, gfloat value)
{
  gst_gpu_kernel_add_value (kernel, &value, sizeof value);
}

/**
 * gst_gpu_kernel_add_value:
 * @kernel: a kernel
 * @value: (array length=size) (element-type guint8): a scalar, a vector or a struct, which is
 * copied
 * @size: its size in bytes
 *
 * Adds an argument of any type that is passed by value.
 */
void
gst_gpu_kernel_add_value (GstGpuKernel *kernel, gconstpointer value, gsize size)
{
  g_return_if_fail (GST_IS_GPU_KERNEL (kernel) && (value || size == 0));

  add (kernel, value, size);
}

/**
 * gst_gpu_kernel_add_shared_memory:
 * @kernel: a kernel
 * @size: bytes for each group
 *
 * On OpenCL, adds the argument for a `__local` pointer. On CUDA, adds to the size of the kernel's
 * `extern __shared__` array, which takes no parameter.
 */
void
gst_gpu_kernel_add_shared_memory (GstGpuKernel *kernel, guint size)
{
  g_return_if_fail (GST_IS_GPU_KERNEL (kernel));

  if (kernel->program->context->device->backend == GST_GPU_BACKEND_CUDA)
    kernel->shared_size += MIN (size, G_MAXUINT - kernel->shared_size);
  else
    add (kernel, NULL, size);
}

static gboolean
launch (GstGpuKernel *self, const guint size[3], const guint group_size[3], GstGpuStream *given,
    GError **error)
{
  GstGpuContext *context = self->program->context;
  GstGpuLaunch params = {
    .args = self->args, .n_args = self->n_args, .shared_size = self->shared_size
  };

  if (self->mistake) {
    g_propagate_error (error, g_steal_pointer (&self->mistake));
    return FALSE;
  }
  for (gint i = 0; i < 3; i++) {
    if (size[i] == 0 || group_size[i] == 0)
      return gst_gpu_refuse (error, "each size must be at least 1");
    params.group_size[i] = group_size[i];
    params.groups[i] = (size[i] - 1) / group_size[i] + 1;
  }
  if (!GST_GPU_DRIVER_CALL (context, error, kernel_check, self->handle, &params, self->blocks))
    return FALSE;

  GstGpuStream *stream = gst_gpu_stream_begin_call (context, given, error);
  return stream &&
      gst_gpu_stream_end_call (
          stream, given, gst_gpu_stream_launch_once (stream, self->handle, &params, error), error);
}

/**
 * gst_gpu_kernel_launch:
 * @kernel: a kernel
 * @size: (array fixed-size=3): how many threads there are along x, y and z
 * @group_size: (array fixed-size=3) (nullable): the size of a block or work-group, or %NULL for 128
 *   threads: in one row if @size has one, else 32 by 4; fewer if the device has no room for those
 * @stream: (nullable): the stream to queue it on, or %NULL to block
 * @error: why not, such as arguments that do not match the parameters
 *
 * Launches the kernel with the arguments added since the last launch, and forgets them, also when
 * it fails. @size is rounded up to whole groups, so the kernel must check its position. A CUDA
 * driver older than 12.4 cannot compare arguments with parameters.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_kernel_launch (GstGpuKernel *kernel, const guint size[3], const guint group_size[3],
    GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (
      GST_IS_GPU_KERNEL (kernel) && size && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  const GstGpuDriver *driver = kernel->program->context->driver;
  guint items = DEFAULT_GROUP_WIDTH * DEFAULT_GROUP_HEIGHT;
  while (
      driver->kernel_get_limits && items > driver->kernel_get_limits (kernel->handle).largest_group)
    items /= 2;

  guint width = size[1] == 1 ? items : MIN (items, DEFAULT_GROUP_WIDTH);
  const guint usual[3] = { width, items / width, 1 };
  if (!group_size)
    group_size = usual;

  gboolean ok = launch (kernel, size, group_size, stream, error);
  if (!ok)
    g_prefix_error (error, "cannot launch the kernel %s: ", kernel->name);
  clear_arguments (kernel);
  return ok;
}
