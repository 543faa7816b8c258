/* Access to the library's own memory, for the kinds that copy into it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kind.h"

/* The own kind's `begin` on that memory, whichever buffer the access is for. Its `end` follows. */
gboolean gst_gpu_access_begin_own (GstGpuAccess *access, GstMemory *memory, GError **error);
gboolean gst_gpu_access_end_own (GstGpuAccess *access, GstGpuEvent *done, GError **error);
