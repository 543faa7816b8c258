/* A random chain: its elements and links, and what each is set to as the frames go by.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plan.h"

static gboolean
one_in (int n)
{
  return test_random_int (1, n) == 1;
}

static Stage *
add_stage (Plan *plan, const Kind *kind)
{
  Stage *stage = &plan->stages[plan->n_stages++];

  stage->kind = kind;
  stage->tap = kind ? test_random_int (TAP_HOLD, TAP_READ) : TAP_HOLD;
  return stage;
}

static void
connect_input (Plan *plan, Stage *stage, int input)
{
  stage->inputs[stage->n_inputs++] = input;
  plan->stages[input].n_consumers++;
}

/* Mostly the latest of the first @count stages that puts out video, frame by frame. */
static int
pick_input (const Plan *plan, int count)
{
  int input = one_in (4) ? test_random_int (0, count - 1) : count - 1;

  while (plan->stages[input].tensor || stage_has (&plan->stages[input], AGGREGATES))
    input--;
  return input;
}

/* Returns the stage that makes what @kind takes of @input, which may be that itself. */
static int
add_feeder (Plan *plan, const Kind *kind, int input)
{
  if (!(kind->flags & (TAKES_GRAY | TAKES_TENSORS)))
    return input;

  const gboolean tensor = (kind->flags & TAKES_TENSORS) != 0;
  Stage *stage = add_stage (plan, kinds_find (tensor ? "gpunormalize" : "gpuconvert"));

  stage->tensor = tensor;
  stage->format = !tensor         ? test_format ("GRAY8")
      : (kind->flags & HAS_MODEL) ? test_format ("nchw-rgb-float32")
                                  : test_format_random (TEST_FORMATS_TENSOR);
  connect_input (plan, stage, input);
  return plan->n_stages - 1;
}

static void
add_element (Plan *plan)
{
  const int earlier = plan->n_stages;
  const Kind *kind = kinds_pick ();
  const int input = add_feeder (plan, kind, pick_input (plan, earlier));
  Stage *stage = add_stage (plan, kind);

  stage->tensor = stage_has (stage, MAKES_TENSORS) &&
      (stage_has (stage, BATCHES | TAKES_TENSORS) || test_random_bool ());
  connect_input (plan, stage, input);
  for (int more = stage_has (stage, AGGREGATES) ? test_random_int (0, MAX_INPUTS - 1) : 0; more > 0;
       more--)
    connect_input (plan, stage, pick_input (plan, test_random_int (1, earlier)));
}

static gboolean
has_element (const Plan *plan, const char *factory)
{
  for (int i = 0; i < plan->n_stages; i++)
    if (plan->stages[i].kind == kinds_find (factory))
      return TRUE;
  return FALSE;
}

static void
choose_links (Plan *plan)
{
  add_stage (plan, NULL)->tap = TAP_COPY;
  for (int count = test_random_int (2, MAX_ELEMENTS); count > 0; count--)
    add_element (plan);
  for (int i = plan->n_stages - 1; i >= 0; i--)
    if (plan->stages[i].n_consumers == 0 || one_in (8))
      connect_input (plan, add_stage (plan, NULL), i);

  /* After new caps GstVideoAggregator waits for a second frame, whose allocation query can wait
   * behind another branch's prerolled sink. */
  plan->prerolls = !one_in (3) && !has_element (plan, "gpucompositor");
  for (Stage *stage = plan->stages; stage < plan->stages + plan->n_stages; stage++)
    for (int i = 0; i < stage->n_inputs; i++)
      if (one_in (3) || (plan->prerolls && plan->stages[stage->inputs[i]].n_consumers > 1))
        stage->queues[i] = test_random_int (1, 4);
}

/* Whether an element that has none of @flags takes the output of stage @index. */
static gboolean
feeds_element_without (const Plan *plan, int index, KindFlags flags)
{
  for (const Stage *stage = plan->stages; stage < plan->stages + plan->n_stages; stage++)
    if (stage->kind && !stage_has (stage, flags))
      for (int i = 0; i < stage->n_inputs; i++)
        if (stage->inputs[i] == index)
          return TRUE;
  return FALSE;
}

/* Half of the time in a format that the tuned kernels serve. */
static TestVideo
random_video (TestFormatSet formats)
{
  static const char *const common[] = { "NV12", "NV12", "I420", "RGBA", "BGRx", "RGB" };
  Scenario scenario = scenario_random (formats, formats, MAX_SIDE);

  if (formats == TEST_FORMATS_RAW && test_random_bool ())
    scenario.output.format = test_format (test_random_pick (common));
  scenario_vary_color (&scenario);
  if (one_in (4))
    scenario_vary_aspect (&scenario);
  return scenario.output;
}

static TestVideo
choose_source (const Plan *plan)
{
  if (!feeds_element_without (plan, 0, CHANGES_FORMAT) && one_in (8))
    return random_video (TEST_FORMATS_BAYER);

  TestVideo video = random_video (TEST_FORMATS_RAW);
  if (one_in (has_element (plan, "gpudeinterlace") ? 2 : 6))
    video.interlace =
        one_in (3) ? GST_VIDEO_INTERLACE_MODE_MIXED : GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  return video;
}

static gboolean
is_same_stream (const TestVideo *a, const TestVideo *b)
{
  g_autoptr (GstCaps) first = test_video_to_caps (a), second = test_video_to_caps (b);

  return gst_caps_is_equal (first, second);
}

/* A stage often keeps its output's caps, or everything, so that changes come alone too. */
static void
choose_setting (Plan *plan, int index, int scene)
{
  Stage *stage = &plan->stages[index];
  Setting *setting = &stage->settings[scene];
  const Setting *before = scene > 0 ? setting - 1 : NULL;
  const TestVideo *input = &plan->stages[stage->inputs[0]].settings[scene].output;
  TestVideo *output = &setting->output;

  setting->input = *input;
  if (index == 0) {
    *output = before && test_random_bool () ? before->output : choose_source (plan);
    return;
  }
  if (!stage->kind) {
    *output = *input;
    return;
  }
  if (before && is_same_stream (&before->input, input) && one_in (3)) {
    *setting = *before;
    stage->properties[scene] = g_strdup (stage->properties[scene - 1]);
    return;
  }

  setting->last = !feeds_element_without (plan, index, 0);
  setting->idle = !stage->tensor && !stage->format && !input->format->tensor &&
      input->format->family != TEST_BAYER && !stage_has (stage, TAKES_GRAY | COMPOSES) &&
      one_in (4);
  if (setting->idle || !stage_has (stage, CHANGES_FORMAT))
    *output = *input;
  else if (before && test_random_bool ())
    *output = before->output;
  else
    *output = random_video (stage->tensor ? TEST_FORMATS_TENSOR : TEST_FORMATS_RAW);
  if (stage->format)
    *output = test_video (stage->format->name, output->width, output->height);
  if (!stage_has (stage, CHANGES_SIZE)) {
    output->width = input->width;
    output->height = input->height;
  }
  output->interlace = stage->tensor || stage_has (stage, MAKES_PROGRESSIVE)
      ? GST_VIDEO_INTERLACE_MODE_PROGRESSIVE
      : input->interlace;
  stage->properties[scene] = stage->kind->vary (stage->kind, setting);
}

static GstSample *
random_frame (const TestVideo *video)
{
  g_autoptr (TestImage) image = test_image_new_random (video);

  /* A frame that passes through keeps its padding. */
  for (int i = 0; video->format->padded && i < video->width * video->height; i++)
    image->planes[TEST_ALPHA].data[i] = test_format_max (video->format);

  g_autoptr (GstBuffer) buffer = test_image_pack (image, TEST_PACK_RANDOM);
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  return gst_sample_new (buffer, caps, NULL, NULL);
}

Plan *
plan_new_random (void)
{
  Plan *plan = g_new0 (Plan, 1);

  choose_links (plan);
  for (int scene = 0; scene < N_SCENES; scene++)
    for (int i = 0; i < plan->n_stages; i++)
      choose_setting (plan, i, scene);
  for (int number = 0, scene = 0; number < N_FRAMES; number++) {
    plan->scene_of[number] = scene;
    plan->frames[number] = random_frame (&plan->stages[0].settings[scene].output);
    if (one_in (4))
      scene = (scene + 1) % N_SCENES;
  }
  return plan;
}

void
plan_free (Plan *plan)
{
  for (int i = 0; i < plan->n_stages; i++)
    for (int scene = 0; scene < N_SCENES; scene++)
      g_free (plan->stages[i].properties[scene]);
  for (int number = 0; number < N_FRAMES; number++)
    gst_sample_unref (plan->frames[number]);
  g_free (plan);
}

static gboolean
has_filter (const Stage *stage)
{
  return stage_has (stage, CHANGES_FORMAT) && !stage->tensor;
}

GstCaps *
stage_filter_caps (const Stage *stage, int scene)
{
  if (!has_filter (stage))
    return NULL;

  GstCaps *caps = test_video_to_caps (&stage->settings[scene].output);
  GstStructure *fields = gst_caps_get_structure (caps, 0);
  gst_structure_remove_field (fields, "interlace-mode");
  if (!stage_has (stage, CHANGES_SIZE))
    gst_structure_remove_fields (fields, "width", "height", "pixel-aspect-ratio", NULL);
  return caps;
}

static void
describe_link (GString *text, const Plan *plan, int index, int pad)
{
  const Stage *stage = &plan->stages[index];
  const Stage *input = &plan->stages[stage->inputs[pad]];
  const char *from = input->n_consumers > 1 ? "t" : has_filter (input) ? "f" : "s";

  g_string_append_printf (text, "  %s%d. ! ", from, stage->inputs[pad]);
  if (stage->queues[pad])
    g_string_append_printf (text, "queue max-size-buffers=%d ! ", stage->queues[pad]);
  g_string_append_printf (text, "s%d.", index);
  if (stage_has (stage, AGGREGATES))
    g_string_append_printf (text, "sink_%d", pad);
}

char *
plan_describe (const Plan *plan)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < plan->n_stages; i++) {
    const Stage *stage = &plan->stages[i];

    if (stage_is_sink (stage))
      g_string_append_printf (
          text, "appsink sync=false async=%d max-buffers=2 wait-on-eos=false", plan->prerolls);
    else
      g_string_append (text, stage->kind ? stage->kind->factory : "appsrc");
    g_string_append_printf (text, " name=s%d", i);
    if (has_filter (stage))
      g_string_append_printf (text, " ! capsfilter name=f%d", i);
    if (stage->n_consumers > 1)
      g_string_append_printf (text, " ! tee name=t%d", i);
    for (int pad = 0; pad < stage->n_inputs; pad++)
      describe_link (text, plan, i, pad);
    g_string_append_c (text, '\n');
  }
  return g_string_free (text, FALSE);
}
