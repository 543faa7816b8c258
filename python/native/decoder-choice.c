/* Chooses decoders: NVDEC on the device that converts, and else those on the CPU.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "groups.h"

#include <string.h>

/* NVDEC takes others too, but their standards leave its pixels free to differ from FFmpeg's. */
static const gchar *const exact_types[] = { "video/x-h264", "video/x-h265", "video/x-vp8",
  "video/x-vp9", "video/x-av1", NULL };

static gboolean
is_nvdec (GstPluginFeature *factory)
{
  return g_strcmp0 (gst_plugin_feature_get_plugin_name (factory), "nvcodec") == 0;
}

/* Each device has its own elements, and only those after the first have their number. */
static gboolean
is_on_device (const gchar *name, GstGpuDevice *device)
{
  const gchar *number = strstr (name, "device");

  return gst_gpu_device_get_backend (device) == GST_GPU_BACKEND_CUDA &&
      (number ? g_ascii_strtoll (number + strlen ("device"), NULL, 10) : 0) ==
      gst_gpu_device_get_id (device);
}

/* OpenH264 takes any profile, and then gives wrong B-frames without a word. */
static gboolean
is_exact_on_cpu (GstElementFactory *factory, const GstCaps *caps)
{
  const gchar *profile = gst_structure_get_string (gst_caps_get_structure (caps, 0), "profile");

  return !gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_HARDWARE) &&
      (!g_str_equal (GST_OBJECT_NAME (factory), "openh264dec") ||
          g_strcmp0 (profile, "constrained-baseline") == 0);
}

gchar *
gst_gpu_py_choose_decoder (GstGpuWorker *worker, const GstGpuPyGroup *group, gboolean nvdec)
{
  GstGpuDevice *device = gst_gpu_context_get_device (gst_gpu_worker_get_context (worker));
  const gchar *type = gst_structure_get_name (gst_caps_get_structure (group->caps, 0));

  if (g_str_equal (type, "video/x-raw"))
    return g_strdup ("identity");

  /* Those for an alpha plane are bins with threads of their own. */
  g_autoptr (GstCaps) caps = gst_caps_copy (group->caps);
  gst_caps_set_simple (caps, "codec-alpha", G_TYPE_BOOLEAN, FALSE, NULL);
  gst_structure_remove_field (gst_caps_get_structure (caps, 0), "alignment");

  GList *factories = gst_gpu_py_find_factories (GST_ELEMENT_FACTORY_TYPE_DECODER, caps);
  const gchar *best = NULL;
  for (GList *link = factories; link; link = link->next) {
    const gchar *name = GST_OBJECT_NAME (link->data);
    gboolean suits = is_nvdec (link->data)
        ? nvdec && g_strv_contains (exact_types, type) && is_on_device (name, device)
        : !nvdec && is_exact_on_cpu (link->data, caps);

    /* GStreamer 1.22 has two for NVDEC, of which the stateless one became the only one. */
    if (suits && (!best || (nvdec && strstr (name, "sl"))))
      best = name;
  }

  gchar *chosen = g_strdup (best ? best : "");
  gst_plugin_feature_list_free (factories);
  return chosen;
}

/* Some decoders want VP9's and AV1's hidden frames apart, or the profile or the format named. */
gboolean
gst_gpu_py_needs_parser (const gchar *decoder, const GstGpuPyGroup *group)
{
  const GstStructure *structure = gst_caps_get_structure (group->caps, 0);

  if (!gst_structure_has_name (structure, "video/x-vp9") &&
      !gst_structure_has_name (structure, "video/x-av1"))
    return FALSE;

  g_autoptr (GstElementFactory) factory = gst_element_factory_find (decoder);
  return factory && !gst_element_factory_can_sink_all_caps (factory, group->caps);
}
