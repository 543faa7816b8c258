/* Skims a whole file once, since any record may belong to the first frame, and then reads just
 * those of the frame that is asked for.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/object.h"
#include "formats.h"
#include "index.h"

#include <gst/gpu/gpu-detection-file.h>

/* For a frame of no known duration. Containers round times to milliseconds. */
#define LEAST_DURATION (2 * GST_MSECOND)
/* Three times of one frame within this span were not written in nanoseconds. */
#define LEAST_SPAN (100 * GST_USECOND)

struct _GstGpuDetectionReader
{
  GObject parent;

  gchar *name;
  gchar *warning;
  /* Whether its lines state their version, as the writer's do, which leaves no frame out. */
  gboolean expects_every_frame;
  GstGpuObjectFormat format;
  GstGpuRecords records;
  GstGpuMot mot;
  GstGpuIndex indexes[GST_GPU_N_KEYS];

  /* For each key, where the last search stopped. All records before it have a lower key. */
  GstGpuMark resume[GST_GPU_N_KEYS];
  /* The last frame that was found by its number. The duration is 0 if its times are not known. */
  gint64 last_frame;
  GstClockTime last_pts;
  GstClockTime last_duration;
};

/* The records that are nearest to a frame so far. */
typedef struct
{
  gint64 wanted;
  /* Keys from `low` to `high` may be the frame's. */
  gint64 low;
  gint64 high;
  gint64 best;
  GArray *places;
  /* The last two different keys that were in that range, or -1, and whether three were crowded. */
  gint64 earlier[2];
  gboolean crowded;
} Search;

GST_GPU_DEFINE_TYPE (GstGpuDetectionReader, gst_gpu_detection_reader, G_TYPE_OBJECT)

GstGpuDetection *
gst_gpu_finds_add (GstGpuFinds *finds, const gdouble box[4], const gchar *label, gdouble confidence,
    GError **error)
{
  if (box[2] < 0 || box[3] < 0) {
    gst_gpu_refuse (error, "the box has a negative width or height");
    return NULL;
  }

  GstGpuDetection *detection =
      gst_gpu_detection_new (box[0], box[1], box[0] + box[2], box[1] + box[3], label, confidence);
  g_ptr_array_add (finds->detections, detection);
  return gst_gpu_detection_check (detection, finds->detections->len - 1, error) ? detection : NULL;
}

/* Gives the keys of the record just read, and adds its objects if there are `finds`. */
static gboolean
read_record (GstGpuDetectionReader *self, GstGpuKeys *keys, GstGpuFinds *finds, gboolean *cut,
    GError **error)
{
  GstGpuRecords *records = &self->records;

  if (self->format == GST_GPU_OBJECT_FORMAT_MOT)
    return gst_gpu_mot_read (
        &self->mot, records->text, records->place.line, keys, finds, cut, error);
  if (!gst_gpu_json_skim (records->text, records->is_list, keys, cut, error))
    return FALSE;
  self->expects_every_frame |= keys->has_version;
  return !finds || gst_gpu_json_read (records->text, records->is_list, finds, error);
}

/* Finds the next record that belongs to a frame. At the end it fails with no `error`, which must
 * not be NULL. */
static gboolean
skim_next (GstGpuDetectionReader *self, GstGpuKeys *keys, GError **error)
{
  GstGpuRecords *records = &self->records;

  while (gst_gpu_records_next (records, error)) {
    gboolean cut, usable = read_record (self, keys, NULL, &cut, error);

    if (cut && records->unended && !self->warning) {
      g_clear_error (error);
      self->warning = g_strdup_printf ("%s: line %" G_GINT64_FORMAT
                                       " is cut short, and is left out; all before it is read",
          self->name, records->place.line);
      records->size = records->place.offset;
      return FALSE;
    }
    if (!usable || MAX (keys->by[GST_GPU_KEY_PTS], keys->by[GST_GPU_KEY_FRAME]) >= 0)
      return usable;
  }
  return FALSE;
}

/* Makes one index complete or, for GST_GPU_N_KEYS, all of them sparse. */
static gboolean
skim_all (GstGpuDetectionReader *self, GstGpuKey complete, GError **error)
{
  GstGpuIndex made[GST_GPU_N_KEYS] = { 0 };
  GstGpuKeys keys;

  if (!gst_gpu_records_rewind (&self->records, error))
    return FALSE;
  for (GstGpuKey key = 0; key < GST_GPU_N_KEYS; key++)
    gst_gpu_index_reset (&made[key], key == complete);
  while (skim_next (self, &keys, error)) {
    for (GstGpuKey key = 0; key < GST_GPU_N_KEYS; key++)
      gst_gpu_index_add (&made[key], keys.by[key], self->records.place);
  }

  for (GstGpuKey key = 0; key < GST_GPU_N_KEYS; key++) {
    gboolean taken = !*error && (key == complete || complete == GST_GPU_N_KEYS);

    gst_gpu_index_clear (taken ? &self->indexes[key] : &made[key]);
    if (taken)
      self->indexes[key] = made[key];
    if (taken && key == complete)
      gst_gpu_index_finish (&self->indexes[key]);
  }
  return !*error;
}

/* Says where it went wrong. */
static void
report (GstGpuDetectionReader *self, GError *cause, gint64 line, GError **error)
{
  if (line > 0)
    g_prefix_error (&cause, "line %" G_GINT64_FORMAT ": ", line);
  g_propagate_prefixed_error (error, cause, "cannot read objects from %s: ", self->name);
}

static GstGpuObjectFormat
guess_format (const gchar *filename, gchar first)
{
  if (first == '[')
    return GST_GPU_OBJECT_FORMAT_COCO;
  if (first == '{' || (!g_ascii_isdigit (first) && g_str_has_suffix (filename, ".jsonl")))
    return GST_GPU_OBJECT_FORMAT_JSONL;
  return GST_GPU_OBJECT_FORMAT_MOT;
}

/* The line that is at fault, or 0, if it fails. */
static gboolean
open_file (GstGpuDetectionReader *self, const gchar *filename, gint64 *line, GError **error)
{
  GstGpuRecords *records = &self->records;

  if (!gst_gpu_records_open (records, filename, error)) {
    (*error)->code = GST_GPU_ERROR_UNAVAILABLE;
    return FALSE;
  }

  gchar first = gst_gpu_records_peek (records);
  if (self->format == GST_GPU_OBJECT_FORMAT_AUTO)
    self->format = guess_format (filename, first);
  records->is_list = self->format == GST_GPU_OBJECT_FORMAT_COCO;
  if (!skim_all (self, GST_GPU_N_KEYS, error)) {
    *line = records->place.line;
    return FALSE;
  }

  if (!self->warning && self->indexes[GST_GPU_KEY_PTS].marks->len == 0 &&
      self->indexes[GST_GPU_KEY_FRAME].marks->len == 0)
    self->warning = g_strdup_printf ("%s is empty, so no frame has objects", self->name);

  gint64 no_pts = self->indexes[GST_GPU_KEY_PTS].lacking_line,
         no_frame = self->indexes[GST_GPU_KEY_FRAME].lacking_line;
  if (no_pts && no_frame)
    return gst_gpu_refuse (error,
        "line %" G_GINT64_FORMAT " has no `pts` and line %" G_GINT64_FORMAT
        " no `frame`; one of them must be on every line",
        no_pts, no_frame);
  return self->format != GST_GPU_OBJECT_FORMAT_MOT || !first || self->mot.has_columns ||
      gst_gpu_refuse (error, "it is neither JSON Lines, MOT's rows nor a list of COCO results");
}

/**
 * gst_gpu_detection_reader_new:
 * @filename: (type filename): a regular file
 * @format: what it holds
 * @error: why not, with the number of the line that is at fault
 *
 * Opens a file and skims all of it. If its frames are in order, memory does not grow with its
 * length. What is added to the file later is not read.
 *
 * Returns: (transfer full): a reader, or %NULL
 */
GstGpuDetectionReader *
gst_gpu_detection_reader_new (const gchar *filename, GstGpuObjectFormat format, GError **error)
{
  g_return_val_if_fail (filename && (guint) format <= GST_GPU_OBJECT_FORMAT_COCO, NULL);

  g_autoptr (GstGpuDetectionReader) self = create_instance ();
  GError *cause = NULL;
  gint64 line = 0;

  self->name = g_filename_display_name (filename);
  self->format = format;
  if (open_file (self, filename, &line, &cause))
    return g_steal_pointer (&self);
  report (self, cause, line, error);
  return NULL;
}

/**
 * gst_gpu_detection_reader_get_warning:
 * @self: a reader
 *
 * Tells the first sign that objects may be missing: the file is empty, its last line is cut short,
 * a frame that was read has no line in JSON Lines that state their `version`, or the file goes by
 * numbers and the time has jumped from one frame to the next.
 *
 * Returns: (nullable): a message, which then stays the same, or %NULL
 */
const gchar *
gst_gpu_detection_reader_get_warning (GstGpuDetectionReader *self)
{
  g_return_val_if_fail (GST_IS_GPU_DETECTION_READER (self), NULL);

  return self->warning;
}

static void
consider (Search *search, gint64 key, GstGpuPlace place)
{
  if (key != search->earlier[1]) {
    search->crowded |= search->earlier[0] >= 0 &&
        key - search->earlier[0] < MIN (LEAST_SPAN, (search->high - search->low) / 100);
    search->earlier[0] = search->earlier[1];
    search->earlier[1] = key;
  }
  if (search->places->len == 0 ||
      ABS (key - search->wanted) < ABS (search->best - search->wanted)) {
    search->best = key;
    g_array_set_size (search->places, 0);
  }
  if (key == search->best)
    g_array_append_val (search->places, place);
}

static gboolean
find_places (GstGpuDetectionReader *self, GstGpuKey key, Search *search, GError **error)
{
  const GstGpuIndex *index = &self->indexes[key];

  if (index->disordered && !index->complete && !skim_all (self, key, error))
    return FALSE;
  if (index->marks->len == 0)
    return TRUE;

  const GstGpuMark *marks = (GstGpuMark *) index->marks->data;
  guint below = gst_gpu_index_count_below (index, search->low);
  if (index->complete) {
    for (guint i = below; i < index->marks->len && marks[i].key <= search->high; i++)
      consider (search, marks[i].key, marks[i].place);
    return TRUE;
  }

  GstGpuMark *resume = &self->resume[key];
  GstGpuKeys keys;

  self->records.next = marks[MAX (below, 1) - 1].place;
  if (resume->key <= search->low && resume->place.offset > self->records.next.offset)
    self->records.next = resume->place;
  while (skim_next (self, &keys, error) && keys.by[key] <= search->high) {
    if (keys.by[key] >= search->low)
      consider (search, keys.by[key], self->records.place);
    if (keys.by[key] < G_MAXINT64)
      *resume = (GstGpuMark){ keys.by[key] + 1, self->records.next };
  }
  return !*error;
}

static gboolean
read_places (GstGpuDetectionReader *self, GstGpuKey key, const Search *search, GstGpuFinds *finds,
    GError **error)
{
  if (search->crowded) {
    self->records.place = g_array_index (search->places, GstGpuPlace, 0);
    return gst_gpu_refuse (
        error, "many values of `pts` fall on one frame; they must be nanoseconds");
  }
  for (guint i = 0; i < search->places->len; i++) {
    GstGpuKeys keys;
    gboolean cut;

    self->records.next = g_array_index (search->places, GstGpuPlace, i);
    if (!gst_gpu_records_next (&self->records, error) ||
        !read_record (self, &keys, finds, &cut, error) || keys.by[key] != search->best)
      return !*error && gst_gpu_refuse (error, "the file has changed since it was opened");
  }
  return TRUE;
}

static void
warn_of_frame (GstGpuDetectionReader *self, GstGpuKey key, gint64 wanted)
{
  self->warning = g_strdup_printf ("%s has no line for the `%s` %" G_GINT64_FORMAT
                                   ", so that frame has no objects, and later ones may have none",
      self->name, key == GST_GPU_KEY_PTS ? "pts" : "frame", wanted);
}

/* Whoever counts frames cannot tell those that were dropped from a rate that varies. */
static void
watch_count (GstGpuDetectionReader *self, gint64 frame, GstClockTime pts, GstClockTime duration)
{
  gboolean timed = GST_CLOCK_TIME_IS_VALID (pts);

  if (!self->warning && timed && self->last_duration > 0 && frame - 1 == self->last_frame &&
      pts > self->last_pts && (pts - self->last_pts) / 3 > self->last_duration / 2)
    self->warning =
        g_strdup_printf ("%s goes by frames' numbers, and the time jumps at frame %" G_GINT64_FORMAT
                         "; if frames were dropped there, later ones get the wrong objects",
            self->name, frame);
  self->last_frame = frame;
  self->last_pts = pts;
  self->last_duration = timed && GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0;
}

/**
 * gst_gpu_detection_reader_read:
 * @self: a reader
 * @frame: the frame's number, or -1
 * @pts: its stream time, or %GST_CLOCK_TIME_NONE
 * @duration: how long it is shown, or %GST_CLOCK_TIME_NONE
 * @width: its width, or 0 to leave objects in the pixels of the size that the file states
 * @height: its height
 * @error: why not, with the number of the line that is at fault
 *
 * Finds a frame's objects, in any order of frames. If all of the file has times and so has the
 * frame, they are those of the time that is nearest to @pts, within half of @duration. Otherwise
 * they go by @frame.
 *
 * Returns: (transfer container) (element-type GstGpuDetection): the objects, of which there may be
 * none, or %NULL
 */
GPtrArray *
gst_gpu_detection_reader_read (GstGpuDetectionReader *self, gint64 frame, GstClockTime pts,
    GstClockTime duration, gint width, gint height, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_DETECTION_READER (self), NULL);

  gboolean timed = pts <= G_MAXINT64 && !self->indexes[GST_GPU_KEY_PTS].lacking_line;
  GstGpuKey key = timed ? GST_GPU_KEY_PTS : GST_GPU_KEY_FRAME;
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (GstGpuPlace));
  g_autoptr (GPtrArray) detections =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_detection_free);
  Search search = { frame, frame, frame, .places = places, .earlier = { -1, -1 } };
  GError *cause = NULL;

  if (timed) {
    gint64 reach =
        (gint64) (duration > 0 && duration <= G_MAXINT64 ? duration : LEAST_DURATION) / 2;

    search.wanted = (gint64) pts;
    search.low = search.wanted - reach;
    search.high = search.wanted + MIN (reach, G_MAXINT64 - search.wanted);
  } else if (frame < 0 || self->indexes[key].lacking_line) {
    gst_gpu_refuse (&cause, "%s",
        frame < 0 ? "it goes by frames' numbers, which a seek loses without a frame rate"
                  : "it goes by `pts`, and a frame has no timestamp");
    report (self, cause, 0, error);
    return NULL;
  } else {
    watch_count (self, frame, pts, duration);
  }

  if (!find_places (self, key, &search, &cause) ||
      !read_places (self, key, &search, &(GstGpuFinds){ width, height, detections }, &cause)) {
    report (self, cause, self->records.place.line, error);
    return NULL;
  }
  if (places->len == 0 && self->expects_every_frame && !self->warning)
    warn_of_frame (self, key, search.wanted);
  return g_steal_pointer (&detections);
}

static void
gst_gpu_detection_reader_finalize (GObject *object)
{
  GstGpuDetectionReader *self = GST_GPU_DETECTION_READER (object);

  g_free (self->name);
  g_free (self->warning);
  gst_gpu_records_clear (&self->records);
  for (GstGpuKey key = 0; key < GST_GPU_N_KEYS; key++)
    gst_gpu_index_clear (&self->indexes[key]);
  G_OBJECT_CLASS (gst_gpu_detection_reader_parent_class)->finalize (object);
}

static void
gst_gpu_detection_reader_class_init (GstGpuDetectionReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_detection_reader_finalize;
}

static void
gst_gpu_detection_reader_init (GstGpuDetectionReader *self)
{
}
