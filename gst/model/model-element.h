/* The base of the elements that run a model.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/device.h"

#define GST_TYPE_GPU_MODEL_ELEMENT (gst_gpu_model_element_get_type ())
#define GST_GPU_MODEL_ELEMENT(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_GPU_MODEL_ELEMENT, GstGpuModelElement)

/* Looks after the properties, the device and the model. A subclass has the templates `sink` and
 * `src`, and gives the pads their functions. */
typedef struct
{
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;
  GstGpuProperties properties;
  GstGpuElementDevice device;

  const gchar *location;
  const gchar *runtime;
  const gchar *provider;
  const GstStructure *provider_options;

  /* The streaming thread changes it, under the object lock. It stays until NULL, so that a restart
   * loads nothing. */
  GstGpuModel *model;
} GstGpuModelElement;

typedef struct
{
  GstElementClass parent_class;

  /* As a filter's, once the model is open. May be NULL. */
  gboolean (*apply) (GstGpuModelElement *element, GError **error);
} GstGpuModelElementClass;

GType gst_gpu_model_element_get_type (void);

/* Call this before each frame. It opens the model and applies what has changed, or posts why not.
 */
gboolean gst_gpu_model_element_update (GstGpuModelElement *element);

/* Answers the queries that need nothing but the device. */
gboolean gst_gpu_model_element_answer_query (GstGpuModelElement *element, GstQuery *query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuModelElement, gst_object_unref)
