/* ONNX Runtime's library, opened at run time, and the calls of its C API that we make.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "base/error.h"

/* The version of the function table, which is that of release 1.16. Later ones only add to it. */
#define GST_GPU_RUNTIME_API_VERSION 16

/* The environment variable that names the library. */
#define GST_GPU_RUNTIME_VARIABLE "GST_GPU_ONNXRUNTIME"

/* NULL for success. The runtime's other objects are plain pointers here. */
typedef struct GstGpuRuntimeStatus *GstGpuStatus;

typedef void (*GstGpuRuntimeLogger) (gpointer data, gint severity, const gchar *category,
    const gchar *id, const gchar *place, const gchar *message);
typedef const gchar *const *GstGpuNames;

/* Each call's place in the table, its result, our name for it, and its parameters. */
/* clang-format off */
#define GST_GPU_RUNTIME_CALLS(F) \
  F (1, gint, status_get_code, (GstGpuStatus)) \
  F (2, const gchar *, status_get_message, (GstGpuStatus)) \
  F (4, GstGpuStatus, env_new, (GstGpuRuntimeLogger, gpointer, gint, const gchar *, gpointer *)) \
  F (6, GstGpuStatus, env_disable_telemetry, (gpointer)) \
  F (7, GstGpuStatus, session_new, (gpointer, const gchar *, gpointer, gpointer *)) \
  F (9, GstGpuStatus, session_run, \
      (gpointer, gpointer, GstGpuNames, gpointer *, gsize, GstGpuNames, gsize, gpointer *)) \
  F (10, GstGpuStatus, options_new, (gpointer *)) \
  F (24, GstGpuStatus, options_set_threads, (gpointer, gint)) \
  F (30, GstGpuStatus, session_count_inputs, (gpointer, gsize *)) \
  F (31, GstGpuStatus, session_count_outputs, (gpointer, gsize *)) \
  F (33, GstGpuStatus, session_get_input_type, (gpointer, gsize, gpointer *)) \
  F (34, GstGpuStatus, session_get_output_type, (gpointer, gsize, gpointer *)) \
  F (36, GstGpuStatus, session_get_input_name, (gpointer, gsize, gpointer, gchar **)) \
  F (37, GstGpuStatus, session_get_output_name, (gpointer, gsize, gpointer, gchar **)) \
  F (39, GstGpuStatus, run_options_new, (gpointer *)) \
  F (49, GstGpuStatus, value_wrap, \
      (gpointer, gpointer, gsize, const gint64 *, gsize, gint, gpointer *)) \
  F (51, GstGpuStatus, value_get_data, (gpointer, gpointer *)) \
  F (55, GstGpuStatus, type_get_tensor, (gpointer, gpointer *)) \
  F (60, GstGpuStatus, tensor_get_item_type, (gpointer, gint *)) \
  F (61, GstGpuStatus, tensor_get_rank, (gpointer, gsize *)) \
  F (62, GstGpuStatus, tensor_get_shape, (gpointer, gint64 *, gsize)) \
  F (66, GstGpuStatus, value_get_type, (gpointer, gpointer *)) \
  F (68, GstGpuStatus, place_new, (const gchar *, gint, gint, gint, gpointer *)) \
  F (71, GstGpuStatus, place_get_name, (gpointer, const gchar **)) \
  F (76, GstGpuStatus, allocator_free, (gpointer, gpointer)) \
  F (78, GstGpuStatus, allocator_get_default, (gpointer *)) \
  F (93, void, status_free, (GstGpuStatus)) \
  F (94, void, place_free, (gpointer)) \
  F (95, void, session_free, (gpointer)) \
  F (96, void, value_free, (gpointer)) \
  F (97, void, run_options_free, (gpointer)) \
  F (98, void, type_free, (gpointer)) \
  F (100, void, options_free, (gpointer)) \
  F (111, GstGpuStatus, session_get_metadata, (gpointer, gpointer *)) \
  F (116, GstGpuStatus, metadata_look_up, (gpointer, gpointer, const gchar *, gchar **)) \
  F (118, void, metadata_free, (gpointer)) \
  F (125, GstGpuStatus, providers_list, (gchar ***, gint *)) \
  F (126, GstGpuStatus, providers_free, (gchar **, gint)) \
  F (130, GstGpuStatus, options_set, (gpointer, const gchar *, const gchar *)) \
  F (165, GstGpuStatus, run_options_set, (gpointer, const gchar *, const gchar *)) \
  F (170, GstGpuStatus, options_add_tensorrt, (gpointer, gpointer)) \
  F (171, GstGpuStatus, tensorrt_new, (gpointer *)) \
  F (172, GstGpuStatus, tensorrt_set, (gpointer, GstGpuNames, GstGpuNames, gsize)) \
  F (174, void, tensorrt_free, (gpointer)) \
  F (204, GstGpuStatus, options_add_cuda, (gpointer, gpointer)) \
  F (205, GstGpuStatus, cuda_new, (gpointer *)) \
  F (206, GstGpuStatus, cuda_set, (gpointer, GstGpuNames, GstGpuNames, gsize)) \
  F (208, void, cuda_free, (gpointer)) \
  F (216, GstGpuStatus, options_add_provider, \
      (gpointer, const gchar *, GstGpuNames, GstGpuNames, gsize)) \
  F (261, GstGpuStatus, tensorrt_set_pointer, (gpointer, const gchar *, gpointer)) \
  F (263, GstGpuStatus, cuda_set_pointer, (gpointer, const gchar *, gpointer))

/* These are NULL in a runtime that is older than their version. */
#define GST_GPU_RUNTIME_LATER_VERSION 23
#define GST_GPU_RUNTIME_LATER_CALLS(F) \
  F (380, GstGpuStatus, session_get_input_places, (gpointer, gpointer *, gsize)) \
  F (381, GstGpuStatus, session_get_output_places, (gpointer, gpointer *, gsize))
/* clang-format on */

/* Lives as long as the process, and may be used from any thread. */
typedef struct
{
  /* As it was given to the dynamic loader. */
  gchar *file;
  const gchar *version;
  gpointer env;
  gpointer allocator;

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define GST_GPU_DECLARE_CALL(place, result, name, parameters) result (*name) parameters;
  GST_GPU_RUNTIME_CALLS (GST_GPU_DECLARE_CALL)
  GST_GPU_RUNTIME_LATER_CALLS (GST_GPU_DECLARE_CALL)
#undef GST_GPU_DECLARE_CALL
} GstGpuRuntime;

/* `wanted` is the library or a folder that has it. NULL or empty leaves it to the environment. */
const GstGpuRuntime *gst_gpu_runtime_open (const gchar *wanted, GError **error);

/* Loads the CUDA libraries that pip has put beside the runtime, if there are any. */
void gst_gpu_runtime_load_cuda_libraries (const GstGpuRuntime *runtime);

/* Takes a call's status, and returns whether it succeeded. A model that cannot be parsed is
 * GST_GPU_ERROR_INVALID, and all else GST_GPU_ERROR_FAILED. */
gboolean gst_gpu_runtime_check (const GstGpuRuntime *runtime, GstGpuStatus status, GError **error);

#define GST_GPU_RUNTIME_CALL(runtime, error, name, ...) \
  gst_gpu_runtime_check (runtime, (runtime)->name (__VA_ARGS__), error)
