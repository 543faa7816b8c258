/* Keeps released images' device memory for the next images.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "block-pool.h"

#include "checkpoint.h"

/* A host that runs ahead of the device waits, once this many blocks of a size are still in use. */
#define MOST_BUSY 4
/* A block serves a request that is smaller by up to this fraction of it. */
#define WASTE_DIVISOR 4

typedef struct
{
  GstGpuBlock block;
  /* Follows all the work that may use the block. */
  GstGpuCheckpoint *checkpoint;
} Spare;

static void
free_spare (Spare *spare)
{
  gst_gpu_checkpoint_free (spare->checkpoint);
  g_free (spare);
}

static Spare *
remove_spare (GstGpuContext *context, GList *link)
{
  Spare *spare = link->data;

  context->pool_size -= spare->block.size;
  g_queue_delete_link (&context->pool, link);
  return spare;
}

static void
trim_to (GstGpuContext *context, gsize size)
{
  for (;;) {
    g_mutex_lock (&context->pool_lock);
    Spare *spare = context->pool_size > size ? remove_spare (context, context->pool.head) : NULL;
    g_mutex_unlock (&context->pool_lock);

    if (!spare)
      return;
    GST_GPU_DRIVER_RELEASE (context, block_free, &spare->block);
    free_spare (spare);
  }
}

static GList *
find_spare (GstGpuContext *context, gsize size)
{
  GList *oldest = NULL;
  guint busy = 0;

  for (GList *link = context->pool.head; link; link = link->next) {
    Spare *spare = link->data;

    if (size > spare->block.size || size < spare->block.size - spare->block.size / WASTE_DIVISOR)
      continue;
    if (gst_gpu_checkpoint_is_passed (spare->checkpoint))
      return link;
    if (busy++ == 0)
      oldest = link;
  }
  return busy >= MOST_BUSY ? oldest : NULL;
}

gboolean
gst_gpu_block_pool_take (GstGpuContext *context, GstGpuBlock *block)
{
  g_mutex_lock (&context->pool_lock);
  GList *link = find_spare (context, block->size);
  Spare *spare = link ? remove_spare (context, link) : NULL;
  g_mutex_unlock (&context->pool_lock);

  if (!spare)
    return FALSE;

  gboolean ready = gst_gpu_checkpoint_wait (spare->checkpoint, NULL);
  if (ready)
    *block = spare->block;
  else
    GST_GPU_DRIVER_RELEASE (context, block_free, &spare->block);
  free_spare (spare);
  return ready;
}

void
gst_gpu_block_pool_give (GstGpuContext *context, GstGpuBlock *block)
{
  if (block->size > gst_gpu_context_get_pool_limit (context)) {
    GST_GPU_DRIVER_RELEASE (context, block_free, block);
    return;
  }

  Spare *spare = g_new (Spare, 1);
  *spare = (Spare){ *block, gst_gpu_checkpoint_new (context) };
  g_mutex_lock (&context->pool_lock);
  g_queue_push_tail (&context->pool, spare);
  context->pool_size += block->size;
  gsize limit = context->pool_limit;
  g_mutex_unlock (&context->pool_lock);
  trim_to (context, limit);
}

/**
 * gst_gpu_context_set_pool_limit:
 * @context: a context
 * @bytes: the most memory to keep; 0 switches pooling off
 *
 * The memory of a released image is kept for a later image of about its size, up to 256 MiB in all
 * by default. It is used again only after the work that was queued at its release, on every
 * #GstGpuStream of the context and on CUDA's default stream. Wrap any other native stream that
 * works on images, with gst_gpu_stream_new_wrapped(), or keep those images until it is done.
 */
void
gst_gpu_context_set_pool_limit (GstGpuContext *context, gsize bytes)
{
  g_return_if_fail (GST_IS_GPU_CONTEXT (context));

  g_mutex_lock (&context->pool_lock);
  context->pool_limit = bytes;
  g_mutex_unlock (&context->pool_lock);
  trim_to (context, bytes);
}

/**
 * gst_gpu_context_get_pool_limit:
 * @context: a context
 *
 * Returns: the most bytes that it keeps of released images
 */
gsize
gst_gpu_context_get_pool_limit (GstGpuContext *context)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), 0);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->pool_lock);
  return context->pool_limit;
}

/**
 * gst_gpu_context_get_pool_size:
 * @context: a context
 *
 * Returns: the bytes that it keeps of released images now
 */
gsize
gst_gpu_context_get_pool_size (GstGpuContext *context)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), 0);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->pool_lock);
  return context->pool_size;
}

/**
 * gst_gpu_context_trim_pool:
 * @context: a context
 *
 * Gives the memory of released images back to the driver. An allocation that fails does this too,
 * and tries again.
 */
void
gst_gpu_context_trim_pool (GstGpuContext *context)
{
  g_return_if_fail (GST_IS_GPU_CONTEXT (context));

  trim_to (context, 0);
}
