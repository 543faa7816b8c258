/* gpuwarp's properties, and the options that follow from them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/device.h"
#include "common/param-specs.h"

/* As the user gave them, usable or not. */
typedef struct
{
  GstGpuWarpMethod method;
  guint border_color;
  GstGpuNumbers matrix;
  gboolean inverse;
  gdouble angle;
  GstGpuNumbers camera_matrix;
  GstGpuNumbers distortion;
  GstGpuLensModel lens_model;
  gdouble zoom;
  gdouble fisheye_focus;

  /* What the user last set lens-model to, if anything. It serves a file that names no model. */
  gboolean model_chosen;
  GstGpuLensModel chosen_model;

  /* The calibration file or NULL, and why it is unusable or else what it holds. */
  gchar *filename;
  GError *file_error;
  GstGpuLens file;
} GstGpuWarpSettings;

void gst_gpu_warp_settings_install_properties (GObjectClass *klass);

void gst_gpu_warp_settings_init (GstGpuWarpSettings *settings);
void gst_gpu_warp_settings_clear (GstGpuWarpSettings *settings);

/* These take the object lock of `owner`, which guards the settings, and return whether they know
 * the id. Setting calibration-file reads it, so that the streaming thread never has to. */
gboolean gst_gpu_warp_settings_set_property (
    GstGpuWarpSettings *settings, GstObject *owner, guint id, const GValue *value);
gboolean gst_gpu_warp_settings_get_property (
    const GstGpuWarpSettings *settings, GstObject *owner, guint id, GValue *value);

gboolean gst_gpu_warp_settings_get_options (
    const GstGpuWarpSettings *settings, GstGpuWarpOptions *options, GError **error);

/* What the user should hear of a calibration file that is usable but leaves room for doubt, or
 * NULL.
 */
gchar *gst_gpu_warp_settings_get_doubt (const GstGpuWarpSettings *settings);

/* Sets an error for unusable properties with the message of `cause`, and names the calibration
 * file, if it is not NULL. Returns FALSE. */
gboolean gst_gpu_warp_refuse_settings (GError **error, const GError *cause, const gchar *filename);
