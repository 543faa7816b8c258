/* Pairs of workloads, of which the second has ten times the objects or the text. Those for labels,
 * crops, pads and tiles are in their elements' tables.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "draw/lettering.h"
#include "workloads.h"

#ifdef BENCH_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH 1920
#define FONT "Sans 4"
#define FONT_SCALE 3 /* at that width */
#define FONT_PIXELS 16

static RefBox
make_box (guint frame, gint i)
{
  return (RefBox){ (i * 197 + (gint) frame) % 1880, (i * 89 + (gint) frame) % 1039, 12 + i % 20,
    12 + i % 23 };
}

static void
attach_regions (GstBuffer *buffer, guint noise_index, gint objects)
{
  for (gint i = 0; i < objects; i++) {
    const RefBox box = make_box (noise_index, i);

    gst_buffer_add_video_region_of_interest_meta (
        buffer, "car", box.x, box.y, box.width, box.height);
  }
}

#ifdef BENCH_HAVE_ANALYTICS
/* Each detection has a track. */
static void
attach_entries (GstBuffer *buffer, guint noise_index, gint objects)
{
  GstAnalyticsRelationMetaInitParams room = { 2 * (gsize) objects, 256 * (gsize) objects };
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta_full (buffer, &room);

  for (gint i = 0; i < objects; i++) {
    const RefBox box = make_box (noise_index, i);
    GstAnalyticsMtd detection, track;

    gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_static_string ("car"), box.x, box.y,
        box.width, box.height, 0.9F, &detection);
    gst_analytics_relation_meta_add_tracking_mtd (meta, i, 0, &track);
    gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, track.id);
  }
}
#endif

/* The outlines show that every object was moved. */
static gboolean
check_mirrored (BenchJob *job, GBytes *output, GError **error)
{
  const RefParams mirror = { .direction = GST_VIDEO_ORIENTATION_HORIZ };
  g_autoptr (TestImage) input = bench_check_get_input (job);
  g_autoptr (TestImage) expected = ref_transform (input, &input->video, &mirror);

  for (gint i = 0; i < job->workload->objects; i++) {
    RefBox box = make_box (job->input_index, i);

    box.x = WIDTH - box.x - box.width;
    ref_outline (expected, box, 2, 0xff00ff00);
  }
  return bench_check_image (job, output, expected, error);
}

static gboolean
check_text (BenchJob *job, GBytes *output, GError **error)
{
  g_autoptr (TestImage) expected = bench_check_get_input (job);
  g_autoptr (PangoLayout) layout = ref_layout_new (FONT, FONT_SCALE, job->contender->data);

  ref_text_outline (expected, layout, 25, 25, FONT_PIXELS, 0xff000000);
  ref_text (expected, layout, 25, 25, 0xffffffff);
  return bench_check_image (job, output, expected, error);
}

/* clang-format off */
#define RGBX_1080P VIDEO RGB_FIELDS (RGBx, 1920, 1080)
#define MIRRORED(attach, count) BENCH_FLAG_NOT_QUICK, .input = RGBX_1080P, .output = RGBX_1080P, \
  .annotate = (attach), .objects = (count), .check = check_mirrored, \
  .contenders = { { "gpuresize ! gpurectfill", \
      "gpuresize video-direction=horiz ! gpurectfill mode=outline" } }

#define LINE "The northbound gate is closed to lorries until the bridge has been surveyed again.\n"
#define PARAGRAPH LINE LINE LINE LINE
#define FIVE_TIMES(text) text text text text text
#define TEXT(text) BENCH_FLAG_NOT_QUICK, .input = NV12_1080P, .output = NV12_1080P, \
  .source = BENCH_SOURCE_HANDED_OVER, .check = check_text, \
  .contenders = { { "gpufontoverlay", \
      "gpufontoverlay font-desc=\"" FONT "\" template=\"" text "End\"", .data = text "End" } }

const BenchWorkload bench_scale_workloads[] = {
  { "scale-regions", "1,000 regions of interest, mirrored and outlined on 1080p",
    MIRRORED (attach_regions, 1000) },
  { "scale-regions-x10", "10,000 of them", MIRRORED (attach_regions, 10000),
    TENFOLD ("scale-regions") },
#ifdef BENCH_HAVE_ANALYTICS
  { "scale-analytics", "100 tracked detections in an analytics meta, mirrored and outlined",
    MIRRORED (attach_entries, 100) },
  { "scale-analytics-x10", "1,000 of them", MIRRORED (attach_entries, 1000),
    TENFOLD ("scale-analytics") },
#endif
  { "scale-text", "Four lines of text on 1080p NV12", TEXT (PARAGRAPH) },
  { "scale-text-x10", "Forty of them", TEXT (FIVE_TIMES (PARAGRAPH PARAGRAPH)),
    TENFOLD ("scale-text") },
  { NULL },
};
/* clang-format on */
