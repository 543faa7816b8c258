/* Cuts a stream of packets into groups that decode alone.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "native.h"
#include "packet.h"

struct _GstGpuPyGroup
{
  GstGpuPyGroupInfo info;
  GstCaps *caps;
  GstVideoOrientationMethod direction;
  /* The parameter sets that its first picture may need, or NULL. */
  GstBuffer *parameters;
  /* In decoding order. Frames from `info.n_frames` on are the next group's, and only referred to.
   */
  GArray *packets;
  /* Whether the packets' frame numbers are surely right. If not, only their count is. */
  gboolean numbered;
};

/* The packets from one key frame up to the next. */
typedef struct _GstGpuPyRun GstGpuPyRun;

typedef struct
{
  /* What its user sets. With `edited`, only frames within the segment are shown. */
  GstCaps *caps;
  GstSegment segment;
  gboolean edited;
  GstVideoOrientationMethod direction;

  GstGpuPyHeaders headers;
  /* A run becomes a group once the next is whole. */
  GstGpuPyRun *whole;
  GstGpuPyRun *growing;
  /* What makes a running time a frame's time, and the last group's last frame and end. */
  gboolean has_begun;
  gint64 shift;
  gint64 last;
  gint64 end;
} GstGpuPyGrouper;

/* Takes the buffer, and adds any finished group to the queue. */
gboolean gst_gpu_py_grouper_add (
    GstGpuPyGrouper *self, GstBuffer *buffer, GQueue *groups, GError **error);

/* No later packet refers to an earlier one: finishes all groups. */
void gst_gpu_py_grouper_break (GstGpuPyGrouper *self, GQueue *groups);

/* Whether the last picture that has come is broken. Gives up once `*stop` is set. */
gboolean gst_gpu_py_grouper_ends_broken (GstGpuPyGrouper *self, const gint *stop);

/* Forgets the last picture, and any that may be shown after one that is yet to come. */
void gst_gpu_py_grouper_trim (GstGpuPyGrouper *self);

/* Forgets the packets. */
void gst_gpu_py_grouper_flush (GstGpuPyGrouper *self);

void gst_gpu_py_grouper_clear (GstGpuPyGrouper *self);
