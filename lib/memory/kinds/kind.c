/* The list of the kinds of memory, and what may be asked of one.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "kind.h"

#include <gst/gpu/gpu-element.h>

#define DECLARE_KIND(name) extern const GstGpuMemoryKind gst_gpu_memory_kind_##name;
#define LIST_KIND(name) &gst_gpu_memory_kind_##name,

FOR_EACH_FOREIGN_MEMORY_KIND (DECLARE_KIND)

/* System memory owns anything, so it is the last. */
static const GstGpuMemoryKind *const kinds[] = { &gst_gpu_memory_kind_own,
  FOR_EACH_FOREIGN_MEMORY_KIND (LIST_KIND) & gst_gpu_memory_kind_system };

static gpointer
copy_kind (gpointer kind)
{
  return kind;
}

static void
free_kind (gpointer kind)
{
}

G_DEFINE_BOXED_TYPE (GstGpuMemoryKind, gst_gpu_memory_kind, copy_kind, free_kind)

/**
 * gst_gpu_memory_kind_get_nth:
 * @index: a number from 0
 *
 * Lists the kinds that this build has.
 *
 * Returns: (transfer none) (nullable): a kind, or %NULL after the last
 */
const GstGpuMemoryKind *
gst_gpu_memory_kind_get_nth (guint index)
{
  return index < G_N_ELEMENTS (kinds) ? kinds[index] : NULL;
}

/**
 * gst_gpu_memory_kind_from_features:
 * @features: (nullable): the features of a caps structure
 *
 * Returns: (transfer none) (nullable): the kind whose feature they name, or %NULL if they name none
 */
const GstGpuMemoryKind *
gst_gpu_memory_kind_from_features (const GstCapsFeatures *features)
{
  if (!features || gst_caps_features_is_any (features))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (kinds[i]->feature && gst_caps_features_contains (features, kinds[i]->feature))
      return kinds[i];
  }
  return NULL;
}

/**
 * gst_gpu_memory_get_kind:
 * @memory: any memory
 *
 * Returns: (transfer none): its kind. What the library does not know counts as system memory.
 */
const GstGpuMemoryKind *
gst_gpu_memory_get_kind (GstMemory *memory)
{
  gsize i = 0;

  g_return_val_if_fail (memory, NULL);

  while (i + 1 < G_N_ELEMENTS (kinds) && !kinds[i]->owns (memory))
    i++;
  return kinds[i];
}

const GstGpuMemoryKind *
gst_gpu_get_buffer_kind (GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) == 1
      ? gst_gpu_memory_get_kind (gst_buffer_peek_memory (buffer, 0))
      : &gst_gpu_memory_kind_system;
}

/**
 * gst_gpu_memory_kind_get_feature:
 * @kind: a kind
 *
 * Returns: (nullable): its caps feature, or %NULL if it travels under plain caps
 */
const gchar *
gst_gpu_memory_kind_get_feature (const GstGpuMemoryKind *kind)
{
  g_return_val_if_fail (kind, NULL);

  return kind->feature;
}

/**
 * gst_gpu_memory_kind_is_on_device:
 * @kind: a kind
 *
 * Returns: whether its memory belongs to a context, in which the device works on it in place
 */
gboolean
gst_gpu_memory_kind_is_on_device (const GstGpuMemoryKind *kind)
{
  g_return_val_if_fail (kind, FALSE);

  return kind->is_in != NULL;
}

/**
 * gst_gpu_memory_kind_fits_backend:
 * @kind: a kind
 * @backend: a back end, or %GST_GPU_BACKEND_AUTO while it is not known
 *
 * Returns: whether an element on that back end should offer the kind
 */
gboolean
gst_gpu_memory_kind_fits_backend (const GstGpuMemoryKind *kind, GstGpuBackend backend)
{
  g_return_val_if_fail (kind, FALSE);

  return backend == GST_GPU_BACKEND_AUTO || kind->backend == GST_GPU_BACKEND_AUTO ||
      kind->backend == backend;
}

/**
 * gst_gpu_memory_kind_fits_format:
 * @kind: a kind
 * @format: a format
 *
 * Returns: whether frames of that format can be exchanged in that kind of memory
 */
gboolean
gst_gpu_memory_kind_fits_format (const GstGpuMemoryKind *kind, const GstGpuFormat *format)
{
  g_return_val_if_fail (kind && format, FALSE);

  return !kind->fits_format || kind->fits_format (format);
}

/**
 * gst_gpu_format_fits_cuda_memory:
 * @format: a format
 *
 * Returns: whether this build exchanges the format as `memory:CUDAMemory`
 */
gboolean
gst_gpu_format_fits_cuda_memory (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, FALSE);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_strcmp0 (kinds[i]->feature, "memory:CUDAMemory") == 0)
      return gst_gpu_memory_kind_fits_format (kinds[i], format);
  }
  return FALSE;
}

gboolean
gst_gpu_access_end (GstGpuAccess *access, GstGpuEvent *done, GError **error)
{
  gboolean ok = access->kind->end (access, done, error);

  g_clear_pointer (&access->allocation, gst_gpu_allocation_unref);
  return ok;
}
