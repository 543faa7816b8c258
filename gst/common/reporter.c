/* Turns the library's errors into bus messages, and posts each cause once.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reporter.h"

void
gst_gpu_reporter_init (GstGpuReporter *reporter, GstElement *element)
{
  reporter->element = element;
  g_rec_mutex_init (&reporter->lock);
}

void
gst_gpu_reporter_clear (GstGpuReporter *reporter)
{
  g_rec_mutex_clear (&reporter->lock);
  g_free (reporter->refusal);
}

void
gst_gpu_reporter_forget_refusal (GstGpuReporter *reporter)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&reporter->lock);

  g_clear_pointer (&reporter->refusal, g_free);
}

void
gst_gpu_reporter_reset (GstGpuReporter *reporter)
{
  g_atomic_int_set (&reporter->failed, FALSE);
  gst_gpu_reporter_forget_refusal (reporter);
}

gboolean
gst_gpu_reporter_has_failed (GstGpuReporter *reporter)
{
  if (G_LIKELY (!g_atomic_int_get (&reporter->failed)))
    return FALSE;

  g_autoptr (GRecMutexLocker) posted = g_rec_mutex_locker_new (&reporter->lock);
  return TRUE;
}

/* As opposed to a bad buffer or a missing file, after which the next frame may do. */
static gboolean
is_from_device (const GError *error)
{
  return error->domain == GST_GPU_ERROR && error->code != GST_GPU_ERROR_INVALID &&
      error->code != GST_GPU_ERROR_UNAVAILABLE;
}

static void
post_error (GstElement *element, const GError *error)
{
  GQuark domain = GST_RESOURCE_ERROR;
  gint code = GST_RESOURCE_ERROR_FAILED;

  if (error->domain == GST_STREAM_ERROR || error->domain == GST_RESOURCE_ERROR ||
      error->domain == GST_LIBRARY_ERROR) {
    domain = error->domain;
    code = error->code;
  } else if (g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID)) {
    domain = GST_STREAM_ERROR;
    code = GST_STREAM_ERROR_FORMAT;
  } else if (g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE)) {
    code = GST_RESOURCE_ERROR_NOT_FOUND;
  } else if (g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY)) {
    code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
  }

  gst_element_message_full (element, GST_MESSAGE_ERROR, domain, code, g_strdup (error->message),
      NULL, __FILE__, GST_FUNCTION, __LINE__);
}

GstFlowReturn
gst_gpu_reporter_fail (GstGpuReporter *reporter, GError *error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&reporter->lock);

  /* Our own pool has told its cause already. */
  if (!error)
    error =
        g_error_new (GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY, "cannot allocate an output buffer");
  if (!is_from_device (error) || g_atomic_int_compare_and_exchange (&reporter->failed, FALSE, TRUE))
    post_error (reporter->element, error);
  g_error_free (error);
  return GST_FLOW_ERROR;
}

void
gst_gpu_reporter_refuse_caps (GstGpuReporter *reporter, GError *error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&reporter->lock);
  g_autofree gchar *last = reporter->refusal;

  reporter->refusal = g_strdup (error ? error->message : "");
  if (g_strcmp0 (last, reporter->refusal) == 0)
    g_clear_error (&error);
  else
    gst_gpu_reporter_fail (reporter, error);
}

gboolean
gst_gpu_reporter_has_refused_caps (GstGpuReporter *reporter)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&reporter->lock);

  return reporter->refusal || gst_gpu_reporter_has_failed (reporter);
}
