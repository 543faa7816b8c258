/* Preloaded, makes the OpenCL device pass for the GPU that GST_GPU_TEST_DEVICE names, and holds the
 * library to that GPU's limits.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "library/opencl.h"

#include <dlfcn.h>
#include <glib.h>
#include <sys/mman.h>

typedef struct
{
  const char *key;
  const char *name;
  /* The most items in a group: as the device tells, and as each built kernel does. */
  size_t group;
  size_t kernel_group;
  cl_ulong shared;
  cl_ulong allocation;
  /* Whether a map is a copy at a new address, and a buffer over the host's memory an error. */
  gboolean strict_maps;
  /* Whether it has the embedded profile, and none of the extensions. */
  gboolean embedded;
} Pretence;

static const Pretence pretences[] = {
  { "small", "A small GPU", 64, 64, 16 << 10, 128 << 20, FALSE },
  { "little-memory", "A GPU with little memory", 256, 256, 16 << 10, 1 << 20, FALSE },
  { "mali", "Mali-T860", 256, 64, 32 << 10, 512 << 20, TRUE },
  { "embedded", "An embedded GPU", 256, 256, 32 << 10, 128 << 20, .embedded = TRUE },
};

/* A buffer's mapping, which lies in the page before its bytes. */
typedef struct
{
  size_t size;
  cl_map_flags flags;
} Mapping;

#define HEADER 4096

static const Pretence *
get_pretence (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (pretences); i++) {
    if (g_strcmp0 (g_getenv ("GST_GPU_TEST_DEVICE"), pretences[i].key) == 0)
      return &pretences[i];
  }
  g_error ("GST_GPU_TEST_DEVICE names no device");
}

/* The plugin may have loaded it where RTLD_NEXT does not look. */
static gpointer
find_real (const char *name)
{
  return dlsym (dlopen ("libOpenCL.so.1", RTLD_LAZY), name);
}

#define REAL(name) ((__typeof__ (name) *) find_real (#name))

static cl_int
answer (gconstpointer own, size_t own_size, size_t size, void *value, size_t *used)
{
  if (value && size < own_size)
    return CL_INVALID_VALUE;
  if (value)
    memcpy (value, own, own_size);
  if (used)
    *used = own_size;
  return CL_SUCCESS;
}

#define ANSWER(type, ...) \
  answer ((type[]){ __VA_ARGS__ }, sizeof ((type[]){ __VA_ARGS__ }), size, value, used)
#define EVENTS cl_uint n_events, const cl_event *events, cl_event *event
#define PASS_EVENTS n_events, events, event

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info what, size_t size, void *value, size_t *used)
{
  const Pretence *own = get_pretence ();

  if (own->embedded && what == CL_DEVICE_PROFILE)
    return answer ("EMBEDDED_PROFILE", sizeof "EMBEDDED_PROFILE", size, value, used);
  if (own->embedded && what == CL_DEVICE_EXTENSIONS)
    return ANSWER (char, 0);

  switch (what) {
    case CL_DEVICE_NAME:
      return answer (own->name, strlen (own->name) + 1, size, value, used);
    case CL_DEVICE_TYPE:
      return ANSWER (cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return ANSWER (cl_bool, CL_TRUE);
    case CL_DEVICE_IMAGE_SUPPORT:
      return ANSWER (cl_bool, CL_FALSE);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return ANSWER (size_t, own->group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return ANSWER (size_t, own->group, own->group, own->group);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return ANSWER (cl_ulong, own->shared);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return ANSWER (cl_ulong, own->allocation);
    default:
      return REAL (clGetDeviceInfo) (device, what, size, value, used);
  }
}

cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
    size_t size, void *value, size_t *used)
{
  if (what == CL_KERNEL_WORK_GROUP_SIZE)
    return ANSWER (size_t, get_pretence ()->kernel_group);
  return REAL (clGetKernelWorkGroupInfo) (kernel, device, what, size, value, used);
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel, cl_uint n_axes,
    const size_t *offset, const size_t *global, const size_t *local, EVENTS)
{
  size_t items = 1;
  cl_ulong shared = 0;

  for (cl_uint i = 0; local && i < n_axes; i++)
    items *= local[i];
  if (items > get_pretence ()->kernel_group)
    return CL_INVALID_WORK_GROUP_SIZE;
  clGetKernelWorkGroupInfo (kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared, &shared, NULL);
  if (shared > get_pretence ()->shared)
    return CL_OUT_OF_RESOURCES;
  return REAL (clEnqueueNDRangeKernel) (queue, kernel, n_axes, offset, global, local, PASS_EVENTS);
}

cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  if (get_pretence ()->strict_maps && (flags & CL_MEM_USE_HOST_PTR))
    g_error ("this device would copy a buffer made with CL_MEM_USE_HOST_PTR");
  return REAL (clCreateBuffer) (context, flags, size, host, status);
}

/* Kernels see nothing that the host writes before the buffer is unmapped, the host sees nothing
 * that they write after it was mapped, and an address is good only while it is mapped. */
void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
    size_t offset, size_t size, EVENTS, cl_int *status)
{
  if (!get_pretence ()->strict_maps)
    return REAL (clEnqueueMapBuffer) (
        queue, buffer, blocks, flags, offset, size, PASS_EVENTS, status);

  guint8 *pages =
      mmap (NULL, HEADER + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_assert (pages != MAP_FAILED && offset == 0);
  *(Mapping *) pages = (Mapping){ size, flags };
  *status =
      REAL (clEnqueueReadBuffer) (queue, buffer, blocks, 0, size, pages + HEADER, PASS_EVENTS);
  return pages + HEADER;
}

cl_int
clEnqueueUnmapMemObject (cl_command_queue queue, cl_mem buffer, void *host, EVENTS)
{
  if (!get_pretence ()->strict_maps)
    return REAL (clEnqueueUnmapMemObject) (queue, buffer, host, PASS_EVENTS);

  Mapping *mapping = (Mapping *) ((guint8 *) host - HEADER);
  cl_int status = mapping->flags == CL_MAP_READ
      ? REAL (clFinish) (queue)
      : REAL (clEnqueueWriteBuffer) (queue, buffer, CL_TRUE, 0, mapping->size, host, PASS_EVENTS);

  /* The addresses are not given out again, so that a late use of them crashes. */
  g_assert (mmap (mapping, HEADER + mapping->size, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == mapping);
  return status;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
