/* Maps the frames, runs the transform for each tensor, and describes its slots.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "packer.h"

#include "common/crop-meta.h"

/* This many tensors share one upload of a frame, and are in memory at once. */
#define TENSORS_AT_ONCE 4
/* With more objects, a frame's are folded, or each slot would walk or copy them all. Detectors
 * usually stop at this many. */
#define MOST_UNFOLDED_OBJECTS 300

typedef struct
{
  const GstGpuBatchFrame *frame;
  /* An object's box, which is not yet clipped. */
  gboolean is_object;
  GstVideoRectangle box;
  gint object_id;
  gboolean is_folded;
} Piece;

/* The frame that was mapped last, which is the next piece's too if that is another of its objects.
 */
typedef struct
{
  const GstGpuBatchFrame *frame;
  GstGpuImage *image;
  GstVideoRectangle visible;
  /* A slot that would show the frame as it is. */
  GstGpuBatchSlot plain;
} Source;

void
gst_gpu_packer_start (GstGpuPacker *packer)
{
  packer->transforms = g_ptr_array_new_with_free_func (g_object_unref);
  packer->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  packer->inputs = g_array_new (FALSE, FALSE, sizeof (GstGpuTransformInput));
  packer->directions = g_array_new (FALSE, FALSE, sizeof (GstVideoOrientationMethod));
  packer->slots = g_array_new (FALSE, FALSE, sizeof (GstGpuBatchSlot));
}

void
gst_gpu_packer_stop (GstGpuPacker *packer)
{
  g_clear_pointer (&packer->transforms, g_ptr_array_unref);
  g_clear_pointer (&packer->directions, g_array_unref);
  g_clear_pointer (&packer->pieces, g_array_unref);
  g_clear_pointer (&packer->inputs, g_array_unref);
  g_clear_pointer (&packer->slots, g_array_unref);
  gst_clear_object (&packer->pool);
  gst_gpu_keeper_clear (&packer->keeper);
}

void
gst_gpu_packer_begin (GstGpuPacker *packer, GArray *frames, const GstGpuSelection *selection)
{
  gboolean shows = FALSE;

  packer->packed = 0;
  g_array_set_size (packer->pieces, 0);
  for (guint i = 0; i < frames->len; i++) {
    GstGpuBatchFrame *frame = &g_array_index (frames, GstGpuBatchFrame, i);
    Piece piece = { frame, .object_id = -1 };
    g_autoptr (GArray) objects = selection && piece.frame->buffer
        ? gst_gpu_selection_get_objects (selection, piece.frame->buffer, NULL)
        : NULL;

    if (objects && objects->len > MOST_UNFOLDED_OBJECTS) {
      g_autoptr (GstBuffer) original = frame->buffer;

      frame->buffer = gst_gpu_buffer_fold_objects (original);
    }
    shows |= piece.frame->buffer != NULL;
    if (!selection)
      g_array_append_val (packer->pieces, piece);
    for (guint k = 0; objects && k < objects->len; k++) {
      const GstGpuObject *object = &g_array_index (objects, GstGpuObject, k);

      piece = (Piece){ piece.frame, TRUE, { object->x, object->y, object->width, object->height },
        object->id, objects->len > MOST_UNFOLDED_OBJECTS };
      g_array_append_val (packer->pieces, piece);
    }
  }
  if (!shows)
    g_array_set_size (packer->pieces, 0);
}

static void
describe_frame (Source *source)
{
  const GstGpuImageInfo *info = gst_gpu_image_get_info (source->image);
  GstGpuGeometry unmoved = { .source_width = info->width,
    .source_height = info->height,
    .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };

  gst_gpu_batch_slot_init (&source->plain);
  gst_gpu_batch_slot_set_frame (&source->plain, source->frame->buffer, &unmoved);
}

/* What gst_gpu_batch_slot_set_frame() does, without a search of the frame's metas for each slot. */
static void
set_frame (GstGpuBatchSlot *slot, const Source *source, const GstGpuGeometry *geometry)
{
  const gdouble *before = source->plain.matrix;

  *slot = source->plain;
  for (gint i = 0; i < 9; i++) {
    const gdouble *row = &geometry->matrix[i - i % 3];

    slot->matrix[i] =
        row[0] * before[i % 3] + row[1] * before[3 + i % 3] + row[2] * before[6 + i % 3];
  }
}

static gboolean
map_source (GstGpuPacker *self, Source *source, const GstGpuBatchFrame *frame, GError **error)
{
  if (source->frame == frame)
    return TRUE;

  source->frame = frame;
  gst_gpu_keeper_release (&self->keeper);
  if (!frame->pad->caps)
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "a frame came without caps");
  else if ((source->image = gst_gpu_element_device_map_input (self->device, frame->buffer,
                &frame->pad->info, GST_MAP_READ | GST_GPU_MAP_MORE, error)) &&
      gst_gpu_get_visible_part (
          frame->buffer, gst_gpu_image_get_info (source->image), &source->visible, error) &&
      gst_gpu_settings_apply_crop (self->settings, &source->visible, error)) {
    describe_frame (source);
    return TRUE;
  }
  g_prefix_error (error, "%s: ", GST_OBJECT_NAME (frame->pad));
  return FALSE;
}

static GstVideoOrientationMethod
get_direction (const GstGpuPacker *self, const GstGpuBatchPad *pad)
{
  return gst_gpu_settings_follow_tags (self->settings)
      ? gst_gpu_orientation_get (&pad->orientation)
      : (GstVideoOrientationMethod) self->settings->direction.value;
}

static gboolean
keep_frame (GstGpuPacker *self, const GstGpuBatchFrame *frame, GstGpuImage *image, GError **error)
{
  g_autoptr (GstSample) sample =
      gst_sample_new (frame->buffer, frame->pad->caps, &frame->segment, NULL);

  return gst_gpu_keeper_take (&self->keeper, self->device->worker, sample, image,
      gst_gpu_settings_follow_tags (self->settings) ? get_direction (self, frame->pad)
                                                    : GST_VIDEO_ORIENTATION_IDENTITY,
      error);
}

/* Describes the tensor's next slot, and gives the tensor what it inherits from that frame. */
static gboolean
describe_slot (GstGpuPacker *self, GstBuffer *tensor, const Piece *piece, const Source *source,
    const GstGpuTransformInput *input, GstGpuBatchSlot *slot, GError **error)
{
  const GstGpuBatchFrame *frame = piece->frame;
  GstGpuGeometry geometry;

  self->options.direction = get_direction (self, frame->pad);
  if (!gst_gpu_transform_options_get_geometry (&self->options,
          gst_gpu_image_get_info (input->image), &input->crop, &self->out_info, &geometry, error))
    return FALSE;
  set_frame (slot, source, &geometry);
  slot->object_id = piece->object_id;

  /* Among several slots, nothing could tell which of them a frame's metas belong to. */
  if (self->out_info.batch == 1) {
    g_autoptr (GstBuffer) shown = piece->is_folded
        ? gst_gpu_buffer_unfold_object (frame->buffer, piece->object_id)
        : gst_buffer_ref (frame->buffer);

    gst_gpu_buffer_move_metas (tensor, shown, &geometry);
  }
  if (self->settings->keep_frames) {
    if (!self->keeper.frame && !keep_frame (self, frame, input->image, error))
      return FALSE;
    gst_gpu_keeper_attach (&self->keeper, tensor, self->inputs->len, &geometry);
  }

  if (GST_BUFFER_IS_DISCONT (frame->buffer))
    GST_BUFFER_FLAG_SET (tensor, GST_BUFFER_FLAG_DISCONT);
  if (frame->start < GST_BUFFER_PTS (tensor)) {
    GST_BUFFER_PTS (tensor) = frame->start;
    GST_BUFFER_DURATION (tensor) =
        GST_CLOCK_TIME_IS_VALID (frame->end) ? frame->end - frame->start : GST_CLOCK_TIME_NONE;
  }
  return TRUE;
}

/* Fills the slots from the next pieces. An object that is wholly out of view gets none. */
static gboolean
choose_inputs (GstGpuPacker *self, GstBuffer *tensor, Source *source, GError **error)
{
  g_array_set_size (self->inputs, 0);
  g_array_set_size (self->directions, 0);
  g_array_set_size (self->slots, self->out_info.batch);
  for (guint i = 0; i < self->slots->len; i++)
    gst_gpu_batch_slot_init (&g_array_index (self->slots, GstGpuBatchSlot, i));

  while (self->packed < self->pieces->len && self->inputs->len < self->slots->len) {
    const Piece *piece = &g_array_index (self->pieces, Piece, self->packed++);
    GstGpuBatchSlot *slot = &g_array_index (self->slots, GstGpuBatchSlot, self->inputs->len);
    GstVideoOrientationMethod direction = get_direction (self, piece->frame->pad);
    GstGpuTransformInput input = { 0 };

    if (piece->frame->buffer) {
      if (!map_source (self, source, piece->frame, error))
        return FALSE;
      input = (GstGpuTransformInput){ source->image, source->visible };
      if (piece->is_object && !gst_gpu_clip_to_part (&input.crop, &piece->box))
        continue;
      if (!describe_slot (self, tensor, piece, source, &input, slot, error))
        return FALSE;
    }
    slot->pad = piece->frame->pad->input.number;
    g_array_append_val (self->inputs, input);
    g_array_append_val (self->directions, direction);
  }
  return TRUE;
}

/* Fills the slots from `first` up to `end` and, after the last input, the spare ones too. */
static gboolean
fill_run (GstGpuPacker *self, GstBuffer *tensor, guint run, guint first, guint end, GError **error)
{
  GstGpuWorker *worker = self->device->worker;
  GstGpuImageInfo info = self->out_info;

  self->options.direction = g_array_index (self->directions, GstVideoOrientationMethod, first);
  info.batch = (gint) ((end < self->inputs->len ? end : self->slots->len) - first);
  for (guint p = 0; p < gst_gpu_format_get_n_planes (info.format); p++)
    info.offset[p] += first * info.size;
  if (run == self->transforms->len)
    g_ptr_array_add (self->transforms, gst_gpu_transform_new (gst_gpu_worker_get_stream (worker)));

  GstGpuImage *image = gst_gpu_worker_map (worker, tensor, &info, GST_MAP_WRITE, error);
  return image &&
      gst_gpu_transform_run (self->transforms->pdata[run], &self->options,
          &g_array_index (self->inputs, GstGpuTransformInput, first), end - first, image, error);
}

/* A transform has one direction, so only orientation tags that differ make more than one run. */
static gboolean
fill_tensor (GstGpuPacker *self, GstBuffer *tensor, GError **error)
{
  const GstVideoOrientationMethod *directions = (gpointer) self->directions->data;
  guint runs = 0, first = 0;

  gst_gpu_buffer_set_batch_slots (
      tensor, (const GstGpuBatchSlot *) self->slots->data, self->slots->len);
  /* It stays on the buffer in the pool, since the next batch changes little of it. */
  GST_META_FLAG_SET (
      gst_buffer_get_meta (tensor, gst_gpu_batch_meta_get_info ()->api), GST_META_FLAG_POOLED);

  for (guint end = 1; end <= self->inputs->len; end++) {
    if (end < self->inputs->len && directions[end] == directions[first])
      continue;
    if (!fill_run (self, tensor, runs++, first, end, error))
      return FALSE;
    first = end;
  }
  return TRUE;
}

GstFlowReturn
gst_gpu_packer_pack (GstGpuPacker *packer, GQueue *tensors)
{
  GstFlowReturn flow = GST_FLOW_OK;
  GError *error = NULL;
  Source source = { 0 };
  GstBuffer *tensor;

  if (packer->packed == packer->pieces->len)
    return GST_FLOW_OK;

  while (!error && packer->packed < packer->pieces->len && tensors->length < TENSORS_AT_ONCE &&
      (flow = gst_buffer_pool_acquire_buffer (packer->pool, &tensor, NULL)) == GST_FLOW_OK) {
    if (choose_inputs (packer, tensor, &source, &error) && packer->inputs->len > 0) {
      g_queue_push_tail (tensors, tensor);
      fill_tensor (packer, tensor, &error);
    } else {
      gst_buffer_unref (tensor);
    }
  }

  gst_gpu_keeper_release (&packer->keeper);
  gst_gpu_worker_submit (packer->device->worker, error ? NULL : &error);
  return error || flow == GST_FLOW_ERROR ? gst_gpu_reporter_fail (&packer->device->reporter, error)
                                         : flow;
}
