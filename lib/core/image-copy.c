/* Copies images: on the device, to and from the host, and to and from OpenCL's 2D images.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "image.h"

#include "kernels/copy-params.h"
#include "program.h"

extern const GstGpuProgramSource gst_gpu_program_copy;

/* One side of a copy: an image in a block or, with no block, in host memory. */
typedef struct
{
  const GstGpuImageInfo *info;
  const GstGpuBlock *block;
  guint8 *host;
} Side;

static Side
on_device (GstGpuImage *image)
{
  return (Side){ &image->info, &image->allocation->block };
}

static GstGpuRows
get_rows (const Side *side, gint slot, guint plane)
{
  gsize offset = slot * side->info->size + side->info->offset[plane];

  if (side->block)
    return (GstGpuRows){ side->block, NULL, offset, side->info->stride[plane] };
  return (GstGpuRows){ NULL, side->host + offset, 0, side->info->stride[plane] };
}

/* A kernel copies all planes at once, and the kernel after it starts sooner than after a driver's
 * copy. That is not worth building it from source. */
static gboolean
plan_kernel (GstGpuContext *context, const Side *to, const Side *from, GpuCopy *params)
{
  const GstGpuImageInfo *in = from->info, *out = to->info;
  gsize bits = 0;

  if (!to->block || !from->block || in->batch > 1 ||
      (context->driver->builds_source && gst_gpu_get_forced_kernels () != GST_GPU_FORCE_GPU))
    return FALSE;

  for (guint p = 0; p < in->format->n_planes; p++) {
    gsize row_size, rows;

    gst_gpu_format_get_plane_size (in->format, p, in->width, in->height, &row_size, &rows);
    params->planes[p] = (GpuCopyPlane){ (gpu_long) out->offset[p], (gpu_long) in->offset[p],
      out->stride[p], in->stride[p], (gint) row_size, (gint) rows };
    bits |= out->offset[p] | in->offset[p] | out->stride[p] | in->stride[p];
  }
  if (context->driver->handles_are_addresses)
    bits |= GPOINTER_TO_SIZE (to->block->handle) | GPOINTER_TO_SIZE (from->block->handle);
  return bits % GPU_COPY_CHUNK == 0;
}

static gboolean
launch_kernel (
    GstGpuStream *stream, const Side *to, const Side *from, const GpuCopy *params, GError **error)
{
  const guint n_planes = from->info->format->n_planes;
  gint widest = 0;

  for (guint p = 0; p < n_planes; p++)
    widest = MAX (widest, params->planes[p].row_size);

  GstGpuArg args[] = { GST_GPU_ARG (to->block->handle), GST_GPU_ARG (from->block->handle),
    GST_GPU_ARG (*params) };
  GstGpuLaunch launch = {
    .groups = { gst_gpu_count_groups (widest, GPU_COPY_WIDTH * GPU_COPY_CHUNK),
        gst_gpu_count_groups (from->info->height, GPU_COPY_HEIGHT * GPU_COPY_ROWS), n_planes },
    .group_size = { GPU_COPY_WIDTH, GPU_COPY_HEIGHT, 1 },
    .args = args,
    .n_args = G_N_ELEMENTS (args),
  };
  gpointer kernel =
      gst_gpu_context_get_kernel (stream->context, &gst_gpu_program_copy, "copy", error);
  /* The statistics count no copy as a launch. */
  return kernel && gst_gpu_stream_queue_kernel (stream, kernel, &launch, error);
}

static gboolean
copy_planes (GstGpuContext *context, Side to, Side from, GstGpuStream *given, GError **error)
{
  const GstGpuImageInfo *in = from.info, *out = to.info;

  if (!gst_gpu_image_info_has_same_shape (in, out))
    return gst_gpu_refuse (error, "cannot copy %d of %s %dx%d to %d of %s %dx%d", in->batch,
        in->format->name, in->width, in->height, out->batch, out->format->name, out->width,
        out->height);

  GstGpuStream *stream = gst_gpu_stream_begin_call (context, given, error);
  if (!stream)
    return FALSE;

  GpuCopy params = { 0 };
  if (plan_kernel (context, &to, &from, &params))
    return gst_gpu_stream_end_call (
        stream, given, launch_kernel (stream, &to, &from, &params, error), error);

  gboolean ok = TRUE;
  for (gint slot = 0; ok && slot < in->batch; slot++) {
    for (guint p = 0; ok && p < in->format->n_planes; p++) {
      GstGpuRows to_rows = get_rows (&to, slot, p), from_rows = get_rows (&from, slot, p);
      gsize row_size, rows;

      gst_gpu_format_get_plane_size (in->format, p, in->width, in->height, &row_size, &rows);
      ok = gst_gpu_stream_copy (stream, &to_rows, &from_rows, row_size, rows, error);
    }
  }
  return gst_gpu_stream_end_call (stream, given, ok, error);
}

/**
 * gst_gpu_image_copy:
 * @source: an image
 * @destination: an image of the same format and size, which does not overlap @source
 * @stream: (nullable): the stream to queue the copy on, or %NULL to block
 * @error: why not
 *
 * Copies the pixels on the device.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_copy (
    GstGpuImage *source, GstGpuImage *destination, GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (source && destination && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  if (source->allocation->context != destination->allocation->context)
    return gst_gpu_refuse (error, "the destination belongs to another context than the source");
  return gst_gpu_image_check_apart (source, destination, error) &&
      copy_planes (
          source->allocation->context, on_device (destination), on_device (source), stream, error);
}

static GstGpuImageInfo
get_dense_layout (GstGpuImage *image)
{
  GstGpuImageInfo dense = image->info;

  gst_gpu_image_info_pack (&dense, 1);
  return dense;
}

static gboolean
transfer (GstGpuImage *image, gboolean upload, guint8 *data, gsize size,
    const GstGpuImageInfo *layout, GstGpuStream *stream, GError **error)
{
  GstGpuImageInfo info = layout ? *layout : get_dense_layout (image);
  Side host = { &info, NULL, data }, device = on_device (image);

  if (!gst_gpu_image_info_check (&info, error) ||
      !gst_gpu_image_info_check_bounds (&info, size, error))
    return FALSE;
  for (guint p = 0; p < info.format->n_planes; p++) {
    if (info.stride[p] <= 0)
      return gst_gpu_refuse (error, "the stride %d of plane %u is not positive", info.stride[p], p);
  }
  return copy_planes (
      image->allocation->context, upload ? device : host, upload ? host : device, stream, error);
}

/**
 * gst_gpu_image_upload: (skip)
 * @image: an image
 * @data: pixels in host memory, which must stay as they are until the stream has read them
 * @size: how many bytes there are at @data
 * @layout: (nullable): their format, size, offsets and strides, or %NULL if they have no gaps
 * @stream: (nullable): the stream to queue the copy on, or %NULL to block
 * @error: why not
 *
 * Copies pixels to the device. The copy overlaps with the host's work only if @data lies in a
 * #GstGpuHostMemory.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_upload (GstGpuImage *image, gconstpointer data, gsize size,
    const GstGpuImageInfo *layout, GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (image && (data || !size) && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  return transfer (image, TRUE, (guint8 *) data, size, layout, stream, error);
}

/**
 * gst_gpu_image_download: (skip)
 * @image: an image
 * @data: host memory, which must stay valid until the stream has written it
 * @size: how many bytes there are at @data
 * @layout: (nullable): the format, size, offsets and strides there, or %NULL for no gaps
 * @stream: (nullable): the stream to queue the copy on, or %NULL to block
 * @error: why not
 *
 * Copies pixels to the host, and leaves the bytes between rows alone. The copy overlaps with the
 * host's work only if @data lies in a #GstGpuHostMemory.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_download (GstGpuImage *image, gpointer data, gsize size,
    const GstGpuImageInfo *layout, GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (image && (data || !size) && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  return transfer (image, FALSE, data, size, layout, stream, error);
}

/**
 * gst_gpu_image_upload_bytes:
 * @image: an image
 * @bytes: its pixels, with no gaps
 * @error: why not
 *
 * A blocking gst_gpu_image_upload(), for bindings.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_upload_bytes (GstGpuImage *image, GBytes *bytes, GError **error)
{
  g_return_val_if_fail (bytes, FALSE);

  return gst_gpu_image_upload (
      image, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL, NULL, error);
}

/**
 * gst_gpu_image_download_bytes:
 * @image: an image
 * @error: why not
 *
 * A blocking gst_gpu_image_download(), for bindings.
 *
 * Returns: (transfer full): its pixels with no gaps, or %NULL
 */
GBytes *
gst_gpu_image_download_bytes (GstGpuImage *image, GError **error)
{
  g_return_val_if_fail (image, NULL);

  gsize size = get_dense_layout (image).size * image->info.batch;
  g_autofree gpointer data = g_try_malloc (size);
  if (!data) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY, "the host is out of memory");
    return NULL;
  }
  if (!gst_gpu_image_download (image, data, size, NULL, NULL, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

static gboolean
copy_texture (GstGpuImage *image, guint plane, gpointer texture, gboolean to_texture,
    GstGpuStream *given, GError **error)
{
  GstGpuContext *context = image->allocation->context;
  const GstGpuImageInfo *info = &image->info;

  if (!context->driver->interop->copy_texture)
    return gst_gpu_refuse (error, "the image is not in an OpenCL context");
  if (!texture)
    return gst_gpu_refuse (error, "the 2D image is NULL");
  if (info->batch != 1)
    return gst_gpu_refuse (error, "a batch is not one 2D image");
  if (!gst_gpu_image_check_plane (image, plane, error))
    return FALSE;

  GstGpuStream *stream = gst_gpu_stream_begin_call (context, given, error);
  if (!stream)
    return FALSE;

  Side side = on_device (image);
  GstGpuRows place = get_rows (&side, 0, plane);
  gsize row_size, rows;
  gst_gpu_format_get_plane_size (info->format, plane, info->width, info->height, &row_size, &rows);
  gboolean ok = GST_GPU_STREAM_CALL (
      stream, error, interop->copy_texture, texture, to_texture, &place, row_size, rows);
  return gst_gpu_stream_end_call (stream, given, ok, error);
}

/**
 * gst_gpu_image_copy_from_opencl_image:
 * @image: an image in an OpenCL context
 * @plane: the plane to write
 * @handle: a 2D image of that context, as a `cl_mem`, with as many rows and bytes in a row
 * @stream: (nullable): the stream to queue the copy on, or %NULL to block
 * @error: why not
 *
 * Copies the bytes of an OpenCL image object into a plane, with no conversion. It is one copy if
 * the plane's rows have no padding, and two through a temporary buffer otherwise.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_copy_from_opencl_image (
    GstGpuImage *image, guint plane, gpointer handle, GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (image && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  return copy_texture (image, plane, handle, FALSE, stream, error);
}

/**
 * gst_gpu_image_copy_to_opencl_image:
 * @image: an image in an OpenCL context
 * @plane: the plane to read
 * @handle: a 2D image of that context, as a `cl_mem`, with as many rows and bytes in a row
 * @stream: (nullable): the stream to queue the copy on, or %NULL to block
 * @error: why not
 *
 * The reverse of gst_gpu_image_copy_from_opencl_image().
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_copy_to_opencl_image (
    GstGpuImage *image, guint plane, gpointer handle, GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (image && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  return copy_texture (image, plane, handle, TRUE, stream, error);
}
