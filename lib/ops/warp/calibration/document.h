/* One tree for every syntax, so that a calibration is looked up in one way.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry/lens.h"

#define GST_GPU_DOCUMENT_MAX_DEPTH 32

typedef struct _GstGpuNode GstGpuNode;

typedef struct
{
  /* NULL for a list's item. */
  const gchar *key;
  GstGpuNode *value;
} GstGpuMember;

/* A scalar has text, and anything else members. YAML's aliases may give a node several parents. */
struct _GstGpuNode
{
  const gchar *text;
  /* NULL while there are none. */
  GArray *members;
  /* The levels below it. */
  guint height;
  /* For whoever walks the tree. */
  gboolean visited;
};

/* Owns the nodes and their strings. */
typedef struct
{
  GstGpuNode *root;
  GPtrArray *nodes;
  GStringChunk *strings;
} GstGpuDocument;

/* Tells the encoding and the syntax from the bytes. */
GstGpuDocument *gst_gpu_document_parse (const gchar *bytes, gsize size, GError **error);
void gst_gpu_document_free (GstGpuDocument *document);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuDocument, gst_gpu_document_free)

static inline guint
gst_gpu_node_count (const GstGpuNode *node)
{
  return node->members ? node->members->len : 0;
}

static inline GstGpuMember *
gst_gpu_node_get (const GstGpuNode *node, guint index)
{
  return &g_array_index (node->members, GstGpuMember, index);
}

/* For the readers. `text` and `key` are copied, and may be NULL. `value` is complete. */
GstGpuNode *gst_gpu_document_new_node (GstGpuDocument *document, const gchar *text);
void gst_gpu_document_add (
    GstGpuDocument *document, GstGpuNode *parent, const gchar *key, GstGpuNode *value);
gboolean gst_gpu_document_check_depth (gsize depth, GError **error);

/* Each takes UTF-8 whose lines end in LF, and fills the root. */
gboolean gst_gpu_document_read_colmap (GstGpuDocument *document, const gchar *text, GError **error);
gboolean gst_gpu_document_read_ini (GstGpuDocument *document, const gchar *text, GError **error);
gboolean gst_gpu_document_read_json (GstGpuDocument *document, const gchar *text, GError **error);
gboolean gst_gpu_document_read_xml (GstGpuDocument *document, const gchar *text, GError **error);
gboolean gst_gpu_document_read_yaml (GstGpuDocument *document, const gchar *text, GError **error);

/* Whether the text has that layout. */
gboolean gst_gpu_document_is_colmap (const gchar *text);
gboolean gst_gpu_document_is_ini (const gchar *text);

/* Ends the first line of `*text`, cuts off its comment and outer spaces, and moves on to the next.
 * Returns NULL when there is none. */
gchar *gst_gpu_take_line (gchar **text);
