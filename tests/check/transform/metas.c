/* Metadata survives, moves with the pixels, or is dropped.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gst/gpu/gpu.h>
#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "scenario.h"

static void
assert_rect (RefRect actual, RefRect expected)
{
  test_assert (memcmp (&actual, &expected, sizeof actual) == 0, "%d,%d %dx%d is not %d,%d %dx%d",
      actual.x, actual.y, actual.width, actual.height, expected.x, expected.y, expected.width,
      expected.height);
}

static void
assert_geometry (GstBuffer *buffer, int width, int height, const double expected[9])
{
  int source_width, source_height;
  double matrix[9];
  g_assert_true (gst_gpu_buffer_get_geometry (buffer, &source_width, &source_height, matrix));
  g_assert_cmpint (source_width, ==, width);
  g_assert_cmpint (source_height, ==, height);
  for (int i = 0; i < 9; i++)
    test_assert (fabs (matrix[i] - expected[i]) < 1e-9, "matrix[%d] is %g, not %g", i, matrix[i],
        expected[i]);

  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstGpuGeometryMeta");
  g_assert_true (gst_structure_get (gst_custom_meta_get_structure (meta), "source-width",
      G_TYPE_INT, &source_width, "source-height", G_TYPE_INT, &source_height, NULL));
  g_assert_true (source_width == width && source_height == height);
}

static void
test_timestamps_flags_and_plain_metas (void)
{
  static const char *const chains[] = { "gpuconvert ! video/x-raw,format=RGB",
    "gpuresize ! video/x-raw,width=8,height=8", "gpunormalize" };
  const guint flags = GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DELTA_UNIT;
  TestVideo video = test_video ("NV12", 16, 16);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-ntp");
  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    test_context ("%s", chains[i]);
    g_autoptr (TestRig) rig = test_rig_new ("%s ! identity", chains[i]);
    test_rig_set_input (rig, &video);
    GstBuffer *input = frame_of_bytes (&video, 0);
    GST_BUFFER_PTS (input) = 1000;
    GST_BUFFER_DTS (input) = 900;
    GST_BUFFER_DURATION (input) = 77;
    GST_BUFFER_OFFSET (input) = 5;
    GST_BUFFER_FLAG_SET (input, flags);
    gst_buffer_add_reference_timestamp_meta (input, clock, 123, 4);
    gst_buffer_add_video_caption_meta (
        input, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, (guint8[]){ 1, 2 }, 2);

    GstBuffer *output = test_rig_process (rig, input);
    g_assert_true (GST_BUFFER_PTS (output) == 1000 && GST_BUFFER_DTS (output) == 900);
    g_assert_true (GST_BUFFER_DURATION (output) == 77 && GST_BUFFER_OFFSET (output) == 5);
    g_assert_cmphex (GST_BUFFER_FLAGS (output) & flags, ==, flags);
    g_assert_cmpuint (gst_buffer_get_n_meta (output, GST_REFERENCE_TIMESTAMP_META_API_TYPE), ==, 1);
    g_assert_cmpuint (gst_buffer_get_reference_timestamp_meta (output, clock)->timestamp, ==, 123);
    g_assert_cmpuint (gst_buffer_get_n_meta (output, GST_VIDEO_CAPTION_META_API_TYPE), ==, 1);
    gst_buffer_unref (output);

    g_autoptr (GstBuffer) recycled = test_rig_process (rig, frame_of_bytes (&video, 0));
    g_assert_null (gst_buffer_get_reference_timestamp_meta (recycled, NULL));
    g_assert_cmphex (GST_BUFFER_FLAGS (recycled) & flags, ==, 0);
  }
}

static gboolean
keeps_size_tagged_meta (const char *element, const char *downstream)
{
  static const char *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL };
  if (!gst_meta_get_info ("TestSizeMeta"))
    gst_meta_register_custom ("TestSizeMeta", tags, NULL, NULL, NULL);
  TestVideo video = test_video ("NV12", 16, 16);
  g_autoptr (TestRig) rig = test_rig_new ("%s", element);
  test_rig_set_output_caps (rig, "%s", downstream);
  test_rig_set_input (rig, &video);
  GstBuffer *input = frame_of_bytes (&video, 0);
  gst_buffer_add_custom_meta (input, "TestSizeMeta");
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  return gst_buffer_get_custom_meta (output, "TestSizeMeta") != NULL;
}

static void
test_size_tagged_metas (void)
{
  g_assert_true (keeps_size_tagged_meta ("gpuconvert", "video/x-raw,format=RGB"));
  g_assert_false (keeps_size_tagged_meta ("gpuresize", "video/x-raw,width=8"));
  g_assert_false (keeps_size_tagged_meta ("gpuresize video-direction=horiz", "video/x-raw"));
}

typedef struct
{
  RefParams params;
  RefRect from, to; /* a width of 0: the object is dropped */
} Move;

/* From 200x100 to 100x100. */
static const Move moves[] = {
  { { 0 }, { 20, 10, 40, 30 }, { 10, 10, 20, 30 } },
  { { 0 }, { 180, 90, 100, 100 }, { 90, 90, 10, 10 } },
  { { 0 }, { 300, 10, 10, 10 }, { 0 } },
  { { .fit = REF_CONTAIN }, { 20, 10, 40, 30 }, { 10, 30, 20, 15 } },
  { { .fit = REF_CONTAIN }, { 100, 80, 20, 60 }, { 50, 65, 10, 10 } },
  { { .fit = REF_COVER }, { 40, 10, 40, 30 }, { 0, 10, 30, 30 } },
  { { .fit = REF_COVER }, { 10, 10, 30, 30 }, { 0 } },
  { { .crop = { 100, 50, 50, 25 } }, { 110, 55, 10, 5 }, { 20, 20, 20, 20 } },
  { { .crop = { 100, 50, 50, 25 } }, { 0, 0, 100, 100 }, { 0 } },
  { { .crop = { 0, 0, 160, 100 } }, { 7, 0, 14, 8 }, { 4, 0, 10, 8 } },
  { { .direction = GST_VIDEO_ORIENTATION_HORIZ }, { 20, 10, 40, 30 }, { 70, 10, 20, 30 } },
  { { .direction = GST_VIDEO_ORIENTATION_90R }, { 20, 10, 40, 30 }, { 60, 10, 30, 20 } },
  { { .crop = { 0, 0, 160, 100 } }, { 1, 5, 1, 1 }, { 0, 5, 2, 1 } },
};

/* One kind of object: how to attach it, and how to find it again (a width of 0 if it is gone). */
static void
check_moves (void (*attach) (GstBuffer *buffer, RefRect rect), RefRect (*find) (GstBuffer *buffer))
{
  for (int tensor = 0; tensor < 2; tensor++) {
    g_autoptr (TestRig) rig = test_rig_new ("%s", tensor ? "gpunormalize" : "gpuresize");
    for (gsize i = 0; i < G_N_ELEMENTS (moves); i++) {
      Scenario scenario = { test_video ("NV12", 200, 100),
        test_video (tensor ? "nchw-rgb-float32" : "RGB", 100, 100), moves[i].params };
      scenario_prepare (rig, &scenario);
      g_autoptr (GstBuffer) input = frame_of_bytes (&scenario.input, 0);
      attach (input, moves[i].from);
      g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_ref (input));
      assert_rect (find (output), moves[i].to);
      assert_rect (find (input), moves[i].from);
    }
  }
}

static void
attach_region (GstBuffer *buffer, RefRect rect)
{
  GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta (
      buffer, "car", rect.x, rect.y, rect.width, rect.height);
  meta->id = 7;
  meta->parent_id = 3;
  gst_video_region_of_interest_meta_add_param (
      meta, gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, 0.75, NULL));
}

static RefRect
find_region (GstBuffer *buffer)
{
  guint count = gst_buffer_get_n_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  if (count == 0)
    return (RefRect){ 0 };
  g_assert_cmpuint (count, ==, 1);
  GstVideoRegionOfInterestMeta *meta = gst_buffer_get_video_region_of_interest_meta_id (buffer, 7);
  double confidence = 0;
  g_assert_nonnull (meta);
  g_assert_cmpint (meta->parent_id, ==, 3);
  g_assert_cmpstr (g_quark_to_string (meta->roi_type), ==, "car");
  gst_structure_get_double (
      gst_video_region_of_interest_meta_get_param (meta, "detection"), "confidence", &confidence);
  g_assert_cmpfloat (confidence, ==, 0.75);
  return (RefRect){ meta->x, meta->y, meta->w, meta->h };
}

static void
test_regions_move (void)
{
  check_moves (attach_region, find_region);
}

static void
test_regions_survive_conversion (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
  Scenario scenario = { test_video ("NV12", 64, 48), test_video ("RGB", 64, 48) };
  scenario_prepare (rig, &scenario);
  GstBuffer *input = frame_of_bytes (&scenario.input, 0);
  attach_region (input, (RefRect){ 5, 6, 7, 8 });
  g_autoptr (GstBuffer) output = test_rig_process (rig, input);
  assert_rect (find_region (output), (RefRect){ 5, 6, 7, 8 });
}

#ifdef HAVE_GST_ANALYTICS
static void
attach_detection (GstBuffer *buffer, RefRect rect)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsODMtd object;
  GstAnalyticsClsMtd kind;
  gst_analytics_relation_meta_add_one_cls_mtd (
      meta, 0.5F, g_quark_from_static_string ("van"), &kind);
  gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_static_string ("car"), rect.x, rect.y,
      rect.width, rect.height, 0.75F, &object);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, object.id, kind.id);
}

static RefRect
find_detection (GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd object;
  GstAnalyticsClsMtd kind;
  gpointer state = NULL;
  RefRect rect = { 0 };
  float confidence;
  if (!meta ||
      !gst_analytics_relation_meta_iterate (
          meta, &state, gst_analytics_od_mtd_get_mtd_type (), &object))
    return rect;
  gst_analytics_od_mtd_get_location (
      &object, &rect.x, &rect.y, &rect.width, &rect.height, &confidence);
  g_assert_cmpint (rect.width, >, 0);
  g_assert_cmpfloat (confidence, ==, 0.75);
  g_assert_cmpstr (g_quark_to_string (gst_analytics_od_mtd_get_obj_type (&object)), ==, "car");
  g_assert_true (gst_analytics_relation_meta_get_direct_related (meta, object.id,
      GST_ANALYTICS_REL_TYPE_RELATE_TO, gst_analytics_cls_mtd_get_mtd_type (), NULL, &kind));
  g_assert_cmpstr (g_quark_to_string (gst_analytics_cls_mtd_get_quark (&kind, 0)), ==, "van");
  return rect;
}
#endif

static void
test_detections_move (void)
{
#ifdef HAVE_GST_ANALYTICS
  check_moves (attach_detection, find_detection);
#else
  test_skip ("built without gstreamer-analytics");
#endif
}

static GstBuffer *
frame_with_overlay (const TestVideo *video, RefRect rect)
{
  TestVideo sprite = test_video ("BGRA", 4, 4);
  g_autoptr (GstBuffer) pixels = frame_of_bytes (&sprite, 0);
  gst_buffer_add_video_meta (pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 4, 4);
  g_autoptr (GstVideoOverlayRectangle) rectangle =
      gst_video_overlay_rectangle_new_raw (pixels, rect.x, rect.y, rect.width, rect.height, 0);
  g_autoptr (GstVideoOverlayComposition) composition =
      gst_video_overlay_composition_new (rectangle);
  GstBuffer *buffer = frame_of_bytes (video, 0);
  gst_buffer_add_video_overlay_composition_meta (buffer, composition);
  return buffer;
}

static RefRect
find_overlay (GstBuffer *buffer)
{
  GstVideoOverlayCompositionMeta *meta = gst_buffer_get_video_overlay_composition_meta (buffer);
  RefRect rect = { 0 };
  if (meta && gst_video_overlay_composition_n_rectangles (meta->overlay))
    gst_video_overlay_rectangle_get_render_rectangle (
        gst_video_overlay_composition_get_rectangle (meta->overlay, 0), &rect.x, &rect.y,
        (guint *) &rect.width, (guint *) &rect.height);
  return rect;
}

/* A sprite that is partly outside may keep its whole rectangle, which its renderer clips. */
static void
test_overlay_compositions_move (void)
{
  static const int whole_or_gone[] = { 0, 2, 3, 6, 7, 8, 10, 11 };
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize");
  for (gsize i = 0; i < G_N_ELEMENTS (whole_or_gone); i++) {
    const Move *move = &moves[whole_or_gone[i]];
    Scenario scenario = { test_video ("NV12", 200, 100), test_video ("RGB", 100, 100),
      move->params };
    scenario_prepare (rig, &scenario);
    g_autoptr (GstBuffer) input = frame_with_overlay (&scenario.input, move->from);
    g_autoptr (GstBuffer) output = test_rig_process (rig, gst_buffer_ref (input));
    assert_rect (find_overlay (output), move->to);
    assert_rect (find_overlay (input), move->from);
  }
}

/* Turning the sprite would read far beyond its buffer. */
static void
test_overlay_with_wrong_stride (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuresize video-direction=180 ! gpuoverlay");
  TestVideo video = test_video ("RGB", 16, 16);
  GstBuffer *frame = frame_with_overlay (&video, (RefRect){ 2, 2, 4, 4 });
  GstVideoOverlayRectangle *sprite = gst_video_overlay_composition_get_rectangle (
      gst_buffer_get_video_overlay_composition_meta (frame)->overlay, 0);

  gst_buffer_get_video_meta (gst_video_overlay_rectangle_get_pixels_unscaled_raw (sprite, 0))
      ->stride[0] = G_MAXINT;
  test_rig_set_input (rig, &video);
  test_rig_expect_error (rig, frame, "stride");
}

static void
test_geometry (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpunormalize");
  for (int i = 0; i < 150; i++) {
    Scenario scenario = scenario_random (TEST_FORMATS_INPUT, TEST_FORMATS_TENSOR, 60);
    scenario.input.width += 100;
    scenario_vary_all (&scenario);
    scenario_vary_aspect (&scenario);
    if (scenario.output.width == scenario.input.width)
      continue;
    scenario_prepare (rig, &scenario);
    g_autoptr (GstBuffer) output = test_rig_process (rig, frame_of_bytes (&scenario.input, 0));
    RefGeometry geometry = ref_geometry (&scenario.input, &scenario.output, &scenario.params);
    assert_geometry (output, scenario.input.width, scenario.input.height, geometry.matrix);
  }
}

static GstBuffer *
through (const char *chain, int width, int height)
{
  TestVideo video = test_video ("NV12", width, height);
  test_context ("%s", chain);
  g_autoptr (TestRig) rig = test_rig_new ("%s ! identity", chain);
  test_rig_set_input (rig, &video);
  return test_rig_process (rig, frame_of_bytes (&video, 0));
}

static void
test_geometry_accumulates (void)
{
  g_autoptr (GstBuffer) output =
      through ("gpuresize crop=<20,10,160,80> ! video/x-raw,width=80,height=40 ! "
               "gpuconvert ! video/x-raw,format=RGB ! gpunormalize width=40 height=40 fit=contain",
          200, 100);
  assert_geometry (output, 200, 100, (double[]){ 0.25, 0, -5, 0, 0.25, 7.5, 0, 0, 1 });
}

static void
test_geometry_is_never_stale (void)
{
  if (!test_require_elements ("videoscale"))
    return;
  g_autoptr (GstBuffer) output = through (
      "gpuresize ! video/x-raw,width=100,height=50 ! videoscale ! video/x-raw,width=50,height=10",
      200, 100);
  if (gst_buffer_get_custom_meta (output, "GstGpuGeometryMeta"))
    assert_geometry (output, 200, 100, (double[]){ 0.25, 0, 0, 0, 0.1, 0, 0, 0, 1 });
}

static void
test_boxes_back (void)
{
  g_autoptr (GstBuffer) tensor =
      through ("gpunormalize width=640 height=640 fit=contain", 1920, 1080);
  double box[] = { 308.4, 376.3, 463.9, 500.4 };
  const double expected[] = { 925.2, 708.9, 1391.7, 1080 };
  g_assert_true (gst_gpu_buffer_map_box_to_source (tensor, &box[0], &box[1], &box[2], &box[3]));
  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat_with_epsilon (box[i], expected[i], 1e-6);

  g_autoptr (GstBuffer) turned = through ("gpuresize video-direction=90r", 200, 100);
  double corner[] = { 0, 0, 10, 20 };
  g_assert_true (
      gst_gpu_buffer_map_box_to_source (turned, &corner[0], &corner[1], &corner[2], &corner[3]));
  g_assert_true (corner[0] == 0 && corner[1] == 90 && corner[2] == 20 && corner[3] == 100);

  g_autoptr (GstBuffer) plain = gst_buffer_new ();
  g_assert_false (gst_gpu_buffer_map_box_to_source (plain, &box[0], &box[1], &box[2], &box[3]));
}

/* Any parameters, of which some are like the last frame's. */
static void
add_random_regions (GstBuffer *buffer)
{
  static const char *const parameters[] = { "detection,confidence=0.%d", "detection,confidence=%d",
    "detection,label=a%d", "detection,confidence=0.5,label=b%d", "other,confidence=0.%d",
    "other,list=<1,%d>" };

  for (int i = test_random_int (0, 4); i > 0; i--) {
    GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta (buffer,
        test_random_bool () ? "cat" : "dog", test_random_int (0, 7), test_random_int (0, 7),
        test_random_int (1, 8), test_random_int (1, 8));

    region->id = test_random_int (0, 99);
    region->parent_id = test_random_int (0, 99);
    for (int k = test_random_int (0, 2); k > 0; k--) {
      g_autofree char *text =
          g_strdup_printf (test_random_pick (parameters), test_random_int (1, 9));

      gst_video_region_of_interest_meta_add_param (region, gst_structure_from_string (text, NULL));
    }
  }
}

static char *
describe_regions (GstBuffer *buffer, guint scale)
{
  GString *text = g_string_new (NULL);
  GstVideoRegionOfInterestMeta *region;
  gpointer state = NULL;

  while ((region = (GstVideoRegionOfInterestMeta *) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    g_string_append_printf (text, "%s %d %d %u,%u %ux%u ", g_quark_to_string (region->roi_type),
        region->id, region->parent_id, scale * region->x, scale * region->y, scale * region->w,
        scale * region->h);
    for (const GList *item = region->params; item; item = item->next) {
      g_autofree char *parameter = gst_structure_to_string (item->data);

      g_string_append (text, parameter);
    }
  }
  return g_string_free (text, FALSE);
}

/* A pool's buffer comes round again with an earlier frame's regions, and whatever a consumer has
 * added to those. */
static void
test_regions_are_never_stale (void)
{
  static const char *const chains[] = { "gpuresize ! video/x-raw,width=32,height=32",
    "gpuconvert ! video/x-raw,format=RGB", "gpurectfill",
    "gpurectfill ! gpuconvert ! video/x-raw,format=RGB" };
  TestVideo video = test_video ("NV12", 16, 16);

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    test_context ("%s", chains[i]);
    g_autoptr (TestRig) rig = test_rig_new ("%s ! identity", chains[i]);
    test_rig_set_input (rig, &video);
    for (int frame = 0; frame < 60; frame++) {
      GstBuffer *input = frame_of_bytes (&video, 0);

      add_random_regions (input);
      g_autofree char *expected = describe_regions (input, i == 0 ? 2 : 1);
      g_autoptr (GstBuffer) output = test_rig_process (rig, input);
      g_autofree char *actual = describe_regions (output, 1);
      g_assert_cmpstr (actual, ==, expected);

      GstMeta *first = gst_buffer_get_meta (output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
      if (first && test_random_bool ())
        gst_video_region_of_interest_meta_add_param (
            (GstVideoRegionOfInterestMeta *) first, gst_structure_new_empty ("added"));
    }
  }
}

static void
test_detections_fold (void)
{
#ifdef HAVE_GST_ANALYTICS
  g_autoptr (GstBuffer) frame = gst_buffer_new ();
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (frame);
  GstAnalyticsMtd entry;

  for (int i = 0; i < 3; i++)
    gst_analytics_relation_meta_add_od_mtd (meta, 0, 10 * i, 2, 3, 4, 0.5F, &entry);

  g_autoptr (GstBuffer) folded = gst_gpu_buffer_fold_objects (frame);
  g_autoptr (GstBuffer) single = gst_gpu_buffer_unfold_object (folded, 1);
  g_autoptr (GstBuffer) copy = gst_buffer_copy (single);
  g_assert_null (gst_buffer_get_analytics_relation_meta (single));
  g_assert_nonnull (gst_buffer_get_analytics_relation_meta (copy));
  for (int i = 0; i < 2; i++) {
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (i ? copy : single);

    g_assert_cmpuint (objects->len, ==, 3);
    g_assert_cmpint (g_array_index (objects, GstGpuObject, 2).x, ==, 20);
    g_assert_cmpint (g_array_index (objects, GstGpuObject, 2).id, ==, entry.id);
  }
#else
  test_skip ("built without gstreamer-analytics");
#endif
}

TEST_MAIN ({ "timestamps-flags-and-plain-metas", test_timestamps_flags_and_plain_metas,
               TEST_EACH_BACKEND },
    { "size-tagged-metas", test_size_tagged_metas, TEST_EACH_BACKEND },
    { "regions-move", test_regions_move, TEST_EACH_BACKEND },
    { "regions-survive-conversion", test_regions_survive_conversion, TEST_EACH_BACKEND },
    { "regions-are-never-stale", test_regions_are_never_stale, TEST_EACH_BACKEND },
    { "detections-move", test_detections_move, TEST_EACH_BACKEND },
    { "detections-fold", test_detections_fold, TEST_ONCE },
    { "overlay-compositions-move", test_overlay_compositions_move, TEST_EACH_BACKEND },
    { "overlay-with-wrong-stride", test_overlay_with_wrong_stride, TEST_EACH_BACKEND },
    { "geometry", test_geometry, TEST_EACH_BACKEND },
    { "geometry-accumulates", test_geometry_accumulates, TEST_EACH_BACKEND },
    { "geometry-is-never-stale", test_geometry_is_never_stale, TEST_EACH_BACKEND },
    { "boxes-back", test_boxes_back })
