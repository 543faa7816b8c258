/* gpuwarp's properties, and the options that follow from them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/properties.h"

#include <gst/gpu/gpu.h>

/* What setting the lens's properties has left behind. */
typedef struct
{
  /* The calibration file, or NULL if there is none or it is unreadable. */
  GstGpuCalibration *file;
  /* Why the file or its camera is unusable, or else the camera's lens and what that leaves out. */
  GError *error;
  GstGpuLens lens;
  gchar *warning;
  /* Whether the lens has been copied to the properties, and whether camera-matrix was set since. */
  gboolean copied;
  gboolean overridden;
  /* What the user last set lens-model to, if anything. It serves a file that names no model. */
  GstGpuChoice chosen_model;
} GstGpuLensState;

/* As the user gave them, usable or not. */
typedef struct
{
  GstGpuWarpMethod method;
  guint border_color;
  GstGpuToneMap tone_map;
  gboolean premultiply;
  GstGpuNumbers matrix;
  gboolean inverse;
  gdouble angle;
  GstGpuNumbers camera_matrix;
  GstGpuNumbers distortion;
  GstGpuLensModel lens_model;
  gdouble zoom;
  gdouble fisheye_focus;
  const gchar *filename;
  const gchar *camera;
  gboolean rectify;
  /* NULL until one of the lens's properties is set. */
  const GstGpuLensState *state;
} GstGpuWarpSettings;

/* `offset` is that of the settings in the instance. Setting calibration-file reads it, so that the
 * streaming thread never has to. */
void gst_gpu_warp_settings_install_properties (gpointer klass, gsize offset);

gboolean gst_gpu_warp_settings_get_options (
    const GstGpuWarpSettings *settings, GstGpuWarpOptions *options, GError **error);

/* What the user should hear of a calibration file that is usable but leaves room for doubt, or
 * NULL.
 */
gchar *gst_gpu_warp_settings_get_doubt (const GstGpuWarpSettings *settings);

/* Sets an error for unusable properties with the message of `cause`, and names the calibration
 * file, if that is not "". Returns FALSE. */
gboolean gst_gpu_warp_refuse_settings (GError **error, const GError *cause, const gchar *filename);
