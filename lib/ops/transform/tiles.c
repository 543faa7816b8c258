/* Finds the largest tiles whose input fits the tiled kernels' shared memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tiles.h"

#include "kernels/transform-planes.h"

#define WORD 4
/* Narrower tiles would leave most of a group idle. */
#define NARROWEST_TILE 8
/* More vertical taps would cost the tiled kernel its accuracy and most of its parallelism. */
#define MOST_TAPS 256
#define BAND 4

/* Widens `chunks` to those of `component` that a column of tiles reads. */
static void
include_chunks (GpuSpan *chunks, const GpuJob *job, const GstGpuComponent *component,
    const GpuSpan *taps, gint tile)
{
  gint left = MAX (tile * job->tile_width, job->left),
       right = MIN ((tile + 1) * job->tile_width, job->right);

  for (gint x = left - job->left; x < right - job->left; x++) {
    gint first = (component->offset + taps[x].first * component->step) / GPU_CHUNK;
    gint end =
        (component->offset + (taps[x].first + taps[x].count - 1) * component->step) / GPU_CHUNK + 1;

    if (chunks->count > 0) {
      first = MIN (first, chunks->first);
      end = MAX (end, chunks->first + chunks->count);
    }
    *chunks = (GpuSpan){ first, end - first };
  }
}

/* Lists the planes that the job reads, and which of them holds each component. */
static void
set_planes (GpuJob *job, const GstGpuPlanSource *source, gint planes[4])
{
  const GstGpuImageInfo *info = &source->info;
  gint sample_size = (gint) gst_gpu_format_get_sample_size (info->format);
  gboolean aligned = gst_gpu_source_has_units (source, GPU_CHUNK);

  for (guint p = 0; p < info->format->n_planes; p++) {
    gboolean is_read = FALSE;
    gsize row_size, rows;

    for (gint c = 0; c < 4; c++) {
      const GstGpuComponent *component = &info->format->components[c];

      if ((job->input_mask & (1 << c)) && component->plane == p) {
        job->inputs[c].tile_offset = component->offset / sample_size;
        job->inputs[c].tile_step = component->step / sample_size;
        planes[c] = job->n_planes;
        is_read = TRUE;
      }
    }
    gst_gpu_format_get_plane_size (info->format, p, info->width, info->height, &row_size, &rows);
    if (is_read)
      job->planes[job->n_planes++] = (GpuPlane){
        .address = { (gpu_long) info->offset[p], GPU_CHUNK, info->stride[p] },
        .row_words = (gint) (GST_ROUND_UP_4 (row_size) / WORD),
        .aligned = aligned,
      };
  }
}

/* Appends the chunks that each column of tiles reads of a plane. */
static void
add_chunks (GpuJob *job, const GstGpuFormat *format, const gint planes[4], gint p, GArray *words)
{
  gint n_tiles = (job->width + job->tile_width - 1) / job->tile_width;
  GpuPlane *plane = &job->planes[p];

  plane->spans = gst_gpu_words_append (words, n_tiles * sizeof (GpuSpan));
  plane->most_chunks = 0;
  GpuSpan *chunks = GST_GPU_WORDS_AT (words, GpuSpan, plane->spans);

  for (gint c = 0; c < 4; c++) {
    for (gint tile = 0; planes[c] == p && tile < n_tiles; tile++) {
      include_chunks (&chunks[tile], job, &format->components[c],
          GST_GPU_WORDS_AT (words, GpuSpan, job->inputs[c].x.spans), tile);
      plane->most_chunks = MAX (plane->most_chunks, chunks[tile].count);
    }
  }
}

static gboolean
try_tile (GpuJob *job, const GstGpuFormat *format, const gint planes[4], const GstGpuTile *tile,
    GArray *words)
{
  gint room = gst_gpu_tile_get_room (tile, job);

  job->tile_width = tile->width;
  job->tile_height = tile->height;
  for (gint p = 0; p < job->n_planes; p++) {
    add_chunks (job, format, planes, p, words);
    room -= job->planes[p].most_chunks;
  }
  if (room >= 0)
    gpu_lay_out_planes (job);
  return room >= 0;
}

/* The turns that a band's warps take at its blocks. */
static gint
count_turns (const GpuJob *job)
{
  gint warps = GPU_TILE_WARPS * BAND / job->tile_height;

  return (job->n_blocks + warps - 1) / warps;
}

/* A long filter's time goes by those turns, so a tile that barely reaches into each plane's last
 * block gives way to one with an eighth fewer pixels. */
static void
trim_tile (GpuJob *job, const GstGpuFormat *format, const gint planes[4], GstGpuTile tile,
    GArray *words, guint words_before)
{
  GstGpuTile trimmed = { GPU_TILE_WIDTH - NARROWEST_TILE,
    tile.height * tile.width / GPU_TILE_WIDTH };
  gint turns = count_turns (job);

  if (tile.width % GPU_TILE_LANES || trimmed.height < BAND || trimmed.height == GPU_TILE_HEIGHT)
    return;
  g_array_set_size (words, words_before);
  if (try_tile (job, format, planes, &trimmed, words) && 4 * count_turns (job) <= 3 * turns)
    return;
  g_array_set_size (words, words_before);
  try_tile (job, format, planes, &tile, words);
}

static gboolean
is_readable (const GstGpuPlanSource *source)
{
  const GstGpuFormat *format = source->info.format;

  for (guint p = 0; p < format->n_planes; p++) {
    if (source->info.stride[p] > G_MAXINT / 2)
      return FALSE;
  }
  return (format->type == GST_GPU_DATA_TYPE_UINT8 || format->type == GST_GPU_DATA_TYPE_UINT16) &&
      gst_gpu_source_has_units (source, WORD);
}

static gboolean
writes_whole_words (const GpuJob *job)
{
  const GpuAddress *first = &job->outputs[0];

  if (job->output_mask != 0xf || job->output_type.type != GPU_UINT8 || first->x_step % WORD ||
      first->y_step % WORD)
    return FALSE;
  for (gint c = 1; c < 4; c++) {
    if (job->outputs[c].offset / WORD != first->offset / WORD)
      return FALSE;
  }
  return TRUE;
}

static gboolean
interleaves_wide_samples (const GpuJob *job)
{
  gint type = job->output_type.type, count = job->output_mask == 0x7 ? 3 : 4;
  gint size = type == GPU_FLOAT32 ? 4 : 2;
  const GpuAddress *first = &job->outputs[0];

  return (job->output_mask & 0x7) == 0x7 && type != GPU_UINT8 && type != GPU_INT8 &&
      ABS (job->turned ? first->y_step : first->x_step) == count * size;
}

static gboolean
mixes_components (const gfloat matrix[3][4])
{
  for (gint row = 0; row < 3; row++) {
    for (gint column = 0; column < 3; column++) {
      if (row != column && matrix[row][column] != 0)
        return TRUE;
    }
  }
  return FALSE;
}

gboolean
gst_gpu_tile_shrink (GstGpuTile *tile)
{
  /* In a narrower tile, the chunks at its sides would be a large part of what is read. */
  if (tile->height > BAND && tile->width <= GPU_TILE_LANES)
    *tile = (GstGpuTile){ GPU_TILE_WIDTH, tile->height / 2 };
  else
    tile->width -= NARROWEST_TILE;
  return tile->width >= NARROWEST_TILE;
}

gint
gst_gpu_tile_get_room (const GstGpuTile *tile, const GpuJob *job)
{
  gint samples = GPU_SAMPLES_IN_CHUNK (job->input_type.type == GPU_UINT16);

  return GPU_TILE_CELLS * BAND / tile->height / (samples + 1);
}

gboolean
gst_gpu_tiles_take_taps (gint vertical_taps)
{
  return vertical_taps <= MOST_TAPS;
}

gboolean
gst_gpu_job_begin_tiles (GpuJob *job, const GstGpuPlanSource *source, gint planes[4])
{
  for (gint c = 0; c < 4; c++)
    planes[c] = -1;
  if (source->info.format && !is_readable (source))
    return FALSE;

  job->packed = writes_whole_words (job);
  job->interleaved = interleaves_wide_samples (job);
  job->mixes = GPU_MIXES_BEFORE * mixes_components (job->color.before) +
      GPU_MIXES_AFTER * mixes_components (job->color.after);
  if (source->info.format)
    set_planes (job, source, planes);
  return TRUE;
}

gboolean
gst_gpu_job_make_tiles (
    GpuJob *job, const GstGpuPlanSource *source, const gint vertical_taps[4], GArray *words)
{
  GstGpuTile tile = GST_GPU_LARGEST_TILE;
  guint words_before = words->len;
  gint planes[4];

  if (!gst_gpu_job_begin_tiles (job, source, planes))
    return FALSE;
  for (gint c = 0; c < 4; c++) {
    if (planes[c] >= 0)
      job->planes[planes[c]].most_taps = vertical_taps[c];
  }

  while (!try_tile (job, source->info.format, planes, &tile, words)) {
    g_array_set_size (words, words_before);
    if (!gst_gpu_tile_shrink (&tile))
      return FALSE;
  }
  trim_tile (job, source->info.format, planes, tile, words, words_before);
  for (gint c = 0; c < 4; c++) {
    if (planes[c] >= 0)
      gpu_link_input (job, c, planes[c]);
  }
  return TRUE;
}
