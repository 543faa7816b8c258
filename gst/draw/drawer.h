/* The base of the elements that draw on a frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/filter.h"
#include "common/param-specs.h"
#include "common/selection.h"

#define GST_TYPE_GPU_DRAWER (gst_gpu_drawer_get_type ())
#define GST_GPU_DRAWER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_GPU_DRAWER, GstGpuDrawer)
#define GST_GPU_DRAWER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_GPU_DRAWER, GstGpuDrawerClass)
#define GST_GPU_DRAWER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_GPU_DRAWER, GstGpuDrawerClass)

/* A subclass's property ids run from 1 to below this. */
#define GST_GPU_DRAWER_N_VALUES 32
#define GST_GPU_BIT(id) (1U << (id))

/* Keeps the subclass's properties, and chooses for each frame between passing it on, drawing in
 * place and drawing on a copy. */
typedef struct
{
  GstGpuFilter parent;

  /* Under the object lock: the properties by id, and a bit for each that has been set anew. */
  GValue properties[GST_GPU_DRAWER_N_VALUES];
  guint32 changed;
  GstGpuSelection selection;

  /* The rest is the streaming thread's. The properties as the current frame sees them: */
  GValue values[GST_GPU_DRAWER_N_VALUES];
  guint32 unapplied;

  GstGpuDrawList *list;
  GstGpuTransform *cropper;
  /* The input's pixels, when the current frame is drawn in place. */
  GstGpuImage *in_place;
  gboolean needs_copy;
  /* The last input's pool, and whether it has only so many buffers. */
  GWeakRef pool;
  gboolean pool_is_bounded;
} GstGpuDrawer;

typedef struct
{
  GstGpuFilterClass parent_class;

  /* Takes up the `values` whose bits are set: all of them at first, and again after a failure. */
  gboolean (*apply) (GstGpuDrawer *drawer, guint32 changed, GError **error);
  /* Adds a frame's items to `list`. */
  gboolean (*compose) (GstGpuDrawer *drawer, GstBuffer *buffer, GError **error);
  /* The API of metas that are drawn and so must not go on, or 0. */
  GType consumed_meta;
} GstGpuDrawerClass;

GType gst_gpu_drawer_get_type (void);

/* Installs `specs`, whose first is unused, with their indexes as ids. */
void gst_gpu_drawer_install_properties (
    GstGpuDrawerClass *klass, GParamSpec **specs, guint count, gboolean reads_objects);

/* A string among the `values`, with "" for NULL. */
const gchar *gst_gpu_drawer_get_string (GstGpuDrawer *drawer, guint id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuDrawer, gst_object_unref)
