/* Keeps a lent buffer alive and unchanged, and orders the borrower's stream with ours both ways.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "loan.h"

#include "base/debug.h"
#include "memory/allocator.h"

/* DLPack's numbers for streams that have no handle. The first two are CUDA's own as well. */
#define LEGACY_STREAM 1
#define PER_THREAD_STREAM 2
#define UNKNOWN_STREAM ((guintptr) -1)

/* Returns the CUDA context of a buffer that is one memory, or NULL. */
static GstGpuContext *
get_cuda_context (GstBuffer *buffer)
{
  const GstGpuMemoryKind *kind = gst_gpu_get_buffer_kind (buffer);
  g_autoptr (GstGpuContext) context =
      kind->get_context ? kind->get_context (gst_buffer_peek_memory (buffer, 0)) : NULL;

  return context && context->device->backend == GST_GPU_BACKEND_CUDA ? g_steal_pointer (&context)
                                                                     : NULL;
}

gint
gst_gpu_loan_find_cuda_device (GstBuffer *buffer, gboolean *on_host)
{
  g_autoptr (GstGpuContext) context = get_cuda_context (buffer);

  *on_host = TRUE;
  if (!context)
    return -1;

  GstAllocator *allocator = gst_buffer_peek_memory (buffer, 0)->allocator;
  *on_host = GST_IS_GPU_ALLOCATOR (allocator) &&
      gst_gpu_allocator_get_transfers (GST_GPU_ALLOCATOR (allocator))->mapped;
  return GPOINTER_TO_INT (context->device->description.handle);
}

gboolean
gst_gpu_loan_begin_on_host (
    GstGpuLoan *loan, GstBuffer *buffer, gsize offset, gsize size, GError **error)
{
  guint first, count;
  gsize skip;

  loan->buffer = gst_buffer_ref (buffer);
  if (gst_buffer_find_memory (buffer, offset, size, &first, &count, &skip) &&
      gst_buffer_map_range (buffer, first, (gint) count, &loan->map, GST_MAP_READ)) {
    loan->data = loan->map.data + skip;
    return TRUE;
  }

  GstAllocator *allocator = gst_buffer_peek_memory (buffer, 0)->allocator;
  GError *cause = GST_IS_GPU_ALLOCATOR (allocator)
      ? gst_gpu_allocator_take_error (GST_GPU_ALLOCATOR (allocator))
      : NULL;
  g_propagate_error (error,
      cause ? cause
            : g_error_new (GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "the buffer cannot be read"));
  loan->map.memory = NULL;
  return FALSE;
}

static gboolean
order_after_writer (GstGpuLoan *loan, GstGpuStream *stream, gsize offset, GError **error)
{
  GstGpuAccess *access = &loan->access;

  *access = (GstGpuAccess){ gst_gpu_get_buffer_kind (loan->buffer), loan->buffer, stream };
  if (!access->kind->begin (access, NULL, error))
    return FALSE;
  loan->data = (guint8 *) access->allocation->block.handle + access->start + offset;
  return TRUE;
}

gboolean
gst_gpu_loan_begin_on_cuda (
    GstGpuLoan *loan, GstBuffer *buffer, gsize offset, guintptr stream, GError **error)
{
  g_autoptr (GstGpuContext) context = get_cuda_context (buffer);

  if (!context)
    return gst_gpu_refuse (error, "the buffer is not in CUDA memory");

  /* The borrower's stream is one of the runtime API's, so it belongs to the primary context. */
  g_autoptr (GstGpuContext) primary = gst_gpu_context_get_default (context->device, error);
  if (!primary)
    return FALSE;
  gboolean same_context =
      gst_gpu_context_get_handle (context) == gst_gpu_context_get_handle (primary);

  /* A thread's own stream cannot be named on the thread that ends the loan. The legacy stream waits
   * for it, and it for the legacy stream. */
  gboolean named = stream > PER_THREAD_STREAM && stream != UNKNOWN_STREAM;
  loan->buffer = gst_buffer_ref (buffer);
  loan->stream = gst_gpu_stream_wrap (
      same_context ? context : primary, GSIZE_TO_POINTER (named ? stream : LEGACY_STREAM));
  loan->tracked = same_context && gst_gpu_get_buffer_kind (buffer)->tracks_reads;
  if (same_context && stream != UNKNOWN_STREAM)
    return order_after_writer (loan, loan->stream, offset, error);

  g_autoptr (GstGpuStream) stand_in = gst_gpu_stream_new (context, error);
  return stand_in && order_after_writer (loan, stand_in, offset, error) &&
      gst_gpu_stream_wait (stand_in, error);
}

static void
follow_borrower (GstGpuLoan *loan)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstGpuEvent) done = gst_gpu_stream_record_event (loan->stream, &error);

  if (!done || (!loan->tracked && !gst_gpu_event_wait (done, &error)))
    GST_WARNING ("cannot wait for the reader of an exported tensor: %s", error->message);
  gst_gpu_access_end (&loan->access, loan->tracked ? done : NULL, NULL);
}

void
gst_gpu_loan_end (GstGpuLoan *loan)
{
  if (loan->access.allocation)
    follow_borrower (loan);
  g_clear_object (&loan->stream);
  if (loan->map.memory)
    gst_buffer_unmap (loan->buffer, &loan->map);
  gst_clear_buffer (&loan->buffer);
}
