/* Describes and checks gpuwarp's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "warp-settings.h"

#include "common/color.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT (GST_GPU_MOST_NUMBERS == GST_GPU_LENS_MAX_COEFFICIENTS);

#define MEMBER(name) GST_GPU_MEMBER (GstGpuWarpSettings, name)

static gpointer
copy_state (gpointer state)
{
  GstGpuLensState *copy = g_memdup2 (state, sizeof *copy);

  copy->file = copy->file ? g_object_ref (copy->file) : NULL;
  copy->error = copy->error ? g_error_copy (copy->error) : NULL;
  copy->warning = g_strdup (copy->warning);
  return copy;
}

static void
free_state (gpointer data)
{
  GstGpuLensState *state = data;

  g_clear_object (&state->file);
  g_clear_error (&state->error);
  g_free (state->warning);
  g_free (state);
}

static GstGpuLensState *
edit_state (GstGpuProperties *properties, const GstGpuWarpSettings *settings)
{
  GValue *value = gst_gpu_properties_edit (properties, &settings->state);

  if (!g_value_get_boxed (value))
    g_value_take_boxed (value, g_new0 (GstGpuLensState, 1));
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

/* Takes the chosen camera from the file. If `replace`, or if the properties have not had it yet,
 * it replaces them; without a usable camera that takes the last one's lens away. */
static void
choose_lens (GstGpuProperties *properties, const GstGpuWarpSettings *settings, gboolean replace)
{
  GstGpuLensState *state = edit_state (properties, settings);
  const GstGpuLens *lens = &state->lens;

  state->lens = (GstGpuLens){ 0 };
  g_clear_pointer (&state->warning, g_free);
  if (state->file) {
    g_clear_error (&state->error);
    gst_gpu_calibration_get_lens (state->file,
        g_value_get_string (gst_gpu_properties_edit (properties, &settings->camera)),
        g_value_get_boolean (gst_gpu_properties_edit (properties, &settings->rectify)),
        &state->lens, &state->warning, &state->error);
  }
  if (!replace && state->copied)
    return;

  state->copied = state->file && !state->error;
  state->overridden = FALSE;
  edit_list (properties, &settings->camera_matrix, lens->camera_matrix, state->copied ? 4 : 0);
  edit_list (properties, &settings->distortion, lens->coefficients, lens->n_coefficients);
  g_value_set_enum (gst_gpu_properties_edit (properties, &settings->lens_model),
      lens->model_from_file ? (gint) lens->model : state->chosen_model.value);
}

static void
notify_lens (GstGpuProperties *properties)
{
  g_object_notify (G_OBJECT (properties->owner), "camera-matrix");
  g_object_notify (G_OBJECT (properties->owner), "distortion");
  g_object_notify (G_OBJECT (properties->owner), "lens-model");
}

static void
set_file (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  const GstGpuWarpSettings *settings = group;
  const gchar *filename = g_value_get_string (value);
  GError *error = NULL;

  filename = filename && *filename ? filename : NULL;
  g_autoptr (GstGpuCalibration) file = filename ? gst_gpu_calibration_new (filename, &error) : NULL;

  gst_gpu_properties_begin_edit (properties);
  GValue *name = gst_gpu_properties_edit (properties, &settings->filename);
  GstGpuLensState *state = edit_state (properties, settings);
  g_set_object (&state->file, file);
  g_clear_error (&state->error);
  state->error = error;
  if (filename || g_value_get_string (name))
    choose_lens (properties, settings, TRUE);
  g_value_set_string (name, filename);
  gst_gpu_properties_end_edit (properties);
  notify_lens (properties);
}

/* Sets `member`, which is the camera or rectify, and reads the lens again. */
static void
set_choice (GstGpuProperties *properties, const GstGpuWarpSettings *settings, gconstpointer member,
    const GValue *value)
{
  gst_gpu_properties_begin_edit (properties);
  g_value_copy (value, gst_gpu_properties_edit (properties, member));
  gboolean has_file = edit_state (properties, settings)->file != NULL;
  if (has_file)
    choose_lens (properties, settings, member == &settings->camera);
  gst_gpu_properties_end_edit (properties);
  if (has_file)
    notify_lens (properties);
}

static void
set_camera (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  set_choice (properties, group, &((GstGpuWarpSettings *) group)->camera, value);
}

static void
set_rectify (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  set_choice (properties, group, &((GstGpuWarpSettings *) group)->rectify, value);
}

static void
set_camera_matrix (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  const GstGpuWarpSettings *settings = group;

  gst_gpu_properties_begin_edit (properties);
  edit_state (properties, settings)->overridden = TRUE;
  g_value_copy (value, gst_gpu_properties_edit (properties, &settings->camera_matrix));
  gst_gpu_properties_end_edit (properties);
}

static void
set_lens_model (GstGpuProperties *properties, gpointer group, const GValue *value)
{
  const GstGpuWarpSettings *settings = group;

  gst_gpu_properties_begin_edit (properties);
  edit_state (properties, settings)->chosen_model =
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
  GType state_type = g_boxed_type_register_static ("GstGpuLensState", copy_state, free_state);
  const GstGpuProperty table[] = {
    { MEMBER (method),
        g_param_spec_enum ("method", "Method", "The resampling filter", GST_TYPE_GPU_WARP_METHOD,
            GST_GPU_WARP_METHOD_BILINEAR, GST_GPU_PARAM_FLAGS) },
    { MEMBER (border_color),
        gst_gpu_param_spec_color ("border-color", "Border colour",
            "The colour of all that lies outside the input, as 0xAARRGGBB", 0xff000000) },
    { MEMBER (tone_map), gst_gpu_param_spec_tone_map (), .renegotiates = TRUE },
    { MEMBER (premultiply), gst_gpu_param_spec_premultiply () },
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
            "Sets camera-matrix, distortion and lens-model from a file of OpenCV, ROS, Kalibr, "
            "COLMAP, Open3D or a script, scaled from the calibrated size to the frame's",
            NULL, GST_GPU_PARAM_FLAGS),
        .set = set_file },
    { MEMBER (camera),
        g_param_spec_string ("camera", "Camera",
            "Which of calibration-file's cameras to use: its name, or else its index from 0", NULL,
            GST_GPU_PARAM_FLAGS),
        .set = set_camera },
    { MEMBER (rectify),
        g_param_spec_boolean ("rectify", "Rectify",
            "Apply calibration-file's rectification and projection matrices (R and P), as ROS does",
            FALSE, GST_GPU_PARAM_FLAGS),
        .set = set_rectify },
    { MEMBER (zoom),
        param_spec_number ("zoom", "Zoom",
            "Scales the output's focal length (0.001 to 1000); below 1 shows more of the input",
            1) },
    { MEMBER (fisheye_focus),
        param_spec_number ("fisheye-focus", "Fisheye focus",
            "A fisheye effect that needs no calibration (-10 to 10): above 0 the picture bulges, "
            "below 0 a bulge is flattened",
            0) },
    { MEMBER (state), g_param_spec_boxed ("state", NULL, NULL, state_type, 0) },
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
  const GstGpuLensState *state = settings->state;
  GstGpuLens *lens = &options->lens;
  g_autoptr (GError) cause = NULL;

  if (state && state->error)
    return gst_gpu_refuse_property (error, "calibration-file %s", state->error->message);
  if (state && state->file && state->overridden && settings->rectify)
    return gst_gpu_refuse_property (
        error, "rectify needs calibration-file's own camera matrix, which camera-matrix replaces");
  if (!check_lists (settings, error))
    return FALSE;

  gst_gpu_warp_options_init (options);
  options->method = settings->method;
  options->border_color = settings->border_color;
  options->tone_map = settings->tone_map;
  options->premultiply = settings->premultiply;
  options->has_matrix = settings->matrix.count > 0;
  memcpy (options->matrix, settings->matrix.values, settings->matrix.count * sizeof (gdouble));
  options->inverse = settings->inverse;
  options->angle = settings->angle;
  options->zoom = settings->zoom;
  options->fisheye_focus = settings->fisheye_focus;
  options->has_lens = settings->camera_matrix.count > 0;
  /* Unlike a file's, the property's camera matrix is in the pixels of any frame. */
  if (state && !state->overridden)
    *lens = state->lens;
  lens->model = settings->lens_model;
  lens->n_coefficients = settings->distortion.count;
  memcpy (lens->camera_matrix, settings->camera_matrix.values, sizeof lens->camera_matrix);
  memcpy (lens->coefficients, settings->distortion.values, sizeof lens->coefficients);

  return gst_gpu_warp_options_check (options, &cause) ||
      gst_gpu_warp_refuse_settings (error, cause, settings->filename);
}

static const gchar *
doubt_coefficients (const GstGpuWarpSettings *settings)
{
  if (settings->distortion.count == 0)
    return "has no distortion coefficients";
  if (settings->distortion.count == 4 && !settings->state->lens.model_from_file &&
      !settings->state->chosen_model.set)
    return "has four coefficients and names no model, so they are taken as a pinhole's; set "
           "lens-model to pinhole or fisheye";
  return NULL;
}

gchar *
gst_gpu_warp_settings_get_doubt (const GstGpuWarpSettings *settings)
{
  if (!*settings->filename && (settings->rectify || *settings->camera))
    return g_strdup_printf (
        "%s does nothing without a calibration-file", settings->rectify ? "rectify" : "camera");
  if (!*settings->filename)
    return NULL;

  const gchar *warning = settings->state->warning, *doubt = doubt_coefficients (settings);
  if (warning)
    return g_strconcat ("calibration-file ", warning, doubt ? "; it " : NULL, doubt, NULL);

  g_autofree gchar *name = g_filename_display_name (settings->filename);
  return doubt ? g_strdup_printf ("calibration-file %s %s", name, doubt) : NULL;
}
