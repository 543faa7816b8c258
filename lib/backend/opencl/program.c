/* Builds OpenCL programs, and checks and launches their kernels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"

#include "context.h"
#include "device.h"
#include "pocl.h"
#include "widening.h"

typedef struct
{
  cl_program handle;
  gboolean split;
} Program;

typedef struct
{
  cl_kernel handle;
  gboolean split;
  /* The group that its source states, or zeros, and the shared memory that it declares. */
  size_t group[3];
  cl_ulong shared_size;
  GstGpuKernelLimits limits;
  /* Arguments are state of the kernel, from setting them until the launch is queued. */
  GMutex lock;
  /* On PoCL, and under the lock. */
  GstGpuWidening *widening;
} Kernel;

static gchar *
get_build_log (cl_program program, cl_device_id device)
{
  size_t size = 0;

  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_strchomp (log);
}

static gchar *
get_options (Context *self, const GstGpuProgramSource *source)
{
  if (source->options)
    return g_strconcat ("-cl-kernel-arg-info ", source->options, NULL);
  return g_strdup_printf ("-DGPU_VARIANT=%u -DGPU_NVIDIA=%u%s", source->variant,
      gst_gpu_opencl_get_nvidia_architecture (self->device), source->split ? " -DGPU_SPLIT" : "");
}

static cl_platform_id
get_platform (cl_device_id device)
{
  cl_platform_id platform = NULL;

  clGetDeviceInfo (device, CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform, NULL);
  return platform;
}

gpointer
gst_gpu_opencl_program_load (gpointer context, const GstGpuProgramSource *source, GError **error)
{
  Context *self = context;
  const char *text = source->opencl_source;
  g_autofree gchar *options = get_options (self, source);
  g_autoptr (GError) cause = NULL;
  cl_int status;

  cl_program program = clCreateProgramWithSource (self->handle, 1, &text, NULL, &status);
  if (!gst_gpu_opencl_check (status, "clCreateProgramWithSource", error))
    return NULL;
  if (OPENCL_CALL (&cause, clBuildProgram, program, 1, &self->device, options, NULL, NULL))
    return g_memdup2 (&(Program){ program, source->split }, sizeof (Program));

  g_autofree gchar *log = get_build_log (program, self->device);
  g_autofree gchar *problem = gst_gpu_opencl_find_cache_problem (get_platform (self->device));
  g_set_error (error, cause->domain, cause->code, "%s%s%s\n%s", cause->message, problem ? ": " : "",
      problem ? problem : "", log);
  clReleaseProgram (program);
  return NULL;
}

void
gst_gpu_opencl_program_free (gpointer context, gpointer program)
{
  clReleaseProgram (((Program *) program)->handle);
  g_free (program);
}

static void
find_limits (Kernel *kernel, cl_device_id device)
{
  size_t largest = gst_gpu_opencl_get_largest_group (device), own = largest, *group = kernel->group;

  clGetKernelWorkGroupInfo (
      kernel->handle, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof own, &own, NULL);
  clGetKernelWorkGroupInfo (
      kernel->handle, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof kernel->group, group, NULL);
  clGetKernelWorkGroupInfo (kernel->handle, device, CL_KERNEL_LOCAL_MEM_SIZE,
      sizeof kernel->shared_size, &kernel->shared_size, NULL);
  kernel->limits.largest_group = (guint) CLAMP (own, 1, largest);
  kernel->limits.fits = group[0] * group[1] * group[2] <= kernel->limits.largest_group &&
      kernel->shared_size <= gst_gpu_opencl_get_number (device, CL_DEVICE_LOCAL_MEM_SIZE);
}

gpointer
gst_gpu_opencl_kernel_new (gpointer context, gpointer data, const gchar *name, GError **error)
{
  const Program *program = data;
  cl_device_id device = ((Context *) context)->device;
  cl_int status;
  cl_kernel handle = clCreateKernel (program->handle, name, &status);

  if (!gst_gpu_opencl_check (status, "clCreateKernel", error))
    return NULL;

  Kernel *kernel = g_new0 (Kernel, 1);
  kernel->handle = handle;
  kernel->split = program->split;
  find_limits (kernel, device);
  if (gst_gpu_opencl_is_pocl (get_platform (device)))
    kernel->widening = gst_gpu_widening_new ();
  g_mutex_init (&kernel->lock);
  return kernel;
}

void
gst_gpu_opencl_kernel_free (gpointer context, gpointer data)
{
  Kernel *kernel = data;

  g_clear_pointer (&kernel->widening, gst_gpu_widening_free);
  clReleaseKernel (kernel->handle);
  g_mutex_clear (&kernel->lock);
  g_free (kernel);
}

GstGpuKernelLimits
gst_gpu_opencl_kernel_get_limits (gpointer kernel)
{
  return ((Kernel *) kernel)->limits;
}

/* Makes `local` the largest part of the group `whole` that fits, and divides it. */
static void
split_group (const Kernel *kernel, const size_t whole[3], size_t local[3])
{
  size_t room = kernel->limits.largest_group;

  for (gint i = 0; i < 2; i++) {
    for (local[i] = MIN (whole[i], room); whole[i] % local[i] != 0;)
      local[i]--;
    room /= local[i];
  }
}

gboolean
gst_gpu_opencl_kernel_launch (
    gpointer context, gpointer stream, gpointer data, const GstGpuLaunch *launch, GError **error)
{
  Kernel *kernel = data;
  size_t global[3], whole[3], local[3];
  gboolean ok = TRUE;

  for (gint i = 0; i < 3; i++) {
    local[i] = whole[i] =
        kernel->split && kernel->group[i] ? kernel->group[i] : launch->group_size[i];
    global[i] = whole[i] * launch->groups[i];
  }
  if (kernel->split)
    split_group (kernel, whole, local);

  /* See GPU_SPLIT in kernels/shim.h. */
  const size_t sides[3] = { whole[0], whole[1], 0 }, *offset = kernel->split ? sides : NULL;
  g_mutex_lock (&kernel->lock);
  for (guint i = 0; ok && i < launch->n_args; i++)
    ok = OPENCL_CALL (
        error, clSetKernelArg, kernel->handle, i, launch->args[i].size, launch->args[i].value);
  if (ok && kernel->widening)
    ok = gst_gpu_widening_launch (
        kernel->widening, stream, kernel->handle, offset, global, local, error);
  else if (ok)
    ok = OPENCL_CALL (error, clEnqueueNDRangeKernel, stream, kernel->handle, 3, offset, global,
        local, 0, NULL, NULL);
  g_mutex_unlock (&kernel->lock);
  return ok;
}

/* PoCL aborts where other drivers refuse the launch. */
static gboolean
check_shared_memory (
    Context *self, const Kernel *kernel, const GstGpuLaunch *launch, GError **error)
{
  guint64 size = kernel->shared_size;

  for (guint i = 0; i < launch->n_args; i++)
    size += launch->args[i].value ? 0 : launch->args[i].size;

  guint64 limit = size ? gst_gpu_opencl_get_number (self->device, CL_DEVICE_LOCAL_MEM_SIZE) : 0;
  return size <= limit ||
      gst_gpu_refuse (error,
          "it needs %" G_GUINT64_FORMAT
          " bytes of shared memory, and the device has %" G_GUINT64_FORMAT,
          size, limit);
}

/* Some drivers take any group. A kernel's own limit is left to the driver, since NVIDIA's states a
 * lower one than it keeps. */
static gboolean
check_group (Context *self, const guint size[3], GError **error)
{
  guint64 limit = gst_gpu_opencl_get_number (self->device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  gboolean fits = (gdouble) size[0] * size[1] * size[2] <= (gdouble) limit;
  gsize sides[3];

  for (guint i = 0; i < 3; i++) {
    sides[i] = gst_gpu_opencl_get_group_side (self->device, i);
    fits = fits && size[i] <= sides[i];
  }
  if (!fits)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED,
        "a group of %ux%ux%u is too large: the device allows %" G_GUINT64_FORMAT
        " items, within %zux%zux%zu",
        size[0], size[1], size[2], limit, sides[0], sides[1], sides[2]);
  return fits;
}

/* Only images and pipes have an access qualifier. */
static gboolean
takes_object (cl_kernel kernel, cl_uint index)
{
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;

  clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
  return access != CL_KERNEL_ARG_ACCESS_NONE;
}

gboolean
gst_gpu_opencl_kernel_check (
    gpointer context, gpointer data, const GstGpuLaunch *launch, guint64 blocks, GError **error)
{
  cl_kernel kernel = ((Kernel *) data)->handle;
  cl_uint count;

  if (!OPENCL_CALL (error, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL))
    return FALSE;
  if (count != launch->n_args)
    return gst_gpu_refuse (
        error, "it has %u parameters, and got %u arguments", count, launch->n_args);

  /* The driver would follow a number that is given for a buffer. */
  for (cl_uint i = 0; i < count; i++) {
    cl_kernel_arg_address_qualifier space;

    if (clGetKernelArgInfo (
            kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL) != CL_SUCCESS)
      break;

    gboolean is_block =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    gboolean is_shared = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL && takes_object (kernel, i))
      return gst_gpu_refuse (
          error, "parameter %u takes an OpenCL image object, and images here are buffers", i);
    if (is_block != (gboolean) ((blocks >> i) & 1) || is_shared != !launch->args[i].value)
      return gst_gpu_refuse (error, "parameter %u takes %s, and its argument is not that", i,
          is_block        ? "device memory"
              : is_shared ? "shared memory"
                          : "a value");
  }
  return check_group (context, launch->group_size, error) &&
      check_shared_memory (context, data, launch, error);
}
