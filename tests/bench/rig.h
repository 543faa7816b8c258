/* A chain of elements between two plain pads, which cost next to nothing for each frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench.h"

/* Pushes the workload's noise into one pad, as its kind of source does. */
typedef struct _BenchFeed BenchFeed;

/* @peer must be PAUSED or PLAYING. The feed rotates through @frames frames, or enough to defeat
 * the cache if that is 0. */
#define BENCH_NO_FRAMES G_MAXUINT /* the feed only sends its caps */
BenchFeed *bench_feed_new (BenchJob *job, GstPad *peer, guint frames, GError **error);
void bench_feed_free (BenchFeed *feed);
void bench_feed_forget_rings (void);
GstFlowReturn bench_feed_push (BenchFeed *feed);
GstFlowReturn bench_feed_push_known (BenchFeed *feed, guint *noise_index);
guint bench_feed_get_length (const BenchFeed *feed);
gsize bench_feed_get_frame_size (const BenchFeed *feed);
/* How far making the frames moved the device's gauge, where @frames was 0. */
gdouble bench_feed_get_device_bytes (const BenchFeed *feed);

/* Takes one pad's output in the contender's caps, and keeps the latest buffer. */
typedef struct _BenchDrain BenchDrain;

BenchDrain *bench_drain_new (const BenchJob *job, GstPad *peer, GError **error);
void bench_drain_free (BenchDrain *drain);
guint bench_drain_get_count (BenchDrain *drain);
/* The rest are for when no buffer is on its way. */
/* Becomes a reader of the output on the device, and waits for that reader, through the library. */
gboolean bench_drain_follow (BenchDrain *drain, GError **error);
gboolean bench_drain_wait_for_reader (BenchDrain *drain, GError **error);
gboolean bench_drain_wait_for_device (BenchDrain *drain, GError **error);
/* The job's output, and the size of the whole buffer. */
GBytes *bench_drain_read (BenchDrain *drain, gsize *size, GError **error);

/* The contender's chain on the job's device, with a drain, and a feed on each free sink pad. */
typedef struct
{
  BenchJob *job;
  GstElement *pipeline;
  GPtrArray *feeds;
  BenchDrain *drain;
  guint rounds; /* a round is a frame from each feed, and gives one output */
} BenchRig;

/* The new rig is READY, so its device is open. */
BenchRig *bench_rig_new (BenchJob *job, GError **error);
void bench_rig_free (BenchRig *rig);
gboolean bench_rig_start (BenchRig *rig, guint frames, GError **error);
gboolean bench_rig_push (BenchRig *rig, GError **error);
/* Pushes @rounds more, and returns when the device has finished all. */
gboolean bench_rig_run (BenchRig *rig, guint rounds, GError **error);
/* Sets the job's output, or fails if it has one that differs. */
gboolean bench_rig_take_output (BenchRig *rig, GError **error);
/* The sum of one of the `stats` of our elements. */
guint64 bench_rig_count (BenchRig *rig, const gchar *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchFeed, bench_feed_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchRig, bench_rig_free)
