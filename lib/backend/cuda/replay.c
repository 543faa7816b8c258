/* A replay is a graph of one kernel. Changing and launching it takes the host half as long as a
 * plain launch.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "context.h"

typedef struct
{
  CUfunction kernel;
  /* Kept, since its node names the one to change. */
  CUgraph graph;
  CUgraphNode node;
  CUgraphExec executable;
} Replay;

static CUDA_KERNEL_NODE_PARAMS
describe (const Replay *self, const GstGpuLaunch *launch, void **values)
{
  const guint *groups = launch->groups, *size = launch->group_size;

  return (CUDA_KERNEL_NODE_PARAMS){ self->kernel, groups[0], groups[1], groups[2], size[0], size[1],
    size[2], launch->shared_size, list_arguments (launch, values) };
}

/* The driver keeps what is still running. */
static void
replay_destroy (gpointer context, gpointer replay)
{
  Replay *self = replay;

  if (self->executable)
    RELEASE (context, cuGraphExecDestroy, self->executable);
  if (self->graph)
    RELEASE (context, cuGraphDestroy, self->graph);
  g_free (self);
}

static gpointer
replay_create (gpointer context, gpointer kernel, const GstGpuLaunch *launch, GError **error)
{
  Replay *self = g_new0 (Replay, 1);
  void *values[GST_GPU_MAX_KERNEL_ARGS];

  self->kernel = kernel;
  CUDA_KERNEL_NODE_PARAMS params = describe (self, launch, values);
  if (IN_CONTEXT (context, error, cuGraphCreate, &self->graph, 0) &&
      IN_CONTEXT (
          context, error, cuGraphAddKernelNode, &self->node, self->graph, NULL, 0, &params) &&
      IN_CONTEXT (context, error, cuGraphInstantiateWithFlags, &self->executable, self->graph, 0))
    return self;
  replay_destroy (context, self);
  return NULL;
}

/* The change leaves the launches that are already queued as they were. */
static gboolean
replay_launch (
    gpointer context, gpointer stream, gpointer replay, const GstGpuLaunch *launch, GError **error)
{
  const Replay *self = replay;
  void *values[GST_GPU_MAX_KERNEL_ARGS];
  CUDA_KERNEL_NODE_PARAMS params = describe (self, launch, values);

  return ENTER (context, error) &&
      leave (CUDA_CALL (
                 error, cuGraphExecKernelNodeSetParams, self->executable, self->node, &params) &&
          CUDA_CALL (error, cuGraphLaunch, self->executable, stream));
}

const GstGpuReplayDriver gst_gpu_cuda_replay = {
  .create = replay_create,
  .destroy = replay_destroy,
  .launch = replay_launch,
};
