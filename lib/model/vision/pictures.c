/* Runs the transform into a request's memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pictures.h"

#include "core/image.h"

#define LAST 2

void
gst_gpu_picture_maker_clear (GstGpuPictureMaker *maker)
{
  for (gsize i = 0; i < G_N_ELEMENTS (maker->transforms); i++)
    g_clear_object (&maker->transforms[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (maker->rounded); i++)
    g_clear_pointer (&maker->rounded[i], gst_gpu_image_unref);
  maker->stream = NULL;
}

static gboolean
rounds (const GstGpuRecipe *recipe, guint count)
{
  return recipe->resizes_bytes && count == 1 && recipe->options.fit <= GST_GPU_FIT_STRETCH &&
      recipe->channels <= GST_GPU_CHANNELS_BGR && !recipe->options.normalization.has_input_range;
}

/* Pillow and torchvision resize along the rows, round to bytes, and then do the same along the
 * columns. Without that rounding, DETR's doubtful objects come and go. */
static gboolean
run_rounded (GstGpuPictureMaker *self, const GstGpuRecipe *recipe, GstGpuTransformInput input,
    GstGpuImage *picture, GError **error)
{
  const gint heights[] = { gst_gpu_recipe_turns (recipe) ? input.crop.w : input.crop.h,
    picture->info.height };
  GstGpuTransformOptions options = recipe->options;

  options.normalization = (GstGpuNormalization){ .std = { 1, 1, 1 } };
  for (gsize i = 0; i < G_N_ELEMENTS (heights); i++) {
    GstGpuImageInfo info;

    if (!gst_gpu_image_info_init (
            &info, gst_gpu_format_from_name ("RGBP"), picture->info.width, heights[i], error) ||
        !gst_gpu_image_ensure_size (&self->rounded[i], self->stream->context, &info, error) ||
        !gst_gpu_transform_run (self->transforms[i], &options, &input, 1, self->rounded[i], error))
      return FALSE;
    input = (GstGpuTransformInput){ self->rounded[i] };
    options.direction = GST_VIDEO_ORIENTATION_IDENTITY;
    options.premultiply = FALSE;
  }
  options.normalization = recipe->options.normalization;
  return gst_gpu_transform_run (self->transforms[LAST], &options, &input, 1, picture, error);
}

gboolean
gst_gpu_picture_maker_run (GstGpuPictureMaker *maker, GstGpuStream *stream,
    const GstGpuRecipe *recipe, const GstGpuTransformInput *inputs, guint count,
    const GstGpuImageInfo *picture, const GstGpuTensor *tensor, GError **error)
{
  GstGpuAllocation *device = gst_gpu_tensor_begin (tensor, stream, TRUE, error);
  GstGpuImageInfo info = *picture;

  if (!device)
    return FALSE;
  if (stream != maker->stream) {
    gst_gpu_picture_maker_clear (maker);
    maker->stream = stream;
    for (gsize i = 0; i < G_N_ELEMENTS (maker->transforms); i++)
      maker->transforms[i] = gst_gpu_transform_new (stream);
  }

  info.batch = (gint) count;
  g_autoptr (GstGpuImage) pictures = gst_gpu_image_new_in (device, &info);
  gboolean ok = rounds (recipe, count) ? run_rounded (maker, recipe, *inputs, pictures, error)
                                       : gst_gpu_transform_run (maker->transforms[LAST],
                                             &recipe->options, inputs, count, pictures, error);
  g_autoptr (GstGpuEvent) done = gst_gpu_stream_seal (stream, ok ? error : NULL);
  gst_gpu_tensor_end (tensor, done, TRUE);
  return ok && done;
}
