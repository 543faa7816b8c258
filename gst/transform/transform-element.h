/* The base of gpuconvert, gpuresize and gpunormalize, which are views of one transform.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/converter.h"
#include "orientation.h"
#include "settings.h"

#define GST_TYPE_GPU_SCALER (gst_gpu_scaler_get_type ())
#define GST_GPU_SCALER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_GPU_SCALER, GstGpuScaler)
#define GST_GPU_SCALER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_GPU_SCALER, GstGpuScalerClass)
#define GST_GPU_SCALER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_GPU_SCALER, GstGpuScalerClass)

typedef struct
{
  GstGpuConverter parent;

  /* Under the object lock. */
  GstGpuSettings properties;
  /* What the current frame and caps go by. The streaming thread writes these under the lock. */
  gboolean streaming;
  GstGpuSettings settings;

  /* The streaming thread's. */
  GstGpuOrientation orientation;
  GstGpuTransformOptions options;
  gboolean output_checked;
} GstGpuScaler;

typedef struct
{
  GstGpuConverterClass parent_class;

  /* Whether `fit=auto` heeds `add-borders`; otherwise it stretches. */
  gboolean adds_borders;
} GstGpuScalerClass;

GType gst_gpu_scaler_get_type (void);

/* A subclass that installs the settings' properties uses these as its accessors. */
void gst_gpu_scaler_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec);
void gst_gpu_scaler_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec);

/* The settings that caps should follow, from any thread. */
GstGpuSettings gst_gpu_scaler_get_settings (GstGpuScaler *scaler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuScaler, gst_object_unref)
