/* A gpucompositor between appsrcs and an appsink, and checks of its frames against the reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "batch/batcher.h"

/* In the NULL state, with the batcher's inputs. @rest has the element's properties, and may go on
 * with what follows it. */
GstElement *wall_new (const char *rest, guint n_inputs, gboolean live);
GstElement *wall_get_element (GstElement *pipeline);
/* Not a new reference. */
GstPad *wall_get_pad (GstElement *pipeline, guint number);
/* Sets a pad's properties, written as in gst-launch. */
void wall_set_pad (GstElement *pipeline, guint number, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* The next frame, which must come. */
GstSample *wall_pull (GstElement *pipeline);
TestImage *wall_unpack (GstSample *sample);

/* What a frame shows of one input. */
typedef struct
{
  const TestVideo *video;
  guint number;
  RefRect place;
  /* 0 is opaque. */
  double transparency;
} Tile;

/* NULL if the frame shows these numbered frames, from the bottom up, and else what is wrong.
 * @params may be NULL. */
char *wall_compare (GstSample *sample, const Tile *tiles, int count, const RefParams *params);
/* Pulls a frame, which must show them. */
void wall_expect (GstElement *pipeline, const Tile *tiles, int count, const RefParams *params);

/* The last two arguments of those, for Tiles in braces. */
#define TILES(...) (const Tile[]){ __VA_ARGS__ }, sizeof ((Tile[]){ __VA_ARGS__ }) / sizeof (Tile)
