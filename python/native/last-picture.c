/* Asks FFmpeg whether a stream's last picture is whole, which only decoding it can tell.
 *
 * gst-libav conceals such damage and reports none. So this calls the library that it has loaded,
 * through functions that have been the same since FFmpeg 3.1 and need none of its structs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ending.h"

#include <gmodule.h>

/* The zeros that must follow a packet's data. */
#define PADDING 64

/* clang-format off */
#define FOR_FUNCTIONS(F) \
  F (gpointer, avcodec_find_decoder_by_name, const gchar *) \
  F (gpointer, avcodec_alloc_context3, gpointer) \
  F (gint, avcodec_open2, gpointer, gpointer, gpointer) \
  F (gint, avcodec_send_packet, gpointer, gpointer) \
  F (gint, avcodec_receive_frame, gpointer, gpointer) \
  F (void, avcodec_free_context, gpointer *) \
  F (gint, av_opt_set, gpointer, const gchar *, const gchar *, gint) \
  F (gpointer, av_mallocz, gsize) \
  F (void, av_free, gpointer) \
  F (gpointer, av_packet_alloc, void) \
  F (gint, av_packet_from_data, gpointer, gpointer, gint) \
  F (void, av_packet_free, gpointer *) \
  F (gpointer, av_frame_alloc, void) \
  F (void, av_frame_free, gpointer *)
#define DECLARE(result, name, ...) result (*name) (__VA_ARGS__);
#define FIND(result, name, ...) && g_module_symbol (module, #name, (gpointer *) &av.name)
/* clang-format on */

static struct
{
  FOR_FUNCTIONS (DECLARE)
} av;

static gpointer
load_functions (gpointer data)
{
  g_autoptr (GstPlugin) plugin = gst_plugin_load_by_name ("libav");
  const gchar *path = plugin ? gst_plugin_get_filename (plugin) : NULL;
  GModule *module = path ? g_module_open (path, G_MODULE_BIND_LOCAL) : NULL;

  return module FOR_FUNCTIONS (FIND) ? module : NULL;
}

/* Returns whether FFmpeg finds no fault, and throws the pictures away. */
static gboolean
decode (gpointer context, GstBuffer *buffer)
{
  gsize size = gst_buffer_get_size (buffer);
  gpointer packet = av.av_packet_alloc (), frame = av.av_frame_alloc ();
  gpointer data = av.av_mallocz (size + PADDING);
  gint verdict = 0;

  if (packet && frame && data && av.av_packet_from_data (packet, data, (gint) size) == 0) {
    gst_buffer_extract (buffer, 0, g_steal_pointer (&data), size);
    verdict = av.avcodec_send_packet (context, packet);
    while (av.avcodec_receive_frame (context, frame) == 0)
      continue;
  }
  av.av_free (data);
  av.av_frame_free (&frame);
  av.av_packet_free (&packet);
  return verdict >= 0;
}

/* As decode(), for those of the first `count` packets that others may need. */
static gboolean
decode_references (gpointer context, const GArray *packets, guint count, const gint *stop)
{
  gboolean is_sound = TRUE;

  for (guint i = 0; i < count && !g_atomic_int_get (stop); i++) {
    const GstGpuPyPacket *packet = &g_array_index (packets, GstGpuPyPacket, i);

    is_sound &= packet->disposable || decode (context, packet->buffer);
  }
  return is_sound;
}

gboolean
gst_gpu_py_last_picture_is_broken (GstGpuPyCodec codec, GstBuffer *parameters,
    const GArray *earlier, const GArray *packets, const gint *stop)
{
  static GOnce once = G_ONCE_INIT;
  const gchar *name = codec == GST_GPU_PY_CODEC_H264 ? "h264"
      : codec == GST_GPU_PY_CODEC_H265               ? "hevc"
      : codec == GST_GPU_PY_CODEC_MPEG2              ? "mpeg2video"
                                                     : NULL;
  gpointer decoder =
      name && g_once (&once, load_functions, NULL) ? av.avcodec_find_decoder_by_name (name) : NULL;
  gpointer context = decoder ? av.avcodec_alloc_context3 (decoder) : NULL;
  gboolean is_broken = FALSE;

  if (!context)
    return FALSE;
  av.av_opt_set (context, "skip_loop_filter", "all", 0);
  if (av.avcodec_open2 (context, decoder, NULL) == 0) {
    if (parameters)
      decode (context, parameters);
    if (earlier)
      decode_references (context, earlier, earlier->len, stop);

    /* An earlier fault, as where a stream starts in mid-group, leaves the last picture in doubt. */
    av.av_opt_set (context, "err_detect", "explode", 0);
    is_broken = decode_references (context, packets, packets->len - 1, stop) &&
        !decode (context, g_array_index (packets, GstGpuPyPacket, packets->len - 1).buffer);
  }
  av.avcodec_free_context (&context);
  return is_broken;
}
