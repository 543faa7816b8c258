/* Images that a device can read and write.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image-info.h>
#include <gst/gpu/gpu-stream.h>

G_BEGIN_DECLS

/**
 * GstGpuImage:
 *
 * A reference-counted image on a device, with all its planes in one allocation. Its description
 * never changes, and it may be used from any thread. Nothing orders the work of two streams on its
 * pixels: use a #GstGpuEvent.
 *
 * Where a call's stream may be %NULL, the call then blocks: it waits for all the context's streams,
 * and for its own work.
 */
typedef struct _GstGpuImage GstGpuImage;

#define GST_TYPE_GPU_IMAGE (gst_gpu_image_get_type ())
GST_GPU_API
GType gst_gpu_image_get_type (void);

GST_GPU_API
GstGpuImage *gst_gpu_image_new (
    GstGpuContext *context, const GstGpuImageInfo *info, GError **error);

GST_GPU_API
GstGpuImage *gst_gpu_image_new_continuous (
    GstGpuContext *context, const GstGpuImageInfo *info, GError **error);

GST_GPU_API
GstGpuImage *gst_gpu_image_new_wrapped (GstGpuContext *context, const GstGpuImageInfo *info,
    gpointer handle, gsize size, gpointer user_data, GDestroyNotify notify, GError **error);

GST_GPU_API
GstGpuImage *gst_gpu_image_get_view (
    GstGpuImage *image, gint x, gint y, gint width, gint height, GError **error);

GST_GPU_API
gboolean gst_gpu_image_ensure_size (
    GstGpuImage **image, GstGpuContext *context, const GstGpuImageInfo *info, GError **error);

GST_GPU_API
GstGpuImage *gst_gpu_image_ref (GstGpuImage *image);

GST_GPU_API
void gst_gpu_image_unref (GstGpuImage *image);

GST_GPU_API
const GstGpuImageInfo *gst_gpu_image_get_info (GstGpuImage *image);

GST_GPU_API
gboolean gst_gpu_image_is_continuous (GstGpuImage *image);

GST_GPU_API
gpointer gst_gpu_image_get_handle (GstGpuImage *image);

GST_GPU_API
gboolean gst_gpu_image_copy (
    GstGpuImage *source, GstGpuImage *destination, GstGpuStream *stream, GError **error);

GST_GPU_API
gboolean gst_gpu_image_fill (
    GstGpuImage *image, guint32 color, GstGpuStream *stream, GError **error);

GST_GPU_API
gboolean gst_gpu_image_fill_values (
    GstGpuImage *image, const gdouble values[4], GstGpuStream *stream, GError **error);

GST_GPU_API
gboolean gst_gpu_image_upload (GstGpuImage *image, gconstpointer data, gsize size,
    const GstGpuImageInfo *layout, GstGpuStream *stream, GError **error);

GST_GPU_API
gboolean gst_gpu_image_download (GstGpuImage *image, gpointer data, gsize size,
    const GstGpuImageInfo *layout, GstGpuStream *stream, GError **error);

GST_GPU_API
gboolean gst_gpu_image_upload_bytes (GstGpuImage *image, GBytes *bytes, GError **error);

GST_GPU_API
GBytes *gst_gpu_image_download_bytes (GstGpuImage *image, GError **error);

GST_GPU_API
gboolean gst_gpu_image_copy_from_opencl_image (
    GstGpuImage *image, guint plane, gpointer handle, GstGpuStream *stream, GError **error);

GST_GPU_API
gboolean gst_gpu_image_copy_to_opencl_image (
    GstGpuImage *image, guint plane, gpointer handle, GstGpuStream *stream, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuImage, gst_gpu_image_unref)

G_END_DECLS
