/* gpuobjectreader and gpuobjectwriter with files that are right, however they were saved.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "masks/marker.h"

#include <gst/gpu/gpu.h>

#define SAMPLE SAMPLES "/version-1.jsonl"

static char *
load (const char *path)
{
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

/* What the writer makes of four frames from the reader. */
static char *
pass_through (const char *path, const char *reader, const char *writer)
{
  g_autoptr (TestFile) output = test_file_new ("to be replaced", -1);
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("videotestsrc num-buffers=4 ! gpuobjectreader location=\"%s\" %s ! "
                         "gpuobjectwriter location=\"%s\" %s ! fakesink",
          path, reader, output, writer);

  test_pipeline_run (pipeline);
  return load (output);
}

static void
assert_reads_as (const char *text, const char *reader, const char *rows)
{
  g_autoptr (TestFile) file = test_file_new (text, -1);

  test_context ("%s", text);
  g_autofree char *written = pass_through (file, reader, "format=mot");
  g_assert_cmpstr (written, ==, rows);
}

static GPtrArray *
read_frame (GstGpuDetectionReader *reader, gint64 frame, int width, int height)
{
  g_autoptr (GError) error = NULL;
  GPtrArray *objects = gst_gpu_detection_reader_read (
      reader, frame, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, width, height, &error);

  g_assert_no_error (error);
  return objects;
}

/* Every later release must read this file, which therefore never changes. */
static void
test_version_1 (void)
{
  g_autoptr (GstGpuDetectionReader) reader = gst_gpu_detection_reader_new (SAMPLE, 0, NULL);
  g_autoptr (GPtrArray) objects = read_frame (reader, 2, 640, 720);
  g_autoptr (GPtrArray) unscaled = read_frame (reader, 2, 0, 0);
  g_autoptr (GPtrArray) last = read_frame (reader, 3, 320, 240);
  const GstGpuDetection *person = objects->pdata[0];
  double x1, y1, x2, y2, confidence;
  int width, height;
  guint64 track;
  guint count;

  g_assert_cmpuint (objects->len, ==, 2);
  gst_gpu_detection_get_box (person, &x1, &y1, &x2, &y2);
  g_assert_true (x1 == 200 && y1 == 180 && x2 == 320 && y2 == 540);
  g_assert_cmpstr (gst_gpu_detection_get_label (person), ==, "person");
  g_assert_cmpfloat (gst_gpu_detection_get_confidence (person), ==, 0.75);
  g_assert_true (gst_gpu_detection_get_track (person, &track) && track == 0);

  const float *points = gst_gpu_detection_get_keypoints (person, &count);
  g_assert_true (count == 6 && points[0] == 261 && points[1] == 210.75 && points[2] == 0.9F);
  g_assert_cmpstr (gst_gpu_detection_get_attribute (person, 0, &confidence), ==, "helmet");
  g_assert_cmpfloat_with_epsilon (confidence, 0.6, 1e-7);

  GBytes *mask = gst_gpu_detection_get_mask (person, &width, &height);
  g_assert_true (width == 3 && height == 2);
  g_assert_cmpmem (g_bytes_get_data (mask, NULL), 6, "\1\1\0\1\0\1", 6);

  g_assert_cmpfloat (gst_gpu_detection_get_angle (unscaled->pdata[1]), ==, -0.5);
  g_assert_cmpfloat_with_epsilon (gst_gpu_detection_get_angle (objects->pdata[1]), -0.6865, 1e-3);
  g_assert_cmpstr (gst_gpu_detection_get_label (last->pdata[1]), ==, "<b>\"Fußgänger\" \\ {x} 🚶\n");
  g_assert_true (gst_gpu_detection_get_track (last->pdata[1], &track) && track == G_MAXUINT64);
}

static void
test_same_file_again (void)
{
  const char *const readers[] = {
    "meta=roi",
#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
    "meta=analytics",
#endif
  };
  g_autofree char *lines = load (SAMPLE);
  g_autofree char *rows = load (SAMPLES "/mot.txt");

  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++) {
    g_autofree char *lines_again = pass_through (SAMPLE, readers[i], "");
    g_autofree char *rows_again = pass_through (SAMPLES "/mot.txt", readers[i], "format=mot");

    g_assert_cmpstr (lines_again, ==, lines);
    g_assert_cmpstr (rows_again, ==, rows);
  }
}

static void
test_saved_in_other_ways (void)
{
  static const char *const texts[] = {
    "1,3,10,20,30,40,0.5,-1,-1,-1\n3,-1,1,2,3,4,-1,-1,-1,-1",
    "3,-1,1,2,3,4\n1,3,10,20,30,40,0.5\n",
    "\xef\xbb\xbf\r\n1,3,10,20,30,40,0.5\r\n\r\n,,,,,,\r\n 3, -1, 1, 2, 3, 4,\r\n\r\n",
    "1,3,10,20,30,40,0.5\r3,-1,1,2,3,4\r",
    "sep=;\nMy tracks\nBild;Nr;Links;Oben;Breite;Höhe;Güte\n1;3;10,0;20;30;40;0,5\n3;-1;1;2;3;4\n",
    "# frame id x y w h conf\n1  3 10 20 30 40 5e-1\n# two\n3.000e+00 -1 1 2 3 4\n",
    "\"1\"\t\"3\"\t10\t20\t30\t40\t0.5\n3\t\t1\t2\t3\t4\n",
    "Score,X,Y,Width,Height,Frame,Track ID\n0.5,10,20,30,40,1,3\n,1,2,3,4,3,-1\n",
    "1,3,10.7,20.2,29,39.1,0.5\n3,-1,1,2,3,4\n",
    "\xef\xbb\xbf\r\n{\"frame\":0,\"objects\":[{\"box\":[10,20,30,40],\"confidence\":0.5,\"track\":"
    "3}]}"
    "\r\n\r\n { \"more\": {\"frame\": 1}, \"frame\" : 2.0, \"pts\": null, \"objects\": [{\"box\": "
    "[1,2,3,4], \"track\": -1, \"label\": \"\\ud83d\\udeb6}\", \"mask\": null}]}",
    /* Out of order, by times that a container has rounded, which outrank the numbers. */
    "{\"frame\":0,\"pts\":67000000,\"objects\":[{\"box\":[1,2,3,4]}]}\n"
    "{\"frame\":1,\"pts\":9000000,\"objects\":[{\"box\":[9,9,9,9]}]}\n"
    "{\"frame\":2,\"pts\":0,\"width\":160,\"height\":480,\"objects\":[{\"box\":[5,40,15,80],"
    "\"confidence\":0.5,\"track\":3}]}\n",
    "[{\"image_id\":2,\"bbox\":[1,2,3,4]},{\"image_id\":0,\"bbox\":[10,20,30,40],\"score\":0.5,"
    "\"category_id\":1,\"track_id\":3}]",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_reads_as (texts[i], "", "1,3,10,20,30,40,0.5,-1,-1,-1\n3,-1,1,2,3,4,-1,-1,-1,-1\n");
  assert_reads_as ("", "", "");
  assert_reads_as ("[]", "", "");
  assert_reads_as ("frame,id,left,top,width,height\n", "", "");

  g_autofree char *coco = pass_through (SAMPLES "/coco.json", "format=coco", "");
  g_assert_nonnull (strstr (coco,
      "[{\"box\":[100,60,60,120],\"label\":\"1\",\"confidence\":0.75,\"keypoints\":[[130.5,70.25,1]"
      "]}]"));
}

/* Each frame has three objects, whose left edge is its number. */
static TestFile *
make_log (gboolean json, gboolean shuffled, int n_frames)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 3 * n_frames; i++) {
    int frame = shuffled ? (int) ((gint64) i * 7919 % n_frames) : i / 3;

    if (json)
      g_string_append_printf (text,
          "{\"pts\":%" G_GUINT64_FORMAT ",\"objects\":[{\"box\":[%d,0,1,1]}]}\n",
          frame * GST_SECOND / 30, frame);
    else
      g_string_append_printf (text, "%d,-1,%d,0,1,1\n", frame + 1, frame);
  }
  return test_file_new (text->str, text->len);
}

static void
assert_is_frame (GstBuffer *buffer, int frame)
{
  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);

  g_assert_cmpuint (objects->len, ==, 3);
  for (guint i = 0; i < objects->len; i++)
    g_assert_cmpint (g_array_index (objects, GstGpuObject, i).x, ==, frame);
}

static void
test_seeks (void)
{
  for (int kind = 0; kind < 4; kind++) {
    g_autoptr (TestFile) log = make_log (kind & 1, kind & 2, 3000);
    g_autoptr (TestElement) pipeline = test_pipeline_new (
        "videotestsrc ! video/x-raw,width=16,height=16 ! gpuobjectreader location=%s ! "
        "appsink name=sink sync=false max-buffers=1",
        log);

    test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
    for (int seek = 0; seek < 12; seek++) {
      int frame = seek % 6 ? test_random_int (10, 2900) : 0;
      GstClockTime time = frame * GST_SECOND / 30 + (frame ? 25 * GST_MSECOND : 0);

      test_context ("kind %d, frame %d", kind, frame);
      g_assert_true (
          gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, time));
      for (int i = 0; i < 5; i++) {
        g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "sink");
        GstBuffer *buffer = gst_sample_get_buffer (sample);

        assert_is_frame (buffer, (int) GST_BUFFER_OFFSET (buffer));
        g_assert_cmpint (ABS ((int) GST_BUFFER_OFFSET (buffer) - frame - i), <=, 1);
      }
    }
  }
}

/* As decoders give them: the first is cut to the segment, some are dropped, and time may run back.
 */
static void
test_irregular_frames (void)
{
  for (int json = 0; json < 2; json++) {
    g_autoptr (TestFile) log = make_log (json, FALSE, 100);
    g_autoptr (TestRig) rig = test_rig_new ("gpuobjectreader location=%s", log);
    static const int frames[] = { 30, 31, 35, 36, 50, 49 };
    GstSegment segment;

    test_rig_set_input_caps (rig, "video/x-raw(memory:Other),width=8,height=8,framerate=30/1");
    gst_segment_init (&segment, GST_FORMAT_TIME);
    segment.time = GST_SECOND + 25 * GST_MSECOND;
    segment.start = 7 * GST_SECOND + segment.time;
    segment.stop = 20 * GST_SECOND;
    for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
      GstBuffer *input = gst_buffer_new_allocate (NULL, 1, NULL);
      const GstMemory *memory = gst_buffer_peek_memory (input, 0);

      segment.rate = i < 4 ? 1 : -1;
      if (i % 4 == 0)
        g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_segment (&segment)));
      GST_BUFFER_PTS (input) = MAX (7 * GST_SECOND + frames[i] * GST_SECOND / 30, segment.start);
      GST_BUFFER_DURATION (input) = GST_SECOND / 30 - (i == 0 ? 25 * GST_MSECOND : 0);
      if (i == 2)
        GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);

      g_autoptr (GstBuffer) output = test_rig_process (rig, input);
      assert_is_frame (output, frames[i]);
      g_assert_true (gst_buffer_peek_memory (output, 0) == memory);
    }
  }
}

/* At 30 a second, and with no flag whatever came before it. */
static GstBuffer *
process_frame (TestRig *rig, int frame)
{
  GstBuffer *input = gst_buffer_new ();

  GST_BUFFER_PTS (input) = test_frame_time (frame);
  GST_BUFFER_DURATION (input) = GST_SECOND / 30;
  return test_rig_process (rig, input);
}

/* Tells a rig's element that frames are late, and returns whether upstream hears of it. */
static gboolean
report_lateness (TestRig *rig)
{
  gboolean heard = FALSE;

  gst_harness_push_upstream_event (
      rig->harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, 0));
  for (GstEvent *event; (event = gst_harness_try_pull_upstream_event (rig->harness));
       gst_event_unref (event))
    heard |= GST_EVENT_TYPE (event) == GST_EVENT_QOS;
  return heard;
}

/* vp8dec and avdec_h264 drop late frames, or those that a trick mode skips, and flag nothing. */
static void
test_frames_dropped_in_silence (void)
{
  g_autoptr (TestFile) log = make_log (FALSE, FALSE, 10);
  g_autoptr (TestRig) reader = test_rig_new ("gpuobjectreader location=%s", log);
  g_autoptr (TestRig) writer = test_rig_new ("gpuobjectwriter post-messages=true");
  g_autoptr (GstBus) bus = gst_element_get_bus (writer->bin);
  static const int frames[] = { 0, 1, 4, 5, 7 };
  GstSegment segment;

  test_rig_set_input_caps (reader, "video/x-raw,width=8,height=8,framerate=30/1");
  test_rig_set_input_caps (writer, "video/x-raw,width=8,height=8,framerate=30/1");
  g_assert_false (report_lateness (reader));
  g_assert_true (report_lateness (writer));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.flags = GST_SEGMENT_FLAG_TRICKMODE;
  g_assert_true (gst_harness_push_event (reader->harness, gst_event_new_segment (&segment)));
  for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
    g_autoptr (GstBuffer) read = process_frame (reader, frames[i]);
    g_autofree char *number = g_strdup_printf ("\"frame\":%d,", frames[i]);

    assert_is_frame (read, frames[i]);
    gst_buffer_unref (process_frame (writer, frames[i]));
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);
    g_assert_nonnull (
        strstr (gst_structure_get_string (gst_message_get_structure (message), "json"), number));
  }
  g_assert_cmpuint (test_count_warnings (reader->bin, ""), ==, 0);
}

/* With no other sign, the rate may vary as well as frames be missing. */
static void
test_holes_in_time (void)
{
  for (int json = 0; json < 2; json++) {
    g_autoptr (TestFile) log = make_log (json, FALSE, 10);
    g_autoptr (TestRig) rig = test_rig_new ("gpuobjectreader location=%s", log);

    test_rig_set_input_caps (rig, "video/x-raw,width=8,height=8,framerate=30/1");
    for (int i = 0; i < 4; i++) {
      int frame = i < 2 ? i : 2 * i - 1;
      g_autoptr (GstBuffer) output = process_frame (rig, frame);

      assert_is_frame (output, json ? frame : i);
      g_assert_cmpuint (test_count_warnings (rig->bin, "were dropped"), ==, !json && i == 2);
    }
  }
}

/* videocrop only adds a crop meta where downstream takes one. Files go by the picture that shows.
 */
static void
test_crop_meta (void)
{
  const char *const row = "1,-1,10,6,20,16,-1,-1,-1,-1\n";
  g_autoptr (TestFile) log = test_file_new (row, -1);
  g_autoptr (TestFile) lines = test_file_new (
      "{\"frame\":0,\"width\":20,\"height\":18,\"objects\":[{\"box\":[5,3,10,8]}]}", -1);
  const char *const files[] = { log, lines };
  TestVideo video = test_video ("RGB", 64, 48);
  const Marker marker = { MARKER_REGION, 34, 18, 20, 16 };

  if (!test_require_elements ("videocrop"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (TestFile) written = test_file_new ("", -1);
    g_autoptr (TestRig) rig = test_rig_new (
        "videocrop left=24 top=12 ! gpuobjectreader location=%s ! gpuobjectwriter location=%s "
        "format=mot ! gpuconvert ! video/x-raw,format=BGR ! " MASK,
        files[i], written);

    test_rig_set_input (rig, &video);
    g_assert_cmpint (
        marker_count_after (rig, marker_paint (&video, &marker, 1, TEST_PACK_DEFAULT)), ==, 0);
    g_autofree char *rows = load (written);
    g_assert_cmpstr (rows, ==, row);
  }

  g_autoptr (TestFile) written = test_file_new ("", -1);
  g_autoptr (TestRig) rig =
      test_rig_new ("videocrop left=24 top=12 ! gpuobjectwriter location=%s "
                    "format=mot ! gpuconvert ! video/x-raw,format=BGR ! " MASK,
          written);
  test_rig_set_input (rig, &video);
  g_assert_cmpint (marker_count_after (rig, marker_frame (&video, &marker, 1)), ==, 0);
  g_autofree char *rows = load (written);
  g_assert_true (g_str_has_prefix (rows, "1,") && strstr (rows, ",10,6,20,16,"));
}

static gint64
count_bytes_read (void)
{
  g_autofree char *text = NULL;

  return g_file_get_contents ("/proc/self/io", &text, NULL, NULL)
      ? g_ascii_strtoll (text + strlen ("rchar:"), NULL, 10)
      : -1;
}

static void
test_long_log (void)
{
  g_autoptr (TestFile) log = make_log (FALSE, FALSE, 100000);
  gint64 resident = test_resident_bytes ();
  g_autoptr (GstGpuDetectionReader) reader = gst_gpu_detection_reader_new (log, 0, NULL);
  gint64 before = count_bytes_read ();

  for (int seek = 0; seek < 20; seek++) {
    g_autoptr (GPtrArray) objects = read_frame (reader, test_random_int (0, 99999), 0, 0);

    g_assert_cmpuint (objects->len, ==, 3);
  }
  /* The file has 6 MB, and a mark for each row would take 7. */
  if (!test_is_instrumented ())
    g_assert_cmpint (test_resident_bytes () - resident, <, 2 << 20);
  if (before < 0)
    test_skip ("the system does not count the bytes that a process reads");
  else
    g_assert_cmpint (count_bytes_read () - before, <, 1 << 20);
}

static void
test_messages (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("gpuobjectreader location=\"" SAMPLE "\" ! gpuobjectwriter post-messages=true");
  g_autoptr (GstBus) bus = gst_element_get_bus (rig->bin);
  g_autofree char *text = load (SAMPLE);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  test_rig_set_input_caps (rig, "video/x-raw,width=320,height=240,framerate=30/1");
  for (int i = 0; i < 4; i++) {
    GstBuffer *input = gst_buffer_new ();

    GST_BUFFER_PTS (input) = i * GST_SECOND / 30;
    gst_buffer_unref (test_rig_process (rig, input));

    g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);
    g_assert_true (gst_message_has_name (message, "gpu-objects"));
    g_assert_cmpstr (
        gst_structure_get_string (gst_message_get_structure (message), "json"), ==, lines[i]);
  }
}

/* Between two of our elements, frames stay on the device. */
static void
test_frames_stay_on_the_device (void)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "videotestsrc num-buffers=4 ! video/x-raw,format=GRAY8,width=64,height=48 ! "
      "gpuresize name=first ! "
      "video/x-raw,width=160,height=120 ! gpuobjectreader location=\"" SAMPLE "\" ! "
      "gpuobjectwriter post-messages=true ! gpuresize name=second video-direction=180 ! fakesink");

  test_pipeline_run (pipeline);
  g_assert_cmpuint (test_stats (test_child (pipeline, "second"), "frames"), ==, 4);
  g_assert_cmpuint (test_stats (test_child (pipeline, "first"), "downloads"), ==, 0);
  g_assert_cmpuint (test_stats (test_child (pipeline, "second"), "uploads"), ==, 0);
}

TEST_MAIN ({ "long-log", test_long_log, TEST_ONCE }, { "version-1", test_version_1, TEST_ONCE },
    { "same-file-again", test_same_file_again, TEST_ONCE },
    { "saved-in-other-ways", test_saved_in_other_ways, TEST_ONCE },
    { "seeks", test_seeks, TEST_ONCE }, { "irregular-frames", test_irregular_frames, TEST_ONCE },
    { "frames-dropped-in-silence", test_frames_dropped_in_silence, TEST_ONCE },
    { "holes-in-time", test_holes_in_time, TEST_ONCE },
    { "crop-meta", test_crop_meta, TEST_EACH_BACKEND }, { "messages", test_messages, TEST_ONCE },
    { "frames-stay-on-the-device", test_frames_stay_on_the_device })
