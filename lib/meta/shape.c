/* Moves an object's shape, and keeps it in a parameter of a region of interest.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shape.h"

#include "names.h"

#include <gst/gpu/gpu-detection.h>
#include <math.h>
#include <string.h>

/* Each rectangle's x, y, width and height follow each other. */
typedef enum
{
  REGION = 0,
  BOX = 4,
  LAST_SEEN = 8,
  ANGLE = 12,
  KEYPOINTS,
  MASK,
  MASK_WIDTH,
  MASK_HEIGHT,
  PARAMETER,
  N_NAMES,
} Name;

static const gchar *const texts[N_NAMES] = { "region-x", "region-y", "region-width",
  "region-height", "x", "y", "width", "height", "last-seen-x", "last-seen-y", "last-seen-width",
  "last-seen-height", "angle", "keypoints", "mask", "mask-width", "mask-height",
  GST_GPU_SHAPE_PARAMETER };
static GstGpuName names[N_NAMES];

void
gst_gpu_object_shape_clear (GstGpuObjectShape *shape)
{
  g_clear_pointer (&shape->keypoints, g_bytes_unref);
  g_clear_pointer (&shape->mask.cells, g_bytes_unref);
}

void
gst_gpu_keypoints_move (GBytes **keypoints, const GstGpuGeometry *geometry, gboolean back)
{
  if (!*keypoints)
    return;

  gsize size;
  gfloat *points = g_bytes_unref_to_data (*keypoints, &size);

  for (gfloat *point = points; point < points + size / sizeof *points; point += 3) {
    gdouble place[2] = { point[0], point[1] };
    gboolean seen = back ? gst_gpu_geometry_map_to_source (geometry, &place[0], &place[1])
                         : gst_gpu_geometry_map_point (geometry, place);

    if (seen && fabs (place[0]) + fabs (place[1]) < G_MAXFLOAT) {
      point[0] = (gfloat) place[0];
      point[1] = (gfloat) place[1];
      if (!back && gst_gpu_geometry_cuts_off (geometry, place[0], place[1]))
        point[2] = 0;
    } else {
      point[0] = point[1] = point[2] = 0;
    }
  }
  *keypoints = g_bytes_new_take (points, size);
}

gboolean
gst_gpu_object_shape_move (GstGpuObjectShape *shape, const GstGpuGeometry *geometry)
{
  GstGpuBox from = gst_gpu_box_of_rectangle (gst_gpu_turned_box_get_bounds (&shape->box));

  if (!gst_gpu_geometry_move_turned_box (geometry, &shape->box))
    return FALSE;

  GstVideoRectangle to = gst_gpu_turned_box_get_bounds (&shape->box);
  gst_gpu_keypoints_move (&shape->keypoints, geometry, FALSE);
  gst_gpu_mask_move (&shape->mask, &from, &to, geometry);

  GstVideoRectangle *seen = &shape->last_seen;
  if (seen->w > 0 &&
      !gst_gpu_geometry_move_object (geometry, seen->x, seen->y, seen->w, seen->h, seen))
    *seen = (GstVideoRectangle){ 0 };
  return TRUE;
}

/* Stops where the box's far edge would no longer fit an integer. */
static gint
limit_shift (gint start, gint size, gint shift)
{
  return (gint) CLAMP (
      shift, MIN ((gint64) G_MININT - start, 0), MAX ((gint64) G_MAXINT - start - size, 0));
}

void
gst_gpu_object_shape_shift (GstGpuObjectShape *shape, gint right, gint down)
{
  GstVideoRectangle *box = &shape->box.upright;

  if (shape->last_seen.w == 0)
    shape->last_seen = gst_gpu_turned_box_get_bounds (&shape->box);
  right = limit_shift (box->x, box->w, right);
  down = limit_shift (box->y, box->h, down);
  box->x += right;
  box->y += down;
  gst_gpu_keypoints_move (&shape->keypoints,
      &(GstGpuGeometry){ .matrix = { 1, 0, right, 0, 1, down, 0, 0, 1 } }, FALSE);
}

GstVideoRectangle
gst_gpu_object_shape_get_region (const GstGpuObjectShape *shape)
{
  GstVideoRectangle all = gst_gpu_turned_box_get_bounds (&shape->box);

  return (GstVideoRectangle){ MAX (all.x, 0), MAX (all.y, 0), MAX (all.w + MIN (all.x, 0), 0),
    MAX (all.h + MIN (all.y, 0), 0) };
}

static GList *
find_parameter (const GstVideoRegionOfInterestMeta *region)
{
  static gsize named;
  GList *item = region->params;

  if (g_once_init_enter (&named)) {
    for (gint i = 0; i < N_NAMES; i++)
      gst_gpu_name_set (&names[i], texts[i]);
    g_once_init_leave (&named, TRUE);
  }
  while (item && !gst_gpu_structure_has_name (item->data, names[PARAMETER]))
    item = item->next;
  return item;
}

static GstVideoRectangle
get_place (const GstVideoRegionOfInterestMeta *region)
{
  return (GstVideoRectangle){ (gint) region->x, (gint) region->y, (gint) MIN (region->w, G_MAXINT),
    (gint) MIN (region->h, G_MAXINT) };
}

static void
set_place (GstVideoRegionOfInterestMeta *region, GstVideoRectangle place)
{
  region->x = place.x;
  region->y = place.y;
  region->w = place.w;
  region->h = place.h;
}

static gboolean
remove_parameter (GstVideoRegionOfInterestMeta *region)
{
  GList *item = find_parameter (region);

  if (G_LIKELY (!item))
    return FALSE;
  gst_structure_free (item->data);
  region->params = g_list_delete_link (region->params, item);
  return TRUE;
}

static void
set_rectangle (GstStructure *fields, Name x, GstVideoRectangle r)
{
  gst_structure_set (fields, texts[x], G_TYPE_INT, r.x, texts[x + 1], G_TYPE_INT, r.y, texts[x + 2],
      G_TYPE_INT, r.w, texts[x + 3], G_TYPE_INT, r.h, NULL);
}

void
gst_gpu_region_add_shape (GstVideoRegionOfInterestMeta *region, const GstGpuObjectShape *shape)
{
  GstVideoRectangle place = get_place (region);
  gboolean own_box =
      shape->box.angle != 0 || memcmp (&shape->box.upright, &place, sizeof place) != 0;

  if (!own_box && !shape->keypoints && !shape->mask.cells && shape->last_seen.w == 0)
    return;

  GstStructure *fields = gst_structure_new_empty (texts[PARAMETER]);

  set_rectangle (fields, REGION, place);
  if (own_box) {
    set_rectangle (fields, BOX, shape->box.upright);
    gst_structure_set (fields, texts[ANGLE], G_TYPE_DOUBLE, (gdouble) shape->box.angle, NULL);
  }
  if (shape->keypoints)
    gst_structure_set (fields, texts[KEYPOINTS], G_TYPE_BYTES, shape->keypoints, NULL);
  if (shape->mask.cells)
    gst_structure_set (fields, texts[MASK], G_TYPE_BYTES, shape->mask.cells, texts[MASK_WIDTH],
        G_TYPE_INT, shape->mask.width, texts[MASK_HEIGHT], G_TYPE_INT, shape->mask.height, NULL);
  if (shape->last_seen.w > 0)
    set_rectangle (fields, LAST_SEEN, shape->last_seen);
  gst_video_region_of_interest_meta_add_param (region, fields);
}

/* A parameter's values by name, or NULL. */
typedef struct
{
  const GValue *values[PARAMETER];
  /* Where to look first, since we write fields in nearly this order. */
  gint next;
} Fields;

static gboolean
note_field (GstGpuFieldName name, const GValue *value, gpointer data)
{
  Fields *fields = data;

  for (gint tried = 0, i = fields->next; tried < PARAMETER; tried++, i++) {
    if (i == PARAMETER)
      i = 0;
    if (gst_gpu_field_has_name (name, names[i])) {
      fields->values[i] = value;
      fields->next = i + 1;
      break;
    }
  }
  return TRUE;
}

static const GValue *
get_value (const Fields *fields, Name name, GType type)
{
  const GValue *value = fields->values[name];

  return value && G_VALUE_TYPE (value) == type ? value : NULL;
}

static gboolean
get_int (const Fields *fields, Name name, gint *number)
{
  const GValue *value = get_value (fields, name, G_TYPE_INT);

  *number = value ? g_value_get_int (value) : 0;
  return value != NULL;
}

static gboolean
get_rectangle (const Fields *fields, Name x, GstVideoRectangle *r)
{
  return get_int (fields, x, &r->x) && get_int (fields, x + 1, &r->y) &&
      get_int (fields, x + 2, &r->w) && get_int (fields, x + 3, &r->h) && r->w >= 0 && r->h >= 0;
}

/* NULL unless the field has bytes, as many as some multiple of `unit` from 1 to `most`. */
static GBytes *
get_bytes (const Fields *fields, Name name, gsize unit, gsize most)
{
  const GValue *value = fields->values[name] ? get_value (fields, name, G_TYPE_BYTES) : NULL;
  GBytes *bytes = value ? g_value_get_boxed (value) : NULL;
  gsize size = bytes ? g_bytes_get_size (bytes) : 0;

  return size > 0 && size % unit == 0 && size / unit <= most ? g_bytes_ref (bytes) : NULL;
}

gboolean
gst_gpu_region_get_shape (const GstVideoRegionOfInterestMeta *region, GstGpuObjectShape *shape)
{
  const GList *item = find_parameter (region);

  if (!item)
    return FALSE;

  GstVideoRectangle place = get_place (region), box;
  GstGpuMask *mask = &shape->mask;
  Fields fields = { 0 };

  gst_gpu_structure_foreach (item->data, note_field, &fields);
  if (!get_rectangle (&fields, REGION, &box) || memcmp (&box, &place, sizeof box) != 0)
    return FALSE;

  const GValue *angle = get_value (&fields, ANGLE, G_TYPE_DOUBLE);
  shape->box.upright = place;
  if (angle && fabs (g_value_get_double (angle)) < G_MAXFLOAT && get_rectangle (&fields, BOX, &box))
    shape->box = (GstGpuTurnedBox){ box, (gfloat) g_value_get_double (angle) };
  if (get_rectangle (&fields, LAST_SEEN, &box))
    shape->last_seen = box;
  shape->keypoints = get_bytes (&fields, KEYPOINTS, GST_GPU_KEYPOINT_SIZE, GST_GPU_MOST_KEYPOINTS);
  if (get_int (&fields, MASK_WIDTH, &mask->width) &&
      get_int (&fields, MASK_HEIGHT, &mask->height) &&
      gst_gpu_mask_size_is_usable (mask->width, mask->height))
    mask->cells = get_bytes (&fields, MASK, (gsize) mask->width * mask->height, 1);
  return TRUE;
}

void
gst_gpu_region_move_shape (GstVideoRegionOfInterestMeta *moved,
    const GstVideoRegionOfInterestMeta *region, const GstGpuGeometry *geometry)
{
  if (!remove_parameter (moved))
    return;

  g_auto (GstGpuObjectShape) shape = { 0 };
  GstVideoRectangle place;

  if (!gst_gpu_region_get_shape (region, &shape) || !gst_gpu_object_shape_move (&shape, geometry))
    return;

  /* Around a turned box, this is tighter than the moved bounds of the old one. */
  GstGpuBox bounds = gst_gpu_box_of_rectangle (gst_gpu_turned_box_get_bounds (&shape.box));
  if (gst_gpu_geometry_clip_box (geometry, &bounds, &place))
    set_place (moved, place);
  gst_gpu_region_add_shape (moved, &shape);
}

void
gst_gpu_region_shift (GstVideoRegionOfInterestMeta *region, gint right, gint down)
{
  g_auto (GstGpuObjectShape) shape = { 0 };

  if (!gst_gpu_region_get_shape (region, &shape))
    shape.box.upright = get_place (region);
  remove_parameter (region);
  gst_gpu_object_shape_shift (&shape, right, down);
  set_place (region, gst_gpu_object_shape_get_region (&shape));
  gst_gpu_region_add_shape (region, &shape);
}
