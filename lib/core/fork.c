/* A driver's threads and device mappings do not survive a fork, so any call may hang in the child.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fork.h"

#include <pthread.h>

guint gst_gpu_inherited_backends;
static guint started_backends;

static void
enter_child (void)
{
  gst_gpu_inherited_backends = started_backends;
}

void
gst_gpu_backend_note_started (GstGpuBackend backend)
{
  if (g_atomic_int_or (&started_backends, 1U << backend) == 0)
    pthread_atfork (NULL, NULL, enter_child);
}

gboolean
gst_gpu_backend_check_process (GstGpuBackend backend, GError **error)
{
  if (!gst_gpu_backend_is_inherited (backend))
    return TRUE;
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
      "%s: this process was forked after the driver had started, and cannot use it; start workers "
      "with spawn, such as multiprocessing_context=\"spawn\" for PyTorch's DataLoader",
      gst_gpu_backend_get_name (backend));
  return FALSE;
}
