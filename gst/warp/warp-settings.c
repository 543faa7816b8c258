/* Describes and checks gpuwarp's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "warp-settings.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT (GST_GPU_MOST_NUMBERS == GST_GPU_LENS_MAX_COEFFICIENTS);

#define MEMBER(name) GST_GPU_MEMBER (GstGpuWarpSettings, name)

static gpointer
copy_calibration (gpointer calibration)
{
  GstGpuCalibration *copy = g_memdup2 (calibration, sizeof *copy);

  copy->error = copy->error ? g_error_copy (copy->error) : NULL;
  return copy;
}

static void
free_calibration (gpointer calibration)
{
  g_clear_error (&((GstGpuCalibration *) calibration)->error);
  g_free (calibration);
}

static GstGpuCalibration *
edit_calibration (GstGpuProperties *properties, const GstGpuWarpSettings *settings)
{
  GValue *value = gst_gpu_properties_edit (properties, &settings->calibration);

  if (!g_value_get_boxed (value))
    g_value_take_boxed (value, g_new0 (GstGpuCalibration, 1));
  return g_value_get_boxed (value);
}

static void
edit_list (
    GstGpuProperties *properties, const GstGpuNumbers *member, const gdouble *values, guint count)
{
  GstGpuNumbers numbers = { count };

  memcpy (numbers.values, values, count * sizeof *values);
  gst_gpu_numbers_to_value (&numbers, gst_gpu_properties_edit (properties, member));
}

/* Without a usable file, the lens that the last one gave is taken away. */
static void
set_file (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  const GstGpuWarpSettings *settings = group;
  const gchar *filename = g_value_get_string (value);
  GstGpuLens lens = { 0 };
  GError *error = NULL;

  filename = filename && *filename ? filename : NULL;
  gboolean loaded = filename && gst_gpu_lens_load (&lens, filename, &error);

  gst_gpu_properties_begin_edit (properties);
  GValue *name = gst_gpu_properties_edit (properties, &settings->filename);
  GstGpuCalibration *calibration = edit_calibration (properties, settings);
  if (filename || g_value_get_string (name)) {
    edit_list (properties, &settings->camera_matrix, lens.camera_matrix, loaded ? 4 : 0);
    edit_list (properties, &settings->distortion, lens.coefficients, lens.n_coefficients);
    g_value_set_enum (gst_gpu_properties_edit (properties, &settings->lens_model),
        lens.model_from_file ? (gint) lens.model : calibration->chosen_model.value);
  }
  g_value_set_string (name, filename);
  g_clear_error (&calibration->error);
  calibration->error = error;
  calibration->file = lens;
  gst_gpu_properties_end_edit (properties);

  g_object_notify (G_OBJECT (properties->owner), "camera-matrix");
  g_object_notify (G_OBJECT (properties->owner), "distortion");
  g_object_notify (G_OBJECT (properties->owner), "lens-model");
}

/* Unlike a file's, it is in the pixels of any frame. */
static void
set_camera_matrix (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  const GstGpuWarpSettings *settings = group;

  gst_gpu_properties_begin_edit (properties);
  GstGpuLens *file = &edit_calibration (properties, settings)->file;
  file->width = file->height = 0;
  g_value_copy (value, gst_gpu_properties_edit (properties, &settings->camera_matrix));
  gst_gpu_properties_end_edit (properties);
}

static void
set_lens_model (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  const GstGpuWarpSettings *settings = group;

  gst_gpu_properties_begin_edit (properties);
  edit_calibration (properties, settings)->chosen_model =
      (GstGpuChoice){ g_value_get_enum (value), TRUE };
  g_value_copy (value, gst_gpu_properties_edit (properties, &settings->lens_model));
  gst_gpu_properties_end_edit (properties);
}

/* Its range is checked with the other settings, so that a mistake is a bus error. */
static GParamSpec *
param_spec_number (const gchar *name, const gchar *nick, const gchar *blurb, gdouble initial)
{
  return g_param_spec_double (name, nick, blurb, -INFINITY, INFINITY, initial, GST_GPU_PARAM_FLAGS);
}

void
gst_gpu_warp_settings_install_properties (gpointer klass, gsize offset)
{
  GType calibration_type =
      g_boxed_type_register_static ("GstGpuCalibration", copy_calibration, free_calibration);
  const GstGpuProperty table[] = {
    { MEMBER (method),
        g_param_spec_enum ("method", "Method", "The resampling filter", GST_TYPE_GPU_WARP_METHOD,
            GST_GPU_WARP_METHOD_BILINEAR, GST_GPU_PARAM_FLAGS) },
    { MEMBER (border_color),
        gst_gpu_param_spec_color ("border-color", "Border colour",
            "The colour of all that lies outside the input, as 0xAARRGGBB", 0xff000000) },
    { MEMBER (matrix),
        gst_gpu_param_spec_numbers ("matrix", "Matrix",
            "<a,b,...>: 6 (affine) or 9 (perspective) numbers, row by row, from input to output "
            "pixels as in OpenCV, applied after the lens; empty scales to the output's size") },
    { MEMBER (inverse),
        g_param_spec_boolean ("inverse", "Inverse", "Read matrix as the map from output to input",
            FALSE, GST_GPU_PARAM_FLAGS) },
    { MEMBER (angle),
        param_spec_number ("angle", "Angle",
            "Degrees anticlockwise, from the input's centre to the output's, unscaled; not "
            "together with matrix",
            0) },
    { MEMBER (camera_matrix),
        gst_gpu_param_spec_numbers (
            "camera-matrix", "Camera matrix", "<fx,fy,cx,cy> in input pixels; empty for no lens"),
        .set = set_camera_matrix },
    { MEMBER (distortion),
        gst_gpu_param_spec_numbers ("distortion", "Distortion",
            "The lens's coefficients in OpenCV's order, used with camera-matrix: "
            "<k1,k2,p1,p2[,k3[,k4,k5,k6]]> for a pinhole, <k1,k2,k3,k4> for a fisheye") },
    { MEMBER (lens_model),
        g_param_spec_enum ("lens-model", "Lens model",
            "The model of the distortion that is removed; the output keeps the camera matrix",
            GST_TYPE_GPU_LENS_MODEL, GST_GPU_LENS_MODEL_PINHOLE, GST_GPU_PARAM_FLAGS),
        .set = set_lens_model },
    { MEMBER (filename),
        g_param_spec_string ("calibration-file", "Calibration file",
            "Sets camera-matrix, distortion and lens-model from OpenCV's YAML, XML or JSON, or a "
            "ROS camera_info, scaled from the calibrated size to the frame's",
            NULL, GST_GPU_PARAM_FLAGS),
        .set = set_file },
    { MEMBER (zoom),
        param_spec_number ("zoom", "Zoom",
            "Scales the output's focal length (0.001 to 1000); below 1 shows more of the input",
            1) },
    { MEMBER (fisheye_focus),
        param_spec_number ("fisheye-focus", "Fisheye focus",
            "A fisheye effect that needs no calibration (-10 to 10): above 0 the picture bulges, "
            "below 0 a bulge is flattened",
            0) },
    { MEMBER (calibration), g_param_spec_boxed ("calibration", NULL, NULL, calibration_type, 0) },
  };

  gst_gpu_properties_install (klass, offset, table, G_N_ELEMENTS (table));
}

gboolean
gst_gpu_warp_refuse_settings (GError **error, const GError *cause, const gchar *filename)
{
  if (!*filename)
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
  const GstGpuCalibration *calibration = settings->calibration;
  GstGpuLens *lens = &options->lens;
  g_autoptr (GError) cause = NULL;

  if (calibration && calibration->error)
    return gst_gpu_refuse_property (error, "calibration-file %s", calibration->error->message);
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
  if (calibration)
    *lens = calibration->file;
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
  if (!*settings->filename)
    return NULL;

  g_autofree gchar *name = g_filename_display_name (settings->filename);
  if (settings->distortion.count == 0)
    return g_strdup_printf ("calibration-file %s has no distortion coefficients", name);
  if (settings->distortion.count == 4 && !settings->calibration->file.model_from_file &&
      !settings->calibration->chosen_model.set)
    return g_strdup_printf ("calibration-file %s has four coefficients and names no model, so they "
                            "are taken as a pinhole's; set lens-model to pinhole or fisheye",
        name);
  return NULL;
}
