/* The non-linear colour stage; shared with the host.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/types.h"

#define GPU_CURVE_POWER 1
#define GPU_CURVE_PQ 2
#define GPU_CURVE_HLG 3

/* BT.2100's constants. */
#define GPU_PQ_M1 0.1593017578125f
#define GPU_PQ_M2 78.84375f
#define GPU_PQ_C1 0.8359375f
#define GPU_PQ_C2 18.8515625f
#define GPU_PQ_C3 18.6875f
#define GPU_HLG_A 0.17883277f
#define GPU_HLG_B 0.28466892f
#define GPU_HLG_C 0.55991073f
#define GPU_HLG_GAMMA 1.2f
#define GPU_HLG_LUMINANCE(rgb) (0.2627f * (rgb)[0] + 0.6780f * (rgb)[1] + 0.0593f * (rgb)[2])

/* A table from a signal to light, or with HLG to the scene's light, has this many cubics. Piece k
 * has its middle and its variable's 0 at the signal k / (GPU_CURVE_PIECES - 1), and is
 * GPU_CURVE_PIECE wide in that variable. HLG's two parts meet between pieces. */
#define GPU_CURVE_PIECE 4
#define GPU_CURVE_PIECES 64

/* From one signal's R, G and B in 0 to 1 to another's, by way of light. On each side, a light of 1
 * is the most that the curve holds. Gains are logarithms to base 2. */
typedef struct GPU_ALIGNED
{
  /* The curves, or 0 where there is no stage, and the exponents of those that are powers. */
  int from;
  int to;
  float exponents[2];

  /* To the other primaries, and so much darker that no light exceeds 1. */
  float matrix[3][3];

  /* The factor and offset that give x, from 0 at the knee to 1 at the peak, for the logarithm of
   * the brightest component. All three gain `gain` + x^2 (roll[0] + roll[1] x + roll[2] x^2), but
   * no more than takes that one to `ceiling`. */
  float knee[2];
  float gain;
  float roll[3];
  float ceiling;
} GpuTone;
