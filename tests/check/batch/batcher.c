/* A gpubatch between appsrcs and an appsink, and checks of its slots against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batcher.h"

const RefParams letterbox = { .fit = REF_CONTAIN, .border = 0xff204080 };

void
batcher_add_input (GstElement *pipeline, guint pad, gboolean live)
{
  g_autofree char *name = g_strdup_printf ("in%u", pad), *sink = g_strdup_printf ("sink_%u", pad);
  GstElement *source = gst_element_factory_make ("appsrc", name);

  g_object_set (
      source, "format", GST_FORMAT_TIME, "is-live", live, "min-latency", (gint64) 0, NULL);
  gst_bin_add (GST_BIN (pipeline), source);
  g_assert_true (gst_element_link_pads (source, "src", test_child (pipeline, "batch"), sink));
  g_assert_true (gst_element_sync_state_with_parent (source));
}

GstElement *
batcher_new (const char *properties, guint n_inputs, gboolean live)
{
  GstElement *pipeline =
      test_pipeline_new (BATCH " %s ! appsink name=out sync=false async=false", properties);

  /* Backwards, since slots go by the pads' numbers and not by their age. */
  while (n_inputs > 0)
    batcher_add_input (pipeline, --n_inputs, live);
  return pipeline;
}

GstElement *
batcher_input (GstElement *pipeline, guint pad)
{
  g_autofree char *name = g_strdup_printf ("in%u", pad);

  return test_child (pipeline, name);
}

void
batcher_push_buffer (GstElement *pipeline, guint pad, const TestVideo *video, GstBuffer *buffer)
{
  GstAppSrc *source = GST_APP_SRC (batcher_input (pipeline, pad));
  g_autoptr (GstCaps) caps = test_video_to_caps (video);

  gst_app_src_set_caps (source, caps);
  g_assert_cmpint (gst_app_src_push_buffer (source, buffer), ==, GST_FLOW_OK);
}

GstBuffer *
numbered_frame (const TestVideo *video, guint number)
{
  g_autoptr (TestImage) image = test_image_new_numbered (video, number);
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_RANDOM);

  GST_BUFFER_PTS (buffer) = test_frame_time (number);
  GST_BUFFER_DURATION (buffer) = test_frame_time (1);
  return buffer;
}

void
batcher_push (GstElement *pipeline, guint pad, const TestVideo *video, guint number)
{
  batcher_push_buffer (pipeline, pad, video, numbered_frame (video, number));
}

void
batcher_end (GstElement *pipeline, guint pad)
{
  gst_app_src_end_of_stream (GST_APP_SRC (batcher_input (pipeline, pad)));
}

GstSample *
batcher_pull (GstElement *pipeline, guint n_slots)
{
  GstSample *tensor = test_pipeline_pull (pipeline, "out");
  g_autofree char *batch = g_strdup_printf (":%u", n_slots);

  test_assert (tensor, "the stream ended early");
  g_assert_true (
      g_str_has_suffix (gst_structure_get_string (
                            gst_caps_get_structure (gst_sample_get_caps (tensor), 0), "dimensions"),
          batch));
  g_assert_cmpuint (gst_gpu_buffer_get_n_batch_slots (gst_sample_get_buffer (tensor)), ==, n_slots);
  return tensor;
}

static TestImage *
read_slot (GstSample *tensor, guint index, gint pad, GstGpuBatchSlot *slot)
{
  TestVideo video = test_video_from_caps (gst_sample_get_caps (tensor), NULL);

  test_context ("slot %u", index);
  g_assert_true (gst_gpu_buffer_get_batch_slot (gst_sample_get_buffer (tensor), index, slot));
  g_assert_cmpint (slot->pad, ==, pad);
  return test_image_unpack_slot (&video, gst_sample_get_buffer (tensor), index);
}

GstGpuBatchSlot
assert_slot (GstSample *tensor, guint index, gint pad, const TestVideo *video, guint number,
    const RefParams *params)
{
  GstGpuBatchSlot slot;
  g_autoptr (TestImage) actual = read_slot (tensor, index, pad, &slot);
  g_autoptr (TestImage) frame = test_image_new_numbered (video, number);
  g_autoptr (TestImage) expected = ref_transform (frame, &actual->video, params);
  RefGeometry geometry = ref_geometry (video, &actual->video, params);

  g_assert_true (slot.valid);
  test_assert_close (actual, expected);
  g_assert_cmpint (slot.source_width, ==, video->width);
  g_assert_cmpint (slot.source_height, ==, video->height);
  for (int i = 0; i < 9; i++)
    g_assert_cmpfloat_with_epsilon (slot.matrix[i], geometry.matrix[i], 1e-9);
  return slot;
}

void
assert_empty_slot (GstSample *tensor, guint index, gint pad)
{
  GstGpuBatchSlot slot;
  g_autoptr (TestImage) actual = read_slot (tensor, index, pad, &slot);
  g_autoptr (TestImage) expected =
      test_image_new_flat (&actual->video, 0x20 / 255.0, 0x40 / 255.0, 0x80 / 255.0);

  g_assert_false (slot.valid);
  g_assert_cmpuint (slot.pts, ==, GST_CLOCK_TIME_NONE);
  test_assert_close (actual, expected);
}
