/* What is wrong with a model, its files or the runtime is named, with the cure.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#include <sys/stat.h>
#include <unistd.h>

static void
test_files_that_are_no_model (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const cases[][2] = {
    { "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "a.onnx|git lfs pull" },
    { "PK\x03\x04 and so on", "a.onnx|.pt|export it to ONNX" },
    { "\x80\x02}q", "pickle|export it to ONNX" },
    { "12345678{\"weights\": 1}", "safetensors" },
    { "<!DOCTYPE html>", "web page" },
    { "", "a.onnx|it is empty" },
    { "some words that are no model", "a.onnx|no ONNX model" },
  };

  assert_refused ("has no .onnx file", "gpudetect model=%s", folder);
  assert_refused ("missing.onnx|No such file", "gpuclassify model=%s/missing.onnx", folder);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    folder_set_text (folder, "a.onnx", cases[i][0]);
    assert_refused (cases[i][1], "gpudetect model=%s/a.onnx", folder);
    assert_refused (cases[i][1], "gpuinfer model=%s", folder);
  }

  g_autofree char *cut = model_write (folder, "B.ONNX", model_finder ((ModelInput){ 0 }));
  g_assert_cmpint (truncate (cut, 300), ==, 0);
  assert_refused ("B.ONNX|cut short", "gpudetect model=%s", cut);
  assert_refused ("several models|a.onnx|B.ONNX", "gpudetect model=%s", folder);

  g_autofree char *pipe = g_build_filename (folder, "pipe", NULL);
  g_assert_cmpint (mkfifo (pipe, 0600), ==, 0);
  assert_refused ("not a regular file", "gpudetect model=%s", pipe);
}

static void
test_no_model (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect");
  TestVideo video = test_video ("GRAY8", 8, 8);

  test_rig_set_input (rig, &video);
  test_rig_expect_error (rig, scene_pack (&video, (GstVideoRectangle){ 0 }), "model must name");
}

static void
test_runtimes_and_providers (void)
{
  REQUIRE_FOLDER (folder);

  folder_set_model (folder, model_finder ((ModelInput){ 0 }));
  assert_refused (
      "nothing.so|gpu-get-onnxruntime", "gpudetect model=%s runtime=%s/nothing.so", folder, folder);
  assert_refused ("no libonnxruntime.so was found|gpu-get-onnxruntime",
      "gpudetect model=%s runtime=%s", folder, folder);
  assert_refused ("another library", "gpudetect model=%s runtime=libm.so.6", folder);
  assert_refused ("model.onnx|has no provider abacus, only|cpu",
      "gpudetect model=%s/model.onnx provider=abacus", folder);
  assert_refused ("provider-options has speed",
      "gpudetect model=%s provider=cpu provider-options=o,speed=1", folder);
  assert_refused (
      "threads", "gpudetect model=%s provider=cpu provider-options=o,threads=-1", folder);
}

static Onnx *
table_model (const char *input, const char *shape)
{
  Onnx *onnx = model_begin ((ModelInput){ input });
  g_autofree float *zeros = g_new0 (float, onnx_count (shape));

  model_add_table (onnx, "out", ONNX_FLOAT32, shape, zeros, NULL);
  return onnx;
}

static void
test_outputs_that_fit_no_decoder (void)
{
  REQUIRE_FOLDER (folder);

  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  assert_refused (
      "model.onnx|logits: float32 [1,3]|any decoder|gpuinfer", "gpudetect model=%s", folder);
  folder_set_model (folder, table_model (NULL, "N,50,9"));
  assert_refused (
      "out: float32 [1,50,9]|decoder=yolox", "gpudetect model=%s decoder=yolox", folder);
  assert_refused ("out: float32 [1,50,9]|a score for each class", "gpuclassify model=%s", folder);
  folder_set_model (folder, table_model (NULL, "N,4,84"));
  assert_refused ("[1,4,84]|any decoder", "gpudetect model=%s", folder);

  /* Boxes and scores apart, in pixels. */
  Onnx *onnx = table_model (NULL, "N,84,7");
  model_add_table (onnx, "boxes", ONNX_FLOAT32, "N,84,4", (float[84 * 4]){ 0 }, NULL);
  folder_set_model (folder, onnx);
  assert_refused ("[1,84,7], boxes: float32 [1,84,4]|any decoder", "gpudetect model=%s", folder);
}

static void
test_what_cannot_be_known (void)
{
  REQUIRE_FOLDER (folder);
  g_autofree char *labels = model_write_text (folder, "labels.txt", "a\nb\nc\n");

  folder_set_model (folder, model_meter ((ModelInput){ "N,3,H,W" }));
  assert_refused ("images: float32 [?,3,?,?]|set width and height", "gpuclassify model=%s", folder);
  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  assert_refused ("3 classes|0 labels|set labels", "gpuclassify model=%s", folder);
  assert_refused ("set mean and std", "gpuclassify model=%s labels=%s", folder, labels);

  static const char *const misfits[] = { "width=32", "height=32", "layout=nhwc", "channels=gray",
    "data-type=uint8" };
  for (gsize i = 0; i < G_N_ELEMENTS (misfits); i++) {
    g_autofree char *words = g_strdelimit (g_strdup (misfits[i]), "=", '\0');
    g_autofree char *all = g_strconcat (words, " does not fit|[?,3,64,64]", NULL);

    assert_refused (all, "gpuclassify model=%s %s", folder, misfits[i]);
  }
  assert_refused ("std", "gpuclassify model=%s std=<0>", folder);

  Onnx *onnx = model_meter ((ModelInput){ 0 });
  onnx_input (onnx, "sizes", ONNX_INT64, "N,2");
  folder_set_model (folder, onnx);
  assert_refused ("sizes: int64 [?,2]|gpuinfer", "gpudetect model=%s", folder);
}

static void
test_labels (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const cases[][2] = {
    { "a\nb\n", "out: float32 [1,7,84]|3 classes|labels.txt has 2 labels" },
    { "a\nb\nc\nd\n", "3 classes|labels.txt has 4 labels" },
    { "\n\n", "labels.txt|no label" },
    { "gr\xfcn\n", "labels.txt|UTF-8" },
  };

  folder_set_model (folder, table_model (NULL, "N,7,84"));
  assert_refused (
      "labels.txt|No such file", "gpudetect model=%s labels=%s/labels.txt", folder, folder);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    folder_set_text (folder, "labels.txt", cases[i][0]);
    assert_refused (cases[i][1], "gpudetect model=%s labels=%s/labels.txt", folder, folder);
  }
}

/* These outputs would fit a line more or less too, with wrong labels or wrong scores. */
static void
test_labels_that_would_shift (void)
{
  REQUIRE_FOLDER (folder);
  static const char *const shapes[] = { "N,300,6", "N,84,7" };
  static const char *const files[][2] = { { "a\nb\n", "3 classes|labels.txt has 2 labels|[1," },
    { "name\na\nb\nc\n", "3 classes|labels.txt has 4 labels|[1," } };

  for (gsize i = 0; i < 4; i++) {
    Onnx *onnx = table_model (NULL, shapes[i / 2]);

    model_add_names (onnx, "{0: 'x', 1: 'y', 2: 'z'}");
    folder_set_model (folder, onnx);
    folder_set_text (folder, "labels.txt", files[i % 2][0]);
    assert_refused (files[i % 2][1], "gpudetect model=%s labels=%s/labels.txt", folder, folder);
  }

  Onnx *detr = table_model (NULL, "N,10,4");
  model_add_table (detr, "pred_boxes", ONNX_FLOAT32, "N,10,4", (float[10 * 4]){ 0 }, NULL);
  folder_set_model (folder, detr);
  folder_set_text (folder, "config.json", "{\"model_type\": \"detr\"}");
  assert_refused (files[1][1], "gpudetect model=%s labels=%s/labels.txt mean=<0>", folder, folder);
}

/* Only a frame shows that an end-to-end model has more classes than labels. */
static void
test_class_without_a_label (void)
{
  REQUIRE_FOLDER (folder);
  Onnx *onnx = model_begin ((ModelInput){ 0 });
  TestVideo video = test_video ("GRAY8", 64, 64);

  model_add_table (onnx, "out", ONNX_FLOAT32, "N,1,6", (float[]){ 0, 0, 8, 8, 1, 4 }, NULL);
  model_add_names (onnx, "{0: 'one'}");
  folder_set_model (folder, onnx);
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
  test_rig_set_input (rig, &video);
  test_rig_push (rig, scene_pack (&video, (GstVideoRectangle){ 0 }));
  test_expect_error (rig->bin, "at least 5 classes");
  g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
}

static void
test_configurations (void)
{
  REQUIRE_FOLDER (folder);
  g_autofree char *deep = g_strnfill (100000, '[');
  g_autofree char *hidden = g_strconcat ("{/* \" */ \"a\": ", deep, deep, deep, NULL);
  const char *const cases[][3] = {
    { "config.json", "{\"id2label\": ", "its config.json|not JSON" },
    { "config.json", "", "its config.json" },
    { "config.json", "[]", "no JSON object" },
    { "config.json", deep, "nested" },
    { "config.json", hidden, "its config.json|stray /" },
    { "config.json", "{\"id2label\": {\"0\": \"a\"}}\n{}", "its config.json|not one object" },
    { "config.json", "{\"id2label\": {\"2000000000\": \"a\"}}", "classes are numbered" },
    { "config.json", "{\"id2label\": {\"cat\": 0}}", "id2label has the key cat" },
    { "preprocessor_config.json", "{\"image_mean\": [1, 2]}", "description|mean" },
    { "preprocessor_config.json", "{\"image_std\": [1, \"x\", 1]}", "description|std" },
    { "preprocessor_config.json", "{\"size\": 1e30}", "description|width" },
  };

  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    folder_set_text (folder, "config.json", "\xef\xbb\xbf{}\r\n");
    folder_set_text (folder, cases[i][0], cases[i][1]);
    assert_refused (cases[i][2], "gpuclassify model=%s", folder);
  }
}

static void
test_telemetry_is_off (void)
{
  g_autoptr (Folder) folder = g_dir_make_tmp ("test-model-XXXXXX", NULL);

  /* No runtime starts here, so none could report. */
  g_unsetenv ("ORT_DISABLE_TELEMETRY");
  folder_set_model (folder, model_meter ((ModelInput){ 0 }));
  assert_refused ("another library", "gpuinfer model=%s runtime=libm.so.6", folder);
  g_assert_cmpstr (g_getenv ("ORT_DISABLE_TELEMETRY"), ==, "1");
}

TEST_MAIN ({ "files-that-are-no-model", test_files_that_are_no_model, TEST_EACH_BACKEND },
    { "no-model", test_no_model, TEST_EACH_BACKEND },
    { "runtimes-and-providers", test_runtimes_and_providers, TEST_EACH_BACKEND },
    { "outputs-that-fit-no-decoder", test_outputs_that_fit_no_decoder, TEST_EACH_BACKEND },
    { "what-cannot-be-known", test_what_cannot_be_known, TEST_EACH_BACKEND },
    { "labels", test_labels, TEST_EACH_BACKEND },
    { "labels-that-would-shift", test_labels_that_would_shift, TEST_EACH_BACKEND },
    { "class-without-a-label", test_class_without_a_label, TEST_EACH_BACKEND },
    { "configurations", test_configurations, TEST_EACH_BACKEND },
    { "telemetry-is-off", test_telemetry_is_off, TEST_EACH_BACKEND | TEST_FRESH_PROCESS })
