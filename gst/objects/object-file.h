/* The base of the elements that read and write files of objects. They touch no pixel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/properties.h"
#include "common/reporter.h"
#include "frame-count.h"

#include <gst/base/base.h>
#include <gst/gpu/gpu.h>

typedef struct
{
  GstBaseTransform parent;

  GstGpuProperties properties;
  const gchar *location;
  GstGpuObjectFormat format;

  GstGpuReporter reporter;
  GstGpuFrameCount frame;
  /* Whether upstream has been told that frames are late. Changed atomically. */
  gint hurried;
  /* The library's reader or writer, or NULL. */
  gpointer file;
  /* Once a frame has failed, none passes until a file is opened again. */
  gboolean failed;
} GstGpuObjectFile;

typedef struct
{
  GstBaseTransformClass parent;

  /* Opens `location`, which is not empty. */
  gpointer (*open) (GstGpuObjectFile *self, GError **error);
  /* Does the job for the current `frame`. Without a `location` there is no `file`. A file's
   * positions count from the corner of the `visible` part, and a buffer's from that of the whole
   * frame. */
  gboolean (*process) (
      GstGpuObjectFile *self, GstBuffer *buffer, const GstVideoRectangle *visible, GError **error);
} GstGpuObjectFileClass;

#define GST_TYPE_GPU_OBJECT_FILE (gst_gpu_object_file_get_type ())
GType gst_gpu_object_file_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuObjectFile, gst_object_unref)
