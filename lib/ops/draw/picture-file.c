/* Reads a PNG file as a picture for a draw list.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/file.h"

#include <gst/gpu/gpu-draw.h>
#include <png.h>

/* Holds the largest picture in 16 bits, uncompressed. */
#define MOST_MEGABYTES 300
#define PIXEL_SIZE 4

/* What must outlive libpng's jump. */
typedef struct
{
  png_structp png;
  png_infop info;
  guint8 *pixels;
  guint width;
  guint height;
} Decoder;

static void
fail (png_structp png, const gchar *message)
{
  gst_gpu_refuse (png_get_error_ptr (png), "%s", message);
  png_longjmp (png, 1);
}

static void
ignore (png_structp png, const gchar *message)
{
}

/* Text and profiles are compressed too, and could unpack to any size, so they are passed over. */
static void
choose_chunks (png_structp png)
{
  static const png_byte wanted[] = "cHRM\0gAMA\0sBIT\0sRGB";

  png_set_benign_errors (png, TRUE);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_AS_DEFAULT, wanted, sizeof wanted / 5);
}

/* libpng's simplified calls would do, but they spoil interlaced pictures of 16 bits. Returns the
 * number of passes. */
static gint
ask_for_bgra (png_structp png)
{
  png_set_expand (png);
  png_set_gray_to_rgb (png);
  png_set_alpha_mode_fixed (png, PNG_ALPHA_PNG, PNG_DEFAULT_sRGB);
  png_set_scale_16 (png);
  png_set_add_alpha (png, 255, PNG_FILLER_AFTER);
  png_set_bgr (png);
  return png_set_interlace_handling (png);
}

static gboolean
read_pixels (Decoder *self, GError **error)
{
  png_read_info (self->png, self->info);
  self->width = png_get_image_width (self->png, self->info);
  self->height = png_get_image_height (self->png, self->info);
  if (MAX (self->width, self->height) > GST_GPU_MAX_SIZE ||
      self->width * self->height > GST_GPU_MAX_PICTURE_PIXELS)
    return gst_gpu_refuse (error,
        "it has %ux%u pixels, and the limit is %d in all and %d on a side", self->width,
        self->height, GST_GPU_MAX_PICTURE_PIXELS, GST_GPU_MAX_SIZE);

  gsize stride = (gsize) self->width * PIXEL_SIZE;
  gint passes = ask_for_bgra (self->png);
  png_read_update_info (self->png, self->info);
  if (png_get_rowbytes (self->png, self->info) != stride)
    png_error (self->png, "libpng cannot convert it");
  if (!(self->pixels = g_try_malloc0_n (self->height, stride)))
    png_error (self->png, "out of memory");

  for (guint row = 0; row < passes * self->height; row++)
    png_read_row (self->png, self->pixels + row % self->height * stride, NULL);
  return TRUE;
}

static gboolean
decode (Decoder *self, FILE *file, GError **error)
{
  self->png = png_create_read_struct (PNG_LIBPNG_VER_STRING, (gpointer) error, fail, ignore);
  if (!self->png || !(self->info = png_create_info_struct (self->png)))
    return gst_gpu_refuse (error, "out of memory");
  if (setjmp (png_jmpbuf (self->png)))
    return FALSE;
  png_init_io (self->png, file);
  /* Our own limit has the better message. */
  png_set_user_limits (self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  choose_chunks (self->png);
  return read_pixels (self, error);
}

/**
 * gst_gpu_picture_load:
 * @filename: (type filename): a regular file with a PNG picture
 * @error: the file's name and what is wrong with it
 *
 * Reads a picture in 8 bits with straight alpha. Its size is checked against
 * %GST_GPU_MAX_PICTURE_PIXELS before anything is unpacked. A `gAMA` chunk converts it to sRGB's
 * gamma; profiles are ignored.
 *
 * Returns: (transfer full): the picture, at (0, 0) and in its own size, or %NULL
 */
GstVideoOverlayRectangle *
gst_gpu_picture_load (const gchar *filename, GError **error)
{
  g_return_val_if_fail (filename, NULL);

  g_autoptr (GError) cause = NULL;
  g_autoptr (GstGpuFile) file = gst_gpu_file_open (filename, MOST_MEGABYTES, &cause);
  Decoder decoder = { 0 };
  gboolean decoded = file && decode (&decoder, file, &cause);

  png_destroy_read_struct (&decoder.png, &decoder.info, NULL);
  if (!decoded) {
    g_autofree gchar *name = g_filename_display_name (filename);

    g_free (decoder.pixels);
    gst_gpu_refuse (error, "cannot read the PNG picture %s: %s", name, cause->message);
    return NULL;
  }

  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_wrapped (decoder.pixels, (gsize) decoder.width * decoder.height * PIXEL_SIZE);
  gst_buffer_add_video_meta (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, decoder.width, decoder.height);
  return gst_video_overlay_rectangle_new_raw (
      buffer, 0, 0, decoder.width, decoder.height, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
}
