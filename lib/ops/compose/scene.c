/* Cuts the destination into rectangles that each show one opaque layer, or the background.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#include "base/error.h"

/* Layers that cross each other make pieces by the square of their number. */
#define MOST_PIECES 16384

GstGpuPiece
gst_gpu_cut_piece (const GstGpuImageInfo *image, const GstVideoRectangle *area,
    const GstVideoRectangle *place, gint slot)
{
  const GstGpuComponent *chroma = &image->format->components[1];
  gint x = area->x >> chroma->sub_x << chroma->sub_x, y = area->y >> chroma->sub_y << chroma->sub_y;
  GstGpuPiece piece = { slot, *image, { area->x - x, area->y - y } };

  piece.view.width = piece.skipped[0] + area->w;
  piece.view.height = piece.skipped[1] + area->h;
  for (guint p = 0; p < image->format->n_planes; p++) {
    gsize left, above;

    gst_gpu_format_get_plane_size (image->format, p, x, y, &left, &above);
    piece.view.offset[p] += above * image->stride[p] + left;
  }
  if (place)
    piece.picture = (GstVideoRectangle){ place->x - x, place->y - y, place->w, place->h };
  return piece;
}

/* Takes `hole` out of rectangles that do not overlap. */
static void
subtract (GArray *parts, const GstVideoRectangle *hole)
{
  for (guint i = parts->len; i-- > 0;) {
    GstVideoRectangle part = g_array_index (parts, GstVideoRectangle, i), cut;

    if (!gst_gpu_intersect (&part, hole, &cut))
      continue;

    const GstVideoRectangle around[] = {
      { part.x, part.y, part.w, cut.y - part.y },
      { part.x, cut.y, cut.x - part.x, cut.h },
      { cut.x + cut.w, cut.y, part.x + part.w - cut.x - cut.w, cut.h },
      { part.x, cut.y + cut.h, part.w, part.y + part.h - cut.y - cut.h },
    };
    g_array_remove_index_fast (parts, i);
    for (gsize k = 0; k < G_N_ELEMENTS (around); k++) {
      if (around[k].w > 0 && around[k].h > 0)
        g_array_append_val (parts, around[k]);
    }
  }
}

/* Adds what the opaque layers from `above` on leave of `area`, unless that makes too many. */
static gboolean
add_visible (const GstGpuScene *scene, GArray *pieces, const GstVideoRectangle *area, guint above,
    const GstVideoRectangle *place, guint slot)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (GstVideoRectangle));

  g_array_append_vals (parts, area, 1);
  for (guint i = scene->layers->len; i-- > above;) {
    const GstGpuSceneLayer *layer = &g_array_index (scene->layers, GstGpuSceneLayer, i);

    if (gst_gpu_scene_layer_is_opaque (layer))
      subtract (parts, &layer->area);
    if (pieces->len + parts->len > MOST_PIECES)
      return FALSE;
  }
  for (guint i = 0; i < parts->len; i++) {
    GstGpuPiece piece = gst_gpu_cut_piece (
        &scene->destination, &g_array_index (parts, GstVideoRectangle, i), place, (gint) slot);

    g_array_append_val (pieces, piece);
  }
  return TRUE;
}

GArray *
gst_gpu_scene_cut_base (const GstGpuScene *scene, GError **error)
{
  const GstVideoRectangle frame = { 0, 0, scene->destination.width, scene->destination.height };
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (GstGpuPiece));
  gboolean fits = TRUE;

  for (guint i = 0; fits && i < scene->layers->len; i++) {
    const GstGpuSceneLayer *layer = &g_array_index (scene->layers, GstGpuSceneLayer, i);

    if (gst_gpu_scene_layer_is_opaque (layer))
      fits = add_visible (scene, pieces, &layer->area, i + 1, &layer->place, i);
  }
  if (fits && add_visible (scene, pieces, &frame, 0, NULL, scene->layers->len))
    return g_steal_pointer (&pieces);

  gst_gpu_refuse (error,
      "the layers cut each other into more than %d rectangles; let fewer of them cross",
      MOST_PIECES);
  return NULL;
}
