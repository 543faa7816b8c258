/* Matches keys loosely, and reads numbers strictly.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "values.h"

#include <math.h>
#include <string.h>

#define LONGEST_QUOTATION 40
#define SEPARATORS " \t\n,;[]()"

gboolean
gst_gpu_fold_name (gchar name[GST_GPU_LONGEST_NAME], const gchar *text)
{
  if (!text || strnlen (text, GST_GPU_LONGEST_NAME) == GST_GPU_LONGEST_NAME)
    return FALSE;
  for (; *text; text++) {
    if (!g_ascii_ispunct (*text) && !g_ascii_isspace (*text))
      *name++ = g_ascii_tolower (*text);
  }
  *name = '\0';
  return TRUE;
}

gboolean
gst_gpu_is_one_of (const gchar *text, const gchar *names)
{
  gchar name[GST_GPU_LONGEST_NAME];

  if (!gst_gpu_fold_name (name, text))
    return FALSE;

  gsize length = strlen (name);
  for (; *names; names = strchr (names, ' ') + 1) {
    if (strncmp (names, name, length) == 0 && names[length] == ' ')
      return TRUE;
  }
  return FALSE;
}

/* XML keeps a matrix's numbers in one text, and so does printing one. */
static gboolean
append_text (GstGpuVector *vector, const gchar *text, GError **error)
{
  while (*(text += strspn (text, SEPARATORS))) {
    gint length = (gint) strcspn (text, SEPARATORS);
    gchar *end;
    gdouble value = g_ascii_strtod (text, &end);

    if (g_str_has_prefix (text, "$base64$") || g_str_has_prefix (text, "MWQg") ||
        g_str_has_prefix (text, "MWYg"))
      return gst_gpu_refuse (error, "is in base64; save it without that option");
    if (end != text + length || !isfinite (value))
      return gst_gpu_refuse (error, "has \"%.*s\", which is not a finite number",
          MIN (length, LONGEST_QUOTATION), text);
    if (end[0] == ',' && g_ascii_isdigit (end[1]) && !memchr (text, '.', length) &&
        !strchr (end, '.') && strpbrk (end, " \t\n;"))
      return gst_gpu_refuse (error, "has \"%.*s\"; write decimals with a point",
          MIN (length, LONGEST_QUOTATION) + 2, text);
    if (vector->count == G_N_ELEMENTS (vector->values))
      return gst_gpu_refuse (error, "has more than %u numbers", vector->count);
    vector->values[vector->count++] = value;
    text = end;
  }
  return TRUE;
}

/* Every item must add a number, which bounds the work however aliases multiply the items. */
static gboolean
append_node (GstGpuVector *vector, const GstGpuNode *node, GError **error)
{
  if (node->text)
    return append_text (vector, node->text, error);

  for (guint i = 0; i < gst_gpu_node_count (node); i++) {
    const GstGpuMember *item = gst_gpu_node_get (node, i);
    guint before = vector->count;

    if (item->key)
      return gst_gpu_refuse (error, "is neither a list of numbers nor a matrix with data");
    if (!append_node (vector, item->value, error))
      return FALSE;
    if (vector->count == before)
      return gst_gpu_refuse (error, "has an empty item");
    if (item->value->text && vector->count > before + 1 && strchr (item->value->text, ',') &&
        !strpbrk (item->value->text, ". "))
      return gst_gpu_refuse (
          error, "has \"%.*s\"; write decimals with a point", LONGEST_QUOTATION, item->value->text);
  }
  return TRUE;
}

static gboolean
read_node (GstGpuVector *vector, const GstGpuNode *node, GError **error)
{
  static const gchar *const names[] = { "data ", "rows ", "cols columns " };
  GstGpuVector parts[3] = { 0 };
  gboolean found[3] = { FALSE };

  for (guint i = 0; i < gst_gpu_node_count (node); i++) {
    const GstGpuMember *member = gst_gpu_node_get (node, i);

    for (guint k = 0; k < 3; k++) {
      if (!gst_gpu_is_one_of (member->key, names[k]))
        continue;
      if (found[k])
        return gst_gpu_refuse (error, "is ambiguous: it has %s twice", member->key);
      found[k] = TRUE;
      if (!append_node (&parts[k], member->value, error))
        return FALSE;
    }
  }

  *vector = parts[0];
  if (!found[0])
    return append_node (vector, node, error);
  if (found[1] && found[2] && parts[1].values[0] * parts[2].values[0] != vector->count)
    return gst_gpu_refuse (error, "has %u numbers, and says that it has %.0f by %.0f",
        vector->count, parts[1].values[0], parts[2].values[0]);
  return TRUE;
}

gboolean
gst_gpu_vector_read (GstGpuVector *vector, const GstGpuMember *member, GError **error)
{
  if (read_node (vector, member->value, error))
    return TRUE;
  g_prefix_error (error, "%s ", member->key);
  return FALSE;
}

gboolean
gst_gpu_vector_read_inside (
    GstGpuVector *vector, const GstGpuNode *node, const gchar *names, GError **error)
{
  guint count = 0;

  *vector = (GstGpuVector){ 0 };
  for (guint i = 0; i < gst_gpu_node_count (node); i++) {
    const GstGpuMember *member = gst_gpu_node_get (node, i);
    GstGpuVector next;

    if (!gst_gpu_is_one_of (member->key, names))
      continue;
    if (!gst_gpu_vector_read (&next, member, error))
      return FALSE;
    if (count++ > 0 && (count > GST_GPU_MOST_MATCHES || !gst_gpu_vectors_agree (vector, &next)))
      return gst_gpu_refuse (error, "it is ambiguous: it has %s more than once", member->key);
    *vector = next;
  }
  return TRUE;
}

gboolean
gst_gpu_vectors_agree (const GstGpuVector *a, const GstGpuVector *b)
{
  for (guint i = 0; i < MAX (a->count, b->count); i++) {
    if (a->values[i] != b->values[i])
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_vector_is_zero (const GstGpuVector *vector)
{
  return gst_gpu_vectors_agree (vector, &(GstGpuVector){ 0 });
}

gboolean
gst_gpu_is_count (gdouble value)
{
  return value >= 0 && value <= G_MAXINT && value == floor (value);
}
