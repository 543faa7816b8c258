/* Association after ByteTrack (Zhang et al., 2022): sure boxes choose among the tracks first, and
 * doubtful ones may only carry on those that are left.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tracker.h"

#include "auction.h"
#include "base/error.h"

#include <math.h>

#define COLUMNS 6
#define USUAL_PERIOD (1.0 / 30)
/* Squares of such coordinates fit a float. */
#define FAR_AWAY 1e12

/* The least intersection over union of a pair: with a sure box, with a doubtful one, and with one
 * of another class, as when a car is once taken for a truck. */
#define SURE_OVERLAP 0.2
#define DOUBTFUL_OVERLAP 0.3
#define OTHER_CLASS_OVERLAP 0.6
/* A track whose place is in doubt reaches this many standard deviations, and box sizes at most. */
#define DEVIATIONS 2.5
#define LONGEST_REACH 2.0
/* The least overlap of such a pair, once their centres meet. */
#define LIKE_SIZE 0.6
/* What a track with no number yet is worth beside one that has. */
#define NEW_CLAIM 0.7

typedef struct
{
  GstGpuMotion motion;
  gdouble kind;
  /* 0 until it has enough hits. */
  guint64 number;
  guint hits;
  /* Seconds since its last hit, and whether that was in the last update. */
  gdouble age;
  gboolean paired;
} Track;

G_DEFINE_TYPE (GstGpuTracker, gst_gpu_tracker, G_TYPE_OBJECT)

static void
gst_gpu_tracker_finalize (GObject *object)
{
  g_array_unref (GST_GPU_TRACKER (object)->tracks);
  g_array_unref (GST_GPU_TRACKER (object)->sightings);

  G_OBJECT_CLASS (gst_gpu_tracker_parent_class)->finalize (object);
}

static void
gst_gpu_tracker_class_init (GstGpuTrackerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_tracker_finalize;
}

static void
gst_gpu_tracker_init (GstGpuTracker *self)
{
  self->tracks = g_array_new (FALSE, FALSE, sizeof (Track));
  self->sightings = g_array_new (FALSE, FALSE, sizeof (GstGpuSighting));
  gst_gpu_tracker_configure (self, GST_SECOND, 2, 0.5);
  gst_gpu_tracker_reset (self);
}

/**
 * gst_gpu_tracker_new:
 *
 * Returns: (transfer full): a tracker with gputrack's defaults, whose first track will be number 1
 */
GstGpuTracker *
gst_gpu_tracker_new (void)
{
  return g_object_new (GST_TYPE_GPU_TRACKER, NULL);
}

/**
 * gst_gpu_tracker_configure:
 * @self: a tracker
 * @max_age: how long a track waits for an object that has gone missing; at first, a second
 * @min_hits: in how many updates in a row an object must be seen before it gets a number; at first,
 *   2
 * @start_confidence: boxes with less confidence start no track, and are paired last; at first, 0.5
 *
 * Changes these from the next frame on, and keeps the tracks.
 */
void
gst_gpu_tracker_configure (
    GstGpuTracker *self, GstClockTime max_age, guint min_hits, gdouble start_confidence)
{
  g_return_if_fail (GST_IS_GPU_TRACKER (self));

  self->max_age = (gdouble) max_age / GST_SECOND;
  self->min_hits = min_hits;
  self->start_confidence = start_confidence;
}

/**
 * gst_gpu_tracker_reset:
 * @self: a tracker
 *
 * Ends all tracks, as a seek or a cut calls for. Their numbers are not given out again.
 */
void
gst_gpu_tracker_reset (GstGpuTracker *self)
{
  g_return_if_fail (GST_IS_GPU_TRACKER (self));

  g_array_set_size (self->tracks, 0);
  g_array_set_size (self->sightings, 0);
  self->time = GST_CLOCK_TIME_NONE;
  self->elapsed = 0;
}

void
gst_gpu_tracker_advance (GstGpuTracker *self, GstClockTime time)
{
  self->elapsed += GST_CLOCK_TIME_IS_VALID (time) && time > self->time
      ? (gdouble) (time - self->time) / GST_SECOND
      : USUAL_PERIOD;
  self->time = time;
}

static Track *
get_track (const GstGpuTracker *self, guint index)
{
  return &g_array_index (self->tracks, Track, index);
}

static GstGpuSighting *
get_sighting (const GstGpuTracker *self, guint index)
{
  return &g_array_index (self->sightings, GstGpuSighting, index);
}

/* Intersection over union. `apart` is 1, or 0 for what it would be if they had the same centre. */
static gdouble
get_overlap (const GstGpuTrackBox *a, const GstGpuTrackBox *b, gint apart)
{
  gdouble both = 1;

  for (gint axis = 0; axis < 2; axis++) {
    gdouble shared =
        (a->size[axis] + b->size[axis]) / 2 - apart * fabs (a->centre[axis] - b->centre[axis]);

    both *= CLAMP (shared, 0, MIN (a->size[axis], b->size[axis]));
  }
  return both > 0 ? both / (a->size[0] * a->size[1] + b->size[0] * b->size[1] - both) : 0;
}

static gdouble
weigh_overlap (const Track *track, const GstGpuSighting *sighting, gdouble least)
{
  gdouble overlap = get_overlap (&track->motion.box, &sighting->box, 1);

  if (track->kind != sighting->kind)
    return overlap >= OTHER_CLASS_OVERLAP ? overlap / 2 : 0;
  return overlap < least ? 0 : overlap * (track->number ? 1 : NEW_CLAIM);
}

static gdouble
weigh_sure (const Track *track, const GstGpuSighting *sighting)
{
  return weigh_overlap (track, sighting, SURE_OVERLAP);
}

static gdouble
weigh_doubtful (const Track *track, const GstGpuSighting *sighting)
{
  return weigh_overlap (track, sighting, DOUBTFUL_OVERLAP);
}

/* For an object that has left its predicted box: one that is small and fast, or seldom looked at.
 */
static gdouble
weigh_distance (const Track *track, const GstGpuSighting *sighting)
{
  const GstGpuTrackBox *box = &track->motion.box;
  gdouble reach = MIN (DEVIATIONS * gst_gpu_motion_get_doubt (&track->motion), LONGEST_REACH);
  gdouble likeness = get_overlap (box, &sighting->box, 0);

  if (track->kind != sighting->kind || likeness < LIKE_SIZE)
    return 0;
  return likeness *
      (1 -
          hypot ((sighting->box.centre[0] - box->centre[0]) / box->size[0],
              (sighting->box.centre[1] - box->centre[1]) / box->size[1]) /
              reach);
}

static gboolean
is_sure (const GstGpuTracker *self, const GstGpuSighting *sighting)
{
  /* As floats, since analytics metas hold those. */
  return !(sighting->confidence >= 0) ||
      (gfloat) MIN (sighting->confidence, G_MAXFLOAT) >= (gfloat) self->start_confidence;
}

typedef struct
{
  gboolean sure;
  gdouble (*weigh) (const Track *track, const GstGpuSighting *sighting);
  /* How far to look, in a box's width and height together. */
  gdouble radius;
} Stage;

/* Pairs sightings and tracks that are both still free. */
static void
run_stage (GstGpuTracker *self, const Stage *stage, GstGpuBoxPoint *points, GstGpuBidder *bidders)
{
  guint n_points = 0;

  for (guint i = 0; i < self->tracks->len; i++) {
    if (!get_track (self, i)->paired)
      points[n_points++] = gst_gpu_box_point (&get_track (self, i)->motion.box, i);
  }
  gst_gpu_neighbours_arrange (points, n_points);

  for (guint i = 0; i < self->sightings->len; i++) {
    const GstGpuSighting *sighting = get_sighting (self, i);
    const GstGpuTrackBox *box = &sighting->box;
    GstGpuBidder *bidder = &bidders[i];

    bidder->count = sighting->track == GST_GPU_UNPAIRED && is_sure (self, sighting) == stage->sure
        ? gst_gpu_neighbours_find (
              points, n_points, box, stage->radius * (box->size[0] + box->size[1]), bidder->lots)
        : 0;
    for (guint k = 0; k < bidder->count; k++)
      bidder->worths[k] = (gfloat) stage->weigh (get_track (self, bidder->lots[k]), sighting);
  }

  gst_gpu_auction_run (bidders, self->sightings->len, self->tracks->len);
  for (guint i = 0; i < self->sightings->len; i++) {
    if (bidders[i].won != GST_GPU_UNPAIRED) {
      get_sighting (self, i)->track = bidders[i].won;
      get_track (self, bidders[i].won)->paired = TRUE;
    }
  }
}

/* A track ends only once it has been looked for, however seldom that is. */
static void
predict_tracks (GstGpuTracker *self)
{
  guint kept = 0;

  for (guint i = 0; i < self->tracks->len; i++) {
    Track track = *get_track (self, i);

    track.age += self->elapsed;
    if (!track.paired && (!track.number || track.age > self->max_age))
      continue;
    track.paired = FALSE;
    gst_gpu_motion_predict (&track.motion, self->elapsed);
    *get_track (self, kept++) = track;
  }
  g_array_set_size (self->tracks, kept);
  self->elapsed = 0;
}

static void
count_hit (GstGpuTracker *self, GstGpuSighting *sighting)
{
  if (sighting->track != GST_GPU_UNPAIRED) {
    gst_gpu_motion_correct (&get_track (self, sighting->track)->motion, &sighting->box);
  } else if (is_sure (self, sighting) && MIN (sighting->box.size[0], sighting->box.size[1]) > 0) {
    sighting->track = self->tracks->len;
    g_array_append_vals (
        self->tracks, &(Track){ gst_gpu_motion_begin (&sighting->box), .paired = TRUE }, 1);
  } else {
    return;
  }

  Track *track = get_track (self, sighting->track);
  track->kind = sighting->kind;
  track->age = 0;
  if (!track->number && ++track->hits >= self->min_hits)
    track->number = ++self->last_number;
}

void
gst_gpu_tracker_associate (GstGpuTracker *self)
{
  static const Stage stages[] = { { TRUE, weigh_sure, 0.75 }, { FALSE, weigh_doubtful, 0.75 },
    { TRUE, weigh_distance, LONGEST_REACH } };

  predict_tracks (self);

  g_autofree GstGpuBoxPoint *points = g_new (GstGpuBoxPoint, self->tracks->len);
  g_autofree GstGpuBidder *bidders = g_new (GstGpuBidder, self->sightings->len);
  for (guint i = 0; i < self->sightings->len; i++)
    get_sighting (self, i)->track = GST_GPU_UNPAIRED;
  for (gsize i = 0; i < G_N_ELEMENTS (stages); i++)
    run_stage (self, &stages[i], points, bidders);
  for (guint i = 0; i < self->sightings->len; i++)
    count_hit (self, get_sighting (self, i));
}

guint64
gst_gpu_tracker_get_number (const GstGpuTracker *self, guint sighting)
{
  guint track = get_sighting (self, sighting)->track;

  return track == GST_GPU_UNPAIRED ? 0 : get_track (self, track)->number;
}

void
gst_gpu_tracker_get_shift (const GstGpuTracker *self, guint sighting, gdouble shift[2])
{
  guint track = get_sighting (self, sighting)->track;

  for (gint axis = 0; axis < 2; axis++)
    shift[axis] = track == GST_GPU_UNPAIRED
        ? 0
        : get_track (self, track)->motion.velocity[axis] * self->elapsed;
}

void
gst_gpu_tracker_scale (GstGpuTracker *self, const gdouble factors[2])
{
  for (guint i = 0; i < self->tracks->len; i++) {
    GstGpuMotion *motion = &get_track (self, i)->motion;

    for (gint axis = 0; axis < 2; axis++) {
      motion->box.centre[axis] *= factors[axis];
      motion->box.size[axis] *= factors[axis];
      motion->velocity[axis] *= factors[axis];
    }
  }
}

/**
 * gst_gpu_tracker_update:
 * @self: a tracker
 * @numbers: (array length=n_numbers) (nullable): x1, y1, x2, y2, the confidence and the class of
 *   each box that was found in a frame. A negative confidence is none, and counts as sure
 * @n_numbers: six for each box
 * @time: the frame's time
 * @error: why not: the numbers are not in sixes, or one is not finite
 *
 * Call this for each frame that a detector has looked at, even if it found nothing.
 *
 * Returns: (transfer full) (element-type guint64): each box's track, or 0 for none; or %NULL
 */
GArray *
gst_gpu_tracker_update (
    GstGpuTracker *self, const gdouble *numbers, guint n_numbers, GstClockTime time, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_TRACKER (self) && (numbers || n_numbers == 0), NULL);

  guint count = n_numbers / COLUMNS;

  if (n_numbers % COLUMNS != 0) {
    gst_gpu_refuse (error, "boxes take six numbers each: x1, y1, x2, y2, confidence and class");
    return NULL;
  }
  for (guint i = 0; i < n_numbers; i++) {
    if (!(fabs (numbers[i]) <= FAR_AWAY)) {
      gst_gpu_refuse (
          error, "box %u has a number that is not finite, or is beyond %g", i / COLUMNS, FAR_AWAY);
      return NULL;
    }
  }

  GstGpuSighting *sightings = gst_gpu_tracker_resize_sightings (self, count);
  for (gsize i = 0; i < count; i++) {
    const gdouble *row = numbers + i * COLUMNS;

    sightings[i] = (GstGpuSighting){ { { (row[0] + row[2]) / 2, (row[1] + row[3]) / 2 },
                                         { fabs (row[2] - row[0]), fabs (row[3] - row[1]) } },
      row[4], row[5] };
  }
  gst_gpu_tracker_advance (self, time);
  gst_gpu_tracker_associate (self);

  GArray *tracks = g_array_set_size (g_array_new (FALSE, FALSE, sizeof (guint64)), count);
  for (guint i = 0; i < count; i++)
    g_array_index (tracks, guint64, i) = gst_gpu_tracker_get_number (self, i);
  return tracks;
}

/**
 * gst_gpu_tracker_predict:
 * @self: a tracker
 * @time: the time of a frame that the detector has skipped
 *
 * Returns: (transfer full) (element-type gdouble): for each box of the last update, how far it has
 *   likely moved since, to the right and down
 */
GArray *
gst_gpu_tracker_predict (GstGpuTracker *self, GstClockTime time)
{
  g_return_val_if_fail (GST_IS_GPU_TRACKER (self), NULL);

  GArray *shifts =
      g_array_set_size (g_array_new (FALSE, FALSE, sizeof (gdouble)), 2 * self->sightings->len);

  gst_gpu_tracker_advance (self, time);
  for (guint i = 0; i < self->sightings->len; i++)
    gst_gpu_tracker_get_shift (self, i, &g_array_index (shifts, gdouble, 2 * i));
  return shifts;
}
