/* Decides, for each meta of a frame, whether it is copied, moved or dropped.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "fold.h"
#include "kept-regions.h"
#include "move.h"
#include "shape.h"

void
gst_gpu_move_region (GstBuffer *destination, const GstVideoRegionOfInterestMeta *region,
    const GstGpuGeometry *geometry)
{
  GstVideoRectangle box;

  /* Detectors put negative positions into these unsigned fields. */
  if (!gst_gpu_geometry_move_object (
          geometry, (gint) region->x, (gint) region->y, region->w, region->h, &box))
    return;

  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id (
      destination, region->roi_type, box.x, box.y, box.w, box.h);
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  for (const GList *item = region->params; item; item = item->next)
    gst_video_region_of_interest_meta_add_param (moved, gst_structure_copy (item->data));
  gst_gpu_region_move_shape (moved, region, geometry);
}

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api, g_quark_from_static_string (tag));
}

/* Returns whether the meta depends on where pixels are, and so has been moved or is to be dropped.
 */
static gboolean
move_meta (GstBuffer *destination, GstMeta *meta, const GstGpuGeometry *geometry)
{
  if (meta->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
    gst_gpu_move_composition (
        destination, ((GstVideoOverlayCompositionMeta *) meta)->overlay, geometry);
    return TRUE;
  }
  return has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) ||
      has_tag (meta, GST_META_TAG_VIDEO_ORIENTATION_STR);
}

static gboolean
describes_storage (const GstMeta *meta)
{
  return meta->info->api == GST_VIDEO_META_API_TYPE ||
      meta->info->api == GST_VIDEO_CROP_META_API_TYPE || has_tag (meta, GST_META_TAG_MEMORY_STR) ||
      has_tag (meta, "memory-reference") || has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR);
}

/* `spread` moves the objects alone, where there is no `geometry`. */
static void
move_all (GstBuffer *destination, GstBuffer *source, const GstGpuGeometry *geometry,
    const GstGpuGeometry *spread, GstGpuKeptRegions *kept)
{
  gboolean moved = geometry && gst_gpu_geometry_moves_pixels (geometry);
  const GstGpuGeometry *of_objects = moved ? geometry : spread;
  gpointer state = NULL;
  GstMeta *meta;

  if (!geometry)
    gst_gpu_geometry_detach (destination);
  while ((meta = gst_buffer_iterate_meta (source, &state))) {
    GstMetaTransformCopy copy = { .region = FALSE, .size = (gsize) -1 };

    if (kept->stale && meta->info->api == kept->stale->info->api) {
      gst_gpu_kept_regions_rewrite (kept, (GstVideoRegionOfInterestMeta *) meta, of_objects);
      continue;
    }
    /* Objects keep their order. */
    if (kept->stale && gst_gpu_meta_has_objects (meta))
      gst_gpu_kept_regions_drop_stale (kept);
    if (describes_storage (meta) || (geometry && meta->info == gst_gpu_geometry_meta_get_info ()))
      continue;
#if HAVE_GST_ANALYTICS
    if (gst_gpu_move_analytics (destination, meta, source, of_objects))
      continue;
#endif
    if (gst_gpu_meta_is_fold (meta))
      gst_gpu_fold_move (destination, meta, of_objects);
    else if (of_objects && gst_gpu_meta_is_region (meta))
      gst_gpu_move_region (destination, (GstVideoRegionOfInterestMeta *) meta, of_objects);
    else if (!(moved && move_meta (destination, meta, geometry)) && meta->info->transform_func)
      meta->info->transform_func (destination, meta, source, _gst_meta_transform_copy, &copy);
  }
  gst_gpu_kept_regions_drop_stale (kept);
  if (geometry)
    gst_gpu_geometry_attach (geometry, destination, source);
}

/**
 * gst_gpu_buffer_move_metas:
 * @destination: a writable buffer that was made from @source
 * @source: a buffer
 * @geometry: (nullable): how the pixels moved, or %NULL if they are where they were
 *
 * Gives @destination the metas that still hold. Objects and overlay compositions move with the
 * pixels and are clipped, and an object's box encloses all that it did; other metas that depend on
 * size are dropped if pixels moved. Those that describe @source's memory or colour space are always
 * dropped. With a @geometry, the geometry meta is attached or brought up to date.
 */
void
gst_gpu_buffer_move_metas (
    GstBuffer *destination, GstBuffer *source, const GstGpuGeometry *geometry)
{
  g_return_if_fail (GST_IS_BUFFER (source) && gst_buffer_is_writable (destination));

  move_all (destination, source, geometry, NULL, &(GstGpuKeptRegions){ destination });
}

/**
 * gst_gpu_buffer_move_metas_to_field:
 * @destination: a writable buffer that was made from a field of @source
 * @source: an interleaved frame
 * @info: the size of both
 *
 * Does what gst_gpu_buffer_move_metas() does with no geometry, but objects grow by four rows up and
 * down, which is how far a #GstGpuDeinterlacer carries their pixels.
 */
void
gst_gpu_buffer_move_metas_to_field (
    GstBuffer *destination, GstBuffer *source, const GstGpuImageInfo *info)
{
  g_return_if_fail (GST_IS_BUFFER (source) && gst_buffer_is_writable (destination) && info);

  GstGpuGeometry spread = gst_gpu_geometry_of_deinterlacing (info->width, info->height);
  move_all (destination, source, NULL, &spread, &(GstGpuKeptRegions){ destination });
}

/**
 * gst_gpu_buffer_renew_metas:
 * @destination: a buffer that has just come from a pool, and was made from @source
 * @source: a buffer
 * @geometry: (nullable): how the pixels moved, or %NULL if they are where they were
 *
 * Does what gst_gpu_buffer_move_metas() does, but the regions of interest and the geometry meta
 * stay on @destination when it goes back to its pool. The next call writes over them, which is
 * several times faster than making them. Call it for every buffer that you take from that pool.
 */
void
gst_gpu_buffer_renew_metas (
    GstBuffer *destination, GstBuffer *source, const GstGpuGeometry *geometry)
{
  g_return_if_fail (GST_IS_BUFFER (source) && gst_buffer_is_writable (destination));

  const GstMetaInfo *geometry_info = gst_gpu_geometry_meta_get_info ();
  GType region_api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  GstGpuKeptRegions kept;
  gpointer state = NULL;

  gst_gpu_kept_regions_begin (&kept, destination);
  move_all (destination, source, geometry, NULL, &kept);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (destination, &state));) {
    if (meta->info->api == region_api || meta->info == geometry_info)
      GST_META_FLAG_SET (meta, GST_META_FLAG_POOLED);
  }
}

static void
move_into_tile (GstBuffer *destination, GstBuffer *source, GstGpuGeometry tile)
{
  gpointer state = NULL;

  gst_gpu_geometry_make_tile (&tile);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (source, &state));) {
    if (gst_gpu_meta_is_region (meta))
      gst_gpu_move_region (destination, (GstVideoRegionOfInterestMeta *) meta, &tile);
    else if (gst_gpu_meta_is_fold (meta))
      gst_gpu_fold_move (destination, meta, &tile);
#if HAVE_GST_ANALYTICS
    else
      gst_gpu_move_analytics (destination, meta, source, &tile);
#endif
  }
}

/**
 * gst_gpu_buffer_gather_objects: (skip)
 * @destination: a writable buffer that shows several pictures
 * @sources: (array length=count): their buffers
 * @geometries: (array length=count): where each one's pixels went
 * @count: how many there are
 *
 * Adds the objects of all @sources to @destination, and no other meta. They move as in
 * gst_gpu_buffer_move_metas(), and keep their tracks and their regions' ids. Nothing of one reaches
 * beyond its picture: a keypoint out there gets a score of 0, and a turned box that would becomes
 * the upright one around what is inside.
 */
void
gst_gpu_buffer_gather_objects (GstBuffer *destination, GstBuffer *const *sources,
    const GstGpuGeometry *geometries, guint count)
{
  g_return_if_fail (gst_buffer_is_writable (destination));
  g_return_if_fail ((sources && geometries) || count == 0);

#if HAVE_GST_ANALYTICS
  GstMeta *reserved = gst_gpu_reserve_analytics (destination, sources, count);
#endif
  for (guint i = 0; i < count; i++)
    move_into_tile (destination, sources[i], geometries[i]);
#if HAVE_GST_ANALYTICS
  if (reserved)
    GST_META_FLAG_UNSET (reserved, GST_META_FLAG_LOCKED);
#endif
}
