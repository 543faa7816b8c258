/* What the module gstgpu calls through ctypes. None of it is public.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

#define GST_GPU_PY_API __attribute__ ((visibility ("default")))

/* Besides these, calls report the library's own errors. */
typedef enum
{
  /* The file is unreadable or damaged. */
  GST_GPU_PY_ERROR_FILE,
  /* No plugin is installed for it. */
  GST_GPU_PY_ERROR_PLUGIN,
  GST_GPU_PY_ERROR_VALUE,
  GST_GPU_PY_ERROR_DEVICE,
} GstGpuPyError;

#define GST_GPU_PY_ERROR (g_quark_from_static_string ("gstgpu-error"))

/* elements.c */

/* Starts GStreamer, and loads `plugin` in place of any other of its name, unless it is NULL. */
GST_GPU_PY_API gboolean gst_gpu_py_start (const gchar *plugin, GError **error);

/* Returns a full reference. */
GST_GPU_PY_API GstElement *gst_gpu_py_make_element (const gchar *factory, GError **error);

/* The names of the writable properties, with spaces between them. */
GST_GPU_PY_API gchar *gst_gpu_py_list_properties (GObject *object);

/* Takes the value as a launch line spells it, but a string as it is. */
GST_GPU_PY_API gboolean gst_gpu_py_set_property (
    GObject *object, const gchar *name, const gchar *text, GError **error);

GST_GPU_PY_API gboolean gst_gpu_py_property_is_text (GObject *object, const gchar *name);

void gst_gpu_py_set_if_there (GstElement *element, const gchar *name, gint value);

/* Always returns FALSE. */
gboolean gst_gpu_py_fail (GError **error, GstGpuPyError code, const gchar *format, ...)
    G_GNUC_PRINTF (3, 4);

/* The error of an error message, in our domain. */
GError *gst_gpu_py_read_error (GstMessage *message);

/* The factories of a type that may take the caps, best first. */
GList *gst_gpu_py_find_factories (GstElementFactoryListType type, const GstCaps *caps);

/* Fails with an error that names `what` is missing, such as "parser". */
GstElement *gst_gpu_py_make_for_caps (
    GstElementFactoryListType type, const GstCaps *caps, const gchar *what, GError **error);

/* groups.c */

typedef struct _GstGpuPyGroup GstGpuPyGroup;

/* Frames that can be decoded with no others, numbered from 0 in display order. */
typedef struct
{
  guint n_frames;
  /* An edit list may hide those at either end. */
  guint first_shown;
  guint n_shown;
  /* The decoder may give fewer than `n_frames`. Only a file's last group is so. */
  gboolean uncertain;
  /* FFmpeg makes up pictures for those that its first one lists. It needs a decoder of its kind. */
  gboolean lacks_pictures;
  /* Upright. */
  gint width;
  gint height;
  /* Where to seek to for it, or -1. */
  gint64 position;
  /* Nanoseconds from the file's first frame to each that is shown, and to the end of the last. */
  const gint64 *times;
} GstGpuPyGroupInfo;

GST_GPU_PY_API const GstGpuPyGroupInfo *gst_gpu_py_group_get_info (const GstGpuPyGroup *group);

/* Groups with the same hash decode to the same frames. */
GST_GPU_PY_API guint64 gst_gpu_py_group_hash (const GstGpuPyGroup *group);

/* The caps, as text. */
GST_GPU_PY_API gchar *gst_gpu_py_group_describe (const GstGpuPyGroup *group);

GST_GPU_PY_API void gst_gpu_py_group_free (GstGpuPyGroup *group);

/* demuxer.c */

/* Reads a file's first video stream on a thread of its own, a little ahead of its user. */
typedef struct _GstGpuPyDemuxer GstGpuPyDemuxer;

GST_GPU_PY_API GstGpuPyDemuxer *gst_gpu_py_demuxer_new (const gchar *path, GError **error);

/* Returns NULL at the end, on an error, or after a short wait with `*ended` unset. */
GST_GPU_PY_API GstGpuPyGroup *gst_gpu_py_demuxer_next (
    GstGpuPyDemuxer *demuxer, gboolean *ended, GError **error);

/* Goes to about there, once a group has come. Later groups' times and shown parts mean nothing. */
GST_GPU_PY_API gboolean gst_gpu_py_demuxer_seek (GstGpuPyDemuxer *demuxer, gint64 position);

GST_GPU_PY_API void gst_gpu_py_demuxer_free (GstGpuPyDemuxer *demuxer);

/* gather.c */

/* `size` bytes from `offset` on, of the list of equally long buffers that a decoder has given. */
typedef struct
{
  GstSample *chunk;
  gsize offset;
  gsize size;
} GstGpuPyPiece;

/* On a chunk's one buffer: it may itself become the batch. */
#define GST_GPU_PY_BUFFER_FLAG_BATCH GST_BUFFER_FLAG_MARKER

/* A worker on the device that the element's properties choose. */
GST_GPU_PY_API GstGpuWorker *gst_gpu_py_open_device (GstElement *element, GError **error);

/* Makes a tensor of the pieces, one after the other. */
GST_GPU_PY_API GstSample *gst_gpu_py_gather (GstGpuWorker *worker, const GstGpuPyPiece *pieces,
    guint n_pieces, const GstGpuTensorInfo *tensor, GError **error);

/* Queues a copy, which the caller must submit. */
gboolean gst_gpu_py_copy_bytes (GstGpuWorker *worker, GstBuffer *to, gsize to_offset,
    GstBuffer *from, gsize from_offset, gsize size, GError **error);

GstBuffer *gst_gpu_py_new_buffer (GstGpuWorker *worker, gsize size, GError **error);

/* decoder-choice.c */

/* The name of the best decoder for the group on the worker's NVDEC, or on the CPU; or "". */
GST_GPU_PY_API gchar *gst_gpu_py_choose_decoder (
    GstGpuWorker *worker, const GstGpuPyGroup *group, gboolean nvdec);
/* A decoder that was made without a parser cannot take a later group that needs one. */
GST_GPU_PY_API gboolean gst_gpu_py_needs_parser (const gchar *decoder, const GstGpuPyGroup *group);

/* pictures.c */

/* Has the decoder with this source pad write into memory that a CPU device reads with no copy. */
void gst_gpu_py_offer_pictures (GstPad *pad);

/* decoder.c */

/* Turns groups of any files into tensors, on the calling thread. After an error, free it. */
typedef struct _GstGpuPyDecoder GstGpuPyDecoder;

/* `normalize` is a gpunormalize for it alone, and `group` the first that it will get. */
GST_GPU_PY_API GstGpuPyDecoder *gst_gpu_py_decoder_new (const gchar *factory, gint threads,
    GstElement *normalize, gboolean upright, const GstGpuPyGroup *group, GError **error);

/* `wanted` rises strictly. It and the group must stay until the last chunk has been read. With
 * none wanted, the frames are only counted. A chunk has at most `chunk_size` bytes, or one frame.
 * Unless `batch` is 0, each frame is gathered only once, in batches of that many, and the first
 * will have this `place` in its batch. */
GST_GPU_PY_API void gst_gpu_py_decoder_begin (GstGpuPyDecoder *decoder, const GstGpuPyGroup *group,
    const guint *wanted, guint n_wanted, gsize chunk_size, guint batch, guint place);

/* Returns the next few wanted frames as a list of buffers, which may be longer than they need.
 * Returns NULL after the last, on an error, and once `*stop` is set. */
GST_GPU_PY_API GstSample *gst_gpu_py_decoder_read (
    GstGpuPyDecoder *decoder, const gint *stop, GstGpuTensorInfo *tensor, GError **error);

/* How many frames the group has given. */
GST_GPU_PY_API guint gst_gpu_py_decoder_get_count (GstGpuPyDecoder *decoder);

/* The next warning about the options, or NULL. */
GST_GPU_PY_API gchar *gst_gpu_py_decoder_take_warning (GstGpuPyDecoder *decoder);

GST_GPU_PY_API void gst_gpu_py_decoder_free (GstGpuPyDecoder *decoder);

/* samples.c */

/* Where an array's pixels lie, in bytes from its first. */
typedef struct
{
  guint8 *data;
  gsize size;
  /* The CUDA device that has it, on whose default stream it is ready; or -1. */
  gint device_id;
  gint stride;
  gsize plane_size;
} GstGpuPyArray;

/* Lends the array to a new sample, with the time and the metas of `like` unless that is NULL.
 * Calls `release` when that is done with it, or at once after an error. */
GST_GPU_PY_API GstSample *gst_gpu_py_wrap_array (const GstGpuPyArray *array, const GstCaps *caps,
    GstSample *like, GDestroyNotify release, gpointer owner, GError **error);

/* Adds to `into` the regions that `from` has besides those of `bare`. */
GST_GPU_PY_API void gst_gpu_py_add_regions (GstBuffer *into, GstBuffer *from, GstBuffer *bare);

/* The place among the buffer's objects of the one with this id, or -1 unless there is just one. */
GST_GPU_PY_API gint gst_gpu_py_find_object (GstBuffer *buffer, gint id, guint *n_objects);

/* writer.c */

/* A chain of elements that ends in a muxer and a sink. Its first ones run on the calling thread. */
typedef struct _GstGpuPyWriter GstGpuPyWriter;

GST_GPU_PY_API GstGpuPyWriter *gst_gpu_py_writer_new (
    GstElement *const *elements, guint n_elements, gint fps_n, gint fps_d, GError **error);

GST_GPU_PY_API gboolean gst_gpu_py_writer_push (
    GstGpuPyWriter *writer, GstSample *sample, GError **error);

/* Ends the stream. Returns FALSE on an error, or after a short wait if it must be called again. */
GST_GPU_PY_API gboolean gst_gpu_py_writer_finish (GstGpuPyWriter *writer, GError **error);

GST_GPU_PY_API void gst_gpu_py_writer_free (GstGpuPyWriter *writer);
