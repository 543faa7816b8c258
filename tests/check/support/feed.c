/* Drives a pipeline's appsrc with numbered frames, at 30 a second and with seeking.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "feed.h"

#include <gst/app/app.h>

#include "buffer.h"
#include "pipeline.h"

typedef struct
{
  TestVideo video;
  guint next, n_frames;
  TestMakeFrame make_frame;
  GstSample *const *samples;
} Feed;

GstClockTime
test_frame_time (guint number)
{
  return gst_util_uint64_scale (number, GST_SECOND, 30);
}

guint
test_frame_at (GstClockTime time)
{
  return (guint) gst_util_uint64_scale_round (time, 30, GST_SECOND);
}

guint
test_frame_number (const GstBuffer *buffer)
{
  return test_frame_at (GST_BUFFER_PTS (buffer));
}

static void
need_data (GstAppSrc *source, guint length, gpointer data)
{
  Feed *feed = data;
  if (feed->next >= feed->n_frames) {
    gst_app_src_end_of_stream (source);
    return;
  }
  GstSample *sample = feed->samples ? feed->samples[feed->next] : NULL;
  GstBuffer *buffer = sample ? gst_buffer_copy (gst_sample_get_buffer (sample))
                             : feed->make_frame (&feed->video, feed->next);
  if (sample)
    gst_app_src_set_caps (source, gst_sample_get_caps (sample));
  GST_BUFFER_PTS (buffer) = test_frame_time (feed->next++);
  GST_BUFFER_DURATION (buffer) = test_frame_time (1);
  gst_app_src_push_buffer (source, buffer);
}

static gboolean
seek_data (GstAppSrc *source, guint64 time, gpointer data)
{
  Feed *feed = data;
  feed->next = test_frame_at (time);
  return TRUE;
}

static void
attach (GstElement *pipeline, const char *name, const GstCaps *caps, const Feed *feed)
{
  GstAppSrc *source = GST_APP_SRC (test_child (pipeline, name));
  GstAppSrcCallbacks callbacks = { .need_data = need_data, .seek_data = seek_data };
  g_object_set (source, "caps", caps, "format", GST_FORMAT_TIME, "stream-type",
      GST_APP_STREAM_TYPE_SEEKABLE, NULL);
  gst_app_src_set_callbacks (source, &callbacks, g_memdup2 (feed, sizeof *feed), g_free);
}

void
test_feed_full (GstElement *pipeline, const char *name, const GstCaps *caps, const TestVideo *video,
    guint n_frames, TestMakeFrame make_frame)
{
  attach (pipeline, name, caps, &(Feed){ *video, 0, n_frames, make_frame });
}

void
test_feed_samples (
    GstElement *pipeline, const char *name, GstSample *const *samples, guint n_frames)
{
  attach (pipeline, name, NULL, &(Feed){ .n_frames = n_frames, .samples = samples });
}

GstBuffer *
test_frame_new_numbered (const TestVideo *video, guint number)
{
  g_autoptr (TestImage) image = test_image_new_numbered (video, number);
  return test_image_pack (image, TEST_PACK_DEFAULT);
}

void
test_feed (GstElement *pipeline, const char *name, const TestVideo *video, guint n_frames)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  test_feed_full (pipeline, name, caps, video, n_frames, test_frame_new_numbered);
}
