/* Runs a subclass's draw list on each frame, in place where that is safe.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "drawer.h"

#include "common/caps.h"
#include "common/class-check.h"
#include "common/crop-meta.h"

G_DEFINE_ABSTRACT_TYPE (GstGpuDrawer, gst_gpu_drawer, GST_TYPE_GPU_FILTER)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_gpu_drawer_parent_class)

void
gst_gpu_drawer_install_properties (
    gpointer klass, gsize offset, const GstGpuProperty *table, gsize n_rows, gboolean reads_objects)
{
  /* The store does not need this flag, but programs can see it. */
  for (gsize i = 0; i < n_rows; i++)
    table[i].spec->flags |= G_PARAM_CONSTRUCT;
  gst_gpu_properties_install (klass, offset, table, n_rows);
  if (reads_objects)
    gst_gpu_selection_install_properties (klass, offsetof (GstGpuDrawer, selection));
}

static void
gst_gpu_drawer_finalize (GObject *object)
{
  g_weak_ref_clear (&GST_GPU_DRAWER (object)->pool);

  G_OBJECT_CLASS (gst_gpu_drawer_parent_class)->finalize (object);
}

static gboolean
gst_gpu_drawer_start (GstBaseTransform *base)
{
  GstGpuDrawer *self = GST_GPU_DRAWER (base);
  GstGpuStream *stream = gst_gpu_worker_get_stream (GST_GPU_FILTER (self)->device.worker);

  self->list = gst_gpu_draw_list_new (stream);
  self->first_stream = stream;
  return PARENT_CLASS->start (base);
}

static gboolean
gst_gpu_drawer_stop (GstBaseTransform *base)
{
  GstGpuDrawer *self = GST_GPU_DRAWER (base);

  g_clear_object (&self->list);
  g_clear_object (&self->croppers[0]);
  g_clear_object (&self->croppers[1]);
  return TRUE;
}

static gboolean
gst_gpu_drawer_sink_event (GstBaseTransform *base, GstEvent *event)
{
  gst_gpu_class_check_handle_event (base->sinkpad, event);
  return PARENT_CLASS->sink_event (base, event);
}

static gboolean
gst_gpu_drawer_decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  gboolean decided = PARENT_CLASS->decide_allocation (base, query);
  GstCaps *caps;

  /* CUDAMemory carries its own layout. */
  gst_query_parse_allocation (query, &caps, NULL);
  GST_GPU_FILTER (base)->peer_takes_strides |= caps && gst_gpu_caps_get_memory_kind (caps);
  return decided;
}

/* Upstream's buffers may go on downstream, so upstream must allow for those held there. */
static gboolean
gst_gpu_drawer_propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint size, own, downstream, max;

  if (!PARENT_CLASS->propose_allocation (base, decided, query))
    return FALSE;
  if (decided && gst_query_get_n_allocation_pools (decided) > 0 &&
      gst_query_get_n_allocation_pools (query) > 0) {
    gst_query_parse_nth_allocation_pool (decided, 0, NULL, NULL, &downstream, NULL);
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &own, &max);
    gst_query_set_nth_allocation_pool (query, 0, pool, size, MAX (own, downstream), max);
  }
  return TRUE;
}

static gboolean
compose (GstGpuDrawer *self, GstBuffer *buffer, GError **error)
{
  const GstGpuImageInfo *info = &GST_GPU_FILTER (self)->in_info;

  gst_gpu_draw_list_begin (self->list, info->width, info->height);
  return GST_GPU_DRAWER_GET_CLASS (self)->compose (self, buffer, error);
}

/* A consumer that keeps frames would run such a pool dry. */
static gboolean
is_from_bounded_pool (GstGpuDrawer *self, GstBuffer *buffer)
{
  if (!buffer->pool)
    return FALSE;

  g_autoptr (GstBufferPool) known = g_weak_ref_get (&self->pool);
  if (known != buffer->pool) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
    guint max = 0;

    gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &max);
    self->pool_is_bounded = max > 0;
    g_weak_ref_set (&self->pool, buffer->pool);
  }
  return self->pool_is_bounded;
}

static void
switch_stream (GstGpuDrawer *self, GstBuffer *output)
{
  gst_gpu_draw_list_switch_stream (
      self->list, gst_gpu_worker_switch_stream (self->parent.device.worker, output));
}

static GstGpuTransform *
get_cropper (GstGpuDrawer *self)
{
  GstGpuStream *stream = gst_gpu_worker_get_stream (self->parent.device.worker);
  GstGpuTransform **cropper = &self->croppers[stream != self->first_stream];

  if (!*cropper)
    *cropper = gst_gpu_transform_new (stream);
  return *cropper;
}

/* Returns NULL unless the device can write the buffer's own memory, and nobody else sees it. */
static GstGpuImage *
map_in_place (GstGpuDrawer *self, GstBuffer *buffer)
{
  GstGpuFilter *filter = GST_GPU_FILTER (self);
  GstGpuWorker *worker = filter->device.worker;

  if (!gst_buffer_is_writable (buffer) || !gst_gpu_worker_can_reach (worker, buffer) ||
      !gst_buffer_is_all_memory_writable (buffer) ||
      GST_MEMORY_IS_READONLY (gst_buffer_peek_memory (buffer, 0)) ||
      is_from_bounded_pool (self, buffer))
    return NULL;
  switch_stream (self, buffer);
  /* A layout that cannot be written may still be copied, and if not, that reports the cause. */
  return gst_gpu_worker_map (worker, buffer, &filter->in_info, GST_MAP_READWRITE, NULL);
}

static gboolean
has_consumed_meta (GstGpuDrawer *self, GstBuffer *buffer)
{
  GType api = GST_GPU_DRAWER_GET_CLASS (self)->consumed_meta;

  return api && gst_buffer_get_meta (buffer, api);
}

static GstFlowReturn
gst_gpu_drawer_prepare_output_buffer (GstBaseTransform *base, GstBuffer *input, GstBuffer **output)
{
  GstGpuDrawer *self = GST_GPU_DRAWER (base);
  GstGpuFilter *filter = GST_GPU_FILTER (base);
  gboolean cropped = gst_buffer_get_video_crop_meta (input) != NULL;
  GError *error = NULL;

  self->in_place = NULL;
  self->needs_copy = FALSE;
  if (!cropped && !compose (self, input, &error))
    return gst_gpu_reporter_fail (&filter->device.reporter, error);

  if (!cropped && filter->same_memory && gst_gpu_filter_peer_takes_layout (filter, input) &&
      (gst_gpu_draw_list_is_empty (self->list) || (self->in_place = map_in_place (self, input)))) {
    *output = gst_buffer_is_writable (input) || !has_consumed_meta (self, input)
        ? input
        : gst_buffer_copy (input);
    return GST_FLOW_OK;
  }
  self->needs_copy = TRUE;
  return PARENT_CLASS->prepare_output_buffer (base, input, output);
}

/* Positions count from the visible part's corner, so the list is made once the metas have moved. */
static gboolean
copy_visible_part (GstGpuDrawer *self, GstBuffer *input, GstGpuImage *in, GstBuffer *output,
    GstGpuImage *out, GError **error)
{
  GstGpuGeometry geometry;

  if (!gst_gpu_copy_visible_part (get_cropper (self), input, in, out, &geometry, error))
    return FALSE;
  gst_gpu_filter_update_field_flag (GST_GPU_FILTER (self), output, &geometry);
  gst_gpu_buffer_renew_metas (output, input, &geometry);
  return compose (self, output, error);
}

static GstGpuImage *
copy_frame (GstGpuDrawer *self, GstBuffer *input, GstBuffer *output, GError **error)
{
  GstGpuFilter *filter = GST_GPU_FILTER (self);
  GstGpuWorker *worker = filter->device.worker;

  switch_stream (self, output);
  filter->out_info.interleaved = filter->in_info.interleaved;
  GstGpuImage *in = gst_gpu_element_device_map_input (
      &filter->device, input, &filter->in_info, GST_MAP_READ, error);
  GstGpuImage *out =
      in ? gst_gpu_worker_map (worker, output, &filter->out_info, GST_MAP_WRITE, error) : NULL;
  if (!out)
    return NULL;
  if (gst_buffer_get_video_crop_meta (input))
    return copy_visible_part (self, input, in, output, out, error) ? out : NULL;

  gst_gpu_buffer_renew_metas (output, input, NULL);
  return gst_gpu_image_copy (in, out, gst_gpu_worker_get_stream (worker), error) ? out : NULL;
}

static gboolean
drop_meta (GstBuffer *buffer, GstMeta **meta, gpointer klass)
{
  if ((*meta)->info->api == ((GstGpuDrawerClass *) klass)->consumed_meta &&
      !GST_META_FLAG_IS_SET (*meta, GST_META_FLAG_LOCKED))
    *meta = NULL;
  return TRUE;
}

static GstFlowReturn
gst_gpu_drawer_transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  GstGpuDrawer *self = GST_GPU_DRAWER (base);
  GError *error = NULL;
  GstGpuImage *image = self->needs_copy ? copy_frame (self, input, output, &error) : self->in_place;

  if (image)
    gst_gpu_draw_list_run (self->list, image, &error);
  if (has_consumed_meta (self, output))
    gst_buffer_foreach_meta (output, drop_meta, GST_GPU_DRAWER_GET_CLASS (self));
  return image || error ? gst_gpu_filter_submit (GST_GPU_FILTER (self), error) : GST_FLOW_OK;
}

static void
gst_gpu_drawer_class_init (GstGpuDrawerClass *klass)
{
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_drawer_finalize;

  gst_gpu_add_pad_template (GST_ELEMENT_CLASS (klass), "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      gst_gpu_caps_new_template (FALSE));
  gst_gpu_add_pad_template (GST_ELEMENT_CLASS (klass), "src", GST_PAD_SRC, GST_PAD_ALWAYS,
      gst_gpu_caps_new_template (FALSE));

  base_class->start = gst_gpu_drawer_start;
  base_class->stop = gst_gpu_drawer_stop;
  base_class->sink_event = gst_gpu_drawer_sink_event;
  base_class->decide_allocation = gst_gpu_drawer_decide_allocation;
  base_class->propose_allocation = gst_gpu_drawer_propose_allocation;
  base_class->prepare_output_buffer = gst_gpu_drawer_prepare_output_buffer;
  base_class->transform = gst_gpu_drawer_transform;

  gst_type_mark_as_plugin_api (GST_TYPE_GPU_DRAWER, 0);
}

static void
gst_gpu_drawer_init (GstGpuDrawer *self)
{
  g_weak_ref_init (&self->pool, NULL);
}
