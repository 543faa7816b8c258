/* Opens an element's model before the stream starts, and again when its properties change.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model-element.h"

#define MEMBER(name) GST_GPU_MEMBER (GstGpuModelElement, name)

G_DEFINE_ABSTRACT_TYPE (GstGpuModelElement, gst_gpu_model_element, GST_TYPE_ELEMENT)

/* Takes `model`, which may be NULL. */
static void
set_model (GstGpuModelElement *self, GstGpuModel *model)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstGpuModel) old = self->model;
  self->model = model;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
open_model (GstGpuModelElement *self, GError **error)
{
  if (!*self->location)
    return gst_gpu_refuse_property (error, "model must name an .onnx file, or a folder with one");

  GstGpuModel *model = gst_gpu_model_open (gst_gpu_worker_get_context (self->device.worker),
      self->location, self->runtime, self->provider, self->provider_options, error);
  if (!model)
    return FALSE;
  if (model != self->model && gst_gpu_model_get_warning (model))
    GST_ELEMENT_WARNING (
        self, RESOURCE, SETTINGS, ("%s", gst_gpu_model_get_warning (model)), (NULL));
  set_model (self, model);
  return TRUE;
}

static gboolean
apply (GstObject *owner, GError **error)
{
  GstGpuModelElement *self = GST_GPU_MODEL_ELEMENT (owner);
  GstGpuModelElementClass *klass = (GstGpuModelElementClass *) G_OBJECT_GET_CLASS (self);
  gconstpointer members[] = { &self->location, &self->runtime, &self->provider,
    &self->provider_options };
  gboolean changed = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    changed |= gst_gpu_properties_changed (&self->properties, members[i]);
  return (!changed || open_model (self, error)) && (!klass->apply || klass->apply (self, error));
}

gboolean
gst_gpu_model_element_update (GstGpuModelElement *element)
{
  GError *error = NULL;

  if (gst_gpu_reporter_has_failed (&element->device.reporter))
    return FALSE;
  if (gst_gpu_properties_update (&element->properties, apply, &error))
    return TRUE;
  gst_gpu_reporter_fail (&element->device.reporter, error);
  return FALSE;
}

/* An encoder opens before us, and would make a CUDA context in which the runtime cannot work. So it
 * is offered the primary one, unless the application has chosen. */
static gboolean
offer_primary_context (GstGpuModelElement *self, GstQuery *query)
{
  const gchar *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, "gst.cuda.context"))
    return FALSE;

  GST_OBJECT_LOCK (self);
  GstGpuBackend backend = self->device.backend;
  gint device_id = self->device.device_id;
  gboolean is_open = self->device.worker != NULL;
  GST_OBJECT_UNLOCK (self);

  g_autoptr (GstContext) chosen =
      gst_element_get_context (GST_ELEMENT (self), GST_GPU_CONTEXT_TYPE);
  if (is_open || chosen)
    return FALSE;

  GstGpuDevice *usual = backend == GST_GPU_BACKEND_AUTO ? gst_gpu_device_get_default (NULL) : NULL;
  GstGpuDevice *device =
      (usual ? gst_gpu_device_get_backend (usual) : backend) == GST_GPU_BACKEND_CUDA
      ? gst_gpu_device_find (GST_GPU_BACKEND_CUDA, device_id, NULL)
      : NULL;
  g_autoptr (GstGpuContext) context = device ? gst_gpu_context_get_default (device, NULL) : NULL;
  return context &&
      gst_gpu_element_answer_context_query (GST_ELEMENT (self), query, context, backend, device_id);
}

gboolean
gst_gpu_model_element_answer_query (GstGpuModelElement *element, GstQuery *query)
{
  return gst_gpu_element_device_answer_query (&element->device, query) ||
      offer_primary_context (element, query);
}

/* Loading takes seconds, which a live source's first frames could not wait. */
static gboolean
start (GstGpuModelElement *self)
{
  gst_gpu_reporter_reset (&self->device.reporter);
  gst_gpu_properties_reset (&self->properties);

  GST_OBJECT_LOCK (self);
  gboolean named = *self->location != '\0';
  GST_OBJECT_UNLOCK (self);
  return !named || gst_gpu_model_element_update (self);
}

static GstStateChangeReturn
gst_gpu_model_element_change_state (GstElement *element, GstStateChange transition)
{
  GstGpuModelElement *self = GST_GPU_MODEL_ELEMENT (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !start (self))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result = gst_gpu_element_device_change_state (
      &self->device, gst_gpu_model_element_parent_class, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_gpu_properties_reset (&self->properties);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    set_model (self, NULL);
  return result;
}

static GstPad *
add_pad (GstElement *element, const gchar *name)
{
  GstPad *pad = gst_pad_new_from_template (gst_element_get_pad_template (element, name), name);

  gst_element_add_pad (element, pad);
  return pad;
}

static void
gst_gpu_model_element_constructed (GObject *object)
{
  GstGpuModelElement *self = GST_GPU_MODEL_ELEMENT (object);

  G_OBJECT_CLASS (gst_gpu_model_element_parent_class)->constructed (object);
  self->sinkpad = add_pad (GST_ELEMENT (self), "sink");
  self->srcpad = add_pad (GST_ELEMENT (self), "src");
}

static void
gst_gpu_model_element_finalize (GObject *object)
{
  GstGpuModelElement *self = GST_GPU_MODEL_ELEMENT (object);

  g_clear_object (&self->model);
  gst_gpu_element_device_clear (&self->device);

  G_OBJECT_CLASS (gst_gpu_model_element_parent_class)->finalize (object);
}

static void
get_model_stats (gpointer element, GValue *value)
{
  GstGpuModel *model = ((GstGpuModelElement *) element)->model;

  g_value_take_boxed (value, model ? gst_gpu_model_get_stats (model) : NULL);
}

static void
gst_gpu_model_element_class_init (GstGpuModelElementClass *klass)
{
  const GstGpuProperty table[] = {
    { MEMBER (location),
        g_param_spec_string ("model", "Model",
            "An .onnx file, or a folder laid out as on the Hugging Face Hub", NULL,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (runtime),
        g_param_spec_string ("runtime", "Runtime",
            "The path of ONNX Runtime's library; else GST_GPU_ONNXRUNTIME names it, else it is the "
            "one that is installed",
            NULL, GST_GPU_PARAM_FLAGS) },
    { MEMBER (provider),
        g_param_spec_string ("provider", "Provider",
            "cpu, cuda or another of ONNX Runtime's execution providers; auto is CUDA on a CUDA "
            "device, else the CPU",
            "auto", GST_GPU_PARAM_FLAGS) },
    { MEMBER (provider_options),
        g_param_spec_boxed ("provider-options", "Provider options",
            "The provider's options; threads sets the CPU's threads, and a key with a dot goes to "
            "the session",
            GST_TYPE_STRUCTURE, GST_GPU_PARAM_FLAGS) },
    { .spec = g_param_spec_boxed ("model-stats", "Model statistics",
          "The provider in use, whether tensors stay on-device, and the runs, pictures and "
          "largest-batch of all the elements that share the model",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS),
        .get = get_model_stats },
  };

  G_OBJECT_CLASS (klass)->constructed = gst_gpu_model_element_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_model_element_finalize;
  gst_gpu_properties_class_init (klass, offsetof (GstGpuModelElement, properties));
  gst_gpu_element_device_install_properties (klass, offsetof (GstGpuModelElement, device));
  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
  GST_ELEMENT_CLASS (klass)->change_state = gst_gpu_model_element_change_state;
  gst_type_mark_as_plugin_api (GST_TYPE_GPU_MODEL_ELEMENT, 0);
}

static void
gst_gpu_model_element_init (GstGpuModelElement *self)
{
  gst_gpu_element_device_init (&self->device, GST_ELEMENT (self));
}
