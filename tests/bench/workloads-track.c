/* gputrack beside the ByteTrack of the trackers package, and with ten times the objects.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "workloads.h"

#include <gst/check/gstharness.h>
#include <math.h>

/* After so many frames the scene repeats. */
#define LAP 120
#define COLUMNS 20
#define MISSED (-1)

typedef struct
{
  GstHarness *harness;
  GstBuffer *frames[LAP];
  guint64 done;
  GstBuffer *last;
} Run;

static gboolean
is_missed (guint64 frame, gint i)
{
  return (frame + 7 * (guint64) i) % 20 == 19;
}

/* Each walks an ellipse through its neighbours' places, and is now and then missed or doubtful.
 * peer_bytetrack.py has the same. */
static GstBuffer *
make_frame (gint frame, gint objects)
{
  GstBuffer *buffer = gst_buffer_new ();

  for (gint i = 0; i < objects; i++) {
    gint column = i % COLUMNS, row = i / COLUMNS;
    gdouble angle = 2 * G_PI * frame / LAP + i;
    gdouble x = floor (60.5 + 90 * column + 50 * cos (angle));
    gdouble y = floor (20.5 + 95 * row + 15 * sin (angle));
    g_autoptr (GstGpuDetection) object = gst_gpu_detection_new (x, y, x + 40 + i * 7 % 30,
        y + 100 + i * 11 % 50, "person", (frame + i) % 10 == 9 ? 0.3 : 0.9);

    if (!is_missed (frame, i))
      gst_gpu_buffer_add_detections (buffer, &object, 1, GST_GPU_OBJECT_META_ROI, NULL);
  }
  return buffer;
}

/* The source keeps its frames, so the time includes the element's copy of their objects. */
static gboolean
run_frames (gpointer data, guint frames, GError **error)
{
  Run *run = data;

  for (guint i = 0; i < frames; i++, run->done++) {
    GstBuffer *frame = run->frames[run->done % LAP];

    GST_BUFFER_PTS (frame) = gst_util_uint64_scale (run->done, GST_SECOND, 30);
    gst_clear_buffer (&run->last);
    if (gst_harness_push (run->harness, gst_buffer_ref (frame)) != GST_FLOW_OK) {
      g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "a frame did not pass");
      return FALSE;
    }
    run->last = gst_harness_pull (run->harness);
  }
  return TRUE;
}

/* The output is each object's track in the last frame, from 1, or MISSED. */
static gboolean
measure_tracker (BenchJob *job, GError **error)
{
  const gint count = job->workload->objects;
  Run run = { gst_harness_new (job->contender->chain) };

  gst_harness_set_src_caps_str (run.harness, job->workload->input);
  for (gint i = 0; i < LAP; i++)
    run.frames[i] = make_frame (i, count);

  gboolean timed = run_frames (&run, LAP, error) && bench_time (job, run_frames, &run, error);
  if (timed) {
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (run.last);
    gint64 *tracks = g_new (gint64, count);
    guint next = 0;

    for (gint i = 0; i < count; i++)
      tracks[i] = is_missed (run.done - 1, i) || next == objects->len
          ? MISSED
          : (gint64) g_array_index (objects, GstGpuObject, next++).track;
    job->output = g_bytes_new_take (tracks, count * sizeof *tracks);
  }
  gst_clear_buffer (&run.last);
  for (gint i = 0; i < LAP; i++)
    gst_buffer_unref (run.frames[i]);
  gst_harness_teardown (run.harness);
  return timed;
}

/* A track that broke off at any time has left a number above the count of objects. */
static gboolean
check_tracks (BenchJob *job, GBytes *output, GError **error)
{
  const gint count = job->workload->objects;
  const gint64 *tracks = g_bytes_get_data (output, NULL);
  g_autofree gboolean *given = g_new0 (gboolean, count + 1);
  gint found = 0, unbroken = 0;

  for (gint i = 0; i < count; i++) {
    found += tracks[i] != MISSED;
    if (tracks[i] >= 1 && tracks[i] <= count && !given[tracks[i]]) {
      given[tracks[i]] = TRUE;
      unbroken++;
    }
  }
  job->remark = g_strdup_printf ("%d of %d tracks are unbroken", unbroken, found);
  if (found == count - count / 20 && unbroken >= (bench_job_is_peer (job) ? 0.9 : 1) * found)
    return TRUE;
  g_set_error_literal (error, BENCH_ERROR, BENCH_ERROR_FAILED, job->remark);
  return FALSE;
}

/* clang-format off */
#define CROWD(count) .input = NV12_1080P, .output = NV12_1080P, .objects = (count), \
  .check = check_tracks, .unit = "us"
#define OUR_TRACKER "gputrack", "gputrack", .measure = measure_tracker

const BenchWorkload bench_track_workloads[] = {
  { "track", "Tracks for 200 moving objects on a shared frame", CROWD (200),
    .contenders = {
      { OUR_TRACKER },
      { "trackers' ByteTrack", .measure = bench_measure_bytetrack, .target = 20,
        .on_request = TRUE } } },
  { "track-x10", "2,000 of them", BENCH_FLAG_NOT_QUICK, CROWD (2000), TENFOLD ("track"),
    .contenders = { { OUR_TRACKER } } },
  { NULL },
};
/* clang-format on */
