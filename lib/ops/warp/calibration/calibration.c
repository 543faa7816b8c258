/* Finds a camera's calibration in a file of OpenCV's or of ROS's.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "calibration.h"

#include "values.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LARGEST_FILE (1 << 20)
#define MOST_MATCHES 64
/* Of the focal length. Since the output keeps the camera matrix, skew all but cancels out. */
#define MOST_SKEW 0.01

#define CAMERA_KEYS \
  "cameramatrix k mtx cammatrix cameramat cameramtx intrinsics intrinsic intrinsicmatrix " \
  "cameraintrinsics "
#define DISTORTION_KEYS \
  "distortioncoefficients distortioncoefficient distortioncoeffs distortioncoeff distortioncoefs " \
  "distcoeffs distcoeff distcoefs distcoef distcoefficients distortion dist d "
#define MODEL_KEYS "distortionmodel lensmodel "
#define FISHEYE_FLAG_KEYS "fisheyemodel fisheye isfisheye usefisheye "
#define VAGUE_MODEL_KEYS "model cameramodel modeltype "
#define PINHOLE_MODELS "plumbbob rationalpolynomial pinhole radtan radialtangential brownconrady "
#define FISHEYE_MODELS "equidistant fisheye equi kannalabrandt "

/* Members, with no two for the same node. */
typedef struct
{
  const GstGpuMember *members[MOST_MATCHES];
  guint count;
} Matches;

typedef struct
{
  /* The mappings from the root down to the one that holds the camera matrix. */
  const GstGpuNode *path[GST_GPU_DOCUMENT_MAX_DEPTH + 2];
  guint depth;
} Place;

typedef struct
{
  Place here;
  Place camera;
  Matches cameras;
  Matches distortions;
} Search;

static gboolean
add_match (Matches *matches, const GstGpuMember *member, GError **error)
{
  for (guint i = 0; i < matches->count; i++) {
    if (matches->members[i]->value == member->value)
      return TRUE;
  }
  if (matches->count == MOST_MATCHES)
    return gst_gpu_refuse (error, "it is ambiguous: it has %s too many times", member->key);
  matches->members[matches->count++] = member;
  return TRUE;
}

/* Keys as short as "k" and "d" also name other things, and others also name a group of keys. */
static gboolean
holds_numbers (const GstGpuMember *member)
{
  const GstGpuNode *node = member->value;

  if (node->text)
    return strlen (member->key) > 4 || strpbrk (node->text, " ,\n") != NULL;
  for (guint i = 0; i < MIN (gst_gpu_node_count (node), MOST_MATCHES); i++) {
    if (gst_gpu_is_one_of (gst_gpu_node_get (node, i)->key, CAMERA_KEYS DISTORTION_KEYS))
      return FALSE;
  }
  return TRUE;
}

static gboolean
search_node (Search *search, GstGpuNode *node, GError **error)
{
  if (node->visited || !node->members)
    return TRUE;
  node->visited = TRUE;
  search->here.path[search->here.depth++] = node;

  for (guint i = 0; i < gst_gpu_node_count (node); i++) {
    const GstGpuMember *member = gst_gpu_node_get (node, i);
    gboolean camera = gst_gpu_is_one_of (member->key, CAMERA_KEYS);
    gboolean wanted =
        (camera || gst_gpu_is_one_of (member->key, DISTORTION_KEYS)) && holds_numbers (member);

    if (wanted && camera && search->cameras.count == 0)
      search->camera = search->here;
    if (wanted ? !add_match (camera ? &search->cameras : &search->distortions, member, error)
               : !search_node (search, member->value, error))
      return FALSE;
  }
  search->here.depth--;
  return TRUE;
}

/* Finds the keys beside the camera matrix, or else in the nearest mapping around it. */
static gboolean
find_near (Matches *matches, const Place *place, const gchar *keys, GError **error)
{
  matches->count = 0;
  for (guint level = place->depth; level > 0 && matches->count == 0; level--) {
    const GstGpuNode *node = place->path[level - 1];

    for (guint i = 0; i < gst_gpu_node_count (node); i++) {
      const GstGpuMember *member = gst_gpu_node_get (node, i);

      if (gst_gpu_is_one_of (member->key, keys) && !add_match (matches, member, error))
        return FALSE;
    }
  }
  return TRUE;
}

typedef gboolean (*ReadFunc) (GstGpuVector *vector, const GstGpuMember *member, GError **error);

/* Reads all the matches, which must agree but for trailing zeros. With none, `vector` is empty. */
static gboolean
read_matches (GstGpuVector *vector, const Matches *matches, ReadFunc read, GError **error)
{
  *vector = (GstGpuVector){ 0 };
  for (guint i = 0; i < matches->count; i++) {
    GstGpuVector next = { 0 };

    if (!read (&next, matches->members[i], error))
      return FALSE;
    for (guint k = 0; i > 0 && k < G_N_ELEMENTS (next.values); k++) {
      if (next.values[k] != vector->values[k])
        return gst_gpu_refuse (error, "it is ambiguous: %s and a later %s differ",
            matches->members[0]->key, matches->members[i]->key);
    }
    *vector = next;
  }
  return TRUE;
}

static gboolean
read_near (
    GstGpuVector *vector, const Place *place, const gchar *keys, ReadFunc read, GError **error)
{
  Matches matches;

  return find_near (&matches, place, keys, error) && read_matches (vector, &matches, read, error);
}

/* Gives fx, fy, cx and cy. */
static gboolean
read_camera (GstGpuVector *camera, const GstGpuMember *member, GError **error)
{
  GstGpuVector matrix;
  const gdouble *m = matrix.values;

  if (!gst_gpu_vector_read (&matrix, member, error))
    return FALSE;
  if (matrix.count == 4 && gst_gpu_is_one_of (member->key, "intrinsics ")) {
    *camera = matrix;
    return TRUE;
  }
  if (matrix.count != 9)
    return gst_gpu_refuse (
        error, "%s has %u numbers, and a camera matrix has 9", member->key, matrix.count);
  if (m[0] == 0 || m[4] == 0 || m[8] == 0)
    return gst_gpu_refuse (error, "%s is singular, as an uncalibrated camera's is", member->key);
  if (m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
    return gst_gpu_refuse (error, "%s is not of the form fx 0 cx, 0 fy cy, 0 0 1%s", member->key,
        m[2] == 0 && m[5] == 0 ? "; it seems to be transposed" : "");
  if (fabs (m[1]) > MOST_SKEW * fabs (m[0]))
    return gst_gpu_refuse (error, "%s has more skew than can be ignored", member->key);
  *camera = (GstGpuVector){ 4, { m[0], m[4], m[2], m[5] } };
  return TRUE;
}

/* Gives a GstGpuLensModel, or nothing for an empty name. */
static gboolean
read_model (GstGpuVector *model, const GstGpuMember *member, GError **error)
{
  const gchar *name = member->value->text;
  gboolean flag = gst_gpu_is_one_of (member->key, FISHEYE_FLAG_KEYS);

  if (gst_gpu_is_one_of (name, flag ? "1 10 true yes on " : FISHEYE_MODELS))
    *model = (GstGpuVector){ 1, { GST_GPU_LENS_MODEL_FISHEYE } };
  else if (gst_gpu_is_one_of (name, flag ? "0 00 false no off " : PINHOLE_MODELS))
    *model = (GstGpuVector){ 1, { GST_GPU_LENS_MODEL_PINHOLE } };
  else if (!gst_gpu_is_one_of (name, " null "))
    return gst_gpu_refuse (error, "%s is \"%.60s\", which is not %s", member->key,
        name ? name : "a list",
        flag ? "true or false" : "a known model: plumb_bob, rational_polynomial or equidistant");
  return TRUE;
}

static gboolean
find_model (GstGpuLens *lens, const Place *place, GError **error)
{
  GstGpuVector model;

  if (!read_near (&model, place, MODEL_KEYS FISHEYE_FLAG_KEYS, read_model, error) ||
      (model.count == 0 && !read_near (&model, place, VAGUE_MODEL_KEYS, read_model, error)))
    return FALSE;
  lens->model_from_file = model.count > 0;
  if (lens->model_from_file)
    lens->model = (GstGpuLensModel) model.values[0];
  return TRUE;
}

/* Gives the width and the height, from a list, from "640x480" or from keys of their own. */
static gboolean
read_size (GstGpuVector *size, const GstGpuMember *member, GError **error)
{
  const Place inside = { { member->value }, 1 };
  GstGpuVector height;

  if (member->value->text) {
    g_autofree gchar *text = g_strdelimit (g_strdup (member->value->text), "xX", ' ');

    return gst_gpu_vector_read (
        size, &(GstGpuMember){ member->key, &(GstGpuNode){ .text = text } }, error);
  }
  if (!read_near (size, &inside, "width w ", gst_gpu_vector_read, error) ||
      !read_near (&height, &inside, "height h ", gst_gpu_vector_read, error))
    return FALSE;
  if (size->count + height.count == 0)
    return gst_gpu_vector_read (size, member, error);
  if (size->count != 1 || height.count != 1)
    return gst_gpu_refuse (error, "%s is not one width and one height", member->key);
  size->values[size->count++] = height.values[0];
  return TRUE;
}

/* The keys come in order of trust, since a plain "width" may be a chessboard's. */
static gboolean
find_size (GstGpuLens *lens, const Place *place, GError **error)
{
  static const gchar *const keys[][2] = {
    { "imagewidth imgwidth framewidth ", "imageheight imgheight frameheight " },
    { "imagesize imgsize framesize resolution cameraresolution dim ", "" },
    { "width ", "height " },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++) {
    GstGpuVector size, height;

    if (!read_near (
            &size, place, keys[i][0], *keys[i][1] ? gst_gpu_vector_read : read_size, error) ||
        !read_near (&height, place, keys[i][1], gst_gpu_vector_read, error))
      return FALSE;
    if (size.count + height.count == 0)
      continue;
    if (size.count + height.count != 2 || (*keys[i][1] && size.count != 1))
      return gst_gpu_refuse (error, "its image size is not one width and one height");

    const gdouble sides[2] = { size.values[0], height.count ? height.values[0] : size.values[1] };
    for (guint axis = 0; axis < 2; axis++) {
      if (sides[axis] < 0 || sides[axis] > G_MAXINT || sides[axis] != floor (sides[axis]))
        return gst_gpu_refuse (error, "its image size is not in whole pixels");
    }
    lens->width = (gint) sides[0];
    lens->height = (gint) sides[1];
    break;
  }
  return TRUE;
}

gboolean
gst_gpu_lens_parse (GstGpuLens *lens, const gchar *bytes, gsize size, GError **error)
{
  if (size > LARGEST_FILE)
    return gst_gpu_refuse (error, "it is over 1 MB");

  g_autoptr (GstGpuDocument) document = gst_gpu_document_parse (bytes, size, error);
  GstGpuLens found = { .model = lens->model };
  GstGpuVector camera, distortion;
  Search search = { 0 };

  if (!document || !gst_gpu_document_check_depth (document->root->height, error) ||
      !search_node (&search, document->root, error))
    return FALSE;
  if (search.cameras.count == 0)
    return gst_gpu_refuse (error, "it has no camera matrix (camera_matrix, cameraMatrix or K)");
  if (!read_matches (&camera, &search.cameras, read_camera, error) ||
      !find_model (&found, &search.camera, error) ||
      !read_matches (&distortion, &search.distortions, gst_gpu_vector_read, error) ||
      !find_size (&found, &search.camera, error))
    return FALSE;

  memcpy (found.camera_matrix, camera.values, sizeof found.camera_matrix);
  memcpy (found.coefficients, distortion.values, sizeof found.coefficients);
  found.n_coefficients = distortion.count;

  /* A model that is only assumed may yet be replaced, so the one that takes more is tried. */
  GstGpuLens tried = found;
  tried.model = found.model_from_file ? found.model : GST_GPU_LENS_MODEL_PINHOLE;
  if (!gst_gpu_lens_check (&tried, error))
    return FALSE;
  *lens = found;
  return TRUE;
}

/* Reads one byte more than a file may have. A pipe or a device could block for ever. */
static gboolean
read_file (const gchar *filename, gchar *bytes, gsize *size, GError **error)
{
  GStatBuf status;

  if (g_stat (filename, &status) == 0 && !S_ISREG (status.st_mode))
    return gst_gpu_refuse (error, "it is not a regular file");

  FILE *file = g_fopen (filename, "rbe");
  if (!file)
    return gst_gpu_refuse (error, "%s", g_strerror (errno));
  *size = fread (bytes, 1, LARGEST_FILE + 1, file);
  gint failure = ferror (file) ? errno : 0;
  (void) fclose (file);
  return !failure || gst_gpu_refuse (error, "%s", g_strerror (failure));
}

/**
 * gst_gpu_lens_load:
 * @lens: the calibration to replace; its model stays if the file names none
 * @filename: (type filename): YAML, XML or JSON from OpenCV's `FileStorage`, or a ROS
 *   `camera_info` as YAML or JSON, of at most 1 MB
 * @error: the file's name and what is wrong with it
 *
 * Reads a camera matrix, and with it any distortion coefficients, model and image size.
 *
 * Returns: whether it did; if not, @lens is unchanged
 */
gboolean
gst_gpu_lens_load (GstGpuLens *lens, const gchar *filename, GError **error)
{
  g_return_val_if_fail (lens && filename, FALSE);

  g_autofree gchar *bytes = g_malloc (LARGEST_FILE + 1);
  g_autoptr (GError) cause = NULL;
  gsize size = 0;

  if (read_file (filename, bytes, &size, &cause) && gst_gpu_lens_parse (lens, bytes, size, &cause))
    return TRUE;

  /* A quotation from the file may have been cut inside a character. */
  g_autofree gchar *name = g_filename_display_name (filename);
  g_autofree gchar *message = g_utf8_make_valid (cause->message, -1);
  return gst_gpu_refuse (error, "%s: %s", name, message);
}
