/* Runs a pipeline again and again, with each fault at each of its driver calls.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "injector.h"

/* Ends a description whose frames are compared. */
#define READER " ! fakesink signal-handoffs=true"

/* Each INPUT of the description is a source of `format`, followed by each of `inputs` in turn.
 * Tries the faults up to `last`, and returns how many it has injected.
 *
 * GST_GPU_TEST_FAULT_STEP=N tries only every Nth call, from a random one. */
guint campaign_run (
    const char *format, const char *const *inputs, const char *description, Fault last);
