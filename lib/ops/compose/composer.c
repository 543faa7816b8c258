/* Checks a composition's arguments, keeps its plan and runs it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* One transform writes each sample of the destination once, from the highest opaque layer or the
 * background. Where there are translucent layers, another resizes those, and they are blended in.
 */

#include "base/gather.h"
#include "base/object.h"
#include "blend.h"
#include "ops/demosaic.h"
#include "ops/packing.h"
#include "ops/sampling.h"
#include "ops/transform/pieces.h"

#include <string.h>

struct _GstGpuComposer
{
  GObject parent;

  GstGpuStream *stream;
  GstGpuTransformOptions options;
  GstGpuTransform *opaque;
  GstGpuTransform *translucent;
  GstGpuBlend blend;

  /* Whether those three have plans for the scene and its GstGpuPlanSources. */
  gboolean planned;
  GstGpuScene scene;
  GArray *sources;

  /* For each slot: the GstGpuAllocation that it reads in this run, which is not a reference, and
   * the one that it is demosaiced or unpacked to. */
  GPtrArray *allocations;
  GPtrArray *readable;
  /* Where the destination is packed from. */
  GstGpuAllocation *writable;
};

GST_GPU_DEFINE_TYPE (GstGpuComposer, gst_gpu_composer, G_TYPE_OBJECT)

static void
drop_allocation (gpointer allocation)
{
  if (allocation)
    gst_gpu_allocation_unref (allocation);
}

static void
gst_gpu_composer_finalize (GObject *object)
{
  GstGpuComposer *self = GST_GPU_COMPOSER (object);

  /* Each of these waits for the stream. */
  g_clear_object (&self->opaque);
  g_clear_object (&self->translucent);
  gst_gpu_blend_clear (&self->blend);
  drop_allocation (self->writable);
  g_ptr_array_unref (self->readable);
  g_ptr_array_unref (self->allocations);
  g_array_unref (self->sources);
  g_array_unref (self->scene.layers);
  g_clear_object (&self->stream);

  G_OBJECT_CLASS (gst_gpu_composer_parent_class)->finalize (object);
}

static void
gst_gpu_composer_class_init (GstGpuComposerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_composer_finalize;
}

static void
gst_gpu_composer_init (GstGpuComposer *self)
{
  gst_gpu_transform_options_init (&self->options);
  self->options.premultiply = TRUE;
  self->scene.layers = g_array_new (FALSE, TRUE, sizeof (GstGpuSceneLayer));
  self->sources = g_array_new (FALSE, TRUE, sizeof (GstGpuPlanSource));
  self->allocations = g_ptr_array_new ();
  self->readable = g_ptr_array_new_with_free_func (drop_allocation);
}

/**
 * gst_gpu_composer_new:
 * @stream: the stream that it queues its work on
 *
 * Returns: (transfer full): a composer with an antialiased bilinear filter and a black background
 */
GstGpuComposer *
gst_gpu_composer_new (GstGpuStream *stream)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), NULL);

  GstGpuComposer *self = create_instance ();
  self->stream = g_object_ref (stream);
  self->opaque = gst_gpu_transform_new (stream);
  self->translucent = gst_gpu_transform_new (stream);
  return self;
}

/**
 * gst_gpu_composer_set_filter:
 * @composer: a composer
 * @method: the filter
 * @antialias: whether to widen it when shrinking
 *
 * Says how the layers of later runs are resized. Colours are weighed by their image's alpha.
 */
void
gst_gpu_composer_set_filter (GstGpuComposer *composer, GstGpuMethod method, gboolean antialias)
{
  g_return_if_fail (GST_IS_GPU_COMPOSER (composer));

  GstGpuTransformOptions *options = &composer->options;
  composer->planned &= options->method == method && options->antialias == (antialias != FALSE);
  options->method = method;
  options->antialias = antialias != FALSE;
}

/**
 * gst_gpu_composer_set_background:
 * @composer: a composer
 * @color: ARGB, whose alpha counts if the destination has alpha
 *
 * Says what lies beneath the layers of later runs.
 */
void
gst_gpu_composer_set_background (GstGpuComposer *composer, guint32 color)
{
  g_return_if_fail (GST_IS_GPU_COMPOSER (composer));

  composer->planned &= composer->options.border_color == color;
  composer->options.border_color = color;
}

/* Notes what a slot shows, and drops the plan if that is unlike the last time. */
static void
set_slot (GstGpuComposer *self, guint slot, const GstGpuSceneLayer *layer,
    const GstGpuPlanSource *source, GstGpuAllocation *allocation)
{
  GstGpuSceneLayer *planned = &g_array_index (self->scene.layers, GstGpuSceneLayer, slot);
  GstGpuPlanSource *known = &g_array_index (self->sources, GstGpuPlanSource, slot);

  self->planned = self->planned &&
      memcmp ((const guint8 *) planned, (const guint8 *) layer, sizeof *layer) == 0 &&
      gst_gpu_image_info_is_equal (&known->info, &source->info) &&
      memcmp (&known->crop, &source->crop, sizeof source->crop) == 0 &&
      known->capacity == source->capacity;
  *planned = *layer;
  *known = *source;
  self->allocations->pdata[slot] = allocation;
}

static gboolean
read_layer (GstGpuComposer *self, guint slot, const GstGpuLayer *layer,
    const GstVideoRectangle *area, GError **error)
{
  GstGpuAllocation **scratch = (GstGpuAllocation **) &self->readable->pdata[slot];
  const GstGpuFormat *format = layer->image->info.format;
  g_autoptr (GstGpuImage) image = format->model == GST_GPU_COLOR_MODEL_BAYER
      ? gst_gpu_demosaic (layer->image, scratch, self->stream, error)
      : gst_gpu_unpack (layer->image, scratch, self->stream, error);

  if (!image)
    return FALSE;

  GstGpuSceneLayer shown = { layer->place, *area, (gfloat) layer->alpha, format->has_alpha != 0 };
  GstGpuPlanSource source = { image->info, .capacity = image->allocation->block.size };
  gst_gpu_resolve_crop (&source.info, &layer->crop, &source.crop, NULL);
  gst_gpu_source_take_field (&source);
  set_slot (self, slot, &shown, &source, image->allocation);
  return TRUE;
}

static gboolean
check_layer (
    GstGpuComposer *self, const GstGpuLayer *layer, GstGpuImage *destination, GError **error)
{
  return gst_gpu_layer_check (layer, error) &&
      (!layer->image ||
          (gst_gpu_image_check_stream (layer->image, self->stream, error) &&
              gst_gpu_image_check_apart (layer->image, destination, error)));
}

/* Gives a slot to each layer that shows, and the last one to the background. */
static gboolean
read_layers (GstGpuComposer *self, const GstGpuLayer *layers, guint n_layers,
    GstGpuImage *destination, GError **error)
{
  GstVideoRectangle area;
  guint count = 0;

  for (guint i = 0; i < n_layers; i++) {
    if (!check_layer (self, &layers[i], destination, error)) {
      g_prefix_error (error, "layer %u: ", i);
      return FALSE;
    }
    count += gst_gpu_layer_get_area (&layers[i], &destination->info, &area);
  }

  if (count + 1 != self->sources->len) {
    self->planned = FALSE;
    g_array_set_size (self->scene.layers, count);
    g_array_set_size (g_array_set_size (self->sources, 0), count + 1);
    g_ptr_array_set_size (self->allocations, (gint) count + 1);
    g_ptr_array_set_size (self->readable, (gint) MAX (self->readable->len, count));
    self->allocations->pdata[count] = NULL;
  }
  for (guint i = 0, slot = 0; i < n_layers; i++) {
    if (gst_gpu_layer_get_area (&layers[i], &destination->info, &area) &&
        !read_layer (self, slot++, &layers[i], &area, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
make_plans (GstGpuComposer *self, GError **error)
{
  const GstGpuPlanSource *sources = (const GstGpuPlanSource *) self->sources->data;
  const GstGpuTransformOptions *options = &self->options;

  if (!gst_gpu_transform_options_check (options, error))
    return FALSE;

  self->scene.background = options->border_color;
  g_autoptr (GArray) base = gst_gpu_scene_cut_base (&self->scene, error);
  g_autoptr (GArray) others =
      base ? gst_gpu_blend_plan (&self->blend, &self->scene, self->stream, error) : NULL;
  self->planned = others &&
      gst_gpu_transform_plan_pieces (self->opaque, options, sources, base, error) &&
      gst_gpu_transform_plan_pieces (self->translucent, options, sources, others, error);
  return self->planned;
}

/**
 * gst_gpu_composer_run:
 * @composer: a composer
 * @layers: (array length=n_layers): from the bottom up; they may differ in size, format and colours
 * @n_layers: up to %GST_GPU_MAX_LAYERS
 * @destination: the picture to fill, which is taken to be progressive, and which no source may
 *   overlap
 * @error: why not
 *
 * Queues the composition. Each layer is resized and converted as by a #GstGpuTransform, and laid
 * over those before it, with straight alpha. Keep the images alive until the stream has run it.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_composer_run (GstGpuComposer *composer, const GstGpuLayer *layers, guint n_layers,
    GstGpuImage *destination, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_COMPOSER (composer) && composer->stream, FALSE);
  g_return_val_if_fail (destination && (layers || n_layers == 0), FALSE);

  const GstGpuImageInfo *out = &destination->info;
  GstGpuStream *stream = composer->stream;
  if (!gst_gpu_image_check_stream (destination, stream, error))
    return FALSE;
  if (out->format->model == GST_GPU_COLOR_MODEL_BAYER ||
      out->format->type == GST_GPU_DATA_TYPE_INT8 || out->batch != 1)
    return gst_gpu_refuse (error, "a destination cannot be Bayer, signed bytes or a batch");
  if (n_layers > GST_GPU_MAX_LAYERS)
    return gst_gpu_refuse (
        error, "there are %u layers, and %d is the most", n_layers, GST_GPU_MAX_LAYERS);
  if (!read_layers (composer, layers, n_layers, destination, error))
    return FALSE;

  g_autoptr (GstGpuImage) writable =
      gst_gpu_get_stand_in (destination, &composer->writable, stream, error);
  if (!writable)
    return FALSE;
  composer->planned &= gst_gpu_image_info_is_equal (&composer->scene.destination, &writable->info);
  composer->scene.destination = writable->info;

  const GPtrArray *sources = composer->allocations;
  GstGpuBlend *blend = &composer->blend;
  return (composer->planned || make_plans (composer, error)) &&
      gst_gpu_transform_run_pieces (composer->opaque, sources, writable->allocation, error) &&
      gst_gpu_transform_run_pieces (composer->translucent, sources, blend->scratch, error) &&
      gst_gpu_blend_run (blend, writable->allocation, stream, error) &&
      gst_gpu_pack (writable, destination, stream, error);
}

/**
 * gst_gpu_composer_run_pointers: (rename-to gst_gpu_composer_run)
 * @composer: a composer
 * @layers: (array length=n_layers): from the bottom up
 * @n_layers: up to %GST_GPU_MAX_LAYERS
 * @destination: the picture to fill
 * @error: why not
 *
 * gst_gpu_composer_run() as bindings call it.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_composer_run_pointers (GstGpuComposer *composer, GstGpuLayer *const *layers, guint n_layers,
    GstGpuImage *destination, GError **error)
{
  g_autofree GstGpuLayer *all = gst_gpu_gather (layers, n_layers, sizeof *all, "layer", error);

  return all && gst_gpu_composer_run (composer, all, n_layers, destination, error);
}
