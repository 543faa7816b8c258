/* What the suites of models share: a folder, frames with a light in them, and checks on objects.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "models.h"
#include "support/support.h"

#include <gst/gpu/gpu.h>

/* A temporary folder, which is removed when it is freed. */
typedef char Folder;

/* NULL, with the test skipped, if no runtime is named and none is installed. */
Folder *folder_new (void);
void folder_free (Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Folder, folder_free)

#define REQUIRE_FOLDER(name) \
  g_autoptr (Folder) name = folder_new (); \
  if (!(name)) \
  return

/* Both write into the folder; the first as model.onnx. */
void folder_set_model (const Folder *folder, Onnx *onnx);
void folder_set_text (const Folder *folder, const char *name, const char *text);

/* Black, with a white rectangle unless its width is 0. */
TestImage *scene_new (const TestVideo *video, GstVideoRectangle light);
GstBuffer *scene_pack (const TestVideo *video, GstVideoRectangle light);

/* The objects of the rig's next output for that input. */
GPtrArray *rig_find (TestRig *rig, const TestImage *image);

/* Each edge may be off by @tolerance. */
void assert_object (const GstGpuDetection *object, const char *label, double confidence,
    GstVideoRectangle box, double tolerance);
/* The buffer has just the finder's object. */
void assert_light (GstBuffer *buffer, GstVideoRectangle light, double tolerance);

/* A count in an element's `model-stats`. */
guint64 model_stats (GstElement *element, const char *field);

/* The element fails to start, with all of the words, separated by |, in its message. */
void assert_refused (const char *words, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Flushes, and starts a new segment. */
void rig_flush (TestRig *rig);
