/* A document's known keys, and the cameras that they belong to.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "keys.h"

typedef struct _GstGpuScope GstGpuScope;

/* A mapping, a list, or the keys of a mapping that have the same tag. */
struct _GstGpuScope
{
  GstGpuScope *parent;
  /* Its key or its tag; NULL for the root and for a list's item. */
  const gchar *name;
  /* The value of its camera_name, or NULL. */
  const gchar *label;
  gboolean tagged;
  /* The role of its key, if that is a camera matrix's or the coefficients'. */
  GstGpuRole group;
  /* The key of the camera matrix or of the fx that makes it a camera, or NULL. */
  const gchar *anchor;
  gboolean has_matrix;
  gboolean has_translation;
  /* In it and below. */
  guint n_cameras;
  /* The nearest that has any, from itself up. */
  const GstGpuScope *holder;
};

typedef struct
{
  GstGpuMember member;
  GstGpuRole role;
  gboolean basic;
  const GstGpuScope *scope;
} GstGpuField;

/* Points into its document. */
typedef struct
{
  /* All in the file's order. */
  GArray *fields;
  GPtrArray *scopes;
  GPtrArray *cameras;
  /* The cameras' names, and then NULL. */
  GPtrArray *names;
  /* The scope of the first camera matrix, if the basic keys are worth trying alone; else NULL. */
  const GstGpuScope *basic_camera;
} GstGpuOutline;

void gst_gpu_outline_init (GstGpuOutline *outline, GstGpuDocument *document);
void gst_gpu_outline_clear (GstGpuOutline *outline);

/* Finds a camera by its name or its index, or with NULL the only one. An error lists them. */
const GstGpuScope *gst_gpu_outline_choose (
    const GstGpuOutline *outline, const gchar *camera, GError **error);

/* For messages: "cam0, cam1". */
gchar *gst_gpu_outline_list_cameras (const GstGpuOutline *outline);
