/* Everything that a suite needs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <math.h>
#include <string.h>

#include "buffer.h"
#include "compare.h"
#include "feed.h"
#include "file.h"
#include "format.h"
#include "h264.h"
#include "image.h"
#include "log.h"
#include "pipeline.h"
#include "rig.h"
#include "runner.h"
