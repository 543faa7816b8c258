/* Looks upstream for the stock elements that are known to drop objects, or to leave them behind.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "object-loss.h"

#include "label-query.h"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

/* On an element that has been named, and on a pad that has the probe. */
static GQuark
mark_quark (void)
{
  return g_quark_from_static_string ("gst-gpu-object-loss");
}

static gboolean
get_video (GstElement *element, const gchar *pad_name, GstVideoInfo *info)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps && gst_video_info_from_caps (info, caps);
}

/* It passes frames on a device as they are. */
static gboolean
deinterlaces (GstElement *element)
{
  GstVideoInfo in, out;

  return get_video (element, "sink", &in) && GST_VIDEO_INFO_IS_INTERLACED (&in) &&
      get_video (element, "src", &out) && !GST_VIDEO_INFO_IS_INTERLACED (&out);
}

#if !GST_CHECK_VERSION(1, 28, 0)
static gboolean
makes_new_frames (GstElement *element)
{
  return !GST_IS_BASE_TRANSFORM (element) ||
      !(gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (element)) ||
          gst_base_transform_is_in_place (GST_BASE_TRANSFORM (element)));
}

/* It stretches objects over them too. Less than a pixel on each side is its usual rounding. */
static gboolean
adds_borders (GstElement *element)
{
  GstVideoInfo in, out;
  gboolean may;

  g_object_get (element, "add-borders", &may, NULL);
  if (!may || !get_video (element, "sink", &in) || !get_video (element, "src", &out))
    return FALSE;

  gdouble stretch = (gdouble) out.width * out.par_n / out.par_d / out.height /
      ((gdouble) in.width * in.par_n / in.par_d / in.height);
  return (stretch > 1 ? out.width * (1 - 1 / stretch) : out.height * (1 - stretch)) >= 2;
}
#endif

static const struct
{
  const gchar *stock;
  gboolean (*loses) (GstElement *element);
  const gchar *ours;
} culprits[] = {
  { "deinterlace", deinterlaces, "gpudeinterlace" },
#if !GST_CHECK_VERSION(1, 28, 0)
  { "compositor", makes_new_frames, "gpucompositor" },
  { "videobox", makes_new_frames, "gpuresize" },
  { "videocrop", makes_new_frames, "gpuresize" },
  { "videoflip", makes_new_frames, "gpuresize" },
  { "videoscale", adds_borders, "gpuresize" },
  { "videoconvertscale", adds_borders, "gpuresize" },
#endif
};

static void
check_element (GstElement *element, GstElement *user)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  for (gsize i = 0; factory && i < G_N_ELEMENTS (culprits); i++) {
    if (g_str_equal (GST_OBJECT_NAME (factory), culprits[i].stock) && culprits[i].loses (element) &&
        gst_gpu_element_follows_source_of_objects (element) &&
        g_object_replace_qdata (G_OBJECT (element), mark_quark (), NULL, element, NULL, NULL))
      GST_ELEMENT_WARNING (user, LIBRARY, SETTINGS,
          ("%s does not move the objects that were found before it, so they are not covered; mask "
           "before it, or use %s",
              GST_OBJECT_NAME (element), culprits[i].ours),
          (NULL));
  }
}

static gboolean
check_upstream (GstPad *sink, gpointer user)
{
  g_autoptr (GstPad) source = gst_pad_get_peer (sink);
  g_autoptr (GstElement) element = source ? gst_pad_get_parent_element (source) : NULL;

  if (element)
    check_element (element, user);
  if (source)
    gst_pad_forward (source, check_upstream, user);
  return FALSE;
}

/* By now videocrop has chosen between a copy and a crop meta. */
static GstPadProbeReturn
check_frame (GstPad *pad, GstPadProbeInfo *info, gpointer element)
{
  gboolean use_meta;

  g_object_set_qdata (G_OBJECT (pad), mark_quark (), NULL);
  g_object_get (element, "use-meta", &use_meta, NULL);
  if (use_meta)
    check_upstream (pad, element);
  return GST_PAD_PROBE_REMOVE;
}

void
gst_gpu_pad_check_for_object_loss (GstPad *pad)
{
  if (g_object_replace_qdata (G_OBJECT (pad), mark_quark (), NULL, pad, NULL, NULL))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, check_frame, GST_PAD_PARENT (pad), NULL);
}
