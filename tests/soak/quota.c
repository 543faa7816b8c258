/* Deals the frames out to the streams, so that a cheap one runs more of them than a costly one.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "quota.h"

#define KEPT_ONE_IN 10
/* Enough for a stream to fill its pools early in a short run too. */
#define FEWEST_KEPT 20

struct Quota
{
  GMutex lock;
  GCond offered;
  gboolean last;
  /* What is left: in all, for any stream, and for each alone. */
  guint left;
  guint common;
  guint n_streams;
  guint kept[];
};

Quota *
quota_new (guint n_streams)
{
  Quota *self = g_malloc0 (sizeof *self + n_streams * sizeof *self->kept);

  g_mutex_init (&self->lock);
  g_cond_init (&self->offered);
  self->n_streams = n_streams;
  return self;
}

void
quota_free (Quota *quota)
{
  g_mutex_clear (&quota->lock);
  g_cond_clear (&quota->offered);
  g_free (quota);
}

void
quota_offer (Quota *quota, guint n_frames, gboolean last)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&quota->lock);
  guint share = n_frames / quota->n_streams;
  guint part = MAX (share / KEPT_ONE_IN, MIN (share, FEWEST_KEPT));

  for (guint i = 0; i < quota->n_streams; i++)
    quota->kept[i] += part;
  quota->common += n_frames - part * quota->n_streams;
  quota->left += n_frames;
  quota->last = last;
  g_cond_broadcast (&quota->offered);
}

gboolean
quota_is_used_up (Quota *quota)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&quota->lock);

  return quota->left == 0;
}

gboolean
quota_take (Quota *quota, guint stream)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&quota->lock);

  while (quota->kept[stream] + quota->common == 0) {
    if (quota->last)
      return FALSE;
    g_cond_wait (&quota->offered, &quota->lock);
  }
  if (quota->kept[stream] > 0)
    quota->kept[stream]--;
  else
    quota->common--;
  quota->left--;
  return TRUE;
}
