/* Agrees on a frame rate that the batches keep.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rate.h"

#define RATE "framerate"

GstGpuBatchRate
gst_gpu_batch_rate_measure (const GArray *frames)
{
  GstGpuBatchRate rate = { 0, 1, TRUE };

  for (guint i = 0; i < frames->len; i++) {
    const GstGpuBatchPad *pad = g_array_index (frames, GstGpuBatchFrame, i).pad;

    if (pad->fps_n == 0) {
      rate.is_final = FALSE;
    } else if ((gint64) pad->fps_n * rate.d > (gint64) rate.n * pad->fps_d) {
      rate.n = pad->fps_n;
      rate.d = pad->fps_d;
    }
  }
  return rate;
}

static gboolean
allows (const GstStructure *offer, gint n, gint d)
{
  const GValue *rates = gst_structure_get_value (offer, RATE);
  g_auto (GValue) rate = G_VALUE_INIT;

  gst_value_set_fraction (g_value_init (&rate, GST_TYPE_FRACTION), n, d);
  return !rates || gst_value_intersect (NULL, rates, &rate);
}

gboolean
gst_gpu_batch_rate_fixate (const GstGpuBatchRate *rate, gboolean prefers_none, GstStructure *offer)
{
  gint n = rate->n, d = rate->d;

  if (allows (offer, 0, 1) && (prefers_none || !allows (offer, n, d))) {
    n = 0;
    d = 1;
  }
  if (allows (offer, n, d)) {
    gst_structure_set (offer, RATE, GST_TYPE_FRACTION, n, d, NULL);
    return TRUE;
  }

  gst_structure_fixate_field_nearest_fraction (offer, RATE, n, d);
  return !rate->is_final && gst_structure_get_fraction (offer, RATE, &n, &d) &&
      gst_util_fraction_compare (n, d, rate->n, rate->d) > 0;
}

GstCaps *
gst_gpu_batch_rate_prefer_demanded (GstCaps *caps, GstPad *src, gboolean only)
{
  g_autoptr (GstCaps) downstream = gst_pad_peer_query_caps (src, NULL);
  g_autoptr (GstCaps) demanded = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (downstream); i++) {
    const GstStructure *offer = gst_caps_get_structure (downstream, i);

    if (!gst_structure_has_name (offer, GST_GPU_TENSOR_MEDIA_TYPE))
      continue;
    if (allows (offer, 0, 1))
      return caps;

    for (guint k = 0; k < gst_caps_get_size (caps); k++) {
      g_autoptr (GstCaps) input = gst_caps_copy_nth (caps, k);
      g_autoptr (GstCaps) at_rate = gst_caps_copy (input);

      gst_caps_set_value (at_rate, RATE, gst_structure_get_value (offer, RATE));
      gst_caps_append (demanded, gst_caps_intersect (input, at_rate));
    }
  }

  if (only && !gst_caps_is_empty (demanded)) {
    gst_caps_unref (caps);
    return g_steal_pointer (&demanded);
  }
  return gst_caps_merge (g_steal_pointer (&demanded), caps);
}
