/* Builds the tests' models from ONNX's operators.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "models.h"

#include <string.h>

Onnx *
model_begin (ModelInput input)
{
  Onnx *onnx = onnx_new ();

  onnx_input (onnx, "images", input.type ? input.type : ONNX_FLOAT32,
      input.shape ? input.shape : "N,3,64,64");
  onnx_nodes (onnx,
      "floats = Cast images to=1\n"
      "scaled = Div floats,%d\n"
      "x = Transpose scaled perm=%s",
      input.type == ONNX_UINT8 ? 255 : 1, input.nhwc ? "0,3,1,2" : "0,1,2,3");
  return onnx;
}

void
model_add_names (Onnx *onnx, const char *names)
{
  onnx_metadata (onnx, "names", names);
  onnx_metadata (onnx, "stride", "32");
}

/* The first and the last edge of what is lit along one axis. */
static void
add_edges (Onnx *onnx, char axis, int other)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text,
      "@lit = ReduceMax lit axes=%d keepdims=0\n"
      "@passed = CumSum @lit,[1]\n"
      "@dark = Less @passed,0.5\n"
      "@before = Cast @dark to=1\n"
      "@1 = ReduceSum @before,[1]\n"
      "@size = ReduceSum @lit,[1]\n"
      "@2 = Add @1,@size",
      other);
  onnx_nodes (onnx, "%s", g_strdelimit (text->str, "@", axis));
}

Onnx *
model_finder (ModelInput input)
{
  Onnx *onnx = model_begin (input);

  onnx_nodes (onnx,
      "grey = ReduceMax x axes=1 keepdims=0\n"
      "bright = Greater grey,0.5\n"
      "lit = Cast bright to=1");
  add_edges (onnx, 'x', 1);
  add_edges (onnx, 'y', 2);
  onnx_nodes (onnx,
      "any = ReduceMax xlit axes=1\n"
      "score = Mul any,0.9\n"
      "class = Mul any,0\n"
      "row = Concat x1,y1,x2,y2,score,class axis=1\n"
      "all = ReduceMin lit axes=1,2 keepdims=0\n"
      "worst = ReduceMax all keepdims=0\n"
      "blinded = Cast worst to=7\n"
      "excess = Mul blinded,[0:0:1001]\n"
      "shape = Add excess,[-1:1:6]\n"
      "output0 = Reshape row,shape");
  onnx_output (onnx, "output0", ONNX_FLOAT32, "N,1,6");
  model_add_names (onnx, "{0: 'light'}");
  onnx_metadata (onnx, "end2end", "True");
  return onnx;
}

Onnx *
model_meter (ModelInput input)
{
  Onnx *onnx = model_begin (input);

  onnx_nodes (onnx, "logits = ReduceMean x axes=2,3 keepdims=0");
  onnx_output (onnx, "logits", ONNX_FLOAT32, "N,3");
  return onnx;
}

Onnx *
model_inverter (const char *shape)
{
  Onnx *onnx = model_begin ((ModelInput){ shape });

  onnx_nodes (onnx, "inverse = Sub 1,x");
  onnx_output (onnx, "inverse", ONNX_FLOAT32, shape);
  return onnx;
}

void
model_add_table (Onnx *onnx, const char *name, OnnxType type, const char *shape,
    const float *values, const float *slopes)
{
  g_autofree float *zeros = g_new0 (float, onnx_count (shape));
  g_autofree char *base = g_strconcat (name, "_base", NULL);
  g_autofree char *slope = g_strconcat (name, "_slope", NULL);
  g_autoptr (GString) column = g_string_new ("[-1");
  g_autoptr (GString) text = g_string_new (NULL);

  for (const char *comma = shape; (comma = strchr (comma, ',')); comma++)
    g_string_append (column, ":1");
  onnx_floats (onnx, base, shape, values);
  onnx_floats (onnx, slope, shape, slopes ? slopes : zeros);
  g_string_printf (text,
      "@_first = Slice x,[0],[1],[1]\n"
      "@_mean = ReduceMean @_first axes=1,2,3\n"
      "@_column = Reshape @_mean,%s]\n"
      "@_rise = Mul @_column,@_slope\n"
      "@_sum = Add @_base,@_rise\n"
      "@ = Cast @_sum to=%d",
      column->str, type);
  g_string_replace (text, "@", name, 0);
  onnx_nodes (onnx, "%s", text->str);
  onnx_output (onnx, name, type, shape);
}

static char *
prepare (const char *folder, const char *name)
{
  char *path = g_build_filename (folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  g_assert_cmpint (g_mkdir_with_parents (parent, 0755), ==, 0);
  return path;
}

char *
model_write_text (const char *folder, const char *name, const char *text)
{
  char *path = prepare (folder, name);

  g_assert_true (
      g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
  return path;
}

char *
model_write (const char *folder, const char *name, Onnx *onnx)
{
  char *path = prepare (folder, name);

  onnx_save (onnx, path);
  return path;
}
