/* One camera's share of an outline, while it is read into a lens.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "outline.h"

/* How closely a field belongs to the camera. Within each, the nearer mapping comes first. */
typedef enum
{
  /* Beside the camera matrix, or in a mapping around it that has no other camera. */
  GST_GPU_REACH_NEAR = 1 << 0,
  /* Anywhere else in such a mapping. */
  GST_GPU_REACH_OWN = 1 << 1,
  /* In a mapping around several cameras. */
  GST_GPU_REACH_SHARED = 1 << 2,
  /* Of no camera in particular. */
  GST_GPU_REACH_STRAY = 1 << 3,
} GstGpuReach;

typedef struct
{
  const GstGpuField *field;
  GstGpuRole role;
  GstGpuReach reach;
  guint distance;
  gboolean used;
} GstGpuSeen;

typedef struct
{
  /* Of GstGpuSeen. */
  GArray *seen;
  /* Whether the whole file is taken as one camera, of which only the basic keys are read. */
  gboolean basic;
  GstGpuLens lens;
  /* What the user should hear, in clauses. */
  GString *notes;
} GstGpuReading;

typedef gboolean (*GstGpuReadFunc) (
    GstGpuVector *vector, const GstGpuMember *member, GError **error);

void gst_gpu_reading_init (GstGpuReading *reading, const GstGpuOutline *outline,
    const GstGpuScope *camera, gboolean basic, GstGpuLensModel model);
void gst_gpu_reading_clear (GstGpuReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuReading, gst_gpu_reading_clear)

/* Reads the closest fields of `role` within `reach`, which must agree but for trailing zeros, and
 * marks them as used. With none, `vector` is empty. `first`, if not NULL, gets the first or NULL.
 */
gboolean gst_gpu_reading_take (GstGpuReading *reading, GstGpuRole role, GstGpuReach reach,
    GstGpuReadFunc read, GstGpuVector *vector, const GstGpuField **first, GError **error);

void gst_gpu_reading_note (GstGpuReading *reading, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* The steps, in their order. */
gboolean gst_gpu_reading_take_intrinsics (GstGpuReading *reading, GError **error);
void gst_gpu_reading_take_window (GstGpuReading *reading);
gboolean gst_gpu_reading_take_rectification (
    GstGpuReading *reading, gboolean rectify, GError **error);
void gst_gpu_reading_note_leftovers (GstGpuReading *reading);

/* These give fx, fy, cx and cy, with the skew past the count; a GstGpuLensModel, or nothing for an
 * empty name; the nine numbers of a rotation; and fx, fy, cx and cy. The last two give nothing for
 * zeros. */
gboolean gst_gpu_read_camera (GstGpuVector *camera, const GstGpuMember *member, GError **error);
gboolean gst_gpu_read_model (GstGpuVector *model, const GstGpuMember *member, GError **error);
gboolean gst_gpu_read_rotation (GstGpuVector *rotation, const GstGpuMember *member, GError **error);
gboolean gst_gpu_read_projection (GstGpuVector *camera, const GstGpuMember *member, GError **error);

/* Whether such a rotation, or such a projection for this lens, moves any pixel. */
gboolean gst_gpu_rotation_matters (const GstGpuVector *rotation);
gboolean gst_gpu_projection_matters (const GstGpuVector *camera, const GstGpuLens *lens);
