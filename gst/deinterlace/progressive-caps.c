/* Changes the interlace mode and the frame rate of caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "progressive-caps.h"

#define MODE "interlace-mode"

/* A rate whose product does not fit a fraction stays as it is. */
static void
scale_fraction (GValue *result, const GValue *rate, gint factor_n, gint factor_d)
{
  gint n = gst_value_get_fraction_numerator (rate), d = gst_value_get_fraction_denominator (rate);

  gst_util_fraction_multiply (n, d, factor_n, factor_d, &n, &d);
  gst_value_set_fraction (g_value_init (result, GST_TYPE_FRACTION), n, d);
}

static void
scale_item (GValue *result, const GValue *item, gint n, gint d)
{
  if (GST_VALUE_HOLDS_FRACTION (item)) {
    scale_fraction (result, item, n, d);
    return;
  }

  g_value_copy (item, g_value_init (result, G_VALUE_TYPE (item)));
  if (GST_VALUE_HOLDS_FRACTION_RANGE (item)) {
    GValue least = G_VALUE_INIT, greatest = G_VALUE_INIT;

    scale_fraction (&least, gst_value_get_fraction_range_min (item), n, d);
    scale_fraction (&greatest, gst_value_get_fraction_range_max (item), n, d);
    if (gst_value_compare (&least, &greatest) == GST_VALUE_LESS_THAN)
      gst_value_set_fraction_range (result, &least, &greatest);
  }
}

static void
scale_rate (GstStructure *structure, gint n, gint d)
{
  const GValue *rates = gst_structure_get_value (structure, "framerate");
  GValue result = G_VALUE_INIT;

  if (!rates)
    return;
  if (GST_VALUE_HOLDS_LIST (rates)) {
    gst_value_list_init (&result, 0);
    for (guint i = 0; i < gst_value_list_get_size (rates); i++) {
      GValue item = G_VALUE_INIT;

      scale_item (&item, gst_value_list_get_value (rates, i), n, d);
      gst_value_list_append_and_take_value (&result, &item);
    }
  } else {
    scale_item (&result, rates, n, d);
  }
  gst_structure_take_value (structure, "framerate", &result);
}

static gboolean
allows (const GstCaps *caps, guint index, const gchar *mode)
{
  const GValue *modes = gst_structure_get_value (gst_caps_get_structure (caps, index), MODE);
  GValue wanted = G_VALUE_INIT;

  g_value_set_static_string (g_value_init (&wanted, G_TYPE_STRING), mode);
  return !modes || gst_value_intersect (NULL, modes, &wanted);
}

/* Takes `result`, and adds a structure of `caps` in that mode, with its rate times n / d. */
static GstCaps *
add (GstCaps *result, const GstCaps *caps, guint index, const gchar *mode, gint n, gint d)
{
  GstCaps *more = gst_caps_copy_nth (caps, index);
  GstStructure *structure = gst_caps_get_structure (more, 0);

  gst_structure_remove_field (structure, "field-order");
  gst_structure_set (structure, MODE, G_TYPE_STRING, mode, NULL);
  scale_rate (structure, n, d);
  return gst_caps_merge (result, more);
}

GstCaps *
gst_gpu_caps_to_progressive (const GstCaps *inputs, gboolean doubles)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (inputs); i++) {
    if (allows (inputs, i, "progressive"))
      result = add (result, inputs, i, "progressive", 1, 1);
    if (allows (inputs, i, "interleaved") || allows (inputs, i, "mixed"))
      result = add (result, inputs, i, "progressive", doubles ? 2 : 1, 1);
  }
  return result;
}

GstCaps *
gst_gpu_caps_from_progressive (const GstCaps *outputs, gboolean doubles)
{
  static const gchar *const modes[] = { "progressive", "interleaved", "mixed" };
  GstCaps *result = gst_caps_new_empty ();

  for (gsize m = 0; m < G_N_ELEMENTS (modes); m++) {
    for (guint i = 0; i < gst_caps_get_size (outputs); i++) {
      if (allows (outputs, i, "progressive"))
        result = add (result, outputs, i, modes[m], 1, m > 0 && doubles ? 2 : 1);
    }
  }
  return result;
}

GstCaps *
gst_gpu_caps_fixate_progressive (const GstCaps *input, const GstCaps *offered, gboolean doubles)
{
  /* Fixed caps that name no mode are progressive. */
  gint factor = doubles && !allows (input, 0, "progressive") ? 2 : 1;
  g_autoptr (GstCaps) wanted = add (gst_caps_new_empty (), input, 0, "progressive", factor, 1);

  gst_caps_set_features_simple (wanted, gst_caps_features_new_any ());
  return gst_caps_fixate (
      gst_caps_intersect_full ((GstCaps *) offered, wanted, GST_CAPS_INTERSECT_FIRST));
}
