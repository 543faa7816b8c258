/* The caps of the format table, and choosing between plain memory and CUDAMemory.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* Says whether a format belongs in a list. */
typedef gboolean (*GstGpuFormatTest) (const GstGpuFormat *format, gconstpointer data);

/* Plain `video/x-raw` caps of any size, with the formats that pass `test`, or all if that is NULL.
 */
GstCaps *gst_gpu_caps_new_raw (GstGpuFormatTest test, gconstpointer data);

/* For a pad template: raw video as CUDAMemory and plain, and then Bayer if asked for. */
GstCaps *gst_gpu_caps_new_template (gboolean bayer);

/* Takes `caps`, and adds their raw video again with the overlay composition feature: first for an
 * element that `draws` compositions, and last for one that only moves them. */
GstCaps *gst_gpu_caps_add_compositions (GstCaps *caps, gboolean draws);

/* Takes `caps`, and adds a pad template with them. */
void gst_gpu_add_pad_template (GstElementClass *klass, const gchar *name, GstPadDirection direction,
    GstPadPresence presence, GstCaps *caps);

/* `caps` as plain memory, less any CUDAMemory structures unless `cuda`. Other features stay. */
GstCaps *gst_gpu_caps_remove_memory (GstCaps *caps, gboolean cuda);

/* Takes plain caps. With `cuda`, returns them as CUDAMemory too, first if `cuda_first`. */
GstCaps *gst_gpu_caps_add_memory (GstCaps *caps, gboolean cuda, gboolean cuda_first);

gboolean gst_gpu_caps_is_cuda (const GstCaps *caps);

/* Unknown unless the structure states one order. */
GstVideoFieldOrder gst_gpu_structure_get_field_order (const GstStructure *structure);

/* Whether under these fixed caps each buffer's flags say if it is interlaced. */
gboolean gst_gpu_caps_mix_fields (const GstCaps *caps);

/* Takes what `src_pad` could send, and keeps the kind of memory that suits its peer: CUDAMemory if
 * the peer names it, unless the peer takes anything or is one of our elements. */
GstCaps *gst_gpu_caps_choose_memory (GstCaps *caps, GstPad *src_pad);

/* Answers a caps query if it is the one by which that function recognises our elements. */
gboolean gst_gpu_caps_answer_probe (GstQuery *query);
