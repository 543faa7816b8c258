/* The soak's chains with models, each of which all of its streams share.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include <string.h>

#define ONE_THREAD " provider-options=options,threads=1"

static void
write_inverter (const char *folder, int cell)
{
  g_autofree char *shape =
      g_strdup_printf ("N,3,%d,%d", PICTURE_HEIGHT (cell), PICTURE_WIDTH (cell));

  g_free (model_write (folder, "inverter.onnx", model_inverter (shape)));
}

const Chain chain_infer = {
  "infer",
  "gpunormalize ! gpuinfer model=FOLDER/inverter.onnx" ONE_THREAD " ! gpudenormalize ! " GREY,
  .small = TRUE,
  .needs_runtime = TRUE,
  .write_files = write_inverter,
  .fill = picture_fill,
  .check = picture_check_inverse,
};

/* The classifier calls a light white whose mean is over 0.8. */
static void
write_detector (const char *folder, int cell)
{
  g_autofree char *shape =
      g_strdup_printf ("N,3,%d,%d", PICTURE_HEIGHT (cell), PICTURE_WIDTH (cell));
  Onnx *onnx = model_begin ((ModelInput){ "N,3,8,8" });

  model_add_table (onnx, "logits", ONNX_FLOAT32, "N,2", (float[]){ 8, 0 }, (float[]){ 0, 10 });
  g_free (model_write (folder, "classifier/model.onnx", onnx));
  folder_set_text (folder, "classifier/labels.txt", "grey\nwhite\n");
  g_free (model_write (folder, "finder/model.onnx", model_finder ((ModelInput){ shape })));
}

static gboolean
put_light_out (const Lane *lane, guint number, int y, guint8 *row)
{
  if (y >= PICTURE_BAR_ROWS * lane->cell)
    memset (row, 0, PICTURE_WIDTH (lane->cell));
  return TRUE;
}

static void
check_detected (Lane *lane, GstBuffer *output, guint number)
{
  g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (output);
  guint64 track = 0;

  picture_check (lane, output, number, 1, put_light_out);
  g_assert_cmpuint (objects->len, ==, 1);
  assert_object (objects->pdata[0], "light", 0.9, picture_get_light (lane->cell, number), 0);
  gst_gpu_detection_get_track (objects->pdata[0], &track);
  g_assert_cmpuint (track, ==, number > 0);
  g_assert_cmpuint (gst_gpu_detection_get_n_attributes (objects->pdata[0]), ==, 1);
  g_assert_cmpstr (gst_gpu_detection_get_attribute (objects->pdata[0], 0, &(double){ 0 }), ==,
      picture_is_white (number) ? "white" : "grey");
}

/* With few sizes of batch, the runtime has met them all early. */
const Chain chain_detect = {
  "detect",
  "gpudetect model=FOLDER/finder batch-size=4" ONE_THREAD " ! gputrack ! "
  "gpuclassify model=FOLDER/classifier labels=FOLDER/classifier/labels.txt mean=<0> "
  "batch-size=4" ONE_THREAD " ! gpurectfill color=0xff000000",
  .small = TRUE,
  .needs_runtime = TRUE,
  .write_files = write_detector,
  .fill = picture_fill,
  .check = check_detected,
};
