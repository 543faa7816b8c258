/* Finds a cut in an MPEG program stream, by ISO/IEC 13818-1 and 11172-1.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ending.h"

#include <stdio.h>

/* Room for a few of the longest packets. */
#define TAIL_SIZE (256 << 10)

enum
{
  END_CODE = 0xb9,
  PACK_CODE = 0xba,
};

/* The size of the unit that starts here, which may be more than is left; or 0 if none does. */
static gsize
measure_unit (const guint8 *data, gsize left)
{
  /* Zeros may only fill the file up. */
  if (left < 3 || GST_READ_UINT24_BE (data) != 1 || (left > 3 && data[3] < END_CODE))
    return 0;
  if (left > 3 && data[3] == END_CODE)
    return 4;
  if (left < 6)
    return 6;
  if (data[3] != PACK_CODE)
    return 6 + GST_READ_UINT16_BE (data + 4);
  if (data[4] >> 6 != 1)
    return 12;
  return left < 14 ? 14 : 14 + (data[13] & 7);
}

/* Sound may hold what looks like a start code, but hardly two units in a row. */
static GstGpuPyEnding
walk_units (const guint8 *data, gsize size)
{
  for (gsize at = 0, run = 0; at < size;) {
    gsize unit = measure_unit (data + at, size - at);

    if (unit > size - at && run >= 2)
      return GST_GPU_PY_ENDING_IN_PACKET;
    if (unit == 4 && at + unit == size && run >= 2)
      return GST_GPU_PY_ENDING_WHOLE;
    if (unit > size - at || (unit && !run && data[at + 3] != PACK_CODE))
      unit = 0;
    run = unit ? run + 1 : 0;
    at += MAX (unit, 1);
  }
  return GST_GPU_PY_ENDING_UNKNOWN;
}

GstGpuPyEnding
gst_gpu_py_program_get_ending (const gchar *path)
{
  g_autofree guint8 *tail = g_malloc (TAIL_SIZE);
  FILE *file = fopen (path, "rbe");

  if (!file)
    return GST_GPU_PY_ENDING_UNKNOWN;
  /* This fails in a shorter file, which is then read whole. */
  (void) fseeko (file, -TAIL_SIZE, SEEK_END);
  gsize size = fread (tail, 1, TAIL_SIZE, file);
  (void) fclose (file);
  return walk_units (tail, size);
}
