/* Builds OpenCL programs, and checks and launches their kernels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"

#include "context.h"
#include "device.h"
#include "pocl.h"

typedef struct
{
  cl_kernel handle;
  /* Arguments are state of the kernel, from setting them until the launch is queued. */
  GMutex lock;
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
  return g_strdup_printf ("-DGPU_VARIANT=%u -DGPU_NVIDIA=%u", source->variant,
      gst_gpu_opencl_get_nvidia_architecture (self->device));
}

static gchar *
find_cache_problem (cl_device_id device)
{
  cl_platform_id platform = NULL;

  clGetDeviceInfo (device, CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform, NULL);
  return platform ? gst_gpu_opencl_find_cache_problem (platform) : NULL;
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
    return program;

  g_autofree gchar *log = get_build_log (program, self->device);
  g_autofree gchar *problem = find_cache_problem (self->device);
  g_set_error (error, cause->domain, cause->code, "%s%s%s\n%s", cause->message, problem ? ": " : "",
      problem ? problem : "", log);
  clReleaseProgram (program);
  return NULL;
}

void
gst_gpu_opencl_program_free (gpointer context, gpointer program)
{
  clReleaseProgram (program);
}

gpointer
gst_gpu_opencl_kernel_new (gpointer context, gpointer program, const gchar *name, GError **error)
{
  cl_int status;
  cl_kernel handle = clCreateKernel (program, name, &status);

  if (!gst_gpu_opencl_check (status, "clCreateKernel", error))
    return NULL;

  Kernel *kernel = g_new0 (Kernel, 1);
  kernel->handle = handle;
  g_mutex_init (&kernel->lock);
  return kernel;
}

void
gst_gpu_opencl_kernel_free (gpointer context, gpointer data)
{
  Kernel *kernel = data;

  clReleaseKernel (kernel->handle);
  g_mutex_clear (&kernel->lock);
  g_free (kernel);
}

gboolean
gst_gpu_opencl_kernel_launch (
    gpointer context, gpointer stream, gpointer data, const GstGpuLaunch *launch, GError **error)
{
  Kernel *kernel = data;
  size_t global[3], local[3];
  gboolean ok = TRUE;

  for (gint i = 0; i < 3; i++) {
    local[i] = launch->group_size[i];
    global[i] = local[i] * launch->groups[i];
  }

  g_mutex_lock (&kernel->lock);
  for (guint i = 0; ok && i < launch->n_args; i++)
    ok = OPENCL_CALL (
        error, clSetKernelArg, kernel->handle, i, launch->args[i].size, launch->args[i].value);
  ok = ok &&
      OPENCL_CALL (error, clEnqueueNDRangeKernel, stream, kernel->handle, 3, NULL, global, local, 0,
          NULL, NULL);
  g_mutex_unlock (&kernel->lock);
  return ok;
}

/* PoCL aborts where other drivers refuse the launch. */
static gboolean
check_shared_memory (Context *self, const GstGpuLaunch *launch, GError **error)
{
  guint64 size = 0;

  for (guint i = 0; i < launch->n_args; i++)
    size += launch->args[i].value ? 0 : launch->args[i].size;

  guint64 limit = size ? gst_gpu_opencl_get_number (self->device, CL_DEVICE_LOCAL_MEM_SIZE) : 0;
  return size <= limit ||
      gst_gpu_refuse (error,
          "it got %" G_GUINT64_FORMAT
          " bytes of shared memory, and the device has %" G_GUINT64_FORMAT,
          size, limit);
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
  return check_shared_memory (context, launch, error);
}
