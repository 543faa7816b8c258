/* The caps of the format table, and choosing a kind of memory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* Says whether a format belongs in a list. */
typedef gboolean (*GstGpuFormatTest) (const GstGpuFormat *format, gconstpointer data);

/* Plain `video/x-raw` caps of any size, with the formats that pass `test`, or all if that is NULL.
 */
GstCaps *gst_gpu_caps_new_raw (GstGpuFormatTest test, gconstpointer data);

/* For a pad template: raw video in each kind of memory, and then Bayer if asked for. */
GstCaps *gst_gpu_caps_new_template (gboolean bayer);

/* Takes `caps`, and adds their raw video again with the overlay composition feature: first for an
 * element that `draws` compositions, and last for one that only moves them. */
GstCaps *gst_gpu_caps_add_compositions (GstCaps *caps, gboolean draws);

/* Takes `caps`, and adds a pad template with them. */
void gst_gpu_add_pad_template (GstElementClass *klass, const gchar *name, GstPadDirection direction,
    GstPadPresence presence, GstCaps *caps);

/* Adds the templates `sink` and `src` of an element that touches no pixel. */
void gst_gpu_add_any_video_templates (GstElementClass *klass);

/* `caps` less the kinds of memory that the back end cannot use; then also as plain memory. Other
 * features stay. */
GstCaps *gst_gpu_caps_for_backend (GstCaps *caps, GstGpuBackend backend);
GstCaps *gst_gpu_caps_remove_memory (GstCaps *caps, GstGpuBackend backend);

/* Takes plain caps, and returns them in each kind of memory of the back end too, `first` or last.
 */
GstCaps *gst_gpu_caps_add_memory (GstCaps *caps, GstGpuBackend backend, gboolean first);

/* The kind that the first structure names, or NULL for plain caps. */
const GstGpuMemoryKind *gst_gpu_caps_get_memory_kind (const GstCaps *caps);

/* Unknown unless the structure states one order. */
GstVideoFieldOrder gst_gpu_structure_get_field_order (const GstStructure *structure);

/* How long a frame of these fixed caps lasts, or 0 if they state no rate. */
GstClockTime gst_gpu_caps_get_period (const GstCaps *caps);

/* Whether under these fixed caps each buffer's flags say if it is interlaced. */
gboolean gst_gpu_caps_mix_fields (const GstCaps *caps);

/* Takes what `src_pad` could send, and keeps the kind of memory that suits its peer: the first
 * that the peer names, unless the peer takes anything or is one of our elements. */
GstCaps *gst_gpu_caps_choose_memory (GstCaps *caps, GstPad *src_pad);

/* Answers a caps query if it is the one by which that function recognises our elements. */
gboolean gst_gpu_caps_answer_probe (GstQuery *query);

/* Sorts the answer to a caps query, whatever its filter's order: a source takes what comes first.
 */
void gst_gpu_query_put_common_formats_first (GstQuery *query);
