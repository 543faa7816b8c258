/* Texts with placeholders in braces.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

typedef struct _GstGpuTemplate GstGpuTemplate;

/* Appends the value of the placeholder `names[field]`. `argument` is what followed its colon. */
typedef void (*GstGpuFillIn) (GString *text, guint field, const gchar *argument, gpointer data);

/* `names` ends with NULL; one that ends in a colon takes an argument. Errors name `property`. */
GstGpuTemplate *gst_gpu_template_new (
    const gchar *source, const gchar *const *names, const gchar *property, GError **error);

void gst_gpu_template_free (GstGpuTemplate *self);

/* A bit for each of the names that it holds. */
guint gst_gpu_template_get_fields (const GstGpuTemplate *self);

/* Returns the text, valid until the next call. Values are never read as placeholders. */
gchar *gst_gpu_template_expand (GstGpuTemplate *self, GstGpuFillIn fill_in, gpointer data);

/* Returns the last text without the white space at its ends. */
const gchar *gst_gpu_template_strip (GstGpuTemplate *self);

/* Appends `value` divided by 10 to the power of `decimals`, with at least `digits` before the
 * point. It is several times faster than printf, and the same in every locale. */
void gst_gpu_append_number (GString *text, guint64 value, gint digits, gint decimals);
