/* Maps and places the pads' pictures, composes them, and moves their objects.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "screen.h"

#include "common/crop-meta.h"

#include <stdlib.h>

void
gst_gpu_screen_start (GstGpuScreen *screen, GstGpuElementDevice *device)
{
  *screen =
      (GstGpuScreen){ device, gst_gpu_composer_new (gst_gpu_worker_get_stream (device->worker)),
        .mapped = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref),
        .layers = g_array_new (FALSE, FALSE, sizeof (GstGpuLayer)), .buffers = g_ptr_array_new (),
        .geometries = g_array_new (FALSE, FALSE, sizeof (GstGpuGeometry)) };
}

void
gst_gpu_screen_stop (GstGpuScreen *screen)
{
  g_clear_object (&screen->composer);
  g_clear_pointer (&screen->mapped, g_ptr_array_unref);
  g_clear_pointer (&screen->layers, g_array_unref);
  g_clear_pointer (&screen->buffers, g_ptr_array_unref);
  g_clear_pointer (&screen->geometries, g_array_unref);
}

static gint
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(GstGpuCompositorPad *const *) a)->input.number -
      (*(GstGpuCompositorPad *const *) b)->input.number;
}

static void
rank_pads (const GPtrArray *pads)
{
  g_autofree GstGpuCompositorPad **sorted = g_memdup2 (pads->pdata, pads->len * sizeof (gpointer));

  if (!sorted)
    return;
  qsort ((gpointer) sorted, pads->len, sizeof (gpointer), compare_numbers);
  for (guint i = 0; i < pads->len; i++)
    sorted[i]->rank = i;
}

static gboolean
place_layer (GstGpuScreen *self, const GstGpuCompositorPad *pad, guint n_pads, GstGpuLayer *layer,
    GError **error)
{
  const GstGpuImageInfo *out = &self->info;
  GstGpuImageInfo visible = *gst_gpu_image_get_info (layer->image);

  if (self->grid)
    return gst_gpu_layer_place_in_grid (layer, out, pad->rank, n_pads, self->columns, error);

  visible.width = layer->crop.w;
  visible.height = layer->crop.h;
  layer->place = gst_gpu_compositor_pad_place (pad, &visible, out->par_n, out->par_d);
  return MAX (layer->place.w, layer->place.h) <= GST_GPU_MAX_LAYER_SIZE ||
      gst_gpu_refuse_property (error,
          "the pixel aspect ratio makes the picture over %d pixels long", GST_GPU_MAX_LAYER_SIZE);
}

/* Adds the pad's picture to the frame's, if it has one in view. */
static gboolean
add_layer (GstGpuScreen *self, GstGpuCompositorPad *pad, guint n_pads, GError **error)
{
  GstGpuLayer layer = { .alpha = pad->alpha };
  GstGpuGeometry geometry;
  GstGpuImageInfo info;
  GstBuffer *frame = layer.alpha > 0 ? gst_gpu_compositor_pad_get_frame (pad, &info) : NULL;

  if (!frame) {
    gst_gpu_compositor_pad_set_layer (pad, NULL);
    return TRUE;
  }

  g_ptr_array_add (self->mapped, frame);
  if (!info.format) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "a frame came without caps");
    return FALSE;
  }
  if (!(layer.image = gst_gpu_element_device_map_input (
            self->device, frame, &info, GST_MAP_READ | GST_GPU_MAP_MORE, error)) ||
      !gst_gpu_get_visible_part (frame, gst_gpu_image_get_info (layer.image), &layer.crop, error) ||
      !place_layer (self, pad, n_pads, &layer, error))
    return FALSE;

  gst_gpu_compositor_pad_set_layer (pad, &layer);
  gst_gpu_warn_of_colors (
      &pad->warned, self->device->element, GST_GPU_TONE_MAP_AUTO, &info, &self->info);
  if (gst_gpu_layer_get_geometry (&layer, &self->info, &geometry)) {
    g_array_append_val (self->layers, layer);
    g_ptr_array_add (self->buffers, frame);
    g_array_append_val (self->geometries, geometry);
  }
  return TRUE;
}

static gboolean
compose (GstGpuScreen *self, const GPtrArray *pads, GstBuffer *output, GError **error)
{
  if (self->grid)
    rank_pads (pads);
  for (guint i = 0; i < pads->len; i++) {
    if (!add_layer (self, pads->pdata[i], pads->len, error)) {
      g_prefix_error (error, "%s: ", GST_OBJECT_NAME (pads->pdata[i]));
      return FALSE;
    }
  }

  GstGpuImage *image =
      gst_gpu_worker_map (self->device->worker, output, &self->info, GST_MAP_WRITE, error);
  if (!image ||
      !gst_gpu_composer_run (self->composer, (const GstGpuLayer *) self->layers->data,
          self->layers->len, image, error))
    return FALSE;
  gst_gpu_buffer_gather_objects (output, (GstBuffer *const *) self->buffers->pdata,
      (const GstGpuGeometry *) self->geometries->data, self->buffers->len);
  return TRUE;
}

gboolean
gst_gpu_screen_show (GstGpuScreen *screen, const GPtrArray *pads, GstBuffer *output, GError **error)
{
  gboolean ok = compose (screen, pads, output, error);

  ok &= gst_gpu_worker_submit (screen->device->worker, ok ? error : NULL);
  g_ptr_array_set_size (screen->mapped, 0);
  g_array_set_size (screen->layers, 0);
  g_ptr_array_set_size (screen->buffers, 0);
  g_array_set_size (screen->geometries, 0);
  return ok;
}
