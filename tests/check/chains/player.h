/* Runs a plan as a pipeline, and checks each stage's output against that stage's real input.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plan.h"

typedef struct Player Player;

/* In the NULL state. @title stands first in the account of a failure. */
Player *player_new (const Plan *plan, const char *title);
void player_free (Player *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Player, player_free)

/* Not new references. */
GstElement *player_pipeline (Player *player);
GstElement *player_element (Player *player, int stage);

/* Adds a step to the account of a failure. */
void player_log (Player *player, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Goes down to READY or NULL, and forgets the frames that were on their way. */
void player_stop (Player *player, GstState state);
/* Sets a stage's properties to the values that they have, on the calling thread. */
void player_repeat_setting (Player *player, int stage);

/* Takes the next frame from every sink. It must have this number, and be right at every stage. */
void player_check_frame (Player *player, guint number);
/* No stage may have put out anything more. */
void player_check_end (Player *player);
