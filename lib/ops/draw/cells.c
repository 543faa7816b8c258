/* Rectangles and masks that are cut to a grid of cells, which go to the device as bits.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "list.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The product of these two fits an int. */
#define MOST_CELLS_ON_A_SIDE 4096
#define MOST_PIXELS_ON_A_SIDE 65536
/* One of the kernel's items walks through all of a pixel's cells. */
#define MOST_CELLS_IN_A_PIXEL 16
#define HEADING (1 + sizeof (GpuDrawGrid) / sizeof (GpuDrawEdge))

G_STATIC_ASSERT (sizeof (GpuDrawGrid) % sizeof (GpuDrawEdge) == 0);

#define RUN 16

/* A bit for each of that many bytes that is not 0. */
static inline guint
pack_run (const guint8 *cells)
{
#ifdef __SSE2__
  return 0xffff ^
      _mm_movemask_epi8 (
          _mm_cmpeq_epi8 (_mm_loadu_si128 ((const void *) cells), _mm_setzero_si128 ()));
#else
  guint bits = 0;

  for (gint i = 0; i < RUN; i++)
    bits |= (guint) (cells[i] != 0) << i;
  return bits;
#endif
}

/* The same for the `count` cells from there on, in a grid that ends at `end`. */
static inline guint
pack_up_to_run (const guint8 *cells, gint count, const guint8 *end)
{
  guint8 last[RUN];

  if (G_UNLIKELY (end - cells < RUN))
    cells = memcpy (memset (last, 0, RUN), cells, end - cells);
  return pack_run (cells) & ((1U << count) - 1);
}

/* Writes over zeros, and perhaps another 0 after a row. Gives the first column and row that are
 * set, and those after the last. Fails if none is. */
static gboolean
pack_cells (guint8 *bits, const guint8 *cells, gint columns, gint rows, gint span[4])
{
  const gsize stride = GPU_DRAW_GRID_STRIDE (columns);
  const guint8 *end = cells + (gsize) columns * rows;
  gint left = columns, right = 0, top = rows, bottom = 0;

  for (gint x = 0; x < columns; x += RUN) {
    const guint8 *from = cells + x;
    guint8 *to = bits + stride + 1 + x / 8;
    gint count = MIN (columns - x, RUN);
    guint all = 0;

    for (gint y = 0; y < rows; y++, from += columns, to += stride) {
      guint run = pack_up_to_run (from, count, end);

      memcpy (to, &(guint16){ GUINT16_TO_LE ((guint16) run) }, sizeof (guint16));
      all |= run;
      top = run ? MIN (top, y) : top;
      bottom = run ? MAX (bottom, y + 1) : bottom;
    }
    if (all) {
      left = MIN (left, x + __builtin_ctz (all));
      right = x + (gint) g_bit_storage (all);
    }
  }
  memcpy (span, (const gint[]){ left, top, right, bottom }, 4 * sizeof *span);
  return bottom > 0;
}

/* Writes all but the first record beyond the end of the list's figures, and gives the pixels that
 * the cells touch. Returns the number of records, or 0 if these are cells for the caller to trace.
 */
static gsize
write_grid (GstGpuDrawList *list, GstVideoRectangle *box, GBytes *bytes, gint columns)
{
  gsize size;
  const guint8 *cells = g_bytes_get_data (bytes, &size);

  if (columns < 1 || size % columns != 0 ||
      MAX (size / columns, (gsize) columns) > MOST_CELLS_ON_A_SIDE || MIN (box->w, box->h) < 1 ||
      MAX (box->w, box->h) > MOST_PIXELS_ON_A_SIDE ||
      MAX (box->x, box->y) > G_MAXINT - MOST_PIXELS_ON_A_SIDE)
    return 0;

  gint rows = (gint) (size / columns), span[4];
  gsize n_bytes = (gsize) GPU_DRAW_GRID_STRIDE (columns) * (rows + 2) + 1;
  gsize n_records = HEADING + GST_ROUND_UP_16 (n_bytes) / sizeof (GpuDrawEdge);
  /* Large grids leave half of the room to edges, of which they may well have fewer than bits. */
  if (columns > MOST_CELLS_IN_A_PIXEL * box->w || rows > MOST_CELLS_IN_A_PIXEL * box->h ||
      list->figures.length + n_records > GST_GPU_MOST_FIGURE_RECORDS / 2)
    return 0;

  GpuDrawEdge *records = gst_gpu_vector_reserve (&list->figures, n_records);
  const GpuDrawGrid grid = { { box->x, box->y }, { box->w, box->h }, { columns, rows },
    { (gfloat) columns / (gfloat) box->w, (gfloat) rows / (gfloat) box->h } };
  memcpy (records + 1, &grid, sizeof grid);
  if (!pack_cells (
          memset (records + HEADING, 0, GST_ROUND_UP_16 (n_bytes)), cells, columns, rows, span))
    return 0;

  gint left = span[0] * box->w / columns, top = span[1] * box->h / rows;
  *box = (GstVideoRectangle){ box->x + left, box->y + top,
    (span[2] * box->w + columns - 1) / columns - left, (span[3] * box->h + rows - 1) / rows - top };
  return n_records;
}

/**
 * gst_gpu_draw_list_add_cells_fill:
 * @list: a list
 * @x: the left edge of the box that the cells are stretched over
 * @y: its top edge
 * @width: its width
 * @height: its height
 * @cells: a byte for each cell, row by row, which is 0 where nothing is drawn
 * @columns: cells in a row
 * @color: the colour
 *
 * Fills the cells, far faster than gst_gpu_draw_list_add_area_fill() would their border. An opaque
 * colour hides each pixel that they touch. Any other is antialiased, and has their corners cut.
 *
 * Returns: %FALSE, with nothing added, if no cell is set or the list has no room for them, or if a
 *   side has over 4,096 cells, over 65,536 pixels, or over 16 cells to a pixel
 */
gboolean
gst_gpu_draw_list_add_cells_fill (GstGpuDrawList *list, gint x, gint y, gint width, gint height,
    GBytes *cells, gint columns, guint32 color)
{
  g_return_val_if_fail (GST_IS_GPU_DRAW_LIST (list) && cells, FALSE);

  GstVideoRectangle box = { x, y, width, height };
  gsize n_records = write_grid (list, &box, cells, columns);

  if (n_records && color >> 24 &&
      gst_gpu_draw_list_append (list, GPU_DRAW_RECTANGLE, box.x, box.y, box.w, box.h, color))
    gst_gpu_draw_list_cut_last_item (list,
        (GpuDrawFigure){ color >> 24 == 0xff ? GPU_DRAW_TOUCHED_CELLS : GPU_DRAW_SMOOTH_CELLS },
        n_records);
  return n_records > 0;
}

/**
 * gst_gpu_draw_list_add_cells_mask:
 * @list: a list
 * @x: the left edge of the box that the cells are stretched over
 * @y: its top edge
 * @width: its width
 * @height: its height
 * @cells: as for gst_gpu_draw_list_add_cells_fill()
 * @columns: cells in a row
 * @mask: the kind of mask
 * @strength: as for gst_gpu_draw_list_add_mask()
 *
 * Adds the mask of the upright box around the cells that are set, on each pixel that they touch.
 *
 * Returns: what gst_gpu_draw_list_add_cells_fill() does
 */
gboolean
gst_gpu_draw_list_add_cells_mask (GstGpuDrawList *list, gint x, gint y, gint width, gint height,
    GBytes *cells, gint columns, GstGpuMask mask, gint strength)
{
  g_return_val_if_fail (GST_IS_GPU_DRAW_LIST (list) && cells, FALSE);

  GstVideoRectangle box = { x, y, width, height };
  gsize n_records = write_grid (list, &box, cells, columns), before = list->items.length;

  if (n_records)
    gst_gpu_draw_list_add_mask (list, box.x, box.y, box.w, box.h, mask, strength);
  if (list->items.length > before)
    gst_gpu_draw_list_cut_last_item (list, (GpuDrawFigure){ GPU_DRAW_TOUCHED_CELLS }, n_records);
  return n_records > 0;
}
