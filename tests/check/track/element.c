/* gputrack through time, seeks and sizes, and the masks behind it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/support.h"

#include <gst/gpu/gpu.h>
#include <math.h>

#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
#define LAST_META GST_GPU_OBJECT_META_ANALYTICS
#else
#define LAST_META GST_GPU_OBJECT_META_ROI
#endif

#define CAPS "video/x-raw(memory:Unheard),format=NV12,width=%d,height=%d,framerate=%d/1"
#define PERIOD ((GstClockTime) GST_SECOND / 25)
#define INTERVAL 5

typedef struct
{
  double x, y, width, height, confidence;
  const char *label;
} Box;

static GstBuffer *
add_boxes (GstBuffer *buffer, const Box *boxes, guint count, GstGpuObjectMeta meta)
{
  g_autoptr (GPtrArray) all =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_detection_free);

  for (const Box *b = boxes; b < boxes + count; b++)
    g_ptr_array_add (all,
        gst_gpu_detection_new (b->x, b->y, b->x + b->width, b->y + b->height, b->label,
            b->confidence ? b->confidence : -1));
  g_assert_true (
      gst_gpu_buffer_add_detections (buffer, (GstGpuDetection **) all->pdata, count, meta, NULL));
  return buffer;
}

static TestRig *
new_rig (const char *properties)
{
  TestRig *rig = test_rig_new ("gputrack %s", properties);

  test_rig_set_input_caps (rig, CAPS, 640, 480, 25);
  return rig;
}

/* Takes the buffer, and returns its objects, of which none may be lost. */
static GArray *
push (TestRig *rig, GstBuffer *buffer, GstClockTime pts)
{
  g_autoptr (GArray) before = gst_gpu_buffer_get_objects (buffer);

  GST_BUFFER_PTS (buffer) = pts;
  g_autoptr (GstBuffer) output = gst_harness_push_and_pull (rig->harness, buffer);
  GArray *after = gst_gpu_buffer_get_objects (output);
  g_assert_cmpuint (after->len, ==, before->len);
  return after;
}

static guint64
get_track (const GArray *objects, guint index)
{
  const GstGpuObject *object = &g_array_index (objects, GstGpuObject, index);

  g_assert_true (!object->has_track || object->track > 0);
  return object->has_track ? object->track : 0;
}

/* The track that a frame's only box gets, or 0. */
static guint64
see (TestRig *rig, GstClockTime pts, Box box)
{
  g_autoptr (GArray) objects = push (rig, add_boxes (gst_buffer_new (), &box, 1, 0), pts);

  return get_track (objects, 0);
}

static void
see_nothing (TestRig *rig, GstClockTime pts)
{
  g_array_unref (push (rig, gst_buffer_new (), pts));
}

static Box
walker (double frame)
{
  return (Box){ 20 + 6 * frame, 100, 30, 80 };
}

/* They pass through each other, and one is hidden meanwhile. */
static void
test_crossing (void)
{
  for (int meta = 0; meta <= LAST_META; meta++) {
    g_autoptr (TestRig) rig = new_rig ("");

    for (int frame = 0; frame < 60; frame++) {
      const Box boxes[] = { walker (frame), { walker (60 - frame).x, 110, 30, 80 },
        walker (frame) };
      gboolean hidden = ABS (frame - 30) < 5;
      /* Their order changes too. */
      int first = frame % 2;
      g_autoptr (GArray) objects = push (
          rig, add_boxes (gst_buffer_new (), boxes + first, 2 - hidden, meta), frame * PERIOD);

      test_context ("meta %d, frame %d", meta, frame);
      for (guint i = 0; i < objects->len; i++)
        g_assert_cmpuint (get_track (objects, i), ==, frame == 0 ? 0 : 2 - (first + i) % 2);
    }
  }
}

static void
test_properties (void)
{
  const Box box = walker (0), doubtful = { 20, 100, 30, 80, 0.3 };
  g_autoptr (TestRig) rig = new_rig ("min-hits=3 max-age=400000000");
  int frame = 0;

  for (; frame < 4; frame++)
    g_assert_cmpuint (see (rig, frame * PERIOD, doubtful), ==, 0);
  /* Hits count only in a row. */
  g_assert_cmpuint (see (rig, frame++ * PERIOD, box), ==, 0);
  see_nothing (rig, frame++ * PERIOD);
  for (int hit = 1; hit <= 4; hit++)
    g_assert_cmpuint (see (rig, frame++ * PERIOD, box), ==, hit >= 3);
  g_assert_cmpuint (see (rig, frame++ * PERIOD, doubtful), ==, 1);

  test_set (test_rig_element (rig), "min-hits=1 start-confidence=0.3");
  for (int missing = 8; missing <= 10; missing += 2) {
    for (int i = 0; i < missing; i++)
      see_nothing (rig, frame++ * PERIOD);
    g_assert_cmpuint (see (rig, frame++ * PERIOD, doubtful), ==, missing == 8 ? 1 : 2);
  }
  /* It has not gone missing, however long nobody has looked. */
  g_assert_cmpuint (see (rig, 10 * GST_SECOND, box), ==, 2);
}

static void
test_classes (void)
{
  g_autoptr (TestRig) rig = new_rig ("min-hits=1");

  g_assert_cmpuint (see (rig, 0, (Box){ 100, 100, 80, 40, 0.9, "car" }), ==, 1);
  g_assert_cmpuint (see (rig, PERIOD, (Box){ 101, 100, 82, 42, 0.9, "truck" }), ==, 1);
  g_assert_cmpuint (see (rig, 2 * PERIOD, (Box){ 135, 100, 80, 40, 0.9, "dog" }), ==, 2);
}

/* Another tracker's numbers would clash with ours. */
static void
test_replaces_tracks (void)
{
  for (int meta = 0; meta <= LAST_META; meta++) {
    g_autoptr (TestRig) rig = new_rig ("");
    g_autoptr (GstGpuDetection) object = gst_gpu_detection_new (1, 2, 30, 40, "car", 1);
    g_autoptr (GstBuffer) shared = gst_buffer_new ();

    gst_gpu_detection_set_track (object, 9);
    gst_gpu_buffer_add_detections (shared, &object, 1, meta, NULL);
    for (int frame = 0; frame < 2; frame++) {
      g_autoptr (GArray) objects = push (rig, gst_buffer_ref (shared), frame * PERIOD);
      g_autoptr (GArray) others = gst_gpu_buffer_get_objects (shared);

      g_assert_cmpuint (get_track (objects, 0), ==, frame);
      g_assert_cmpuint (get_track (others, 0), ==, 9);
    }
  }
}

static void
send_segment (TestRig *rig, double rate, GstClockTime start, GstClockTime time)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.start = start;
  segment.stop = start + 100 * GST_SECOND;
  segment.time = time;
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_segment (&segment)));
}

static void
test_seeks (void)
{
  g_autoptr (TestRig) rig = new_rig ("min-hits=1");
  const Box box = walker (0);

  g_assert_cmpuint (see (rig, 0, box), ==, 1);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  send_segment (rig, 1, 0, 0);
  g_assert_cmpuint (see (rig, PERIOD, box), ==, 2);

  /* A segment that carries on, one that jumps, and timestamps that start again without one. */
  send_segment (rig, 2, 50 * GST_SECOND, 2 * PERIOD);
  g_assert_cmpuint (see (rig, 50 * GST_SECOND, box), ==, 2);
  send_segment (rig, 1, 0, 0);
  g_assert_cmpuint (see (rig, 20 * GST_SECOND, box), ==, 3);
  g_assert_cmpuint (see (rig, 0, box), ==, 4);

  send_segment (rig, -1, 0, 0);
  for (int frame = 50; frame > 0; frame -= frame > 45 ? 1 : 30)
    g_assert_cmpuint (see (rig, frame * PERIOD, walker (frame)), ==, 5);

  gst_element_set_state (rig->bin, GST_STATE_READY);
  gst_element_set_state (rig->bin, GST_STATE_PLAYING);
  test_rig_set_input_caps (rig, CAPS, 640, 480, 50);
  g_assert_cmpuint (see (rig, 0, box), ==, 1);
}

/* A box that has crossed five of its widths unseen is found only if the time was right. */
static void
test_timestamps (void)
{
  static const char *const ways[] = { "none", "some", "the same", "dropped frames", "no rate" };

  for (gsize way = 0; way < G_N_ELEMENTS (ways); way++) {
    g_autoptr (TestRig) rig = new_rig ("min-hits=1 max-age=2000000000");

    test_rig_set_input_caps (rig, CAPS, 640, 480, way == 4 ? 0 : 25);
    for (int frame = 0; frame < 50; frame++) {
      const GstClockTime times[] = { GST_CLOCK_TIME_NONE,
        frame % 3 ? GST_CLOCK_TIME_NONE : frame * PERIOD, 0, frame * PERIOD, GST_CLOCK_TIME_NONE };

      test_context ("%s, frame %d", ways[way], frame);
      if (frame < 20 || frame >= 45)
        g_assert_cmpuint (see (rig, times[way], walker (frame)), ==, 1);
      else if (way != 3)
        see_nothing (rig, times[way]);
    }
  }
}

static void
test_new_size (void)
{
  g_autoptr (TestRig) rig = new_rig ("min-hits=1");

  for (int frame = 0; frame < 40; frame++) {
    double across = frame < 20 ? 1 : 3, down = frame < 20 ? 1 : 0.5;
    Box box = walker (frame);

    test_rig_set_input_caps (rig, CAPS, (int) (640 * across), (int) (480 * down), 25);
    box = (Box){ box.x * across, box.y * down, box.width * across, box.height * down };
    g_assert_cmpuint (see (rig, frame * PERIOD, box), ==, 1);
  }
}

/* It moves by its own width between looks, and on out of the frame. */
static void
test_skipped_frames (void)
{
  for (int meta = 0; meta <= LAST_META; meta++) {
    g_autoptr (TestRig) rig = new_rig ("");

    for (int frame = 0; frame < 115; frame++) {
      /* The second is too doubtful for a track, and the third is empty. */
      const Box boxes[] = { walker (MIN (frame - frame % INTERVAL, 100)), { 9, 9, 9, 9, 0.1 },
        { 300, 300, 0, 0 } };
      GstBuffer *buffer = add_boxes (gst_buffer_new (), boxes, 3, meta);

      gst_gpu_buffer_set_objects_repeated (buffer, frame % INTERVAL != 0 || frame > 100);
      /* A leaky queue may drop a frame that was looked at. */
      if (frame == 50) {
        gst_buffer_unref (buffer);
        continue;
      }

      g_autoptr (GArray) objects = push (rig, buffer, frame * PERIOD);
      const GstGpuObject *object = (GstGpuObject *) objects->data;
      test_context ("meta %d, frame %d", meta, frame);
      g_assert_cmpuint (get_track (objects, 0), ==, frame >= INTERVAL);
      g_assert_true (object->y == 100 && object->width == 30 && object->height == 80);
      g_assert_true (object[1].x == 9 && !object[1].has_track && !object[2].has_track);
      if (frame >= 2 * INTERVAL)
        g_assert_cmpfloat (fabs (object->x - MIN (walker (frame).x, 640 - 15)), <=,
            frame > 50 && frame < 70 ? 12 : 1);
    }
  }
}

/* As behind videocrop, the caps have the size of the frame's right half, which widens later. */
static void
test_crop_meta (void)
{
  g_autoptr (TestRig) rig = new_rig ("");

  for (int frame = 60; frame < 95; frame++) {
    const int shown = frame < 80 ? 320 : 600;
    const Box box = walker (frame - frame % INTERVAL);
    GstBuffer *buffer = add_boxes (gst_buffer_new (), &box, 1, 0);

    test_rig_set_input_caps (rig, CAPS, shown, 480, 25);
    gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_NV12, 640, 480);
    test_frame_crop (buffer, 640 - shown, 0, shown, 480);
    gst_gpu_buffer_set_objects_repeated (buffer, frame % INTERVAL != 0);

    g_autoptr (GArray) objects = push (rig, buffer, frame * PERIOD);
    test_context ("frame %d", frame);
    g_assert_cmpuint (get_track (objects, 0), ==, frame >= 60 + INTERVAL);
    if (frame >= 60 + 2 * INTERVAL)
      g_assert_cmpfloat (fabs (((GstGpuObject *) objects->data)->x - walker (frame).x), <=, 1);
  }
}

/* Unlike itself under any flip. */
static const guint8 letter[3][3] = { { 1, 1, 1 }, { 1, 1 }, { 1 } };

static TestImage *
hide (TestRig *rig, const TestVideo *video, GstGpuDetection *object, int frame, int meta)
{
  g_autoptr (TestImage) image = test_image_new_flat (video, 255, 0, 0);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_DEFAULT);

  gst_gpu_buffer_add_detections (buffer, &object, 1, meta, NULL);
  gst_gpu_buffer_set_objects_repeated (buffer, frame % INTERVAL != 0);

  g_autoptr (GstBuffer) output = test_rig_process (rig, buffer);
  return test_rig_unpack (rig, output);
}

/* The object may have stopped, or gone on. Returns how many more pixels the tracker's mask hides.
 */
static int
compare_masks (const char *chain, const char *shape, int meta)
{
  TestVideo video = test_video ("GRAY8", 160, 96);
  g_autofree char *rest = g_strdup_printf ("%s ! gpurectfill color=0xff000000 %s", chain, shape);
  g_autoptr (TestRig) plain = test_rig_new ("%s", rest);
  g_autoptr (TestRig) tracked = test_rig_new ("gputrack ! %s", rest);
  g_autoptr (GBytes) cells = g_bytes_new_static (letter, sizeof letter);
  int more = 0;

  test_rig_set_input (plain, &video);
  test_rig_set_input (tracked, &video);
  for (int frame = 0; frame < 8 * INTERVAL; frame++) {
    /* From beyond the right edge to beyond the left. */
    int seen = frame - frame % INTERVAL, x = 140 - 43 * seen / 10, y = 10 + seen;
    g_autoptr (GstGpuDetection) object = gst_gpu_detection_new (x, y, x + 30, y + 21, "face", 1);

    gst_gpu_detection_set_mask (object, cells, 3, 3, NULL);
    gst_gpu_detection_set_angle (object, strstr (shape, "oriented") ? 0.4 : 0);

    g_autoptr (TestImage) least = hide (plain, &video, object, frame, meta);
    g_autoptr (TestImage) image = hide (tracked, &video, object, frame, meta);
    for (int i = 0; i < image->video.width * image->video.height; i++) {
      test_assert (image->planes[0].data[i] <= least->planes[0].data[i],
          "%s, meta %d: frame %d shows pixel %d,%d", rest, meta, frame, i % image->video.width,
          i / image->video.width);
      more += image->planes[0].data[i] < least->planes[0].data[i];
    }
  }
  return more;
}

static void
test_masks_do_not_miss (void)
{
  static const char *const chains[] = { "identity",
    "gpuresize video-direction=90r ! video/x-raw,width=192,height=320" };
  static const char *const shapes[] = { "", "margin=0.2", "shape=oriented", "shape=ellipse",
    "shape=mask", "shape=mask margin=0.1" };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    for (gsize k = 0; k < G_N_ELEMENTS (shapes); k++) {
      for (int meta = 0; meta <= LAST_META; meta++)
        g_assert_cmpint (compare_masks (chains[i], shapes[k], meta), >, 3000);
    }
  }
}

/* Work that grew with the square would take minutes. The first box covers the others. */
static void
test_many (void)
{
  const guint side = 200, count = side * side;
  g_autofree Box *boxes = g_new (Box, count);

  for (int heaped = 0; heaped < 2; heaped++) {
    g_autoptr (TestRig) rig = new_rig ("min-hits=1");

    for (int frame = 0; frame < 4; frame++) {
      g_autoptr (GHashTable) given = g_hash_table_new (NULL, NULL);

      for (guint i = 1; i < count; i++) {
        guint column = heaped ? 0 : i % side, row = heaped ? 0 : i / side;

        boxes[i] = (Box){ 9.0 * column + frame, 9.0 * row, 20, 20 };
      }
      boxes[0] = (Box){ 0, 0, 2000, 2000 };

      g_autoptr (GArray) objects =
          push (rig, add_boxes (gst_buffer_new (), boxes, count, 0), frame * PERIOD);
      for (guint i = 0; i < count; i++) {
        g_assert_true (g_hash_table_add (given, GSIZE_TO_POINTER (get_track (objects, i))));
        if (!heaped || i == 0)
          g_assert_cmpuint (get_track (objects, i), ==, i + 1);
      }
    }
  }
}

static void
test_wild_boxes (void)
{
  static const guint numbers[] = { 0, 1, 300, G_MAXINT / 2, G_MAXINT, G_MAXINT + 1U, G_MAXUINT };
  g_autoptr (TestRig) rig = new_rig ("min-hits=1");
  GstClockTime pts = 0;

  for (int look = 0; look < 100; look++) {
    g_autoptr (GstBuffer) buffer = gst_buffer_new ();

    for (int i = 0; i < 50; i++)
      gst_buffer_add_video_region_of_interest_meta (buffer, "x", test_random_pick (numbers),
          test_random_pick (numbers), test_random_pick (numbers), test_random_pick (numbers));
    for (int repeated = 0; repeated < 2; repeated++) {
      gst_gpu_buffer_set_objects_repeated (buffer, repeated);
      pts += G_GUINT64_CONSTANT (1) << test_random_int (0, 50);
      g_array_unref (push (rig, gst_buffer_copy (buffer), pts));
    }
  }
}

TEST_MAIN ({ "crossing", test_crossing, TEST_ONCE }, { "properties", test_properties, TEST_ONCE },
    { "classes", test_classes, TEST_ONCE }, { "replaces-tracks", test_replaces_tracks, TEST_ONCE },
    { "seeks", test_seeks, TEST_ONCE }, { "timestamps", test_timestamps, TEST_ONCE },
    { "new-size", test_new_size, TEST_ONCE }, { "skipped-frames", test_skipped_frames, TEST_ONCE },
    { "crop-meta", test_crop_meta, TEST_ONCE },
    { "masks-do-not-miss", test_masks_do_not_miss, TEST_EACH_BACKEND },
    { "many", test_many, TEST_ONCE }, { "wild-boxes", test_wild_boxes, TEST_ONCE })
