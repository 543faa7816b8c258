/* Models whose answers are known.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "onnx.h"

/* A model's input. Zeros stand for "N,3,64,64" in float32. */
typedef struct
{
  const char *shape;
  OnnxType type;
  gboolean nhwc;
} ModelInput;

/* Has that input, and `x`: the same as planar floats, with bytes scaled to 0 to 1. */
Onnx *model_begin (ModelInput input);

/* An end-to-end YOLO that finds the one rectangle that is brighter than half, as `light` with a
 * confidence of 0.9. It fails on a batch with a picture that is bright all over. */
Onnx *model_finder (ModelInput input);

/* A classifier whose `logits` are the means of its three channels. */
Onnx *model_meter (ModelInput input);

/* Its output is 1 minus its input, of that shape. */
Onnx *model_inverter (const char *shape);

/* Adds an output that for each picture is @values, plus @slopes (which may be NULL) times the mean
 * of its first channel. @shape starts with "N". */
void model_add_table (Onnx *onnx, const char *name, OnnxType type, const char *shape,
    const float *values, const float *slopes);

/* The entries by which Ultralytics' models are known. */
void model_add_names (Onnx *onnx, const char *names);

/* Writes a file below @folder, with the folders on the way, and returns its path. */
char *model_write_text (const char *folder, const char *name, const char *text);
char *model_write (const char *folder, const char *name, Onnx *onnx);
