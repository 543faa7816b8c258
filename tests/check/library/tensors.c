/* Tensors of any rank, and their caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gst/gpu/gpu.h>
#include <string.h>

#include "support/runner.h"

static GstCaps *
caps_of (const char *types, const char *dimensions)
{
  return gst_caps_new_simple ("other/tensors", "format", G_TYPE_STRING, "static", "num_tensors",
      G_TYPE_INT, 1, "types", G_TYPE_STRING, types, "dimensions", G_TYPE_STRING, dimensions, NULL);
}

static void
assert_written (const GstGpuTensorInfo *infos, guint count, const GstCaps *expected)
{
  g_autoptr (GstCaps) caps = gst_gpu_caps_new_for_tensors (infos, count);

  test_assert (gst_caps_is_strictly_equal (caps, expected), "wrote %s", gst_caps_to_string (caps));
}

static void
test_types_and_ranks (void)
{
  static const char *const kinds[] = { [GST_GPU_NUMBER_KIND_INT] = "int",
    [GST_GPU_NUMBER_KIND_UINT] = "uint",
    [GST_GPU_NUMBER_KIND_FLOAT] = "float" };

  for (guint kind = 0; kind < G_N_ELEMENTS (kinds); kind++) {
    for (guint bits = 8; bits <= 64; bits *= 2) {
      g_autofree char *type = g_strdup_printf ("%s%u", kinds[kind], bits);
      g_autoptr (GString) dimensions = g_string_new (NULL);
      gint64 shape[16];
      gsize size = bits / 8;

      for (guint rank = 1; rank <= G_N_ELEMENTS (shape); rank++) {
        gint64 *outermost = &shape[G_N_ELEMENTS (shape) - rank];
        GstGpuTensorInfo made, read;

        size *= *outermost = test_random_int (1, 3);
        g_string_append_printf (dimensions, "%s%d", rank > 1 ? ":" : "", (int) *outermost);
        test_context ("%s %s", type, dimensions->str);
        g_autoptr (GstCaps) caps = caps_of (type, dimensions->str);
        g_assert_true (gst_gpu_tensor_info_from_caps (&read, caps, 0, NULL));
        g_assert_true (read.kind == kind && read.bits == bits && read.size == size);
        g_assert_cmpmem (read.shape, read.rank * sizeof *shape, outermost, rank * sizeof *shape);
        g_assert_true (gst_gpu_tensor_info_init (&made, kind, bits, outermost, rank, NULL));
        assert_written (&made, 1, caps);
      }
    }
  }
}

static void
test_several (void)
{
  g_autoptr (GstCaps) caps = caps_of ("float32,int64", "4:100:1,100");
  g_autoptr (GstCaps) dotted = caps_of ("float32. int64", "4:100:1. 100");
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw, dimensions=(string)1");
  GstGpuTensorInfo infos[2];
  GstGpuImageInfo image;

  gst_caps_set_simple (caps, "num_tensors", G_TYPE_INT, 2, NULL);
  for (int spelling = 0; spelling < 2; spelling++) {
    const GstCaps *given = spelling ? dotted : caps;

    g_assert_cmpuint (gst_gpu_caps_get_n_tensors (given), ==, 2);
    for (guint i = 0; i < 2; i++)
      g_assert_true (gst_gpu_tensor_info_from_caps (&infos[i], given, i, NULL));
    g_assert_true (infos[0].size == 1600 && infos[1].size == 800);
    assert_written (infos, 2, caps);
  }
  g_assert_false (gst_gpu_tensor_info_from_caps (infos, caps, 2, NULL));
  g_assert_false (gst_gpu_image_info_from_caps (&image, caps, NULL));
  g_assert_cmpuint (gst_gpu_caps_get_n_tensors (video), ==, 0);
}

static void
test_pictures (void)
{
  static const struct
  {
    GstGpuLayout layout;
    GstGpuChannels channels;
    GstGpuDataType type;
    const char *name, *dimensions;
  } cases[] = {
    { GST_GPU_LAYOUT_NCHW, GST_GPU_CHANNELS_RGB, GST_GPU_DATA_TYPE_FLOAT32, "float32", "7:5:3:2" },
    { GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_BGR, GST_GPU_DATA_TYPE_FLOAT16, "float16", "3:7:5:2" },
    { GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_RGBA, GST_GPU_DATA_TYPE_UINT8, "uint8", "4:7:5:2" },
    { GST_GPU_LAYOUT_NCHW, GST_GPU_CHANNELS_GRAY, GST_GPU_DATA_TYPE_INT8, "int8", "7:5:1:2" },
  };
  GstGpuTensorInfo tensor;
  GstGpuImageInfo image;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) caps = caps_of (cases[i].name, cases[i].dimensions);

    g_assert_cmpstr (gst_gpu_data_type_to_string (cases[i].type), ==, cases[i].name);
    g_assert_true (gst_gpu_tensor_info_init_pictures (
        &tensor, cases[i].layout, cases[i].channels, cases[i].type, 7, 5, 2, NULL));
    assert_written (&tensor, 1, caps);
    g_assert_true (gst_gpu_image_info_from_tensor_caps (
        &image, caps, cases[i].layout, cases[i].channels, NULL));
    g_assert_true (image.width == 7 && image.height == 5 && image.batch == 2);
    g_assert_cmpint (gst_gpu_format_get_data_type (image.format), ==, cases[i].type);
    g_assert_cmpuint (tensor.size, ==, 2 * image.size);
  }

  /* Outer dimensions of 1 may be left out, or added. */
  for (int padded = 0; padded < 2; padded++) {
    g_autoptr (GstCaps) caps = caps_of ("uint8", padded ? "7:5:1:1:1:1" : "7:5");

    g_assert_true (gst_gpu_image_info_from_caps (&image, caps, NULL));
    g_assert_true (image.width == 7 && image.height == 5 && image.batch == 1 && image.size == 35);
  }
}

static void
assert_refused (gboolean result, GError **error, const char *words)
{
  g_assert_false (result);
  g_assert_error (*error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID);
  test_assert (strstr ((*error)->message, words), "\"%s\" lacks \"%s\"", (*error)->message, words);
  g_clear_error (error);
}

static void
test_refusals (void)
{
  static const char *const cases[][3] = {
    { "complex64", "4", "complex64" },
    { "", "4", "type and dimensions" },
    { "int8", "", "type and dimensions" },
    { "int8,int8", "4", "type and dimensions" },
    { "int8,int8", ",4", "unusable" },
    { "int8", "4:0", "4:0" },
    { "int8", "4::2", "4::2" },
    { "int8", "2147483648", "2147483648" },
    { "int64", "2147483647:2147483647", "unusable" },
    { "int8", "1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1", "unusable" },
  };
  static const gint64 shape[17] = { 2, -1 };
  const GstGpuNumberKind kind = GST_GPU_NUMBER_KIND_FLOAT;
  g_autoptr (GstCaps) any = gst_caps_new_any ();
  GstGpuTensorInfo info;
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) caps = caps_of (cases[i][0], cases[i][1]);

    test_context ("%s %s", cases[i][0], cases[i][1]);
    assert_refused (gst_gpu_tensor_info_from_caps (&info, caps, 0, &error), &error, cases[i][2]);
  }
  assert_refused (gst_gpu_tensor_info_from_caps (&info, any, 0, &error), &error, "fixed");
  assert_refused (gst_gpu_tensor_info_init (&info, kind, 24, shape, 1, &error), &error, "24 bits");
  assert_refused (gst_gpu_tensor_info_init (&info, kind, 32, shape, 0, &error), &error, "rank");
  assert_refused (gst_gpu_tensor_info_init (&info, kind, 32, shape, 17, &error), &error, "rank");
  assert_refused (gst_gpu_tensor_info_init (&info, kind, 32, shape, 2, &error), &error, "-1");
}

TEST_MAIN ({ "types-and-ranks", test_types_and_ranks, TEST_ONCE },
    { "several", test_several, TEST_ONCE }, { "pictures", test_pictures, TEST_ONCE },
    { "refusals", test_refusals, TEST_ONCE })
