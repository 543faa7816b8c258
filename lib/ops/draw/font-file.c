/* Checks a font file, and has Fontconfig choose it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "font-file.h"

#include "base/file.h"

#include <hb-ot.h>
#include <pango/pangofc-fontmap.h>

/* What a font file is called, so that an installed font of its real name cannot take its place. */
#define FILE_FAMILY "gst-gpu font file"
#define MOST_MEGABYTES 1024
/* Fontconfig reads each in full, though all may be the same bytes. */
#define MOST_FACES 256

/* Counts a variable font's named instances too, and gives 0 for what HarfBuzz cannot shape with. */
static guint
count_faces (hb_blob_t *blob)
{
  guint n_faces = hb_face_count (blob), count = n_faces;

  for (guint i = 0; i < n_faces && count <= MOST_FACES; i++) {
    hb_face_t *face = hb_face_create (blob, i);

    count += hb_ot_var_get_named_instance_count (face);
    hb_face_destroy (face);
  }
  return count;
}

/* FreeType would unpack a web font or a gzip file to any size, and Pango could not use it. */
static gboolean
check_contents (GMappedFile *contents, const gchar *name, GError **error)
{
  const gchar *bytes = g_mapped_file_get_contents (contents);
  gsize size = g_mapped_file_get_length (contents);
  hb_blob_t *blob = hb_blob_create (bytes, size, HB_MEMORY_MODE_READONLY, NULL, NULL);
  guint count = count_faces (blob);

  hb_blob_destroy (blob);
  if (size >= 4 && strncmp (bytes, "wOF", 3) == 0)
    return gst_gpu_refuse (error, "%s is a %s web font; convert it to TTF or OTF", name,
        bytes[3] == '2' ? "WOFF2" : "WOFF");
  if (count == 0)
    return gst_gpu_refuse (error, "%s is not a font file of the kinds TTF, OTF or TTC", name);
  return count <= MOST_FACES ||
      gst_gpu_refuse (error, "%s is beyond the limit of %d faces", name, MOST_FACES);
}

static gboolean
check_file (const gchar *filename, const gchar *name, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstGpuFile) file = gst_gpu_file_open (filename, MOST_MEGABYTES, &cause);
  g_autoptr (GMappedFile) contents =
      file ? g_mapped_file_new_from_fd (fileno (file), FALSE, &cause) : NULL;

  if (contents)
    return check_contents (contents, name, error);
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE, "cannot read the font %s: %s", name,
      cause->message);
  return FALSE;
}

/* A face has several names: in other languages, and with its style. */
static gboolean
is_called (FcPattern *face, const gchar *wanted)
{
  static const gchar *const objects[] = { FC_FAMILY, FC_FULLNAME, FC_POSTSCRIPT_NAME };
  FcChar8 *name;

  for (gsize i = 0; i < G_N_ELEMENTS (objects); i++) {
    for (gint k = 0; FcPatternGetString (face, objects[i], k, &name) == FcResultMatch; k++) {
      if (FcStrCmpIgnoreCase (name, (const FcChar8 *) wanted) == 0)
        return TRUE;
    }
  }
  return FALSE;
}

static gint
count_called (const FcFontSet *faces, const gchar *wanted)
{
  gint count = 0;

  for (gint i = 0; i < faces->nfont; i++)
    count += is_called (faces->fonts[i], wanted);
  return count;
}

/* The faces of the first of the `families` that the file has, or else all, become FILE_FAMILY. In a
 * file of several families they keep their own names too, for markup. */
static void
rename_faces (FcFontSet *faces, const gchar *families, gboolean *unchosen)
{
  g_auto (GStrv) names = g_strsplit (families, ",", -1);
  gchar **chosen = names;
  FcChar8 *first;

  while (*chosen && count_called (faces, g_strstrip (*chosen)) == 0)
    chosen++;

  gboolean several = FcPatternGetString (faces->fonts[0], FC_FAMILY, 0, &first) == FcResultMatch &&
      count_called (faces, (const gchar *) first) < faces->nfont;
  *unchosen = several && !*chosen;
  for (gint i = 0, count = faces->nfont; i < count; i++) {
    FcPattern *face = faces->fonts[i];

    if (several && *chosen && !is_called (face, *chosen))
      continue;

    FcPattern *copy = several ? FcPatternDuplicate (face) : NULL;
    if (copy && !FcFontSetAdd (faces, copy))
      FcPatternDestroy (copy);
    FcPatternDel (face, FC_FAMILY);
    FcPatternAddString (face, FC_FAMILY, (const FcChar8 *) FILE_FAMILY);
  }
}

gboolean
gst_gpu_font_map_add_file (PangoFontMap *map, const gchar *file, PangoFontDescription *description,
    gboolean *unchosen, GError **error)
{
  g_autofree gchar *name = g_filename_display_name (file);

  if (!check_file (file, name, error))
    return FALSE;

  FcConfig *config = FcInitLoadConfigAndFonts ();
  FcFontSet *faces = config && FcConfigAppFontAddFile (config, (const FcChar8 *) file)
      ? FcConfigGetFonts (config, FcSetApplication)
      : NULL;
  gboolean found = faces && faces->nfont > 0;

  if (found) {
    const gchar *asked = pango_font_description_get_family (description);
    g_autofree gchar *families = g_strconcat (FILE_FAMILY ",", asked, NULL);

    rename_faces (faces, asked, unchosen);
    pango_fc_font_map_set_config (PANGO_FC_FONT_MAP (map), config);
    pango_font_description_set_family (description, families);
  } else {
    gst_gpu_refuse (error, "%s is not a font file", name);
  }
  g_clear_pointer (&config, FcConfigDestroy);
  return found;
}

gboolean
gst_gpu_check_font_file (PangoFont *font, const gchar *file, GError **error)
{
  if (is_called (pango_fc_font_get_pattern (PANGO_FC_FONT (font)), FILE_FAMILY))
    return TRUE;

  g_autofree gchar *name = g_filename_display_name (file);
  return gst_gpu_refuse (error, "Pango cannot use the font %s; give it a TTF or OTF file", name);
}

/* Pango 1.50's map never lets go of its configuration. */
void
gst_gpu_font_map_remove_file (PangoFontMap *map)
{
  if (pango_fc_font_map_get_config (PANGO_FC_FONT_MAP (map)))
    pango_fc_font_map_set_config (PANGO_FC_FONT_MAP (map), NULL);
}
