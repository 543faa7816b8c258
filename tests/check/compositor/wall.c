/* A gpucompositor between appsrcs and an appsink, and checks of its frames against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "wall.h"

/* The name by which the batcher finds its aggregator. */
#define NAME "batch"

GstElement *
wall_new (const char *rest, guint n_inputs, gboolean live)
{
  GstElement *pipeline = test_pipeline_new (
      "gpucompositor name=" NAME " %s ! appsink name=out sync=false async=false", rest);

  for (guint pad = 0; pad < n_inputs; pad++)
    batcher_add_input (pipeline, pad, live);
  return pipeline;
}

GstElement *
wall_get_element (GstElement *pipeline)
{
  return test_child (pipeline, NAME);
}

GstPad *
wall_get_pad (GstElement *pipeline, guint number)
{
  g_autofree char *name = g_strdup_printf ("sink_%u", number);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (wall_get_element (pipeline), name);

  g_assert_nonnull (pad);
  return pad;
}

void
wall_set_pad (GstElement *pipeline, guint number, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_auto (GStrv) words = g_strsplit_set (text, " =", -1);
  for (char **word = words; *word; word += 2)
    gst_util_set_object_arg (G_OBJECT (wall_get_pad (pipeline, number)), word[0], word[1]);
}

GstSample *
wall_pull (GstElement *pipeline)
{
  GstSample *sample = test_pipeline_pull (pipeline, "out");

  test_assert (sample, "the stream ended early");
  return sample;
}

TestImage *
wall_unpack (GstSample *sample)
{
  const TestVideo video = test_video_from_caps (gst_sample_get_caps (sample), NULL);

  return test_image_unpack (&video, gst_sample_get_buffer (sample));
}

char *
wall_compare (GstSample *sample, const Tile *tiles, int count, const RefParams *params)
{
  static const RefParams defaults = { .border = OPAQUE_BLACK };
  g_autoptr (GPtrArray) images = g_ptr_array_new_with_free_func ((GDestroyNotify) test_image_free);
  g_autoptr (TestImage) actual = wall_unpack (sample);
  g_autofree RefLayer *layers = g_new (RefLayer, count);

  for (int i = 0; i < count; i++) {
    g_ptr_array_add (images, test_image_new_numbered (tiles[i].video, tiles[i].number));
    layers[i] = (RefLayer){ images->pdata[i], tiles[i].place, 1 - tiles[i].transparency };
  }

  g_autoptr (TestImage) expected =
      ref_compose (layers, count, &actual->video, params ? params : &defaults);
  return test_image_difference (actual, expected, TEST_CLOSE);
}

void
wall_expect (GstElement *pipeline, const Tile *tiles, int count, const RefParams *params)
{
  g_autoptr (GstSample) sample = wall_pull (pipeline);
  g_autofree char *difference = wall_compare (sample, tiles, count, params);

  test_assert (!difference, "%s", difference);
}
