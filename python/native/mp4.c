/* Amends what goes into qtdemux and what comes out of it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mp4.h"

#include <string.h>

#define EDIT_FIELD "gstgpu-edit"
#define BOX_HEADER 8

typedef struct
{
  guint8 *data;
  gsize size;
} Span;

/* Moves past the next box of the type, and returns its content. That is empty if there is none. */
static Span
next_box (Span *boxes, const gchar *type)
{
  while (boxes->size >= BOX_HEADER) {
    guint8 *box = boxes->data;
    gsize size = CLAMP (GST_READ_UINT32_BE (box), BOX_HEADER, boxes->size);

    *boxes = (Span){ box + size, boxes->size - size };
    if (memcmp (box + 4, type, 4) == 0)
      return (Span){ box + BOX_HEADER, size - BOX_HEADER };
  }
  return (Span){ NULL };
}

static Span
find_box (Span boxes, const gchar *type)
{
  return next_box (&boxes, type);
}

static gboolean
video_has_edits (Span movie)
{
  for (Span track; (track = next_box (&movie, "trak")).data;) {
    Span handler = find_box (find_box (track, "mdia"), "hdlr");

    if (handler.size >= 12 && memcmp (handler.data + 8, "vide", 4) == 0)
      return find_box (find_box (track, "edts"), "elst").size > 8;
  }
  return FALSE;
}

/* qtdemux 1.22 compares the movie's duration with times from before the edit, and so stops early.
 * It is told that the duration is unknown. */
static GstPadProbeReturn
amend_movie (GstPad *pad, GstPadProbeInfo *info, gpointer has_edits)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  GstMapInfo map;

  if (gst_buffer_get_size (buffer) < 64 || gst_buffer_memcmp (buffer, 4, "moov", 4) != 0)
    return GST_PAD_PROBE_OK;
  GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
  if (!gst_buffer_map (buffer, &map, GST_MAP_READWRITE))
    return GST_PAD_PROBE_OK;

  Span movie = find_box ((Span){ map.data, map.size }, "moov"), header = find_box (movie, "mvhd");
  if (header.size >= 32) {
    gboolean wide = header.data[0] != 0;

    memset (header.data + (wide ? 24 : 16), 0, wide ? 8 : 4);
    *(gboolean *) has_edits = video_has_edits (movie);
  }
  gst_buffer_unmap (buffer, &map);
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_py_mp4_watch_file (GstPad *file, gboolean *has_edits)
{
  gst_pad_add_probe (file, GST_PAD_PROBE_TYPE_BUFFER, amend_movie, has_edits, NULL);
}

/* A parser may drop what lies outside the segment, though other pictures need it. */
static GstPadProbeReturn
open_segment (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);
  const GstSegment *edit;
  GstSegment open;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return GST_PAD_PROBE_OK;
  gst_event_parse_segment (event, &edit);
  gst_segment_init (&open, GST_FORMAT_TIME);

  GstEvent *opened = gst_event_new_segment (&open);
  gst_event_set_seqnum (opened, gst_event_get_seqnum (event));
  gst_structure_set (
      gst_event_writable_structure (opened), EDIT_FIELD, GST_TYPE_SEGMENT, edit, NULL);
  gst_event_unref (event);
  GST_PAD_PROBE_INFO_DATA (info) = opened;
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_py_mp4_watch_track (GstPad *track)
{
  gst_pad_add_probe (track, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, open_segment, NULL, NULL);
}

const GstSegment *
gst_gpu_py_mp4_get_edit (GstEvent *event)
{
  const GValue *edit = gst_structure_get_value (gst_event_get_structure (event), EDIT_FIELD);

  return edit ? g_value_get_boxed (edit) : NULL;
}
