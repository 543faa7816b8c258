/* Works out the type, shape and strides of a tensor or a frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "view.h"

#include "base/error.h"
#include "format/number-type.h"
#include "memory/layout.h"

static gboolean
view_tensor (GstGpuView *view, const GstCaps *caps, GError **error)
{
  GstGpuTensorInfo tensor = { 0 };
  gsize stride = 1;

  if (!gst_gpu_tensor_read_single (&tensor, caps, error))
    return FALSE;

  view->kind = tensor.kind;
  view->item_size = tensor.bits / 8;
  view->n_dimensions = (gint) tensor.rank;
  view->size = tensor.size;
  for (guint d = tensor.rank; d-- > 0;) {
    view->shape[d] = tensor.shape[d];
    view->strides[d] = (gint64) stride;
    stride *= (gsize) tensor.shape[d];
  }
  return TRUE;
}

/* Gives the whole frame's layout, and the part of it that is the picture. */
static gboolean
read_frame (GstSample *sample, GstGpuImageInfo *info, GstVideoRectangle *part, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (!gst_gpu_image_info_from_caps (info, gst_sample_get_caps (sample), error) ||
      !gst_gpu_read_layout (buffer, info, error))
    return FALSE;
  if (!gst_gpu_image_info_is_addressable (info))
    return gst_gpu_refuse (
        error, "the frame's rows run backwards or do not start on whole samples");

  *part = (GstVideoRectangle){ 0, 0, info->width, info->height };
  if (!crop)
    return TRUE;
  if (crop->x >= (guint) part->w || crop->y >= (guint) part->h || !crop->width || !crop->height)
    return gst_gpu_refuse (error, "the buffer's crop meta shows nothing of the frame");
  *part = (GstVideoRectangle){ (gint) crop->x, (gint) crop->y,
    (gint) MIN (crop->width, part->w - crop->x), (gint) MIN (crop->height, part->h - crop->y) };
  return TRUE;
}

static void
add_dimension (GstGpuView *view, gint64 length, gsize byte_stride)
{
  view->shape[view->n_dimensions] = length;
  view->strides[view->n_dimensions++] = (gint64) (byte_stride / view->item_size);
  view->size += (length - 1) * byte_stride;
}

/* Whether the planes are alike and evenly spaced, so that they are one more dimension. */
static gboolean
planes_stack (const GstGpuImageInfo *info)
{
  const GstGpuComponent *chroma = &info->format->components[1];

  for (guint p = 1; p < info->format->n_planes; p++) {
    if (info->stride[p] != info->stride[0] || info->offset[p] <= info->offset[p - 1] ||
        info->offset[p] - info->offset[p - 1] != info->offset[1] - info->offset[0])
      return FALSE;
  }
  return info->format->n_planes > 2 && !chroma->sub_x && !chroma->sub_y;
}

static gboolean
view_frame (GstGpuView *view, GstSample *sample, gint plane, GError **error)
{
  GstGpuImageInfo info;
  GstVideoRectangle part = { 0 };

  if (!read_frame (sample, &info, &part, error))
    return FALSE;

  const GstGpuFormat *format = info.format;
  gboolean stacked = plane < 0 && format->n_planes > 1;
  if (format->packing)
    return gst_gpu_refuse (error,
        "the samples of %s are bit-packed or big-endian, and so no array; convert the frame first",
        format->name);
  if (plane >= format->n_planes)
    return gst_gpu_refuse (error, "%s has no plane %d", format->name, plane);
  if (stacked && !planes_stack (&info))
    return gst_gpu_refuse (error,
        "the %u planes of this %s frame are not one array; choose a plane", format->n_planes,
        format->name);

  /* A plane's first component is never subsampled more than its others. */
  const GstGpuComponent *first = format->components;
  plane = MAX (plane, 0);
  while (first->plane != plane)
    first++;

  gint x = part.x >> first->sub_x, y = part.y >> first->sub_y;
  view->kind = gst_gpu_number_type_of (format->type)->kind;
  view->size = view->item_size = gst_gpu_format_get_sample_size (format);
  view->offset = info.offset[plane] + (gsize) y * info.stride[plane] + (gsize) x * first->step;
  if (stacked)
    add_dimension (view, format->n_planes, info.offset[1] - info.offset[0]);
  add_dimension (view, GST_VIDEO_SUB_SCALE (first->sub_y, part.y + part.h) - y, info.stride[plane]);
  add_dimension (view, GST_VIDEO_SUB_SCALE (first->sub_x, part.x + part.w) - x, first->step);
  if (first->step > view->item_size)
    add_dimension (view, first->step / view->item_size, view->item_size);
  return TRUE;
}

gboolean
gst_gpu_view_init (GstGpuView *view, GstSample *sample, gint plane, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstCaps *caps = gst_sample_get_caps (sample);

  *view = (GstGpuView){ 0 };
  if (!buffer || gst_buffer_n_memory (buffer) == 0 || !caps || !gst_caps_is_fixed (caps))
    return gst_gpu_refuse (error, "the sample needs fixed caps and a buffer that is not empty");

  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  if (!gst_structure_has_name (structure, GST_GPU_TENSOR_MEDIA_TYPE))
    return view_frame (view, sample, plane, error);
  if (plane > 0)
    return gst_gpu_refuse (error, "a tensor has no plane %d", plane);
  if (!view_tensor (view, caps, error))
    return FALSE;
  if (view->size > gst_buffer_get_size (buffer))
    return gst_gpu_refuse (error,
        "the buffer is too short: its size is %" G_GSIZE_FORMAT
        " bytes, and its caps need %" G_GSIZE_FORMAT,
        gst_buffer_get_size (buffer), view->size);
  return TRUE;
}
