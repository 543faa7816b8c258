/* One pipeline of the soak, which numbers its frames and checks each at the end of the chain.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "chain.h"
#include "quota.h"

typedef struct
{
  guint id;
  const Chain *chain;
  /* Where the chain has written its files. */
  const char *folder;
  int cell;
  /* Whether the source takes the offered pool. */
  gboolean use_pool;
  /* Whether the elements use mapped memory where the configuration leaves that open. */
  gboolean mapped;
} StreamPlan;

typedef struct _Stream Stream;

/* Starts playing, and sends the frames that the quota allows. */
Stream *stream_new (const StreamPlan *plan, Quota *quota);
void stream_free (Stream *stream);

const Chain *stream_get_chain (const Stream *stream);
/* How many frames have come out right. A wrong one, or a bus error, fails the test. */
guint stream_poll (Stream *stream, gboolean *ended);
