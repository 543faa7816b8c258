/* The mask's property test: whatever chain the objects take, gpurectfill leaves none of them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "marker.h"
#include "model/scene.h"

#include <math.h>

#define ROUNDS 60
#define FRAMES 3
#define MOST_MARKERS 4
#define CAR(frame) "{\"frame\":" #frame ",\"objects\":[{\"box\":[2,2,9,9],\"label\":\"car\"}]}\n"

static const char *const formats[] = { "NV12", "I420", "YUY2", "RGB", "BGRx", "GRAY8" };

/* With the models; NULL without ONNX Runtime. */
static const Folder *folder;
/* A file with objects that are not to be masked. */
static const TestFile *cars;

/* A launch line so far, and the frames that leave it. */
typedef struct
{
  GString *text;
  int width, height;
  gboolean interlaced;
  int tees;
} Chain;

static void
end_with_caps (Chain *chain, int width, int height)
{
  chain->width = width;
  chain->height = height;
  g_string_append_printf (chain->text,
      " ! video/x-raw,format=%s,width=%d,height=%d,pixel-aspect-ratio=1/1",
      test_random_pick (formats), width, height);
}

static void
end_at_random_size (Chain *chain)
{
  end_with_caps (chain, test_random_int (16, 160), test_random_int (16, 160));
}

static void
start_ours (Chain *chain, const char *element)
{
  static const char *const modes[] = { "auto", "auto", "pinned", "mapped" };

  g_string_append_printf (chain->text, "%s memory-mode=%s", element, test_random_pick (modes));
}

static void
add_convert (Chain *chain)
{
  if (test_random_bool ())
    start_ours (chain, "gpuconvert");
  else
    g_string_append (chain->text, "videoconvert");
  end_with_caps (chain, chain->width, chain->height);
}

static void
add_resize (Chain *chain)
{
  static const char *const methods[] = { "nearest", "nearest", "nearest", "bilinear", "bicubic",
    "lanczos", "area" };
  static const char *const fits[] = { "auto", "stretch", "contain", "cover" };

  start_ours (chain, test_random_int (0, 3) ? "gpuresize" : "gpunormalize");
  g_string_append_printf (chain->text, " method=%s fit=%s video-direction=%d",
      test_random_pick (methods), test_random_pick (fits), test_random_int (0, 7));
  if (test_random_bool ())
    g_string_append_printf (chain->text, " crop=<%d,%d,%d,%d>",
        test_random_int (0, chain->width / 4), test_random_int (0, chain->height / 4),
        test_random_int (chain->width / 2, chain->width),
        test_random_int (chain->height / 2, chain->height));
  end_at_random_size (chain);
}

static void
add_tensor (Chain *chain)
{
  const int factor = folder && test_random_bool () ? 2 : 1;

  start_ours (chain, "gpunormalize method=nearest");
  g_string_append_printf (chain->text, " fit=%s width=%d height=%d ! ",
      test_random_bool () ? "contain" : "cover", factor * test_random_int (32, 160),
      factor * test_random_int (32, 160));
  if (factor == 2) {
    start_ours (chain, "gpuinfer");
    g_string_append_printf (chain->text, " model=%s/halver.onnx ! ", folder);
  }
  start_ours (chain, "gpudenormalize method=nearest");
  end_at_random_size (chain);
}

static void
add_warp (Chain *chain)
{
  const double width = chain->width, height = chain->height, side = MAX (width, height);

  start_ours (chain, test_random_bool () ? "gpuwarp method=nearest" : "gpuwarp");
  if (test_random_bool ()) {
    test_append_list (chain->text, "camera-matrix",
        (double[]){ side * 0.7, side * 0.7, width / 2, height / 2 }, 4);
    test_append_list (chain->text, "distortion",
        (double[]){ test_random_double (-0.35, 0.3), 0, test_random_double (-0.01, 0.01), 0, 0 },
        5);
    test_append_number (chain->text, "zoom", test_random_double (0.6, 1.3));
  }
  if (test_random_bool ()) {
    test_append_number (chain->text, "angle", test_random_double (-180, 180));
  } else {
    double matrix[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };

    for (int i = 0; i < 8; i++)
      matrix[i] += test_random_double (-0.4, 0.4) * (i >= 6 ? 1 / side : i % 3 == 2 ? 20 : 1);
    test_append_list (chain->text, "matrix", matrix, 9);
  }
  end_at_random_size (chain);
}

/* With no frame of delay, and one picture of each frame. */
static void
add_deinterlace (Chain *chain)
{
  start_ours (chain, "gpudeinterlace method=bob fields=first");
  chain->interlaced = FALSE;
}

static void
add_color_map (Chain *chain)
{
  g_string_append (chain->text, "videoconvert ! video/x-raw,format=GRAY8 ! ");
  start_ours (chain, "gpucolormap colormap=gray input-range=<0,255>");
  end_with_caps (chain, chain->width, chain->height);
}

/* A picture of each frame, in a grid or anywhere. */
static void
add_compositor (Chain *chain)
{
  static const char *const methods[] = { "nearest", "bilinear", "lanczos", "area" };
  const int width = test_random_int (16, 160), height = test_random_int (16, 160);

  start_ours (chain, "gpucompositor");
  g_string_append_printf (chain->text, " method=%s", test_random_pick (methods));
  if (test_random_bool ())
    g_string_append_printf (chain->text, " layout=grid columns=%d", test_random_int (1, 3));
  else
    g_string_append_printf (chain->text,
        " sink_0::xpos=%d sink_0::ypos=%d sink_0::width=%d sink_0::height=%d sink_0::alpha=%s",
        test_random_int (-width / 4, width / 4), test_random_int (-height / 4, height / 4),
        test_random_int (width / 2, 2 * width), test_random_int (height / 2, 2 * height),
        test_random_bool () ? "1" : "0.9");
  end_with_caps (chain, width, height);
  chain->interlaced = FALSE;
}

/* Each draws a little in black, so that a frame that it cannot write is copied. */
static void
add_drawer (Chain *chain)
{
  static const char *const drawers[] = { MASK " use-meta=false rects=<<0,0,2,2>>",
    "gpufontoverlay use-meta=false text=. xpad=0 ypad=0 color=0xff000000", "gpuoverlay",
    "gpudraw use-meta=false color=0xff000000 lines=<<0,0,2,2>>" };

  start_ours (chain, test_random_pick (drawers));
}

/* These add to a frame's objects or write them anew, and must keep those that it has. */
static void
add_object_handler (Chain *chain)
{
  switch (test_random_int (0, folder ? 4 : 2)) {
    case 0:
      g_string_append (chain->text, "gputrack min-hits=1");
      break;
    case 1:
      g_string_append (chain->text, "gpuobjectwriter post-messages=true");
      break;
    case 2:
      g_string_append_printf (chain->text, "gpuobjectreader location=%s", cars);
      break;
    case 3:
      start_ours (chain, "gpudetect");
      g_string_append_printf (chain->text, " model=%s/detector", folder);
      break;
    default:
      start_ours (chain, "gpuclassify");
      g_string_append_printf (chain->text,
          " model=%s/meter.onnx labels=%s/labels.txt mean=<0> threshold=0", folder, folder);
  }
}

static void
write_models (void)
{
  Onnx *halver = model_begin ((ModelInput){ "N,3,H,W" }),
       *detector = model_begin ((ModelInput){ 0 });

  onnx_nodes (halver, "half = Slice x,[0:0],[999:999],[2:3],[2:2]");
  onnx_output (halver, "half", ONNX_FLOAT32, "N,3,h,w");
  g_free (model_write (folder, "halver.onnx", halver));
  model_add_table (
      detector, "output0", ONNX_FLOAT32, "N,1,6", (float[]){ 8, 8, 56, 56, 1, 0 }, NULL);
  model_add_names (detector, "{0: 'car'}");
  g_free (model_write (folder, "detector/model.onnx", detector));
  g_free (model_write (folder, "meter.onnx", model_meter ((ModelInput){ 0 })));
  folder_set_text (folder, "labels.txt", "red\ngreen\nblue\n");
}

/* The other branch holds on to each frame. */
static void
add_tee (Chain *chain)
{
  chain->tees++;
  g_string_append_printf (
      chain->text, "tee name=t%d ! fakesink async=false t%d. ! queue", chain->tees, chain->tees);
}

static void
add_queue (Chain *chain)
{
  g_string_append (chain->text, "queue");
}

/* GStreamer rounds the boxes that it scales inwards, so only a whole factor leaves it no choice. */
static void
add_stock_scaler (Chain *chain)
{
  int factor = chain->interlaced || MAX (chain->width, chain->height) > 160 ? 1 : 2;

  chain->width *= factor;
  chain->height *= factor;
  g_string_append_printf (chain->text,
      "videoscale method=nearest-neighbour ! video/x-raw,width=%d,height=%d", chain->width,
      chain->height);
}

static char *
make_chain (const TestVideo *video)
{
  static void (*const steps[]) (Chain *) = { add_convert, add_convert, add_resize, add_resize,
    add_resize, add_tensor, add_warp, add_warp, add_drawer, add_drawer, add_tee, add_queue,
    add_stock_scaler, add_deinterlace, add_color_map, add_compositor, add_compositor, add_tensor,
    add_object_handler, add_object_handler, add_object_handler };
  /* With that margin, an ellipse holds the box that it grew from. */
  static const char *const shapes[] = { "box", "oriented", "mask", "ellipse margin=0.21" };
  Chain chain = { g_string_new ("identity ! "), video->width, video->height,
    video->interlace != 0 };

  for (int left = test_random_int (1, 5); left > 0; left--) {
    test_random_pick (steps) (&chain);
    g_string_append (chain.text, " ! ");
  }
  g_string_append_printf (chain.text, MASK " classes=face shape=%s", test_random_pick (shapes));
  return g_string_free (chain.text, FALSE);
}

/* They do not come near each other, since two fringes together would count as white. */
static int
make_markers (const TestVideo *video, Marker *markers, GString *description)
{
  int count = test_random_int (1, MOST_MARKERS), half[2] = { video->width / 2, video->height / 2 };

  for (int i = 0; i < count; i++) {
    Marker *marker = &markers[i];

    *marker = (Marker){ test_random_int (MARKER_SHAPED, marker_last_kind ()) };
    marker->width = test_random_int (1, half[0] * 2 / 3);
    marker->height = test_random_int (1, half[1] * 2 / 3);
    marker->x = i % 2 * video->width + (i % 2 ? -1 : 1) * test_random_int (0, half[0] / 4) -
        i % 2 * marker->width;
    marker->y = i / 2 * video->height + (i / 2 ? -1 : 1) * test_random_int (0, half[1] / 4) -
        i / 2 * marker->height;
    if (count == 1) {
      marker->x = test_random_int (0, video->width - marker->width);
      marker->y = test_random_int (0, video->height - marker->height);
    }
    marker->round = marker->kind == MARKER_SHAPED && test_random_bool ();
    if (marker->kind == MARKER_TURNED || (marker->kind == MARKER_SHAPED && !marker->round))
      marker->angle = (float) test_random_double (-G_PI, G_PI);
    g_string_append_printf (description, "; kind %d at %d,%d, %dx%d, turned %.9g", marker->kind,
        marker->x, marker->y, marker->width, marker->height, marker->angle);
  }
  return count;
}

/* Returns how many of the frames had anything to hide. */
static int
play_round (guint round)
{
  TestVideo video =
      test_video (test_random_pick (formats), test_random_int (32, 160), test_random_int (32, 160));
  int telling = 0;

  if (test_random_int (0, 4) == 0) {
    video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    video.height &= ~3;
  }

  g_autofree char *chain = make_chain (&video), *input = test_video_describe (&video);
  test_context ("round %u: %s into %s", round, input, chain);
  g_autoptr (TestRig) rig = test_rig_new ("%s", chain);
  test_rig_set_input (rig, &video);
  /* Orc's code in the stock elements crashes on rows that start at an odd byte. */
  TestPacking packing = strstr (chain, "videoconvert") || strstr (chain, "videoscale")
      ? TEST_PACK_DEFAULT
      : TEST_PACK_RANDOM;

  for (int frame = 0; frame < FRAMES; frame++) {
    g_autoptr (GString) description = g_string_new (NULL);
    Marker markers[MOST_MARKERS];
    int count = make_markers (&video, markers, description);

    test_context ("round %u: %s into %s%s", round, input, chain, description->str);
    int shown = marker_count_after (rig, marker_paint (&video, markers, count, TEST_PACK_DEFAULT));
    GstBuffer *buffer = marker_paint (&video, markers, count, packing);
    marker_attach (buffer, markers, count);

    /* The rig gives no time to a frame that is held. */
    GST_BUFFER_PTS (buffer) = test_frame_time (rig->pushed);
    GST_BUFFER_DURATION (buffer) = test_frame_time (1);
    g_autoptr (GstBuffer) held = test_random_bool () ? gst_buffer_ref (buffer) : NULL;
    int left = marker_count_after (rig, buffer);
    test_assert (left == 0, "%d of %d white pixels are left", left, shown);
    telling += shown > 0;
  }
  return telling;
}

static void
test_no_marker_is_left (void)
{
  guint rounds = test_variable ("GST_GPU_TEST_CHAINS", ROUNDS), telling = 0;

  if (!test_require_elements ("videoconvert videoscale"))
    return;

  /* Without ONNX Runtime the other elements still run, and the test counts as skipped. */
  g_autoptr (Folder) of_models = folder_new ();
  g_autoptr (TestFile) file = test_file_new (CAR (0) CAR (1) CAR (2) CAR (3) CAR (4) CAR (5), -1);

  cars = file;
  folder = of_models;
  if (folder)
    write_models ();
  for (guint round = 0; round < rounds; round++) {
    test_begin_round (round);
    telling += play_round (round);
  }
  test_note ("%u of %u frames showed a marker without their metas", telling, rounds * FRAMES);
  g_assert_cmpuint (telling, >=, rounds * FRAMES / 3);
}

TEST_MAIN ({ "no-marker-is-left", test_no_marker_is_left, TEST_EACH_BACKEND })
