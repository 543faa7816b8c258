/* Describes tensors of any rank, and reads and writes their caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/error.h"
#include "base/gather.h"
#include "number-type.h"

/* NNStreamer writes either between the tensors of one buffer. */
#define TENSOR_SEPARATORS ",."

static GstGpuTensorInfo *
copy_tensor_info (const GstGpuTensorInfo *info)
{
  return g_memdup2 (info, sizeof *info);
}

G_DEFINE_BOXED_TYPE (GstGpuTensorInfo, gst_gpu_tensor_info, copy_tensor_info, g_free)

/**
 * gst_gpu_tensor_info_init:
 * @info: (out caller-allocates): the description to fill
 * @kind: the kind of number that each item is
 * @bits: the bits in an item
 * @shape: (array length=rank): lengths from 1 to %G_MAXINT, the outermost first
 * @rank: 1 to %GST_GPU_MAX_RANK
 * @error: what is out of range
 *
 * Describes a tensor. A scalar has one dimension, of length 1.
 *
 * Returns: whether the arguments are usable
 */
gboolean
gst_gpu_tensor_info_init (GstGpuTensorInfo *info, GstGpuNumberKind kind, guint bits,
    const gint64 *shape, guint rank, GError **error)
{
  GstGpuTensorInfo made = { .kind = kind, .bits = bits, .rank = rank, .size = bits / 8 };

  g_return_val_if_fail (info && (shape || !rank), FALSE);

  if (!gst_gpu_number_type_find (kind, bits))
    return gst_gpu_refuse (error, "no number of that kind has %u bits", bits);
  if (rank < 1 || rank > GST_GPU_MAX_RANK)
    return gst_gpu_refuse (error, "a rank of %u is outside 1 to %d", rank, GST_GPU_MAX_RANK);
  for (guint d = 0; d < rank; d++) {
    if (shape[d] < 1 || shape[d] > G_MAXINT)
      return gst_gpu_refuse (
          error, "a length of %" G_GINT64_FORMAT " is outside 1 to %d", shape[d], G_MAXINT);
    if (!g_size_checked_mul (&made.size, made.size, (gsize) shape[d]))
      return gst_gpu_refuse (error, "the tensor is too large for this machine's addresses");
    made.shape[d] = shape[d];
  }
  *info = made;
  return TRUE;
}

/* The field's entry for each tensor; none if it is missing. */
static GStrv
split_field (const GstStructure *structure, const gchar *field)
{
  const gchar *text = gst_structure_get_string (structure, field);

  return g_strsplit_set (text ? text : "", TENSOR_SEPARATORS, -1);
}

static const GstStructure *
get_tensor_structure (const GstCaps *caps)
{
  const GstStructure *first = gst_caps_is_fixed (caps) ? gst_caps_get_structure (caps, 0) : NULL;

  return first && gst_structure_has_name (first, GST_GPU_TENSOR_MEDIA_TYPE) ? first : NULL;
}

/**
 * gst_gpu_caps_get_n_tensors:
 * @caps: any caps
 *
 * Returns: how many tensors they give dimensions for; 0 unless they are fixed `other/tensors` caps
 */
guint
gst_gpu_caps_get_n_tensors (const GstCaps *caps)
{
  g_return_val_if_fail (GST_IS_CAPS (caps), 0);

  const GstStructure *structure = get_tensor_structure (caps);
  if (!structure)
    return 0;

  g_auto (GStrv) dimensions = split_field (structure, "dimensions");
  return g_strv_length (dimensions);
}

static gboolean
read_dimensions (GstGpuTensorInfo *info, const GstGpuNumberType *type, const gchar *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", GST_GPU_MAX_RANK);
  guint rank = g_strv_length (parts);
  gint64 shape[GST_GPU_MAX_RANK] = { 0 };

  for (guint i = 0; i < rank; i++) {
    if (!g_ascii_string_to_signed (
            g_strstrip (parts[i]), 10, 1, G_MAXINT, &shape[rank - 1 - i], NULL))
      return FALSE;
  }
  return gst_gpu_tensor_info_init (info, type->kind, type->bits, shape, rank, NULL);
}

/**
 * gst_gpu_tensor_info_from_caps:
 * @info: (out caller-allocates): the description to fill
 * @caps: fixed `other/tensors` caps
 * @index: which of their tensors, from 0
 * @error: what is missing or not supported
 *
 * Describes one tensor of the buffers that have these caps. Its rank is the number of dimensions
 * that the caps list, though NNStreamer may leave out outer ones of length 1.
 *
 * Returns: whether the caps are usable, and have that tensor
 */
gboolean
gst_gpu_tensor_info_from_caps (
    GstGpuTensorInfo *info, const GstCaps *caps, guint index, GError **error)
{
  g_return_val_if_fail (info && GST_IS_CAPS (caps), FALSE);

  const GstStructure *structure = get_tensor_structure (caps);
  if (!structure)
    return gst_gpu_refuse (error, "the caps are not the fixed caps of a tensor");

  g_auto (GStrv) types = split_field (structure, "types");
  g_auto (GStrv) dimensions = split_field (structure, "dimensions");
  guint count = g_strv_length (dimensions);
  if (count == 0 || count != g_strv_length (types))
    return gst_gpu_refuse (error, "the caps do not give the type and dimensions of each tensor");
  if (index >= count)
    return gst_gpu_refuse (error, "the caps have no tensor %u: the last is %u", index, count - 1);

  const GstGpuNumberType *type = gst_gpu_number_type_from_name (g_strstrip (types[index]));
  if (!type)
    return gst_gpu_refuse (error, "the tensor's type, %s, is not supported", types[index]);
  return read_dimensions (info, type, dimensions[index]) ||
      gst_gpu_refuse (error, "the tensor's dimensions, %s, are unusable", dimensions[index]);
}

/**
 * gst_gpu_caps_new_for_tensors:
 * @infos: (array length=n_infos): the tensors in each buffer
 * @n_infos: at least 1
 *
 * Returns: (transfer full): their fixed `other/tensors` caps, without a `framerate`
 */
GstCaps *
gst_gpu_caps_new_for_tensors (const GstGpuTensorInfo *infos, guint n_infos)
{
  g_return_val_if_fail (infos && n_infos > 0 && n_infos <= G_MAXINT, NULL);

  g_autoptr (GString) types = g_string_new (NULL);
  g_autoptr (GString) dimensions = g_string_new (NULL);
  for (const GstGpuTensorInfo *info = infos; info < infos + n_infos; info++) {
    const GstGpuNumberType *type = gst_gpu_number_type_find (info->kind, info->bits);

    g_return_val_if_fail (type && info->rank >= 1 && info->rank <= GST_GPU_MAX_RANK, NULL);
    g_string_append_printf (types, "%s,", type->name);
    for (guint d = info->rank; d-- > 0;)
      g_string_append_printf (dimensions, "%" G_GINT64_FORMAT "%c", info->shape[d], d ? ':' : ',');
  }
  g_string_truncate (types, types->len - 1);
  g_string_truncate (dimensions, dimensions->len - 1);
  return gst_caps_new_simple (GST_GPU_TENSOR_MEDIA_TYPE, "format", G_TYPE_STRING, "static",
      "num_tensors", G_TYPE_INT, (gint) n_infos, "types", G_TYPE_STRING, types->str, "dimensions",
      G_TYPE_STRING, dimensions->str, NULL);
}

/**
 * gst_gpu_caps_new_for_tensors_pointers: (rename-to gst_gpu_caps_new_for_tensors)
 * @infos: (array length=n_infos): the tensors in each buffer
 * @n_infos: at least 1
 * @error: that one is %NULL
 *
 * gst_gpu_caps_new_for_tensors() as bindings call it.
 *
 * Returns: (transfer full): the caps, or %NULL
 */
GstCaps *
gst_gpu_caps_new_for_tensors_pointers (
    GstGpuTensorInfo *const *infos, guint n_infos, GError **error)
{
  g_autofree GstGpuTensorInfo *all = gst_gpu_gather (infos, n_infos, sizeof *all, "tensor", error);

  return all ? gst_gpu_caps_new_for_tensors (all, n_infos) : NULL;
}
