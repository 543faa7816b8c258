/* A calibration file, and the lenses of its cameras.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "calibration.h"

#include "base/debug.h"
#include "base/file.h"
#include "base/object.h"
#include "reading.h"

#include <errno.h>

#define MOST_MEGABYTES 1
#define LARGEST_FILE (MOST_MEGABYTES << 20)

struct _GstGpuCalibration
{
  GObject parent;

  gchar *name;
  GstGpuDocument *document;
  GstGpuOutline outline;
};

GST_GPU_DEFINE_TYPE (GstGpuCalibration, gst_gpu_calibration, G_TYPE_OBJECT)

static void
gst_gpu_calibration_finalize (GObject *object)
{
  GstGpuCalibration *self = GST_GPU_CALIBRATION (object);

  gst_gpu_outline_clear (&self->outline);
  g_clear_pointer (&self->document, gst_gpu_document_free);
  g_free (self->name);

  G_OBJECT_CLASS (gst_gpu_calibration_parent_class)->finalize (object);
}

static void
gst_gpu_calibration_class_init (GstGpuCalibrationClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_calibration_finalize;
}

static void
gst_gpu_calibration_init (GstGpuCalibration *self)
{
}

/* A quotation from the file may have been cut inside a character. */
static gchar *
make_message (const gchar *name, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);

  return g_strconcat (name, ": ", valid, NULL);
}

static gboolean
refuse_file (GError **error, const gchar *name, const gchar *cause)
{
  g_autofree gchar *message = make_message (name, cause);

  return gst_gpu_refuse (error, "%s", message);
}

GstGpuCalibration *
gst_gpu_calibration_parse (const gchar *name, const gchar *bytes, gsize size, GError **error)
{
  g_autoptr (GstGpuCalibration) self = create_instance ();
  g_autoptr (GError) cause = NULL;

  self->name = g_strdup (name);
  if (!(self->document = gst_gpu_document_parse (bytes, size, &cause)) ||
      !gst_gpu_document_check_depth (self->document->root->height, &cause)) {
    (void) refuse_file (error, name, cause->message);
    return NULL;
  }

  gst_gpu_outline_init (&self->outline, self->document);
  if (self->outline.cameras->len > 0)
    return g_steal_pointer (&self);
  (void) refuse_file (
      error, name, "it has no camera matrix (camera_matrix, K, or fx, fy, cx and cy)");
  return NULL;
}

/**
 * gst_gpu_calibration_new:
 * @filename: (type filename): a calibration from OpenCV, ROS, Kalibr, COLMAP, Open3D or a script,
 *   as a regular file of at most 1 MB
 * @error: the file's name and what is wrong with it
 *
 * Reads a file, and finds the cameras in it.
 *
 * Returns: (transfer full): the calibration, which has at least one camera, or %NULL
 */
GstGpuCalibration *
gst_gpu_calibration_new (const gchar *filename, GError **error)
{
  g_return_val_if_fail (filename, NULL);

  g_autofree gchar *name = g_filename_display_name (filename);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstGpuFile) file = gst_gpu_file_open (filename, MOST_MEGABYTES, &cause);
  g_autofree gchar *bytes = g_malloc (LARGEST_FILE);
  gsize size = file ? fread (bytes, 1, LARGEST_FILE, file) : 0;

  if (file && !ferror (file))
    return gst_gpu_calibration_parse (name, bytes, size, error);
  (void) refuse_file (error, name, file ? g_strerror (errno) : cause->message);
  return NULL;
}

/**
 * gst_gpu_calibration_get_cameras:
 * @calibration: a calibration
 *
 * Returns: (transfer none) (array zero-terminated=1): its cameras' names, in the file's order
 */
const gchar *const *
gst_gpu_calibration_get_cameras (GstGpuCalibration *calibration)
{
  g_return_val_if_fail (GST_IS_GPU_CALIBRATION (calibration), NULL);

  return (const gchar *const *) calibration->outline.names->pdata;
}

/* Unless a camera is asked for, the basic keys come first: where they describe one lens, they are
 * that lens, whatever else the file holds. */
static gboolean
read_camera (GstGpuReading *reading, const GstGpuOutline *outline, const gchar *camera,
    gboolean rectify, GstGpuLensModel model, GError **error)
{
  gboolean several = outline->cameras->len > 1;

  if (!camera && outline->basic_camera && !(rectify && several)) {
    gst_gpu_reading_init (reading, outline, outline->basic_camera, TRUE, model);
    if (gst_gpu_reading_take_intrinsics (reading, several ? NULL : error))
      return TRUE;
    if (!several)
      return FALSE;
    gst_gpu_reading_clear (reading);
  }

  const GstGpuScope *scope = gst_gpu_outline_choose (outline, camera, error);
  if (!scope)
    return FALSE;
  gst_gpu_reading_init (reading, outline, scope, FALSE, model);
  return gst_gpu_reading_take_intrinsics (reading, error);
}

/**
 * gst_gpu_calibration_get_lens:
 * @calibration: a calibration
 * @camera: (nullable): a camera's name, or else its index from 0; %NULL if there is only one
 * @rectify: whether the lens gets the file's rectification and projection matrices
 * @lens: the lens to replace; its model stays if the file names none
 * @warning: (out) (optional) (nullable): the keys that would change the picture and are not in
 *   @lens, as a message for the user; or %NULL
 * @error: the file's name and what is wrong with the camera, or the cameras to choose from
 *
 * Gives one camera's matrix, and with it any distortion coefficients, model, size and window.
 *
 * Returns: whether it did; if not, @lens is unchanged
 */
gboolean
gst_gpu_calibration_get_lens (GstGpuCalibration *calibration, const gchar *camera, gboolean rectify,
    GstGpuLens *lens, gchar **warning, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CALIBRATION (calibration) && lens, FALSE);

  const GstGpuOutline *outline = &calibration->outline;
  g_auto (GstGpuReading) reading = { 0 };
  g_autoptr (GError) cause = NULL;

  if (warning)
    *warning = NULL;
  if (!read_camera (
          &reading, outline, camera && *camera ? camera : NULL, rectify, lens->model, &cause) ||
      !gst_gpu_reading_take_rectification (&reading, rectify, &cause))
    return refuse_file (error, calibration->name, cause->message);

  gst_gpu_reading_take_window (&reading);
  gst_gpu_reading_note_leftovers (&reading);
  if (reading.basic && outline->cameras->len > 1) {
    g_autofree gchar *list = gst_gpu_outline_list_cameras (outline);

    gst_gpu_reading_note (&reading, "it has the cameras %s; set camera to choose one", list);
  }
  if (warning && reading.notes->len > 0)
    *warning = make_message (calibration->name, reading.notes->str);
  *lens = reading.lens;
  return TRUE;
}

/**
 * gst_gpu_lens_load:
 * @lens: the calibration to replace; its model stays if the file names none
 * @filename: (type filename): a file as for gst_gpu_calibration_new(), with one camera
 * @error: the file's name and what is wrong with it
 *
 * Does what gst_gpu_calibration_get_lens() does without rectifying. Its warning goes to the debug
 * log.
 *
 * Returns: whether it did; if not, @lens is unchanged
 */
gboolean
gst_gpu_lens_load (GstGpuLens *lens, const gchar *filename, GError **error)
{
  g_return_val_if_fail (lens && filename, FALSE);

  g_autoptr (GstGpuCalibration) calibration = gst_gpu_calibration_new (filename, error);
  g_autofree gchar *warning = NULL;

  if (!calibration ||
      !gst_gpu_calibration_get_lens (calibration, NULL, FALSE, lens, &warning, error))
    return FALSE;
  if (warning)
    GST_WARNING ("%s", warning);
  return TRUE;
}
