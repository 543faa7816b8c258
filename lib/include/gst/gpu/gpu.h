/* The one header that applications include.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* What holds for all of the library:
 * - Arguments stay the caller's, and a result is the caller's only if it is marked `transfer full`.
 * - Each object says how threads may share it. Structs are plain values.
 * - A source comes before its destination, except in gst_gpu_buffer_move_metas(), which follows
 *   gst_buffer_copy_into(). The GError is last.
 * - Objects come from their constructors, never from g_object_new().
 * - Later versions may append values to any enum, and use a struct's private members. So expect
 *   values that you do not know, and start each struct as its description says. */

#include <gst/gpu/gpu-batch.h>
#include <gst/gpu/gpu-context.h>
#include <gst/gpu/gpu-detection.h>
#include <gst/gpu/gpu-device.h>
#include <gst/gpu/gpu-dlpack.h>
#include <gst/gpu/gpu-draw.h>
#include <gst/gpu/gpu-element.h>
#include <gst/gpu/gpu-enumtypes.h>
#include <gst/gpu/gpu-error.h>
#include <gst/gpu/gpu-font.h>
#include <gst/gpu/gpu-format.h>
#include <gst/gpu/gpu-geometry.h>
#include <gst/gpu/gpu-host-memory.h>
#include <gst/gpu/gpu-image-info.h>
#include <gst/gpu/gpu-image.h>
#include <gst/gpu/gpu-lens.h>
#include <gst/gpu/gpu-memory.h>
#include <gst/gpu/gpu-objects.h>
#include <gst/gpu/gpu-program.h>
#include <gst/gpu/gpu-stream.h>
#include <gst/gpu/gpu-transform.h>
#include <gst/gpu/gpu-warp.h>
#include <gst/gpu/gpu-worker.h>
