/* Stands between the library and OpenCL, by defining the loader's functions in the program.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "injector.h"
#include "ledger.h"
#include "library/opencl.h"

#include <dlfcn.h>

/* OpenCL has no status for a lost device. NVIDIA's driver gives this one. */
static const cl_int statuses[] = {
  [VERDICT_DROP] = CL_SUCCESS,
  [VERDICT_NO_MEMORY] = CL_MEM_OBJECT_ALLOCATION_FAILURE,
  [VERDICT_REFUSE] = CL_OUT_OF_RESOURCES,
  [VERDICT_LOST] = CL_OUT_OF_RESOURCES,
};

static gpointer
find_real (gpointer *cache, const char *name)
{
  if (!g_atomic_pointer_get (cache))
    g_atomic_pointer_set (cache, dlsym (RTLD_NEXT, name));
  return g_atomic_pointer_get (cache);
}

#define REAL(name) \
  (__extension__({ \
    static gpointer cache; \
    (__typeof__ (name) *) find_real (&cache, #name); \
  }))

/* Whether the call goes on to the driver. If not, sets its status. */
static gboolean
passes (const char *call, CallKind kind, cl_int *status)
{
  Verdict verdict = injector_judge (call, kind);

  if (verdict != VERDICT_PASS && status)
    *status = statuses[verdict];
  return verdict == VERDICT_PASS;
}

static gpointer
note (LedgerKind kind, gpointer object, gsize size)
{
  ledger_add (kind, object, size);
  return object;
}

static void
finish (gpointer queue)
{
  REAL (clFinish) (queue);
}

#define CALL(kind, name, parameters, arguments) \
  cl_int name parameters \
  { \
    cl_int status; \
    return passes (#name, kind, &status) ? REAL (name) arguments : status; \
  }

#define DESTRUCTOR(name, type) \
  cl_int name (type object) \
  { \
    if (injector_has_lost_device ()) \
      ledger_for_each (LEDGER_STREAM, finish); \
    ledger_remove (object); \
    return REAL (name) (object); \
  }

#define EVENTS cl_uint n_events, const cl_event *events, cl_event *event
#define PASS_EVENTS n_events, events, event
#define RECT \
  const size_t *first, const size_t *second, const size_t *region, size_t first_row, \
      size_t first_slice, size_t second_row, size_t second_slice
#define PASS_RECT first, second, region, first_row, first_slice, second_row, second_slice

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
CALL (CALL_WORK, clEnqueueFillBuffer,
    (cl_command_queue q, cl_mem m, const void *pattern, size_t n, size_t at, size_t size, EVENTS),
    (q, m, pattern, n, at, size, PASS_EVENTS))
CALL (CALL_WORK, clEnqueueReadBuffer,
    (cl_command_queue q, cl_mem m, cl_bool block, size_t at, size_t size, void *host, EVENTS),
    (q, m, block, at, size, host, PASS_EVENTS))
CALL (CALL_WORK, clEnqueueWriteBuffer,
    (cl_command_queue q, cl_mem m, cl_bool block, size_t at, size_t size, const void *host, EVENTS),
    (q, m, block, at, size, host, PASS_EVENTS))
CALL (CALL_WORK, clEnqueueCopyBuffer,
    (cl_command_queue q, cl_mem a, cl_mem b, size_t from, size_t to, size_t size, EVENTS),
    (q, a, b, from, to, size, PASS_EVENTS))
CALL (CALL_WORK, clEnqueueReadBufferRect,
    (cl_command_queue q, cl_mem m, cl_bool block, RECT, void *host, EVENTS),
    (q, m, block, PASS_RECT, host, PASS_EVENTS))
CALL (CALL_WORK, clEnqueueWriteBufferRect,
    (cl_command_queue q, cl_mem m, cl_bool block, RECT, const void *host, EVENTS),
    (q, m, block, PASS_RECT, host, PASS_EVENTS))
CALL (CALL_WORK, clEnqueueCopyBufferRect,
    (cl_command_queue q, cl_mem a, cl_mem b, RECT, EVENTS), (q, a, b, PASS_RECT, PASS_EVENTS))
CALL (CALL_ALLOCATE, clEnqueueMigrateMemObjects,
    (cl_command_queue q, cl_uint n, const cl_mem *m, cl_mem_migration_flags flags, EVENTS),
    (q, n, m, flags, PASS_EVENTS))
CALL (CALL_WAIT, clFinish, (cl_command_queue q), (q))
CALL (CALL_WAIT, clWaitForEvents, (cl_uint n, const cl_event *events), (n, events))
CALL (CALL_WAIT, clGetEventInfo,
    (cl_event e, cl_event_info what, size_t size, void *value, size_t *used),
    (e, what, size, value, used))
CALL (CALL_OTHER, clEnqueueBarrierWithWaitList, (cl_command_queue q, EVENTS), (q, PASS_EVENTS))
CALL (CALL_OTHER, clFlush, (cl_command_queue q), (q))
CALL (CALL_OTHER, clSetMemObjectDestructorCallback,
    (cl_mem m, void (CL_CALLBACK *callback) (cl_mem, void *), void *data), (m, callback, data))

DESTRUCTOR (clReleaseCommandQueue, cl_command_queue)
DESTRUCTOR (clReleaseEvent, cl_event)
DESTRUCTOR (clReleaseKernel, cl_kernel)
DESTRUCTOR (clReleaseMemObject, cl_mem)
DESTRUCTOR (clReleaseProgram, cl_program)
/* clang-format on */

cl_command_queue
clCreateCommandQueue (
    cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *status)
{
  if (!passes (G_STRFUNC, CALL_OTHER, status))
    return NULL;
  return note (LEDGER_STREAM, REAL (clCreateCommandQueue) (context, device, properties, status), 0);
}

cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  gboolean on_host = (flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;

  if (!passes (G_STRFUNC, CALL_ALLOCATE, status))
    return NULL;
  return note (on_host ? LEDGER_PAGE_LOCKED_MEMORY : LEDGER_DEVICE_MEMORY,
      REAL (clCreateBuffer) (context, flags, size, host, status), size);
}

void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool block, cl_map_flags flags,
    size_t offset, size_t size, EVENTS, cl_int *status)
{
  if (!passes (G_STRFUNC, CALL_ALLOCATE, status))
    return NULL;
  return REAL (clEnqueueMapBuffer) (queue, buffer, block, flags, offset, size, PASS_EVENTS, status);
}

cl_int
clEnqueueMarkerWithWaitList (cl_command_queue queue, EVENTS)
{
  cl_int status;

  if (passes (G_STRFUNC, CALL_OTHER, &status) &&
      (status = REAL (clEnqueueMarkerWithWaitList) (queue, PASS_EVENTS)) == CL_SUCCESS)
    ledger_add (LEDGER_EVENT, *event, 0);
  return status;
}

/* A launch that is dropped still has its event. */
cl_int
clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel, cl_uint n_axes,
    const size_t *offset, const size_t *global, const size_t *local, EVENTS)
{
  cl_int status;

  if (passes (G_STRFUNC, CALL_WORK, &status))
    status =
        REAL (clEnqueueNDRangeKernel) (queue, kernel, n_axes, offset, global, local, PASS_EVENTS);
  else if (status == CL_SUCCESS && event)
    status = REAL (clEnqueueMarkerWithWaitList) (queue, PASS_EVENTS);
  if (status == CL_SUCCESS && event)
    ledger_add (LEDGER_EVENT, *event, 0);
  return status;
}

cl_kernel
clCreateKernel (cl_program program, const char *name, cl_int *status)
{
  if (!passes (G_STRFUNC, CALL_OTHER, status))
    return NULL;
  return note (LEDGER_KERNEL,
      REAL (clCreateKernel) (g_dataset_get_data (program, "built"), name, status), 0);
}

/* The library gives one string, which it never frees. */
cl_program
clCreateProgramWithSource (
    cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *status)
{
  if (!passes (G_STRFUNC, CALL_OTHER, status))
    return NULL;

  cl_program program = REAL (clCreateProgramWithSource) (context, count, texts, lengths, status);
  g_dataset_set_data_full (
      program, "source", g_strdup_printf ("%p %p", (gpointer) context, texts[0]), g_free);
  return note (LEDGER_PROGRAM, program, 0);
}

/* A build takes far longer than all the rest of a run, so the first program with each source and
 * options is kept, and makes the kernels of the later ones. */
cl_int
clBuildProgram (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
    void (CL_CALLBACK *callback) (cl_program, void *), void *data)
{
  static GData *programs;
  g_autofree char *key = g_strconcat (g_dataset_get_data (program, "source"), options, NULL);
  cl_program built = g_datalist_get_data (&programs, key);
  cl_int status = CL_SUCCESS;

  if (!passes (G_STRFUNC, CALL_OTHER, &status))
    return status;
  if (!built) {
    status = REAL (clBuildProgram) (program, count, devices, options, callback, data);
    if (status != CL_SUCCESS)
      return status;
    clRetainProgram (built = program);
    g_datalist_set_data (&programs, key, built);
  }
  g_dataset_set_data (program, "built", built);
  return CL_SUCCESS;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
