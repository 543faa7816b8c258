/* The one list of data types.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "number-type.h"

static const GstGpuNumberType types[] = {
  [GST_GPU_DATA_TYPE_FLOAT32] = { "float32", GST_GPU_NUMBER_KIND_FLOAT, 32 },
  [GST_GPU_DATA_TYPE_FLOAT16] = { "float16", GST_GPU_NUMBER_KIND_FLOAT, 16 },
  [GST_GPU_DATA_TYPE_UINT8] = { "uint8", GST_GPU_NUMBER_KIND_UINT, 8 },
  [GST_GPU_DATA_TYPE_INT8] = { "int8", GST_GPU_NUMBER_KIND_INT, 8 },
  [GST_GPU_DATA_TYPE_UINT16] = { "uint16", GST_GPU_NUMBER_KIND_UINT, 16 },
  /* No image has these. */
  { "int16", GST_GPU_NUMBER_KIND_INT, 16 },
  { "uint32", GST_GPU_NUMBER_KIND_UINT, 32 },
  { "int32", GST_GPU_NUMBER_KIND_INT, 32 },
  { "uint64", GST_GPU_NUMBER_KIND_UINT, 64 },
  { "int64", GST_GPU_NUMBER_KIND_INT, 64 },
  { "float8", GST_GPU_NUMBER_KIND_FLOAT, 8 },
  { "float64", GST_GPU_NUMBER_KIND_FLOAT, 64 },
};

const GstGpuNumberType *
gst_gpu_number_type_of (GstGpuDataType type)
{
  return &types[type];
}

const GstGpuNumberType *
gst_gpu_number_type_find (GstGpuNumberKind kind, guint bits)
{
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    if (types[i].kind == kind && types[i].bits == bits)
      return &types[i];
  }
  return NULL;
}

const GstGpuNumberType *
gst_gpu_number_type_from_name (const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    if (g_str_equal (types[i].name, name))
      return &types[i];
  }
  return NULL;
}

/**
 * gst_gpu_data_type_to_string:
 * @type: a data type
 *
 * Returns: its name in the `types` field of a tensor's caps
 */
const gchar *
gst_gpu_data_type_to_string (GstGpuDataType type)
{
  g_return_val_if_fail (type <= GST_GPU_DATA_TYPE_UINT16, NULL);

  return types[type].name;
}
