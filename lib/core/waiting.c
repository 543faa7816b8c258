/* NVIDIA's drivers spin while they wait, and their ways of blocking cost more than a few sleeps.
 * A sleep ends tens of microseconds late, though. So a thread sleeps for about as long as its last
 * waits took, and spins near the end only where that pays: if it does little but feed the device,
 * or while the process as a whole spends little on waiting. Times are microseconds.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "waiting.h"

/* By how much the system overshoots a sleep, and what one costs the processor. */
#define SLEEP_SLACK 55
#define SLEEP_COST 10

/* A thread whose waits lie closer together than this is limited by them. */
#define HURRIED_GAP 1000
#define HURRIED_SPIN 60

/* Other threads earn credit for a fortieth of the time together, and pay for their waits with it.
 */
#define CREDIT_DIVISOR 40
#define MOST_CREDIT 4000
#define MOST_DEBT 4000
#define PACED_SPIN 400

/* A pause is a small part of the wait so far. In debt it is twice as long as all of that. */
#define PAUSE_DIVISOR 16
#define LONGEST_PAUSE 1000
#define SHORTEST_THRIFTY_PAUSE 200
#define LONGEST_THRIFTY_PAUSE 4000

static _Thread_local struct
{
  /* How long its last two waits lasted at least. */
  gint64 lasted[2];
  gint64 last_end;
  /* A running mean of the time between two waits. */
  gint64 gap;
} thread;

typedef struct
{
  gboolean hurried;
  gboolean thrifty;
  /* From the wait's start. */
  gint64 spin_from;
  gint64 spin_for;
} Plan;

/* Returns the credit that there was before. */
static gint64
spend (gint64 cost, gint64 now)
{
  static GMutex lock;
  /* When the credit was or will be zero. */
  static gint64 even;

  g_mutex_lock (&lock);
  even = CLAMP (even, now - MOST_CREDIT * CREDIT_DIVISOR, now + MOST_DEBT * CREDIT_DIVISOR);
  gint64 credit = (now - even) / CREDIT_DIVISOR;
  even += cost * CREDIT_DIVISOR;
  g_mutex_unlock (&lock);
  return credit;
}

/* A thread that is not hurried pays for its spin in advance, so that not all start at once. */
static Plan
make_plan (gboolean may_spin, gint64 now)
{
  gint64 expected = MIN (thread.lasted[0], thread.lasted[1]);

  thread.gap += (MIN (now - thread.last_end, 16 * HURRIED_GAP) - thread.gap) / 8;
  Plan plan = { .hurried = thread.gap < HURRIED_GAP };
  plan.thrifty = !plan.hurried && spend (PACED_SPIN, now) <= 0;
  if (plan.thrifty)
    spend (-PACED_SPIN, now);
  else if (may_spin)
    plan.spin_for = plan.hurried ? HURRIED_SPIN : PACED_SPIN;

  plan.spin_from = plan.thrifty ? expected * 5 / 4 : expected - plan.spin_for * 3 / 4;
  if (plan.spin_from < SLEEP_SLACK)
    plan.spin_from = 0;
  return plan;
}

/* How long to sleep after `waited`, or 0 to look again at once. */
static gint64
choose_pause (const Plan *plan, gint64 waited)
{
  gint64 longest = plan->thrifty ? LONGEST_THRIFTY_PAUSE : LONGEST_PAUSE;

  if (plan->spin_from - waited > SLEEP_SLACK / 2)
    return MIN (plan->spin_from - waited, longest);
  if (waited < plan->spin_from + plan->spin_for && plan->spin_for > 0)
    return 0;
  return plan->thrifty ? CLAMP (2 * waited, SHORTEST_THRIFTY_PAUSE, longest)
                       : CLAMP (waited / PAUSE_DIVISOR, SLEEP_SLACK, longest);
}

gboolean
gst_gpu_context_poll_event (
    GstGpuContext *context, gpointer event, gint64 deadline, gboolean *done, GError **error)
{
  gboolean ok = GST_GPU_DRIVER_CALL (context, error, event_query, event, done);

  if (!ok || *done || deadline == 0)
    return ok;

  const gint64 start = g_get_monotonic_time ();
  const Plan plan = make_plan (context->device->description.spins, start);
  gint64 now = start, lasted = 0, cost = 0;

  while (ok && !*done && now < deadline) {
    gint64 before = now, pause = choose_pause (&plan, now - start);

    if (pause > 0)
      g_usleep (MAX (MIN (pause, deadline - now) - SLEEP_SLACK, 1));
    ok = GST_GPU_DRIVER_CALL (context, error, event_query, event, done);
    now = g_get_monotonic_time ();
    cost += pause > 0 ? SLEEP_COST : now - before;
    /* Work that ended during the sleep for the expected time may have ended much earlier. */
    lasted = before - start < plan.spin_from && pause > 0 ? (now - start) * 3 / 4 : before - start;
  }

  if (!plan.hurried)
    spend (plan.thrifty ? cost : cost - PACED_SPIN, now);
  thread.lasted[1] = thread.lasted[0];
  thread.lasted[0] = lasted;
  thread.last_end = now;
  return ok;
}

gboolean
gst_gpu_context_wait_for_event (GstGpuContext *context, gpointer event, GError **error)
{
  gboolean done;

  return context->device->description.spins
      ? gst_gpu_context_poll_event (context, event, G_MAXINT64, &done, error)
      : GST_GPU_DRIVER_CALL (context, error, event_wait, event);
}

gboolean
gst_gpu_context_wait_for_stream (GstGpuContext *context, gpointer stream, GError **error)
{
  gpointer end = context->device->description.spins
      ? GST_GPU_DRIVER_CALL (context, NULL, event_record, stream)
      : NULL;

  if (!end)
    return GST_GPU_DRIVER_CALL (context, error, stream_wait, stream);

  gboolean ok = gst_gpu_context_wait_for_event (context, end, error);
  GST_GPU_DRIVER_RELEASE (context, event_free, end);
  return ok;
}
