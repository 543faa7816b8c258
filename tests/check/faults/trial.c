/* One run of a short pipeline, on a context of its own, and what came of it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "trial.h"

#include "injector.h"
#include "library/fixture.h"
#include "support/support.h"

#define PICTURE_SIDE 8

/* A native context takes long to open, so all trials share one. What the library knows of it, a
 * loss included, goes with the last reference. */
static GstGpuContext *
adopt_context (void)
{
  static gpointer natives[2];
  gboolean cuda = test_backend_is ("cuda");
  gpointer device = gst_gpu_device_get_handle (test_gpu_device ());

  if (!natives[cuda])
    natives[cuda] = test_native ()->context_new (device);
  return MUST (cuda ? gst_gpu_context_adopt_cuda (natives[cuda], &error)
                    : gst_gpu_context_adopt_opencl (natives[cuda], device, &error));
}

static GstVideoOverlayComposition *
make_composition (guint number)
{
  gsize size = PICTURE_SIDE * PICTURE_SIDE * 4;
  g_autoptr (GstBuffer) pixels = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_memset (pixels, 0, 250 - 20 * number, size);
  gst_buffer_add_video_meta (pixels, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, PICTURE_SIDE, PICTURE_SIDE);

  g_autoptr (GstVideoOverlayRectangle) picture = gst_video_overlay_rectangle_new_raw (
      pixels, 4, 4, PICTURE_SIDE, PICTURE_SIDE, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  return gst_video_overlay_composition_new (picture);
}

static GstPadProbeReturn
add_metas (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  guint number = test_frame_number (buffer);
  g_autoptr (GstVideoOverlayComposition) composition = make_composition (number);

  if (gst_buffer_get_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))
    return GST_PAD_PROBE_OK;
  gst_buffer_add_video_region_of_interest_meta (buffer, "car", 2 * number, 20, 24, 16);
  gst_buffer_add_video_overlay_composition_meta (buffer, composition);
  return GST_PAD_PROBE_OK;
}

static void
read_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Trial *self)
{
  guint number = test_frame_number (buffer);
  GstMapInfo map;

  g_assert_true (number < TRIAL_FRAMES && !self->frames[number]);
  /* A device that is really lost fails that element's copy too. */
  if (self->stock_reader && injector_has_lost_device ())
    return;
  if (gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    self->frames[number] = g_bytes_new (map.data, map.size);
    self->objects[number] = MUST (
        gst_gpu_buffer_get_objects_as_json (buffer, number, GST_CLOCK_TIME_NONE, 0, 0, &error));
    gst_buffer_unmap (buffer, &map);
  }
}

static void
prepare_element (GstElement *element, Trial *self)
{
  const char *kind = GST_OBJECT_NAME (gst_element_get_factory (element));

  if (g_str_equal (kind, "videotestsrc"))
    test_set (element, "num-buffers=%d pattern=smpte100 horizontal-speed=3", TRIAL_FRAMES);
  if (g_str_equal (kind, "videotestsrc") || g_str_equal (kind, "cudaupload"))
    gst_pad_add_probe (element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, add_metas, NULL, NULL);
  if (g_str_equal (kind, "fakesink"))
    g_signal_connect (element, "handoff", G_CALLBACK (read_frame), self);
  self->stock_reader |= g_str_equal (kind, "cudadownload");
}

Trial *
trial_new (const char *description)
{
  Trial *self = g_new0 (Trial, 1);

  self->context = adopt_context ();
  self->errors = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  self->pipeline = test_pipeline_new ("%s", description);
  for (GList *child = GST_BIN_CHILDREN (self->pipeline); child; child = child->next)
    prepare_element (child->data, self);

  g_autoptr (GstContext) context = gst_gpu_context_to_gst_context (self->context);
  gst_element_set_context (self->pipeline, context);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (self->pipeline), FALSE);
  return self;
}

static void
forget_outcome (Trial *self)
{
  for (int i = 0; i < TRIAL_FRAMES; i++) {
    g_clear_pointer (&self->frames[i], g_bytes_unref);
    g_clear_pointer (&self->objects[i], g_free);
  }
  g_ptr_array_set_size (self->errors, 0);
}

static int
count_references (gpointer object)
{
  return GST_OBJECT_REFCOUNT_VALUE (object);
}

void
trial_free (Trial *trial)
{
  forget_outcome (trial);
  g_ptr_array_unref (trial->errors);
  test_element_free (trial->pipeline);
  test_assert_count (count_references, trial->context, 1);
  gst_object_unref (trial->context);
  g_free (trial);
}

void
trial_run (Trial *trial, GstState state)
{
  GstBus *bus = GST_ELEMENT_BUS (trial->pipeline);

  forget_outcome (trial);
  gst_element_set_state (trial->pipeline, GST_STATE_PLAYING);

  GstMessage *message =
      gst_bus_timed_pop_filtered (bus, TEST_PATIENCE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  test_assert (message, "the pipeline hangs");
  trial->missed_loss = GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS && injector_has_lost_device ();
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    g_ptr_array_add (trial->errors, gst_message_ref (message));
  gst_message_unref (message);

  /* A bin fails the change during which a source posts that it has stopped. */
  if (gst_element_set_state (trial->pipeline, state) != GST_STATE_CHANGE_SUCCESS)
    g_assert_cmpint (gst_element_set_state (trial->pipeline, state), ==, GST_STATE_CHANGE_SUCCESS);
  while ((message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR)))
    g_ptr_array_add (trial->errors, message);
}
