/* Writes stand-ins for the models that the docs name, and the finder, into a folder, for scripts.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "models.h"

/* It finds a person in the middle of every picture. */
static void
write_detector (const char *folder)
{
  Onnx *onnx = model_begin ((ModelInput){ "N,3,H,W" });

  model_add_table (onnx, "logits", ONNX_FLOAT32, "N,1,3", (float[]){ 5, 0, 0 }, NULL);
  model_add_table (
      onnx, "pred_boxes", ONNX_FLOAT32, "N,1,4", (float[]){ 0.5F, 0.5F, 0.25F, 0.5F }, NULL);
  g_free (model_write (folder, "detr/model.onnx", onnx));
  g_free (model_write_text (folder, "detr/config.json",
      "{\"model_type\": \"detr\", \"id2label\": {\"0\": \"person\", \"1\": \"car\"}}"));
  g_free (model_write_text (folder, "detr/preprocessor_config.json",
      "{\"size\": {\"shortest_edge\": 48, \"longest_edge\": 96}}"));
}

static void
write_classifier (const char *folder)
{
  g_free (model_write (folder, "resnet/model.onnx", model_meter ((ModelInput){ "N,3,32,32" })));
  g_free (model_write_text (folder, "resnet/config.json",
      "{\"pretrained_cfg\": {\"mean\": [0, 0, 0], \"std\": [0.1, 0.1, 0.1]},"
      " \"label_names\": [\"red\", \"green\", \"blue\"]}"));
}

int
main (int argc, char **argv)
{
  g_assert_cmpint (argc, ==, 2);

  Onnx *depth = model_begin ((ModelInput){ 0 });
  onnx_nodes (depth, "depth = ReduceMean x axes=1 keepdims=0");
  onnx_output (depth, "depth", ONNX_FLOAT32, "N,64,64");
  g_free (model_write (argv[1], "depth.onnx", depth));
  g_free (model_write (argv[1], "finder.onnx", model_finder ((ModelInput){ 0 })));
  write_detector (argv[1]);
  write_classifier (argv[1]);
  return 0;
}
