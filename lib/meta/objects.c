/* Reads objects from region-of-interest and analytics metas.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "detection.h"
#include "fold.h"
#include "move.h"
#include "names.h"
#include "prefetch.h"

#include <gst/gpu/gpu-objects.h>
#include <gst/video/video.h>
#include <math.h>

#if HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

/* What a structure with one field spans. */
#define PARAMETER_SIZE 128

static struct
{
  GstGpuName detection;
  GstGpuName confidence;
  GstGpuName object_id;
  GstGpuName id;
  GstGpuName shape;
  GstGpuName attribute;
} names;

static void
make_names (void)
{
  static gsize made;

  if (g_once_init_enter (&made)) {
    gst_gpu_name_set (&names.detection, "detection");
    gst_gpu_name_set (&names.confidence, "confidence");
    gst_gpu_name_set (&names.object_id, "object_id");
    gst_gpu_name_set (&names.id, "id");
    gst_gpu_name_set (&names.shape, GST_GPU_SHAPE_PARAMETER);
    gst_gpu_name_set (&names.attribute, "attribute");
    g_once_init_leave (&made, TRUE);
  }
}

static gboolean
convert (const GValue *value, GType type, GValue *result)
{
  return value && g_value_transform (value, g_value_init (result, type));
}

static inline __attribute__ ((always_inline)) void
read_parameter (GstGpuObject *object, const GstStructure *parameter)
{
  GstGpuFieldName name = gst_gpu_structure_get_name (parameter);
  GValue number = G_VALUE_INIT;

  if (gst_gpu_field_has_name (name, names.detection)) {
    const GValue *value = gst_gpu_structure_get_field (parameter, names.confidence);

    if (value && G_VALUE_TYPE (value) != G_TYPE_DOUBLE)
      value = convert (value, G_TYPE_DOUBLE, &number) ? &number : NULL;
    object->has_confidence = value != NULL;
    object->confidence = value ? g_value_get_double (value) : 0;
  } else if (gst_gpu_field_has_name (name, names.object_id)) {
    const GValue *value = gst_gpu_structure_get_field (parameter, names.id);

    if (value && G_VALUE_TYPE (value) != G_TYPE_UINT64)
      value = convert (value, G_TYPE_UINT64, &number) ? &number : NULL;
    if (value) {
      object->has_track = TRUE;
      object->track = g_value_get_uint64 (value);
    }
  } else if (gst_gpu_field_has_name (name, names.shape)) {
    object->may_have_shape = TRUE;
    object->shape_parameter = parameter;
  }
}

static inline __attribute__ ((always_inline)) void
read_region (GstGpuObject *object, const GstVideoRegionOfInterestMeta *region)
{
  /* Detectors put negative positions into these unsigned fields. */
  *object = (GstGpuObject){ (gint) region->x, (gint) region->y, (gint) MIN (region->w, G_MAXINT),
    (gint) MIN (region->h, G_MAXINT), region->roi_type, region->roi_type, region->id };

  for (const GList *item = region->params; item; item = item->next)
    read_parameter (object, item->data);
  object->has_confidence &= !isnan (object->confidence);
}

/* Sends for a few regions' parameters together, one link of their lists at a time. */
static void
prefetch_parameters (const GList **lists, guint count)
{
  while (count > 0) {
    guint longer = 0;

    for (guint i = 0; i < count; i++) {
      gst_gpu_prefetch (lists[i]->data, PARAMETER_SIZE);
      if (lists[i]->next)
        __builtin_prefetch (lists[longer++] = lists[i]->next);
    }
    count = longer;
  }
}

/* Reads the regions from `meta` on, up to a few or up to a meta of another kind, and returns the
 * meta after them. */
static GstMeta *
add_regions (GArray *objects, GstBuffer *buffer, GstMeta *meta, gpointer *state)
{
  const GstVideoRegionOfInterestMeta *regions[GST_GPU_PREFETCHED_OBJECTS];
  const GList *lists[GST_GPU_PREFETCHED_OBJECTS];
  const GType api = meta->info->api;
  guint count = 0, n_lists = 0;

  for (; meta && meta->info->api == api && count < G_N_ELEMENTS (regions); count++) {
    regions[count] = (GstVideoRegionOfInterestMeta *) meta;
    if (regions[count]->params)
      __builtin_prefetch (lists[n_lists++] = regions[count]->params);
    meta = gst_buffer_iterate_meta (buffer, state);
  }
  prefetch_parameters (lists, n_lists);

  guint first = objects->len;
  g_array_set_size (objects, first + count);
  for (guint i = 0; i < count; i++)
    read_region (&g_array_index (objects, GstGpuObject, first + i), regions[i]);
  return meta;
}

static GstGpuDetection *
new_detection (const GstGpuObject *object)
{
  return gst_gpu_detection_copy (
      &(GstGpuDetection){ gst_gpu_box_of_rectangle ((GstVideoRectangle){
                              object->x, object->y, object->width, object->height }),
          object->label ? object->label : g_quark_from_static_string (""),
          object->has_confidence ? object->confidence : -1, object->has_track, object->track });
}

static void
read_shape (GstGpuDetection *detection, const GstGpuObject *object, const GstStructure *parameter)
{
  const GstGpuObjectShape *kept = gst_gpu_region_shape_get (gst_gpu_parameter_get_shape (parameter),
      (GstVideoRectangle){ object->x, object->y, object->width, object->height });

  if (kept) {
    GstGpuObjectShape shape = gst_gpu_object_shape_copy (kept);

    gst_gpu_detection_take_shape (detection, &shape);
  }
}

static void
read_attribute (GstGpuDetection *detection, const GstStructure *parameter)
{
  const gchar *label = gst_structure_get_string (parameter, "label");
  GValue number = G_VALUE_INIT;

  if (label)
    gst_gpu_detection_add_attribute (detection, label,
        convert (gst_structure_get_value (parameter, "confidence"), G_TYPE_DOUBLE, &number)
            ? g_value_get_double (&number)
            : -1);
}

static GstGpuDetection *
read_whole_region (const GstGpuObject *object, const GstVideoRegionOfInterestMeta *region)
{
  GstGpuDetection *detection = new_detection (object);

  for (const GList *item = region->params; item; item = item->next) {
    if (gst_gpu_structure_has_name (item->data, names.shape))
      read_shape (detection, object, item->data);
    else if (gst_gpu_structure_has_name (item->data, names.attribute))
      read_attribute (detection, item->data);
  }
  return detection;
}

#if HAVE_GST_ANALYTICS
static gboolean
has_entries (GstAnalyticsRelationMeta *meta, GstAnalyticsMtdType type)
{
  GstAnalyticsMtd entry;
  gpointer state = NULL;

  return gst_analytics_relation_meta_iterate (meta, &state, type, &entry);
}

static gboolean
has_shapes (GstAnalyticsRelationMeta *meta)
{
  gpointer state = NULL;

  for (GstAnalyticsMtd entry;
       gst_analytics_relation_meta_iterate (meta, &state, GST_ANALYTICS_MTD_TYPE_ANY, &entry);) {
    if (gst_gpu_analytics_type_is_shape (gst_analytics_mtd_get_mtd_type (&entry)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
find_related (GstAnalyticsMtd *detection, GstAnalyticsMtdType type, GstAnalyticsMtd *related)
{
  return gst_analytics_relation_meta_get_direct_related (
      detection->meta, detection->id, GST_ANALYTICS_REL_TYPE_ANY, type, NULL, related);
}

static void
read_class (GstGpuObject *object, GstAnalyticsMtd *classes)
{
  gfloat best = -INFINITY;

  for (gsize i = 0; i < gst_analytics_cls_mtd_get_length (classes); i++) {
    gfloat level = gst_analytics_cls_mtd_get_level (classes, i);

    if (level > best) {
      best = level;
      object->label = gst_analytics_cls_mtd_get_quark (classes, i);
    }
  }
  if (!object->has_confidence && best >= 0) {
    object->has_confidence = TRUE;
    object->confidence = best;
  }
}

static void
add_detections (GArray *objects, GstAnalyticsRelationMeta *meta)
{
  GstAnalyticsMtdType class_type = gst_analytics_cls_mtd_get_mtd_type (),
                      track_type = gst_analytics_tracking_mtd_get_mtd_type ();
  /* Each search for a relation walks all entries. */
  gboolean classes = has_entries (meta, class_type), tracks = has_entries (meta, track_type);
  gboolean shapes = has_shapes (meta);
  GstAnalyticsMtd detection, related;
  gpointer state = NULL;

  while (gst_analytics_relation_meta_iterate (
      meta, &state, gst_analytics_od_mtd_get_mtd_type (), &detection)) {
    GstGpuObject object = { .id = (gint) detection.id };
    GstClockTime first_seen, last_seen;
    GstGpuTurnedBox box;
    gfloat confidence;
    gboolean lost;

    if (!gst_gpu_read_detection (&detection, &box, &confidence))
      continue;

    GstVideoRectangle bounds = gst_gpu_turned_box_get_bounds (&box);
    object.x = bounds.x;
    object.y = bounds.y;
    object.width = bounds.w;
    object.height = bounds.h;
    object.label = object.kind = gst_analytics_od_mtd_get_obj_type (&detection);
    object.has_confidence = confidence >= 0;
    object.confidence = confidence;
    object.may_have_shape = shapes || box.angle != 0;

    if (classes && find_related (&detection, class_type, &related))
      read_class (&object, &related);
    object.has_track = tracks && find_related (&detection, track_type, &related) &&
        gst_analytics_tracking_mtd_get_info (
            &related, &object.track, &first_seen, &last_seen, &lost);
    g_array_append_val (objects, object);
  }
}

/* Of the related classes, the first is the label, and the others are attributes. */
static GstGpuDetection *
read_whole_entry (const GstGpuObject *object, GstAnalyticsMtd entry)
{
  GstGpuDetection *detection = new_detection (object);
  GstAnalyticsMtd related;
  GstGpuObjectShape shape = { 0 };
  gpointer state = NULL;
  guint n_classes = 0;
  gfloat confidence;

  gst_gpu_read_detection (&entry, &shape.box, &confidence);
  while (gst_analytics_relation_meta_get_direct_related (entry.meta, entry.id,
      GST_ANALYTICS_REL_TYPE_ANY, GST_ANALYTICS_MTD_TYPE_ANY, &state, &related)) {
    GstGpuObject likeliest = { .confidence = -1 };

    if (gst_analytics_mtd_get_mtd_type (&related) != gst_analytics_cls_mtd_get_mtd_type ())
      gst_gpu_analytics_read_shape (&related, &shape);
    else if (n_classes++ > 0)
      read_class (&likeliest, &related);
    if (likeliest.label)
      gst_gpu_detection_add_attribute (
          detection, g_quark_to_string (likeliest.label), likeliest.confidence);
  }
  gst_gpu_detection_take_shape (detection, &shape);
  return detection;
}
#endif

/**
 * gst_gpu_buffer_get_objects:
 * @buffer: a buffer
 *
 * Lists the buffer's objects in the order of its metas. A #GstVideoRegionOfInterestMeta has its
 * confidence in the `confidence` field of a `detection` parameter, and its track in the `id` field
 * of an `object_id` parameter. Analytics metas are read if the library was built with them.
 *
 * Returns: (transfer full) (element-type GstGpuObject): the objects
 */
GArray *
gst_gpu_buffer_get_objects (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  GType region_api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  GArray *objects = g_array_new (FALSE, FALSE, sizeof (GstGpuObject));
  gpointer state = NULL;

  make_names ();
  for (GstMeta *meta = gst_buffer_iterate_meta (buffer, &state); meta;) {
    if (meta->info->api == region_api) {
      meta = add_regions (objects, buffer, meta, &state);
      continue;
    }
    if (gst_gpu_meta_is_fold (meta)) {
      g_autoptr (GstBuffer) opened = gst_gpu_fold_open (meta);
      g_autoptr (GArray) folded = gst_gpu_buffer_get_objects (opened);

      for (guint i = 0; i < folded->len; i++)
        g_array_index (folded, GstGpuObject, i).shape_parameter = NULL;
      g_array_append_vals (objects, folded->data, folded->len);
#if HAVE_GST_ANALYTICS
    } else if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE) {
      add_detections (objects, (GstAnalyticsRelationMeta *) meta);
#endif
    }
    meta = gst_buffer_iterate_meta (buffer, &state);
  }
  for (guint i = 0; i < objects->len; i++)
    g_array_index (objects, GstGpuObject, i).index = i;
  return objects;
}

/* A walk through a buffer's objects, which reads some of them whole. */
typedef struct
{
  const GstGpuObject *wanted;
  const GstGpuObject *end;
  gsize index;
  GPtrArray *detections;
} Walk;

/* Steps over an object, and gives it if it is wanted. */
static const GstGpuObject *
step (Walk *walk)
{
  return walk->wanted < walk->end && walk->wanted->index == walk->index++ ? walk->wanted++ : NULL;
}

static void
read_wanted (GstBuffer *buffer, Walk *walk)
{
  GType region_api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  const GstGpuObject *object;
  gpointer state = NULL;

  for (GstMeta *meta;
       walk->wanted < walk->end && (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (meta->info->api == region_api) {
      if ((object = step (walk)))
        g_ptr_array_add (
            walk->detections, read_whole_region (object, (GstVideoRegionOfInterestMeta *) meta));
    } else if (gst_gpu_meta_is_fold (meta)) {
      g_autoptr (GstBuffer) opened = gst_gpu_fold_open (meta);

      read_wanted (opened, walk);
#if HAVE_GST_ANALYTICS
    } else if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE) {
      gpointer place = NULL;

      for (GstAnalyticsMtd entry;
           gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta, &place,
               gst_analytics_od_mtd_get_mtd_type (), &entry);) {
        if ((object = step (walk)))
          g_ptr_array_add (walk->detections, read_whole_entry (object, entry));
      }
#endif
    }
  }
}

/**
 * gst_gpu_buffer_get_detections_of:
 * @buffer: a buffer
 * @objects: (array length=n_objects) (nullable): some of what gst_gpu_buffer_get_objects() gives
 *   for it, in the same order
 * @n_objects: how many
 *
 * Does what gst_gpu_buffer_get_detections() does, and spends no time on the other objects.
 *
 * Returns: (transfer container) (element-type GstGpuDetection): a detection for each of @objects
 */
GPtrArray *
gst_gpu_buffer_get_detections_of (GstBuffer *buffer, const GstGpuObject *objects, guint n_objects)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && (objects || n_objects == 0), NULL);

  GPtrArray *detections = g_ptr_array_new_full (n_objects, (GDestroyNotify) gst_gpu_detection_free);

  make_names ();
  if (n_objects > 0)
    read_wanted (buffer, &(Walk){ objects, objects + n_objects, 0, detections });
  g_warn_if_fail (detections->len == n_objects);
  return detections;
}

/**
 * gst_gpu_buffer_get_detections:
 * @buffer: a buffer
 *
 * Lists the objects of gst_gpu_buffer_get_objects(), in the same order, with their angles,
 * keypoints, masks and attributes. That call is the faster one for upright boxes.
 *
 * Returns: (transfer container) (element-type GstGpuDetection): the objects, in the buffer's pixels
 */
GPtrArray *
gst_gpu_buffer_get_detections (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);

  return gst_gpu_buffer_get_detections_of (buffer, (GstGpuObject *) objects->data, objects->len);
}
