/* Frames of noise: windows on one pseudo-random sequence, the same in every process.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

#include "support/format.h"

#define MAX_FRAMES 1024
#define FRAME_SHIFT 328           /* bytes between the starts of two frames */
#define ROTATION (160 << 20)      /* bytes; an H100 has 50 MB of L2 cache, a B200 126 MB */
#define SWEPT_ROTATION (96 << 20) /* the outputs pass through the cache too */

/* The output function of the SplitMix64 generator. */
static guint64
scramble (guint64 counter)
{
  guint64 x = counter * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  x = (x ^ (x >> 30)) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
  x = (x ^ (x >> 27)) * G_GUINT64_CONSTANT (0x94d049bb133111eb);
  return x ^ (x >> 31);
}

/* The longest sequence so far of each kind, by its mask. */
static GHashTable *sequences;
G_LOCK_DEFINE_STATIC (sequences);

/* In each 32 bits, those of @mask are noise and those of @ones are set. */
static GBytes *
get_noise (gsize frame_size, guint32 mask, guint32 ones)
{
  const gsize size = frame_size + MAX_FRAMES * FRAME_SHIFT;
  const guint64 twice = G_GUINT64_CONSTANT (0x100000001);
  GBytes *all;

  G_LOCK (sequences);
  if (!sequences)
    sequences = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  all = g_hash_table_lookup (sequences, GUINT_TO_POINTER (mask));
  if (!all || g_bytes_get_size (all) < size) {
    const gsize count = size / sizeof (guint64) + 1;
    guint64 *words = g_new (guint64, count);

    for (gsize i = 0; i < count; i++)
      words[i] = GUINT64_TO_LE ((scramble (i + 1) & mask * twice) | ones * twice);
    all = g_bytes_new_take (words, size);
    g_hash_table_insert (sequences, GUINT_TO_POINTER (mask), all);
  }
  all = g_bytes_new_from_bytes (all, 0, size);
  G_UNLOCK (sequences);
  return all;
}

GBytes *
bench_noise_new (gsize frame_size)
{
  return get_noise (frame_size, G_MAXUINT32, 0);
}

/* Noise whose samples are all valid. Floats lie between 1/8 and 2. */
GBytes *
bench_noise_new_for_image (const GstGpuImageInfo *info)
{
  const TestFormat *format = test_format (gst_gpu_format_get_name (info->format));

  if (format->sample == TEST_F32)
    return get_noise (info->size, 0x01ffffff, 0x3e000000);
  if (format->sample == TEST_F16)
    return get_noise (info->size, 0x0ffe0ffe, 0x30003000);
  if (format->sample == TEST_U16 && !format->shift && !format->group) {
    const guint16 codes = (1U << format->depth) - 1;

    return get_noise (
        info->size, (format->big_endian ? GUINT16_SWAP_LE_BE (codes) : codes) * 0x10001U, 0);
  }
  return bench_noise_new (info->size);
}

void
bench_noise_forget (void)
{
  g_clear_pointer (&sequences, g_hash_table_unref);
}

GBytes *
bench_noise_get_frame (GBytes *noise, guint index)
{
  return g_bytes_new_from_bytes (noise, (gsize) (index % MAX_FRAMES) * FRAME_SHIFT,
      g_bytes_get_size (noise) - MAX_FRAMES * FRAME_SHIFT);
}

/* How many frames each stream must rotate through, so that the device's cache holds none of them
 * when its turn comes again. */
guint
bench_noise_count_frames (const BenchJob *job, gsize frame_size)
{
  const guint feeds = MAX (job->workload->streams, 1) * MAX (job->contender->inputs, 1);
  const guint64 rotation = job->workload->flags & BENCH_FLAG_SWEPT ? SWEPT_ROTATION : ROTATION;
  const guint64 frames = rotation / feeds / frame_size + 1;

  /* A peer copies a pool's frame on the CPU, whose cache would hold a decoder's latest. */
  if (job->workload->source == BENCH_SOURCE_POOL && bench_job_is_peer (job))
    return 2;
  return job->options->quick ? 2 : CLAMP (frames, 2, MAX_FRAMES / 2);
}
