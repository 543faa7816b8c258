/* Chooses an element's context, and shares it through GstContext.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "kinds/kind.h"

#include <gst/gpu/gpu-element.h>

#define CONTEXT_FIELD "context"
/* The pipeline in which an element chose the context. There it ranks below the application's. */
#define PIPELINE_FIELD "pipeline"
/* In place of a context, from an element that has yet to open its device. */
#define BACKEND_FIELD "backend"
#define DEVICE_FIELD "device-id"

/* The next kind of memory from `*index` on whose elements can share a context on that back end. */
static const GstGpuMemoryKind *
next_sharing_kind (guint *index, GstGpuBackend backend)
{
  const GstGpuMemoryKind *kind;

  while ((kind = gst_gpu_memory_kind_get_nth ((*index)++))) {
    if (kind->context_type && gst_gpu_memory_kind_fits_backend (kind, backend))
      break;
  }
  return kind;
}

/* Only to be compared: it is not referenced. */
static gpointer
find_pipeline (GstElement *element)
{
  g_autoptr (GstObject) top = gst_object_ref (GST_OBJECT (element));

  for (GstObject *parent; (parent = gst_object_get_parent (top));) {
    gst_object_unref (top);
    top = parent;
  }
  return top;
}

static GstContext *
wrap (GstGpuContext *context, GstElement *chooser)
{
  GstContext *gst_context = gst_context_new (GST_GPU_CONTEXT_TYPE, !chooser);
  GstStructure *fields = gst_context_writable_structure (gst_context);

  gst_structure_set (fields, CONTEXT_FIELD, GST_TYPE_GPU_CONTEXT, context, NULL);
  if (chooser)
    gst_structure_set (fields, PIPELINE_FIELD, G_TYPE_POINTER, find_pipeline (chooser), NULL);
  return gst_context;
}

static gboolean
is_from_application (GstContext *gst_context, GstElement *element)
{
  gpointer pipeline = NULL;

  gst_structure_get (
      gst_context_get_structure (gst_context), PIPELINE_FIELD, G_TYPE_POINTER, &pipeline, NULL);
  return pipeline != find_pipeline (element);
}

/**
 * gst_gpu_context_to_gst_context:
 * @context: a context
 *
 * Wraps a context for gst_element_set_context(). Set on a pipeline before it leaves the NULL state,
 * it chooses the device of every element whose properties do not ask for another.
 *
 * Returns: (transfer full): a #GstContext of the type %GST_GPU_CONTEXT_TYPE
 */
GstContext *
gst_gpu_context_to_gst_context (GstGpuContext *context)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  return wrap (context, NULL);
}

/**
 * gst_gpu_context_from_gst_context:
 * @gst_context: any #GstContext
 *
 * Returns: (transfer full) (nullable): the context that it carries, or %NULL
 */
GstGpuContext *
gst_gpu_context_from_gst_context (GstContext *gst_context)
{
  GstGpuContext *context = NULL;

  g_return_val_if_fail (GST_IS_CONTEXT (gst_context), NULL);

  gst_structure_get (
      gst_context_get_structure (gst_context), CONTEXT_FIELD, GST_TYPE_GPU_CONTEXT, &context, NULL);
  return context;
}

/**
 * gst_gpu_element_answer_context_query:
 * @element: an element
 * @query: a context query
 * @context: (nullable): the element's context, if it has one yet
 * @backend: the back end that its properties ask for
 * @device_id: the device that they ask for, or -1
 *
 * Answers a query for %GST_GPU_CONTEXT_TYPE and, on CUDA, for NVIDIA's elements'
 * `gst.cuda.context`. Elements open from the sink upwards, so one that has no context yet tells
 * what it will ask for.
 *
 * Returns: whether it was answered
 */
gboolean
gst_gpu_element_answer_context_query (GstElement *element, GstQuery *query, GstGpuContext *context,
    GstGpuBackend backend, gint device_id)
{
  g_autoptr (GstContext) answer = NULL;
  const gchar *type;

  g_return_val_if_fail (GST_IS_ELEMENT (element), FALSE);

  if (!gst_query_parse_context_type (query, &type))
    return FALSE;

  gboolean ours = g_str_equal (type, GST_GPU_CONTEXT_TYPE);
  if (ours && context) {
    answer = wrap (context, element);
  } else if (ours && (backend != GST_GPU_BACKEND_AUTO || device_id >= 0)) {
    answer = gst_context_new (GST_GPU_CONTEXT_TYPE, FALSE);
    gst_structure_set (gst_context_writable_structure (answer), BACKEND_FIELD, G_TYPE_INT, backend,
        DEVICE_FIELD, G_TYPE_INT, device_id, NULL);
  } else if (context) {
    const GstGpuMemoryKind *kind;

    for (guint i = 0; !answer && (kind = next_sharing_kind (&i, context->device->backend));)
      answer = g_str_equal (type, kind->context_type) ? kind->export_context (context) : NULL;
  }

  if (answer)
    gst_query_set_context (query, answer);
  return answer != NULL;
}

static gboolean
ask_next_peer (GstElement *element, GstPad *pad, gpointer query)
{
  return !gst_pad_peer_query (pad, query);
}

static GstContext *
ask_neighbours (GstElement *element, const gchar *type)
{
  g_autoptr (GstQuery) query = gst_query_new_context (type);
  GstContext *answer = NULL;

  gst_element_foreach_src_pad (element, ask_next_peer, query);
  gst_query_parse_context (query, &answer);
  if (!answer) {
    gst_element_foreach_sink_pad (element, ask_next_peer, query);
    gst_query_parse_context (query, &answer);
  }
  return answer ? gst_context_ref (answer) : NULL;
}

/* A bin or the application answers, if at all, by setting the context before this returns. */
static GstContext *
ask_above (GstElement *element, const gchar *type)
{
  GstContext *answer = gst_element_get_context (element, type);

  if (answer)
    return answer;
  gst_element_post_message (element, gst_message_new_need_context (GST_OBJECT (element), type));
  return gst_element_get_context (element, type);
}

static void
publish (GstElement *element, GstContext *gst_context)
{
  if (gst_context)
    gst_element_post_message (
        element, gst_message_new_have_context (GST_OBJECT (element), gst_context));
}

static GstGpuContext *
take_if_suitable (GstContext *gst_context, GstGpuBackend backend, gint device_id)
{
  g_autoptr (GstGpuContext) context =
      gst_context ? gst_gpu_context_from_gst_context (gst_context) : NULL;

  if (!context || (backend != GST_GPU_BACKEND_AUTO && context->device->backend != backend) ||
      (device_id >= 0 && context->device->id != device_id))
    return NULL;
  return g_steal_pointer (&context);
}

/* Fills in what is still open from a neighbour's wish. If that device is missing, the neighbour
 * will say so itself. */
static void
follow_wish (GstContext *answer, GstGpuBackend *backend, gint *device_id)
{
  gint wished_backend, wished_id;

  if (!answer ||
      !gst_structure_get (gst_context_get_structure (answer), BACKEND_FIELD, G_TYPE_INT,
          &wished_backend, DEVICE_FIELD, G_TYPE_INT, &wished_id, NULL))
    return;
  if (wished_backend == GST_GPU_BACKEND_AUTO)
    wished_backend = (gint) *backend;
  if ((*backend != GST_GPU_BACKEND_AUTO && wished_backend != (gint) *backend) ||
      !gst_gpu_device_find (wished_backend, wished_id, NULL))
    return;
  *backend = wished_backend;
  if (*device_id < 0)
    *device_id = wished_id;
}

/* Joins other elements, such as NVIDIA's, in their context, or else opens the default one. */
static GstGpuContext *
open_device (GstElement *element, GstGpuDevice *device, gint device_id, GError **error)
{
  const GstGpuMemoryKind *kind;

  for (guint i = 0; (kind = next_sharing_kind (&i, device->backend));) {
    g_autoptr (GstContext) theirs = ask_neighbours (element, kind->context_type);

    if (!theirs)
      theirs = ask_above (element, kind->context_type);

    GstGpuContext *context = theirs ? kind->import_context (theirs, device_id) : NULL;
    if (context)
      return context;
  }
  return gst_gpu_context_get_default (device, error);
}

/* Publishing over a context that the bin has would replace it for every later element. */
static void
publish_if_first (GstElement *element, GstGpuContext *context, gboolean have_ours)
{
  const GstGpuMemoryKind *kind;

  if (!have_ours)
    publish (element, wrap (context, element));
  for (guint i = 0; (kind = next_sharing_kind (&i, context->device->backend));) {
    g_autoptr (GstContext) theirs = ask_above (element, kind->context_type);

    if (!theirs)
      publish (element, kind->export_context (context));
  }
}

/**
 * gst_gpu_element_find_context:
 * @element: an element that is going from NULL to READY
 * @backend: the back end that its properties ask for
 * @device_id: the device that they ask for, or -1
 * @error: each back end's reason, if there is no such device
 *
 * Chooses a context by the first of these that fits @backend and @device_id: the application's
 * #GstContext, the variable `GST_GPU_BACKEND`, a neighbour's context, discovery. It then tells the
 * pipeline, so that later elements share it.
 *
 * Returns: (transfer full): the context, or %NULL
 */
GstGpuContext *
gst_gpu_element_find_context (
    GstElement *element, GstGpuBackend backend, gint device_id, GError **error)
{
  g_return_val_if_fail (GST_IS_ELEMENT (element), NULL);

  g_autoptr (GstContext) above = ask_above (element, GST_GPU_CONTEXT_TYPE);
  GstGpuContext *context = above && is_from_application (above, element)
      ? take_if_suitable (above, backend, device_id)
      : NULL;

  if (!context) {
    if (backend == GST_GPU_BACKEND_AUTO && !gst_gpu_backend_read_environment (&backend, error))
      return NULL;

    g_autoptr (GstContext) beside = ask_neighbours (element, GST_GPU_CONTEXT_TYPE);
    follow_wish (beside, &backend, &device_id);
    if (!(context = take_if_suitable (beside, backend, device_id)))
      context = take_if_suitable (above, backend, device_id);
  }
  if (!context) {
    GstGpuDevice *device = gst_gpu_device_find (backend, device_id, error);

    if (!device || !(context = open_device (element, device, device_id, error)))
      return NULL;
  }

  GST_INFO_OBJECT (
      element, "using %" GST_PTR_FORMAT " on %s", context, context->device->description.name);
  publish_if_first (element, context, above != NULL);
  return context;
}
