/* Each layout of a detector's outputs, from models that give fixed tables.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#include <math.h>

/* A picture of 128x128 has these cells at strides of 8, 16 and 32. The frame, of 256x128, is halved
 * and lies 32 rows down in a letterbox: a frame's point is (2x, 2y - 64). */
#define INPUT ((ModelInput){ "N,3,128,128" })
#define CELLS 336
#define NAMES "{0: 'cat', 1: \"o'possum\", 2: 'dog'}"
#define MOST_COLUMNS 16

typedef struct
{
  int n_rows;
  int n_columns;
  gboolean transposed;
  float values[3 * CELLS * MOST_COLUMNS];
} Table;

static Table *
table_new (int n_rows, int n_columns, gboolean transposed)
{
  Table *table = g_new0 (Table, 1);

  table->n_rows = n_rows;
  table->n_columns = n_columns;
  table->transposed = transposed;
  return table;
}

static void
set_row (Table *table, int row, const float *values)
{
  for (int c = 0; c < table->n_columns; c++)
    table->values[table->transposed ? c * table->n_rows + row : row * table->n_columns + c] =
        values[c];
}

#define ROW(table, row, ...) set_row (table, row, (const float[MOST_COLUMNS]){ __VA_ARGS__ })

/* Frees the tables. @slopes may be NULL. */
static Onnx *
add_table (Onnx *onnx, const char *name, OnnxType type, Table *table, Table *slopes)
{
  g_autofree char *shape =
      g_strdup_printf ("N,%d,%d", table->transposed ? table->n_columns : table->n_rows,
          table->transposed ? table->n_rows : table->n_columns);

  model_add_table (onnx, name, type, shape, table->values, slopes ? slopes->values : NULL);
  g_free (table);
  g_free (slopes);
  return onnx;
}

static Onnx *
yolo_new (Table *table, const char *key, const char *value)
{
  Onnx *onnx = add_table (model_begin (INPUT), "output0", ONNX_FLOAT32, table, NULL);

  model_add_names (onnx, NAMES);
  if (key)
    onnx_metadata (onnx, key, value);
  return onnx;
}

/* The frame is 200,100,50 all over. */
static GPtrArray *
find_in (TestRig *rig, guint expected)
{
  TestVideo video = test_video ("RGB", 256, 128);
  g_autoptr (TestImage) image = test_image_new_flat (&video, 200, 100, 50);
  GPtrArray *objects = rig_find (rig, image);

  g_assert_cmpuint (objects->len, ==, expected);
  return objects;
}

static GPtrArray *
find (const Folder *folder, Onnx *onnx, const char *properties, guint expected)
{
  if (onnx)
    folder_set_model (folder, onnx);
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s %s", folder, properties);

  /* On a device, the first run of a shape takes another way than the later ones. */
  g_ptr_array_unref (find_in (rig, expected));
  return find_in (rig, expected);
}

#define ASSERT_BOX(objects, index, label, confidence, ...) \
  assert_object ((objects)->pdata[index], label, confidence, (GstVideoRectangle){ __VA_ARGS__ }, 0)

static void
test_v8 (void)
{
  REQUIRE_FOLDER (folder);

  for (int round = 0; round < 3; round++) {
    Table *table = table_new (CELLS, 7, round < 2);

    ROW (table, 3, 40, 60, 20, 10, 0.1F, 0.75F, 0.6F);
    /* The same object less surely; another class at that place; one beside it; one too unsure. */
    ROW (table, 70, 41, 60, 20, 10, 0, 0.625F, 0);
    ROW (table, 71, 40, 60, 20, 10, 0, 0, 0.5F);
    ROW (table, 200, 50, 60, 20, 10, 0, 0.5625F, 0);
    ROW (table, 201, 90, 60, 20, 10, 0.499F, 0, 0);
    /* One over the frame's corner, and one wholly in the border. */
    ROW (table, CELLS - 1, 120, 90, 40, 40, 0.875F, 0, 0);
    ROW (table, 0, 60, 10, 20, 20, 1, 0, 0);

    Onnx *onnx = add_table (
        model_begin (INPUT), "output0", round == 1 ? ONNX_FLOAT16 : ONNX_FLOAT32, table, NULL);
    model_add_names (onnx, NAMES);
    g_autoptr (GPtrArray) objects = find (folder, onnx, "", 4);
    ASSERT_BOX (objects, 0, "cat", 0.875, 200, 76, 56, 52);
    ASSERT_BOX (objects, 1, "o'possum", 0.75, 60, 46, 40, 20);
    ASSERT_BOX (objects, 2, "o'possum", 0.5625, 80, 46, 40, 20);
    ASSERT_BOX (objects, 3, "dog", 0.5, 60, 46, 40, 20);
  }
  g_ptr_array_unref (find (folder, NULL, "iou-threshold=0.3", 3));
  g_ptr_array_unref (find (folder, NULL, "iou-threshold=0.95 threshold=0.4", 6));
  g_autoptr (GPtrArray) best = find (folder, NULL, "max-objects=1", 1);
  ASSERT_BOX (best, 0, "cat", 0.875, 200, 76, 56, 52);
}

/* More rows pass than the first copy brings. */
static void
test_crowd (void)
{
  REQUIRE_FOLDER (folder);
  Table *table = table_new (CELLS, 7, TRUE);

  for (int i = 0; i < CELLS; i++) {
    int x = 3 + i % 21 * 6, y = 34 + i / 21 * 4;

    ROW (table, i, (float) x, (float) y, 4, 2, 0, 0, 0.6F + (float) i / 1000);
  }
  g_autoptr (GPtrArray) objects = find (folder, yolo_new (table, NULL, NULL), "", 300);
  for (int k = 0, i = CELLS - 1; k < 300; k++, i--)
    ASSERT_BOX (objects, k, "dog", 0.6 + i / 1000.0, 2 + i % 21 * 12, 2 + i / 21 * 8, 8, 4);

  static const guint limits[][3] = { { 300, 300, 1 }, { 400, CELLS, 0 }, { 10, 10, 0 } };
  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++) {
    g_autoptr (TestRig) rig =
        test_rig_new ("gpudetect model=%s max-objects=%u", folder, limits[i][0]);

    g_ptr_array_unref (find_in (rig, limits[i][1]));
    g_ptr_array_unref (find_in (rig, limits[i][1]));
    g_assert_cmpuint (test_count_warnings (rig->bin, "max-objects"), ==, limits[i][2]);
  }
}

/* The score is the mean of red over the letterbox. */
static void
test_v5 (void)
{
  REQUIRE_FOLDER (folder);
  Table *table = table_new (3 * CELLS, 8, FALSE), *slopes = table_new (3 * CELLS, 8, FALSE);

  ROW (table, 1000, 40, 60, 20, 10, 0.9F, 0, 0, 0);
  ROW (slopes, 1000, 0, 0, 0, 0, 0, 0, 0, 1);
  ROW (table, 5, 90, 60, 20, 10, 0.7F, 0.7F, 0, 0);
  ROW (table, 6, 90, 60, 20, 10, 0.3F, 1, 0, 0);
  Onnx *onnx = add_table (model_begin (INPUT), "output0", ONNX_FLOAT32, table, slopes);
  model_add_names (onnx, "['cat', 'fox', 'dog']");
  g_autoptr (GPtrArray) objects = find (folder, onnx, "", 1);
  ASSERT_BOX (objects, 0, "dog", 0.9 * (200 + 114) / 2 / 255, 60, 46, 40, 20);
}

/* It takes blue first, from 0 to 255, in the letterbox's top: a frame's point is (2x, 2y). */
static void
test_yolox (void)
{
  REQUIRE_FOLDER (folder);
  g_autofree char *labels = model_write_text (folder, "labels.txt", "cat\ndog\n");
  g_autofree char *properties = g_strconcat ("labels=", labels, NULL);
  Table *table = table_new (CELLS, 7, FALSE), *slopes = table_new (CELLS, 7, FALSE);

  ROW (table, 2 * 16 + 5, 0.5F, 0.25F, 0, 0, 1, 0, 0);
  ROW (slopes, 2 * 16 + 5, 0, 0, 0, 0, 0, 0.01F, 0);
  ROW (table, 256 + 64 + 4 + 2, 0.25F, -0.25F, 0, 0, 0.8F, 0, 0.75F);
  g_autoptr (GPtrArray) objects = find (folder,
      add_table (model_begin (INPUT), "output", ONNX_FLOAT32, table, slopes), properties, 2);
  ASSERT_BOX (objects, 0, "cat", (50 + 114) / 200.0, 80, 28, 16, 16);
  ASSERT_BOX (objects, 1, "dog", 0.6, 112, 16, 64, 64);

  table = table_new (CELLS, 7, FALSE);
  ROW (table, 15, 120, 8, 8, 8, 1, 0, 1);
  folder_set_model (folder, add_table (model_begin (INPUT), "output", ONNX_FLOAT32, table, NULL));
  assert_refused ("YOLOv6|set decoder", "gpudetect model=%s %s", folder, properties);
  g_autofree char *chosen = g_strconcat (properties, " decoder=yolox", NULL);
  g_autoptr (GPtrArray) decoded = find (folder, NULL, chosen, 1);
  ASSERT_BOX (decoded, 0, "dog", 1, 232, 8, 16, 16);
}

static void
test_end_to_end (void)
{
  REQUIRE_FOLDER (folder);
  Table *table = table_new (300, 6, FALSE);

  ROW (table, 0, 30, 55, 50, 65, 0.75F, 2);
  ROW (table, 1, 31, 55, 51, 65, 0.7F, 2);
  g_autoptr (GPtrArray) objects = find (folder, yolo_new (table, NULL, NULL), "threshold=0.7", 2);
  ASSERT_BOX (objects, 0, "dog", 0.75, 60, 46, 40, 20);
  ASSERT_BOX (objects, 1, "dog", 0.7, 62, 46, 40, 20);
  /* The rows that pad it are no objects. */
  g_ptr_array_unref (find (folder, NULL, "threshold=0", 2));
}

/* A model with its own suppression has as many rows as it finds. */
static void
test_rows_that_vary (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("GRAY8", 128, 128);
  Onnx *onnx = model_begin ((ModelInput){ "1,3,128,128" });

  onnx_floats (onnx, "rows", "1,2,6", (float[]){ 0, 0, 8, 8, 1, 0, 9, 9, 20, 20, 1, 2 });
  onnx_nodes (onnx,
      "top = ReduceMax x keepdims=0\n"
      "share = Mul top,2.5\n"
      "count = Cast share to=7\n"
      "end = Add count,[0]\n"
      "output0 = Slice rows,[0],end,[1]");
  onnx_output (onnx, "output0", ONNX_FLOAT32, "1,K,6");
  model_add_names (onnx, NAMES);
  onnx_metadata (onnx, "args", "{'nms': True}");
  folder_set_model (folder, onnx);

  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
  for (guint i = 0; i < 7; i++) {
    g_autoptr (TestImage) image = test_image_new_flat (&video, i % 3 * 127, 0, 0);
    g_autoptr (GPtrArray) objects = rig_find (rig, image);

    g_assert_cmpuint (objects->len, ==, i % 3);
  }
}

static void
test_pose (void)
{
  REQUIRE_FOLDER (folder);
  static const float expected[] = { 70, 50, 0.25F, 90, 60, 1, 0, 0, 0 };
  Table *table = table_new (CELLS, 16, TRUE);
  guint count;

  ROW (table, 9, 40, 60, 20, 10, 0.75F, 0, 0, 35, 57, 0.25F, 45, 62, 1, NAN, 3, 1);
  g_autoptr (GPtrArray) objects = find (folder, yolo_new (table, "kpt_shape", "[3, 3]"), "", 1);
  const float *points = gst_gpu_detection_get_keypoints (objects->pdata[0], &count);
  g_assert_cmpmem (points, count * sizeof *points, expected, sizeof expected);
}

static void
test_oriented (void)
{
  REQUIRE_FOLDER (folder);
  Table *table = table_new (CELLS, 8, TRUE);

  /* The second lies on the first, and the third crosses it. */
  ROW (table, 1, 64, 64, 40, 6, 0.9F, 0, 0, 0.5F);
  ROW (table, 2, 65, 64, 40, 6, 0.8F, 0, 0, 0.55F);
  ROW (table, 3, 64, 64, 40, 6, 0.7F, 0, 0, -0.9F);
  g_autoptr (GPtrArray) objects = find (folder, yolo_new (table, "task", "obb"), "", 2);
  ASSERT_BOX (objects, 0, "cat", 0.9, 88, 58, 80, 12);
  g_assert_cmpfloat_with_epsilon (gst_gpu_detection_get_angle (objects->pdata[0]), 0.5, 1e-6);
  g_assert_cmpfloat_with_epsilon (gst_gpu_detection_get_angle (objects->pdata[1]), -0.9, 1e-6);

  g_autoptr (GPtrArray) mirrored = find (folder, NULL, "video-direction=vert", 2);
  g_assert_cmpfloat_with_epsilon (gst_gpu_detection_get_angle (mirrored->pdata[0]), -0.5, 1e-6);
}

/* The prototypes are the picture's x, its y, and 1, so a mask is one side of a line. */
static void
test_masks (void)
{
  REQUIRE_FOLDER (folder);
  Table *table = table_new (CELLS, 10, TRUE);
  float prototypes[3][32][32];

  for (int y = 0; y < 32; y++) {
    for (int x = 0; x < 32; x++) {
      prototypes[0][y][x] = (float) (4 * x + 2);
      prototypes[1][y][x] = (float) (4 * y + 2);
      prototypes[2][y][x] = 1;
    }
  }
  ROW (table, 1, 60, 64, 40, 30, 0.9F, 0, 0, 1, -2, 70.25F);
  ROW (table, 2, 100, 64, 10, 10, 0, 0, 0.8F, 0, 0, -1);
  Onnx *onnx = yolo_new (table, "task", "segment");
  model_add_table (onnx, "output1", ONNX_FLOAT32, "N,3,32,32", &prototypes[0][0][0], NULL);
  folder_set_model (folder, onnx);

  for (int flipped = 0; flipped < 2; flipped++) {
    g_autoptr (GPtrArray) objects = find (folder, NULL, flipped ? "video-direction=horiz" : "", 2);
    int width, height;

    ASSERT_BOX (objects, 0, "cat", 0.9, flipped ? 96 : 80, 34, 80, 60);
    g_assert_null (gst_gpu_detection_get_mask (objects->pdata[1], &width, &height));

    const guint8 *cells =
        g_bytes_get_data (gst_gpu_detection_get_mask (objects->pdata[0], &width, &height), NULL);
    g_assert_true (width == 40 && height == 30);
    for (int i = 0; i < width * height; i++) {
      int row = i / width;
      double x = flipped ? 79.5 - i % width : 40.5 + i % width, y = 49.5 + row;

      g_assert_cmpint (cells[i] != 0, ==, x - 2 * y + 70.25 > 0);
    }
  }
}

static Onnx *
detr_new (ModelInput input, int n_scores)
{
  Table *logits = table_new (100, n_scores, FALSE), *boxes = table_new (100, 4, FALSE);

  for (int row = 0; row < 100; row++)
    ROW (logits, row, -9, -9, 9);
  ROW (logits, 7, 1, 3, 2);
  ROW (boxes, 7, 0.5F, 0.25F, 0.25F, 0.125F);
  ROW (logits, 99, 0.5F, -1, 1);
  ROW (boxes, 99, 0.25F, 0.5F, 0.125F, 0.25F);
  Onnx *onnx = add_table (model_begin (input), "pred_boxes", ONNX_FLOAT16, boxes, NULL);
  return add_table (onnx, "logits", ONNX_FLOAT32, logits, NULL);
}

static void
describe_detr (const Folder *folder, const char *type)
{
  g_autofree char *config = g_strdup_printf (
      "{\"model_type\": \"%s\", \"id2label\": {\"1\": \"dog\", \"0\": \"cat\"}}", type);

  folder_set_text (folder, "config.json", config);
  folder_set_text (folder, "preprocessor_config.json", "{\"size\": 60, \"max_size\": 100}");
}

static void
test_detr (void)
{
  REQUIRE_FOLDER (folder);
  Onnx *onnx = detr_new ((ModelInput){ "N,3,H,W" }, 3);

  describe_detr (folder, "detr");
  g_autoptr (GPtrArray) objects = find (folder, onnx, "threshold=0.3", 2);
  ASSERT_BOX (objects, 0, "dog", exp (3) / (exp (1) + exp (3) + exp (2)), 96, 24, 64, 16);
  ASSERT_BOX (objects, 1, "cat", exp (0.5) / (exp (0.5) + exp (-1) + exp (1)), 48, 48, 32, 32);

  describe_detr (folder, "rt_detr");
  g_autoptr (GPtrArray) each = find (folder, detr_new (INPUT, 2), "", 3);
  ASSERT_BOX (each, 0, "dog", 1 / (1 + exp (-3)), 96, 24, 64, 16);
  ASSERT_BOX (each, 1, "cat", 1 / (1 + exp (-1)), 96, 24, 64, 16);
  ASSERT_BOX (each, 2, "cat", 1 / (1 + exp (-0.5)), 48, 48, 32, 32);
}

/* The score tells the sum of the mask, which is the number of pixels if it is all ones. */
static void
test_size_and_mask_of_detr (void)
{
  REQUIRE_FOLDER (folder);
  Onnx *onnx = model_begin ((ModelInput){ "N,3,H,W" });

  onnx_input (onnx, "pixel_mask", ONNX_INT64, "N,H,W");
  onnx_floats (onnx, "first", "1,1,2", (float[]){ 1e-4F, -1 });
  onnx_nodes (onnx,
      "ones = Cast pixel_mask to=1\n"
      "area = ReduceSum ones,[1:2]\n"
      "logits = Mul area,first");
  onnx_output (onnx, "logits", ONNX_FLOAT32, "N,1,2");
  model_add_table (onnx, "pred_boxes", ONNX_FLOAT32, "N,1,4", (float[]){ 0.5F, 0.5F, 1, 1 }, NULL);
  describe_detr (folder, "rt_detr");

  g_autoptr (GPtrArray) longest = find (folder, onnx, "", 1);
  ASSERT_BOX (longest, 0, "cat", 1 / (1 + exp (-100 * 50e-4)), 0, 0, 256, 128);
  g_autoptr (GPtrArray) shortest = find (folder, NULL, "crop=<0,0,128,96>", 1);
  ASSERT_BOX (shortest, 0, "cat", 1 / (1 + exp (-80 * 60e-4)), 0, 0, 128, 96);
  g_autoptr (GPtrArray) chosen = find (folder, NULL, "width=40 height=30", 1);
  ASSERT_BOX (chosen, 0, "cat", 1 / (1 + exp (-40 * 30e-4)), 0, 0, 256, 128);
}

static void
test_rounding_of_detr (void)
{
  REQUIRE_FOLDER (folder);
  TestVideo video = test_video ("RGB", 6, 6);
  g_autoptr (TestImage) image = test_image_new (&video);
  Onnx *onnx = model_begin ((ModelInput){ "N,3,2,2" });

  /* Threes in a row average to 2/3 in two rows of three, and to 0 in the third. */
  for (int at = 0; at < 6 * 6; at++)
    image->planes[0].data[at] = at % 3 == 0 && at / 6 % 3 < 2 ? 2 : 0;
  model_add_table (onnx, "logits", ONNX_FLOAT32, "N,1,2", (float[]){ 0, -9 }, (float[]){ 255, 0 });
  model_add_table (onnx, "pred_boxes", ONNX_FLOAT32, "N,1,4", (float[]){ 0.5F, 0.5F, 1, 1 }, NULL);
  folder_set_model (folder, onnx);
  describe_detr (folder, "rt_detr");

  /* The mean is 4/9. Rounded along the rows first it is 2/3, and then 1. Turned, it is 1/3, and 0.
   */
  g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s method=area threshold=0.4", folder);
  g_autoptr (GPtrArray) upright = rig_find (rig, image);
  ASSERT_BOX (upright, 0, "cat", 1 / (1 + exp (-1)), 0, 0, 6, 6);
  test_set (test_rig_element (rig), "video-direction=90r");
  g_autoptr (GPtrArray) turned = rig_find (rig, image);
  ASSERT_BOX (turned, 0, "cat", 0.5, 0, 0, 6, 6);
}

static void
test_ultralytics_detr (void)
{
  REQUIRE_FOLDER (folder);

  for (int n_columns = 6; n_columns <= 7; n_columns++) {
    Table *table = table_new (300, n_columns, FALSE);

    ROW (table, 4, 0.5F, 0.25F, 0.25F, 0.125F, 0.75F, 0, 0.25F);
    g_autoptr (GPtrArray) objects = find (folder, yolo_new (table, "head", "RTDETRDecoder"), "", 1);
    ASSERT_BOX (objects, 0, "cat", 0.75, 96, 24, 64, 16);
  }
}

static void
test_nan_makes_no_object (void)
{
  REQUIRE_FOLDER (folder);
  static const float rows[][7] = { { NAN, 60, 20, 10, 1 }, { 40, 60, INFINITY, 10, 1 },
    { 40, 60, 20, 10, NAN, NAN, NAN }, { 40, 60, 20, 10, INFINITY } };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    Table *table = table_new (CELLS, 7, TRUE);

    set_row (table, 100, rows[i]);
    ROW (table, 101, 90, 60, 20, 10, 0, 0, 1);
    folder_set_model (folder, yolo_new (table, NULL, NULL));
    g_autoptr (TestRig) rig = test_rig_new ("gpudetect model=%s", folder);
    g_ptr_array_unref (find_in (rig, 1));
    g_autoptr (GPtrArray) objects = find_in (rig, 1);
    ASSERT_BOX (objects, 0, "dog", 1, 160, 46, 40, 20);
    g_assert_cmpuint (test_count_warnings (rig->bin, "gave NaN"), ==, 1);
  }
}

TEST_MAIN ({ "v8", test_v8 }, { "crowd", test_crowd, TEST_EACH_BACKEND },
    { "v5", test_v5, TEST_EACH_BACKEND }, { "yolox", test_yolox, TEST_EACH_BACKEND },
    { "end-to-end", test_end_to_end, TEST_EACH_BACKEND },
    { "rows-that-vary", test_rows_that_vary, TEST_EACH_BACKEND },
    { "pose", test_pose, TEST_EACH_BACKEND }, { "oriented", test_oriented, TEST_EACH_BACKEND },
    { "masks", test_masks }, { "detr", test_detr, TEST_EACH_BACKEND },
    { "size-and-mask-of-detr", test_size_and_mask_of_detr, TEST_EACH_BACKEND },
    { "rounding-of-detr", test_rounding_of_detr, TEST_EACH_BACKEND },
    { "ultralytics-detr", test_ultralytics_detr, TEST_EACH_BACKEND },
    { "nan-makes-no-object", test_nan_makes_no_object, TEST_EACH_BACKEND })
