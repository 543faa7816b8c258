/* Keys and numbers as calibration files spell them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "document.h"

#define GST_GPU_LONGEST_NAME 40
/* How often a file may repeat a value. */
#define GST_GPU_MOST_MATCHES 64

#define GST_GPU_FISHEYE_FLAG_KEYS "fisheyemodel fisheye isfisheye usefisheye "
#define GST_GPU_PINHOLE_MODELS \
  "plumbbob rationalpolynomial pinhole radtan radialtangential brownconrady perspective " \
  "rectified opencv fullopencv simplepinhole simpleradial radial distortionbrownconrady "
#define GST_GPU_FISHEYE_MODELS \
  "equidistant fisheye equi kannalabrandt kannalabrandt4 kannalabrandt8 kb4 opencvfisheye " \
  "simplefisheye simpleradialfisheye radialfisheye "
#define GST_GPU_OTHER_MODELS \
  "mei omni omnidirectional ucm eucm ds doublesphere fov scaramuzza equirectangular ftheta "

typedef struct
{
  guint count;
  gdouble values[GST_GPU_LENS_MAX_COEFFICIENTS];
} GstGpuVector;

/* Gives `text`, which may be NULL, in lower case and without punctuation or spaces. Fails if it is
 * too long to be a name. */
gboolean gst_gpu_fold_name (gchar name[GST_GPU_LONGEST_NAME], const gchar *text);

/* Whether `text`, which may be NULL, is one of the lower-case `names`, each of which ends in a
 * space, whatever its letter case and punctuation. */
gboolean gst_gpu_is_one_of (const gchar *text, const gchar *names);

/* Reads a number, a list, a list of lists, or a matrix with `rows`, `cols` and `data`, row by row.
 */
gboolean gst_gpu_vector_read (GstGpuVector *vector, const GstGpuMember *member, GError **error);

/* Reads the members of a mapping that have one of the `names`, which must agree. With none,
 * `vector` is empty. */
gboolean gst_gpu_vector_read_inside (
    GstGpuVector *vector, const GstGpuNode *node, const gchar *names, GError **error);

/* Whether they are equal but for trailing zeros. */
gboolean gst_gpu_vectors_agree (const GstGpuVector *a, const GstGpuVector *b);
gboolean gst_gpu_vector_is_zero (const GstGpuVector *vector);

/* Whether it is a whole number from 0 to G_MAXINT. */
gboolean gst_gpu_is_count (gdouble value);
