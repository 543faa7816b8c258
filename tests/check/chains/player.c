/* Runs a plan as a pipeline, and checks each stage's output against that stage's real input.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "player.h"

#include <gst/gpu/gpu.h>

typedef struct
{
  GstBuffer *buffer;
  GstCaps *caps;
  int scene;
} Output;

typedef struct
{
  const Plan *plan;
  const Stage *stage;
  GstElement *element, *filter;

  GMutex lock;
  int scene;
  /* Since the latest flush or start, and not yet checked. */
  GQueue outputs;
} Actor;

struct Player
{
  const Plan *plan;
  GstElement *pipeline;
  Actor actors[MAX_STAGES];
  GString *account;
};

static void
output_free (Output *output)
{
  gst_buffer_unref (output->buffer);
  /* A pad that is being stopped has none. */
  gst_clear_caps (&output->caps);
  g_free (output);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Output, output_free)

static void
set_scene (Actor *actor, int scene)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&actor->lock);
  const char *properties = actor->stage->properties[scene];
  g_autoptr (GstCaps) caps = stage_filter_caps (actor->stage, scene), old_caps = NULL;

  if (actor->scene < 0 || !g_str_equal (properties, actor->stage->properties[actor->scene]))
    test_set (actor->element, "%s", properties);
  if (caps) {
    g_object_get (actor->filter, "caps", &old_caps, NULL);
    if (!gst_caps_is_equal (caps, old_caps)) {
      g_object_set (actor->filter, "caps", caps, NULL);
      /* The filter asks for this with an event, which a flush would swallow. */
      gst_pad_mark_reconfigure (actor->element->srcpads->data);
    }
  }
  actor->scene = scene;
}

void
player_repeat_setting (Player *player, int stage)
{
  Actor *actor = &player->actors[stage];
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&actor->lock);

  test_set (actor->element, "%s", actor->stage->properties[actor->scene]);
}

static GstPadProbeReturn
set_scene_of_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Actor *actor = data;

  set_scene (actor, actor->plan->scene_of[test_frame_number (info->data)]);
  return GST_PAD_PROBE_OK;
}

/* A capsfilter reads its caps twice for one query, and offers nothing if they change between. */
static GstPadProbeReturn
query_between_scenes (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Actor *actor = data;

  if (GST_QUERY_TYPE (info->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&actor->lock);
  return GST_PAD_QUERYFUNC (pad) (pad, GST_OBJECT (actor->filter), info->data)
      ? GST_PAD_PROBE_HANDLED
      : GST_PAD_PROBE_DROP;
}

static guint
number_of (GstBuffer *buffer, guint slot_index)
{
  GstGpuBatchSlot slot;

  if (!gst_gpu_buffer_get_batch_slot (buffer, slot_index, &slot))
    return test_frame_number (buffer);
  test_assert (slot.valid && slot.pad == (int) slot_index, "slot %u is empty", slot_index);
  return test_frame_at (slot.pts);
}

static GstPadProbeReturn
keep_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Actor *actor = data;
  GstBuffer *buffer = info->data;
  Output *output = g_new (Output, 1);
  guint8 byte;

  if (actor->stage->tap == TAP_READ)
    gst_buffer_extract (buffer, 0, &byte, 1);
  output->buffer =
      actor->stage->tap == TAP_HOLD ? gst_buffer_ref (buffer) : gst_buffer_copy_deep (buffer);
  output->caps = gst_pad_get_current_caps (pad);
  g_mutex_lock (&actor->lock);
  /* With a model, later frames may have come in already. */
  output->scene = stage_has (actor->stage, HAS_MODEL)
      ? actor->plan->scene_of[test_frame_number (buffer)]
      : actor->scene;
  g_queue_push_tail (&actor->outputs, output);
  g_mutex_unlock (&actor->lock);

  /* Frames wait inside an aggregator, so only between two outputs is it known which a change meets.
   */
  if (stage_has (actor->stage, AGGREGATES))
    set_scene (actor, actor->plan->scene_of[number_of (buffer, 0) % N_FRAMES]);
  return GST_PAD_PROBE_OK;
}

static void
drop_outputs (Actor *actor)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&actor->lock);

  g_queue_clear_full (&actor->outputs, (GDestroyNotify) output_free);
}

static GstPadProbeReturn
drop_outputs_at_flush (GstPad *pad, GstPadProbeInfo *info, gpointer actor)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP)
    drop_outputs (actor);
  return GST_PAD_PROBE_OK;
}

static GstElement *
child (GstElement *pipeline, char prefix, int index)
{
  g_autofree char *name = g_strdup_printf ("%c%d", prefix, index);

  return test_child (pipeline, name);
}

static void
actor_init (Actor *actor, const Plan *plan, GstElement *pipeline, int index)
{
  const Stage *stage = &plan->stages[index];
  g_autoptr (GstCaps) filtered = stage_filter_caps (stage, 0);

  *actor = (Actor){ plan, stage, child (pipeline, 's', index), .scene = -1 };
  actor->filter = filtered ? child (pipeline, 'f', index) : NULL;
  g_mutex_init (&actor->lock);
  if (stage_is_sink (stage))
    return;

  GstPad *source = actor->element->srcpads->data;
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, keep_output, actor, NULL);
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      drop_outputs_at_flush, actor, NULL);
  if (actor->filter)
    gst_pad_add_probe (actor->filter->sinkpads->data,
        GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, query_between_scenes, actor,
        NULL);
  if (stage->kind)
    set_scene (actor, 0);
  if (stage->kind && !stage_has (stage, AGGREGATES))
    gst_pad_add_probe (
        actor->element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, set_scene_of_frame, actor, NULL);
}

Player *
player_new (const Plan *plan, const char *title)
{
  Player *player = g_new0 (Player, 1);
  g_autofree char *description = plan_describe (plan);

  player->plan = plan;
  player->account = g_string_new (NULL);
  player_log (player, "%s\n%s", title, description);
  player->pipeline = test_pipeline_new ("%s", description);
  test_feed_samples (player->pipeline, "s0", plan->frames, N_FRAMES);
  for (int i = 0; i < plan->n_stages; i++)
    actor_init (&player->actors[i], plan, player->pipeline, i);
  return player;
}

void
player_free (Player *player)
{
  test_element_free (player->pipeline);
  for (int i = 0; i < player->plan->n_stages; i++) {
    drop_outputs (&player->actors[i]);
    g_mutex_clear (&player->actors[i].lock);
  }
  g_string_free (player->account, TRUE);
  g_free (player);
}

void
player_stop (Player *player, GstState state)
{
  test_assert_no_error (player->pipeline);
  test_pipeline_set_state (player->pipeline, state);
  /* A stock source reports an error if stopping breaks off a negotiation downstream. */
  gst_bus_set_flushing (GST_ELEMENT_BUS (player->pipeline), TRUE);
  gst_bus_set_flushing (GST_ELEMENT_BUS (player->pipeline), FALSE);
  for (int i = 0; i < player->plan->n_stages; i++) {
    drop_outputs (&player->actors[i]);
    /* An appsink keeps its frames in READY. */
    if (stage_is_sink (&player->plan->stages[i]))
      test_pipeline_set_state (player->actors[i].element, GST_STATE_NULL);
  }
}

GstElement *
player_pipeline (Player *player)
{
  return player->pipeline;
}

GstElement *
player_element (Player *player, int stage)
{
  return player->actors[stage].element;
}

void
player_log (Player *player, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (player->account, format, arguments);
  va_end (arguments);
  test_context ("%s", player->account->str);
}

static Output *
take_output (Actor *actor)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&actor->lock);

  return g_queue_pop_head (&actor->outputs);
}

static Output *
pull_output (Player *player, int index)
{
  g_autoptr (GstSample) sample =
      test_pipeline_pull (player->pipeline, GST_ELEMENT_NAME (player->actors[index].element));

  if (!sample)
    return NULL;
  Output output = { gst_buffer_ref (gst_sample_get_buffer (sample)),
    gst_caps_ref (gst_sample_get_caps (sample)) };
  return g_memdup2 (&output, sizeof output);
}

/* What a stage put out. */
typedef struct
{
  TestImage *slots[MAX_INPUTS];
  gboolean top_first;
  int n_objects;
  /* It has a time of its own, so only its pixels tell which frame it is. */
  gboolean retimed;
} Result;

static void
check_element (Player *player, int index, const Output *output, guint number, Result *results)
{
  const Stage *stage = &player->plan->stages[index];
  const Setting *setting = &stage->settings[output->scene];
  const Result *first = &results[stage->inputs[0]];
  const int n_slots = stage_has (stage, BATCHES) ? stage->n_inputs : 1;
  TestVideo video = test_video_from_caps (output->caps, setting->output.format);
  g_autofree char *to = test_video_describe (&video);
  Result *result = &results[index];

  result->retimed = stage_has (stage, COMPOSES);
  for (int slot = 0; slot < n_slots; slot++) {
    Shot shot = { number, stage->n_inputs / n_slots, .top_first = first->top_first,
      .new_objects = result->n_objects - first->n_objects };
    g_autoptr (GString) from = g_string_new (NULL);

    for (int i = 0; i < shot.n_inputs; i++) {
      shot.inputs[i] = results[stage->inputs[slot + i]].slots[0];
      g_autofree char *one = test_video_describe (&shot.inputs[i]->video);
      g_string_append_printf (from, "%s%s", i ? " and " : "", one);
    }
    test_context ("%s\nframe %u, slot %d: %s ! %s name=s%d %s ! %s", player->account->str, number,
        slot, from->str, stage->kind->factory, index, stage->properties[output->scene], to);
    if (!result->retimed)
      g_assert_cmpuint (number_of (output->buffer, slot), ==, number);
    g_assert_true (video.format == setting->output.format);
    g_assert_cmpint (video.width, ==, setting->output.width);
    g_assert_cmpint (video.height, ==, setting->output.height);
    g_assert_cmpint (video.interlace, ==, setting->output.interlace);
    shot.actual = result->slots[slot] = test_image_unpack_slot (&video, output->buffer, slot);
    stage->kind->check (setting, &shot);
  }
}

/* The source must send the planned frame, and a sink get just what its input sent. */
static void
check_end_point (Player *player, int index, const Output *output, guint number, Result *results)
{
  const Stage *stage = &player->plan->stages[index];
  TestImage *const *expected = results[stage->inputs[0]].slots;

  test_context ("%s\nframe %u at s%d", player->account->str, number, index);
  if (!results[stage->inputs[0]].retimed)
    g_assert_cmpuint (number_of (output->buffer, 0), ==, number);
  if (index == 0) {
    GstSample *frame = player->plan->frames[number];
    TestVideo video = test_video_from_caps (output->caps, NULL);

    g_assert_true (gst_caps_is_equal (output->caps, gst_sample_get_caps (frame)));
    results[0].slots[0] = test_image_unpack (&video, output->buffer);
    return;
  }

  TestVideo video = test_video_from_caps (output->caps, expected[0]->video.format);
  for (int slot = 0; slot < MAX_INPUTS && expected[slot]; slot++) {
    g_autoptr (TestImage) actual = test_image_unpack_slot (&video, output->buffer, slot);

    test_assert_exact (actual, expected[slot]);
  }
}

void
player_check_frame (Player *player, guint number)
{
  const Plan *plan = player->plan;
  Output *pulled[MAX_STAGES] = { 0 };
  Result results[MAX_STAGES] = { 0 };

  test_context ("%s\nwaiting for frame %u", player->account->str, number);
  for (int i = 0; i < plan->n_stages; i++)
    if (stage_is_sink (&plan->stages[i]))
      pulled[i] = pull_output (player, i);

  for (int i = 0; i < plan->n_stages; i++) {
    g_autoptr (Output) output = pulled[i] ? pulled[i] : take_output (&player->actors[i]);

    test_assert (output, "s%d lost frame %u", i, number);
    g_autoptr (GArray) objects = gst_gpu_buffer_get_objects (output->buffer);
    results[i].n_objects = (int) objects->len;
    results[i].top_first = GST_BUFFER_FLAG_IS_SET (output->buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    (plan->stages[i].kind ? check_element : check_end_point) (player, i, output, number, results);
  }
  for (int i = 0; i < plan->n_stages; i++)
    for (int slot = 0; slot < MAX_INPUTS; slot++)
      g_clear_pointer (&results[i].slots[slot], test_image_free);
}

void
player_check_end (Player *player)
{
  test_context ("%s\nwaiting for the end", player->account->str);
  for (int i = player->plan->n_stages - 1; i >= 0; i--) {
    g_autoptr (Output) output = stage_is_sink (&player->plan->stages[i])
        ? pull_output (player, i)
        : take_output (&player->actors[i]);

    test_assert (!output, "s%d put out a frame too many", i);
  }
  test_assert_no_error (player->pipeline);
}
