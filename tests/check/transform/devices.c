/* How an element chooses its device, shares it, and reports that there is none.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gst/gpu/gpu.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static const char *const elements[] = { "gpuconvert", "gpuresize", "gpunormalize", "gpubatch",
  "gpuwarp", "gpurectfill", "gpufontoverlay", "gpuoverlay", "gpudeinterlace", "gpudenormalize",
  "gpucolormap", "gpudraw", "gpucompositor" };

static void
assert_mentions (const char *error, const char *word)
{
  test_assert (error, "the element started");
  g_autofree char *lower = g_ascii_strdown (error, -1);
  test_assert (strstr (lower, word), "the error does not mention %s: %s", word, error);
}

static void
assert_backend (GstElement *element, const char *expected)
{
  g_autofree char *backend = test_stats_string (element, "backend");
  g_assert_cmpstr (backend, ==, expected);
}

static void
hide_cuda (void)
{
  g_setenv ("CUDA_VISIBLE_DEVICES", "-1", TRUE);
}

static void
test_no_device (void)
{
  hide_cuda ();
  g_setenv ("OCL_ICD_VENDORS", "/nonexistent/", TRUE);
  g_unsetenv ("OCL_ICD_FILENAMES");
  g_unsetenv ("GST_GPU_BACKEND");
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestElement) element = test_element_new ("%s", elements[i]);
    g_assert_cmpuint (test_stats (element, "frames"), ==, 0);
    g_autofree char *error = test_element_start (element, GST_STATE_READY);
    assert_mentions (error, "cuda");
    assert_mentions (error, "opencl");
  }
}

static void
test_no_silent_fallback (void)
{
  hide_cuda ();
  g_autoptr (TestElement) by_property = test_element_new ("gpuresize backend=cuda");
  g_autofree char *first = test_element_start (by_property, GST_STATE_READY);
  assert_mentions (first, "cuda");

  g_setenv ("GST_GPU_BACKEND", "cuda", TRUE);
  g_autoptr (TestElement) by_variable = test_element_new ("gpuresize");
  g_autofree char *second = test_element_start (by_variable, GST_STATE_READY);
  assert_mentions (second, "cuda");

  g_setenv ("GST_GPU_BACKEND", "vulkan", TRUE);
  g_autofree char *third = test_element_start (by_variable, GST_STATE_READY);
  assert_mentions (third, "vulkan");
}

static void
check_one_frame (TestRig *rig)
{
  scenario_check (rig, &(Scenario){ test_video ("NV12", 30, 20), test_video ("RGB", 17, 9) });
}

static void
test_missing_device_id (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestElement) element = test_element_new ("%s device-id=99", elements[i]);
    g_autofree char *error = test_element_start (element, GST_STATE_READY);
    assert_mentions (error, "99");
    assert_mentions (error, test_config ()->backend);
    test_set (element, "device-id=0");
    test_pipeline_set_state (element, GST_STATE_READY);
    assert_backend (element, test_config ()->backend);
  }
}

static const char *
other_backend (void)
{
  return test_backend_is ("cuda") ? "opencl" : "cuda";
}

static void
test_backend_variable (void)
{
  g_setenv ("GST_GPU_BACKEND", test_config ()->backend, TRUE);
  g_autoptr (TestElement) follows = test_element_new ("gpuresize");
  test_set (follows, "backend=auto");
  test_pipeline_set_state (follows, GST_STATE_READY);
  assert_backend (follows, test_config ()->backend);

  g_setenv ("GST_GPU_BACKEND", other_backend (), TRUE);
  g_autoptr (TestRig) overrides = test_rig_new ("gpuresize");
  assert_backend (test_rig_element (overrides), test_config ()->backend);
  check_one_frame (overrides);
}

/* Plays a pipeline that ends in "last ! appsink", and returns how many warnings it posted. */
static guint
play_chain (GstElement *pipeline)
{
  TestVideo input = test_video ("NV12", 30, 20), tensor = test_video ("nchw-rgb-float32", 30, 20);
  test_feed (pipeline, "appsrc", &input, 10);
  test_pipeline_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = 0; number < 10; number++) {
    g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "appsink");
    assert_numbered (gst_sample_get_buffer (sample), number, &input, &tensor, NULL);
  }
  return test_count_warnings (pipeline, "");
}

#define CHAIN \
  "appsrc ! gpuconvert name=first ! video/x-raw,format=I420 ! queue ! gpunormalize name=last ! " \
  "appsink sync=false"

static void
check_follows_neighbour (const char *follower)
{
  g_unsetenv ("GST_GPU_BACKEND");
  g_autoptr (TestElement) pipeline = test_pipeline_new (CHAIN);
  test_set (test_child (pipeline, follower), "backend=auto memory-mode=auto");
  g_assert_cmpuint (play_chain (pipeline), ==, 0);
  assert_backend (test_child (pipeline, follower), test_config ()->backend);
  g_assert_cmpuint (test_stats (test_child (pipeline, "first"), "downloads"), ==, 0);
  g_assert_cmpuint (test_stats (test_child (pipeline, "last"), "uploads"), ==, 0);
}

static void
test_follows_downstream (void)
{
  check_follows_neighbour ("first");
}

static void
test_follows_upstream (void)
{
  check_follows_neighbour ("last");
}

static void
test_other_context_is_copied (void)
{
  g_autoptr (TestElement) probe = test_element_new ("gpuresize backend=%s", other_backend ());
  g_autofree char *absence = test_element_start (probe, GST_STATE_READY);
  if (absence) {
    test_skip ("needs both back ends: %s", absence);
    return;
  }
  g_autoptr (TestElement) pipeline = test_pipeline_new (CHAIN);
  test_set (test_child (pipeline, "first"), "backend=%s", other_backend ());
  g_assert_cmpuint (play_chain (pipeline), ==, 1);
  assert_backend (test_child (pipeline, "first"), other_backend ());
  assert_backend (test_child (pipeline, "last"), test_config ()->backend);
}

static void
check_follows_application (GstElement *pipeline)
{
  test_set (test_child (pipeline, "first"), "backend=auto");
  test_set (test_child (pipeline, "last"), "backend=auto");
  g_assert_cmpuint (play_chain (pipeline), ==, 0);
  assert_backend (test_child (pipeline, "first"), test_config ()->backend);
  assert_backend (test_child (pipeline, "last"), test_config ()->backend);
}

static void
test_application_context_outranks_the_variable (void)
{
  GstGpuDevice *device = gst_gpu_device_find (
      test_backend_is ("cuda") ? GST_GPU_BACKEND_CUDA : GST_GPU_BACKEND_OPENCL, -1, NULL);
  g_autoptr (GstGpuContext) own = gst_gpu_context_get_default (device, NULL);
  g_autoptr (GstContext) context = gst_gpu_context_to_gst_context (own);
  g_autoptr (TestElement) pipeline = test_pipeline_new (CHAIN);
  gst_element_set_context (pipeline, context);
  g_setenv ("GST_GPU_BACKEND", other_backend (), TRUE);
  check_follows_application (pipeline);
}

static void
test_context_of_another_pipeline (void)
{
  g_unsetenv ("GST_GPU_BACKEND");
  g_autoptr (TestElement) donor = test_element_new ("gpuresize");
  test_pipeline_set_state (donor, GST_STATE_READY);
  g_autoptr (TestElement) pipeline = test_pipeline_new (CHAIN);
  guint n_contexts = 0;
  for (GstMessage *message;
       (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (donor), GST_MESSAGE_HAVE_CONTEXT));
       gst_message_unref (message), n_contexts++) {
    g_autoptr (GstContext) context = NULL;
    gst_message_parse_have_context (message, &context);
    gst_element_set_context (pipeline, context);
  }
  g_assert_cmpuint (n_contexts, >, 0);
  check_follows_application (pipeline);
}

static void
test_fork_after_loading (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestElement) element = test_element_new ("%s", elements[i]);
    for (GList *pad = element->pads; pad; pad = pad->next)
      gst_caps_unref (gst_pad_query_caps (pad->data, NULL));
  }
  pid_t child = fork ();
  if (child == 0) {
    alarm (TEST_PATIENCE / GST_SECOND);
    TestRig *rig = test_rig_new ("gpuresize");
    check_one_frame (rig);
    test_rig_free (rig);
    _exit (0);
  }
  int status = -1;
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

static void
test_default_properties (void)
{
  static const char *const defaults[][2] = { { "backend", "auto" }, { "device-id", "-1" },
    { "memory-mode", "auto" }, { "method", "bilinear" }, { "antialias", "true" }, { "fit", "auto" },
    { "add-borders", "true" }, { "crop-fraction", "1" }, { "anchor", "center" },
    { "border-color", "4278190080" }, { "video-direction", "identity" }, { "width", "0" },
    { "height", "0" }, { "layout", "nchw" }, { "channels", "rgb" }, { "data-type", "float32" } };
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make ("gpunormalize", NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (defaults); i++) {
    g_auto (GValue) actual = G_VALUE_INIT, expected = G_VALUE_INIT;
    g_object_get_property (G_OBJECT (element), defaults[i][0], &actual);
    g_value_init (&expected, G_VALUE_TYPE (&actual));
    g_assert_true (gst_value_deserialize (&expected, defaults[i][1]));
    test_assert (gst_value_compare (&actual, &expected) == GST_VALUE_EQUAL, "%s is not %s",
        defaults[i][0], defaults[i][1]);
  }
}

#define ALONE (TEST_EACH_BACKEND | TEST_FRESH_PROCESS)

/* Launch lines and scripts find an element by it. */
static void
test_default_names (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "gpu");

  g_assert_nonnull (features);
  for (const GList *item = features; item; item = item->next) {
    g_autoptr (GstElement) element =
        gst_object_ref_sink (gst_element_factory_create (item->data, NULL));
    g_autofree char *name =
        g_strchomp (g_strdelimit (gst_element_get_name (element), "0123456789", ' '));

    g_assert_cmpstr (name, ==, GST_OBJECT_NAME (item->data));
  }
  gst_plugin_feature_list_free (features);
}

TEST_MAIN ({ "default-names", test_default_names, TEST_ONCE },
    { "default-properties", test_default_properties, TEST_ONCE },
    { "no-device", test_no_device, TEST_ONCE | TEST_FRESH_PROCESS },
    { "no-silent-fallback", test_no_silent_fallback, TEST_ONCE | TEST_FRESH_PROCESS },
    { "missing-device-id", test_missing_device_id },
    { "backend-variable", test_backend_variable, ALONE },
    { "application-context-outranks-the-variable", test_application_context_outranks_the_variable,
        ALONE },
    { "context-of-another-pipeline", test_context_of_another_pipeline, TEST_EACH_BACKEND },
    { "fork-after-loading", test_fork_after_loading, TEST_FRESH_PROCESS },
    { "follows-downstream", test_follows_downstream },
    { "follows-upstream", test_follows_upstream },
    { "other-context-is-copied", test_other_context_is_copied })
