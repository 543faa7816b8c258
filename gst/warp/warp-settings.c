/* Installs, stores and checks gpuwarp's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "warp-settings.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT (GST_GPU_MOST_NUMBERS == GST_GPU_LENS_MAX_COEFFICIENTS);

enum
{
  PROP_METHOD = GST_GPU_BINDING_N_PROPERTIES,
  PROP_BORDER_COLOR,
  PROP_MATRIX,
  PROP_INVERSE,
  PROP_ANGLE,
  PROP_CAMERA_MATRIX,
  PROP_DISTORTION,
  PROP_LENS_MODEL,
  PROP_ZOOM,
  PROP_FISHEYE_FOCUS,
  PROP_CALIBRATION_FILE,
};

#define MEMBER(name) G_STRUCT_OFFSET (GstGpuWarpSettings, name)

static const glong members[PROP_CALIBRATION_FILE] = {
  [PROP_METHOD] = MEMBER (method),
  [PROP_BORDER_COLOR] = MEMBER (border_color),
  [PROP_MATRIX] = MEMBER (matrix),
  [PROP_INVERSE] = MEMBER (inverse),
  [PROP_ANGLE] = MEMBER (angle),
  [PROP_CAMERA_MATRIX] = MEMBER (camera_matrix),
  [PROP_DISTORTION] = MEMBER (distortion),
  [PROP_LENS_MODEL] = MEMBER (lens_model),
  [PROP_ZOOM] = MEMBER (zoom),
  [PROP_FISHEYE_FOCUS] = MEMBER (fisheye_focus),
};

/* Its range is checked with the other settings, so that a mistake is a bus error. */
static GParamSpec *
param_spec_number (const gchar *name, const gchar *nick, const gchar *blurb, gdouble initial)
{
  return g_param_spec_double (name, nick, blurb, -INFINITY, INFINITY, initial, GST_GPU_PARAM_FLAGS);
}

void
gst_gpu_warp_settings_install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_METHOD,
      g_param_spec_enum ("method", "Method", "The resampling filter", GST_TYPE_GPU_WARP_METHOD,
          GST_GPU_WARP_METHOD_BILINEAR, GST_GPU_PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_BORDER_COLOR,
      gst_gpu_param_spec_color ("border-color", "Border colour",
          "The colour of all that lies outside the input, as 0xAARRGGBB", 0xff000000));
  g_object_class_install_property (klass, PROP_MATRIX,
      gst_gpu_param_spec_numbers ("matrix", "Matrix",
          "<a,b,...>: 6 (affine) or 9 (perspective) numbers, row by row, from input to output "
          "pixels as in OpenCV, applied after the lens; empty scales to the output's size"));
  g_object_class_install_property (klass, PROP_INVERSE,
      g_param_spec_boolean ("inverse", "Inverse", "Read matrix as the map from output to input",
          FALSE, GST_GPU_PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_ANGLE,
      param_spec_number ("angle", "Angle",
          "Degrees anticlockwise, from the input's centre to the output's, unscaled; not together "
          "with matrix",
          0));
  g_object_class_install_property (klass, PROP_CAMERA_MATRIX,
      gst_gpu_param_spec_numbers (
          "camera-matrix", "Camera matrix", "<fx,fy,cx,cy> in input pixels; empty for no lens"));
  g_object_class_install_property (klass, PROP_DISTORTION,
      gst_gpu_param_spec_numbers ("distortion", "Distortion",
          "The lens's coefficients in OpenCV's order, used with camera-matrix: "
          "<k1,k2,p1,p2[,k3[,k4,k5,k6]]> for a pinhole, <k1,k2,k3,k4> for a fisheye"));
  g_object_class_install_property (klass, PROP_LENS_MODEL,
      g_param_spec_enum ("lens-model", "Lens model",
          "The model of the distortion that is removed; the output keeps the camera matrix",
          GST_TYPE_GPU_LENS_MODEL, GST_GPU_LENS_MODEL_PINHOLE, GST_GPU_PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_CALIBRATION_FILE,
      g_param_spec_string ("calibration-file", "Calibration file",
          "Sets camera-matrix, distortion and lens-model from OpenCV's YAML, XML or JSON, or a ROS "
          "camera_info, scaled from the calibrated size to the frame's",
          NULL, GST_GPU_PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_ZOOM,
      param_spec_number ("zoom", "Zoom",
          "Scales the output's focal length (0.001 to 1000); below 1 shows more of the input", 1));
  g_object_class_install_property (klass, PROP_FISHEYE_FOCUS,
      param_spec_number ("fisheye-focus", "Fisheye focus",
          "A fisheye effect that needs no calibration (-10 to 10): above 0 the picture bulges, "
          "below 0 a bulge is flattened",
          0));
}

void
gst_gpu_warp_settings_init (GstGpuWarpSettings *settings)
{
  *settings = (GstGpuWarpSettings){
    .method = GST_GPU_WARP_METHOD_BILINEAR,
    .border_color = 0xff000000,
    .zoom = 1,
  };
}

void
gst_gpu_warp_settings_clear (GstGpuWarpSettings *settings)
{
  g_clear_pointer (&settings->filename, g_free);
  g_clear_error (&settings->file_error);
}

/* Without a usable file, the lens that the last one gave is taken away. */
static void
set_file (GstGpuWarpSettings *settings, GstObject *owner, const gchar *filename)
{
  GstGpuLens lens = { 0 };
  GError *error = NULL;

  filename = filename && *filename ? filename : NULL;
  gboolean loaded = filename && gst_gpu_lens_load (&lens, filename, &error);

  GST_OBJECT_LOCK (owner);
  if (filename || settings->filename) {
    settings->camera_matrix = (GstGpuNumbers){ loaded ? 4 : 0 };
    memcpy (settings->camera_matrix.values, lens.camera_matrix, sizeof lens.camera_matrix);
    settings->distortion.count = lens.n_coefficients;
    memcpy (settings->distortion.values, lens.coefficients, sizeof lens.coefficients);
    settings->lens_model = lens.model_from_file ? lens.model : settings->chosen_model;
  }
  gst_gpu_warp_settings_clear (settings);
  settings->filename = g_strdup (filename);
  settings->file_error = error;
  settings->file = lens;
  GST_OBJECT_UNLOCK (owner);

  for (const gchar *const *name =
           (const gchar *const[]){ "camera-matrix", "distortion", "lens-model", NULL };
       *name; name++)
    g_object_notify (G_OBJECT (owner), *name);
}

gboolean
gst_gpu_warp_settings_set_property (
    GstGpuWarpSettings *settings, GstObject *owner, guint id, const GValue *value)
{
  if (id == PROP_CALIBRATION_FILE) {
    set_file (settings, owner, g_value_get_string (value));
    return TRUE;
  }
  if (id < PROP_METHOD || id > PROP_CALIBRATION_FILE)
    return FALSE;

  GST_OBJECT_LOCK (owner);
  gst_gpu_member_from_value (G_STRUCT_MEMBER_P (settings, members[id]), value);
  if (id == PROP_CAMERA_MATRIX)
    settings->file.width = settings->file.height = 0;
  if (id == PROP_LENS_MODEL) {
    settings->model_chosen = TRUE;
    settings->chosen_model = settings->lens_model;
  }
  GST_OBJECT_UNLOCK (owner);
  return TRUE;
}

gboolean
gst_gpu_warp_settings_get_property (
    const GstGpuWarpSettings *settings, GstObject *owner, guint id, GValue *value)
{
  if (id < PROP_METHOD || id > PROP_CALIBRATION_FILE)
    return FALSE;

  GST_OBJECT_LOCK (owner);
  if (id == PROP_CALIBRATION_FILE)
    g_value_set_string (value, settings->filename);
  else
    gst_gpu_member_to_value (G_STRUCT_MEMBER_P (settings, members[id]), value);
  GST_OBJECT_UNLOCK (owner);
  return TRUE;
}

gboolean
gst_gpu_warp_refuse_settings (GError **error, const GError *cause, const gchar *filename)
{
  if (!filename)
    return gst_gpu_refuse_property (error, "%s", cause->message);

  g_autofree gchar *name = g_filename_display_name (filename);
  return gst_gpu_refuse_property (error, "%s (calibration-file is %s)", cause->message, name);
}

static gboolean
check_lists (const GstGpuWarpSettings *settings, GError **error)
{
  guint matrix = settings->matrix.count, camera = settings->camera_matrix.count;

  if (matrix != 0 && matrix != 6 && matrix != 9)
    return gst_gpu_refuse_property (
        error, "matrix must be 6 or 9 numbers or empty, and has %u items", matrix);
  if (camera != 0 && camera != 4)
    return gst_gpu_refuse_property (
        error, "camera-matrix must be <fx,fy,cx,cy> or empty, and has %u items", camera);
  if (camera == 0 && settings->distortion.count > 0)
    return gst_gpu_refuse_property (error, "distortion needs a camera-matrix");
  if (camera == 0 && settings->lens_model == GST_GPU_LENS_MODEL_FISHEYE)
    return gst_gpu_refuse_property (error,
        "lens-model=fisheye needs a camera-matrix or a calibration-file; fisheye-focus does not");
  return TRUE;
}

gboolean
gst_gpu_warp_settings_get_options (
    const GstGpuWarpSettings *settings, GstGpuWarpOptions *options, GError **error)
{
  GstGpuLens *lens = &options->lens;
  g_autoptr (GError) cause = NULL;

  if (settings->file_error)
    return gst_gpu_refuse_property (error, "calibration-file %s", settings->file_error->message);
  if (!check_lists (settings, error))
    return FALSE;

  gst_gpu_warp_options_init (options);
  options->method = settings->method;
  options->border_color = settings->border_color;
  options->has_matrix = settings->matrix.count > 0;
  memcpy (options->matrix, settings->matrix.values, settings->matrix.count * sizeof (gdouble));
  options->inverse = settings->inverse;
  options->angle = settings->angle;
  options->zoom = settings->zoom;
  options->fisheye_focus = settings->fisheye_focus;
  options->has_lens = settings->camera_matrix.count > 0;
  *lens = settings->file;
  lens->model = settings->lens_model;
  lens->n_coefficients = settings->distortion.count;
  memcpy (lens->camera_matrix, settings->camera_matrix.values, sizeof lens->camera_matrix);
  memcpy (lens->coefficients, settings->distortion.values, sizeof lens->coefficients);

  return gst_gpu_warp_options_check (options, &cause) ||
      gst_gpu_warp_refuse_settings (error, cause, settings->filename);
}

gchar *
gst_gpu_warp_settings_get_doubt (const GstGpuWarpSettings *settings)
{
  if (!settings->filename)
    return NULL;

  g_autofree gchar *name = g_filename_display_name (settings->filename);
  if (settings->distortion.count == 0)
    return g_strdup_printf ("calibration-file %s has no distortion coefficients", name);
  if (settings->distortion.count == 4 && !settings->file.model_from_file && !settings->model_chosen)
    return g_strdup_printf ("calibration-file %s has four coefficients and names no model, so they "
                            "are taken as a pinhole's; set lens-model to pinhole or fisheye",
        name);
  return NULL;
}
