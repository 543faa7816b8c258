/* Counts the brackets and the keys outside strings.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "json.h"

#include <string.h>

gboolean
gst_gpu_json_measure (const gchar *text, GstGpuJsonSize *size, GError **error)
{
  gsize depth = 0, values = 0;
  gboolean quoted = FALSE;

  *size = (GstGpuJsonSize){ 0 };
  for (const gchar *at = text; *at; at++) {
    if (quoted) {
      quoted = *at != '"';
      at += at[0] == '\\' && at[1];
    } else if (depth == 0 && !g_ascii_isspace (*at) && (values++ > 0 || !strchr ("{[", *at))) {
      /* json-glib would keep the last of several, and leak the others. */
      return gst_gpu_refuse (error, "it is not valid JSON: it is not one object or list");
    } else if (strchr ("'#/", *at)) {
      return gst_gpu_refuse (error, "it is not valid JSON: it has a stray %c", *at);
    } else {
      quoted = *at == '"';
      depth += *at == '{' || *at == '[';
      depth -= *at == '}' || *at == ']';
      size->depth = MAX (size->depth, depth);
      size->keys += *at == ':';
    }
  }
  return TRUE;
}
