/* Opens the CUDA driver at run time, and names its errors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "loader.h"

#include <gmodule.h>

#define DRIVER_LIBRARY "libcuda.so.1"

typedef struct
{
  const gchar *name;
  gpointer address;
} Symbol;

GstGpuCudaFunctions gst_gpu_cuda;

static gboolean
find_symbol (GModule *module, const gchar *name, gpointer address, GError **error)
{
  if (g_module_symbol (module, name, address))
    return TRUE;
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
      "the NVIDIA driver lacks %s; this build needs one for CUDA %d", name, CUDA_VERSION / 1000);
  return FALSE;
}

static gboolean
find_symbols (GModule *module, const Symbol *symbols, gsize count, GError **error)
{
  for (gsize i = 0; i < count; i++) {
    if (!find_symbol (module, symbols[i].name, symbols[i].address, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_cuda_load (GError **error)
{
  GModule *module = g_module_open (DRIVER_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (!module) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "the NVIDIA driver is not installed (%s); install one for CUDA %d or later to use an "
        "NVIDIA GPU",
        g_module_error (), CUDA_VERSION / 1000);
    return FALSE;
  }
  g_module_make_resident (module);

#define SYMBOL(name) { G_STRINGIFY (name), &gst_gpu_cuda.name },
  static const Symbol needed[] = { GST_GPU_CUDA_FUNCTIONS (SYMBOL) };
  static const Symbol graphs[] = { GST_GPU_CUDA_GRAPH_FUNCTIONS (SYMBOL) };
#undef SYMBOL

  if (!find_symbols (module, needed, G_N_ELEMENTS (needed), error))
    return FALSE;
  gst_gpu_cuda.has_graphs = find_symbols (module, graphs, G_N_ELEMENTS (graphs), NULL);
  g_module_symbol (module, "cuFuncGetParamInfo", (gpointer *) &gst_gpu_cuda.get_parameter);
  if (!find_symbol (module, "cuEventElapsedTime", &gst_gpu_cuda.get_elapsed_time, error))
    return FALSE;

  CUresult result = gst_gpu_cuda.cuInit (0);
  if (gst_gpu_cuda_check (result, "cuInit", error))
    return TRUE;
  if (result == CUDA_ERROR_NOT_INITIALIZED)
    g_prefix_error (error, "if this process was forked from one that uses CUDA, use spawn: ");
  return FALSE;
}

static GstGpuError
classify (CUresult result)
{
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return GST_GPU_ERROR_NO_MEMORY;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return GST_GPU_ERROR_UNAVAILABLE;
    case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
    case CUDA_ERROR_NOT_FOUND:
      return GST_GPU_ERROR_INVALID;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return GST_GPU_ERROR_BUILD;
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
#if CUDA_VERSION >= 12080
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
#endif
      return GST_GPU_ERROR_DEVICE_LOST;
    default:
      return GST_GPU_ERROR_FAILED;
  }
}

const gchar *
gst_gpu_cuda_get_error_name (gint result)
{
  const char *name = NULL;

  /* An application may ask where there is no driver. */
  if (gst_gpu_cuda.cuGetErrorName)
    gst_gpu_cuda.cuGetErrorName (result, &name);
  return name;
}

gboolean
gst_gpu_cuda_check (gint result, const gchar *call, GError **error)
{
  const char *text = NULL;

  if (G_LIKELY (result == CUDA_SUCCESS))
    return TRUE;

  const gchar *name = gst_gpu_cuda_get_error_name (result);
  if (gst_gpu_cuda.cuGetErrorString)
    gst_gpu_cuda.cuGetErrorString (result, &text);
  g_set_error (error, GST_GPU_ERROR, classify (result), "%s failed with %s (%d): %s", call,
      name ? name : "an unknown error", result, text ? text : "no description");
  return FALSE;
}
