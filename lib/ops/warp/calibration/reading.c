/* Ranks a file's fields by how closely they belong to one camera, and hands out the closest.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

/* The closest fields of a role, with no two for the same node. */
typedef struct
{
  const GstGpuField *fields[GST_GPU_MOST_MATCHES];
  guint count;
} Matches;

/* The model beside the coefficients is theirs. */
static GstGpuRole
get_role (const GstGpuField *field, gboolean near)
{
  return field->role == GST_GPU_ROLE_VAGUE_MODEL && !near &&
          field->scope->group == GST_GPU_ROLE_DISTORTION
      ? GST_GPU_ROLE_MODEL
      : field->role;
}

/* Camera.width serves Camera1 and Camera2, as a mapping called "image" serves what is beside it. */
static gboolean
speaks_for_parent (const GstGpuScope *scope)
{
  return scope->parent && scope->n_cameras == 0 &&
      (scope->group || gst_gpu_is_one_of (scope->name, "camera cam image "));
}

/* `levels` maps the scopes from the camera up to their distances, counted from 1. Fails for another
 * camera's field. */
static gboolean
rank (GstGpuSeen *seen, GHashTable *levels, const GstGpuScope *camera, gboolean basic)
{
  const GstGpuScope *scope = seen->field->scope, *holder = scope->holder;
  guint level = GPOINTER_TO_UINT (g_hash_table_lookup (levels, scope));
  gboolean own = basic || holder == camera || holder->n_cameras == 1;

  if (!basic && !g_hash_table_contains (levels, holder))
    return FALSE;
  seen->role = get_role (seen->field, level > 0);
  seen->distance = 2 * level;
  if (!level && !basic && speaks_for_parent (scope) &&
      (level = GPOINTER_TO_UINT (g_hash_table_lookup (levels, scope->parent))))
    seen->distance = 2 * level + 1;

  if (own)
    seen->reach = level ? GST_GPU_REACH_NEAR : GST_GPU_REACH_OWN;
  else
    seen->reach = level ? GST_GPU_REACH_SHARED : GST_GPU_REACH_STRAY;

  /* A camera around this one lends it only its size and its model. */
  return own || !holder->anchor ||
      (seen->role >= GST_GPU_ROLE_MODEL && seen->role <= GST_GPU_ROLE_HEIGHT);
}

void
gst_gpu_reading_init (GstGpuReading *reading, const GstGpuOutline *outline,
    const GstGpuScope *camera, gboolean basic, GstGpuLensModel model)
{
  g_autoptr (GHashTable) levels = g_hash_table_new (NULL, NULL);

  *reading = (GstGpuReading){ g_array_new (FALSE, FALSE, sizeof (GstGpuSeen)), basic, { model },
    g_string_new (NULL) };
  for (const GstGpuScope *scope = camera; scope; scope = scope->parent)
    g_hash_table_insert (
        levels, (gpointer) scope, GUINT_TO_POINTER (g_hash_table_size (levels) + 1));

  for (guint i = 0; i < outline->fields->len; i++) {
    GstGpuSeen seen = { &g_array_index (outline->fields, GstGpuField, i) };

    if (rank (&seen, levels, camera, basic))
      g_array_append_val (reading->seen, seen);
  }
}

void
gst_gpu_reading_clear (GstGpuReading *reading)
{
  g_clear_pointer (&reading->seen, g_array_unref);
  if (reading->notes)
    g_string_free (g_steal_pointer (&reading->notes), TRUE);
}

static gboolean
add_match (Matches *matches, const GstGpuField *field, GError **error)
{
  for (guint i = 0; i < matches->count; i++) {
    if (matches->fields[i]->member.value == field->member.value)
      return TRUE;
  }
  if (matches->count == GST_GPU_MOST_MATCHES)
    return gst_gpu_refuse (error, "it is ambiguous: it has %s too many times", field->member.key);
  matches->fields[matches->count++] = field;
  return TRUE;
}

/* Lower is closer, and G_MAXUINT is out of the question. */
static guint
get_closeness (
    const GstGpuReading *reading, const GstGpuSeen *seen, GstGpuRole role, GstGpuReach reach)
{
  if (seen->role != role || !(seen->reach & reach))
    return G_MAXUINT;
  if (reading->basic && role <= GST_GPU_ROLE_HEIGHT && !seen->field->basic)
    return G_MAXUINT;
  /* One camera has one matrix and one set of coefficients, wherever they stand. */
  if (reading->basic && role <= GST_GPU_ROLE_DISTORTION)
    return 0;
  return (guint) seen->reach << 16 | seen->distance;
}

static gboolean
find (GstGpuReading *reading, GstGpuRole role, GstGpuReach reach, Matches *matches, GError **error)
{
  GstGpuSeen *all = (GstGpuSeen *) reading->seen->data;
  guint closest = G_MAXUINT;

  for (guint i = 0; i < reading->seen->len; i++)
    closest = MIN (closest, get_closeness (reading, &all[i], role, reach));

  for (guint i = 0; closest != G_MAXUINT && i < reading->seen->len; i++) {
    guint closeness = get_closeness (reading, &all[i], role, reach);

    /* A camera's own value overrides what the cameras share. */
    all[i].used |=
        closeness == closest || (all[i].role == role && all[i].reach == GST_GPU_REACH_SHARED);
    if (closeness == closest && !add_match (matches, all[i].field, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_reading_take (GstGpuReading *reading, GstGpuRole role, GstGpuReach reach,
    GstGpuReadFunc read, GstGpuVector *vector, const GstGpuField **first, GError **error)
{
  Matches matches = { 0 };
  gboolean found = find (reading, role, reach, &matches, error);

  *vector = (GstGpuVector){ 0 };
  if (first)
    *first = matches.fields[0];
  for (guint i = 0; found && i < matches.count; i++) {
    GstGpuVector next = { 0 };

    if (!read (&next, &matches.fields[i]->member, error))
      return FALSE;
    if (i > 0 && !gst_gpu_vectors_agree (vector, &next))
      return gst_gpu_refuse (error, "it is ambiguous: %s and a later %s differ",
          matches.fields[0]->member.key, matches.fields[i]->member.key);
    *vector = next;
  }
  return found;
}

void
gst_gpu_reading_note (GstGpuReading *reading, const gchar *format, ...)
{
  va_list args;

  if (reading->notes->len > 0)
    g_string_append (reading->notes, "; ");
  va_start (args, format);
  g_string_append_vprintf (reading->notes, format, args);
  va_end (args);
}
