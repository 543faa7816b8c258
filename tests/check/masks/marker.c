/* White objects on black frames, with each kind of meta. A mask must leave no white.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "marker.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif
#include <gst/gpu/gpu.h>
#include <math.h>

MarkerKind
marker_last_kind (void)
{
#ifdef HAVE_GST_ANALYTICS
  return GST_CHECK_VERSION (1, 26, 0) ? MARKER_TURNED : MARKER_DETECTION;
#else
  return MARKER_REGION;
#endif
}

gboolean
marker_require (MarkerKind kind)
{
  if (kind > marker_last_kind ())
    test_skip ("needs gstreamer-analytics %s", kind == MARKER_TURNED ? "1.26" : "1.24");
  return kind <= marker_last_kind ();
}

static gboolean
contains (const Marker *marker, double x, double y)
{
  double dx = x - marker->x - marker->width / 2.0, dy = y - marker->y - marker->height / 2.0;
  double c = cos (marker->angle), s = sin (marker->angle);

  if (marker->round)
    return hypot (dx / marker->width, dy / marker->height) < 0.5;
  return fabs (c * dx + s * dy) < marker->width / 2.0 &&
      fabs (c * dy - s * dx) < marker->height / 2.0;
}

/* Whether the whole pixel is inside. */
static gboolean
covers (const Marker *marker, int x, int y)
{
  const double edge = 1e-6;

  return contains (marker, x + edge, y + edge) && contains (marker, x + 1 - edge, y + edge) &&
      contains (marker, x + edge, y + 1 - edge) && contains (marker, x + 1 - edge, y + 1 - edge);
}

GstBuffer *
marker_paint (const TestVideo *video, const Marker *markers, int count, TestPacking packing)
{
  gboolean yuv = video->format->family == TEST_YUV;
  double unit = (test_format_max (video->format) + 1) / 256;
  g_autoptr (TestImage) image = yuv ? test_image_new_flat (video, 16 * unit, 128 * unit, 128 * unit)
                                    : test_image_new_flat (video, 0, 0, 0);

  for (int i = 0; i < count; i++) {
    for (int y = 0; y < video->height; y++) {
      for (int x = 0; x < video->width; x++) {
        if (!covers (&markers[i], x, y))
          continue;
        for (int c = 0; c < (video->format->family == TEST_RGB ? 3 : 1); c++)
          *test_image_at (image, c, x, y) = yuv ? 235 * unit : test_format_max (video->format);
      }
    }
  }
  return test_image_pack (image, packing);
}

#ifdef HAVE_GST_ANALYTICS
static void
attach_detection (GstBuffer *buffer, const Marker *marker, GQuark label)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsMtd detection, related[2];

  gst_analytics_relation_meta_add_one_cls_mtd (meta, 0.5F, label, &related[0]);
#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_relation_meta_add_oriented_od_mtd (meta, 0, marker->x, marker->y, marker->width,
      marker->height, (float) marker->angle, 0.9F, &detection);
#else
  gst_analytics_relation_meta_add_od_mtd (
      meta, 0, marker->x, marker->y, marker->width, marker->height, 0.9F, &detection);
#endif
  gst_analytics_relation_meta_add_tracking_mtd (meta, 7, 0, &related[1]);
  for (int i = 0; i < 2; i++)
    gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, related[i].id);
}
#endif

/* A cell for each pixel, which is set if the marker reaches it. */
static GBytes *
make_mask (const Marker *marker)
{
  GByteArray *cells = g_byte_array_new ();

  for (int y = marker->y; y < marker->y + marker->height; y++) {
    for (int x = marker->x; x < marker->x + marker->width; x++) {
      guint8 set = contains (marker, CLAMP (marker->x + marker->width / 2.0, x, x + 1),
          CLAMP (marker->y + marker->height / 2.0, y, y + 1));

      g_byte_array_append (cells, &set, 1);
    }
  }
  return g_byte_array_free_to_bytes (cells);
}

static void
attach_shaped (GstBuffer *buffer, const Marker *marker, GQuark label)
{
  g_autoptr (GstGpuDetection) detection = gst_gpu_detection_new (marker->x, marker->y,
      marker->x + marker->width, marker->y + marker->height, g_quark_to_string (label), 0.9);
  g_autoptr (GBytes) mask = marker->round ? make_mask (marker) : NULL;

  gst_gpu_detection_set_angle (detection, marker->angle);
  g_assert_true (gst_gpu_detection_set_mask (detection, mask, marker->width, marker->height, NULL));
  g_assert_true (
      gst_gpu_buffer_add_detections (buffer, &detection, 1, GST_GPU_OBJECT_META_ROI, NULL));
}

void
marker_attach (GstBuffer *buffer, const Marker *markers, int count)
{
  for (const Marker *marker = markers; marker < markers + count; marker++) {
    GQuark label = g_quark_from_string (marker->label ? marker->label : "face");

    if (marker->kind == MARKER_SHAPED)
      attach_shaped (buffer, marker, label);
    else if (marker->kind == MARKER_REGION)
      gst_buffer_add_video_region_of_interest_meta_id (
          buffer, label, marker->x, marker->y, marker->width, marker->height);
#ifdef HAVE_GST_ANALYTICS
    else
      attach_detection (buffer, marker, label);
#endif
  }
}

GstBuffer *
marker_frame (const TestVideo *video, const Marker *markers, int count)
{
  GstBuffer *buffer = marker_paint (video, markers, count, TEST_PACK_DEFAULT);

  marker_attach (buffer, markers, count);
  return buffer;
}

int
marker_count (const TestImage *image)
{
  double threshold = 0.6 * test_format_max (image->video.format);
  int count = 0;

  for (int y = 0; y < image->video.height; y++) {
    for (int x = 0; x < image->video.width; x++)
      count += *test_image_at (image, 0, x, y) > threshold;
  }
  return count;
}

int
marker_count_after (TestRig *rig, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) output = test_rig_process (rig, buffer);
  g_autoptr (TestImage) image = test_rig_unpack (rig, output);

  return marker_count (image);
}
