/* Making and freeing a region with its parameters takes longer than drawing it and its label.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kept-regions.h"

#include "fold.h"
#include "move.h"
#include "names.h"
#include "shape.h"

static gboolean
is_kept (const GstMeta *meta)
{
  return (meta->flags & (GST_META_FLAG_POOLED | GST_META_FLAG_LOCKED)) == GST_META_FLAG_POOLED &&
      gst_gpu_meta_is_region (meta);
}

static void
advance (GstGpuKeptRegions *kept)
{
  do
    kept->stale = gst_buffer_iterate_meta (kept->buffer, &kept->state);
  while (kept->stale && !is_kept (kept->stale));
}

void
gst_gpu_kept_regions_begin (GstGpuKeptRegions *kept, GstBuffer *buffer)
{
  *kept = (GstGpuKeptRegions){ buffer };
  advance (kept);
}

static gboolean
is_number (GType type)
{
  return type >= G_TYPE_CHAR && type <= G_TYPE_DOUBLE;
}

static gboolean
copy_field (GstGpuFieldName name, GValue *value, gpointer source)
{
  const GValue *given = gst_gpu_structure_get_named_field (source, name);

  if (!given || G_VALUE_TYPE (value) != G_VALUE_TYPE (given))
    return FALSE;
  if (is_number (G_VALUE_TYPE (given)))
    *value = *given;
  else
    g_value_copy (given, value);
  return TRUE;
}

/* FALSE, with some values copied, unless the two have the same name, fields and types. */
static gboolean
copy_values (GstStructure *to, GstStructure *from)
{
  return gst_gpu_structures_have_same_name (to, from) &&
      gst_structure_n_fields (to) == gst_structure_n_fields (from) &&
      gst_gpu_structure_map (to, copy_field, from);
}

static void
copy_parameters (GstVideoRegionOfInterestMeta *to, const GstVideoRegionOfInterestMeta *from)
{
  const GList *own = to->params, *given = from->params;

  for (; own && given && copy_values (own->data, given->data); own = own->next)
    given = given->next;
  if (!own && !given)
    return;

  g_clear_list (&to->params, (GDestroyNotify) gst_structure_free);
  for (given = from->params; given; given = given->next)
    gst_video_region_of_interest_meta_add_param (to, gst_structure_copy (given->data));
}

void
gst_gpu_kept_regions_rewrite (GstGpuKeptRegions *kept, const GstVideoRegionOfInterestMeta *region,
    const GstGpuGeometry *geometry)
{
  GstVideoRegionOfInterestMeta *copy = (GstVideoRegionOfInterestMeta *) kept->stale;
  /* Detectors put negative positions into these unsigned fields. */
  GstVideoRectangle box = { (gint) region->x, (gint) region->y, (gint) region->w,
    (gint) region->h };

  if (geometry &&
      !gst_gpu_geometry_move_object (geometry, box.x, box.y, region->w, region->h, &box))
    return;

  copy->roi_type = region->roi_type;
  copy->id = region->id;
  copy->parent_id = region->parent_id;
  copy->x = box.x;
  copy->y = box.y;
  copy->w = box.w;
  copy->h = box.h;
  copy_parameters (copy, region);
  if (geometry)
    gst_gpu_region_move_shape (copy, region, geometry);
  advance (kept);
}

static gboolean
drop_if_stale (GstBuffer *buffer, GstMeta **meta, gpointer first)
{
  GstMeta **stale = first;

  if (*meta == *stale)
    *stale = NULL;
  if (!*stale && is_kept (*meta))
    *meta = NULL;
  return TRUE;
}

void
gst_gpu_kept_regions_drop_stale (GstGpuKeptRegions *kept)
{
  if (kept->stale)
    gst_buffer_foreach_meta (kept->buffer, drop_if_stale, &kept->stale);
}
