/* Finds the model in a folder, and recognises the files that are taken for one.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "location.h"

#include "base/file.h"

#include <stdint.h>
#include <sys/stat.h>

/* Protocol Buffers' limit. Larger models keep their weights in other files. */
#define MOST_MEGABYTES 2048
#define EXPORT "export it to ONNX first"

static const struct
{
  gsize offset;
  const gchar *start;
  const gchar *cause;
} impostors[] = {
  { 0, "version https://git-lfs", "it is a Git LFS pointer; run git lfs pull to get the model" },
  { 0, "PK\x03\x04", "it is a ZIP archive, such as PyTorch's .pt; " EXPORT },
  { 0, "\x80\x02", "it is a pickle, such as PyTorch's .pth; " EXPORT },
  { 0, "\x89HDF", "it is an HDF5 file, such as Keras'; " EXPORT },
  { 4, "TFL3", "it is a TensorFlow Lite model; " EXPORT },
  { 8, "{\"", "it is a safetensors file, which has only weights; " EXPORT },
  { 0, "<", "it is a web page; download the file itself" },
  { 0, "{", "it is JSON; name the .onnx file or its folder" },
};

static gboolean
check_start (const gchar *name, GError **error)
{
  g_autoptr (GstGpuFile) file = gst_gpu_file_open (name, MOST_MEGABYTES, error);
  gchar start[64] = "";

  if (!file)
    return FALSE;
  if (fread (start, 1, sizeof start - 1, file) == 0)
    return gst_gpu_refuse (error, "it is empty; download or export it again");
  for (gsize i = 0; i < G_N_ELEMENTS (impostors); i++) {
    if (g_str_has_prefix (start + impostors[i].offset, impostors[i].start))
      return gst_gpu_refuse (error, "%s", impostors[i].cause);
  }
  return TRUE;
}

/* The file of the Hub's usual name, else the only one. Fails only if there are several. */
static gboolean
search (const gchar *folder, gchar **found, GError **error)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  g_autofree gchar *usual = g_build_filename (folder, "model.onnx", NULL);
  g_autofree gchar *only = NULL;
  const gchar *name;

  if (g_file_test (usual, G_FILE_TEST_EXISTS)) {
    *found = g_steal_pointer (&usual);
    return TRUE;
  }
  while (entries && (name = g_dir_read_name (entries))) {
    g_autofree gchar *lower = g_ascii_strdown (name, -1);

    if (*name == '.' || !g_str_has_suffix (lower, ".onnx"))
      continue;
    if (only)
      return gst_gpu_refuse (
          error, "the folder has several models, such as %s and %s; name one", only, name);
    only = g_strdup (name);
  }
  *found = only ? g_build_filename (folder, only, NULL) : NULL;
  return TRUE;
}

gchar *
gst_gpu_location_find_model (const gchar *location, GError **error)
{
  g_autofree gchar *inner = g_build_filename (location, "onnx", NULL);
  g_autofree gchar *file = NULL;

  if (!g_file_test (location, G_FILE_TEST_IS_DIR))
    return check_start (location, error) ? g_canonicalize_filename (location, NULL) : NULL;

  if (!search (location, &file, error) || (!file && !search (inner, &file, error)))
    return NULL;
  if (!file) {
    gst_gpu_refuse (error, "the folder has no .onnx file, and neither has onnx/ in it; " EXPORT);
    return NULL;
  }
  if (check_start (file, error))
    return g_canonicalize_filename (file, NULL);
  g_prefix_error (error, "%s: ", file);
  return NULL;
}

gchar *
gst_gpu_location_get_folder (const gchar *file)
{
  g_autofree gchar *folder = g_path_get_dirname (file);
  g_autofree gchar *config = g_build_filename (folder, "config.json", NULL);

  return g_str_has_suffix (folder, "/onnx") && !g_file_test (config, G_FILE_TEST_EXISTS)
      ? g_path_get_dirname (folder)
      : g_steal_pointer (&folder);
}

gchar *
gst_gpu_location_identify (const gchar *file)
{
  g_autofree gchar *folder = gst_gpu_location_get_folder (file);
  struct stat own = { 0 }, around = { 0 };

  /* A file that has gone fails to load. */
  (void) stat (file, &own);
  (void) stat (folder, &around);
  return g_strdup_printf ("%ju:%ju:%ju:%jd:%jd.%ld", (uintmax_t) own.st_dev, (uintmax_t) own.st_ino,
      (uintmax_t) around.st_ino, (intmax_t) own.st_size, (intmax_t) own.st_mtim.tv_sec,
      own.st_mtim.tv_nsec);
}
