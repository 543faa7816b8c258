/* Stands between the library and the CUDA driver, by answering its look-ups of symbols.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "injector.h"
#include "ledger.h"

#include <cuda.h>
#include <dlfcn.h>
#include <gmodule.h>
#include <string.h>

static const CUresult results[] = {
  [VERDICT_DROP] = CUDA_SUCCESS,
  [VERDICT_NO_MEMORY] = CUDA_ERROR_OUT_OF_MEMORY,
  [VERDICT_REFUSE] = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
  [VERDICT_LOST] = CUDA_ERROR_ILLEGAL_ADDRESS,
};

/* Each row has a function, its parameters and its arguments. cuda.h turns the names into their
 * versioned symbols. */
/* clang-format off */
#define CALLS(F) \
  F (CALL_WORK, cuLaunchKernel, \
      (CUfunction f, guint x, guint y, guint z, guint w, guint h, guint d, guint shared, \
          CUstream s, void **args, void **extra), (f, x, y, z, w, h, d, shared, s, args, extra)) \
  F (CALL_WORK, cuGraphLaunch, (CUgraphExec graph, CUstream s), (graph, s)) \
  F (CALL_WORK, cuMemcpy2DAsync, (const CUDA_MEMCPY2D *copy, CUstream s), (copy, s)) \
  F (CALL_WORK, cuMemcpyAsync, \
      (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream s), (to, from, size, s)) \
  F (CALL_WORK, cuMemsetD8Async, \
      (CUdeviceptr to, guchar value, size_t size, CUstream s), (to, value, size, s)) \
  F (CALL_WAIT, cuEventQuery, (CUevent e), (e)) \
  F (CALL_WAIT, cuEventSynchronize, (CUevent e), (e)) \
  F (CALL_WAIT, cuStreamQuery, (CUstream s), (s)) \
  F (CALL_WAIT, cuStreamSynchronize, (CUstream s), (s)) \
  F (CALL_OTHER, cuEventRecord, (CUevent e, CUstream s), (e, s)) \
  F (CALL_OTHER, cuGraphExecKernelNodeSetParams, \
      (CUgraphExec graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *params), \
      (graph, node, params)) \
  F (CALL_OTHER, cuMemHostGetDevicePointer, \
      (CUdeviceptr *address, void *host, guint flags), (address, host, flags)) \
  F (CALL_OTHER, cuModuleGetFunction, \
      (CUfunction *f, CUmodule m, const char *name), (f, m, name)) \
  F (CALL_OTHER, cuStreamWaitEvent, (CUstream s, CUevent e, guint flags), (s, e, flags))

/* These also have what they make in `*made`, and its size. */
#define CONSTRUCTORS(F) \
  F (CALL_ALLOCATE, cuMemAlloc, (CUdeviceptr *made, size_t size), (made, size), \
      LEDGER_DEVICE_MEMORY, size) \
  F (CALL_ALLOCATE, cuMemHostAlloc, (void **made, size_t size, guint flags), (made, size, flags), \
      LEDGER_PAGE_LOCKED_MEMORY, size) \
  F (CALL_OTHER, cuEventCreate, (CUevent *made, guint flags), (made, flags), LEDGER_EVENT, 0) \
  F (CALL_OPTIONAL, cuGraphCreate, (CUgraph *made, guint flags), (made, flags), LEDGER_KERNEL, 0) \
  F (CALL_OPTIONAL, cuGraphInstantiateWithFlags, \
      (CUgraphExec *made, CUgraph graph, unsigned long long flags), (made, graph, flags), \
      LEDGER_KERNEL, 0) \
  F (CALL_OTHER, cuModuleLoadDataEx, \
      (CUmodule *made, const void *image, guint count, CUjit_option *options, void **values), \
      (made, image, count, options, values), LEDGER_PROGRAM, 0) \
  F (CALL_OTHER, cuStreamCreate, (CUstream *made, guint flags), (made, flags), LEDGER_STREAM, 0)

/* All that is seen of gstreamer-cuda, whose other failures are not the library's to report. */
#define STOCK_CALLS(F) \
  F (CALL_ALLOCATE_STOCK, cuMemAllocPitch, \
      (CUdeviceptr *made, size_t *pitch, size_t width, size_t height, guint unit), \
      (made, pitch, width, height, unit))

#define DESTRUCTORS(F) \
  F (CUevent, cuEventDestroy, ) \
  F (CUgraph, cuGraphDestroy, ) \
  F (CUgraphExec, cuGraphExecDestroy, ) \
  F (CUdeviceptr, cuMemFree, ) \
  F (void *, cuMemFreeHost, ) \
  F (CUmodule, cuModuleUnload, ) \
  F (CUstream, cuStreamDestroy, )
/* clang-format on */

#define ALL_FUNCTIONS(F) CALLS (F) STOCK_CALLS (F) CONSTRUCTORS (F) DESTRUCTORS (F)

static struct
{
#define DECLARE(first, name, ...) __typeof__ (name) *name;
  ALL_FUNCTIONS (DECLARE)
} real;

#define DEFINE_CALL(kind, name, parameters, arguments) \
  static CUresult stand_in_##name parameters \
  { \
    Verdict verdict = injector_judge (#name, kind); \
    return verdict == VERDICT_PASS ? real.name arguments : results[verdict]; \
  }

#define DEFINE_CONSTRUCTOR(kind, name, parameters, arguments, ledger_kind, size) \
  static CUresult stand_in_##name parameters \
  { \
    Verdict verdict = injector_judge (#name, kind); \
    CUresult result = verdict == VERDICT_PASS ? real.name arguments : results[verdict]; \
    if (result == CUDA_SUCCESS) \
      ledger_add (ledger_kind, (gpointer) *made, size); \
    return result; \
  }

/* The driver itself waits for the device before it frees memory or a module. */
#define DEFINE_DESTRUCTOR(type, name, ...) \
  static CUresult stand_in_##name (type handle) \
  { \
    ledger_remove ((gpointer) handle); \
    return real.name (handle); \
  }

CALLS (DEFINE_CALL)
STOCK_CALLS (DEFINE_CALL)
CONSTRUCTORS (DEFINE_CONSTRUCTOR)
DESTRUCTORS (DEFINE_DESTRUCTOR)

static gboolean
is_in_gstreamer_cuda (const void *code)
{
  Dl_info info;

  return dladdr (code, &info) && strstr (info.dli_fname, "libgstcuda");
}

/* Takes the place of GLib's function in the whole process. */
gboolean
g_module_symbol (GModule *module, const gchar *symbol_name, gpointer *symbol)
{
#define DESCRIBE(first, name, ...) { G_STRINGIFY (name), (gpointer *) &real.name, stand_in_##name },
  static const struct
  {
    const char *name;
    gpointer *real;
    gpointer stand_in;
  } functions[] = { ALL_FUNCTIONS (DESCRIBE) };
  __typeof__ (g_module_symbol) *look_up = dlsym (RTLD_NEXT, "g_module_symbol");

  if (!look_up (module, symbol_name, symbol))
    return FALSE;
  if (is_in_gstreamer_cuda (__builtin_return_address (0)) &&
      !g_str_equal (symbol_name, G_STRINGIFY (cuMemAllocPitch)))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (functions); i++) {
    if (g_str_equal (symbol_name, functions[i].name)) {
      g_atomic_pointer_compare_and_exchange (functions[i].real, NULL, *symbol);
      *symbol = functions[i].stand_in;
    }
  }
  return TRUE;
}
