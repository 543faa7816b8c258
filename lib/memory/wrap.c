/* The application's device memory as a GstMemory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "allocator.h"

/**
 * gst_gpu_allocator_wrap:
 * @allocator: an allocator, in any mode
 * @handle: a `CUdeviceptr` or a `cl_mem` buffer of the allocator's context
 * @size: how many bytes there are at @handle
 * @ready: (nullable): an event that follows the last write, or %NULL if that is done
 * @user_data: the argument of @notify
 * @notify: (nullable) (scope async): called when the memory is freed and the device has done with
 *   it; not after a failure
 * @error: why not, such as memory of another context
 *
 * Makes a #GstMemory of the application's device memory, with no copy. Elements in the same context
 * use it in place, and a CPU map downloads it. What they write into it is in the application's
 * memory by the time of @notify; set %GST_MEMORY_FLAG_READONLY to have them write to a copy. A
 * `cl_mem` is retained; CUDA memory must stay alive until then.
 *
 * Returns: (transfer full): the memory, or %NULL
 */
GstMemory *
gst_gpu_allocator_wrap (GstGpuAllocator *allocator, gpointer handle, gsize size, GstGpuEvent *ready,
    gpointer user_data, GDestroyNotify notify, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_ALLOCATOR (allocator), NULL);

  GstGpuTransfers *transfers = gst_gpu_allocator_get_transfers (allocator);
  GstGpuContext *context = transfers->upload->context;
  if (ready && ready->context != context) {
    gst_gpu_refuse (error, "the event belongs to another context than the allocator");
    return NULL;
  }

  g_autoptr (GstGpuAllocation) allocation = gst_gpu_allocation_adopt (context, handle, size, error);
  if (!allocation)
    return NULL;
  allocation->notify = notify;
  allocation->user_data = user_data;

  GstAllocationParams params = { .prefix = allocation->block.size - size };
  return gst_gpu_memory_new (
      allocator, gst_gpu_storage_wrap (transfers, allocation, params.prefix, ready), size, &params);
}
