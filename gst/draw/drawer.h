/* The base of the elements that draw on a frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/filter.h"
#include "common/selection.h"

#define GST_TYPE_GPU_DRAWER (gst_gpu_drawer_get_type ())
#define GST_GPU_DRAWER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_GPU_DRAWER, GstGpuDrawer)
#define GST_GPU_DRAWER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_GPU_DRAWER, GstGpuDrawerClass)
#define GST_GPU_DRAWER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_GPU_DRAWER, GstGpuDrawerClass)

/* Chooses for each frame between passing it on, drawing in place and drawing on a copy. */
typedef struct
{
  GstGpuFilter parent;

  GstGpuSelection selection;

  /* The rest is the streaming thread's. */
  GstGpuDrawList *list;
  /* For the worker's first stream and for its other, once needed. */
  GstGpuStream *first_stream;
  GstGpuTransform *croppers[2];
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

  /* Adds a frame's items to `list`. */
  gboolean (*compose) (GstGpuDrawer *drawer, GstBuffer *buffer, GError **error);
  /* The API of metas that are drawn and so must not go on, or 0. */
  GType consumed_meta;
} GstGpuDrawerClass;

GType gst_gpu_drawer_get_type (void);

/* gst_gpu_properties_install(), and the selection's properties if the element reads objects. */
void gst_gpu_drawer_install_properties (gpointer klass, gsize offset, const GstGpuProperty *table,
    gsize n_rows, gboolean reads_objects);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuDrawer, gst_object_unref)
