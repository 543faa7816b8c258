/* The kinds that pass each frame on as it is, and only add to its objects.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kinds.h"

/* The folder must outlive the chains. */
void finders_write_files (const Folder *made);

/* These choose how many objects each frame must gain. */
char *finders_vary_detector (const Kind *kind, Setting *setting);
char *finders_vary_classifier (const Kind *kind, Setting *setting);
char *finders_vary_tracker (const Kind *kind, Setting *setting);
char *finders_vary_writer (const Kind *kind, Setting *setting);
void finders_check_count (const Setting *setting, const Shot *shot);

char *finders_vary_reader (const Kind *kind, Setting *setting);
void finders_check_reader (const Setting *setting, const Shot *shot);
