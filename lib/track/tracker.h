/* A tracker's insides.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "motion.h"

#include <gst/gpu/gpu-tracker.h>

/* A box of the last update. */
typedef struct
{
  GstGpuTrackBox box;
  gdouble confidence;
  gdouble kind;
  /* Its place among the tracks, or GST_GPU_UNPAIRED. */
  guint track;
} GstGpuSighting;

struct _GstGpuTracker
{
  GObject parent;

  gdouble max_age;
  guint min_hits;
  gdouble start_confidence;

  /* As they were at the last update. */
  GArray *tracks;
  GArray *sightings;
  guint64 last_number;

  /* The last frame's time, if it had one, and its seconds since the last update. */
  GstClockTime time;
  gdouble elapsed;
  /* The size of the last buffer, or zeros. */
  gint frame[2];
};

/* Makes room for that many sightings, in place of the last ones. */
static inline GstGpuSighting *
gst_gpu_tracker_resize_sightings (GstGpuTracker *self, guint count)
{
  return (GstGpuSighting *) g_array_set_size (self->sightings, count)->data;
}

/* Moves the tracker's clock on to a frame. */
void gst_gpu_tracker_advance (GstGpuTracker *self, GstClockTime time);

/* Gives the sightings their tracks. */
void gst_gpu_tracker_associate (GstGpuTracker *self);

/* 0 if the sighting has no track, or one with no number yet. */
guint64 gst_gpu_tracker_get_number (const GstGpuTracker *self, guint sighting);

/* How far the sighting has moved since. */
void gst_gpu_tracker_get_shift (const GstGpuTracker *self, guint sighting, gdouble shift[2]);

void gst_gpu_tracker_scale (GstGpuTracker *self, const gdouble factors[2]);
