/* No element and no export reads outside a buffer, and sizes beyond all reason are refused.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "library/fixture.h"

#include <gst/app/app.h>
#include <string.h>

#define WIDTH 32
#define HEIGHT 16
#define LUMA_SIZE (WIDTH * HEIGHT)
#define SIZE (LUMA_SIZE * 3 / 2)
#define CAPS_OF_SIZE(size) "video/x-raw,format=NV12,framerate=30/1," size
#define CAPS CAPS_OF_SIZE ("width=32,height=16")

/* Each has work to do: a frame that only passes through is not looked at. */
static const char *const elements[] = {
  "gpuconvert name=it ! video/x-raw,format=RGBA",
  "gpuresize name=it video-direction=horiz",
  "gpunormalize name=it",
  "gpubatch name=it width=8 height=8",
  "gpucompositor name=it",
  "gpuwarp name=it angle=10",
  "gpurectfill name=it rects=\"<<0,0,32,16>>\"",
  "gpudraw name=it lines=\"<<0,0,32,16>>\"",
  "gpufontoverlay name=it text=A xpad=0 ypad=0 auto-resize=false",
  "gpuoverlay name=it",
};

/* How a buffer differs from a dense NV12 frame, where a member is not 0, and what the error says.
 */
typedef struct
{
  const char *words;
  gsize missing;
  gboolean no_meta;
  gsize offset[2];
  int stride[2];
  GstVideoFormat format;
  guint n_planes, width, height;
  guint crop[4];
} Flaw;

static const Flaw flaws[] = {
  { "too short", .missing = 1 },
  { "too short", .missing = 1, .no_meta = TRUE },
  { "too short", .missing = SIZE, .no_meta = TRUE },
  { "too short", .offset = { 0, LUMA_SIZE + 1 } },
  { "too short", .offset = { G_MAXSIZE - 8 } },
  { "too short", .offset = { 0, G_MAXSSIZE } },
  { "too short", .stride = { 0, WIDTH + 1 } },
  { "too short", .stride = { G_MAXINT } },
  { "too short", .stride = { G_MININT } },
  { "too short", .stride = { -WIDTH }, .offset = { LUMA_SIZE - WIDTH - 1 } },
  /* Its eighth row would be the first again, in 32 bits. */
  { "too short", .stride = { 0, 1 << 29 } },
  { "stride", .stride = { WIDTH - 1 } },
  { "stride", .stride = { 0, -1 } },
  { "video meta", .format = GST_VIDEO_FORMAT_NV21 },
  { "video meta", .format = 100000 },
  { "video meta", .n_planes = 1 },
  { "video meta", .width = WIDTH - 2 },
  { "video meta", .height = HEIGHT - 2 },
  { "too short", .height = HEIGHT + 2, .crop = { 0, 2, WIDTH, HEIGHT } },
  { "pixels on a side", .width = G_MAXUINT, .crop = { 0, 0, WIDTH, HEIGHT } },
  { "crop", .crop = { WIDTH, 0, 4, 4 } },
  { "crop", .crop = { 0, G_MAXUINT - 1, 4, 4 } },
  { "crop", .crop = { 2, 2, 0, 4 } },
};

typedef enum
{
  IN_SYSTEM_MEMORY,
  IN_PIECES,
  IN_OUR_MEMORY,
  N_PLACES,
} Place;

static void
add_memory (GstBuffer *buffer, gsize size, Place place)
{
  g_autoptr (GstAllocator) allocator = place == IN_OUR_MEMORY
      ? MUST (gst_gpu_allocator_new (test_gpu_context (), GST_GPU_MEMORY_MODE_AUTO, &error))
      : NULL;

  for (gsize left = size, piece; left > 0; left -= piece) {
    piece = place == IN_PIECES ? MIN (left, LUMA_SIZE / 3) : left;
    gst_buffer_append_memory (buffer, gst_allocator_alloc (allocator, piece, NULL));
  }
  gst_buffer_memset (buffer, 0, 128, size);
}

static void
add_picture (GstBuffer *buffer)
{
  g_autoptr (GstBuffer) pixel = gst_buffer_new_memdup ("\xff\xff\xff\xff", 4);

  gst_buffer_add_video_meta (
      pixel, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 1, 1);

  g_autoptr (GstVideoOverlayRectangle) picture = gst_video_overlay_rectangle_new_raw (
      pixel, 0, 0, WIDTH, HEIGHT, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  g_autoptr (GstVideoOverlayComposition) composition = gst_video_overlay_composition_new (picture);
  gst_buffer_add_video_overlay_composition_meta (buffer, composition);
}

#define OR(value, otherwise) ((value) ? (value) : (otherwise))

static GstBuffer *
make_buffer (const Flaw *flaw, Place place)
{
  GstBuffer *buffer = gst_buffer_new ();
  gsize offset[GST_VIDEO_MAX_PLANES] = { flaw->offset[0], OR (flaw->offset[1], LUMA_SIZE) };
  int stride[GST_VIDEO_MAX_PLANES] = { OR (flaw->stride[0], WIDTH), OR (flaw->stride[1], WIDTH) };

  GST_BUFFER_PTS (buffer) = 0;
  add_memory (buffer, SIZE - flaw->missing, place);
  add_picture (buffer);
  if (!flaw->no_meta)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        OR (flaw->format, GST_VIDEO_FORMAT_NV12), OR (flaw->width, WIDTH),
        OR (flaw->height, HEIGHT), OR (flaw->n_planes, 2), offset, stride);
  if (flaw->crop[3]) {
    GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta (buffer);

    *meta = (GstVideoCropMeta){ meta->meta, flaw->crop[0], flaw->crop[1], flaw->crop[2],
      flaw->crop[3] };
  }
  return buffer;
}

/* Takes the buffer. With no `words` it must come out; with them it must give that error instead. */
static void
check_element (const char *element, const char *caps, GstBuffer *buffer, const char *words)
{
  g_autoptr (TestElement) pipeline = test_pipeline_new (
      "appsrc name=in format=time caps=%s ! %s ! appsink name=out sync=false", caps, element);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_app_src_push_buffer (GST_APP_SRC (test_child (pipeline, "in")), buffer);
  if (!words) {
    gst_sample_unref (test_pipeline_pull (pipeline, "out"));
    return;
  }
  test_expect_error (pipeline, words);
  g_assert_null (gst_app_sink_try_pull_preroll (GST_APP_SINK (test_child (pipeline, "out")), 0));
}

static void
check_flaws (const char *element, const char *caps)
{
  for (Place place = 0; place < N_PLACES; place++) {
    test_context ("%s, place %d, no flaw", element, place);
    check_element (element, caps, make_buffer (&(Flaw){ 0 }, place), NULL);
    for (gsize i = 0; i < G_N_ELEMENTS (flaws); i++) {
      test_context ("%s, place %d, flaw %d", element, place, (int) i);
      check_element (element, caps, make_buffer (&flaws[i], place), flaws[i].words);
    }
  }
}

static void
test_elements (void)
{
  for (gsize e = 0; e < G_N_ELEMENTS (elements); e++)
    check_flaws (elements[e], CAPS);
  check_flaws ("gpudeinterlace name=it method=bob", CAPS ",interlace-mode=interleaved");
}

static void
test_oversized_caps (void)
{
  static const char *const refused[] = { CAPS_OF_SIZE ("width=16385,height=16"),
    CAPS_OF_SIZE ("width=32,height=16385"), CAPS_OF_SIZE ("width=65536,height=65536"),
    CAPS_OF_SIZE ("width=2147483647,height=2147483647") };

  for (gsize e = 0; e < G_N_ELEMENTS (elements); e++) {
    g_autoptr (TestElement) pipeline =
        test_pipeline_new ("appsrc name=in ! %s ! fakesink", elements[e]);
    GstPad *pad = test_child (pipeline, "in")->srcpads->data;
    g_autoptr (GstCaps) largest = gst_caps_from_string (CAPS_OF_SIZE ("width=16384,height=16384"));

    test_context ("%s", elements[e]);
    g_assert_true (gst_pad_peer_query_accept_caps (pad, largest));
    for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
      g_autoptr (GstCaps) caps = gst_caps_from_string (refused[i]);

      test_assert (!gst_pad_peer_query_accept_caps (pad, caps), "%s was taken", refused[i]);
    }
  }
}

static void
test_oversized_tensors (void)
{
  static const char *const tensors[] = {
    "gpunormalize width=16384 height=16384 channels=rgba",
    "gpubatch width=16384 height=16384 channels=rgba batch-size=65535",
    /* Its size is 0 in 32 bits. */
    "gpubatch width=512 height=512 channels=gray data-type=uint8 batch-size=16384",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (tensors); i++) {
    test_context ("%s", tensors[i]);
    check_element (tensors[i], CAPS, make_buffer (&(Flaw){ 0 }, IN_SYSTEM_MEMORY), "too large");
  }
}

static gpointer export(const char *caps_text, GstBuffer *buffer, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);

  gst_buffer_unref (buffer);
  return gst_gpu_dlpack_export (sample, 0, GST_GPU_DLPACK_DEVICE_CPU, 0, error);
}

static void
test_dlpack (void)
{
  g_autoptr (GError) absence = NULL;

  gst_gpu_dlpack_release (export(CAPS, make_buffer (&(Flaw){ 0 }, IN_PIECES), &absence));
  if (g_error_matches (absence, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE)) {
    test_skip ("%s", absence->message);
    return;
  }
  g_assert_no_error (absence);

  for (gsize i = 0; i < G_N_ELEMENTS (flaws); i++) {
    test_context ("flaw %d", (int) i);
    MUST_FAIL (export(CAPS, make_buffer (&flaws[i], IN_PIECES), &error), INVALID,
        flaws[i].missing == SIZE ? "empty" : flaws[i].words);
  }
  MUST_FAIL (export("other/tensors,types=uint8,dimensions=(string)65536:65536:65536:65536",
                 make_buffer (&(Flaw){ 0 }, IN_PIECES), &error),
      INVALID, "dimensions");
}

static void
test_library_sizes (void)
{
  static const gsize huge[] = { G_MAXSIZE, G_MAXSIZE - 100, G_MAXSSIZE };
  GstGpuContext *context = test_gpu_context ();
  g_autoptr (GstAllocator) allocator =
      MUST (gst_gpu_allocator_new (context, GST_GPU_MEMORY_MODE_PINNED, &error));
  g_autoptr (GstGpuHostMemory) host =
      MUST (gst_gpu_host_memory_new (context, GST_GPU_HOST_MEMORY_MAPPED, 4096, &error));
  GstGpuImageInfo info = test_gpu_info ("RGBA_F32LE", GST_GPU_MAX_SIZE, GST_GPU_MAX_SIZE);

  info.batch = G_MAXUINT16;
  MUST_FAIL (gst_gpu_image_new (context, &info, &error), NO_MEMORY, "cannot allocate");
  info.batch = G_MAXINT;
  MUST_FAIL (gst_gpu_image_new (context, &info, &error), INVALID, "batch");

  for (gsize i = 0; i < G_N_ELEMENTS (huge); i++) {
    test_context ("%" G_GSIZE_FORMAT " bytes", huge[i]);
    MUST_FAIL (gst_gpu_host_memory_new (context, GST_GPU_HOST_MEMORY_PAGE_LOCKED, huge[i], &error),
        NO_MEMORY, "cannot allocate");
    MUST_FAIL (gst_gpu_allocator_alloc (GST_GPU_ALLOCATOR (allocator), huge[i], &error), NO_MEMORY,
        "cannot allocate");
    g_assert_null (gst_allocator_alloc (
        allocator, 200, &(GstAllocationParams){ .prefix = huge[i], .padding = huge[i] }));

    info = test_gpu_info ("GRAY8", 16, 16);
    info.offset[0] = huge[i];
    MUST_FAIL (gst_gpu_host_memory_get_image (host, &info, &error), INVALID, "too short");
    info = test_gpu_info ("GRAY8", 16, 16);
    info.batch = 3;
    info.size = huge[i] / 2 + 1;
    MUST_FAIL (gst_gpu_host_memory_get_image (host, &info, &error), INVALID, "too short");
  }
}

TEST_MAIN ({ "elements", test_elements, TEST_EACH_BACKEND },
    { "oversized-caps", test_oversized_caps, TEST_ONCE },
    { "oversized-tensors", test_oversized_tensors, TEST_EACH_BACKEND },
    { "dlpack", test_dlpack, TEST_ONCE },
    { "library-sizes", test_library_sizes, TEST_EACH_BACKEND })
