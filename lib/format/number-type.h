/* The types of the numbers in images and tensors.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-tensor-info.h>

typedef struct
{
  /* As caps spell it. */
  const gchar *name;
  GstGpuNumberKind kind;
  guint bits;
} GstGpuNumberType;

const GstGpuNumberType *gst_gpu_number_type_of (GstGpuDataType type);

/* Both return NULL if there is no such type. */
const GstGpuNumberType *gst_gpu_number_type_find (GstGpuNumberKind kind, guint bits);
const GstGpuNumberType *gst_gpu_number_type_from_name (const gchar *name);
