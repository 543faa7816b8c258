/* Reads through one window of the file, so that memory does not grow with its length.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "records.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define WINDOW_SIZE 16384
#define MOST_BYTES ((gsize) GST_GPU_MOST_RECORD_MEBIBYTES << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* What peek_byte() gives besides bytes. */
#define END (-1)
#define FAILED (-2)

/* Gives the bytes from the next place on, of which there must be some. */
static const gchar *
look (GstGpuRecords *self, gsize *count, GError **error)
{
  gint64 at = self->next.offset;

  if (at < self->window_start || at >= self->window_start + self->window_size) {
    gssize size;

    do
      size = pread (self->descriptor, self->window, MIN (WINDOW_SIZE, self->size - at), at);
    while (size < 0 && errno == EINTR);
    self->window_start = at;
    self->window_size = MAX (size, 0);
    if (size <= 0) {
      gst_gpu_refuse (error, "%s", size < 0 ? g_strerror (errno) : "the file has become shorter");
      return NULL;
    }
  }
  *count = self->window_start + self->window_size - at;
  return self->window + (at - self->window_start);
}

static gint
peek_byte (GstGpuRecords *self, GError **error)
{
  gsize count;

  if (self->next.offset >= self->size)
    return END;

  const gchar *bytes = look (self, &count, error);
  return bytes ? (guchar) *bytes : FAILED;
}

/* A line ends in LF, CRLF or CR. */
static void
pass_byte (GstGpuRecords *self, gint byte)
{
  self->next.offset++;
  self->next.line += byte == '\n' || (byte == '\r' && peek_byte (self, NULL) != '\n');
}

static gint
skip_space (GstGpuRecords *self, GError **error)
{
  gint byte;

  while ((byte = peek_byte (self, error)) >= 0 && g_ascii_isspace (byte))
    pass_byte (self, byte);
  self->place = self->next;
  return byte;
}

gboolean
gst_gpu_records_open (GstGpuRecords *self, const gchar *filename, GError **error)
{
  g_autoptr (GstGpuFile) file = gst_gpu_file_open (filename, G_MAXUINT, error);
  gchar start[4] = { 0 };

  *self = (GstGpuRecords){ -1, .text = g_string_new (NULL), .window = g_malloc (WINDOW_SIZE) };
  if (!file)
    return FALSE;
  self->descriptor = fcntl (fileno (file), F_DUPFD_CLOEXEC, 0);
  if (self->descriptor < 0 || (self->size = lseek (self->descriptor, 0, SEEK_END)) < 0 ||
      pread (self->descriptor, start, sizeof start - 1, 0) < 0)
    return gst_gpu_refuse (error, "%s", g_strerror (errno));

  /* This keeps a writer from emptying the file, where the file system has locks. */
  (void) flock (self->descriptor, LOCK_SH | LOCK_NB);
  if (g_str_has_prefix (start, "\xff\xfe") || g_str_has_prefix (start, "\xfe\xff"))
    return gst_gpu_refuse (error, "it is UTF-16 or UTF-32; save it as UTF-8");
  self->first_offset = g_str_equal (start, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
  return TRUE;
}

void
gst_gpu_records_clear (GstGpuRecords *self)
{
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_string_free (self->text, TRUE);
  g_free (self->window);
}

gchar
gst_gpu_records_peek (GstGpuRecords *self)
{
  self->next = (GstGpuPlace){ self->first_offset, 1 };

  gint byte = skip_space (self, NULL);
  return (gchar) MAX (byte, 0);
}

gboolean
gst_gpu_records_rewind (GstGpuRecords *self, GError **error)
{
  gchar first = gst_gpu_records_peek (self);

  if (self->is_list && first != '[')
    return gst_gpu_refuse (error, "COCO results are a JSON list, which starts with [");
  self->next.offset += self->is_list;
  return TRUE;
}

static gboolean
refuse_length (GError **error)
{
  return gst_gpu_refuse (error, "it is over %d MiB", GST_GPU_MOST_RECORD_MEBIBYTES);
}

static gboolean
read_line (GstGpuRecords *self, GError **error)
{
  self->unended = TRUE;
  while (self->unended && self->next.offset < self->size) {
    gsize count;
    const gchar *bytes = look (self, &count, error);

    if (!bytes)
      return FALSE;
    for (const gchar *ending = "\n\r"; *ending; ending++) {
      const gchar *end = memchr (bytes, *ending, count);

      count = end ? (gsize) (end - bytes) : count;
      self->unended &= !end;
    }
    if (self->text->len + count > MOST_BYTES)
      return refuse_length (error);
    g_string_append_len (self->text, bytes, count);
    self->next.offset += count;
  }
  return TRUE;
}

/* Reads from a brace to its partner. */
static gboolean
read_item (GstGpuRecords *self, GError **error)
{
  gboolean quoted = FALSE, escaped = FALSE;
  gint depth = 0;

  do {
    gint byte = peek_byte (self, error);

    if (byte < 0)
      return byte == END && gst_gpu_refuse (error, "the file ends within this result");
    if (self->text->len >= MOST_BYTES)
      return refuse_length (error);
    pass_byte (self, byte);
    g_string_append_c (self->text, (gchar) byte);
    quoted ^= byte == '"' && !escaped;
    escaped = quoted && byte == '\\' && !escaped;
    depth += quoted ? 0 : (byte == '{') - (byte == '}');
  } while (depth > 0);
  return TRUE;
}

static gboolean
next_item (GstGpuRecords *self, gint byte, GError **error)
{
  if (byte == ',') {
    pass_byte (self, byte);
    byte = skip_space (self, error);
  }
  if (byte == '{')
    return read_item (self, error);
  if (byte != ']')
    return byte != FAILED &&
        gst_gpu_refuse (
            error, byte == END ? "the list has no end" : "a result must be a JSON object");

  GstGpuPlace end = self->next;
  pass_byte (self, byte);
  if (skip_space (self, error) >= 0)
    return gst_gpu_refuse (error, "there is more after the list");
  self->next = end;
  return FALSE;
}

gboolean
gst_gpu_records_next (GstGpuRecords *self, GError **error)
{
  gint byte = skip_space (self, error);

  g_string_truncate (self->text, 0);
  if (self->is_list)
    return next_item (self, byte, error);
  return byte >= 0 && read_line (self, error);
}
