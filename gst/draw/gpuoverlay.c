/* The gpuoverlay element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpuoverlay
 *
 * Blends overlay compositions on the device, so that textoverlay, subtitle renderers and
 * objectdetectionoverlay never touch the frame, and then draws a PNG picture.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! textoverlay text=Hello ! gpuoverlay location=logo.png ! fakesink
 * ```
 */

#include "drawer.h"

#include "common/caps.h"

#define COMPOSITION_FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION
#define COMPOSITION_API GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE

#define MEMBER(name) GST_GPU_MEMBER (GstGpuOverlay, name)

G_DECLARE_FINAL_TYPE (GstGpuOverlay, gst_gpu_overlay, GST, GPU_OVERLAY, GstGpuDrawer)

struct _GstGpuOverlay
{
  GstGpuDrawer parent;

  const gchar *location;
  gint offset_x;
  gint offset_y;
  gdouble alpha;

  GstVideoOverlayRectangle *picture;
  /* The current frame's rectangles, as a set. */
  GHashTable *drawn;
};

G_DEFINE_TYPE (GstGpuOverlay, gst_gpu_overlay, GST_TYPE_GPU_DRAWER)
GST_ELEMENT_REGISTER_DECLARE (gpuoverlay);
GST_ELEMENT_REGISTER_DEFINE (gpuoverlay, "gpuoverlay", GST_RANK_NONE, gst_gpu_overlay_get_type ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_gpu_overlay_parent_class)

static GstVideoOverlayRectangle *
load_picture (const gchar *location, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GstVideoOverlayRectangle *picture = gst_gpu_picture_load (location, &cause);

  if (!picture)
    g_set_error (error, GST_RESOURCE_ERROR,
        g_file_test (location, G_FILE_TEST_EXISTS) ? GST_RESOURCE_ERROR_READ
                                                   : GST_RESOURCE_ERROR_NOT_FOUND,
        "location: %s", cause->message);
  return picture;
}

static gboolean
gst_gpu_overlay_apply (GstGpuFilter *filter, GError **error)
{
  GstGpuOverlay *self = GST_GPU_OVERLAY (filter);

  if (gst_gpu_filter_changed (filter, &self->location)) {
    g_clear_pointer (&self->picture, gst_video_overlay_rectangle_unref);
    if (*self->location && !(self->picture = load_picture (self->location, error)))
      return FALSE;
  }
  if (self->picture)
    gst_video_overlay_rectangle_set_global_alpha (self->picture, (gfloat) self->alpha);
  return TRUE;
}

/* A negative offset counts from the far edge. */
static gint
place (gint offset, guint size, gint frame_size)
{
  return offset >= 0 ? offset : frame_size - (gint) size + MAX (offset, G_MININT / 2);
}

static void
add_logo (GstGpuOverlay *self)
{
  GstGpuDrawer *drawer = &self->parent;
  const GstGpuImageInfo *info = &drawer->parent.in_info;
  guint width, height;

  gst_video_overlay_rectangle_get_render_rectangle (self->picture, NULL, NULL, &width, &height);
  gst_video_overlay_rectangle_set_render_rectangle (self->picture,
      place (self->offset_x, width, info->width), place (self->offset_y, height, info->height),
      width, height);
  gst_gpu_draw_list_add_picture (drawer->list, self->picture);
}

/* A copy of a rectangle has the same buffer. */
static GstBuffer *
get_pixels (gconstpointer rectangle)
{
  GstVideoOverlayRectangle *readable = (GstVideoOverlayRectangle *) rectangle;

  return gst_video_overlay_rectangle_get_pixels_unscaled_raw (readable,
      gst_video_overlay_rectangle_get_flags (readable) |
          GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA);
}

static guint
hash_rectangle (gconstpointer rectangle)
{
  return g_direct_hash (get_pixels (rectangle));
}

static gboolean
is_same_rectangle (gconstpointer first, gconstpointer second)
{
  gint x[2], y[2];

  gst_video_overlay_rectangle_get_render_rectangle ((gpointer) first, &x[0], &y[0], NULL, NULL);
  gst_video_overlay_rectangle_get_render_rectangle ((gpointer) second, &x[1], &y[1], NULL, NULL);
  return get_pixels (first) == get_pixels (second) && x[0] == x[1] && y[0] == y[1];
}

static gboolean
gst_gpu_overlay_compose (GstGpuDrawer *drawer, GstBuffer *buffer, GError **error)
{
  GstGpuOverlay *self = GST_GPU_OVERLAY (drawer);
  gpointer state = NULL;
  GstMeta *meta;

  /* A second textoverlay adds a meta with copies of the first one's rectangles. */
  while ((meta = gst_buffer_iterate_meta_filtered (buffer, &state, COMPOSITION_API))) {
    GstVideoOverlayComposition *composition = ((GstVideoOverlayCompositionMeta *) meta)->overlay;

    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (composition); i++) {
      GstVideoOverlayRectangle *rectangle =
          gst_video_overlay_composition_get_rectangle (composition, i);

      if (g_hash_table_add (self->drawn, rectangle))
        gst_gpu_draw_list_add_picture (drawer->list, rectangle);
    }
  }
  g_hash_table_remove_all (self->drawn);

  if (self->picture)
    add_logo (self);
  return TRUE;
}

static GstCaps *
gst_gpu_overlay_transform_formats (GstGpuFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);

  if (direction == GST_PAD_SRC)
    return gst_gpu_caps_add_compositions (result, TRUE);
  for (guint i = 0; i < gst_caps_get_size (result); i++)
    gst_caps_features_remove (gst_caps_get_features (result, i), COMPOSITION_FEATURE);
  return result;
}

/* Downstream's wishes for compositions, such as its window's size, no longer apply. */
static gboolean
gst_gpu_overlay_propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  guint index;

  if (!PARENT_CLASS->propose_allocation (base, decided, query))
    return FALSE;
  while (gst_query_find_allocation_meta (query, COMPOSITION_API, &index))
    gst_query_remove_nth_allocation_meta (query, index);
  gst_query_add_allocation_meta (query, COMPOSITION_API, NULL);
  return TRUE;
}

static void
gst_gpu_overlay_finalize (GObject *object)
{
  GstGpuOverlay *self = GST_GPU_OVERLAY (object);

  g_clear_pointer (&self->picture, gst_video_overlay_rectangle_unref);
  g_hash_table_unref (self->drawn);

  G_OBJECT_CLASS (gst_gpu_overlay_parent_class)->finalize (object);
}

static void
gst_gpu_overlay_class_init (GstGpuOverlayClass *klass)
{
  GstGpuDrawerClass *drawer_class = GST_GPU_DRAWER_CLASS (klass);
  const GstGpuProperty table[] = {
    { MEMBER (location),
        g_param_spec_string (
            "location", "Location", "A PNG file to draw", NULL, GST_GPU_PARAM_FLAGS) },
    { MEMBER (offset_x),
        g_param_spec_int ("offset-x", "Horizontal offset",
            "Pixels from the left edge to the picture or, if negative, from the right edge",
            G_MININT, G_MAXINT, 0, GST_GPU_PARAM_FLAGS) },
    { MEMBER (offset_y),
        g_param_spec_int ("offset-y", "Vertical offset",
            "Pixels from the top edge to the picture or, if negative, from the bottom edge",
            G_MININT, G_MAXINT, 0, GST_GPU_PARAM_FLAGS) },
    { MEMBER (alpha),
        g_param_spec_double (
            "alpha", "Alpha", "The picture's opacity", 0, 1, 1, GST_GPU_PARAM_FLAGS) },
  };

  G_OBJECT_CLASS (klass)->finalize = gst_gpu_overlay_finalize;
  gst_gpu_drawer_install_properties (klass, 0, table, G_N_ELEMENTS (table), FALSE);
  gst_gpu_add_pad_template (GST_ELEMENT_CLASS (klass), "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      gst_gpu_caps_add_compositions (gst_gpu_caps_new_template (FALSE), TRUE));

  GST_BASE_TRANSFORM_CLASS (klass)->propose_allocation = gst_gpu_overlay_propose_allocation;
  GST_GPU_FILTER_CLASS (klass)->transform_formats = gst_gpu_overlay_transform_formats;
  GST_GPU_FILTER_CLASS (klass)->apply = gst_gpu_overlay_apply;
  drawer_class->compose = gst_gpu_overlay_compose;
  drawer_class->consumed_meta = COMPOSITION_API;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "GPU overlay blender",
      "Filter/Editor/Video/Hardware",
      "Blends the text of upstream elements such as textoverlay (overlay compositions), and a PNG "
      "picture, on a CUDA or OpenCL device",
      GST_GPU_AUTHORS);
}

static void
gst_gpu_overlay_init (GstGpuOverlay *self)
{
  self->drawn = g_hash_table_new (hash_rectangle, is_same_rectangle);
}
