/* Frames of noise: windows on one pseudo-random sequence, the same in every process.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

#define MAX_FRAMES 1024
#define FRAME_SHIFT 328      /* bytes between the starts of two frames */
#define ROTATION (160 << 20) /* bytes; an H100 has 50 MB of L2 cache, a B200 126 MB */

/* The output function of the SplitMix64 generator. */
static guint64
scramble (guint64 counter)
{
  guint64 x = counter * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  x = (x ^ (x >> 30)) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
  x = (x ^ (x >> 27)) * G_GUINT64_CONSTANT (0x94d049bb133111eb);
  return x ^ (x >> 31);
}

GBytes *
bench_noise_new (gsize frame_size)
{
  const gsize size = frame_size + MAX_FRAMES * FRAME_SHIFT;
  const gsize count = size / sizeof (guint64) + 1;
  guint64 *words = g_new (guint64, count);

  for (gsize i = 0; i < count; i++)
    words[i] = scramble (i + 1);
  return g_bytes_new_take (words, size);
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
  const guint64 frames = ROTATION / feeds / frame_size + 1;

  /* A peer copies a pool's frame on the CPU, whose cache would hold what a decoder had just
   * written.
   */
  if (job->workload->source == BENCH_SOURCE_POOL && bench_job_is_peer (job))
    return 2;
  return job->options->quick ? 2 : CLAMP (frames, 2, MAX_FRAMES / 2);
}
