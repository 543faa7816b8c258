/* A sink pad's properties, the caps of the picture that it shows, and where that goes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pad.h"

#include "common/compat.h"
#include "common/caps.h"

#include <gst/video/navigation.h>

G_DEFINE_TYPE (GstGpuCompositorPad, gst_gpu_compositor_pad, GST_TYPE_VIDEO_AGGREGATOR_PAD)

#define MEMBER(name) GST_GPU_MEMBER (GstGpuCompositorPad, name)

static void
replace_caps (GstGpuFrameCaps *to, const GstGpuFrameCaps *from)
{
  gst_caps_replace (&to->caps, from->caps);
  *to = *from;
}

static void
forget_caps (GstGpuCompositorPad *self)
{
  replace_caps (&self->latest, &(GstGpuFrameCaps){ 0 });
  replace_caps (&self->shown, &self->latest);
  self->newest = NULL;
}

static void
gst_gpu_compositor_pad_constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_gpu_compositor_pad_parent_class)->constructed (object);
  gst_gpu_input_init (&GST_GPU_COMPOSITOR_PAD (object)->input, GST_AGGREGATOR_PAD (object), NULL);
}

static void
gst_gpu_compositor_pad_finalize (GObject *object)
{
  GstGpuCompositorPad *self = GST_GPU_COMPOSITOR_PAD (object);

  forget_caps (self);
  gst_gpu_input_clear (&self->input);

  G_OBJECT_CLASS (gst_gpu_compositor_pad_parent_class)->finalize (object);
}

static void
gst_gpu_compositor_pad_class_init (GstGpuCompositorPadClass *klass)
{
  static const GEnumValue policies[] = {
    { GST_GPU_SIZING_POLICY_NONE, "Stretch the picture over the rectangle", "none" },
    { GST_GPU_SIZING_POLICY_KEEP_ASPECT_RATIO,
        "Centre the picture in the rectangle, as large as its aspect ratio allows",
        "keep-aspect-ratio" },
    { 0 },
  };
  const GstGpuProperty table[] = {
    { MEMBER (xpos),
        g_param_spec_int ("xpos", "X position", "The left edge of the rectangle, in pixels",
            G_MININT, G_MAXINT, 0, GST_GPU_PARAM_FLAGS) },
    { MEMBER (ypos),
        g_param_spec_int ("ypos", "Y position", "The top edge of the rectangle, in pixels",
            G_MININT, G_MAXINT, 0, GST_GPU_PARAM_FLAGS) },
    { MEMBER (width),
        g_param_spec_int ("width", "Width", "The rectangle's width; 0 or less is the picture's own",
            G_MININT, G_MAXINT, -1, GST_GPU_PARAM_FLAGS) },
    { MEMBER (height),
        g_param_spec_int ("height", "Height",
            "The rectangle's height; 0 or less is the picture's own", G_MININT, G_MAXINT, -1,
            GST_GPU_PARAM_FLAGS) },
    { MEMBER (alpha),
        g_param_spec_double (
            "alpha", "Alpha", "The picture's opacity", 0, 1, 1, GST_GPU_PARAM_FLAGS) },
    { MEMBER (sizing_policy),
        g_param_spec_enum ("sizing-policy", "Sizing policy", "How the picture fills the rectangle",
            gst_gpu_register_enum ("GstGpuSizingPolicy", policies), GST_GPU_SIZING_POLICY_NONE,
            GST_GPU_PARAM_FLAGS | GST_PARAM_CONTROLLABLE) },
  };

  G_OBJECT_CLASS (klass)->constructed = gst_gpu_compositor_pad_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_compositor_pad_finalize;
  /* The base class would map each frame on the host. */
  GST_VIDEO_AGGREGATOR_PAD_CLASS (klass)->prepare_frame = NULL;
  GST_VIDEO_AGGREGATOR_PAD_CLASS (klass)->clean_frame = NULL;
  gst_gpu_properties_class_init (klass, offsetof (GstGpuCompositorPad, properties));
  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
}

static void
gst_gpu_compositor_pad_init (GstGpuCompositorPad *self)
{
}

void
gst_gpu_compositor_pad_reset (GstGpuCompositorPad *pad)
{
  forget_caps (pad);
  pad->warned = (GstGpuColorWarnings){ 0 };
  gst_gpu_compositor_pad_set_layer (pad, NULL);
  gst_gpu_properties_reset (&pad->properties);
}

/* Call this before `newest` or the latest caps change, and before the picture is used. */
static void
follow_picture (GstGpuCompositorPad *self)
{
  if (self->shown.caps != self->latest.caps && self->newest &&
      self->newest == gst_video_aggregator_pad_get_current_buffer (&self->parent))
    replace_caps (&self->shown, &self->latest);
}

gboolean
gst_gpu_compositor_pad_set_caps (GstGpuCompositorPad *pad, GstCaps *caps)
{
  GstGpuFrameCaps given = { caps, .mixed_fields = gst_gpu_caps_mix_fields (caps) };

  if (!gst_gpu_image_info_from_caps (&given.info, caps, NULL))
    return FALSE;
  follow_picture (pad);
  replace_caps (&pad->latest, &given);
  pad->newest = NULL;
  return TRUE;
}

GstBuffer *
gst_gpu_compositor_pad_clip (GstAggregator *owner, GstAggregatorPad *pad, GstBuffer *buffer)
{
  GstGpuCompositorPad *self = (GstGpuCompositorPad *) pad;

  follow_picture (self);
  self->newest = buffer;
  return buffer;
}

static gboolean
apply (GstObject *owner, GError **error)
{
  const GstGpuCompositorPad *self = GST_GPU_COMPOSITOR_PAD (owner);

  return MAX (self->width, self->height) <= GST_GPU_MAX_LAYER_SIZE ||
      gst_gpu_refuse_property (error, "%s: width and height must be at most %d",
          GST_OBJECT_NAME (owner), GST_GPU_MAX_LAYER_SIZE);
}

gboolean
gst_gpu_compositor_pad_update (GstGpuCompositorPad *pad, GError **error)
{
  return gst_gpu_properties_update (&pad->properties, apply, error);
}

GstBuffer *
gst_gpu_compositor_pad_get_frame (GstGpuCompositorPad *pad, GstGpuImageInfo *info)
{
  GstBuffer *buffer = gst_video_aggregator_pad_get_current_buffer (&pad->parent);

  if (!buffer || gst_gpu_buffer_is_gap (buffer))
    return NULL;

  gst_buffer_ref (buffer);
  follow_picture (pad);
  *info = pad->shown.info;
  if (pad->shown.mixed_fields)
    info->interleaved = GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return buffer;
}

/* Rounds down. What no gint holds is far beyond any limit. */
static gint
scale (gint length, guint64 numerator, guint64 denominator)
{
  return (gint) MIN (gst_util_uint64_scale (length, numerator, denominator), G_MAXINT);
}

/* Rounds as the stock compositor does, so that the two agree to the pixel. */
GstVideoRectangle
gst_gpu_compositor_pad_place (
    const GstGpuCompositorPad *pad, const GstGpuImageInfo *in, gint par_n, gint par_d)
{
  GstVideoRectangle box = { 0, 0, pad->width > 0 ? pad->width : in->width,
    pad->height > 0 ? pad->height : in->height };
  GstVideoRectangle place = box;
  /* A pixel of the picture is as wide as `wide` / `narrow` of the frame's. */
  guint64 wide = (guint64) in->par_n * par_d, narrow = (guint64) in->par_d * par_n;
  guint n, d;

  if (pad->sizing_policy == GST_GPU_SIZING_POLICY_KEEP_ASPECT_RATIO) {
    gdouble height = (gdouble) box.w * in->height * (gdouble) narrow / (in->width * (gdouble) wide);
    GstVideoRectangle shape = { 0, 0, box.w, (gint) CLAMP (height, 1, G_MAXINT) };

    gst_video_center_rect (&shape, &box, &place, TRUE);
  } else if (wide != narrow) {
    if (gst_video_calculate_display_ratio (
            &n, &d, box.w, box.h, in->par_n, in->par_d, par_n, par_d) &&
        box.h % n != 0 && box.w % d == 0)
      place.h = scale (box.h, narrow, wide);
    else
      place.w = scale (box.w, wide, narrow);
  }
  place.x = (gint) MIN ((gint64) pad->xpos + place.x, G_MAXINT);
  place.y = (gint) MIN ((gint64) pad->ypos + place.y, G_MAXINT);
  return place;
}

void
gst_gpu_compositor_pad_set_layer (GstGpuCompositorPad *pad, const GstGpuLayer *layer)
{
  const GstVideoRectangle nowhere = { 0 };

  GST_OBJECT_LOCK (pad);
  pad->size = layer ? layer->crop : nowhere;
  pad->place = layer ? layer->place : nowhere;
  GST_OBJECT_UNLOCK (pad);
}

gboolean
gst_gpu_compositor_pad_navigate (GstGpuCompositorPad *pad, GstEvent *event, gdouble x, gdouble y)
{
  GST_OBJECT_LOCK (pad);
  GstVideoRectangle size = pad->size, place = pad->place;
  GST_OBJECT_UNLOCK (pad);

  x -= place.x;
  y -= place.y;
  if (!(x >= 0 && x < place.w && y >= 0 && y < place.h))
    return FALSE;

  GstEvent *own = gst_event_copy (event);
  gst_navigation_event_set_coordinates (own, x * size.w / place.w, y * size.h / place.h);
  return gst_pad_push_event (GST_PAD (pad), own);
}
