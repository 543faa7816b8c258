/* The table of keys, and the ways in which a key names one camera of several.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "keys.h"

#include <string.h>

/* So much of a text or a mapping is looked at, however often aliases repeat it. */
#define GLANCE 256
/* More pixels than a chessboard has squares. */
#define LEAST_SIDE 64

#define CAMERA_KEYS \
  "cameramatrix k mtx cammatrix cameramat cameramtx intrinsics intrinsic intrinsicmatrix " \
  "cameraintrinsics "
#define DISTORTION_KEYS \
  "distortioncoefficients distortioncoefficient distortioncoeffs distortioncoeff distortioncoefs " \
  "distcoeffs distcoeff distcoefs distcoef distcoefficients distortion dist d "
#define TAGS "camera colour color depth front right back left rear cam rgb ir l r "

typedef enum
{
  BASIC = 1 << 0,
  /* Only with a tag. */
  TAGGED = 1 << 1,
  /* What the value must be. */
  MATRIX = 1 << 2,
  SCALAR = 1 << 3,
  LENS_NAME = 1 << 4,
  LARGE = 1 << 5,
} Flags;

typedef struct
{
  GstGpuRole role;
  Flags flags;
  const gchar *names;
} Row;

static const Row rows[] = {
  { GST_GPU_ROLE_CAMERA_MATRIX, BASIC | MATRIX, CAMERA_KEYS },
  { GST_GPU_ROLE_CAMERA_MATRIX, MATRIX, "intrinsicsmatrix intrinsicparameters " },
  { GST_GPU_ROLE_CAMERA_MATRIX, TAGGED | MATRIX, "m cm " },
  { GST_GPU_ROLE_DISTORTION, BASIC | MATRIX, DISTORTION_KEYS },
  { GST_GPU_ROLE_DISTORTION, MATRIX,
      "distortionparameters distortionparams distortionvector distortionmatrix distparams coeffs "
      "coefficients " },
  { GST_GPU_ROLE_FX, SCALAR, "fx fu focalx focallengthx " },
  { GST_GPU_ROLE_FY, SCALAR, "fy fv focaly focallengthy " },
  { GST_GPU_ROLE_CX, SCALAR, "cx cu ppx u0 principalpointx " },
  { GST_GPU_ROLE_CY, SCALAR, "cy cv ppy v0 principalpointy " },
  { GST_GPU_ROLE_K1, SCALAR, "k1 " },
  { GST_GPU_ROLE_K2, SCALAR, "k2 " },
  { GST_GPU_ROLE_P1, SCALAR, "p1 " },
  { GST_GPU_ROLE_P2, SCALAR, "p2 " },
  { GST_GPU_ROLE_K3, SCALAR, "k3 " },
  { GST_GPU_ROLE_K4, SCALAR, "k4 " },
  { GST_GPU_ROLE_K5, SCALAR, "k5 " },
  { GST_GPU_ROLE_K6, SCALAR, "k6 " },
  { GST_GPU_ROLE_MODEL, BASIC, "distortionmodel lensmodel " GST_GPU_FISHEYE_FLAG_KEYS },
  { GST_GPU_ROLE_MODEL, SCALAR, "distortiontype distmodel " },
  { GST_GPU_ROLE_VAGUE_MODEL, BASIC, "model cameramodel modeltype " },
  { GST_GPU_ROLE_VAGUE_MODEL, LENS_NAME, "type cameratype lenstype " },
  { GST_GPU_ROLE_IMAGE_WIDTH, BASIC, "imagewidth imgwidth framewidth " },
  { GST_GPU_ROLE_IMAGE_HEIGHT, BASIC, "imageheight imgheight frameheight " },
  { GST_GPU_ROLE_IMAGE_SIZE, BASIC,
      "imagesize imgsize framesize resolution cameraresolution dim " },
  { GST_GPU_ROLE_IMAGE_SIZE, TAGGED | MATRIX, "s " },
  { GST_GPU_ROLE_IMAGE_SIZE, MATRIX | LARGE, "size " },
  { GST_GPU_ROLE_WIDTH, BASIC, "width " },
  { GST_GPU_ROLE_HEIGHT, BASIC, "height " },
  { GST_GPU_ROLE_WIDTH, SCALAR | LARGE, "w cols " },
  { GST_GPU_ROLE_HEIGHT, SCALAR | LARGE, "h rows " },
  { GST_GPU_ROLE_RECTIFICATION, MATRIX, "rectificationmatrix rectification rrect " },
  { GST_GPU_ROLE_PROJECTION, MATRIX,
      "projectionmatrix projection prect newcameramatrix newcameramtx newmtx newk knew "
      "optimalcameramatrix optimalnewcameramatrix " },
  { GST_GPU_ROLE_BARE_R, MATRIX, "r " },
  { GST_GPU_ROLE_BARE_P, MATRIX, "p " },
  { GST_GPU_ROLE_TRANSLATION, MATRIX, "t tvec translation " },
  { GST_GPU_ROLE_WINDOW, MATRIX, "roi regionofinterest " },
  { GST_GPU_ROLE_BINNING_X, SCALAR, "binningx " },
  { GST_GPU_ROLE_BINNING_Y, SCALAR, "binningy " },
  { GST_GPU_ROLE_NAME, SCALAR, "cameraname name " },
  { GST_GPU_ROLE_UNSUPPORTED, SCALAR,
      "k0 k7 k8 p3 p4 s1 s2 s3 s4 sx1 sy1 t1 t2 b1 b2 d0 d1 d2 d3 d4 taux tauy omega alpha skew "
      "balance fovscale " },
  { GST_GPU_ROLE_UNSUPPORTED, 0,
      "xi radialdistortion tangentialdistortion radial tangential homography " },
};

/* Maps each name to its row. */
static GHashTable *
get_table (void)
{
  static GHashTable *table;

  if (g_once_init_enter (&table)) {
    GHashTable *names = g_hash_table_new (g_str_hash, g_str_equal);

    for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
      for (const gchar *name = rows[i].names; *name; name = strchr (name, ' ') + 1)
        g_hash_table_insert (names, g_strndup (name, strcspn (name, " ")), (gpointer) &rows[i]);
    }
    g_once_init_leave (&table, names);
  }
  return table;
}

static gboolean
has_separator (const gchar *text)
{
  for (gsize i = 0; text[i]; i++) {
    if (i == GLANCE || strchr (" ,\n", text[i]))
      return TRUE;
  }
  return FALSE;
}

static guint
count_items (const gchar *text)
{
  guint count = 1;

  for (gsize i = 1; i < GLANCE && text[i]; i++)
    count += strchr (" ,\n", text[i - 1]) && !strchr (" ,\n", text[i]);
  return count;
}

static gboolean
starts_as_number (const gchar *text)
{
  return text && *text && strchr ("0123456789+-.[(", *text);
}

gboolean
gst_gpu_node_is_number (const GstGpuNode *node)
{
  return starts_as_number (node->text) && !has_separator (node->text);
}

gboolean
gst_gpu_key_has_basic_members (const GstGpuNode *value)
{
  for (guint i = 0; i < MIN (gst_gpu_node_count (value), GST_GPU_MOST_MATCHES); i++) {
    if (gst_gpu_is_one_of (gst_gpu_node_get (value, i)->key, CAMERA_KEYS DISTORTION_KEYS))
      return TRUE;
  }
  return FALSE;
}

static gboolean
starts_large (const GstGpuNode *value)
{
  const gchar *text = value->members ? gst_gpu_node_get (value, 0)->value->text : value->text;

  return text && strnlen (text, GLANCE) < GLANCE && g_ascii_strtod (text, NULL) >= LEAST_SIDE;
}

/* Keys as short as "k" and "d" also name other things, and K1 is a matrix where k1 is a number. */
static gboolean
suits (const Row *row, const gchar *name, gboolean basic, const GstGpuNode *value)
{
  const gchar *text = value->text;

  if (row->flags & LENS_NAME)
    return gst_gpu_is_one_of (
        text, GST_GPU_PINHOLE_MODELS GST_GPU_FISHEYE_MODELS GST_GPU_OTHER_MODELS);
  if (row->flags & LARGE && !starts_large (value))
    return FALSE;
  if (row->flags & SCALAR)
    return text && !(starts_as_number (text) && count_items (text) > 3);
  if (!(row->flags & MATRIX) || !text)
    return TRUE;
  return basic ? strlen (name) > 4 || has_separator (text)
               : starts_as_number (text) && has_separator (text);
}

static gboolean
look_up (
    GstGpuKey *key, const gchar *stem, gboolean tagged, const gchar *name, const GstGpuNode *value)
{
  const Row *row = g_hash_table_lookup (get_table (), stem);
  gboolean basic = row && row->flags & BASIC && !tagged;

  if (!row || (row->flags & TAGGED && !tagged) || !suits (row, name, basic, value))
    return FALSE;
  key->role = row->role;
  key->basic = basic;
  return TRUE;
}

/* A number, a word such as "left", or "cam" and a number. */
static gboolean
is_tag (const gchar *text)
{
  const gchar *number = text + strcspn (text, "0123456789");

  if (!*number)
    return gst_gpu_is_one_of (text, TAGS);
  return !number[strspn (number, "0123456789")] &&
      (number == text || (number == text + 3 && g_str_has_prefix (text, "cam")) ||
          (number == text + 6 && g_str_has_prefix (text, "camera")));
}

/* Tries each way to cut the name into a known key and a tag, the longest key first. One letter is
 * no key inside a plain word, such as "cameras" or "RGBD". */
static gboolean
split_tag (GstGpuKey *key, const gchar *name, const gchar *folded, const GstGpuNode *value)
{
  gsize length = strlen (folded);
  gboolean word = length > 2 &&
      (!name[strspn (name + 1, G_CSET_a_2_z) + 1] || !name[strspn (name, G_CSET_A_2_Z)]);
  gchar head[GST_GPU_LONGEST_NAME];

  for (gsize tag = 1; tag + word < length && tag <= strlen ("camera000"); tag++) {
    g_strlcpy (head, folded, length - tag + 1);
    g_strlcpy (key->tag, folded + length - tag, sizeof key->tag);
    if (look_up (key, head, TRUE, folded, value) && is_tag (key->tag))
      return TRUE;

    g_strlcpy (key->tag, folded, tag + 1);
    if (!g_ascii_isdigit (*folded) && look_up (key, folded + tag, TRUE, folded, value) &&
        is_tag (key->tag))
      return TRUE;
  }
  return FALSE;
}

GstGpuKey
gst_gpu_key_classify (const gchar *name, const GstGpuNode *value)
{
  gchar folded[GST_GPU_LONGEST_NAME];
  GstGpuKey key = { 0 };

  if (!gst_gpu_fold_name (folded, name) || look_up (&key, folded, FALSE, name, value))
    return key;

  /* As in Camera.fx and LEFT.K. */
  const gchar *dot = strrchr (name, strchr (name, '.') ? '.' : '/');
  gchar stem[GST_GPU_LONGEST_NAME];
  if (dot && dot > name && gst_gpu_fold_name (stem, dot + 1) &&
      look_up (&key, stem, TRUE, name, value)) {
    g_strlcpy (key.tag, name, dot - name + 1);
    return key;
  }
  return split_tag (&key, name, folded, value) ? key : (GstGpuKey){ 0 };
}
