/* Arrays of pointers, for bindings. PyGObject crashes on a None in an array of structs, before the
 * library sees it, whereas in an array of pointers that is a NULL which can be refused.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Returns the structs, of `size` bytes each, side by side in new memory. Fails if one is NULL, with
 * an error that calls it `what`. */
gpointer gst_gpu_gather (
    gconstpointer pointers, guint count, gsize size, const gchar *what, GError **error);
