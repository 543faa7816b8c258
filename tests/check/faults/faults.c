/* Each of the elements' driver calls fails in turn, and the device is lost at each point.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "campaign.h"
#include "model/scene.h"

#include <sys/mman.h>

#define NV12 "video/x-raw,format=NV12"
#define CUDA "video/x-raw(memory:CUDAMemory)"
#define DOWNLOAD " ! cudadownload ! video/x-raw" READER

static const char *const in_pool[] = { "", NULL };

static guint *n_injected;

/* Each INPUT of the description is first in the offered pool, and then in system memory. */
static void
check_format (const char *format, const char *description)
{
  static const char *const inputs[] = { "", " ! identity drop-allocation=true", NULL };

  *n_injected += campaign_run (format, inputs, description, FAULT_SILENT_LOSS);
}

static void
check (const char *description)
{
  check_format (NV12, description);
}

static void
test_convert (void)
{
  check ("INPUT ! gpuconvert ! video/x-raw,format=RGBA" READER);
}

static void
test_resize (void)
{
  check ("INPUT ! gpuresize ! video/x-raw,width=32,height=24" READER);
}

static void
test_normalize (void)
{
  check ("INPUT ! gpunormalize width=32 height=32 fit=contain" READER);
}

/* Demosaicing and the two passes of an extreme ratio each have scratch memory. */
static void
test_scratch (void)
{
  check_format ("video/x-bayer,format=rggb", "INPUT ! gpunormalize width=3 height=2" READER);
}

static void
test_batch (void)
{
  check ("gpubatch name=gpubatch width=32 height=32" READER " INPUT ! gpubatch. INPUT ! gpubatch.");
}

/* The second picture is blended, which takes scratch memory and a table of its own. */
static void
test_compositor (void)
{
  check ("gpucompositor name=gpucompositor sink_1::xpos=9 sink_1::width=20 sink_1::alpha=0.5" READER
         " INPUT ! gpucompositor. INPUT ! gpucompositor.");
}

static void
test_warp (void)
{
  check ("INPUT ! gpuwarp angle=10" READER);
}

static void
test_deinterlace (void)
{
  check_format ("video/x-raw,format=NV12,interlace-mode=interleaved",
      "INPUT ! gpudeinterlace fields=first" READER);
}

static void
test_colormap (void)
{
  check_format ("video/x-raw,format=GRAY8", "INPUT ! gpucolormap ! video/x-raw,format=NV12" READER);
}

static void
test_rectfill (void)
{
  check ("INPUT ! gpurectfill mode=pixelate" READER);
}

static void
test_lines (void)
{
  check ("INPUT ! gpudraw lines=<<0,0,32,16>>" READER);
}

static void
test_fontoverlay (void)
{
  check ("INPUT ! gpufontoverlay template={frame} auto-resize=false xpad=0 ypad=0" READER);
}

static void
test_overlay (void)
{
  check ("INPUT ! gpuoverlay" READER);
}

/* Only the elements' own waits can notice a loss here. */
static void
test_chain_with_no_reader (void)
{
  check ("INPUT ! gpuresize ! video/x-raw,width=32,height=24 ! gpurectfill ! fakesink");
}

static void
test_denormalize (void)
{
  *n_injected += campaign_run (NV12, in_pool,
      "INPUT ! gpunormalize width=32 height=32 fit=contain ! gpudenormalize" READER,
      FAULT_SILENT_LOSS);
}

/* A detector with masks whose one object moves as the bars pass its crop, and a classifier. A
 * trial's context is not the primary one, so no provider would keep tensors on the device. */
static char *
describe_models (const Folder *folder, const char *end)
{
  enum
  {
    CELLS = 21,
    MASK_CELLS = 8 * 8,
  };
  const ModelInput input = { "N,3,32,32" };
  const float rows[6][CELLS] = { { 10 }, { 16 }, { 12 }, { 12 }, { 0.9F }, { 1 } };
  const float slopes[6][CELLS] = { { 12 }, [4] = { 0.1F } };
  Onnx *onnx = model_begin (input);
  float prototype[MASK_CELLS];

  for (int i = 0; i < MASK_CELLS; i++)
    prototype[i] = i % 3 ? 1 : -1;
  model_add_table (onnx, "output0", ONNX_FLOAT32, "N,6,21", rows[0], slopes[0]);
  model_add_table (onnx, "output1", ONNX_FLOAT32, "N,1,8,8", prototype, NULL);
  model_add_names (onnx, "{0: 'thing'}");
  onnx_metadata (onnx, "task", "segment");

  g_autofree char *detector = model_write (folder, "detector/model.onnx", onnx);
  g_autofree char *classifier = model_write (folder, "classifier/model.onnx", model_meter (input));
  g_autofree char *labels = model_write_text (folder, "labels.txt", "red\ngreen\nblue\n");
  return g_strdup_printf ("INPUT ! gpudetect provider=cpu crop=<0,0,24,48> model=%s ! gputrack ! "
                          "gpuclassify provider=cpu model=%s labels=%s mean=<0> threshold=0%s",
      detector, classifier, labels, end);
}

static void
test_detect_and_classify (void)
{
  REQUIRE_FOLDER (folder);
  g_autofree char *description = describe_models (folder, READER);

  *n_injected += campaign_run (NV12, in_pool, description, FAULT_SILENT_LOSS);
}

static void
test_infer (void)
{
  REQUIRE_FOLDER (folder);
  g_autofree char *description = g_strdup_printf (
      "INPUT ! gpunormalize ! gpuinfer provider=cpu model=%s ! gpudenormalize" READER, folder);

  folder_set_model (folder, model_inverter ("N,3,24,32"));
  *n_injected += campaign_run (NV12, in_pool, description, FAULT_SILENT_LOSS);
}

/* Each INPUT is CUDAMemory from a stock element. */
static void
check_uploaded (const char *format, const char *description)
{
  static const char *const inputs[] = { " ! cudaupload ! " CUDA, NULL };

  if (test_require_cuda ("cudaupload cudadownload"))
    *n_injected += campaign_run (format, inputs, description, FAULT_SILENT_LOSS);
}

/* Only our elements allocate CUDAMemory, so they must tell when there is none. */
static void
check_own_cuda_memory (const char *format, const char *description)
{
  if (test_require_cuda ("cudaupload"))
    *n_injected += campaign_run (format, in_pool, description, FAULT_FULL_CUDA_MEMORY);
}

static void
test_cuda_resize (void)
{
  check_uploaded (NV12, "INPUT ! gpuresize ! " CUDA ",width=32,height=24" DOWNLOAD);
}

static void
test_cuda_tensor (void)
{
  check_uploaded (NV12, "INPUT ! gpunormalize ! gpudenormalize ! " CUDA ",format=RGBA" DOWNLOAD);
}

static void
test_cuda_drawing (void)
{
  check_uploaded (NV12,
      "INPUT ! gpurectfill mode=pixelate ! " CUDA
      " ! gpudraw lines=<<0,0,32,16>> ! " CUDA DOWNLOAD);
}

static void
test_cuda_batch (void)
{
  check_uploaded (NV12,
      "gpubatch name=gpubatch width=32 height=32" READER " INPUT ! gpubatch. INPUT ! gpubatch.");
}

static void
test_cuda_compositor (void)
{
  check_uploaded (NV12,
      "gpucompositor name=gpucompositor sink_1::xpos=9 sink_1::width=20 sink_1::alpha=0.5 ! " CUDA
          DOWNLOAD " INPUT ! gpucompositor. INPUT ! gpucompositor.");
}

static void
test_cuda_deinterlace (void)
{
  check_uploaded (
      NV12 ",interlace-mode=interleaved", "INPUT ! gpudeinterlace fields=first ! " CUDA DOWNLOAD);
}

static void
test_cuda_models (void)
{
  if (!test_require_cuda ("cudaupload cudadownload"))
    return;

  REQUIRE_FOLDER (folder);
  g_autofree char *description = describe_models (folder, " ! gpuconvert ! video/x-raw" READER);

  check_uploaded (NV12, description);
}

static void
test_cuda_between_ours (void)
{
  check_own_cuda_memory ("video/x-raw,format=GRAY8",
      "INPUT ! gpucolormap ! " CUDA ",format=NV12 ! gpuwarp angle=10 ! video/x-raw" READER);
}

static void
test_cuda_no_reader (void)
{
  check_own_cuda_memory (NV12, "INPUT ! gpuresize ! " CUDA ",width=32,height=24 ! fakesink");
}

int
main (void)
{
  static const TestCase cases[] = { { "gpuconvert", test_convert }, { "gpuresize", test_resize },
    { "gpunormalize", test_normalize }, { "scratch", test_scratch }, { "gpubatch", test_batch },
    { "gpucompositor", test_compositor }, { "gpuwarp", test_warp },
    { "gpudeinterlace", test_deinterlace }, { "gpucolormap", test_colormap },
    { "gpurectfill", test_rectfill }, { "gpudraw", test_lines },
    { "gpufontoverlay", test_fontoverlay }, { "gpuoverlay", test_overlay },
    { "chain-with-no-reader", test_chain_with_no_reader },
    { "gpudenormalize", test_denormalize, TEST_EACH_BACKEND },
    { "detect-and-classify", test_detect_and_classify }, { "gpuinfer", test_infer },
    { "cuda-memory-resize", test_cuda_resize, TEST_EACH_BACKEND },
    { "cuda-memory-tensor", test_cuda_tensor, TEST_EACH_BACKEND },
    { "cuda-memory-drawing", test_cuda_drawing, TEST_EACH_BACKEND },
    { "cuda-memory-batch", test_cuda_batch, TEST_EACH_BACKEND },
    { "cuda-memory-compositor", test_cuda_compositor, TEST_EACH_BACKEND },
    { "cuda-memory-deinterlace", test_cuda_deinterlace, TEST_EACH_BACKEND },
    { "cuda-memory-models", test_cuda_models, TEST_EACH_BACKEND },
    { "cuda-memory-between-ours", test_cuda_between_ours, TEST_EACH_BACKEND },
    { "cuda-memory-no-reader", test_cuda_no_reader, TEST_EACH_BACKEND } };

  /* The runner's workers are other processes. */
  n_injected =
      mmap (NULL, sizeof *n_injected, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  g_assert_true (n_injected != MAP_FAILED);

  int status = test_main (cases, G_N_ELEMENTS (cases));
  test_note ("%u faults injected in all", *n_injected);
  return status;
}
