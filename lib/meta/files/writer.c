/* Writes each frame in one piece, and takes back a piece that did not fit.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/object.h"
#include "formats.h"

#include <errno.h>
#include <fcntl.h>
#include <gst/gpu/gpu-detection-file.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct _GstGpuDetectionWriter
{
  GObject parent;

  gchar *name;
  GstGpuObjectFormat format;
  gint descriptor;
  /* Of the whole frames in the file. */
  gint64 size;
};

GST_GPU_DEFINE_TYPE (GstGpuDetectionWriter, gst_gpu_detection_writer, G_TYPE_OBJECT)

static gboolean
fail (GstGpuDetectionWriter *self, GstResourceError code, const gchar *cause, GError **error)
{
  g_set_error (
      error, GST_RESOURCE_ERROR, code, "cannot write objects to %s: %s", self->name, cause);
  return FALSE;
}

/* Returns the cause of a failure, or NULL. */
static const gchar *
open_file (GstGpuDetectionWriter *self, const gchar *filename)
{
  struct stat status;

  if (self->format == GST_GPU_OBJECT_FORMAT_COCO)
    return "format=coco is only for reading; use jsonl or mot";
  if (stat (filename, &status) == 0 && !S_ISREG (status.st_mode))
    return "it is not a regular file";

  self->descriptor = open (filename, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
  if (self->descriptor < 0)
    return g_strerror (errno);
  if (flock (self->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return "objects are being read from it";

  const gchar *cause = ftruncate (self->descriptor, 0) != 0 ? g_strerror (errno) : NULL;
  (void) flock (self->descriptor, LOCK_UN);
  return cause;
}

static GstGpuObjectFormat
guess_format (const gchar *filename)
{
  g_autofree gchar *name = g_ascii_strdown (filename, -1);

  return g_str_has_suffix (name, ".txt") || g_str_has_suffix (name, ".csv") ||
          g_str_has_suffix (name, ".mot")
      ? GST_GPU_OBJECT_FORMAT_MOT
      : GST_GPU_OBJECT_FORMAT_JSONL;
}

/**
 * gst_gpu_detection_writer_new:
 * @filename: (type filename): a regular file, which is made or emptied
 * @format: what to write. By the extension, `.txt`, `.csv` and `.mot` are MOT, and all else is JSON
 *   Lines
 * @error: why not, in the domain %GST_RESOURCE_ERROR
 *
 * Returns: (transfer full): a writer, or %NULL
 */
GstGpuDetectionWriter *
gst_gpu_detection_writer_new (const gchar *filename, GstGpuObjectFormat format, GError **error)
{
  g_return_val_if_fail (filename && (guint) format <= GST_GPU_OBJECT_FORMAT_COCO, NULL);

  g_autoptr (GstGpuDetectionWriter) self = create_instance ();

  self->name = g_filename_display_name (filename);
  self->format = format == GST_GPU_OBJECT_FORMAT_AUTO ? guess_format (filename) : format;

  const gchar *cause = open_file (self, filename);
  if (!cause)
    return g_steal_pointer (&self);
  fail (self, GST_RESOURCE_ERROR_OPEN_WRITE, cause, error);
  return NULL;
}

static gboolean
append (GstGpuDetectionWriter *self, const GString *text, GError **error)
{
  for (gsize done = 0; done < text->len;) {
    gssize count = pwrite (self->descriptor, text->str + done, text->len - done, self->size + done);
    gint cause = count < 0 ? errno : ENOSPC;

    if (count > 0) {
      done += count;
    } else if (cause != EINTR) {
      gboolean full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
      g_autofree gchar *words = g_strconcat (g_strerror (cause),
          ftruncate (self->descriptor, self->size) == 0 ? NULL : "; its last line is cut short",
          NULL);

      return fail (
          self, full ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : GST_RESOURCE_ERROR_WRITE, words, error);
    }
  }
  self->size += text->len;
  return TRUE;
}

/**
 * gst_gpu_detection_writer_write:
 * @self: a writer
 * @buffer: a frame
 * @frame: its number, or -1
 * @pts: its stream time, or %GST_CLOCK_TIME_NONE
 * @width: its width, or 0
 * @height: its height, or 0
 * @error: why not; for a full disk, %GST_RESOURCE_ERROR_NO_SPACE_LEFT
 *
 * Appends the frame's objects, with no buffering. If that fails, the file is as it was before.
 *
 * Returns: whether they were written
 */
gboolean
gst_gpu_detection_writer_write (GstGpuDetectionWriter *self, GstBuffer *buffer, gint64 frame,
    GstClockTime pts, gint width, gint height, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_DETECTION_WRITER (self) && GST_IS_BUFFER (buffer), FALSE);

  g_autoptr (GString) text = g_string_new (NULL);

  if (self->format == GST_GPU_OBJECT_FORMAT_MOT) {
    if (frame < 0)
      return fail (self, GST_RESOURCE_ERROR_WRITE,
          "MOT goes by frames' numbers, which a seek loses without a frame rate", error);
    gst_gpu_mot_append (text, buffer, frame);
  } else {
    g_autofree gchar *line =
        gst_gpu_buffer_get_objects_as_json (buffer, frame, pts, width, height, error);

    if (!line)
      return FALSE;
    g_string_append_c (g_string_append (text, line), '\n');
  }
  return append (self, text, error);
}

static void
gst_gpu_detection_writer_finalize (GObject *object)
{
  GstGpuDetectionWriter *self = GST_GPU_DETECTION_WRITER (object);

  if (self->descriptor >= 0)
    close (self->descriptor);
  g_free (self->name);
  G_OBJECT_CLASS (gst_gpu_detection_writer_parent_class)->finalize (object);
}

static void
gst_gpu_detection_writer_class_init (GstGpuDetectionWriterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_detection_writer_finalize;
}

static void
gst_gpu_detection_writer_init (GstGpuDetectionWriter *self)
{
  self->descriptor = -1;
}
