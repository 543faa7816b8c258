/* Writes tiny ONNX models, so that no test needs one from elsewhere.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* ONNX's numbers. */
typedef enum
{
  ONNX_FLOAT32 = 1,
  ONNX_UINT8 = 2,
  ONNX_INT64 = 7,
  ONNX_FLOAT16 = 10,
} OnnxType;

/* Operators are those of set 17. Lists are separated by commas. */
typedef struct Onnx Onnx;

Onnx *onnx_new (void);
/* Frees it. */
void onnx_save (Onnx *onnx, const char *path);

/* A length that is no number is open: "N,3,64,64". */
void onnx_input (Onnx *onnx, const char *name, OnnxType type, const char *shape);
void onnx_output (Onnx *onnx, const char *name, OnnxType type, const char *shape);
void onnx_floats (Onnx *onnx, const char *name, const char *shape, const float *values);
void onnx_metadata (Onnx *onnx, const char *key, const char *value);

/* Adds "OUTPUT = Operator INPUTS attribute=1 ...", for each line. Attributes are whole numbers, or
 * lists of them if they are `axes` or `perm`. An input such as 0.5 is a float, and one such as
 * [1:2] a list of 64-bit integers. */
void onnx_nodes (Onnx *onnx, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The number of items in a shape, with open lengths as 1. */
gsize onnx_count (const char *shape);
