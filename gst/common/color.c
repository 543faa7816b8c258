/* Describes `tone-map` and `premultiply`, and warns of HDR that may not come out as meant.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "color.h"

#include "param-specs.h"

GParamSpec *
gst_gpu_param_spec_tone_map (void)
{
  return g_param_spec_enum ("tone-map", "Tone map",
      "When HDR and BT.2020 colours are converted: auto, where the output's caps state other ones; "
      "on, also to SDR BT.709 for tensors and open caps; off, never",
      GST_TYPE_GPU_TONE_MAP, GST_GPU_TONE_MAP_AUTO, GST_GPU_PARAM_FLAGS);
}

GParamSpec *
gst_gpu_param_spec_premultiply (void)
{
  return g_param_spec_boolean ("premultiply", "Premultiply",
      "Weigh colours by alpha while resampling, as Pillow does for RGBA; alpha stays straight",
      FALSE, GST_GPU_PARAM_FLAGS);
}

void
gst_gpu_warn_of_colors (GstGpuColorWarnings *warned, GstElement *element, GstGpuToneMap tone_map,
    const GstGpuImageInfo *in, const GstGpuImageInfo *out)
{
  if (!gst_gpu_image_info_is_hdr (in))
    return;

  if (!warned->of_codes && tone_map == GST_GPU_TONE_MAP_AUTO &&
      out->transfer == GST_VIDEO_TRANSFER_UNKNOWN) {
    warned->of_codes = TRUE;
    GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
        ("the video is HDR and its codes are kept, so it looks washed out where SDR is expected; "
         "set tone-map=on to convert it, or off if that is meant"),
        (NULL));
  }

  gdouble peak = gst_gpu_image_info_get_peak (in);
  if (!warned->of_peak && in->peak != 0 && in->peak != peak &&
      gst_gpu_tone_map_converts (tone_map, in, out)) {
    g_autofree gchar *problem = in->peak < 0
        ? g_strdup ("is unreadable")
        : g_strdup_printf ("states an absurd peak of %g cd/m2", in->peak);

    warned->of_peak = TRUE;
    GST_ELEMENT_WARNING (element, STREAM, FORMAT,
        ("the video's content-light-level or mastering-display-info %s, so a peak of %g cd/m2 is "
         "assumed",
            problem, peak),
        (NULL));
  }
}
