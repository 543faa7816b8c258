/* 3x3 matrices in double precision.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Matrices are 3x3, row by row. `result` may be one of the factors. */
void gst_gpu_matrix_multiply (gdouble result[9], const gdouble second[9], const gdouble first[9]);
gboolean gst_gpu_matrix_invert (gdouble inverse[9], const gdouble m[9]);

/* Gives the three homogeneous coordinates of where a point goes. */
void gst_gpu_matrix_apply (gdouble result[3], const gdouble m[9], gdouble x, gdouble y);

/* Makes `matrix` scale and then shift its result, or shift its argument first. */
void gst_gpu_matrix_append (gdouble matrix[9], gdouble sx, gdouble sy, gdouble dx, gdouble dy);
void gst_gpu_matrix_prepend_shift (gdouble matrix[9], gdouble dx, gdouble dy);
