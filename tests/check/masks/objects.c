/* Objects that a mask could miss: copied, turned, resampled, or named in another way.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "marker.h"

#include <gst/gpu/gpu.h>
#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif
#include <math.h>

static void
check_masked (const char *chain, const TestVideo *video, const Marker *marker)
{
  test_context ("%s", chain);
  g_autoptr (TestRig) rig = test_rig_new ("%s ! " MASK, chain);

  test_rig_set_input (rig, video);
  g_assert_cmpint (
      marker_count_after (rig, marker_paint (video, marker, 1, TEST_PACK_DEFAULT)), >, 0);
  /* The second time, into buffers that a pool has had back. */
  for (int i = 0; i < 2; i++)
    g_assert_cmpint (marker_count_after (rig, marker_frame (video, marker, 1)), ==, 0);
}

/* Stock elements scale a region's position as an unsigned number. */
static void
test_over_the_edge (void)
{
  static const Marker markers[] = { { MARKER_SHAPED, -9, 12, 20, 16 },
    { MARKER_SHAPED, 10, -9, 20, 16, .round = TRUE }, { MARKER_SHAPED, 0, 0, 30, 12, 1 } };
  TestVideo video = test_video ("RGB", 64, 48);

  if (!test_require_elements ("videoconvert videoscale"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (markers); i++) {
    check_masked ("videoconvert ! video/x-raw,format=NV12", &video, &markers[i]);
    check_masked ("videoscale method=nearest-neighbour ! video/x-raw,width=128,height=96", &video,
        &markers[i]);
  }
}

static void
test_copied_by_elements (void)
{
  static const char *const chains[] = { "gpuconvert ! video/x-raw,format=NV12",
    "gpuresize ! video/x-raw,format=NV12", "gpunormalize ! video/x-raw,format=BGR",
    "gpuwarp ! video/x-raw,format=NV12", MASK " use-meta=false rects=<<0,0,2,2>>",
    "tee name=t ! fakesink async=false t. ! " MASK " use-meta=false rects=<<0,0,2,2>>",
    "tee name=t ! fakesink async=false t. ! videobalance saturation=0.5" };
  TestVideo video = test_video ("RGB", 64, 48);

  if (!marker_require (MARKER_DETECTION) || !test_require_elements ("videobalance"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++)
    check_masked (chains[i], &video, &(Marker){ MARKER_DETECTION, 10, 12, 20, 16 });
}

static void
assert_one_object (GstBuffer *buffer, int x)
{
  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (buffer);

  g_assert_cmpuint (objects->len, ==, 1);
  const GstGpuObject *object = &g_array_index (objects, GstGpuObject, 0);
  g_assert_cmpint (object->x, ==, x);
  g_assert_cmpstr (g_quark_to_string (object->label), ==, "face");
  g_assert_true (object->has_track && object->track == 7 && object->id == 1);
}

/* An appsrc then copies the first frame again, to mark it as the start of a stream. */
static void
test_copied_from_a_tensor (void)
{
  TestVideo video = test_video ("RGB", 64, 48);

  if (!marker_require (MARKER_DETECTION))
    return;
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize keep-frames=true");
  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) tensor = test_rig_process (
      rig, marker_frame (&video, &(Marker){ MARKER_DETECTION, 10, 12, 20, 16 }, 1));
  g_autoptr (GstSample) frame = gst_gpu_buffer_get_frame_with_detections (tensor, 0, NULL, 0, NULL);
  g_autoptr (GstBuffer) again = gst_buffer_copy (gst_sample_get_buffer (frame));

  assert_one_object (tensor, 10);
  assert_one_object (gst_sample_get_buffer (frame), 10);
  assert_one_object (again, 10);
}

static void
test_missing_detection (void)
{
  TestVideo video = test_video ("RGB", 8, 8);
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize keep-frames=true");
  g_autoptr (GstGpuDetection) detection = gst_gpu_detection_new (0, 0, 4, 4, "face", 1);
  g_autoptr (GError) error = NULL;

  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) tensor = test_rig_process (rig, marker_frame (&video, NULL, 0));
  g_assert_null (gst_gpu_buffer_get_frame_with_detections (
      tensor, 0, (GstGpuDetection *[]){ detection, NULL }, 2, &error));
  g_assert_cmpstr (error->message, ==, "detection 1 is missing");
}

static void
test_labels_have_a_limit (void)
{
  TestVideo video = test_video ("RGB", 8, 8);
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize keep-frames=true");
  g_autofree char *label = g_strnfill ((1 << 20) - 1024, 'a');

  test_rig_set_input (rig, &video);
  g_autoptr (GstBuffer) tensor = test_rig_process (rig, marker_frame (&video, NULL, 0));
  /* The 65th is refused, and the first still serves. */
  for (int i = 0; i <= 65; i++) {
    g_autoptr (GError) error = NULL;

    label[0] = (char) ('0' + i % 65);
    g_autoptr (GstGpuDetection) detection = gst_gpu_detection_new (0, 0, 4, 4, label, 1);
    g_autoptr (GstSample) frame =
        gst_gpu_buffer_get_frame_with_detections (tensor, 0, &detection, 1, &error);
    g_assert_true (i == 64 ? !frame && strstr (error->message, "64 MiB") : frame != NULL);
  }
}

/* Entries that own a buffer must own it in the copy too. */
static void
test_other_entries_are_copied (void)
{
#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
  TestVideo video = test_video ("RGB", 64, 48);
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert ! video/x-raw,format=NV12 ! identity");
  g_autoptr (GstBuffer) mask = gst_buffer_new_allocate (NULL, 16, NULL);
  GstBuffer *input = marker_frame (&video, &(Marker){ MARKER_DETECTION, 10, 12, 20, 16 }, 1);
  GstAnalyticsMtd entry;

  gst_buffer_add_video_meta (mask, 0, GST_VIDEO_FORMAT_GRAY8, 4, 4);
  gst_analytics_relation_meta_add_segmentation_mtd (gst_buffer_get_analytics_relation_meta (input),
      gst_buffer_ref (mask), GST_SEGMENTATION_TYPE_INSTANCE, 1, (guint[]){ 1 }, 10, 12, 20, 16,
      &entry);
  test_rig_set_input (rig, &video);
  GstBuffer *output = test_rig_process (rig, input);

  assert_one_object (output, 10);
  g_assert_true (gst_analytics_relation_meta_get_segmentation_mtd (
      gst_buffer_get_analytics_relation_meta (output), entry.id, &entry));
  GstBuffer *copied = gst_analytics_segmentation_mtd_get_mask (&entry, NULL, NULL, NULL, NULL);
  g_assert_true (copied == mask);
  gst_buffer_unref (copied);
  gst_buffer_unref (output);
  g_clear_pointer (&rig, test_rig_free);
  g_assert_cmpint (GST_MINI_OBJECT_REFCOUNT_VALUE (mask), ==, 1);
#else
  marker_require (MARKER_TURNED);
#endif
}

/* Every other one is cropped away, with its class and its track. */
static void
test_many_entries_keep_their_relations (void)
{
#ifdef HAVE_GST_ANALYTICS
  TestVideo video = test_video ("GRAY8", 400, 8);
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize crop=<0,0,400,4>");

  test_rig_set_input (rig, &video);
  test_rig_set_output_caps (rig, "video/x-raw,width=800,height=4");
  for (int count = 2; count <= 200; count *= 10) {
    GstBuffer *input = marker_frame (&video, NULL, 0);

    for (int i = 0; i < count; i++) {
      g_autofree char *label = g_strdup_printf ("%d", i);

      marker_attach (input, &(Marker){ MARKER_DETECTION, i, i % 2 * 4, 2, 4, .label = label }, 1);
    }

    g_autoptr (GstBuffer) output = test_rig_process (rig, input);
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (output);
    g_assert_cmpuint (objects->len, ==, count / 2);
    g_assert_cmpuint (
        gst_analytics_relation_get_length (gst_buffer_get_analytics_relation_meta (output)), ==,
        3 * count / 2);
    for (int i = 0; i < count / 2; i++) {
      const GstGpuObject *object = &g_array_index (objects, GstGpuObject, i);

      g_assert_cmpint (g_ascii_strtoll (g_quark_to_string (object->label), NULL, 10), ==, 2 * i);
      g_assert_true (object->x == 4 * i && object->width == 4 && object->has_track);
      g_assert_cmpint (object->id, ==, 3 * i + 1);
    }
  }
#else
  marker_require (MARKER_DETECTION);
#endif
}

static void
test_turned_boxes (void)
{
  static const char *const chains[] = {
    "gpuresize fit=stretch ! video/x-raw,width=640,height=640",
    "gpuresize fit=stretch method=nearest ! video/x-raw,width=640,height=640",
    "gpuwarp method=nearest matrix=<0.5,0.3,0,0,0.7,0,0.0003,0,1>",
  };
  TestVideo video = test_video ("GRAY8", 1280, 720);

  if (!marker_require (MARKER_TURNED))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++)
    check_masked (chains[i], &video, &(Marker){ MARKER_TURNED, 540, 260, 200, 200, G_PI / 4 });
}

/* Enclosing must not make a box grow where nothing stretches it. */
static void
test_turned_boxes_keep_their_size (void)
{
#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
  TestVideo video = test_video ("GRAY8", 100, 60);
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize video-direction=90r");
  GstAnalyticsMtd entry;
  float angle, confidence;
  int x, y, width, height;

  test_rig_set_input (rig, &video);
  test_rig_set_output_caps (rig, "video/x-raw,width=120,height=200");
  g_autoptr (GstBuffer) output = test_rig_process (
      rig, marker_frame (&video, &(Marker){ MARKER_TURNED, 30, 20, 21, 10, 0.5 }, 1));
  g_assert_true (gst_analytics_relation_meta_get_od_mtd (
      gst_buffer_get_analytics_relation_meta (output), 1, &entry));
  gst_analytics_od_mtd_get_oriented_location (&entry, &x, &y, &width, &height, &angle, &confidence);
  /* The centre goes from 40.5,25 to 70,81. */
  test_assert (
      x == 49 && y == 71 && width == 42 && height == 20, "%d,%d %dx%d", x, y, width, height);
  g_assert_cmpfloat_with_epsilon (angle, 0.5 + G_PI / 2, 1e-6);
#else
  marker_require (MARKER_TURNED);
#endif
}

/* An edge that falls on a pixel's centre; a second step that enlarges what the first rounded; and
 * fields, whose rows do not go where the frame's would. */
static void
test_resampled_edges (void)
{
  TestVideo video = test_video ("GRAY8", 64, 64);

  for (MarkerKind kind = 0; kind <= MIN (marker_last_kind (), MARKER_DETECTION); kind++) {
    Marker marker = { kind, 11, 21, 20, 20 };

    video.interlace = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    check_masked ("gpuresize method=nearest ! video/x-raw,width=32,height=32", &video, &marker);
    check_masked ("gpuresize method=nearest video-direction=180 ! video/x-raw,width=96,height=96",
        &video, &marker);
    video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    check_masked ("gpuresize method=nearest ! video/x-raw,width=256,height=256", &video, &marker);
    check_masked ("gpuwarp method=nearest ! video/x-raw,width=256,height=256", &video, &marker);
  }
}

/* Returns the luma of all pictures of three frames, with or without the still object in them. */
static GByteArray *
deinterlace_and_mask (const char *method, const Marker *marker, gboolean painted)
{
  TestVideo video = test_video ("GRAY8", 48, 48);
  g_autoptr (TestRig) rig = test_rig_new ("gpudeinterlace method=%s ! " MASK, method);
  GByteArray *bytes = g_byte_array_new ();

  video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  test_rig_set_input (rig, &video);
  for (int frame = 0; frame < 3; frame++) {
    g_autoptr (GstBuffer) white = marker_paint (&video, marker, painted, TEST_PACK_DEFAULT);
    g_autoptr (TestImage) image = test_image_unpack (&video, white);

    /* A background that changes, so that no row is simply woven. */
    for (int i = 0; i < video.width * video.height; i++) {
      double *value = test_image_at (image, 0, i % video.width, i / video.width);

      *value = MAX (*value, 40 + (i * i + 50 * frame) % 101);
    }
    GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);
    marker_attach (buffer, marker, 1);
    g_assert_cmpint (test_rig_push (rig, buffer), ==, GST_FLOW_OK);
  }
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  for (int picture = 0; picture < 6; picture++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
    g_autoptr (TestImage) image = test_rig_unpack (rig, output);

    for (int i = 0; i < video.width * video.height; i++)
      g_byte_array_append (bytes,
          &(guint8){ (guint8) *test_image_at (image, 0, i % video.width, i / video.width) }, 1);
  }
  g_assert_cmpuint (test_count_warnings (rig->bin, "method=bob"), ==, !g_str_equal (method, "bob"));
  return bytes;
}

/* No pixel may tell whether the object was there. */
static void
test_deinterlaced (void)
{
  static const char *const methods[] = { "bob", "adaptive" };

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++) {
    for (MarkerKind kind = 0; kind <= marker_last_kind (); kind++) {
      Marker marker = { kind, 12, 15, 20, 13, kind == MARKER_TURNED ? 0.1 : 0 };
      g_autoptr (GByteArray) with = deinterlace_and_mask (methods[i], &marker, TRUE);
      g_autoptr (GByteArray) without = deinterlace_and_mask (methods[i], &marker, FALSE);
      int telling = 0;

      for (guint k = 0; k < with->len; k++)
        telling += with->data[k] != without->data[k];
      test_assert (telling == 0, "%s, kind %d: %d pixels differ", methods[i], kind, telling);
    }
  }
}

static void
test_classes (void)
{
  static const struct
  {
    const char *classes, *label;
    gboolean masked;
  } cases[] = {
    { "Person", "person", TRUE },
    { "person", "person\r", TRUE },
    { "car, person\r\n", " PERSON\t", TRUE },
    { "person", "\ufeffperson\u00a0", TRUE },
    { "FUSSGÄNGER", "Fußga\u0308nger", TRUE },
    { "ЧЕЛОВЕК", "человек", TRUE },
    { "Pi\xe9ton", "pi\xe9ton\r", TRUE },
    { "car,tench\\, Tinca tinca", "tench, tinca tinca", TRUE },
    { "a\\b", "a\\b", TRUE },
    { " , ", "person", TRUE },
    { "tench\\,person", "person", FALSE },
    { "traffic light", "trafficlight", FALSE },
    { "person", "persons", FALSE },
    { "person,", "", FALSE },
  };
  TestVideo video = test_video ("GRAY8", 16, 16);
  g_autoptr (TestRig) rig = test_rig_new (MASK);

  test_rig_set_input (rig, &video);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_object_set (test_rig_element (rig), "classes", cases[i].classes, NULL);
    for (MarkerKind kind = 0; kind <= marker_last_kind (); kind++) {
      Marker marker = { kind, 4, 4, 5, 5, .label = cases[i].label };

      test_context ("case %zu, kind %d", i, kind);
      g_assert_cmpint (marker_count_after (rig, marker_frame (&video, &marker, 1)), ==,
          cases[i].masked ? 0 : 25);
    }
    g_assert_cmpuint (test_count_warnings (rig->bin, "no label"), ==, !*cases[i].label);
  }
}

/* More labels than the element remembers verdicts for. */
static void
test_many_labels (void)
{
  TestVideo video = test_video ("GRAY8", 100, 50);
  g_autoptr (TestRig) rig = test_rig_new (MASK " classes=label-7,LABEL-4321");
  GstBuffer *buffer = marker_paint (&video, &(Marker){ .width = 100, .height = 50 }, 1, 0);

  for (int i = 0; i < 5000; i++) {
    g_autofree char *label = g_strdup_printf ("Label-%d", i);

    marker_attach (buffer, &(Marker){ MARKER_REGION, i % 100, i / 100, 1, 1, .label = label }, 1);
  }
  test_rig_set_input (rig, &video);
  g_assert_cmpint (marker_count_after (rig, buffer), ==, 4998);
}

static void
find_white (const TestImage *image, double box[4])
{
  box[0] = box[1] = INFINITY;
  box[2] = box[3] = 0;
  for (int y = 0; y < image->video.height; y++) {
    for (int x = 0; x < image->video.width; x++) {
      if (*test_image_at (image, 0, x, y) > 128) {
        box[0] = MIN (box[0], x);
        box[1] = MIN (box[1], y);
        box[2] = MAX (box[2], x + 1);
        box[3] = MAX (box[3], y + 1);
      }
    }
  }
}

/* A box around what the last frame shows goes back to where the first frame had it. */
static void
test_stock_geometry (void)
{
  static const char *const middles[] = {
    "videoflip video-direction=90r", "videoflip video-direction=180",
    "videoflip video-direction=90l", "videoflip video-direction=horiz",
    "videoflip video-direction=vert", "videoflip video-direction=ul-lr",
    "videoflip video-direction=ur-ll", "videocrop left=6 top=4 right=10",
    "videocrop left=6 top=4 ! videoconvert ! video/x-raw,format=BGR",
    "videobox left=-8 top=4 right=6 bottom=-10", "videobox left=4 top=-6",
    "videoscale method=nearest-neighbour ! video/x-raw,width=200,height=200,pixel-aspect-ratio=1/1"
  };
  TestVideo video = test_video ("RGB", 200, 120);
  const Marker marker = { MARKER_REGION, 40, 20, 60, 40 };
  const double expected[] = { 40, 20, 100, 60 };

  if (!GST_CHECK_VERSION (1, 28, 0)) {
    test_skip ("stock elements tell how they move pixels from GStreamer 1.28 on");
    return;
  }
  if (!test_require_elements ("videoflip videocrop videobox videoscale"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (middles); i++) {
    test_context ("%s", middles[i]);
    g_autoptr (TestRig) rig = test_rig_new ("gpuresize ! video/x-raw,width=100,height=60 ! %s ! "
                                            "gpuresize video-direction=horiz ! "
                                            "video/x-raw,format=GRAY8 ! identity",
        middles[i]);

    test_rig_set_input (rig, &video);
    for (int frame = 0; frame < 3; frame++) {
      g_autoptr (GstBuffer) output = test_rig_process (rig, marker_frame (&video, &marker, 1));
      g_autoptr (TestImage) image = test_rig_unpack (rig, output);
      double box[4];

      find_white (image, box);
      g_assert_true (gst_gpu_buffer_map_box_to_source (output, &box[0], &box[1], &box[2], &box[3]));
      for (int k = 0; k < 4; k++)
        test_assert (fabs (box[k] - expected[k]) < 0.01, "frame %d: %g,%g to %g,%g", frame, box[0],
            box[1], box[2], box[3]);
    }
  }
}

/* Runs a white object through stock elements and a mask, and returns how many pixels are left. */
static int
count_behind_stock (const char *caps, const char *source, const char *middle, guint *n_warnings)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "videotestsrc pattern=black num-buffers=1 ! video/x-raw,format=I420,width=64,height=48%s ! "
      "gpurectfill color=0xffffffff rects=<<8,6,24,10>> ! %s ! %s ! " MASK " margin=0.1 ! "
      "appsink name=out",
      caps, source, middle);

  test_context ("%s%s ! %s", source, caps, middle);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "out");
  TestVideo video = test_video_from_caps (gst_sample_get_caps (sample), NULL);
  g_autoptr (TestImage) image = test_image_unpack (&video, gst_sample_get_buffer (sample));

  *n_warnings = test_count_warnings (pipeline, "does not move the objects");
  return marker_count (image);
}

/* Which of them lose objects depends on GStreamer's version. compositor would leak an allocator
 * that it was offered. */
static void
test_stock_losses_are_told (void)
{
  static const char *const cases[][2] = { { "", "videoflip" },
    { "", "videoflip video-direction=180 ! queue" }, { "", "videobox left=-20" },
    { "", "videocrop left=4" }, { "", "compositor ! identity drop-allocation=true" },
    { "", "deinterlace" }, { "", "videoscale ! video/x-raw,width=128,height=96" },
    { "", "videoscale ! video/x-raw,width=64,height=128,pixel-aspect-ratio=1/1" },
    { "", "videoscale add-borders=false ! video/x-raw,width=64,height=128,pixel-aspect-ratio=1/1" },
    { ",interlace-mode=interleaved", "deinterlace" } };
  g_autoptr (TestFile) file = test_file_new ("1,-1,8,6,24,10\n", -1);
  g_autofree char *reader = g_strdup_printf ("gpuobjectreader location=%s", file);
  guint n_warnings;

  if (!test_require_elements ("videoflip videobox videocrop videoscale compositor deinterlace"))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    int left = count_behind_stock (cases[i][0], reader, cases[i][1], &n_warnings);

    g_assert_cmpuint (n_warnings, ==, left > 0);
    count_behind_stock (cases[i][0], "identity", cases[i][1], &n_warnings);
    g_assert_cmpuint (n_warnings, ==, 0);
  }
}

static void
test_mixed_frames_have_no_source (void)
{
  int width, height;
  double matrix[9];

  if (!test_require_elements ("compositor videotestsrc"))
    return;
  g_autoptr (TestElement) pipeline =
      test_pipeline_new ("compositor name=mix sink_1::xpos=32 ! appsink name=out "
                         "videotestsrc num-buffers=1 ! gpuresize crop=<0,0,32,32> ! mix. "
                         "videotestsrc num-buffers=1 ! gpuresize crop=<8,8,32,32> ! mix.");
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "out");
  g_assert_false (
      gst_gpu_buffer_get_geometry (gst_sample_get_buffer (sample), &width, &height, matrix));
}

TEST_MAIN ({ "copied-by-elements", test_copied_by_elements, TEST_EACH_BACKEND },
    { "copied-from-a-tensor", test_copied_from_a_tensor, TEST_EACH_BACKEND },
    { "missing-detection", test_missing_detection, TEST_EACH_BACKEND },
    { "labels-have-a-limit", test_labels_have_a_limit, TEST_EACH_BACKEND | TEST_FRESH_PROCESS },
    { "other-entries-are-copied", test_other_entries_are_copied, TEST_EACH_BACKEND },
    { "many-entries-keep-their-relations", test_many_entries_keep_their_relations,
        TEST_EACH_BACKEND },
    { "over-the-edge", test_over_the_edge, TEST_EACH_BACKEND },
    { "turned-boxes", test_turned_boxes, TEST_EACH_BACKEND },
    { "turned-boxes-keep-their-size", test_turned_boxes_keep_their_size, TEST_EACH_BACKEND },
    { "resampled-edges", test_resampled_edges, TEST_EACH_BACKEND },
    { "deinterlaced", test_deinterlaced, TEST_EACH_BACKEND },
    { "classes", test_classes, TEST_EACH_BACKEND },
    { "many-labels", test_many_labels, TEST_EACH_BACKEND },
    { "stock-geometry", test_stock_geometry, TEST_EACH_BACKEND },
    { "stock-losses-are-told", test_stock_losses_are_told, TEST_EACH_BACKEND },
    { "mixed-frames-have-no-source", test_mixed_frames_have_no_source, TEST_EACH_BACKEND })
