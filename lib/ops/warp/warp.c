/* Checks a warp's arguments, keeps its plan and launches it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "core/program.h"
#include "geometry/lens.h"
#include "ops/demosaic.h"
#include "ops/packing.h"
#include "plan.h"
#include "base/object.h"

#include <string.h>

extern const GstGpuProgramSource gst_gpu_program_warp_colors;
extern const GstGpuProgramSource gst_gpu_program_warp_general;
extern const GstGpuProgramSource gst_gpu_program_warp_toned;
extern const GstGpuProgramSource gst_gpu_program_warp_tuned;

static const GstGpuKernelInfo kernels[GST_GPU_WARP_N_KERNELS] = {
  [GST_GPU_WARP_KERNEL_NEAREST] = { &gst_gpu_program_warp_general, "warp_nearest" },
  [GST_GPU_WARP_KERNEL_BILINEAR] = { &gst_gpu_program_warp_general, "warp_bilinear" },
  [GST_GPU_WARP_KERNEL_BICUBIC] = { &gst_gpu_program_warp_general, "warp_bicubic" },
  [GST_GPU_WARP_KERNEL_TONED] = { &gst_gpu_program_warp_toned, "warp_toned" },
  [GST_GPU_WARP_KERNEL_WORDS] = { &gst_gpu_program_warp_tuned, "warp_words" },
  [GST_GPU_WARP_KERNEL_WORDS_LENS] = { &gst_gpu_program_warp_tuned, "warp_words_lens" },
  [GST_GPU_WARP_KERNEL_BYTES] = { &gst_gpu_program_warp_tuned, "warp_bytes" },
  [GST_GPU_WARP_KERNEL_BYTES_LENS] = { &gst_gpu_program_warp_tuned, "warp_bytes_lens" },
  [GST_GPU_WARP_KERNEL_COLORS] = { &gst_gpu_program_warp_colors, "warp_colors", .variant = 1 },
  [GST_GPU_WARP_KERNEL_COLORS_NEAREST] = { &gst_gpu_program_warp_colors, "warp_colors_nearest",
      .variant = 2 },
  [GST_GPU_WARP_KERNEL_COLORS_ON_CPU] = { &gst_gpu_program_warp_colors, "warp_colors_on_cpu",
      .variant = 3 },
};

struct _GstGpuWarp
{
  GObject parent;

  GstGpuStream *stream;
  /* Where a source is demosaiced or unpacked to, and where a destination is packed from. */
  GstGpuAllocation *readable;
  GstGpuAllocation *writable;

  /* The plan's kernel, or NULL if there is no plan; the plan; and what it was made for. */
  gpointer kernel;
  GstGpuWarpPlan *plan;
  GstGpuWarpOptions options;
  GstGpuImageInfo source;
  GstVideoRectangle crop;
  GstGpuImageInfo destination;
};

GST_GPU_DEFINE_TYPE (GstGpuWarp, gst_gpu_warp, G_TYPE_OBJECT)

static void
gst_gpu_warp_finalize (GObject *object)
{
  GstGpuWarp *self = GST_GPU_WARP (object);

  g_clear_pointer (&self->readable, gst_gpu_allocation_unref);
  g_clear_pointer (&self->writable, gst_gpu_allocation_unref);
  g_aligned_free (self->plan);
  g_clear_object (&self->stream);

  G_OBJECT_CLASS (gst_gpu_warp_parent_class)->finalize (object);
}

static void
gst_gpu_warp_class_init (GstGpuWarpClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_warp_finalize;
}

static void
gst_gpu_warp_init (GstGpuWarp *self)
{
  /* An instance is not aligned well enough on every platform to hold it. */
  self->plan = g_aligned_alloc0 (1, sizeof (GstGpuWarpPlan), G_ALIGNOF (GstGpuWarpPlan));
}

/**
 * gst_gpu_warp_new:
 * @stream: the stream that it queues its work on
 *
 * Returns: (transfer full): a warp
 */
GstGpuWarp *
gst_gpu_warp_new (GstGpuStream *stream)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), NULL);

  GstGpuWarp *self = create_instance ();
  self->stream = g_object_ref (stream);
  return self;
}

static gboolean
check_images (GstGpuWarp *self, GstGpuImage *source, GstGpuImage *destination, GError **error)
{
  if (source->info.batch != 1 || destination->info.batch != 1)
    return gst_gpu_refuse (error, "a batch cannot be warped");
  if (destination->info.format->model == GST_GPU_COLOR_MODEL_BAYER)
    return gst_gpu_refuse (error, "a Bayer image cannot be a destination");
  return gst_gpu_image_check_apart (source, destination, error) &&
      gst_gpu_image_check_stream (source, self->stream, error) &&
      gst_gpu_image_check_stream (destination, self->stream, error);
}

static gboolean
update_plan (GstGpuWarp *self, const GstGpuWarpOptions *options, const GstGpuImageInfo *in,
    const GstVideoRectangle *crop, const GstGpuImageInfo *out, GError **error)
{
  /* Bytes that differ where the values do not would only cost a new plan. */
  if (self->kernel &&
      memcmp ((const guint8 *) options, (const guint8 *) &self->options, sizeof *options) == 0 &&
      memcmp (crop, &self->crop, sizeof *crop) == 0 &&
      gst_gpu_image_info_is_equal (in, &self->source) &&
      gst_gpu_image_info_is_equal (out, &self->destination))
    return TRUE;

  self->kernel = NULL;
  if (!gst_gpu_warp_plan_init (self->plan, options, in, crop, out,
          self->stream->context->device->description.kind == GST_GPU_DEVICE_KIND_CPU, error))
    return FALSE;
  memcpy (&self->options, options, sizeof *options);
  self->source = *in;
  self->crop = *crop;
  self->destination = *out;

  const gchar *name = kernels[self->plan->kernel].name;
  GST_DEBUG ("%s %dx%d to %s %dx%d with %s", in->format->name, in->width, in->height,
      out->format->name, out->width, out->height, name);
  self->kernel =
      gst_gpu_context_load_kernel (self->stream->context, &kernels[self->plan->kernel], error);
  return self->kernel != NULL;
}

/**
 * gst_gpu_warp_run:
 * @warp: a warp
 * @options: what to do
 * @source: the image to read
 * @crop: (nullable): the part of @source that counts as the frame, or %NULL for all of it
 * @destination: the image to fill, which @source may not overlap
 * @error: why not
 *
 * Queues the warp. Keep the images alive until the stream has run it.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_warp_run (GstGpuWarp *warp, const GstGpuWarpOptions *options, GstGpuImage *source,
    const GstVideoRectangle *crop, GstGpuImage *destination, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_WARP (warp) && warp->stream, FALSE);
  g_return_val_if_fail (options && source && destination, FALSE);

  if (!check_images (warp, source, destination, error))
    return FALSE;

  g_autoptr (GstGpuImage) in = source->info.format->model == GST_GPU_COLOR_MODEL_BAYER
      ? gst_gpu_demosaic (source, &warp->readable, warp->stream, error)
      : gst_gpu_unpack (source, &warp->readable, warp->stream, error);
  g_autoptr (GstGpuImage) out =
      in ? gst_gpu_get_stand_in (destination, &warp->writable, warp->stream, error) : NULL;
  if (!out ||
      !update_plan (
          warp, options, &in->info, crop ? crop : &(GstVideoRectangle){ 0 }, &out->info, error))
    return FALSE;

  GstGpuArg args[] = { GST_GPU_ARG (out->allocation->block.handle),
    GST_GPU_ARG (in->allocation->block.handle), GST_GPU_ARG (warp->plan->params),
    GST_GPU_ARG (warp->plan->stages) };
  GstGpuLaunch launch = {
    .groups = { warp->plan->groups[0], warp->plan->groups[1], 1 },
    .group_size = { GPU_WARP_WIDTH, GPU_WARP_HEIGHT, 1 },
    .args = args,
    .n_args = G_N_ELEMENTS (args) - (warp->plan->kernel != GST_GPU_WARP_KERNEL_TONED),
  };
  return gst_gpu_stream_launch (warp->stream, warp->kernel, &launch, error) &&
      gst_gpu_pack (out, destination, warp->stream, error);
}
