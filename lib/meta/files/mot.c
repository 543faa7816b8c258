/* MOTChallenge's rows, as trackers write them and as spreadsheets save them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "formats.h"

#include <gst/gpu/gpu-objects.h>
#include <math.h>
#include <string.h>

/* Later ones are ignored. */
#define MOST_CELLS 32

enum
{
  FRAME,
  ID,
  LEFT,
  TOP,
  WIDTH,
  HEIGHT,
  CONFIDENCE,
};

/* What headers call each field, in letters and digits alone. Messages use the first. */
static const gchar *const *const names[GST_GPU_MOT_FIELDS] = {
  (const gchar *const[]){ "frame", "frameid", "framenumber", "frameindex", NULL },
  (const gchar *const[]){ "id", "track", "trackid", "trackerid", "objectid", NULL },
  (const gchar *const[]){ "left", "bbleft", "bboxleft", "x", "x1", "xmin", NULL },
  (const gchar *const[]){ "top", "bbtop", "bboxtop", "y", "y1", "ymin", NULL },
  (const gchar *const[]){ "width", "bbwidth", "bboxwidth", "w", NULL },
  (const gchar *const[]){ "height", "bbheight", "bboxheight", "h", NULL },
  (const gchar *const[]){ "confidence", "conf", "score", NULL },
};
static const gchar *const corner_names[] = { "x2", "xmax", "right", "bbright", NULL };

typedef struct
{
  gchar *cells[MOST_CELLS];
  guint count;
  gchar separator;
} Row;

static gchar
find_separator (const gchar *text)
{
  for (const gchar *c = ";\t|,"; *c; c++) {
    /* A tab after a comma only aligns. */
    if (strchr (text, *c) && !(*c == '\t' && strstr (text, ",\t")))
      return *c;
  }
  return ' ';
}

static void
split (gchar *text, Row *row)
{
  gchar separator = row->separator = find_separator (g_strchomp (text));

  for (gchar *at = text; at && row->count < MOST_CELLS;) {
    while (*at == ' ' || (*at == '\t' && separator != '\t'))
      at++;

    gchar *quote = *at == '"' ? strchr (at + 1, '"') : NULL;
    gchar *end = strchr (quote ? quote : at, separator);
    if (end)
      *end = 0;
    if (quote)
      *at = *quote = ' ';
    row->cells[row->count++] = quote ? g_strstrip (at) : g_strchomp (at);
    at = end ? end + 1 : NULL;
  }
  while (row->count > 0 && !*row->cells[row->count - 1])
    row->count--;
}

/* NaN if it is none. A comma that is left in a cell is a decimal one. */
static gdouble
read_number (gchar *cell)
{
  gchar *comma = strchr (cell, ','), *end;

  if (comma)
    *comma = '.';
  gdouble number = g_ascii_strtod (cell, &end);
  if (comma)
    *comma = ',';
  return end > cell && !*end && isfinite (number) ? number : NAN;
}

/* Whether `mark` stands where it might separate thousands. */
static gboolean
may_group (const gchar *cell, gchar mark)
{
  const gchar *at = strchr (cell, mark);

  return at && strlen (at) == 4 && cell[*cell == '-'] != '0';
}

/* Where commas separate cells, a quoted "1,200" is more likely 1200 than 1.2. */
static gboolean
is_ambiguous (const Row *row, const gchar *cell)
{
  return row->separator == ',' && may_group (cell, ',');
}

/* And so is 1.200, in a file that has decimal commas. */
static gboolean
check_marks (GstGpuMot *mot, const Row *row, gint64 line, GError **error)
{
  for (gint field = 0; field < GST_GPU_MOT_FIELDS; field++) {
    const gchar *cell =
        (guint) mot->columns[field] < row->count ? row->cells[mot->columns[field]] : "";

    if (!mot->decimal_comma_line && strchr (cell, ','))
      mot->decimal_comma_line = line;
    if (!mot->thousands_point_line && may_group (cell, '.'))
      mot->thousands_point_line = line;
  }
  return !mot->decimal_comma_line || !mot->thousands_point_line ||
      gst_gpu_refuse (error,
          "line %" G_GINT64_FORMAT " has a decimal comma, so a point in line %" G_GINT64_FORMAT
          " may stand for thousands; save the numbers with no such separator",
          mot->decimal_comma_line, mot->thousands_point_line);
}

static gboolean
has_number (const Row *row)
{
  for (guint i = 0; i < row->count; i++) {
    if (!isnan (read_number (row->cells[i])))
      return TRUE;
  }
  return FALSE;
}

static gint
find_column (const Row *row, const gchar *const *wanted)
{
  for (; *wanted; wanted++) {
    for (guint i = 0; i < row->count; i++) {
      if (g_str_equal (row->cells[i], *wanted))
        return (gint) i;
    }
  }
  return -1;
}

static void
use_usual_columns (GstGpuMot *mot)
{
  for (gint field = 0; field < GST_GPU_MOT_FIELDS; field++)
    mot->columns[field] = field;
  mot->has_columns = TRUE;
}

/* Names that are all known say where the fields are. */
static gboolean
read_header (GstGpuMot *mot, Row *row, GError **error)
{
  gint columns[GST_GPU_MOT_FIELDS];
  gboolean known = TRUE;

  for (guint i = 0; i < row->count; i++) {
    gchar *to = row->cells[i];

    for (const gchar *from = to; *from; from++) {
      if (g_ascii_isalnum (*from))
        *to++ = g_ascii_tolower (*from);
    }
    *to = 0;
  }
  for (gint field = 0; field < GST_GPU_MOT_FIELDS; field++) {
    columns[field] = find_column (row, names[field]);
    known &= columns[field] >= 0 || field == ID || field == CONFIDENCE;
  }

  if (!known && find_column (row, corner_names) >= 0)
    return gst_gpu_refuse (error, "the header names corners, but MOT has a box's width and height");
  if (known || (row->count > HEIGHT && !mot->has_columns))
    use_usual_columns (mot);
  /* With all of those in their usual places, the others are too, whatever their names. */
  for (gint field = 0; known && field < GST_GPU_MOT_FIELDS; field++) {
    if (columns[field] >= 0 || columns[FRAME] != FRAME || columns[LEFT] != LEFT)
      mot->columns[field] = columns[field];
  }
  return TRUE;
}

static gboolean
refuse_cell (gint field, const gchar *cell, const gchar *rule, GError **error)
{
  g_autofree gchar *valid = g_utf8_make_valid (cell, MIN (strlen (cell), 40));

  if (!*cell)
    return gst_gpu_refuse (error,
        "it has no %s; a row is frame,id,left,top,width,height[,confidence]", names[field][0]);
  return gst_gpu_refuse (error, "the %s must be %s, not \"%s\"", names[field][0], rule, valid);
}

static gboolean
read_row (
    const GstGpuMot *mot, const Row *row, GstGpuKeys *keys, GstGpuFinds *finds, GError **error)
{
  gchar *cells[GST_GPU_MOT_FIELDS], none[1] = "";
  gdouble numbers[GST_GPU_MOT_FIELDS];
  guint64 track = 0;

  for (gint field = 0; field < GST_GPU_MOT_FIELDS; field++) {
    gboolean optional = field == ID || field == CONFIDENCE;

    cells[field] =
        (guint) mot->columns[field] < row->count ? row->cells[mot->columns[field]] : none;
    numbers[field] = optional && !*cells[field] ? -1 : read_number (cells[field]);
    if (isnan (numbers[field]))
      return refuse_cell (field, cells[field], "a finite number", error);
    if (is_ambiguous (row, cells[field]))
      return refuse_cell (field, cells[field], "a number with no comma for thousands", error);
  }

  gdouble frame = numbers[FRAME], id = numbers[ID];
  if (frame < 1 || frame > 0x1p53 || frame != floor (frame))
    return refuse_cell (FRAME, cells[FRAME], "a whole number that counts from 1", error);
  if (id != floor (id) ||
      (id > 0x1p52 && !g_ascii_string_to_unsigned (cells[ID], 10, 0, G_MAXUINT64, &track, NULL)))
    return refuse_cell (ID, cells[ID], "a whole number", error);
  keys->by[GST_GPU_KEY_FRAME] = (gint64) frame - 1;
  if (!finds)
    return TRUE;

  GstGpuDetection *detection =
      gst_gpu_finds_add (finds, &numbers[LEFT], NULL, numbers[CONFIDENCE], error);
  if (detection && id >= 0)
    gst_gpu_detection_set_track (detection, track ? track : (guint64) id);
  return detection != NULL;
}

gboolean
gst_gpu_mot_read (GstGpuMot *mot, GString *text, gint64 line, GstGpuKeys *keys, GstGpuFinds *finds,
    gboolean *cut, GError **error)
{
  gboolean started = mot->first_line > 0 && line >= mot->first_line, remark = text->str[0] == '#';
  Row row = { .count = 0 };

  *keys = (GstGpuKeys){ { -1, -1 } };
  *cut = started;
  if (strlen (text->str) < text->len)
    return gst_gpu_refuse (error, "it has a zero byte, so it is not text in UTF-8");

  split (text->str + remark, &row);
  *cut = started && !remark && row.count > 0 && row.count < mot->n_cells;
  if (row.count == 0 || (remark && (started || has_number (&row))))
    return TRUE;
  if (!started && !has_number (&row))
    return mot->first_line > 0 || read_header (mot, &row, error);

  if (!started) {
    mot->first_line = line;
    mot->n_cells = row.count;
  }
  if (!mot->has_columns)
    use_usual_columns (mot);
  return read_row (mot, &row, keys, finds, error) && check_marks (mot, &row, line, error);
}

void
gst_gpu_mot_append (GString *text, GstBuffer *buffer, gint64 frame)
{
  g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (buffer);

  for (guint i = 0; i < objects->len; i++) {
    const GstGpuDetection *object = objects->pdata[i];
    gdouble x1, y1, x2, y2, confidence = gst_gpu_detection_get_confidence (object);
    guint64 track;

    g_string_append_printf (text, "%" G_GUINT64_FORMAT ",", (guint64) frame + 1);
    if (gst_gpu_detection_get_track (object, &track))
      g_string_append_printf (text, "%" G_GUINT64_FORMAT, track);
    else
      g_string_append (text, "-1");
    gst_gpu_detection_get_bounds (object, &x1, &y1, &x2, &y2);
    g_string_append_printf (text, ",%.0f,%.0f,%.0f,%.0f,", x1, y1, x2 - x1, y2 - y1);
    gst_gpu_append_real (text, confidence >= 0 ? confidence : -1);
    g_string_append (text, ",-1,-1,-1\n");
  }
}
