/* Keeping objects in files.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-detection.h>

G_BEGIN_DECLS

/* One thread at a time may use a reader or a writer. Frames are counted from 0, and -1 or
 * GST_CLOCK_TIME_NONE stands for a number or a time that is not known. */

/**
 * GstGpuObjectFormat:
 * @GST_GPU_OBJECT_FORMAT_AUTO: by the content, or else by the extension
 * @GST_GPU_OBJECT_FORMAT_JSONL: JSON Lines, with a line for each frame
 * @GST_GPU_OBJECT_FORMAT_MOT: MOTChallenge's rows, with one for each object
 * @GST_GPU_OBJECT_FORMAT_COCO: a COCO results list, for reading only
 *
 * The kinds of file that hold objects.
 */
typedef enum
{
  GST_GPU_OBJECT_FORMAT_AUTO,
  GST_GPU_OBJECT_FORMAT_JSONL,
  GST_GPU_OBJECT_FORMAT_MOT,
  GST_GPU_OBJECT_FORMAT_COCO,
} GstGpuObjectFormat;

/**
 * GstGpuDetectionReader:
 *
 * Finds each frame's objects in a file, as gpuobjectreader does.
 */
#define GST_TYPE_GPU_DETECTION_READER (gst_gpu_detection_reader_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (
    GstGpuDetectionReader, gst_gpu_detection_reader, GST, GPU_DETECTION_READER, GObject)

GST_GPU_API
GstGpuDetectionReader *gst_gpu_detection_reader_new (
    const gchar *filename, GstGpuObjectFormat format, GError **error);

GST_GPU_API
const gchar *gst_gpu_detection_reader_get_warning (GstGpuDetectionReader *self);

GST_GPU_API
GPtrArray *gst_gpu_detection_reader_read (GstGpuDetectionReader *self, gint64 frame,
    GstClockTime pts, GstClockTime duration, gint width, gint height, GError **error);

/**
 * GstGpuDetectionWriter:
 *
 * Appends each frame's objects to a file, as gpuobjectwriter does.
 */
#define GST_TYPE_GPU_DETECTION_WRITER (gst_gpu_detection_writer_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (
    GstGpuDetectionWriter, gst_gpu_detection_writer, GST, GPU_DETECTION_WRITER, GObject)

GST_GPU_API
GstGpuDetectionWriter *gst_gpu_detection_writer_new (
    const gchar *filename, GstGpuObjectFormat format, GError **error);

GST_GPU_API
gboolean gst_gpu_detection_writer_write (GstGpuDetectionWriter *self, GstBuffer *buffer,
    gint64 frame, GstClockTime pts, gint width, gint height, GError **error);

GST_GPU_API
gchar *gst_gpu_buffer_get_objects_as_json (
    GstBuffer *buffer, gint64 frame, GstClockTime pts, gint width, gint height, GError **error);

G_END_DECLS
