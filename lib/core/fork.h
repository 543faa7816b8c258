/* Keeps a forked child away from the drivers that its parent had started.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "base/error.h"

#include <gst/gpu/gpu-device.h>

/* A bit for each back end that was started before this process was forked. */
extern guint gst_gpu_inherited_backends;

/* Notes that a back end's driver has started in this process. */
void gst_gpu_backend_note_started (GstGpuBackend backend);

static inline gboolean
gst_gpu_backend_is_inherited (GstGpuBackend backend)
{
  return G_UNLIKELY ((gst_gpu_inherited_backends >> backend) & 1);
}

/* Fails if the back end is inherited. Call it before taking a lock that a thread of the parent may
 * have held. */
gboolean gst_gpu_backend_check_process (GstGpuBackend backend, GError **error);
