/* Installs tables of properties, keeps their values, and hands them to the stream between frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "properties.h"

#include <string.h>

typedef struct
{
  GstGpuProperty property;
  gsize group_offset;
} Row;

/* A class's rows, after its parent's. A property's id is its row's number, from 1. */
typedef struct
{
  gsize store_offset;
  void (*constructed) (GObject *object);
  GArray *rows;
} Schema;

typedef union
{
  gint integer;
  guint natural;
  gint64 integer64;
  guint64 natural64;
  gfloat single;
  gdouble real;
  gconstpointer pointer;
  GstGpuChoice choice;
  GstGpuNumbers numbers;
} Member;

typedef struct
{
  const GstGpuProperty *property;
  gpointer group;
  gpointer member;

  /* Under the object lock: what was last set, whether anything was, and whether the member lags. */
  GValue latest;
  gboolean set;
  gboolean edited;

  /* Owns what the member points to. */
  GValue taken;
  gboolean changed;

  /* Until `apply` accepts the member: what it was before, and what that points to. */
  gboolean on_trial;
  Member former;
  GValue former_taken;
} Cell;

static GQuark
schema_quark (void)
{
  return g_quark_from_static_string ("gst-gpu-properties");
}

static Schema *
find_schema (GType type)
{
  Schema *schema = NULL;

  for (; type && !schema; type = g_type_parent (type))
    schema = g_type_get_qdata (type, schema_quark ());
  return schema;
}

/* Gives a value that is not a pointer as its C type, and returns that type's size; else 0. */
static gsize
read_scalar (const GValue *value, Member *member)
{
#define READ(field, type) (member->field = g_value_get_##type (value), sizeof member->field)
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value))) {
    case G_TYPE_BOOLEAN:
      return READ (integer, boolean);
    case G_TYPE_ENUM:
      return READ (integer, enum);
    case G_TYPE_FLAGS:
      return READ (natural, flags);
    case G_TYPE_INT:
      return READ (integer, int);
    case G_TYPE_UINT:
      return READ (natural, uint);
    case G_TYPE_INT64:
      return READ (integer64, int64);
    case G_TYPE_UINT64:
      return READ (natural64, uint64);
    case G_TYPE_FLOAT:
      return READ (single, float);
    case G_TYPE_DOUBLE:
      return READ (real, double);
    default:
      return 0;
  }
#undef READ
}

static gconstpointer
read_pointer (const GValue *value)
{
  if (GST_VALUE_HOLDS_ARRAY (value))
    return value;

  gconstpointer pointer = g_value_peek_pointer (value);
  return !pointer && G_VALUE_HOLDS_STRING (value) ? "" : pointer;
}

static void
move_value (GValue *to, GValue *from)
{
  g_value_unset (to);
  *to = *from;
  *from = (GValue) G_VALUE_INIT;
}

/* Brings the member up to date, and returns whether that changed it. */
static gboolean
take (Cell *cell)
{
  const GstGpuMember *layout = &cell->property->member;
  gboolean replaced = FALSE;
  Member fresh;
  gsize size;

  memset (&fresh, 0, sizeof fresh);
  if (layout->kind == GST_GPU_MEMBER_NUMBERS) {
    gst_gpu_numbers_from_value (&fresh.numbers, &cell->latest);
    size = sizeof fresh.numbers;
  } else if (!(size = read_scalar (&cell->latest, &fresh))) {
    move_value (&cell->former_taken, &cell->taken);
    g_value_copy (&cell->latest, g_value_init (&cell->taken, G_VALUE_TYPE (&cell->latest)));
    fresh.pointer = read_pointer (&cell->taken);
    size = sizeof fresh.pointer;
    replaced = TRUE;
  } else if (layout->kind == GST_GPU_MEMBER_CHOICE) {
    fresh.choice.set = cell->set;
    size += sizeof fresh.choice.set;
  }
  g_assert (size == layout->size);

  gboolean changed = replaced || memcmp (cell->member, &fresh, size) != 0;
  memcpy (&cell->former, cell->member, size);
  memcpy (cell->member, &fresh, size);
  cell->on_trial = TRUE;
  cell->edited = FALSE;
  return changed;
}

static void
take_edits (GstGpuProperties *self)
{
  for (guint i = 0; i < self->cells->len; i++) {
    Cell *cell = self->cells->pdata[i];

    if (cell->edited && take (cell)) {
      cell->changed = self->must_apply = TRUE;
      self->must_renegotiate |= cell->property->renegotiates;
    }
  }
}

static void
set_all_changed (GstGpuProperties *self, gboolean changed)
{
  for (guint i = 0; i < self->cells->len; i++)
    ((Cell *) self->cells->pdata[i])->changed = changed;
  self->must_apply = self->must_renegotiate = changed;
}

/* Gives the members their last usable values again. The next update tries the others once more. */
static void
take_back (GstGpuProperties *self)
{
  for (guint i = 0; i < self->cells->len; i++) {
    Cell *cell = self->cells->pdata[i];

    if (!cell->on_trial)
      continue;
    memcpy (cell->member, &cell->former, cell->property->member.size);
    move_value (&cell->taken, &cell->former_taken);
    cell->on_trial = FALSE;
    cell->edited = TRUE;
  }
}

static void
keep_members (GstGpuProperties *self)
{
  for (guint i = 0; i < self->cells->len; i++) {
    Cell *cell = self->cells->pdata[i];

    cell->on_trial = FALSE;
    g_value_unset (&cell->former_taken);
  }
  set_all_changed (self, FALSE);
}

static Cell *
cell_new (GObject *object, const Row *row)
{
  const GstGpuProperty *property = &row->property;
  Cell *cell = g_new0 (Cell, 1);

  cell->property = property;
  cell->group = G_STRUCT_MEMBER_P (object, row->group_offset);
  if (property->get)
    return cell;

  cell->member = G_STRUCT_MEMBER_P (cell->group, property->member.offset);
  g_value_init (&cell->latest, property->spec->value_type);
  if (!property->initial)
    g_param_value_set_default (property->spec, &cell->latest);
  else if (!gst_value_deserialize (&cell->latest, property->initial))
    g_critical ("%s cannot start as %s", property->spec->name, property->initial);
  take (cell);
  return cell;
}

static void
cell_free (gpointer cell)
{
  g_value_unset (&((Cell *) cell)->latest);
  g_value_unset (&((Cell *) cell)->taken);
  g_value_unset (&((Cell *) cell)->former_taken);
  g_free (cell);
}

/* The store is filled on first use, since properties may be set before `constructed`. */
static GstGpuProperties *
get_store (GObject *object)
{
  const Schema *schema = find_schema (G_OBJECT_TYPE (object));
  GstGpuProperties *self = G_STRUCT_MEMBER_P (object, schema->store_offset);

  if (!self->cells) {
    self->owner = GST_OBJECT (object);
    self->cells = g_ptr_array_new_with_free_func (cell_free);
    self->due = TRUE;
    g_object_set_qdata_full (
        object, schema_quark (), self->cells, (GDestroyNotify) g_ptr_array_unref);
  }
  for (guint i = self->cells->len; i < schema->rows->len; i++)
    g_ptr_array_add (self->cells, cell_new (object, &g_array_index (schema->rows, Row, i)));
  return self;
}

static Cell *
find_cell (const GstGpuProperties *self, gconstpointer member)
{
  for (guint i = 0; i < self->cells->len; i++) {
    if (((Cell *) self->cells->pdata[i])->member == member)
      return self->cells->pdata[i];
  }
  g_error ("%s has no such member", G_OBJECT_TYPE_NAME (self->owner));
}

void
gst_gpu_properties_begin_edit (GstGpuProperties *properties)
{
  GST_OBJECT_LOCK (properties->owner);
}

GValue *
gst_gpu_properties_edit (GstGpuProperties *properties, gconstpointer member)
{
  Cell *cell = find_cell (properties, member);

  cell->set = cell->edited = TRUE;
  return &cell->latest;
}

void
gst_gpu_properties_end_edit (GstGpuProperties *properties)
{
  if (!properties->streaming)
    take_edits (properties);
  g_atomic_int_set (&properties->due, TRUE);
  GST_OBJECT_UNLOCK (properties->owner);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGpuProperties *self = get_store (object);
  Cell *cell = self->cells->pdata[id - 1];

  if (cell->property->set) {
    cell->property->set (self, cell->group, value);
    return;
  }
  gst_gpu_properties_begin_edit (self);
  g_value_copy (value, gst_gpu_properties_edit (self, cell->member));
  /* GObject sets a construct property that nobody has named, and from the default value itself. */
  cell->set = value != g_param_spec_get_default_value (cell->property->spec);
  gst_gpu_properties_end_edit (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const Cell *cell = get_store (object)->cells->pdata[id - 1];
  GstGpuNumbers numbers = { 0 };

  GST_OBJECT_LOCK (object);
  if (cell->property->get) {
    cell->property->get (cell->group, value);
  } else if (cell->property->member.kind == GST_GPU_MEMBER_NUMBERS) {
    gst_gpu_numbers_from_value (&numbers, &cell->latest);
    gst_gpu_numbers_to_value (&numbers, value);
  } else {
    g_value_copy (&cell->latest, value);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
constructed (GObject *object)
{
  get_store (object);
  find_schema (G_OBJECT_TYPE (object))->constructed (object);
}

void
gst_gpu_properties_class_init (gpointer klass, gsize offset)
{
  Schema *schema = g_new (Schema, 1);

  *schema = (Schema){ offset, G_OBJECT_CLASS (klass)->constructed,
    g_array_new (FALSE, FALSE, sizeof (Row)) };
  g_type_set_qdata (G_TYPE_FROM_CLASS (klass), schema_quark (), schema);
  G_OBJECT_CLASS (klass)->constructed = constructed;
}

static gboolean
is_number (GType type)
{
  return type == G_TYPE_INT || type == G_TYPE_UINT || type == G_TYPE_INT64 ||
      type == G_TYPE_UINT64 || type == G_TYPE_FLOAT || type == G_TYPE_DOUBLE;
}

void
gst_gpu_properties_install (gpointer klass, gsize offset, const GstGpuProperty *table, gsize n_rows)
{
  GType type = G_TYPE_FROM_CLASS (klass);
  Schema *schema = find_schema (type);

  if (!g_type_get_qdata (type, schema_quark ())) {
    schema = g_memdup2 (schema, sizeof *schema);
    schema->rows = g_array_copy (schema->rows);
    g_type_set_qdata (type, schema_quark (), schema);
  }
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;

  for (gsize i = 0; i < n_rows; i++) {
    Row row = { table[i], offset };
    GParamSpec *spec = table[i].spec;

    g_array_append_val (schema->rows, row);
    if (is_number (spec->value_type) && (spec->flags & GST_PARAM_MUTABLE_PLAYING))
      spec->flags |= GST_PARAM_CONTROLLABLE;
    if (spec->flags & G_PARAM_READWRITE)
      g_object_class_install_property (klass, schema->rows->len, spec);
  }
}

void
gst_gpu_properties_sync (GstGpuProperties *properties, const GstSegment *segment, GstBuffer *buffer)
{
  GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (properties->owner, time);
}

gboolean
gst_gpu_properties_update (GstGpuProperties *properties, GstGpuApplyFunc apply, GError **error)
{
  if (G_LIKELY (!g_atomic_int_get (&properties->due)))
    return TRUE;

  GST_OBJECT_LOCK (properties->owner);
  g_atomic_int_set (&properties->due, FALSE);
  gboolean was_streaming = properties->streaming;
  if (!was_streaming)
    set_all_changed (properties, TRUE);
  properties->streaming = TRUE;
  take_edits (properties);
  GST_OBJECT_UNLOCK (properties->owner);

  if (!properties->must_apply || apply (properties->owner, error)) {
    keep_members (properties);
    return TRUE;
  }

  gst_gpu_properties_begin_edit (properties);
  if (was_streaming)
    take_back (properties);
  properties->streaming = was_streaming;
  gst_gpu_properties_end_edit (properties);
  return FALSE;
}

gboolean
gst_gpu_properties_changed (const GstGpuProperties *properties, gconstpointer member)
{
  return find_cell (properties, member)->changed;
}

void
gst_gpu_properties_copy_set (
    const GstGpuProperties *properties, const gchar *const *names, GstStructure *fields)
{
  GST_OBJECT_LOCK (properties->owner);
  for (guint i = 0; i < properties->cells->len; i++) {
    const Cell *cell = properties->cells->pdata[i];

    if (cell->set && g_strv_contains (names, cell->property->spec->name))
      gst_structure_set_value (fields, cell->property->spec->name, &cell->latest);
  }
  GST_OBJECT_UNLOCK (properties->owner);
}

void
gst_gpu_properties_invalidate (GstGpuProperties *properties)
{
  gst_gpu_properties_begin_edit (properties);
  properties->must_apply = TRUE;
  gst_gpu_properties_end_edit (properties);
}

void
gst_gpu_properties_reset (GstGpuProperties *properties)
{
  gst_gpu_properties_begin_edit (properties);
  properties->streaming = FALSE;
  gst_gpu_properties_end_edit (properties);
}
