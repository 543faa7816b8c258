/* PoCL loads a kernel again for each launch that is wider than those before. In version 5, a
 * narrower launch that is running then releases the new copy for its own, and an assertion
 * fails. So a wider launch runs beside no other of its kernel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "widening.h"

#include <string.h>

struct _GstGpuWidening
{
  /* The most items on each axis, in groups of this size. */
  size_t global[3];
  size_t local[3];
  /* The event of the last wider launch, until it is seen to be over. */
  cl_event wider;
  /* Each queue's last launch, of the others. */
  GHashTable *last;
};

static void
release (gpointer event)
{
  clReleaseEvent (event);
}

static gboolean
is_over (gpointer queue, gpointer event, gpointer unused)
{
  cl_int status = CL_QUEUED;

  clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status <= CL_COMPLETE;
}

GstGpuWidening *
gst_gpu_widening_new (void)
{
  GstGpuWidening *self = g_new0 (GstGpuWidening, 1);

  self->last = g_hash_table_new_full (NULL, NULL, NULL, release);
  return self;
}

void
gst_gpu_widening_free (GstGpuWidening *self)
{
  g_clear_pointer (&self->wider, release);
  g_hash_table_unref (self->last);
  g_free (self);
}

static void
note_wider (GstGpuWidening *self, cl_event event, const size_t global[3], const size_t local[3])
{
  gboolean same_groups = memcmp (local, self->local, sizeof self->local) == 0;

  for (gint i = 0; i < 3; i++) {
    self->global[i] = same_groups ? MAX (global[i], self->global[i]) : global[i];
    self->local[i] = local[i];
  }
  g_clear_pointer (&self->wider, release);
  self->wider = event;
}

gboolean
gst_gpu_widening_launch (GstGpuWidening *self, cl_command_queue queue, cl_kernel kernel,
    const size_t *offset, const size_t global[3], const size_t local[3], GError **error)
{
  g_autoptr (GPtrArray) earlier = g_ptr_array_new ();
  gboolean widens = FALSE;
  GHashTableIter queues;
  gpointer event;

  for (gint i = 0; i < 3; i++)
    widens |= global[i] > self->global[i] || local[i] != self->local[i];

  /* This also forgets queues that are gone, as new ones come. */
  if (widens || !g_hash_table_contains (self->last, queue))
    g_hash_table_foreach_remove (self->last, is_over, NULL);
  if (self->wider && is_over (NULL, self->wider, NULL))
    g_clear_pointer (&self->wider, release);

  g_hash_table_iter_init (&queues, self->last);
  while (widens && g_hash_table_iter_next (&queues, NULL, &event))
    g_ptr_array_add (earlier, event);
  if (self->wider)
    g_ptr_array_add (earlier, self->wider);

  cl_event launched;
  if (!OPENCL_CALL (error, clEnqueueNDRangeKernel, queue, kernel, 3, offset, global, local,
          earlier->len, earlier->len ? (const cl_event *) earlier->pdata : NULL, &launched))
    return FALSE;
  if (widens)
    note_wider (self, launched, global, local);
  else
    g_hash_table_insert (self->last, queue, launched);
  /* Another queue may come to wait for it. */
  return OPENCL_CALL (error, clFlush, queue);
}
