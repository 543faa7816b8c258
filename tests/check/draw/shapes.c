/* gpurectfill's polygons and objects' shapes against Cairo.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tracing.h"

#include <gst/gpu/gpu.h>
#include <math.h>

#define MOST_POINTS 7
#define ROUNDS 12
/* How far beyond a shape a hidden pixel may lie. */
#define SLACK 0.3

typedef struct
{
  /* Adds its closed path. */
  void (*trace) (RefTrace *trace, gconstpointer data);
  gconstpointer data;
  double grow;
  /* Put on the frame, unless it is NULL. */
  GstGpuDetection *detection;
} Shape;

static TestImage *
draw (TestRig *rig, const TestImage *image, const Shape *shape)
{
  GstBuffer *buffer = test_image_pack (image, TEST_PACK_RANDOM);

  g_assert_true (gst_gpu_buffer_add_detections (
      buffer, &shape->detection, shape->detection != NULL, GST_GPU_OBJECT_META_ROI, NULL));
  return test_draw (rig, &image->video, buffer);
}

static TestImage *
draw_white (TestRig *rig, const TestVideo *video, const Shape *shape, const char *mode, int alpha)
{
  TestVideo grey = test_video (REF_TRACE_FORMAT, video->width, video->height);
  g_autoptr (TestImage) black = test_image_new (&grey);

  test_set (test_rig_element (rig), "mode=%s color=0x%02xffffff", mode, alpha);
  return draw (rig, black, shape);
}

static RefTrace *
trace_area (const TestVideo *video, const Shape *shape, double slack)
{
  RefTrace *trace = ref_trace_new (video);

  shape->trace (trace, shape->data);
  ref_trace_fill (trace, shape->grow + slack);
  return trace;
}

/* These three check white on black, and return it. */
static TestImage *
check_hidden (TestRig *rig, const TestVideo *video, const Shape *shape)
{
  g_autoptr (RefTrace) least = trace_area (video, shape, 0),
                       most = trace_area (video, shape, SLACK);
  TestImage *drawn = draw_white (rig, video, shape, "fill", 255);

  ref_assert_hidden (drawn, least, most);
  return drawn;
}

static TestImage *
check_tinted (TestRig *rig, const TestVideo *video, const Shape *shape)
{
  g_autoptr (RefTrace) trace = trace_area (video, shape, 0);
  TestImage *drawn = draw_white (rig, video, shape, "fill", 0x90);

  ref_assert_coverage (drawn, trace, 0x90);
  return drawn;
}

static TestImage *
check_outline (TestRig *rig, const TestVideo *video, const Shape *shape)
{
  g_autoptr (RefTrace) trace = ref_trace_new (video);
  int width = test_random_int (1, 6);

  shape->trace (trace, shape->data);
  cairo_close_path (trace);
  cairo_clip_preserve (trace);
  ref_trace_stroke (trace, 2 * width);
  test_set (test_rig_element (rig), "line-width=%d", width);

  TestImage *drawn = draw_white (rig, video, shape, "outline", 255);
  ref_assert_coverage (drawn, trace, 255);
  return drawn;
}

static void
check_white (TestRig *rig, const TestVideo *video, const Shape *shape)
{
  test_image_free (check_hidden (rig, video, shape));
  test_image_free (check_tinted (rig, video, shape));
  test_image_free (check_outline (rig, video, shape));
}

typedef struct
{
  int count;
  double numbers[2 * MOST_POINTS];
} Polygon;

static void
trace_polygon (RefTrace *trace, gconstpointer data)
{
  const Polygon *polygon = data;

  ref_trace_path (trace, polygon->numbers, polygon->count);
}

/* Most cross themselves, and leave the frame. */
static void
test_polygons (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");

  for (guint round = 0; round < ROUNDS; round++) {
    TestVideo video = test_video ("RGB", test_random_int (1, 150), test_random_int (1, 150));
    Polygon polygon = { test_random_int (3, MOST_POINTS) };

    test_set_random_path (rig, "polygons", &video, polygon.numbers, polygon.count);
    check_white (rig, &video, &(Shape){ trace_polygon, &polygon });
  }
}

static void
check_in_color (TestRig *rig, const TestVideo *video)
{
  guint32 color = (guint32) test_random_int (0, 0xffffff);
  Polygon polygon = { 4 };
  Shape shape = { trace_polygon, &polygon };

  test_set_random_path (rig, "polygons", video, polygon.numbers, polygon.count);
  g_autoptr (TestImage) area = check_tinted (rig, video, &shape);
  g_autoptr (TestImage) outline = check_outline (rig, video, &shape);
  g_autoptr (TestImage) image = test_image_new_random (video);

  test_set (test_rig_element (rig), "mode=fill-outline color=%u", color | 0x90000000);
  g_autoptr (TestImage) actual = draw (rig, image, &shape);
  ref_blend_drawn (image, area, color | 0x90000000);
  ref_blend_drawn (image, outline, color | 0xff000000);
  test_assert_close (actual, image);
}

static void
test_every_format (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");

  for (const TestFormat *format = NULL; (format = test_format_next (format, TEST_FORMATS_RAW));)
    check_in_color (
        rig, &(TestVideo){ format, test_random_int (20, 80), test_random_int (20, 70) });
  for (int height = 1; height < 40; height += 3) {
    TestVideo video = test_video ("NV12", 31, height);

    video.interlace = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    check_in_color (rig, &video);
  }
}

/* Touched pixels show the mask of the box around the shape, and the others are as they were. */
static void
check_masked (TestRig *rig, const TestVideo *video, const Shape *shape, RefBox around)
{
  g_autoptr (TestImage) touched = check_hidden (rig, video, shape);

  for (int blur = 0; blur < 2; blur++) {
    g_autoptr (TestImage) image = test_image_new_random (video), expected = test_image_copy (image);

    test_set (test_rig_element (rig), "mode=%s", blur ? "blur" : "pixelate");
    g_autoptr (TestImage) actual = draw (rig, image, shape);
    ref_mask (expected, image, around, 7, blur);
    for (int i = 0; i < 3 * video->width * video->height; i++) {
      if (touched->planes[0].data[i / 3] == 0)
        expected->planes[i % 3].data[i / 3] = image->planes[i % 3].data[i / 3];
    }
    test_assert_close (actual, expected);
  }
}

static void
test_blur_and_pixelate (void)
{
  static const Polygon polygon = { 5, { 10.5, 8, 90, 20.25, 50, 40, 80.5, 69.5, 20, 60 } };
  g_autoptr (TestRig) rig = test_rig_new (
      "gpurectfill strength=7 polygons=\"<<10.5,8,90,20.25,50,40,80.5,69.5,20,60>>\"");
  TestVideo video = test_video ("RGB", 100, 80);

  check_masked (rig, &video, &(Shape){ trace_polygon, &polygon }, (RefBox){ 10, 8, 80, 62 });
}

typedef struct
{
  RefBox box;
  double angle, margin;
  gboolean ellipse;
} Turned;

static void
trace_turned (RefTrace *trace, gconstpointer data)
{
  const Turned *turned = data;
  RefBox box = turned->box;

  cairo_save (trace);
  cairo_translate (trace, box.x + box.width / 2.0, box.y + box.height / 2.0);
  cairo_rotate (trace, turned->angle);
  cairo_scale (trace, box.width * (0.5 + turned->margin), box.height * (0.5 + turned->margin));
  if (turned->ellipse)
    cairo_arc (trace, 0, 0, 1, 0, 2 * G_PI);
  else
    cairo_rectangle (trace, -1, -1, 2, 2);
  cairo_restore (trace);
}

static GstGpuDetection *
make_detection (RefBox box)
{
  return gst_gpu_detection_new (box.x, box.y, box.x + box.width, box.y + box.height, "face", 0.9);
}

static RefBox
pick_box (void)
{
  return (RefBox){ test_random_int (40, 60), test_random_int (40, 60), test_random_int (16, 60),
    test_random_int (16, 60) };
}

static void
test_turned_objects (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");
  TestVideo video = test_video ("RGB", 130, 120);

  for (guint round = 0; round < ROUNDS; round++) {
    Turned turned = { pick_box (), round == 1 ? 0 : (float) test_random_double (-3, 3),
      test_random_int (0, 1) * 0.25, round % 2 != 0 };
    g_autoptr (GstGpuDetection) detection = make_detection (turned.box);

    test_context ("round %u", round);
    gst_gpu_detection_set_angle (detection, turned.angle);
    test_set (test_rig_element (rig), "shape=%s margin=%s", turned.ellipse ? "ellipse" : "oriented",
        turned.margin ? "0.25" : "0");
    check_white (rig, &video, &(Shape){ trace_turned, &turned, 0, detection });
  }
}

typedef struct
{
  RefBox box;
  int columns, rows;
  const guint8 *cells;
} Cells;

static void
trace_cells (RefTrace *trace, gconstpointer data)
{
  const Cells *mask = data;

  cairo_save (trace);
  cairo_translate (trace, mask->box.x, mask->box.y);
  cairo_scale (
      trace, (double) mask->box.width / mask->columns, (double) mask->box.height / mask->rows);
  for (int y = 0; y < mask->rows; y++)
    for (int x = 0; x < mask->columns; x++)
      if (mask->cells[y * mask->columns + x])
        cairo_rectangle (trace, x, y, 1, 1);
  cairo_restore (trace);
}

static GstGpuDetection *
make_masked (const Cells *mask)
{
  GstGpuDetection *detection = make_detection (mask->box);
  g_autoptr (GBytes) bytes = g_bytes_new (mask->cells, (gsize) mask->columns * mask->rows);

  g_assert_true (gst_gpu_detection_set_mask (detection, bytes, mask->columns, mask->rows, NULL));
  return detection;
}

#define MOST_CELLS 80

/* Cells larger and smaller than pixels, in runs of every length. */
static Cells
pick_cells (guint8 cells[MOST_CELLS * MOST_CELLS], int most)
{
  int odds = test_random_int (1, 60);

  cells[0] = 1;
  for (int i = 1; i < MOST_CELLS * MOST_CELLS; i++) {
    gboolean stays = test_random_int (0, cells[i - 1] ? odds / 4 + 1 : odds) > 0;

    cells[i] = stays ? cells[i - 1] : cells[i - 1] ? 0 : 1 << test_random_int (0, 7);
  }
  return (Cells){ pick_box (), test_random_int (1, most), test_random_int (1, most), cells };
}

static void
test_masks_hide (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill shape=mask");
  TestVideo video = test_video ("RGB", 110, 110);

  for (guint round = 0; round < ROUNDS; round++) {
    guint8 cells[MOST_CELLS * MOST_CELLS];
    Cells mask = pick_cells (cells, MOST_CELLS);
    g_autoptr (GstGpuDetection) detection = make_masked (&mask);
    double grow = round % 2 * 0.125 * MAX (mask.box.width, mask.box.height);
    test_context ("round %u", round);
    test_set (test_rig_element (rig), "margin=%s", round % 2 ? "0.125" : "0");
    test_image_free (check_hidden (rig, &video, &(Shape){ trace_cells, &mask, grow, detection }));
  }
}

/* The region is cut off at the frame's edges, and the mask is not. */
static void
test_masks_over_the_edge (void)
{
  static const guint8 cells[] = { 1, 1, 0, 0, 1, 1, 0, 1, 0 };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill shape=mask");
  TestVideo video = test_video ("RGB", 64, 64);
  Cells mask = { { -20, -8, 60, 40 }, 3, 3, cells };
  g_autoptr (GstGpuDetection) detection = make_masked (&mask);
  Shape shape = { trace_cells, &mask, 0, detection };

  test_image_free (check_hidden (rig, &video, &shape));
  gst_gpu_detection_set_angle (detection, G_PI / 2);
  mask.box = (RefBox){ -10, -18, 40, 60 };
  test_image_free (check_hidden (rig, &video, &shape));
}

/* What does not hide has the cells' corners cut, from the middle of one side to that of the next.
 */
static void
test_masks_are_smoothed (void)
{
  static const guint8 cells[] = { 1, 0, 1, 1 };
  static const Polygon border = { 7, { 30, 10, 50, 30, 70, 50, 90, 70, 70, 90, 30, 90, 10, 70 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill shape=mask");
  g_autoptr (GstGpuDetection) detection = make_masked (&(Cells){ { 10, 10, 80, 80 }, 2, 2, cells });
  TestVideo video = test_video ("RGB", 100, 100);
  g_autoptr (RefTrace) trace = ref_trace_new (&video);
  g_autoptr (TestImage) drawn =
      draw_white (rig, &video, &(Shape){ .detection = detection }, "fill", 0x90);

  trace_polygon (trace, &border);
  cairo_line_to (trace, 10, 30);
  ref_trace_fill (trace, 0);
  ref_assert_coverage (drawn, trace, 0x90);
}

static gboolean
is_set (const Cells *mask, int x, int y)
{
  return x >= 0 && x < mask->columns && y >= 0 && y < mask->rows &&
      mask->cells[y * mask->columns + x];
}

/* Marching squares: between the centres of four cells lies the hull of those that are set, and of
 * the points half way from these to the others. */
static void
trace_smooth_cells (RefTrace *trace, gconstpointer data)
{
  static const int around[5][2] = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { 0, 0 } };
  const Cells *mask = data;

  cairo_save (trace);
  cairo_translate (trace, mask->box.x, mask->box.y);
  cairo_scale (
      trace, (double) mask->box.width / mask->columns, (double) mask->box.height / mask->rows);
  for (int y = -1; y < mask->rows; y++) {
    for (int x = -1; x < mask->columns; x++) {
      cairo_new_sub_path (trace);
      for (int i = 0; i < 4; i++) {
        int x0 = x + around[i][0], y0 = y + around[i][1];
        int x1 = x + around[i + 1][0], y1 = y + around[i + 1][1];

        if (is_set (mask, x0, y0))
          cairo_line_to (trace, x0 + 0.5, y0 + 0.5);
        if (is_set (mask, x0, y0) != is_set (mask, x1, y1))
          cairo_line_to (trace, (x0 + x1 + 1) / 2.0, (y0 + y1 + 1) / 2.0);
      }
    }
  }
  cairo_restore (trace);
}

/* A plain fill goes to the device as cells, and one with an outline as their border. */
static void
test_masks_tint (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill shape=mask line-width=0");
  TestVideo video = test_video ("RGB", 101, 99);

  for (guint round = 0; round < ROUNDS; round++) {
    guint8 cells[MOST_CELLS * MOST_CELLS];
    gboolean traced = round % 2 != 0;
    /* The tolerance for edges allows for two in a pixel. */
    Cells mask = pick_cells (cells, traced ? 10 : MOST_CELLS);
    g_autoptr (GstGpuDetection) detection = make_masked (&mask);
    const Shape shape = { trace_smooth_cells, &mask, 0, detection };
    g_autoptr (RefTrace) trace = trace_area (&video, &shape, 0);

    test_context ("round %u", round);
    g_autoptr (TestImage) drawn =
        draw_white (rig, &video, &shape, traced ? "fill-outline" : "fill", 0x90);
    ref_assert_coverage (drawn, trace, 0x90);
  }
}

/* The cells of a mask that is pixelated count from the corner of those that are set. */
static void
test_masks_pixelate (void)
{
  static const guint8 cells[3][11] = { { 0 }, { [9] = 1 }, { [1] = 1, [2] = 1, [9] = 1 } };
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill shape=mask strength=7");
  TestVideo video = test_video ("RGB", 100, 80);
  const Cells mask = { { 3, 5, 93, 61 }, 11, 3, cells[0] };
  g_autoptr (GstGpuDetection) detection = make_masked (&mask);

  check_masked (
      rig, &video, &(Shape){ trace_cells, &mask, 0, detection }, (RefBox){ 11, 25, 77, 41 });
}

static void
check_box (TestRig *rig, GstGpuDetection *detection, RefBox box)
{
  TestVideo video = test_video ("RGB", 100, 80);
  g_autoptr (TestImage) image = test_image_new_random (&video);
  g_autoptr (TestImage) actual = draw (rig, image, &(Shape){ .detection = detection });

  ref_fill (image, box, 0xff00ff00);
  test_assert_exact (actual, image);
}

/* With no mask, an empty one, or one that is both very fine and of too many edges. */
static void
test_box_stands_in (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill shape=mask");
  g_autofree guint8 *cells = g_malloc0_n (500, 400);
  Cells mask = { { 10, 20, 30, 40 }, 500, 400, cells };
  g_autoptr (GstGpuDetection) bare = make_detection (mask.box), empty = make_masked (&mask);

  for (int i = 0; i < 500 * 200; i++)
    cells[i] = i % 2 && i / 500 % 2;
  g_autoptr (GstGpuDetection) dotted = make_masked (&mask);
  check_box (rig, bare, mask.box);
  check_box (rig, empty, mask.box);
  check_box (rig, dotted, mask.box);
  g_autoptr (GstGpuDetection) coarse = make_masked (&(Cells){ mask.box, 9, 9, cells + 500 * 200 });
  check_box (rig, coarse, mask.box);
}

static void
test_margin_and_rectangle (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpurectfill margin=0.25");
  g_autoptr (GstGpuDetection) detection = make_detection ((RefBox){ 20, 20, 30, 40 });

  check_box (rig, detection, (RefBox){ 12, 10, 46, 60 });
  /* The share is of the whole box, though its region is cut off at 0. */
  g_autoptr (GstGpuDetection) entering = make_detection ((RefBox){ -36, -20, 40, 40 });
  check_box (rig, entering, (RefBox){ 0, 0, 14, 30 });
  test_set (test_rig_element (rig), "x=10.5 y=-3 width=20 height=13");
  check_box (rig, NULL, (RefBox){ 10, 0, 21, 10 });
  test_set (test_rig_element (rig), "units=fraction x=0.5 y=0.25 width=0.25 height=0.5");
  check_box (rig, NULL, (RefBox){ 50, 20, 25, 40 });
  test_set (test_rig_element (rig), "width=0 polygons=\"<<0.1,0.5,0.3,0.5,0.3,1,0.1,1>>\"");
  check_box (rig, NULL, (RefBox){ 10, 40, 20, 40 });
}

static void
test_huge_and_empty (void)
{
  static const Polygon half = { 3, { -100, -100, 200, 200, -100, 200 } };
  g_autoptr (TestRig) rig =
      test_rig_new ("gpurectfill polygons=\"<<-1e9,-1e9,1e9,1e9,-1e9,1e9>>\"");
  TestVideo video = test_video ("RGB", 100, 80);

  check_white (rig, &video, &(Shape){ trace_polygon, &half });
  test_set (test_rig_element (rig),
      "mode=fill color=0xff00ff00 polygons=\"<<200,0,300,0,250,70>,"
      "<5,5,5,5,5,5>,<-50,30,-1,30,-20,-9>>\"");
  check_box (rig, NULL, (RefBox){ 0 });
}

static void
test_bad_polygons (void)
{
  static const char *const bad[] = { "<<1,2,3,4>>", "<<1,2,3,4,5,6,7>>", "<1,2,3,4,5,6>",
    "<<1,2,3,4,5,(double)nan>>", "<<1,2,3,4,5,(double)inf>>", "<<1,2,3,4,5,1e10>>",
    "<<1,2,3,4,5,six>>" };
  TestVideo video = test_video ("RGB", 32, 32);
  g_autoptr (TestImage) image = test_image_new (&video);

  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (TestRig) rig = test_rig_new ("gpurectfill");

    test_context ("%s", bad[i]);
    test_rig_set_input (rig, &video);
    test_set (test_rig_element (rig), "polygons=\"%s\"", bad[i]);
    test_rig_expect_error (rig, test_image_pack (image, TEST_PACK_DEFAULT), "polygons");
  }
}

#define CASE(name, function) \
  { \
    name, function, TEST_EACH_BACKEND \
  }

TEST_MAIN ({ "polygons", test_polygons }, CASE ("every-format", test_every_format),
    CASE ("blur-and-pixelate", test_blur_and_pixelate),
    CASE ("turned-objects", test_turned_objects), CASE ("masks-hide", test_masks_hide),
    CASE ("masks-over-the-edge", test_masks_over_the_edge),
    CASE ("masks-are-smoothed", test_masks_are_smoothed), CASE ("masks-tint", test_masks_tint),
    CASE ("masks-pixelate", test_masks_pixelate), CASE ("box-stands-in", test_box_stands_in),
    CASE ("margin-and-rectangle", test_margin_and_rectangle),
    CASE ("huge-and-empty", test_huge_and_empty), CASE ("bad-polygons", test_bad_polygons))
