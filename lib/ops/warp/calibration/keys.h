/* What a key of a calibration file stands for.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "values.h"

typedef enum
{
  GST_GPU_ROLE_NONE,
  GST_GPU_ROLE_CAMERA_MATRIX,
  GST_GPU_ROLE_DISTORTION,
  /* In the order of a lens's camera matrix. */
  GST_GPU_ROLE_FX,
  GST_GPU_ROLE_FY,
  GST_GPU_ROLE_CX,
  GST_GPU_ROLE_CY,
  /* In the order of the pinhole model. */
  GST_GPU_ROLE_K1,
  GST_GPU_ROLE_K2,
  GST_GPU_ROLE_P1,
  GST_GPU_ROLE_P2,
  GST_GPU_ROLE_K3,
  GST_GPU_ROLE_K4,
  GST_GPU_ROLE_K5,
  GST_GPU_ROLE_K6,
  GST_GPU_ROLE_MODEL,
  /* May be the make of the camera, or only its projection. */
  GST_GPU_ROLE_VAGUE_MODEL,
  GST_GPU_ROLE_IMAGE_WIDTH,
  GST_GPU_ROLE_IMAGE_HEIGHT,
  GST_GPU_ROLE_IMAGE_SIZE,
  /* May be a chessboard's. */
  GST_GPU_ROLE_WIDTH,
  GST_GPU_ROLE_HEIGHT,
  GST_GPU_ROLE_RECTIFICATION,
  GST_GPU_ROLE_PROJECTION,
  /* A bare R or P may also be a pose, as a translation beside it shows. */
  GST_GPU_ROLE_BARE_R,
  GST_GPU_ROLE_BARE_P,
  GST_GPU_ROLE_TRANSLATION,
  GST_GPU_ROLE_WINDOW,
  GST_GPU_ROLE_BINNING_X,
  GST_GPU_ROLE_BINNING_Y,
  GST_GPU_ROLE_NAME,
  /* Would change the picture, and no lens can hold it. */
  GST_GPU_ROLE_UNSUPPORTED,
} GstGpuRole;

typedef struct
{
  GstGpuRole role;
  /* Whether it is one of the basic keys, which OpenCV, ROS and Kalibr write for one camera. */
  gboolean basic;
  /* The camera that the key names, as "1" in M1 and "left" in K_left; or "". */
  gchar tag[GST_GPU_LONGEST_NAME];
} GstGpuKey;

/* `name`, which may be NULL, is the key of `value`. */
GstGpuKey gst_gpu_key_classify (const gchar *name, const GstGpuNode *value);

/* Whether a camera matrix's or the coefficients' key only groups other keys. */
gboolean gst_gpu_key_has_basic_members (const GstGpuNode *value);

/* Whether the text starts as a number does, and has no second item. */
gboolean gst_gpu_node_is_number (const GstGpuNode *node);
