/* Deals the frames out to the streams, so that a cheap one runs more of them than a costly one.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

typedef struct Quota Quota;

Quota *quota_new (guint n_streams);
void quota_free (Quota *quota);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Quota, quota_free)

/* Offers `n_frames`. A tenth or more is kept for the streams in equal parts, and the rest goes to
 * whichever asks first. */
void quota_offer (Quota *quota, guint n_frames, gboolean last);
gboolean quota_is_used_up (Quota *quota);

/* Waits until the stream may send a frame. FALSE if it has sent its last. */
gboolean quota_take (Quota *quota, guint stream);
