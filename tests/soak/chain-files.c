/* The soak's chain whose objects come from a file, and go to another.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

/* The file has no end, since its frames come round. The written one is emptied then. */
#define LAP 500
/* The light has been seen often enough for a track. */
#define FIRST_TRACKED 1

static void
write_objects (const char *folder, int cell)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < LAP; i++) {
    GstVideoRectangle box = picture_get_light (cell, i);

    g_string_append_printf (text,
        "{\"pts\":%" G_GUINT64_FORMAT ",\"objects\":[{\"box\":[%d,%d,%d,%d],\"label\":\"light\","
        "\"confidence\":0.9,\"keypoints\":[[%d.5,%d.5,1]]}]}\n",
        test_frame_time (i), box.x, box.y, box.w, box.h, box.x + box.w / 2, box.y + box.h / 2);
  }
  folder_set_text (folder, "objects.jsonl", text->str);
}

static void
begin (Lane *lane, const char *folder)
{
  *(char **) lane->state = g_strdup_printf ("%s/written-%u.jsonl", folder, lane->id);
}

static void
fill (Lane *lane, GstVideoFrame *frame, guint number)
{
  if (number % LAP == 0)
    g_object_set (test_child (lane->pipeline, "writer"), "location", *(char **) lane->state, NULL);
  GST_BUFFER_PTS (frame->buffer) = test_frame_time (number % LAP);
  picture_fill (lane, frame, number);
}

/* The trail and the keypoint's dot lie along the middle of the light's rows. */
static gboolean
is_off_trail (const Lane *lane, guint number, int y, guint8 *row)
{
  GstVideoRectangle box = picture_get_light (lane->cell, number);

  return ABS (y - (box.y + box.h / 2)) > 1;
}

static void
check (Lane *lane, GstBuffer *output, guint number)
{
  const GstVideoRectangle box = picture_get_light (lane->cell, number % LAP);
  g_autoptr (GPtrArray) objects = gst_gpu_buffer_get_detections (output);
  gsize dot = (box.y + box.h / 2) * PICTURE_WIDTH (lane->cell) + box.x + box.w / 2;
  guint64 track = 0;
  guint8 value = 0;

  picture_check (lane, output, number, 1, is_off_trail);
  gst_buffer_extract (output, dot, &value, 1);
  g_assert_cmpint (value, ==, 0x40);
  g_assert_cmpuint (objects->len, ==, 1);
  assert_object (objects->pdata[0], "light", 0.9, box, 0);
  gst_gpu_detection_get_track (objects->pdata[0], &track);
  g_assert_cmpuint (track, ==, number % LAP < FIRST_TRACKED ? 0 : number / LAP + 1);
}

static void
end (Lane *lane, guint n_frames)
{
  g_autofree char *path = *(char **) lane->state, *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_auto (GStrv) parts = g_strsplit (text, "\"label\":\"light\"", -1);
  g_assert_cmpuint (g_strv_length (parts) - 1, ==, (n_frames - 1) % LAP + 1);
}

const Chain chain_files = {
  "files",
  "gpuobjectreader location=FOLDER/objects.jsonl ! gputrack ! gpuobjectwriter name=writer ! "
  "gpudraw trail=8 line-width=1 keypoint-radius=1.2 color=0xff404040",
  .small = TRUE,
  .lap = LAP,
  .state_size = sizeof (char *),
  .write_files = write_objects,
  .begin = begin,
  .end = end,
  .fill = fill,
  .check = check,
};
