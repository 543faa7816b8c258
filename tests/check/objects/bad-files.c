/* Files of objects that are broken, cut short, too new, or cannot be written.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/support.h"

#include <gst/gpu/gpu.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define CAPS "video/x-raw,width=320,height=240,framerate=30/1"
#define LINE "{\"frame\":0,\"objects\":[{\"box\":[1,2,3,4]}]}\n"
#define ROW "1,-1,1,2,3,4,1,-1,-1,-1\n"
#define WITH(members) LINE "{\"frame\":0,\"objects\":[{\"box\":[1,2,3,4]," members "}]}\n"

static TestRig *
start (const char *element, const char *path)
{
  TestRig *rig = test_rig_new ("%s location=\"%s\"", element, path);

  test_rig_set_input_caps (rig, CAPS);
  return rig;
}

/* A source that ignores the error gets no later frame through either. */
static void
expect_refusal (const char *element, const char *path, const char *words)
{
  g_autoptr (TestRig) rig = start (element, path);

  test_rig_expect_error (rig, gst_buffer_new (), words);
  g_assert_cmpint (test_rig_push (rig, gst_buffer_new ()), ==, GST_FLOW_ERROR);
  g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
}

static void
test_broken (void)
{
  static const char *const cases[][2] = {
    { LINE "\r\n{\"frame\":9,\"objects\":[\n" LINE, "line 3: it is not valid JSON" },
    { LINE "{\"frame\":0,\"objects\":[1 2}}\n", "line 2: it is not valid JSON" },
    { LINE "{\"frame\":1,\"objects\":[]}" LINE, "line 2: it is not valid JSON: there is more" },
    { LINE "words", "line 2: it is not a JSON object" },
    { LINE "{\"version\":2,\"boxes\":[]}\n", "line 2: its `version` is 2" },
    { LINE "{\"objects\":[]}\n", "line 2: it has neither `frame` nor `pts`" },
    { LINE "{\"frame\":1.5,\"objects\":[]}\n", "line 2: `frame` must be" },
    { LINE "{\"pts\":5,\"objects\":[]}\n", "line 1 has no `pts` and line 2 no `frame`" },
    { "{\"frame\":0}\n", "line 1: `objects` must be a list" },
    { "{\"frame\":0,\"width\":5,\"objects\":[]}\n", "line 1: `width` and `height`" },
    { "{\"frame\":0,\"objects\":[{\"box\":[1,2,3,1e999]}]}\n", "line 1: object 1: `box` must be" },
    { "{\"frame\":0,\"objects\":[{\"box\":[1,2,-3,4]}]}\n", "negative width" },
    { WITH ("\"label\":\"\\ud800\""), "line 2: it is not valid JSON" },
    { WITH ("\"label\":\"\xe9\""), "line 2: it is not UTF-8" },
    { WITH ("\"label\":[]"), "line 2: object 1: `label` must be" },
    { WITH ("\"track\":1.5"), "`track` must be" },
    { WITH ("\"angle\":\"up\""), "`angle` must be" },
    { WITH ("\"keypoints\":[[1,2]]"), "each of `keypoints`" },
    { WITH ("\"attributes\":[\"red\"]"), "each of `attributes`" },
    { WITH ("\"mask\":{\"size\":[5000,1],\"counts\":[5000]}"), "each 1 to 4096" },
    { WITH ("\"mask\":{\"size\":[2,2],\"counts\":[1,4]}"), "add up to 4" },
    { WITH ("\"mask\":{\"size\":[2,2],\"counts\":\"04\"}"), "uncompressed" },
    { WITH ("\"a\":[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["), "nested over 32" },
    { ROW "\n9,1,1,two,3,4\n", "line 3: the top must be a finite number, not \"two\"" },
    { ROW "9,1,1,2,nan,4\n", "line 2: the width must be" },
    { ROW "9,1,\"1,200\",2,3,4\n", "line 2: the left must be a number with no comma" },
    { "1;1;1.200;2;3;4\n1;2;1,5;2;3;4\n", "line 2 has a decimal comma, so a point in line 1" },
    { "{\"pts\":0,\"objects\":[]}\n{\"pts\":33333,\"objects\":[]}\n{\"pts\":66667,\"objects\":[]}"
      "\n",
        "they must be nanoseconds" },
    { "[" LINE "]", "JSON Lines have none around them" },
    { ROW "9,1,1,2\n" ROW, "line 2: it has no width" },
    { ROW "a,b,c,d,e,f\n", "line 2: the frame must be" },
    { "0,1,1,2,3,4\n", "line 1: the frame must be a whole number that counts from 1" },
    { "frame,id,x1,y1,x2,y2\n" ROW, "line 1: the header names corners" },
    { "Dear diary\n", "it is neither JSON Lines" },
    { "\xff\xfe{", "UTF-16" },
    { "[{\"image_id\":0,\"bbox\":[1,2,3,4]},\n{\"image_id\":\"a.jpg\"}]",
        "line 2: `image_id` must" },
    { "[{\"image_id\":0,\"bbox\":[1,2,3,4]}", "the list has no end" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFile) file = test_file_new (cases[i][0], -1);

    test_context ("%s", cases[i][0]);
    expect_refusal ("gpuobjectreader", file, cases[i][1]);
  }
}

static void
test_unusable_locations (void)
{
  g_autoptr (TestFile) file = test_file_new (LINE, -1);
  g_autofree char *below_a_file = g_strconcat (file, "/x", NULL);
  g_autofree char *both = g_strdup_printf ("gpuobjectreader location=%s ! gpuobjectwriter", file);
  g_autofree char *text = NULL;

  for (int i = 0; i < 2; i++) {
    const char *element = i ? "gpuobjectwriter" : "gpuobjectreader";
    g_autoptr (TestRig) rig = test_rig_new ("%s", element);

    test_rig_set_input_caps (rig, CAPS);
    test_rig_expect_error (rig, gst_buffer_new (), "location must name a file");
    expect_refusal (element, below_a_file, below_a_file);
    expect_refusal (element, g_get_tmp_dir (), "not a regular file");
  }
  expect_refusal ("gpuobjectreader format=coco", file, "JSON list");
  expect_refusal ("gpuobjectwriter format=coco", file, "only for reading");
  expect_refusal (both, file, "objects are being read from it");
  g_assert_true (g_file_get_contents (file, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, LINE);
#ifndef HAVE_GST_ANALYTICS
  expect_refusal ("gpuobjectreader meta=analytics", file, "1.24");
#endif
}

static guint
count_next_objects (TestRig *rig)
{
  g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_new ());
  g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (output);

  return objects->len;
}

/* Wherever the cut is, and with or without the zeros that a file system may leave. */
static void
test_cut_short (void)
{
  static const char *const cases[][2] = {
    { LINE, "{\"frame\":1,\"objects\":[{\"label\":\"ü\\u000a\\\"\",\"box\":[1,2,3,4]}]}" },
    { ROW, "2,-1,1,2,30,40,0.5,-1,-1,-" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    for (gsize length = 1; length < strlen (cases[i][1]); length++) {
      char text[200] = "";
      int size = g_snprintf (text, sizeof text, "%s%.*s", cases[i][0], (int) length, cases[i][1]);
      g_autoptr (TestFile) file = test_file_new (text, size + (length % 2 ? 0 : 9));
      g_autoptr (TestRig) rig = start ("gpuobjectreader", file);

      test_context ("%s", text);
      g_assert_cmpuint (count_next_objects (rig), ==, 1);
      g_assert_cmpuint (count_next_objects (rig), ==, 0);
      g_assert_cmpuint (test_count_warnings (rig->bin, "line 2 is cut short"), ==, 1);
    }
  }
}

/* An empty export, or a log that ends before its video, must not leave a mask off unsaid. */
static void
test_missing_frames (void)
{
  static const char *const cases[][2] = {
    { "", "is empty" },
    { "frame,id,x,y,w,h\n", "is empty" },
    { "[]", "is empty" },
    { "{\"version\":1,\"frame\":0,\"objects\":[]}\n", "has no line for the `frame` 1," },
    { "{\"version\":1,\"pts\":0,\"objects\":[]}\n", "has no line for the `pts` 33333333," },
    { LINE, NULL },
    { ROW, NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestFile) file = test_file_new (cases[i][0], -1);
    g_autoptr (TestRig) rig = start ("gpuobjectreader", file);

    test_context ("%s", cases[i][0]);
    count_next_objects (rig);
    g_assert_cmpuint (count_next_objects (rig) + count_next_objects (rig), ==, 0);
    g_assert_cmpuint (
        test_count_warnings (rig->bin, cases[i][1] ? cases[i][1] : ""), ==, cases[i][1] != NULL);
  }
}

static void
test_emptied_while_read (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int frame = 1; frame <= 3; frame++)
    g_string_append_printf (text, "%d,-1,1,2,3,4%20000s\n", frame, "");

  g_autoptr (TestFile) file = test_file_new (text->str, text->len);
  g_autoptr (TestFile) other = test_file_new ("3,-1,1,2,3,4\n", -1);
  g_autoptr (TestRig) rig = start ("gpuobjectreader", file);

  g_assert_cmpuint (count_next_objects (rig), ==, 1);
  g_assert_cmpint (truncate (file, 0), ==, 0);
  test_rig_expect_error (rig, gst_buffer_new (), "has become shorter");
  g_object_set (test_rig_element (rig), "location", other, NULL);
  g_assert_cmpuint (count_next_objects (rig), ==, 1);
}

/* A limit on the size of files cuts a write short, and fails the next, as a full disk does. */
static void
test_full_disk (void)
{
  g_autoptr (TestFile) file = test_file_new ("", 0);
  g_autoptr (TestRig) rig = start ("gpuobjectwriter", file);
  g_autofree char *text = NULL;
  struct rlimit usual;

  g_assert_cmpint (getrlimit (RLIMIT_FSIZE, &usual), ==, 0);
  g_assert_true (signal (SIGXFSZ, SIG_IGN) != SIG_ERR);
  g_assert_cmpint (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100, usual.rlim_max }), ==, 0);
  GstFlowReturn first = test_rig_push (rig, gst_buffer_new ());
  GstFlowReturn second = test_rig_push (rig, gst_buffer_new ());
  g_assert_cmpint (setrlimit (RLIMIT_FSIZE, &usual), ==, 0);

  g_assert_true (first == GST_FLOW_OK && second == GST_FLOW_ERROR);
  test_expect_error (rig->bin, "cannot write objects to");
  g_assert_true (g_file_get_contents (file, &text, NULL, NULL));
  g_assert_cmpstr (text, ==,
      "{\"version\":1,\"frame\":0,\"pts\":0,\"width\":320,\"height\":240,\"objects\":[]}\n");
}

TEST_MAIN ({ "broken", test_broken, TEST_ONCE },
    { "unusable-locations", test_unusable_locations, TEST_ONCE },
    { "cut-short", test_cut_short, TEST_ONCE },
    { "missing-frames", test_missing_frames, TEST_ONCE },
    { "emptied-while-read", test_emptied_while_read, TEST_ONCE },
    { "full-disk", test_full_disk, TEST_ONCE | TEST_FRESH_PROCESS })
