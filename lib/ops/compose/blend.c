/* Finds room for the translucent layers, sorts all layers into tiles, and launches the blending.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "blend.h"

#include "core/program.h"
#include "ops/color.h"
#include "ops/sampling.h"

#define ROW_ALIGNMENT 128

extern const GstGpuProgramSource gst_gpu_program_blend;

static GstGpuFormat
make_format (const GstGpuFormat *like, gboolean own_alpha)
{
  GstGpuFormat format = { "a translucent layer", GST_VIDEO_FORMAT_UNKNOWN, like->model,
    GST_GPU_DATA_TYPE_FLOAT32, like->depth, .has_alpha = own_alpha };

  for (gint c = 0; c < 4; c++) {
    const GstGpuComponent *component = &like->components[c];

    if (c == GST_GPU_ALPHA ? own_alpha : component->step)
      format.components[c] = (GstGpuComponent){ format.n_planes++, 0, sizeof (gfloat),
        own_alpha ? 0 : component->sub_x, own_alpha ? 0 : component->sub_y };
  }
  return format;
}

/* Gives a translucent layer the scratch buffer's bytes from `*size` on, and returns their piece. */
static GstGpuPiece
place_layer (
    const GstGpuBlend *self, const GstGpuScene *scene, guint slot, GpuBlendLayer *item, gsize *size)
{
  const GstGpuSceneLayer *layer = &g_array_index (scene->layers, GstGpuSceneLayer, slot);
  GstGpuImageInfo image = scene->destination;

  image.format = &self->formats[layer->has_own_alpha];

  GstGpuPiece piece = gst_gpu_cut_piece (&image, &layer->area, &layer->place, (gint) slot);
  gint x = layer->area.x - piece.skipped[0], y = layer->area.y - piece.skipped[1];
  gst_gpu_image_info_pack (&piece.view, ROW_ALIGNMENT);
  for (guint p = 0; p < image.format->n_planes; p++)
    piece.view.offset[p] += *size;
  *size += piece.view.size;

  for (gint c = 0; c < 4; c++) {
    const GstGpuComponent *component = &image.format->components[c];
    GpuAddress *address = &item->samples[c];

    *address = gst_gpu_get_address (&piece.view, c);
    address->offset -= (gpu_long) (x >> component->sub_x) * address->x_step +
        (gpu_long) (y >> component->sub_y) * address->y_step;
  }
  return piece;
}

static void
describe_destination (GstGpuBlend *self, const GstGpuScene *scene)
{
  const GstGpuImageInfo *out = &scene->destination;
  const GstGpuComponent *components = out->format->components;

  self->params = (GpuBlend){
    .type = gst_gpu_get_sample_type (out->format),
    .width = out->width,
    .height = out->height,
    .sub = { components[1].sub_x, components[1].sub_y },
    .background_alpha = out->format->has_alpha ? (gfloat) (scene->background >> 24) / 255 : 1,
  };
  for (gint c = 0; c < 4; c++) {
    self->params.outputs[c] = gst_gpu_get_address (out, c);
    if (c == GST_GPU_ALPHA ? out->format->has_alpha : components[c].step)
      self->params.masks[components[c].sub_x || components[c].sub_y] |= 1 << c;
  }
  self->n_jobs = self->params.masks[1] ? 2 : 1;
  for (gint own_alpha = 0; own_alpha < 2; own_alpha++)
    self->formats[own_alpha] = make_format (out->format, own_alpha);
}

/* Counts each layer in the tiles that it touches and, with `indices`, lists it there. A tile is of
 * no interest unless it has a translucent one, which its `left` then says by being at least 0. */
static void
visit_tiles (
    const GpuBlendLayer *items, guint count, GpuBlendTile *tiles, gint columns, gint *indices)
{
  for (const GpuBlendLayer *item = items; item < items + count; item++) {
    for (gint y = item->top / GPU_BLEND_TILE; y * GPU_BLEND_TILE < item->bottom; y++) {
      for (gint x = item->left / GPU_BLEND_TILE; x * GPU_BLEND_TILE < item->right; x++) {
        GpuBlendTile *tile = &tiles[y * columns + x];

        if (item->kind != GPU_BLEND_OPAQUE) {
          tile->left = x * GPU_BLEND_TILE;
          tile->top = y * GPU_BLEND_TILE;
        }
        if (indices && tile->left >= 0)
          indices[tile->first + tile->count] = (gint) (item - items);
        tile->count++;
      }
    }
  }
}

static gboolean
write_table (GstGpuBlend *self, const GpuBlendLayer *items, guint count, GstGpuStream *stream,
    GError **error)
{
  gint columns = (gint) gst_gpu_count_groups (self->params.width, GPU_BLEND_TILE);
  guint all = columns * gst_gpu_count_groups (self->params.height, GPU_BLEND_TILE);
  g_autofree GpuBlendTile *tiles = g_new (GpuBlendTile, all);
  gint n_indices = 0;

  for (guint i = 0; i < all; i++)
    tiles[i] = (GpuBlendTile){ .left = -1 };
  visit_tiles (items, count, tiles, columns, NULL);
  for (guint i = 0; i < all; i++) {
    tiles[i].first = n_indices;
    n_indices += tiles[i].left >= 0 ? tiles[i].count : 0;
    tiles[i].count = 0;
  }

  g_autofree gint *indices = g_new (gint, n_indices);
  visit_tiles (items, count, tiles, columns, indices);
  for (guint i = 0; i < all; i++) {
    if (tiles[i].left >= 0)
      tiles[self->n_tiles++] = tiles[i];
  }

  const GstGpuTablePiece parts[] = { { items, count * sizeof *items },
    { tiles, self->n_tiles * sizeof *tiles }, { indices, n_indices * sizeof *indices } };
  self->params.tiles = (gint) (parts[0].size / sizeof (gint32));
  self->params.indices = self->params.tiles + (gint) (parts[1].size / sizeof (gint32));
  return gst_gpu_table_update (&self->table, stream, parts, G_N_ELEMENTS (parts), error);
}

GArray *
gst_gpu_blend_plan (
    GstGpuBlend *blend, const GstGpuScene *scene, GstGpuStream *stream, GError **error)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (GstGpuPiece));
  g_autofree GpuBlendLayer *items = g_new0 (GpuBlendLayer, scene->layers->len);
  gsize size = 0;

  blend->n_tiles = 0;
  describe_destination (blend, scene);
  for (guint i = 0; i < scene->layers->len; i++) {
    const GstGpuSceneLayer *layer = &g_array_index (scene->layers, GstGpuSceneLayer, i);
    GpuBlendLayer *item = &items[i];

    item->left = layer->area.x;
    item->top = layer->area.y;
    item->right = layer->area.x + layer->area.w;
    item->bottom = layer->area.y + layer->area.h;
    item->alpha = layer->alpha;
    if (!gst_gpu_scene_layer_is_opaque (layer)) {
      GstGpuPiece piece = place_layer (blend, scene, i, item, &size);

      item->kind = layer->has_own_alpha ? GPU_BLEND_OWN_ALPHA : GPU_BLEND_EVEN;
      g_array_append_val (pieces, piece);
    }
  }

  if (pieces->len > 0 &&
      (!gst_gpu_allocation_reserve (&blend->scratch, stream, GST_GPU_BLOCK_DEVICE, size, error) ||
          !write_table (blend, items, scene->layers->len, stream, error)))
    return NULL;
  return g_steal_pointer (&pieces);
}

gboolean
gst_gpu_blend_run (
    GstGpuBlend *blend, GstGpuAllocation *destination, GstGpuStream *stream, GError **error)
{
  if (blend->n_tiles == 0)
    return TRUE;

  GstGpuArg args[] = { GST_GPU_ARG (destination->block.handle),
    GST_GPU_ARG (blend->scratch->block.handle), GST_GPU_ARG (blend->table.device->block.handle),
    GST_GPU_ARG (blend->params) };
  GstGpuLaunch launch = {
    .groups = { blend->n_tiles,
        (GPU_BLEND_TILE / GPU_BLEND_WIDTH) * (GPU_BLEND_TILE / GPU_BLEND_HEIGHT), blend->n_jobs },
    .group_size = { GPU_BLEND_WIDTH, GPU_BLEND_HEIGHT, 1 },
    .args = args,
    .n_args = G_N_ELEMENTS (args),
  };
  gpointer kernel =
      gst_gpu_context_get_kernel (stream->context, &gst_gpu_program_blend, "blend", error);
  return kernel && gst_gpu_stream_launch (stream, kernel, &launch, error);
}

void
gst_gpu_blend_clear (GstGpuBlend *blend)
{
  gst_gpu_table_clear (&blend->table);
  g_clear_pointer (&blend->scratch, gst_gpu_allocation_unref);
}
