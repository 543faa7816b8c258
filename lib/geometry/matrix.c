/* Arithmetic on 3x3 matrices.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "matrix.h"

#include <math.h>
#include <string.h>

void
gst_gpu_matrix_multiply (gdouble result[9], const gdouble second[9], const gdouble first[9])
{
  gdouble product[9] = { 0 };

  for (gint i = 0; i < 9; i++) {
    for (gint k = 0; k < 3; k++)
      product[i] += second[i / 3 * 3 + k] * first[k * 3 + i % 3];
  }
  memcpy (result, product, sizeof product);
}

gboolean
gst_gpu_matrix_invert (gdouble inverse[9], const gdouble m[9])
{
  for (gint row = 0; row < 3; row++) {
    for (gint column = 0; column < 3; column++) {
      const gdouble *a = &m[(column + 1) % 3 * 3], *b = &m[(column + 2) % 3 * 3];

      inverse[3 * row + column] =
          a[(row + 1) % 3] * b[(row + 2) % 3] - a[(row + 2) % 3] * b[(row + 1) % 3];
    }
  }

  gdouble determinant = m[0] * inverse[0] + m[1] * inverse[3] + m[2] * inverse[6];
  for (gint i = 0; i < 9; i++)
    inverse[i] /= determinant;
  return isnormal (determinant);
}

void
gst_gpu_matrix_apply (gdouble result[3], const gdouble m[9], gdouble x, gdouble y)
{
  for (gint row = 0; row < 3; row++)
    result[row] = m[3 * row] * x + m[3 * row + 1] * y + m[3 * row + 2];
}

void
gst_gpu_matrix_append (gdouble matrix[9], gdouble sx, gdouble sy, gdouble dx, gdouble dy)
{
  gst_gpu_matrix_multiply (matrix, (const gdouble[9]){ sx, 0, dx, 0, sy, dy, 0, 0, 1 }, matrix);
}

void
gst_gpu_matrix_prepend_shift (gdouble matrix[9], gdouble dx, gdouble dy)
{
  gst_gpu_matrix_multiply (matrix, matrix, (const gdouble[9]){ 1, 0, dx, 0, 1, dy, 0, 0, 1 });
}
