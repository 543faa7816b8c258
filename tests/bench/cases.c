/* Reads a case such as NV12:3840x2160:RGBA:720x1280:video-direction=90r:antialias=false.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cases.h"

#define MAX_SIDE 16384

const gchar *const bench_directions[] = { "identity", "90r", "180", "90l", "horiz", "vert", "ul-lr",
  "ur-ll", NULL };

/* In the order of the reference's enums. */
static const gchar *const methods[] = { "bilinear", "nearest", "bicubic", "lanczos", "area", NULL };
static const gchar *const fits[] = { "stretch", "contain", "cover", NULL };
static const gchar *const switches[] = { "true", "false", NULL };

gboolean
bench_format_is_known (const GstGpuFormat *format)
{
  for (const TestFormat *f = NULL;
       (f = test_format_next (f, TEST_FORMATS_INPUT | TEST_FORMATS_EVERY));) {
    if (g_str_equal (f->name, gst_gpu_format_get_name (format)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
refuse (GError **error, const gchar *word, const gchar *expected)
{
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "\"%s\" is not %s", word, expected);
  return FALSE;
}

static gboolean
parse_frame (BenchFrame *frame, gchar **words, gboolean is_output, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (words[1], "x", -1);
  guint64 width, height;

  if (g_strv_length (sides) != 2 ||
      !g_ascii_string_to_unsigned (sides[0], 10, 1, MAX_SIDE, &width, NULL) ||
      !g_ascii_string_to_unsigned (sides[1], 10, 1, MAX_SIDE, &height, NULL))
    return refuse (error, words[1], "a size from 1x1 to 16384x16384");
  *frame = (BenchFrame){ NULL, (gint) width, (gint) height };
  if (is_output && (g_str_equal (words[0], "float32") || g_str_equal (words[0], "float16"))) {
    frame->data_type = g_intern_string (words[0]);
    return TRUE;
  }
  frame->format = gst_gpu_format_from_name (words[0]);
  return (frame->format && bench_format_is_known (frame->format)) ||
      refuse (error, words[0], "a format that both the library and the reference have");
}

static gboolean
parse_property (RefParams *params, const gchar *word, GError **error)
{
  static const struct
  {
    const gchar *name;
    const gchar *const *values;
    gsize offset;
  } properties[] = {
    { "video-direction", bench_directions, G_STRUCT_OFFSET (RefParams, direction) },
    { "antialias", switches, G_STRUCT_OFFSET (RefParams, no_antialias) },
    { "method", methods, G_STRUCT_OFFSET (RefParams, method) },
    { "fit", fits, G_STRUCT_OFFSET (RefParams, fit) },
  };

  for (guint p = 0; p < G_N_ELEMENTS (properties); p++) {
    for (gint v = 0; properties[p].values[v]; v++) {
      g_autofree gchar *known = g_strjoin ("=", properties[p].name, properties[p].values[v], NULL);

      if (g_str_equal (word, known)) {
        G_STRUCT_MEMBER (gint, params, properties[p].offset) = v;
        return TRUE;
      }
    }
  }
  return refuse (error, word, "a setting of video-direction, antialias, method or fit");
}

gboolean
bench_case_parse (BenchCase *self, const gchar *text, GError **error)
{
  g_auto (GStrv) words = g_strsplit (text, ":", -1);

  *self = (BenchCase){ .params.border = OPAQUE_BLACK };
  if (g_strv_length (words) < 4)
    return refuse (error, text, BENCH_CASE_SYNTAX);
  if (!parse_frame (&self->from, words, FALSE, error) ||
      !parse_frame (&self->to, words + 2, TRUE, error))
    return FALSE;
  for (gchar **word = words + 4; *word; word++) {
    if (!parse_property (&self->params, *word, error))
      return FALSE;
  }
  return TRUE;
}

gchar *
bench_case_make_chain (const BenchCase *self)
{
  const RefParams *params = &self->params;
  g_autofree gchar *element = self->to.format
      ? g_strdup ("gpuresize")
      : g_strdup_printf ("gpunormalize width=%d height=%d data-type=%s", self->to.width,
            self->to.height, self->to.data_type);

  return g_strdup_printf ("%s video-direction=%s antialias=%s method=%s fit=%s", element,
      bench_directions[params->direction], switches[params->no_antialias], methods[params->method],
      fits[params->fit]);
}
