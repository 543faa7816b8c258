/* Enumerates the three sweeps. Cases with the same input follow each other, and share its frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sweeps.h"

#include "cases.h"
#include "windows.h"

#include <string.h>

#define QUICK_DIVISOR 2

typedef struct
{
  BenchSweeps *sweeps;
  gint divisor; /* of every side */
  gboolean cuda_peer, own_memory, on_host;
  GPtrArray *inputs, *outputs; /* the formats that both we and the peer have */
} Builder;

static const BenchGroup pairs = { "sweep1", "Every pair of formats that the peer takes, at 4K", 2 };
static const BenchGroup sizes = { "sweep2",
  "Shrinking by 3 and by 1.4 and enlarging by 2, in all eight directions", 2 };
static const BenchGroup others = { "sweep3", "Each other format to and from NV12 and RGBA, at 4K" };
static const BenchGroup given = { "cases", "The cases on the command line" };

/* clang-format off */
#define ALIASED(turn) { .no_antialias = TRUE, .direction = (GstVideoOrientationMethod) (turn) }
static const RefParams aliased[BENCH_N_DIRECTIONS] = { ALIASED (0), ALIASED (1), ALIASED (2), ALIASED (3),
  ALIASED (4), ALIASED (5), ALIASED (6), ALIASED (7) };
/* clang-format on */

G_GNUC_PRINTF (2, 3)
static const gchar *
text (Builder *builder, const gchar *format, ...)
{
  g_autofree gchar *made = NULL;
  va_list arguments;

  va_start (arguments, format);
  made = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_string_chunk_insert_const (builder->sweeps->texts, made);
}

static gboolean
is_bayer (const GstGpuFormat *format)
{
  return gst_gpu_format_get_color_model (format) == GST_GPU_COLOR_MODEL_BAYER;
}

/* Whether samples share their bytes with others. */
static gboolean
is_bit_packed (const GstGpuFormat *format)
{
  return test_format (gst_gpu_format_get_name (format))->group != NULL;
}

static const gchar *
describe (Builder *builder, BenchFrame frame)
{
  if (!frame.format)
    return text (builder,
        "other/tensors,format=static,num_tensors=1,types=%s,"
        "dimensions=(string)%d:%d:3:1,framerate=30/1",
        frame.data_type, frame.width, frame.height);

  const gboolean yuv = gst_gpu_format_get_color_model (frame.format) == GST_GPU_COLOR_MODEL_YUV;

  return text (builder,
      "video/x-%s,format=%s,width=%d,height=%d,pixel-aspect-ratio=1/1,framerate=30/1%s",
      is_bayer (frame.format) ? "bayer" : "raw", gst_gpu_format_get_name (frame.format),
      frame.width / builder->divisor, frame.height / builder->divisor,
      yuv ? ",colorimetry=bt709,chroma-site=mpeg2" : "");
}

static const gchar *
get_name (BenchFrame frame)
{
  return frame.format ? gst_gpu_format_get_name (frame.format) : frame.data_type;
}

static BenchContender *
add_contender (BenchWorkload *workload, BenchContender contender)
{
  BenchContender *place = workload->contenders;

  while (place->label)
    place++;
  *place = contender;
  return place;
}

/* Ours comes in CUDAMemory where that holds both formats, and on request in our own memory, through
 * CUDA and through OpenCL. */
static BenchWorkload *
add_case (Builder *builder, const BenchGroup *group, const gchar *kind, BenchFrame from,
    BenchFrame to, const gchar *chain, const RefParams *params)
{
  const gchar *input = get_name (from), *output = get_name (to);
  const BenchContender ours = { "own memory", chain, .data = params, .ours = TRUE };
  BenchWorkload *workload = g_new (BenchWorkload, 1);
  BenchContender *twin;

  *workload = (BenchWorkload){
    .name = text (builder, "%s-%s%s-to-%s", group->name, kind, input, output),
    .title = text (builder, "%dx%d %s to %dx%d %s", from.width / builder->divisor,
        from.height / builder->divisor, input, to.width / builder->divisor,
        to.height / builder->divisor, output),
    .flags = BENCH_FLAG_SWEPT | BENCH_FLAG_WINDOWS,
    .group = group,
    .input = describe (builder, from),
    .output = describe (builder, to),
    .source = builder->on_host ? BENCH_SOURCE_PAGEABLE : BENCH_SOURCE_ON_DEVICE,
    .cpu_reader = builder->on_host,
    .check = bench_check_windows,
  };
  add_contender (workload, ours);
  if (!builder->own_memory && gst_gpu_format_fits_cuda_memory (from.format) &&
      (!to.format || gst_gpu_format_fits_cuda_memory (to.format))) {
    workload->contenders->label = "ours";
    workload->contenders->cuda_memory = TRUE;
    add_contender (workload, ours)->on_request = TRUE;
  }
  twin = add_contender (workload, ours);
  twin->label = "OpenCL";
  twin->opencl_twin = twin->on_request = TRUE;
  twin->target = 1.3;
  g_ptr_array_add (builder->sweeps->workloads, workload);
  return workload;
}

static BenchContender *
add_peer (Builder *builder, BenchWorkload *workload, const gchar *element, const gchar *properties)
{
  g_autoptr (GString) output = g_string_new (workload->output);

  if (!builder->cuda_peer)
    return add_contender (workload,
        (BenchContender){ "videoconvertscale", "videoconvertscale add-borders=false",
            .data = &aliased[GST_VIDEO_ORIENTATION_IDENTITY] });
  g_string_replace (output, "video/x-raw", "video/x-raw(memory:CUDAMemory)", 1);
  return add_contender (workload,
      (BenchContender){ element, text (builder, "%s %s", element, properties),
          text (builder, "%s", output->str), .cuda_input = TRUE, .data = workload->contenders->data,
          .target = 1.3 });
}

static BenchWorkload *
add_conversion (
    Builder *builder, const BenchGroup *group, const GstGpuFormat *from, const GstGpuFormat *to)
{
  return add_case (builder, group, "", (BenchFrame){ from, 3840, 2160 },
      (BenchFrame){ to, 3840, 2160 }, "gpuconvert", &aliased[GST_VIDEO_ORIENTATION_IDENTITY]);
}

static void
sweep_pairs (Builder *builder)
{
  for (guint i = 0; i < builder->inputs->len; i++) {
    for (guint o = 0; o < builder->outputs->len; o++) {
      const GstGpuFormat *from = builder->inputs->pdata[i], *to = builder->outputs->pdata[o];

      if (from != to)
        add_peer (builder, add_conversion (builder, &pairs, from, to), "cudaconvert", "");
    }
  }
}

static void
add_resizer (Builder *builder, BenchWorkload *workload, guint direction)
{
  const gchar *properties =
      text (builder, "add-borders=false video-direction=%s", bench_directions[direction]);
  BenchContender *peer;

  if (builder->cuda_peer) {
    peer = add_peer (builder, workload, "cudaconvertscale", properties);
    peer->short_target = 1;
    peer->data = &aliased[direction];
  } else if (direction == GST_VIDEO_ORIENTATION_IDENTITY) {
    add_peer (builder, workload, NULL, NULL);
  }
}

static void
add_resize (Builder *builder, const gchar *ratio, BenchFrame from, BenchFrame to, guint direction)
{
  const gboolean transposed = direction == GST_VIDEO_ORIENTATION_90R ||
      direction == GST_VIDEO_ORIENTATION_90L || direction >= GST_VIDEO_ORIENTATION_UL_LR;
  const gchar *turn = text (builder, "video-direction=%s", bench_directions[direction]);
  BenchWorkload *workload =
      add_case (builder, &sizes, text (builder, "%s-%s-", ratio, bench_directions[direction]), from,
          transposed ? (BenchFrame){ to.format, to.height, to.width } : to,
          text (builder, "gpuresize antialias=false %s", turn), &aliased[direction]);

  add_resizer (builder, workload, direction);
}

/* At each ratio, a decoder's format goes in every direction, as itself and to RGBA. Each other
 * format goes in one, which moves on with the format and the ratio, as itself and to another. */
static void
sweep_sizes (Builder *builder)
{
  static const struct
  {
    const gchar *name;
    gint from[2], to[2];
  } ratios[] = { { "shrink3", { 3840, 2160 }, { 1280, 720 } },
    { "shrink1.4", { 2688, 1512 }, { 1920, 1080 } },
    { "enlarge2", { 1920, 1080 }, { 3840, 2160 } } };
  const guint count = builder->outputs->len;

  for (guint r = 0; r < G_N_ELEMENTS (ratios); r++) {
    for (guint i = 0; i < builder->inputs->len && count > 1; i++) {
      const BenchFrame from = { builder->inputs->pdata[i], ratios[r].from[0], ratios[r].from[1] };
      const gboolean decoded = from.format == gst_gpu_format_from_name ("NV12");
      const guint pick = (i + (r + 1) * count / 4) % count;
      const BenchFrame same = { from.format, ratios[r].to[0], ratios[r].to[1] };
      BenchFrame other = same;

      other.format = decoded ? gst_gpu_format_from_name ("RGBA") : builder->outputs->pdata[pick];
      if (other.format == from.format)
        other.format = builder->outputs->pdata[(pick + 1) % count];
      for (guint d = 0; d < BENCH_N_DIRECTIONS; d++) {
        if (!decoded && d != (i + 3 * r) % BENCH_N_DIRECTIONS)
          continue;
        if (g_ptr_array_find (builder->outputs, from.format, NULL))
          add_resize (builder, ratios[r].name, from, same, d);
        add_resize (builder, ratios[r].name, from, other, d);
      }
    }
  }
}

static void
add_other (Builder *builder, const GstGpuFormat *from, const GstGpuFormat *to)
{
  const gboolean swept = builder->cuda_peer && g_ptr_array_find (builder->inputs, from, NULL) &&
      g_ptr_array_find (builder->outputs, to, NULL);

  if (!swept && from != to && !is_bayer (to))
    add_conversion (builder, &others, from, to)->over_limit_at_most =
        is_bayer (from) || is_bit_packed (from) || is_bit_packed (to) ? 5 : 3;
}

static void
sweep_others (Builder *builder)
{
  const GstGpuFormat *nv12 = gst_gpu_format_from_name ("NV12"),
                     *rgba = gst_gpu_format_from_name ("RGBA");
  const GstGpuFormat *format;

  for (guint i = 0; (format = gst_gpu_format_get_nth (i)); i++) {
    const gboolean is_hub = format == nv12 || format == rgba;
    const GstGpuFormat *to;

    if (!bench_format_is_known (format))
      g_string_append_printf (builder->sweeps->lacking, " %s", gst_gpu_format_get_name (format));
    for (guint o = 0; (to = gst_gpu_format_get_nth (o)); o++) {
      if (is_hub != (to == nv12 || to == rgba) && bench_format_is_known (format) &&
          bench_format_is_known (to))
        add_other (builder, format, to);
    }
  }
}

/* The stock elements are peers where they can do the same, but for the antialiasing. */
static gboolean
add_given (Builder *builder, const gchar *spelling, GError **error)
{
  BenchCase *self = g_new (BenchCase, 1);
  g_autofree gchar *chain = NULL;
  BenchWorkload *workload;

  g_ptr_array_add (builder->sweeps->cases, self);
  if (!bench_case_parse (self, spelling, error))
    return FALSE;
  chain = bench_case_make_chain (self);
  workload = add_case (
      builder, &given, "", self->from, self->to, text (builder, "%s", chain), &self->params);
  workload->name = text (builder, "%s", spelling);
  if (!self->to.format || self->params.fit != REF_STRETCH) {
    workload->flags &= ~BENCH_FLAG_WINDOWS;
    workload->check = bench_check_transform;
  } else if (g_ptr_array_find (builder->inputs, self->from.format, NULL) &&
      g_ptr_array_find (builder->outputs, self->to.format, NULL)) {
    add_resizer (builder, workload, self->params.direction);
  }
  return TRUE;
}

/* The formats in the first structure of one of @factory's templates that we can be given too. */
static GPtrArray *
list_formats (Builder *builder, GstElementFactory *factory, GstPadDirection direction)
{
  GPtrArray *formats = g_ptr_array_new ();

  for (const GList *item = factory ? gst_element_factory_get_static_pad_templates (factory) : NULL;
       item; item = item->next) {
    GstStaticPadTemplate *template = item->data;
    g_autoptr (GstCaps) caps = gst_static_pad_template_get_caps (template);
    const GValue *names = gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");

    for (guint i = 0; template->direction == direction && i < gst_value_list_get_size (names);
         i++) {
      const gchar *name = g_value_get_string (gst_value_list_get_value (names, i));
      const GstGpuFormat *format = gst_gpu_format_from_name (name);

      if (format && bench_format_is_known (format) &&
          (!builder->cuda_peer || gst_gpu_format_fits_cuda_memory (format)))
        g_ptr_array_add (formats, (gpointer) format);
      else if (builder->cuda_peer && direction == GST_PAD_SINK)
        g_string_append_printf (builder->sweeps->lacking, " %s", name);
    }
  }
  return formats;
}

BenchSweeps *
bench_sweeps_new (const BenchOptions *options, gchar **words, GError **error)
{
  const gboolean on_host = g_strcmp0 (options->frames, "host") == 0;
  g_autoptr (GstElementFactory) peer = !on_host && g_strcmp0 (options->backend, "opencl") != 0
      ? gst_element_factory_find ("cudaconvert")
      : NULL;
  Builder builder = { g_new (BenchSweeps, 1),
    options->quick && !options->profile ? QUICK_DIVISOR : 1, peer != NULL,
    on_host || g_strcmp0 (options->frames, "own") == 0, on_host };
  gboolean valid = TRUE;

  *builder.sweeps = (BenchSweeps){ g_ptr_array_new_with_free_func (g_free), g_string_new (NULL),
    g_string_chunk_new (1 << 16), g_ptr_array_new_with_free_func (g_free) };
  if (!peer)
    peer = gst_element_factory_find ("videoconvertscale");
  builder.inputs = list_formats (&builder, peer, GST_PAD_SINK);
  builder.outputs = list_formats (&builder, peer, GST_PAD_SRC);
  sweep_pairs (&builder);
  sweep_sizes (&builder);
  sweep_others (&builder);
  builder.divisor = 1;
  for (gchar **word = words; valid && word && *word; word++)
    valid = !strchr (*word, ':') || add_given (&builder, *word, error);
  g_ptr_array_unref (builder.inputs);
  g_ptr_array_unref (builder.outputs);
  if (!valid)
    g_clear_pointer (&builder.sweeps, bench_sweeps_free);
  return builder.sweeps;
}

void
bench_sweeps_free (BenchSweeps *sweeps)
{
  g_ptr_array_unref (sweeps->workloads);
  g_ptr_array_unref (sweeps->cases);
  g_string_free (sweeps->lacking, TRUE);
  g_string_chunk_free (sweeps->texts);
  g_free (sweeps);
}
