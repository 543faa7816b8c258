/* The one store of properties: each is a GParamSpec and a member of the instance.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "param-specs.h"

/* A store belongs to any GstObject, a pad too. What the user sets waits in the store, and reaches
 * the members only in gst_gpu_properties_update(), so they are the current frame's snapshot. The
 * streaming thread reads them freely once that has succeeded; other threads take the object lock.
 * Until then, the members follow the properties at once. A later update that fails leaves them as
 * they were, so that queries are answered from usable values.
 *
 * The GParamSpec's type tells the member's:
 *
 *   a number, boolean, enum or flags   that C type; for an enum or a gint also GstGpuChoice
 *   a string                           const gchar *, with "" for NULL
 *   a GstValueArray                    GstGpuNumbers, or const GValue * for any size and depth
 *   a boxed type, such as a structure  a pointer to it
 *
 * The store owns what they point to. Numbers that may change while playing become controllable. */
typedef struct
{
  GstObject *owner;
  GPtrArray *cells;
  /* Whether an update has anything to look at. Changed atomically. */
  gint due;
  /* Under the object lock. */
  gboolean streaming;
  /* The streaming thread's: what is left to do since the last update that succeeded. */
  gboolean must_apply;
  gboolean must_renegotiate;
} GstGpuProperties;

/* A value, and whether the user has set it. If not, downstream may choose, or a warning be due. */
typedef struct
{
  gint value;
  gboolean set;
} GstGpuChoice;

typedef struct
{
  gsize offset;
  gsize size;
  enum
  {
    GST_GPU_MEMBER_PLAIN,
    GST_GPU_MEMBER_CHOICE,
    GST_GPU_MEMBER_NUMBERS,
  } kind;
} GstGpuMember;

/* clang-format off */
#define GST_GPU_MEMBER(Struct, name) \
  { offsetof (Struct, name), sizeof (__typeof__ (((Struct *) NULL)->name)), \
    _Generic (((Struct *) NULL)->name, \
        GstGpuChoice: GST_GPU_MEMBER_CHOICE, \
        GstGpuNumbers: GST_GPU_MEMBER_NUMBERS, \
        default: GST_GPU_MEMBER_PLAIN) }
/* clang-format on */

/* A row of a class's table. */
typedef struct
{
  GstGpuMember member;
  /* One that is neither readable nor writable is no property: its member keeps the default, or
   * what another row's `set` derives. */
  GParamSpec *spec;
  /* Whether a change may call for other output caps. */
  gboolean renegotiates;
  /* The default in gst-launch's syntax, where the GParamSpec cannot hold one. */
  const gchar *initial;
  /* Stores the value itself, with gst_gpu_properties_edit(). `group` is the table's struct. */
  void (*set) (GstGpuProperties *properties, gpointer group, const GValue *value);
  /* Computes a read-only property, under the object lock. Such a row has no member. */
  void (*get) (gpointer group, GValue *value);
} GstGpuProperty;

/* Checks the members and derives what the frames need from them. An error names the property. */
typedef gboolean (*GstGpuApplyFunc) (GstObject *owner, GError **error);

/* Gives each instance of the class and its subclasses a store at `offset`, which is ready once the
 * instance is constructed and needs no clearing. A `constructed` of the class's own is set first.
 */
void gst_gpu_properties_class_init (gpointer klass, gsize offset);

/* Installs a table, whose members are those of the struct at `offset` in the instance. */
void gst_gpu_properties_install (
    gpointer klass, gsize offset, const GstGpuProperty *table, gsize n_rows);

/* Sets the controlled properties to their values at the buffer's stream time. */
void gst_gpu_properties_sync (
    GstGpuProperties *properties, const GstSegment *segment, GstBuffer *buffer);

/* Call this before each frame and negotiation. It takes the snapshot, and calls `apply` at a
 * stream's start, after a change, and until it succeeds. Otherwise it costs one atomic read. */
gboolean gst_gpu_properties_update (
    GstGpuProperties *properties, GstGpuApplyFunc apply, GError **error);

/* For `apply`: whether the member has changed since it last succeeded; at a stream's start, all
 * have. A string or boxed value changes whenever it is set, as the file that it names may have. */
gboolean gst_gpu_properties_changed (const GstGpuProperties *properties, gconstpointer member);

/* For `apply`: gives `fields` those of the named properties that the user has set. */
void gst_gpu_properties_copy_set (
    const GstGpuProperties *properties, const gchar *const *names, GstStructure *fields);

/* Makes the next update call `apply`, since something else that it reads has changed. For the
 * streaming thread. */
void gst_gpu_properties_invalidate (GstGpuProperties *properties);

/* Call this while no thread streams, so that the next update is a stream's first. */
void gst_gpu_properties_reset (GstGpuProperties *properties);

/* For a row's `set`: a frame sees all of the edits between these two, or none. They hold the object
 * lock. */
void gst_gpu_properties_begin_edit (GstGpuProperties *properties);
void gst_gpu_properties_end_edit (GstGpuProperties *properties);

/* Returns the latest value for a member, to read or to change. */
GValue *gst_gpu_properties_edit (GstGpuProperties *properties, gconstpointer member);
