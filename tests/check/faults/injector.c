/* Decides which of the library's driver calls fail.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "injector.h"

static const CallKind targets[N_FAULTS] = {
  [FAULT_REFUSAL] = CALL_ALLOCATE | CALL_WORK | CALL_OTHER,
  [FAULT_FULL_MEMORY] = CALL_ALLOCATE,
  [FAULT_LOSS] = CALL_ALLOCATE | CALL_WORK | CALL_WAIT,
  [FAULT_SILENT_LOSS] = CALL_WORK,
  [FAULT_FULL_CUDA_MEMORY] = CALL_ALLOCATE_STOCK,
};

static GMutex lock;
static gint armed;
static Fault planned;
static guint calls_left;
static const char *struck;

void
injector_arm (Fault fault, guint position)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  planned = fault;
  calls_left = position;
  g_atomic_int_set (&armed, TRUE);
}

const char *
injector_disarm (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_atomic_int_set (&armed, FALSE);
  return g_steal_pointer (&struck);
}

Verdict
injector_judge (const char *call, CallKind kind)
{
  if (!g_atomic_int_get (&armed))
    return VERDICT_PASS;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean strikes = !struck && (targets[planned] & kind) && calls_left-- == 0;
  if (strikes)
    struck = call;
  if (!struck)
    return VERDICT_PASS;

  switch (planned) {
    case FAULT_REFUSAL:
      return !strikes ? VERDICT_PASS : kind == CALL_ALLOCATE ? VERDICT_NO_MEMORY : VERDICT_REFUSE;
    case FAULT_FULL_MEMORY:
    case FAULT_FULL_CUDA_MEMORY:
      return kind == targets[planned] ? VERDICT_NO_MEMORY : VERDICT_PASS;
    case FAULT_LOSS:
      return kind == CALL_ALLOCATE_STOCK ? VERDICT_PASS : VERDICT_LOST;
    default:
      return kind == CALL_WORK ? VERDICT_DROP : kind == CALL_WAIT ? VERDICT_LOST : VERDICT_PASS;
  }
}

gboolean
injector_has_lost_device (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return struck && (planned == FAULT_LOSS || planned == FAULT_SILENT_LOSS);
}
