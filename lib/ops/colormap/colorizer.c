/* Checks a colour map's arguments, and launches its kernels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/object.h"
#include "colors.h"
#include "core/program.h"
#include "core/table.h"
#include "kernels/colormap-params.h"
#include "ops/color.h"
#include "ops/packing.h"
#include "ops/sampling.h"

#include <math.h>

#define PIXEL_SIZE 4
#define ROW_ALIGNMENT 128

extern const GstGpuProgramSource gst_gpu_program_colormap;

struct _GstGpuColorizer
{
  GObject parent;

  GstGpuStream *stream;
  GstGpuAllocation *unpacked;
  /* The ranges of the source's parts. */
  GstGpuAllocation *parts;
  /* For a destination that the kernel cannot write: what it paints, and what converts that. */
  GstGpuAllocation *painted;
  GstGpuTransform *transform;

  /* The colours as pixels of `format`, which is NULL while there are none. */
  GstGpuTable table;
  const GstGpuFormat *format;
  GstGpuColormap colormap;
  gboolean reversed;
};

GST_GPU_DEFINE_TYPE (GstGpuColorizer, gst_gpu_colorizer, G_TYPE_OBJECT)

static void
gst_gpu_colorizer_finalize (GObject *object)
{
  GstGpuColorizer *self = GST_GPU_COLORIZER (object);

  if (self->stream)
    gst_gpu_stream_wait (self->stream, NULL);
  gst_gpu_table_clear (&self->table);
  g_clear_pointer (&self->unpacked, gst_gpu_allocation_unref);
  g_clear_pointer (&self->parts, gst_gpu_allocation_unref);
  g_clear_pointer (&self->painted, gst_gpu_allocation_unref);
  g_clear_object (&self->transform);
  g_clear_object (&self->stream);

  G_OBJECT_CLASS (gst_gpu_colorizer_parent_class)->finalize (object);
}

static void
gst_gpu_colorizer_class_init (GstGpuColorizerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_colorizer_finalize;
}

static void
gst_gpu_colorizer_init (GstGpuColorizer *self)
{
}

/**
 * gst_gpu_colorizer_new:
 * @stream: the stream that it queues its work on
 *
 * Returns: (transfer full): a colorizer
 */
GstGpuColorizer *
gst_gpu_colorizer_new (GstGpuStream *stream)
{
  g_return_val_if_fail (GST_IS_GPU_STREAM (stream), NULL);

  GstGpuColorizer *self = create_instance ();
  self->stream = g_object_ref (stream);
  self->transform = gst_gpu_transform_new (stream);
  return self;
}

/**
 * gst_gpu_colormap_options_init:
 * @options: (out caller-allocates): the options to fill
 *
 * Sets the defaults: turbo, over the range of each source's finite values.
 */
void
gst_gpu_colormap_options_init (GstGpuColormapOptions *options)
{
  g_return_if_fail (options);

  *options = (GstGpuColormapOptions){ .colormap = GST_GPU_COLORMAP_TURBO };
}

/**
 * gst_gpu_colormap_options_set_input_range:
 * @options: options
 * @first: the value that gets the first colour
 * @last: the value that gets the last; it may be the lesser
 *
 * Replaces each source's own range. Values beyond it get the colour at that end.
 */
void
gst_gpu_colormap_options_set_input_range (
    GstGpuColormapOptions *options, gdouble first, gdouble last)
{
  g_return_if_fail (options);

  options->has_input_range = TRUE;
  options->input_range[0] = first;
  options->input_range[1] = last;
}

/**
 * gst_gpu_colormap_options_check:
 * @options: the options
 * @error: names the unusable option, as the element's properties spell it
 *
 * Returns: whether a colorizer can run with them
 */
gboolean
gst_gpu_colormap_options_check (const GstGpuColormapOptions *options, GError **error)
{
  g_return_val_if_fail (options, FALSE);

  const gdouble *range = options->input_range;
  if ((guint) options->colormap > GST_GPU_COLORMAP_CLASSES)
    return gst_gpu_refuse (error, "colormap is not a known colour map");
  if (options->has_input_range &&
      !(fabs (range[0]) <= G_MAXFLOAT && fabs (range[1]) <= G_MAXFLOAT &&
          (gfloat) range[0] != (gfloat) range[1]))
    return gst_gpu_refuse (error, "input-range must be two finite numbers that differ as floats");
  return TRUE;
}

static gboolean
check_images (GstGpuColorizer *self, GstGpuImage *source, const GstVideoRectangle *part,
    GstGpuImage *destination, GError **error)
{
  const GstGpuImageInfo *in = &source->info, *out = &destination->info;

  if (in->format->model != GST_GPU_COLOR_MODEL_GRAY)
    return gst_gpu_refuse (error, "a colour map takes a grey image, not %s", in->format->name);
  if (in->batch != 1 || out->batch != 1)
    return gst_gpu_refuse (error, "a colour map takes and gives one picture, not a batch");
  if (out->format->model == GST_GPU_COLOR_MODEL_BAYER)
    return gst_gpu_refuse (error, "a Bayer image cannot be a destination");
  if (part->w != out->width || part->h != out->height)
    return gst_gpu_refuse (error, "a colour map keeps the size, and %dx%d is not %dx%d", out->width,
        out->height, part->w, part->h);
  return gst_gpu_image_check_stream (source, self->stream, error) &&
      gst_gpu_image_check_stream (destination, self->stream, error) &&
      gst_gpu_image_check_apart (source, destination, error);
}

/* The destination if its pixels are aligned words of SDR RGB, else such an image in its place. */
static GstGpuImage *
get_canvas (GstGpuColorizer *self, GstGpuImage *destination, gboolean interleaved, GError **error)
{
  const GstGpuImageInfo *out = &destination->info;
  GstGpuImageInfo info;

  if (!gst_gpu_image_info_init (
          &info, gst_gpu_format_from_name ("RGBx"), out->width, out->height, error))
    return NULL;
  info.transfer = GST_VIDEO_TRANSFER_SRGB;
  info.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;

  if (out->format->model == GST_GPU_COLOR_MODEL_RGB && !out->format->packing &&
      out->format->type == GST_GPU_DATA_TYPE_UINT8 &&
      out->format->components[0].step == PIXEL_SIZE &&
      (out->offset[0] | out->stride[0]) % PIXEL_SIZE == 0 &&
      !gst_gpu_tone_map_converts (GST_GPU_TONE_MAP_AUTO, &info, out))
    return gst_gpu_image_ref (destination);

  info.interleaved = interleaved;
  gst_gpu_image_info_pack (&info, ROW_ALIGNMENT);
  return gst_gpu_allocation_reserve (
             &self->painted, self->stream, GST_GPU_BLOCK_DEVICE, info.size, error)
      ? gst_gpu_image_new_in (self->painted, &info)
      : NULL;
}

static guint32
make_pixel (const GstGpuFormat *format, guint32 argb)
{
  guint32 pixel = G_MAXUINT32;

  for (gint c = 0; c < 3; c++)
    ((guint8 *) &pixel)[format->components[c].offset] = (guint8) (argb >> (16 - 8 * c));
  return pixel;
}

static gboolean
update_table (GstGpuColorizer *self, const GstGpuColormapOptions *options,
    const GstGpuFormat *format, GError **error)
{
  gboolean descends = options->has_input_range && options->input_range[0] > options->input_range[1];
  gboolean reversed =
      options->colormap != GST_GPU_COLORMAP_CLASSES && (options->invert != FALSE) != descends;
  guint32 pixels[GPU_COLORMAP_SIZE];

  if (self->format == format && self->colormap == options->colormap && self->reversed == reversed)
    return TRUE;
  for (guint i = 0; i < GPU_COLORMAP_SIZE; i++)
    pixels[reversed ? GPU_COLORMAP_SIZE - 1 - i : i] =
        make_pixel (format, gst_gpu_colormap_get_color (options->colormap, i));

  gboolean written = gst_gpu_table_write (&self->table, self->stream, pixels, sizeof pixels, error);
  self->format = written ? format : NULL;
  self->colormap = options->colormap;
  self->reversed = reversed;
  return written;
}

static gboolean
launch (GstGpuColorizer *self, const gchar *name, guint across, guint down, GstGpuArg *args,
    guint n_args, GError **error)
{
  GstGpuLaunch how = { { across, down, 1 }, { GPU_COLORMAP_SIZE, 1, 1 }, args, n_args };
  gpointer kernel =
      gst_gpu_context_get_kernel (self->stream->context, &gst_gpu_program_colormap, name, error);

  return kernel && gst_gpu_stream_launch (self->stream, kernel, &how, error);
}

static gboolean
paint (GstGpuColorizer *self, const GstGpuColormapOptions *options, GstGpuImage *source,
    const GstVideoRectangle *part, GstGpuImage *canvas, GError **error)
{
  const GstGpuImageInfo *out = &canvas->info;
  guint across = gst_gpu_count_groups (part->w, GPU_COLORMAP_SIZE);
  guint down = gst_gpu_count_groups (part->h, GPU_COLORMAP_TILE_ROWS);
  GpuColormap params = {
    .type = gst_gpu_get_sample_type (source->info.format),
    .source = gst_gpu_get_address (&source->info, 0),
    .destination = { (gpu_long) out->offset[0], PIXEL_SIZE, out->stride[0] },
    .width = part->w,
    .height = part->h,
    .least = INFINITY,
    .greatest = -INFINITY,
    .classes = options->colormap == GST_GPU_COLORMAP_CLASSES,
    .black = make_pixel (out->format, 0),
  };

  params.source.offset +=
      (gpu_long) part->y * params.source.y_step + (gpu_long) part->x * params.source.x_step;
  if (options->has_input_range) {
    params.least = (gfloat) MIN (options->input_range[0], options->input_range[1]);
    params.greatest = (gfloat) MAX (options->input_range[0], options->input_range[1]);
  } else if (!params.classes) {
    params.n_parts = (gint) MIN (across * down, GPU_COLORMAP_SIZE);
  }
  if (!update_table (self, options, out->format, error) ||
      !gst_gpu_allocation_reserve (&self->parts, self->stream, GST_GPU_BLOCK_DEVICE,
          sizeof (gfloat[GPU_COLORMAP_SIZE][2]), error))
    return FALSE;

  GstGpuArg measuring[] = { GST_GPU_ARG (self->parts->block.handle),
    GST_GPU_ARG (source->allocation->block.handle), GST_GPU_ARG (params) };
  GstGpuArg painting[] = { GST_GPU_ARG (canvas->allocation->block.handle),
    GST_GPU_ARG (source->allocation->block.handle), GST_GPU_ARG (self->table.device->block.handle),
    GST_GPU_ARG (self->parts->block.handle), GST_GPU_ARG (params) };
  return (params.n_parts == 0 ||
             launch (self, "colormap_measure", params.n_parts, 1, measuring,
                 G_N_ELEMENTS (measuring), error)) &&
      launch (self, "colormap_paint", across, down, painting, G_N_ELEMENTS (painting), error);
}

/**
 * gst_gpu_colorizer_run:
 * @colorizer: a colorizer
 * @options: the colours and their range
 * @source: a grey image or a tensor of one channel, of any depth
 * @crop: (nullable): the part to read, inside the source; %NULL or a width of 0 means all of it
 * @destination: the image to fill, of that part's size and of any format but Bayer
 * @error: why not
 *
 * Queues giving each value its colour, as `gpucolormap` does it. NaN is black, and neither it nor
 * an infinity counts in a source's own range, which is found on the device. Keep the images alive
 * until the stream has run it.
 *
 * Returns: whether it was queued
 */
gboolean
gst_gpu_colorizer_run (GstGpuColorizer *colorizer, const GstGpuColormapOptions *options,
    GstGpuImage *source, const GstVideoRectangle *crop, GstGpuImage *destination, GError **error)
{
  GstVideoRectangle part;

  g_return_val_if_fail (GST_IS_GPU_COLORIZER (colorizer) && colorizer->stream, FALSE);
  g_return_val_if_fail (options && source && destination, FALSE);

  if (!gst_gpu_colormap_options_check (options, error) ||
      !gst_gpu_resolve_crop (&source->info, crop, &part, error) ||
      !check_images (colorizer, source, &part, destination, error))
    return FALSE;

  g_autoptr (GstGpuImage) values =
      gst_gpu_unpack (source, &colorizer->unpacked, colorizer->stream, error);
  g_autoptr (GstGpuImage) canvas =
      values ? get_canvas (colorizer, destination, source->info.interleaved, error) : NULL;
  return canvas && paint (colorizer, options, values, &part, canvas, error) &&
      (canvas == destination ||
          gst_gpu_transform_convert (colorizer->transform, canvas, destination, error));
}
