# Changes that the comparison with the release must catch, and changes that it must let pass.
# A row has a name, a word of the expected report or None, and patterns with their replacements.
# SPDX-License-Identifier: LGPL-2.1-or-later

HEADER = """
typedef enum { MODE_A, MODE_B, } Mode;
typedef struct { int width; int height; Mode mode; void *_gst_reserved[4]; } Options;
typedef struct _Thing Thing;
typedef void (*Callback) (int code);
"""
SOURCE = """
#include "gst/gpu/gpu-small.h"
struct Inner { int count; };
struct _Thing { struct Inner inner; };
int run (Thing *thing, const Options *options, int times, Callback callback) { return 0; }
void stop (Thing *thing) {}
"""

USE_PADDING = r"void \*_gst_reserved\[4\]", "double gain; void *_gst_reserved[3]"
APPEND_VALUE = "MODE_B,", "MODE_B, MODE_C,"

LIBRARY = [
    ("new-function", None, ("void stop", "void pause_it (void) {} void stop")),
    ("new-value", None, APPEND_VALUE),
    ("private-types", None, ("int count", "double sum; char more"), ("Inner", "Renamed")),
    ("padding-used", None, USE_PADDING),
    ("padding-in-union", None, (USE_PADDING[0], r"union { \g<0>; double gain; } ABI")),
    ("function-gone", "stop", ("void stop", "static void stop")),
    ("new-parameter", "stop", (r"stop \(", "stop (int now, ")),
    ("parameter-type", "float", ("int times", "float times")),
    ("parameter-type-beside-addition", "float", ("int times", "float times"), APPEND_VALUE),
    ("result-type", "run", ("int run", "long run")),
    ("callback", "Callback", ("int code", "long code")),
    ("value-moved", "MODE_B", ("MODE_B", "MODE_C, MODE_B")),
    ("value-gone", "MODE_B", (" MODE_B,", "")),
    ("members-swapped", "height", ("int width; int height", "int height; int width")),
    ("member-renamed", "width", ("int width", "int columns")),
    ("member-type-beside-padding", "width", ("int width", "float width"), USE_PADDING),
    ("struct-grown", "size changed", (r"void \*_gst", r"double gain; \g<0>")),
]

MACROS = [
    ("limit-raised", None, "MAX_SIZE 16384", "MAX_SIZE 32768"),
    ("limit-lowered", "MAX_SIZE", "MAX_SIZE 16384", "MAX_SIZE 8192"),
    ("gone", "CHECK_CUDA", "CHECK_CUDA", "CHECK"),
    ("changed", "CONTEXT_TYPE", "gst.gpu.context", "gpu.context"),
]

# These also name the group that they change.
REGISTRY = [
    ("range-widened", None, "gpuresize:device-id", "minimum=-1", "minimum=-2"),
    ("flag-gained", None, "gpuresize:device-id", "flags=", "flags=controllable;"),
    ("value-added", None, "gpuresize:method", "values=", "values=new:99;"),
    ("format-added", None, "gpuresize.sink", "NV12,", "NV12, RGB8P,"),
    ("element-gone", "gpuresize is gone", "gpuresize", "gpuresize", "gpuscale"),
    ("base-class", "GstBaseTransform", "gpuresize", "GstBaseTransform;", ""),
    ("property-gone", "method is gone", "gpuresize:method", ":method", ":filter"),
    ("type", "gint64", "gpuresize:device-id", "type=gint", "type=gint64"),
    ("minimum", "minimum", "gpuresize:device-id", "minimum=-1", "minimum=0"),
    ("maximum", "maximum", "gpuresize:device-id", "maximum=.*", "maximum=1"),
    ("flag-lost", "playing", "gpuresize:method", "playing;", ""),
    ("default", "default", "gpuresize:device-id", "default=-1", "default=0"),
    ("initial-value", "initial", "gpuresize:device-id", "initial=-1", "initial=0"),
    ("nick", "nearest", "gpuresize:method", "nearest", "closest"),
    ("value-moved", "nearest", "gpuresize:method", r"nearest:\d+", "nearest:99"),
    ("constant", "GST_GPU_ERROR_BUILD", "GstGpuError", "ERROR_BUILD", "ERROR_COMPILE"),
    ("template-gone", "sink_%u is gone", "gpubatch.sink_%u", "sink_", "in_"),
    ("presence", "presence", "gpubatch.sink_%u", "presence=2", "presence=0"),
    ("format-gone", "caps lost", "gpuresize.sink", "NV12,", ""),
    ("size-narrowed", "caps lost", "gpuresize.src", "16384", "8192"),
]
