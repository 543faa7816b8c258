/* The descriptor of a format.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-format.h>

/* Components 0 to 2 are Y, U, V or R, G, B; grey and Bayer have only the first. */
#define GST_GPU_ALPHA 3

/* A tensor of pictures has one of the data types below this. */
#define GST_GPU_N_PICTURE_TYPES (GST_GPU_DATA_TYPE_INT8 + 1)

typedef struct
{
  guint8 plane;
  /* Bytes to the first sample of a row, and from one sample to the next. */
  guint8 offset;
  /* 0 if the format lacks the component. */
  guint8 step;
  /* log2 of the subsampling. */
  guint8 sub_x;
  guint8 sub_y;
} GstGpuComponent;

/* A row as a run of cells, each a number whose bit fields are the next few samples. A field with
 * fewer bits than the format's depth stands for the nearest code of that depth. */
typedef struct
{
  /* In bytes. */
  guint8 size;
  guint8 n_samples;
  gboolean big_endian;
  /* Each field's lowest bit, and its bits: none for a sample that is not stored. */
  guint8 places[4];
  guint8 bits[4];
} GstGpuPacking;

struct _GstGpuFormat
{
  const gchar *name;
  GstVideoFormat video_format;
  GstGpuColorModel model;
  GstGpuDataType type;
  /* Bits in a code, or 0 where values are nominally 0 to 1. */
  guint8 depth;
  /* Unused bits below a code. */
  guint8 shift;
  guint8 n_planes;
  /* Without alpha, a fourth component is padding. */
  gboolean has_alpha;
  GstGpuComponent components[4];
  /* Where red lies in a Bayer format's 2x2 cell. */
  guint8 red_x;
  guint8 red_y;
  gboolean is_common;
  /* Both NULL, unless samples are bit-packed or big-endian. `shift` and the components' offsets and
   * steps then hold only for `unpacked`, the format of the same samples as whole bytes or words. */
  const GstGpuPacking *packing;
  const GstGpuFormat *unpacked;
};

/* Planar float RGB whose values are codes of `depth` bits: a Bayer image after demosaicing. */
const GstGpuFormat *gst_gpu_format_for_demosaiced (guint depth);

gint gst_gpu_channels_count (GstGpuChannels channels);

/* What a row's address is a multiple of: the bytes in a sample, or 1 if it is bit-packed. */
guint gst_gpu_format_get_sample_size (const GstGpuFormat *format);

/* Whether its samples are whole big-endian words. */
static inline gboolean
gst_gpu_format_is_swapped (const GstGpuFormat *format)
{
  return format->packing && format->packing->n_samples == 1;
}

/* Whether each pixel is one cell: of 32 bits with colours at full depth, or of 16 with no alpha. */
static inline gboolean
gst_gpu_format_has_pixel_cells (const GstGpuFormat *format)
{
  return format->packing && format->packing->n_samples == 4 &&
      format->components[0].step == 2 * format->packing->size;
}

/* The least run of pixels that shares neither a chroma sample nor a cell with the next. */
guint gst_gpu_format_get_column_grid (const GstGpuFormat *format);

/* The values that mean none and all of a full-range component. */
void gst_gpu_format_get_nominal_range (const GstGpuFormat *format, gdouble range[2]);

/* The bytes in a row of a plane that hold samples, and the number of rows. */
void gst_gpu_format_get_plane_size (
    const GstGpuFormat *format, guint plane, gint width, gint height, gsize *row_size, gsize *rows);
