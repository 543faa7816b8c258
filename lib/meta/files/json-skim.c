/* A first look at a JSON record. json-glib recurses without a limit, searches all keys for each
 * that comes again, and takes comments, so what it is given is checked here.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "formats.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define MOST_DEPTH 32
#define MOST_KEYS 256

/* The code unit of a \u escape at `at`, or -1. */
static gint
read_escape (const gchar *at)
{
  gint unit = 0;

  if (at[0] != '\\' || at[1] != 'u')
    return -1;
  for (gint i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit (at[i]))
      return -1;
    unit = 16 * unit + g_ascii_xdigit_value (at[i]);
  }
  return unit;
}

/* Gives the closing quote, or the NUL before it. Half of a surrogate pair makes json-glib abort. */
static const gchar *
skip_string (const gchar *at, gboolean *broken)
{
  gboolean in_pair = FALSE;

  for (at++; *at && *at != '"';) {
    gint unit = read_escape (at);

    *broken |=
        in_pair != (unit >> 10 == 0xdc00 >> 10) || (unit < 0 && at[0] == '\\' && at[1] == 'u');
    in_pair = unit >> 10 == 0xd800 >> 10;
    at += unit >= 0 ? 6 : at[0] == '\\' && at[1] ? 2 : 1;
  }
  *broken |= in_pair;
  return at;
}

static const gchar *
skip_space (const gchar *at)
{
  while (g_ascii_isspace (*at))
    at++;
  return at;
}

/* Gives -1 for null, and -2 for anything else but a whole number of 0 or more. */
static gint64
read_count (const gchar *at)
{
  gchar *end;

  if (!g_ascii_isdigit (*at))
    return strncmp (at, "null", 4) == 0 ? -1 : -2;

  errno = 0;
  gint64 count = g_ascii_strtoll (at, &end, 10);
  if (*end != '.' && *end != 'e' && *end != 'E')
    return errno ? -2 : count;

  gdouble real = g_ascii_strtod (at, NULL);
  return real == floor (real) && real < 0x1p63 ? (gint64) real : -2;
}

static void
pick (const gchar *key, const gchar *name, const gchar *value, gint64 *count)
{
  if (strncmp (key, name, strlen (name)) == 0)
    *count = read_count (skip_space (value));
}

static gboolean
check_keys (const GstGpuKeys *keys, gboolean coco, GError **error)
{
  gint64 frame = keys->by[GST_GPU_KEY_FRAME], pts = keys->by[GST_GPU_KEY_PTS];

  if (coco && frame < 0)
    return gst_gpu_refuse (error,
        "`image_id` must be a frame's number, from 0. A list is read as COCO's results, and "
        "JSON Lines have none around them");
  if (frame < -1 || pts < -1)
    return gst_gpu_refuse (
        error, "`%s` must be a whole number, 0 or more", frame < -1 ? "frame" : "pts");
  return frame >= 0 || pts >= 0 || gst_gpu_refuse (error, "it has neither `frame` nor `pts`");
}

gboolean
gst_gpu_json_skim (
    const GString *text, gboolean coco, GstGpuKeys *keys, gboolean *cut, GError **error)
{
  const gchar *at = text->str, *key = at, *end = at + text->len;
  guint n_keys[MOST_DEPTH + 1] = { 0 }, depth = 0;
  gint64 version = -1;
  gboolean broken = FALSE;

  *keys = (GstGpuKeys){ { -1, -1 } };
  *cut = FALSE;
  /* A crash may leave zeros where the data did not get written. */
  if (*at && *at != '{')
    return gst_gpu_refuse (error, "it is not a JSON object");

  for (; *at; at++) {
    if (*at == '"') {
      key = at;
      if (!*(at = skip_string (at, &broken)))
        break;
    } else if (*at == '{' || *at == '[') {
      if (++depth > MOST_DEPTH)
        return gst_gpu_refuse (error, "it is nested over %d deep", MOST_DEPTH);
      n_keys[depth] = 0;
    } else if (*at == '}' || *at == ']') {
      if (--depth == 0)
        break;
    } else if (*at == '\'' || *at == '#' || *at == '/') {
      return gst_gpu_refuse (error, "it is not valid JSON: it has a stray %c", *at);
    } else if (*at == ':' && ++n_keys[depth] > MOST_KEYS) {
      return gst_gpu_refuse (error, "an object in it has over %d keys", MOST_KEYS);
    } else if (*at == ':' && depth == 1 && coco) {
      pick (key, "\"image_id\"", at + 1, &keys->by[GST_GPU_KEY_FRAME]);
    } else if (*at == ':' && depth == 1) {
      pick (key, "\"frame\"", at + 1, &keys->by[GST_GPU_KEY_FRAME]);
      pick (key, "\"pts\"", at + 1, &keys->by[GST_GPU_KEY_PTS]);
      pick (key, "\"version\"", at + 1, &version);
    }
  }

  if (version > GST_GPU_JSONL_VERSION)
    return gst_gpu_refuse (error,
        "its `version` is %" G_GINT64_FORMAT ", and this release of gst-gpu reads only version %d",
        version, GST_GPU_JSONL_VERSION);
  if (!*at) {
    while (at < end && !*at)
      at++;
    *cut = at == end;
    return gst_gpu_refuse (error, "it is not valid JSON: %s",
        *cut ? "a bracket or a string is left open" : "it has a zero byte");
  }
  if (skip_space (at + 1) != end)
    return gst_gpu_refuse (error, "it is not valid JSON: there is more after the object");
  if (broken)
    return gst_gpu_refuse (error, "it is not valid JSON: a \\u escape is no character");
  if (version == 0 || version < -1)
    return gst_gpu_refuse (error, "`version` must be a whole number, 1 or more");
  keys->has_version = version > 0;
  return check_keys (keys, coco, error);
}
