/* gpuclassify, and the pictures that a model's description asks for.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "scene.h"

#include <math.h>

/* Spaces around a label are no part of it. */
#define LABELS "\"id2label\": {\"0\": \"red\", \"1\": \" green \", \"2\": \"blue\"}"
#define SIDE 16

static const char *const colors[] = { "red", "green", "blue" };

/* Each class is its channel's mean, times 8. */
static void
write_meter (const Folder *folder, ModelInput input)
{
  folder_set_model (folder, model_meter (input));
  folder_set_text (folder, "config.json", "{" LABELS "}");
  folder_set_text (folder, "preprocessor_config.json", "{\"image_mean\": 0, \"image_std\": 0.125}");
}

/* A row of squares, each an object whose track is its index, in colour (index + shift) % 3. */
static GstBuffer *
pack_squares (TestRig *rig, int count, int shift, gboolean tracked)
{
  TestVideo video = test_video ("RGB", count * SIDE, SIDE);
  g_autoptr (TestImage) image = test_image_new (&video);

  for (int at = 0; at < video.width * SIDE; at++)
    image->planes[(at % video.width / SIDE + shift) % 3].data[at] = 255;
  test_rig_set_input (rig, &video);

  GstBuffer *frame = test_image_pack (image, TEST_PACK_DEFAULT);
  for (int i = 0; i < count; i++) {
    g_autoptr (GstGpuDetection) object =
        gst_gpu_detection_new (i * SIDE, 0, (i + 1) * SIDE, SIDE, i % 2 ? "odd" : "even", 0.5);

    if (tracked)
      gst_gpu_detection_set_track (object, i);
    g_assert_true (
        gst_gpu_buffer_add_detections (frame, &object, 1, GST_GPU_OBJECT_META_ROI, NULL));
  }
  return frame;
}

static GPtrArray *
classify_squares (TestRig *rig, int count, int shift, gboolean tracked)
{
  g_autoptr (GstBuffer) output = test_rig_process (rig, pack_squares (rig, count, shift, tracked));

  return gst_gpu_buffer_get_detections (output);
}

static void
assert_color (const GstGpuDetection *object, int color)
{
  double confidence;

  g_assert_cmpuint (gst_gpu_detection_get_n_attributes (object), ==, 1);
  g_assert_cmpstr (gst_gpu_detection_get_attribute (object, 0, &confidence), ==, colors[color % 3]);
  g_assert_cmpfloat_with_epsilon (confidence, exp (8) / (exp (8) + 2), 1e-4);
}

/* The counts lie around a run's size, a request's, and what is in memory at once. */
static void
test_regions (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const shapes[] = { "N,3,8,8", "1,3,8,8", "5,3,8,8" };
  static const int counts[] = { 1, 7, 33, 3, 200 };

  for (gsize s = 0; s < G_N_ELEMENTS (shapes); s++) {
    write_meter (folder, (ModelInput){ shapes[s] });
    g_autoptr (TestRig) rig = test_rig_new ("gpuclassify model=%s batch-size=6", folder);

    for (int c = 0; c < (int) G_N_ELEMENTS (counts); c++) {
      test_context ("%d objects into %s", counts[c], shapes[s]);
      g_autoptr (GPtrArray) objects = classify_squares (rig, counts[c], c, FALSE);

      g_assert_cmpuint (objects->len, ==, counts[c]);
      for (int i = 0; i < counts[c]; i++) {
        assert_object (objects->pdata[i], i % 2 ? "odd" : "even", 0.5,
            (GstVideoRectangle){ i * SIDE, 0, SIDE, SIDE }, 0);
        assert_color (objects->pdata[i], i + c);
      }
    }
    g_assert_cmpuint (model_stats (test_rig_element (rig), "largest-batch"), ==, s ? 4 * s - 3 : 6);
  }
}

static void
test_choice_of_objects (void)
{
  REQUIRE_FOLDER (folder);

  write_meter (folder, (ModelInput){ 0 });
  g_autoptr (TestRig) rig = test_rig_new ("gpuclassify model=%s classes=odd", folder);
  GstBuffer *frame = pack_squares (rig, 2, 0, FALSE);
  /* One partly in view, one out of it, and one of no size. */
  gst_buffer_add_video_region_of_interest_meta (frame, "odd", SIDE + 4, 4, 100, 100);
  gst_buffer_add_video_region_of_interest_meta (frame, "odd", 2 * SIDE, 0, 8, 8);
  gst_buffer_add_video_region_of_interest_meta (frame, "odd", 4, 4, 0, 0);

  g_autoptr (GstBuffer) output = test_rig_process (rig, frame);
  g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (output);
  g_assert_cmpuint (objects->len, ==, 5);
  for (guint i = 0; i < objects->len; i++) {
    if (i == 1 || i == 2)
      assert_color (objects->pdata[i], 1);
    else
      g_assert_cmpuint (gst_gpu_detection_get_n_attributes (objects->pdata[i]), ==, 0);
  }
}

/* The colours move on in each frame, so an answer tells when it was given. */
static void
test_interval (void)
{
  REQUIRE_FOLDER (folder);

  write_meter (folder, (ModelInput){ 0 });
  g_autoptr (TestRig) rig = test_rig_new ("gpuclassify model=%s interval=2", folder);
  for (int frame = 0; frame < 10; frame++) {
    gboolean tracked = frame < 6;
    g_autoptr (GPtrArray) objects = classify_squares (rig, 3, frame, tracked);

    for (int i = 0; i < 3; i++)
      assert_color (objects->pdata[i], i + (tracked ? frame - frame % 2 : frame));
  }
}

static GstGpuDetection *
classify_frame (const Folder *folder, const char *properties, const TestImage *image)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("gpuclassify source=frames model=%s %s", folder, properties);
  g_autoptr (GPtrArray) objects = rig_find (rig, image);

  g_assert_cmpuint (objects->len, ==, 1);
  return gst_gpu_detection_copy (objects->pdata[0]);
}

static void
test_frames_and_top_k (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("RGB", 40, 30);
  g_autoptr (TestImage) image = test_image_new_flat (&video, 51, 0, 102);
  const double sum = exp (1.6) + 1 + exp (3.2);
  double confidence;

  write_meter (folder, (ModelInput){ 0 });
  g_autoptr (GstGpuDetection) two = classify_frame (folder, "top-k=5 threshold=0.1", image);
  assert_object (two, "blue", exp (3.2) / sum, (GstVideoRectangle){ 0, 0, 40, 30 }, 0);
  g_assert_cmpuint (gst_gpu_detection_get_n_attributes (two), ==, 2);
  g_assert_cmpstr (gst_gpu_detection_get_attribute (two, 1, &confidence), ==, "red");
  g_assert_cmpfloat_with_epsilon (confidence, exp (1.6) / sum, 1e-3);

  g_autoptr (GstGpuDetection) one = classify_frame (folder, "threshold=0", image);
  g_assert_cmpuint (gst_gpu_detection_get_n_attributes (one), ==, 1);
  g_assert_cmpstr (gst_gpu_detection_get_label (one), ==, "blue");
  g_autoptr (GstGpuDetection) none = classify_frame (folder, "threshold=0.9", image);
  g_assert_cmpuint (gst_gpu_detection_get_n_attributes (none), ==, 0);

  /* Means of 1/3, 0 and 2/3 are probabilities already. */
  g_autoptr (GstGpuDetection) plain = classify_frame (folder, "std=<0.6>", image);
  assert_object (plain, "blue", 2 / 3.0, (GstVideoRectangle){ 0, 0, 40, 30 }, 0);
}

typedef struct
{
  ModelInput input;
  const char *config;
  const char *preprocessor;
  const char *properties;
  /* Of the first channel. */
  double mean;
} Described;

/* The frame is 128x64 and blue at 0.4. Red is 1 in its middle 32x32, and else 0. */
static void
test_descriptions (void)
{
  REQUIRE_FOLDER (folder);
  static const Described cases[] = {
    { { "N,3,H,W" }, "", "{\"size\": {\"height\": 16, \"width\": 32}}", "", 0.125 },
    { { "N,3,H,W" }, "", "{\"size\": 32, \"image_mean\": [0.5, 0, 0], \"image_std\": [0.25, 1, 1]}",
        "", -1.5 },
    { { 0 }, "", "{\"do_normalize\": false, \"image_mean\": 9, \"rescale_factor\": 0.01}", "",
        0.125 * 2.55 },
    { { 0 }, "", "{\"do_rescale\": false, \"image_std\": 100}", "", 0.125 * 2.55 },
    { { 0 }, "", "{\"do_flip_channel_order\": true}", "", 0.4 },
    { { "N,3,H,W" }, "",
        "{\"size\": {\"shortest_edge\": 64}, \"crop_size\": {\"height\": 48, \"width\": 48}}", "",
        4 / 9.0 },
    { { "N,3,H,W" }, "", "{\"size\": 48, \"crop_pct\": 0.75, \"resample\": 3}", "", 4 / 9.0 },
    { { "N,3,H,W" },
        ", \"pretrained_cfg\": {\"input_size\": [3, 48, 48], \"crop_pct\": 0.75, "
        "\"interpolation\": \"bicubic\", \"mean\": [1, 0, 0], \"std\": [2, 1, 1]}",
        NULL, "", -5 / 18.0 },
    /* What is set overrides just that. */
    { { 0 }, "", "{\"image_mean\": 0.5, \"image_std\": 0.25}", "std=<1> fit=cover", -0.25 },
    { { 0 }, "", "{}", "channels=bgr output-range=<0,2>", 0.8 },
    { { "N,64,64,3", ONNX_UINT8, TRUE }, "", "{\"image_mean\": 0.5}", "", 0.125 },
    { { .type = ONNX_FLOAT16 }, "", NULL, "mean=<0> fit=contain border-color=0xffff0000", 0.5625 },
  };
  TestVideo video = test_video ("RGB", 128, 64);
  g_autoptr (TestImage) image = test_image_new_flat (&video, 0, 0, 102);

  for (int at = 0; at < 32 * 32; at++)
    *test_image_at (image, 0, 48 + at % 32, 16 + at / 32) = 255;
  for (const Described *c = cases; c < cases + G_N_ELEMENTS (cases); c++) {
    g_autoptr (Folder) own = folder_new ();
    g_autofree char *config = g_strdup_printf (
        "{\"problem_type\": \"multi_label_classification\", " LABELS "%s}", c->config);
    g_autofree char *properties = g_strconcat ("top-k=3 threshold=0 ", c->properties, NULL);
    double confidence;
    guint index = 0;

    test_context ("case %d", (int) (c - cases));
    g_free (model_write (own, "onnx/model.onnx", model_meter (c->input)));
    folder_set_text (own, "config.json", config);
    if (c->preprocessor)
      folder_set_text (own, "preprocessor_config.json", c->preprocessor);

    g_autoptr (GstGpuDetection) object = classify_frame (own, properties, image);
    while (!g_str_equal (gst_gpu_detection_get_attribute (object, index, &confidence), "red"))
      index++;
    g_assert_cmpfloat_with_epsilon (log (confidence / (1 - confidence)), c->mean, 2e-3);
  }
}

static void
test_files_of_labels (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const texts[] = { "rot\ngrün, hell\nblau\n", "rot\r\ngrün, hell\r\nblau",
    "\xef\xbb\xbfrot\ngrün, hell\nblau\n\n\n", "\n rot\t\n\ngrün, hell \rblau\r",
    "0 rot\n1  grün, hell\n2 blau\n", "0: rot\r\n01,grün, hell\r\n\r\n2\tblau" };
  static const char *const expected[] = { "rot", "grün, hell", "blau" };

  write_meter (folder, (ModelInput){ 0 });
  for (gsize t = 0; t < G_N_ELEMENTS (texts); t++) {
    g_autofree char *labels = model_write_text (folder, "labels.txt", texts[t]);
    g_autoptr (TestRig) rig = test_rig_new ("gpuclassify model=%s labels=%s", folder, labels);
    g_autoptr (GPtrArray) objects = classify_squares (rig, 3, 0, FALSE);

    for (guint i = 0; i < 3; i++)
      g_assert_cmpstr (
          gst_gpu_detection_get_attribute (objects->pdata[i], 0, NULL), ==, expected[i]);
  }
}

static void
test_labels_with_numbers (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const cases[][2] = { { "0\n1\n2\n", "1" }, { "0 m\n10 m\n20 m\n", "10 m" },
    { "0 cars\n1 car\nmore\n", "1 car" }, { "0th\n1st\n2nd\n", "1st" },
    { "0 0 cars\n1 1 car\n2 2 cars\n", "1 car" } };

  write_meter (folder, (ModelInput){ 0 });
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *labels = model_write_text (folder, "labels.txt", cases[i][0]);
    g_autoptr (TestRig) rig = test_rig_new ("gpuclassify model=%s labels=%s", folder, labels);
    g_autoptr (GPtrArray) objects = classify_squares (rig, 3, 0, FALSE);

    g_assert_cmpstr (gst_gpu_detection_get_attribute (objects->pdata[1], 0, NULL), ==, cases[i][1]);
  }
}

static void
test_detect_then_classify (void)
{
  REQUIRE_FOLDER (folder);
  g_autofree char *finder = model_write (folder, "finder/a.onnx", model_finder ((ModelInput){ 0 }));
  TestVideo video = test_video ("RGB", 64, 64);
  g_autoptr (TestImage) image = scene_new (&video, (GstVideoRectangle){ 10, 20, 8, 9 });

  for (int at = 0; at < 64 * 64; at++)
    image->planes[0].data[at] = image->planes[2].data[at] = 0;
  write_meter (folder, (ModelInput){ 0 });
  for (int analytics = 0; analytics <= HAVE_GST_ANALYTICS; analytics++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s meta=%s ! gpuclassify model=%s",
        finder, analytics ? "analytics" : "roi", folder);
    g_autoptr (GPtrArray) objects = rig_find (rig, image);

    g_assert_cmpuint (objects->len, ==, 1);
    assert_color (objects->pdata[0], 1);
  }
}

TEST_MAIN ({ "regions", test_regions },
    { "choice-of-objects", test_choice_of_objects, TEST_EACH_BACKEND },
    { "interval", test_interval, TEST_EACH_BACKEND },
    { "frames-and-top-k", test_frames_and_top_k, TEST_EACH_BACKEND },
    { "descriptions", test_descriptions, TEST_EACH_BACKEND },
    { "files-of-labels", test_files_of_labels, TEST_EACH_BACKEND },
    { "labels-with-numbers", test_labels_with_numbers, TEST_EACH_BACKEND },
    { "detect-then-classify", test_detect_then_classify, TEST_EACH_BACKEND })
