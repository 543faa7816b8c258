/* Chooses the path by which a transform runs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/debug.h"
#include "paths.h"

/* The first that takes the transform runs it. */
static const struct
{
  const gchar *name;
  gboolean for_cpu;
  const gchar *(*try) (GstGpuPlan *plan, const GstGpuPlanRequest *request);
  /* Whether it takes Bayer, big-endian words and pixels of one cell as they are. */
  gboolean direct;
} paths[] = {
  { "the serial kernel", TRUE, gst_gpu_plan_try_serial },
  { "a 4:2:0 conversion kernel", FALSE, gst_gpu_plan_try_420, TRUE },
  { "the staged kernel", FALSE, gst_gpu_plan_try_staged, TRUE },
};

static gboolean
is_direct (const GstGpuPlanRequest *request)
{
  const GstGpuFormat *from = request->sources->info.format;

  return request->destination->format->packing ||
      (from && (from->packing || from->model == GST_GPU_COLOR_MODEL_BAYER));
}

static gboolean
try_paths (GstGpuPlan *plan, const GstGpuPlanRequest *request)
{
  const GstGpuFormat *from = request->sources->info.format, *to = request->destination->format;

  for (gsize i = 0; request->forced < GST_GPU_FORCE_TILED && i < G_N_ELEMENTS (paths); i++) {
    if (paths[i].for_cpu != request->for_cpu || (is_direct (request) && !paths[i].direct))
      continue;

    const gchar *reason = paths[i].try (plan, request);
    if (!reason) {
      GST_DEBUG ("%s to %s with %s", from ? from->name : "nothing", to->name, paths[i].name);
      return TRUE;
    }
    GST_DEBUG ("not with %s: %s", paths[i].name, reason);
  }
  return FALSE;
}

void
gst_gpu_plan_describe_picture (
    const GstGpuPlanRequest *request, GstGpuJobMaker *maker, gint index, GstGpuPicture *picture)
{
  const GstGpuPlanSource *source = &request->sources[gst_gpu_plan_get_slot (request, index)];

  if (request->pieces)
    gst_gpu_job_maker_describe_piece (maker, source, &request->pieces[index], picture);
  else
    gst_gpu_job_maker_describe (maker, source, index, picture);
}

/* Completes the request, and returns an empty plan. */
static GstGpuPlan *
begin_plan (GstGpuPlanRequest *request)
{
  GstGpuPlan *plan = g_new0 (GstGpuPlan, 1);

  request->forced = gst_gpu_get_forced_kernels ();
  if (!request->forced && request->device->plain_kernels)
    request->forced = GST_GPU_FORCE_GENERAL;
  request->for_cpu = request->device->kind == GST_GPU_DEVICE_KIND_CPU && !request->forced;

  plan->words = g_array_new (FALSE, TRUE, sizeof (gint32));
  plan->launches = g_array_new (FALSE, FALSE, sizeof (GstGpuPlanLaunch));
  return plan;
}

GstGpuPlan *
gst_gpu_plan_new_of_pieces (const GstGpuTransformOptions *options, const GstGpuPlanSource *sources,
    const GArray *pieces, const GstGpuDeviceDescription *device, GError **error)
{
  const GstGpuPiece *first = &g_array_index (pieces, GstGpuPiece, 0);
  GstGpuPlanRequest request = { options, sources, &first->view, device, .pieces = first,
    .n_pieces = (gint) pieces->len };
  g_autoptr (GstGpuPlan) plan = begin_plan (&request);

  if ((request.for_cpu && !gst_gpu_plan_try_serial (plan, &request)) ||
      gst_gpu_plan_add_tasks (plan, &request, NULL, error))
    return g_steal_pointer (&plan);
  return NULL;
}

GstGpuPlan *
gst_gpu_plan_new (const GstGpuTransformOptions *options, const GstGpuPlanSource *sources,
    const GstGpuImageInfo *destination, const GstGpuDeviceDescription *device, gboolean moving,
    GError **error)
{
  GstGpuPlanRequest request = { options, sources, destination, device, moving };
  g_autoptr (GstGpuPlan) plan = begin_plan (&request);

  if (is_direct (&request)) {
    if (!moving && try_paths (plan, &request))
      return g_steal_pointer (&plan);
    GST_DEBUG ("demosaicing, unpacking or packing takes a pass of its own: %s",
        moving ? "the crop moves" : "no tuned kernel does it on the way");
    return NULL;
  }

  gboolean planned = gst_gpu_plan_wants_regions (&request)
      ? gst_gpu_plan_add_regions (plan, &request, error)
      : try_paths (plan, &request) || gst_gpu_plan_add_tasks (plan, &request, NULL, error);
  return planned ? g_steal_pointer (&plan) : NULL;
}

void
gst_gpu_plan_free (GstGpuPlan *plan)
{
  g_array_unref (plan->words);
  g_array_unref (plan->launches);
  g_free (plan);
}
