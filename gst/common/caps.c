/* Builds caps from the format table, and handles their memory features.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "caps.h"

#define COMPOSITION_FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION

/* Never negotiated. A caps query with this filter comes back empty from every consumer but ours and
 * those that take anything, through any queues and tees between. */
#define PROBE_FEATURE "memory:GstGpuProbe"

static GstCaps *
new_video_caps (gboolean bayer, GstGpuFormatTest test, gconstpointer data)
{
  GValue names = G_VALUE_INIT;
  const GstGpuFormat *format;

  gst_value_list_init (&names, 0);
  for (guint i = 0; (format = gst_gpu_format_get_nth (i)); i++) {
    if ((gst_gpu_format_get_color_model (format) == GST_GPU_COLOR_MODEL_BAYER) == bayer &&
        (!test || test (format, data))) {
      GValue name = G_VALUE_INIT;

      g_value_set_static_string (
          g_value_init (&name, G_TYPE_STRING), gst_gpu_format_get_name (format));
      gst_value_list_append_and_take_value (&names, &name);
    }
  }

  GstCaps *caps = gst_caps_new_empty ();
  if (gst_value_list_get_size (&names) > 0) {
    GstStructure *structure = gst_structure_new_empty (bayer ? "video/x-bayer" : "video/x-raw");

    gst_structure_set_value (structure, "format", &names);
    gst_structure_set (structure, "width", GST_TYPE_INT_RANGE, 1, GST_GPU_MAX_SIZE, "height",
        GST_TYPE_INT_RANGE, 1, GST_GPU_MAX_SIZE, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1,
        G_MAXINT, 1, NULL);
    gst_caps_append_structure (caps, structure);
  }
  g_value_unset (&names);
  return caps;
}

GstCaps *
gst_gpu_caps_new_raw (GstGpuFormatTest test, gconstpointer data)
{
  return new_video_caps (FALSE, test, data);
}

/* The next kind of memory from `*index` on that has a caps feature and suits the back end. */
static const GstGpuMemoryKind *
next_kind (guint *index, GstGpuBackend backend)
{
  const GstGpuMemoryKind *kind;

  while ((kind = gst_gpu_memory_kind_get_nth ((*index)++))) {
    if (gst_gpu_memory_kind_get_feature (kind) && gst_gpu_memory_kind_fits_backend (kind, backend))
      break;
  }
  return kind;
}

static gboolean
fits_memory (const GstGpuFormat *format, gconstpointer kind)
{
  return gst_gpu_memory_kind_fits_format (kind, format);
}

GstCaps *
gst_gpu_caps_new_template (gboolean bayer)
{
  GstCaps *caps = gst_caps_new_empty ();
  const GstGpuMemoryKind *kind;

  for (guint i = 0; (kind = next_kind (&i, GST_GPU_BACKEND_AUTO));) {
    GstCaps *more = gst_gpu_caps_new_raw (fits_memory, kind);

    gst_caps_set_features_simple (
        more, gst_caps_features_from_string (gst_gpu_memory_kind_get_feature (kind)));
    gst_caps_append (caps, more);
  }
  gst_caps_append (caps, gst_gpu_caps_new_raw (NULL, NULL));
  if (bayer)
    gst_caps_append (caps, new_video_caps (TRUE, NULL, NULL));
  return caps;
}

GstCaps *
gst_gpu_caps_add_compositions (GstCaps *caps, gboolean draws)
{
  GstCaps *more = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);

    if (!gst_structure_has_name (structure, "video/x-raw"))
      continue;

    GstCapsFeatures *features = gst_caps_features_copy (gst_caps_get_features (caps, i));
    gboolean plain = gst_caps_features_contains (features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
    gst_caps_features_add (features, COMPOSITION_FEATURE);
    gst_caps_append_structure_full (more, gst_structure_copy (structure), features);
    /* GStreamer takes plain memory with and without its own feature to be different. */
    if (draws && plain)
      gst_caps_append_structure_full (
          more, gst_structure_copy (structure), gst_caps_features_new_single (COMPOSITION_FEATURE));
  }
  return draws ? gst_caps_merge (more, caps) : gst_caps_merge (caps, more);
}

void
gst_gpu_add_pad_template (GstElementClass *klass, const gchar *name, GstPadDirection direction,
    GstPadPresence presence, GstCaps *caps)
{
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, presence, caps));
  gst_caps_unref (caps);
}

void
gst_gpu_add_any_video_templates (GstElementClass *klass)
{
  GstCaps *caps = gst_caps_from_string ("video/x-raw(ANY); video/x-bayer(ANY)");

  gst_gpu_add_pad_template (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, gst_caps_ref (caps));
  gst_gpu_add_pad_template (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, caps);
}

/* Appends the structure at `index` with only its common formats, or only its others, if it has any.
 */
static void
append_part (GstCaps *result, const GstCaps *caps, guint index, gboolean common)
{
  const GValue *all = gst_structure_get_value (gst_caps_get_structure (caps, index), "format");
  gboolean list = all && GST_VALUE_HOLDS_LIST (all);
  g_auto (GValue) names = G_VALUE_INIT;
  guint count = list ? gst_value_list_get_size (all) : 1, kept = 0;

  gst_value_list_init (&names, 0);
  for (guint i = 0; i < count; i++) {
    const GValue *name = list ? gst_value_list_get_value (all, i) : all;
    const GstGpuFormat *format = gst_gpu_format_from_name (
        name && G_VALUE_HOLDS_STRING (name) ? g_value_get_string (name) : NULL);

    if ((!format || gst_gpu_format_is_common (format)) != common)
      continue;
    kept++;
    if (list)
      gst_value_list_append_value (&names, name);
  }
  if (kept == 0)
    return;

  GstCaps *part = gst_caps_copy_nth (caps, index);
  if (kept < count)
    gst_caps_set_value (part, "format", kept > 1 ? &names : gst_value_list_get_value (&names, 0));
  gst_caps_append (result, part);
}

void
gst_gpu_query_put_common_formats_first (GstQuery *query)
{
  g_autoptr (GstCaps) sorted = gst_caps_new_empty ();
  GstCaps *caps;

  gst_query_parse_caps_result (query, &caps);
  if (!caps || gst_caps_is_any (caps))
    return;
  for (gint common = TRUE; common >= FALSE; common--) {
    for (guint i = 0; i < gst_caps_get_size (caps); i++)
      append_part (sorted, caps, i, common);
  }
  gst_query_set_caps_result (query, sorted);
}

static gboolean
names_feature (const GstCapsFeatures *features, const gchar *feature)
{
  return features && !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, feature);
}

/* `features` with the feature of `kind`, or with plain memory if that is NULL. */
static GstCapsFeatures *
replace_memory (const GstCapsFeatures *features, const GstGpuMemoryKind *kind)
{
  const GstGpuMemoryKind *old = gst_gpu_memory_kind_from_features (features);
  GstCapsFeatures *result = gst_caps_features_new_single (
      kind ? gst_gpu_memory_kind_get_feature (kind) : GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);

  for (guint i = 0; features && i < gst_caps_features_get_size (features); i++) {
    const gchar *feature = gst_caps_features_get_nth (features, i);

    if (!(old && g_str_equal (feature, gst_gpu_memory_kind_get_feature (old))) &&
        !g_str_equal (feature, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
      gst_caps_features_add (result, feature);
  }
  return result;
}

static const GstGpuMemoryKind *
get_kind (const GstCaps *caps, guint index)
{
  return gst_gpu_memory_kind_from_features (gst_caps_get_features (caps, index));
}

static gboolean
fits_backend (const GstCaps *caps, guint index, GstGpuBackend backend)
{
  const GstGpuMemoryKind *kind = get_kind (caps, index);

  return !kind || gst_gpu_memory_kind_fits_backend (kind, backend);
}

GstCaps *
gst_gpu_caps_for_backend (GstCaps *caps, GstGpuBackend backend)
{
  GstCaps *usable = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (fits_backend (caps, i, backend))
      gst_caps_append (usable, gst_caps_copy_nth (caps, i));
  }
  return usable;
}

GstCaps *
gst_gpu_caps_remove_memory (GstCaps *caps, GstGpuBackend backend)
{
  GstCaps *plain = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (fits_backend (caps, i, backend))
      plain = gst_caps_merge_structure_full (plain,
          gst_structure_copy (gst_caps_get_structure (caps, i)),
          replace_memory (gst_caps_get_features (caps, i), NULL));
  }
  return plain;
}

GstCaps *
gst_gpu_caps_add_memory (GstCaps *caps, GstGpuBackend backend, gboolean first)
{
  GstCaps *on_device = gst_caps_new_empty ();
  const GstGpuMemoryKind *kind;

  for (guint k = 0; (kind = next_kind (&k, backend));) {
    for (guint i = 0; i < gst_caps_get_size (caps); i++)
      gst_caps_append_structure_full (on_device,
          gst_structure_copy (gst_caps_get_structure (caps, i)),
          replace_memory (gst_caps_get_features (caps, i), kind));
  }
  return first ? gst_caps_merge (on_device, caps) : gst_caps_merge (caps, on_device);
}

const GstGpuMemoryKind *
gst_gpu_caps_get_memory_kind (const GstCaps *caps)
{
  return gst_caps_get_size (caps) > 0 ? get_kind (caps, 0) : NULL;
}

GstVideoFieldOrder
gst_gpu_structure_get_field_order (const GstStructure *structure)
{
  const gchar *name = gst_structure_get_string (structure, "field-order");

  return name ? gst_video_field_order_from_string (name) : GST_VIDEO_FIELD_ORDER_UNKNOWN;
}

GstClockTime
gst_gpu_caps_get_period (const GstCaps *caps)
{
  gint frames = 0, seconds = 1;

  gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
  return frames > 0 ? gst_util_uint64_scale_int (GST_SECOND, seconds, frames) : 0;
}

gboolean
gst_gpu_caps_mix_fields (const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);

  return g_strcmp0 (gst_structure_get_string (structure, "interlace-mode"), "mixed") == 0;
}

static gboolean
peer_takes_our_memory (GstPad *src_pad)
{
  g_autoptr (GstCaps) probe = gst_caps_from_string ("video/x-raw(" PROBE_FEATURE ")");
  g_autoptr (GstCaps) answer = gst_pad_peer_query_caps (src_pad, probe);

  return gst_caps_can_intersect (answer, probe);
}

GstCaps *
gst_gpu_caps_choose_memory (GstCaps *caps, GstPad *src_pad)
{
  g_autoptr (GstCaps) all = caps;
  g_autoptr (GstCaps) plain = gst_caps_new_empty ();
  g_autoptr (GstCaps) on_device = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (all); i++) {
    const GstGpuMemoryKind *kind = get_kind (all, i);

    if (!kind)
      gst_caps_append (plain, gst_caps_copy_nth (all, i));
    else if (gst_caps_is_empty (on_device) || kind == get_kind (on_device, 0))
      gst_caps_append (on_device, gst_caps_copy_nth (all, i));
  }

  if (gst_caps_is_empty (on_device) ||
      (!gst_caps_is_empty (plain) && peer_takes_our_memory (src_pad)))
    return g_steal_pointer (&plain);
  return g_steal_pointer (&on_device);
}

gboolean
gst_gpu_caps_answer_probe (GstQuery *query)
{
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  for (guint i = 0; filter && i < gst_caps_get_size (filter); i++) {
    if (names_feature (gst_caps_get_features (filter, i), PROBE_FEATURE)) {
      gst_query_set_caps_result (query, filter);
      return TRUE;
    }
  }
  return FALSE;
}
