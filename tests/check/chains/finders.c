/* The kinds that pass each frame on as it is, and only add to its objects.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "finders.h"

/* The reader's frames have 0 objects, 1, and so on up to one less than this. */
#define READER_PERIOD 5

static const Folder *folder;

/* Every object is as large as its frame, so that none is lost in a tiny one. */
void
finders_write_files (const Folder *made)
{
  static const float rows[3][6] = { { 0, 0, 32, 32, 0.9F }, { 0, 0, 32, 32, 0.6F },
    { 0, 0, 32, 32, 0.3F } };
  const ModelInput input = { "N,3,32,32" };
  g_autoptr (GString) text = g_string_new (NULL);
  Onnx *detector = model_begin (input);

  folder = made;
  model_add_table (detector, "output0", ONNX_FLOAT32, "N,3,6", rows[0], NULL);
  model_add_names (detector, "{0: 'thing'}");
  onnx_metadata (detector, "end2end", "True");
  g_free (model_write (folder, "detector/model.onnx", detector));
  g_free (model_write (folder, "classifier/model.onnx", model_meter (input)));
  folder_set_text (folder, "classifier/labels.txt", "red\ngreen\nblue\n");

  for (guint number = 0; number < N_FRAMES; number++) {
    g_string_append_printf (text, "{\"frame\":%u,\"width\":1,\"height\":1,\"objects\":[", number);
    for (guint i = 0; i < number % READER_PERIOD; i++)
      g_string_append_printf (text, "%s{\"box\":[0,0,1,1]}", i ? "," : "");
    g_string_append (text, "]}\n");
  }
  folder_set_text (folder, "objects.jsonl", text->str);
}

char *
finders_vary_detector (const Kind *kind, Setting *setting)
{
  static const char *const thresholds[] = { "1", "0.7", "0.4", "0.1" };

  setting->choice = test_random_int (0, 3);
  return g_strdup_printf ("model='%s/detector' fit=stretch batch-size=%d threshold=%s", folder,
      test_random_int (0, 4), thresholds[setting->choice]);
}

/* Of a whole frame it makes an object. */
char *
finders_vary_classifier (const Kind *kind, Setting *setting)
{
  setting->choice = test_random_bool ();
  return g_strdup_printf ("model='%s/classifier' labels='%s/classifier/labels.txt' mean=<0> "
                          "threshold=0 batch-size=%d source=%s",
      folder, folder, test_random_int (0, 4), setting->choice ? "frames" : "regions");
}

char *
finders_vary_tracker (const Kind *kind, Setting *setting)
{
  setting->choice = 0;
  return g_strdup_printf ("min-hits=%d", test_random_int (1, 3));
}

char *
finders_vary_writer (const Kind *kind, Setting *setting)
{
  setting->choice = 0;
  return g_strdup ("post-messages=true");
}

void
finders_check_count (const Setting *setting, const Shot *shot)
{
  test_assert_exact (shot->actual, shot->inputs[0]);
  g_assert_cmpint (shot->new_objects, ==, setting->choice);
}

char *
finders_vary_reader (const Kind *kind, Setting *setting)
{
  return g_strdup_printf ("location='%s/objects.jsonl'", folder);
}

void
finders_check_reader (const Setting *setting, const Shot *shot)
{
  finders_check_count (&(Setting){ .choice = (int) (shot->number % READER_PERIOD) }, shot);
}
