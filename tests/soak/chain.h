/* The soak's chains of elements: what each is sent, and what must come out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "model/scene.h"

/* A frame shows its stream and its number in so many bars. */
#define N_BARS 32
#define CHAIN_MOST_STREAMS 256

/* What a chain's functions know of their stream. */
typedef struct
{
  guint id;
  GstElement *pipeline;
  /* The width of a small frame's bars. */
  int cell;
  /* The chain's own, with `state_size` bytes, zeroed. */
  gpointer state;
} Lane;

typedef struct
{
  const char *name;
  /* The elements between source and sink, in which FOLDER stands for that of the files. */
  const char *elements;
  /* Whether its frames are small and grey. If not, `elements` begins with their caps. */
  gboolean small;
  gboolean needs_runtime;
  /* After so many frames their times begin again, or 0. */
  guint lap;
  gsize state_size;

  /* Once for all of its streams, or NULL. */
  void (*write_files) (const char *folder, int cell);
  /* Before the first frame and after the last, or NULL. */
  void (*begin) (Lane *lane, const char *folder);
  void (*end) (Lane *lane, guint n_frames);
  /* On the source's thread. */
  void (*fill) (Lane *lane, GstVideoFrame *frame, guint number);
  /* Fails the test unless the output is right. */
  void (*check) (Lane *lane, GstBuffer *output, guint number);
} Chain;

extern const Chain chain_text, chain_colors, chain_fields, chain_tensor, chain_wall, chain_files,
    chain_infer, chain_detect;

static inline guint32
lane_get_code (const Lane *lane, guint number)
{
  return lane->id << 24 | (number & 0xffffff);
}
