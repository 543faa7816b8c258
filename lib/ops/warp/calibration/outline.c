/* Walks a document once, and tells its cameras apart.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "outline.h"

#include <string.h>

/* Until so many members have been seen, what an alias repeats is walked again. */
#define MOST_STEPS 50000
#define MOST_LISTED 16

typedef struct
{
  GstGpuOutline *outline;
  GStringChunk *strings;
  gsize steps;
  /* Whether a basic key has held other keys where numbers were due. */
  gboolean grouped;
} Walk;

static GstGpuScope *
add_scope (Walk *walk, GstGpuScope *parent, const gchar *name)
{
  GstGpuScope *scope = g_new0 (GstGpuScope, 1);

  scope->parent = parent;
  scope->name = name;
  g_ptr_array_add (walk->outline->scopes, scope);
  return scope;
}

static gboolean
is_number (const gchar *text)
{
  return *text && !text[strspn (text, "0123456789")];
}

/* What the spellings of one tag have in common: L and left, cam1 and 1. */
static gchar *
unify_tag (const gchar *tag)
{
  gchar name[GST_GPU_LONGEST_NAME] = "";

  (void) gst_gpu_fold_name (name, tag);
  if (gst_gpu_is_one_of (name, "l r "))
    return g_strdup (*name == 'l' ? "left" : "right");
  if (g_str_has_prefix (name, "cam"))
    return g_strdup (name + strlen (g_str_has_prefix (name, "camera") ? "camera" : "cam"));
  return g_strdup (name);
}

/* `tags` maps those of the parent's keys to their scopes. A tag with dots is a path. */
static GstGpuScope *
get_tag_scope (Walk *walk, GstGpuScope *parent, GHashTable **tags, const gchar *tag)
{
  g_autofree gchar *head = g_strdup (tag);
  gchar *dot = strrchr (head, '.');

  if (!*tag)
    return parent;
  if (!*tags)
    *tags = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_autofree gchar *unified = unify_tag (tag);
  GstGpuScope *scope = g_hash_table_lookup (*tags, unified);
  if (scope)
    return scope;

  if (dot) {
    *dot = '\0';
    parent = get_tag_scope (walk, parent, tags, head);
  }
  const gchar *name = gst_gpu_is_one_of (tag, "l r ") ? unified : dot ? dot + 1 : tag;
  scope = add_scope (walk, parent, g_string_chunk_insert (walk->strings, name));
  scope->tagged = TRUE;
  g_hash_table_insert (*tags, g_steal_pointer (&unified), scope);
  return scope;
}

static void
add_field (
    Walk *walk, GstGpuScope *scope, const GstGpuMember *member, GstGpuRole role, gboolean basic)
{
  GstGpuField field = { *member, role, basic, scope };

  g_array_append_val (walk->outline->fields, field);
  if (role == GST_GPU_ROLE_CAMERA_MATRIX && basic && !walk->outline->basic_camera)
    walk->outline->basic_camera = scope;
  if ((role == GST_GPU_ROLE_CAMERA_MATRIX || role == GST_GPU_ROLE_FX) && !scope->anchor) {
    scope->anchor = member->key;
    g_ptr_array_add (walk->outline->cameras, scope);
  }
  scope->has_matrix |= role == GST_GPU_ROLE_CAMERA_MATRIX;
  scope->has_translation |= role == GST_GPU_ROLE_TRANSLATION;
  if (role == GST_GPU_ROLE_NAME && *member->value->text && !scope->label)
    scope->label = member->value->text;
}

/* Whether it is a list, or a mapping that has its numbers under "data". */
static gboolean
is_matrix (const GstGpuNode *node)
{
  for (guint i = 0; i < gst_gpu_node_count (node); i++) {
    const gchar *key = gst_gpu_node_get (node, i)->key;

    if (!key || i == GST_GPU_MOST_MATCHES || gst_gpu_is_one_of (key, "data "))
      return TRUE;
  }
  return !node->members;
}

static void walk_node (
    Walk *walk, GstGpuScope *parent, const GstGpuMember *holder, GstGpuRole role, gboolean basic);

/* A camera matrix or coefficients, which may come as a group of keys. */
static void
add_numbers (Walk *walk, GstGpuScope *scope, const GstGpuMember *member, const GstGpuKey *key,
    gboolean basic)
{
  guint before = walk->outline->fields->len;

  if (gst_gpu_key_has_basic_members (member->value)) {
    walk_node (walk, scope, member, key->role, basic);
  } else if (is_matrix (member->value)) {
    add_field (walk, scope, member, key->role, basic && key->basic);
    walk_node (walk, scope, member, key->role, basic && !key->basic);
  } else {
    walk->grouped |= basic && key->basic;
    walk_node (walk, scope, member, key->role, basic);
    if (key->basic && walk->outline->fields->len == before)
      add_field (walk, scope, member, key->role, FALSE);
  }
}

/* `basic` tells whether the keys below can count as basic. */
static void
walk_node (
    Walk *walk, GstGpuScope *parent, const GstGpuMember *holder, GstGpuRole role, gboolean basic)
{
  GstGpuNode *node = holder->value;
  g_autoptr (GHashTable) tags = NULL;

  if (!node->members || (node->visited && walk->steps > MOST_STEPS))
    return;
  node->visited = TRUE;
  walk->steps += node->members->len;

  GstGpuScope *here = add_scope (walk, parent, holder->key);
  here->group = role;
  for (guint i = 0; i < node->members->len; i++) {
    const GstGpuMember *member = gst_gpu_node_get (node, i);
    GstGpuKey key = gst_gpu_key_classify (member->key, member->value);
    GstGpuScope *scope = get_tag_scope (walk, here, &tags, key.tag);

    if (key.role == GST_GPU_ROLE_CAMERA_MATRIX || key.role == GST_GPU_ROLE_DISTORTION) {
      add_numbers (walk, scope, member, &key, basic);
      continue;
    }
    if (!key.role && role == GST_GPU_ROLE_DISTORTION && member->key &&
        gst_gpu_node_is_number (member->value) && !is_matrix (node))
      key.role = GST_GPU_ROLE_UNSUPPORTED;
    if (key.role)
      add_field (walk, scope, member, key.role, basic && key.basic);
    walk_node (walk, scope, member, GST_GPU_ROLE_NONE, basic);
  }
}

/* A group of scalars beside a camera matrix describes the same camera again. */
static void
count_cameras (GstGpuOutline *outline)
{
  guint count = 0;

  for (guint i = 0; i < outline->cameras->len; i++) {
    GstGpuScope *camera = outline->cameras->pdata[i];

    if (!camera->has_matrix && camera->parent && camera->parent->has_matrix &&
        (camera->group || gst_gpu_is_one_of (camera->name, "focallength projectionparameters "))) {
      camera->anchor = NULL;
      continue;
    }
    outline->cameras->pdata[count++] = camera;
    for (GstGpuScope *scope = camera; scope; scope = scope->parent)
      scope->n_cameras++;
  }
  g_ptr_array_set_size (outline->cameras, (gint) count);

  for (guint i = 0; i < outline->scopes->len; i++) {
    GstGpuScope *scope = outline->scopes->pdata[i];

    scope->holder = scope->n_cameras || !scope->parent ? scope : scope->parent->holder;
  }
}

/* The outermost name that is the camera's alone. M1 is not called 1, which is the index of M2. */
static gchar *
make_name (const GstGpuScope *camera, guint index)
{
  const gchar *name = NULL, *last_resort = camera->label ? camera->label : camera->anchor;

  for (const GstGpuScope *scope = camera; scope && scope->n_cameras == 1; scope = scope->parent) {
    if (scope->tagged && is_number (scope->name))
      name = camera->anchor;
    else if (scope->name && (!scope->group || scope->parent->n_cameras > 1))
      name = scope->name;
    else if (scope->label)
      name = scope->label;
    else if (!scope->name && scope->parent && scope->parent->n_cameras > 1)
      name = name ? name : "";
  }
  if (!name)
    name = last_resort;

  g_autofree gchar *cut = *name ? g_strndup (name, 100) : g_strdup_printf ("%u", index);
  return g_utf8_make_valid (cut, -1);
}

void
gst_gpu_outline_init (GstGpuOutline *outline, GstGpuDocument *document)
{
  Walk walk = { outline, document->strings };

  *outline = (GstGpuOutline){ g_array_new (FALSE, FALSE, sizeof (GstGpuField)),
    g_ptr_array_new_with_free_func (g_free), g_ptr_array_new (),
    g_ptr_array_new_with_free_func (g_free) };
  walk_node (&walk, NULL, &(GstGpuMember){ NULL, document->root }, GST_GPU_ROLE_NONE, TRUE);
  if (walk.grouped)
    outline->basic_camera = NULL;

  count_cameras (outline);
  for (guint i = 0; i < outline->cameras->len; i++)
    g_ptr_array_add (outline->names, make_name (outline->cameras->pdata[i], i));
  g_ptr_array_add (outline->names, NULL);
}

void
gst_gpu_outline_clear (GstGpuOutline *outline)
{
  g_clear_pointer (&outline->fields, g_array_unref);
  g_clear_pointer (&outline->scopes, g_ptr_array_unref);
  g_clear_pointer (&outline->cameras, g_ptr_array_unref);
  g_clear_pointer (&outline->names, g_ptr_array_unref);
}

gchar *
gst_gpu_outline_list_cameras (const GstGpuOutline *outline)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < MIN (outline->cameras->len, MOST_LISTED); i++)
    g_string_append_printf (list, "%s%s", i ? ", " : "", (gchar *) outline->names->pdata[i]);
  if (outline->cameras->len > MOST_LISTED)
    g_string_append_printf (list, " and %u more", outline->cameras->len - MOST_LISTED);
  return g_string_free (list, FALSE);
}

/* "left" also finds narrow_stereo/left. */
static gboolean
is_called (const gchar *name, const gchar *wanted)
{
  const gchar *slash = name && strnlen (name, 256) < 256 ? strrchr (name, '/') : NULL;

  return name &&
      (g_ascii_strcasecmp (name, wanted) == 0 ||
          (slash && g_ascii_strcasecmp (slash + 1, wanted) == 0));
}

static gboolean
is_also_called (const GstGpuScope *camera, const gchar *wanted)
{
  if (is_called (camera->anchor, wanted))
    return TRUE;
  for (const GstGpuScope *scope = camera; scope && scope->n_cameras == 1; scope = scope->parent) {
    if (is_called (scope->name, wanted) || is_called (scope->label, wanted))
      return TRUE;
  }
  return FALSE;
}

/* Counts the cameras with that very name, or else with one like it, and gives the last. */
static guint
find_by_name (const GstGpuOutline *outline, const gchar *wanted, guint *index)
{
  guint count = 0;

  for (gint loosely = FALSE; loosely <= !is_number (wanted) && count == 0; loosely++) {
    for (guint i = 0; i < outline->cameras->len; i++) {
      if (loosely ? is_also_called (outline->cameras->pdata[i], wanted)
                  : strcmp (outline->names->pdata[i], wanted) == 0) {
        *index = i;
        count++;
      }
    }
  }
  return count;
}

const GstGpuScope *
gst_gpu_outline_choose (const GstGpuOutline *outline, const gchar *camera, GError **error)
{
  guint n_cameras = outline->cameras->len, index = 0;
  guint count = camera ? find_by_name (outline, camera, &index) : n_cameras;
  guint64 number;

  if (count == 1)
    return outline->cameras->pdata[index];
  if (camera && g_ascii_string_to_unsigned (camera, 10, 0, n_cameras - 1, &number, NULL))
    return outline->cameras->pdata[number];

  g_autofree gchar *list = gst_gpu_outline_list_cameras (outline);
  if (!camera)
    gst_gpu_refuse (error,
        "it is ambiguous: it has the cameras %s; set camera to a name or an "
        "index from 0",
        list);
  else
    gst_gpu_refuse (error,
        "camera is \"%.100s\", which is not the name or the index from 0 of "
        "just one of its cameras: %s",
        camera, list);
  return NULL;
}
