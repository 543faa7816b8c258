/* Runs a suite on every back end and memory mode present, and prints TAP.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* All tests run in one worker process, so that a driver starts once. A failed assertion (ours,
 * GLib's or GStreamer's, on any thread), a critical, a warning, a crash or a hang ends the worker
 * and fails that test; a new worker goes on with the next one.
 *
 *   GST_GPU_TEST_CONFIGS       patterns of configurations to run: "cuda-*,opencl-mapped"
 *   GST_GPU_TEST_FILTER        patterns of tests to run: "crop*,*-meta"
 *   GST_GPU_TEST_START         the number of the first of those tests to run
 *   GST_GPU_TEST_REQUIRE       back ends whose absence is a failure, not a skip: "cuda,opencl"
 *   GST_GPU_TEST_SEED          the seed that an earlier run printed
 *   GST_GPU_TEST_EVERY_FORMAT  1 takes every pixel format where a test takes a sample of them
 *   GST_GPU_TEST_TIMEOUT       seconds that one test may take (300, or no limit without a worker)
 *   GST_GPU_TEST_FORK          0 runs the tests in the first process, until one fails
 *   GST_GPU_TEST_INSTRUMENTED  1 under a tool that keeps memory of its own in the process
 */

typedef enum
{
  TEST_EACH_CONFIG = 0,
  /* Runs once, with no configuration: elements keep their defaults. */
  TEST_ONCE = 1 << 0,
  /* Runs once for each back end, with memory-mode=auto. */
  TEST_EACH_BACKEND = 1 << 1,
  /* Runs alone in a process that has called gst_init() and has touched no driver. */
  TEST_FRESH_PROCESS = 1 << 2,
} TestFlags;

typedef struct
{
  const char *name;
  void (*run) (void);
  TestFlags flags;
} TestCase;

/* The running test's configuration, as nicks of the elements' properties. */
typedef struct
{
  const char *name;
  const char *backend;
  const char *memory_mode;
} TestConfig;

int test_main (const TestCase *cases, gsize n_cases);

/* TEST_MAIN ({ "first", test_first }, { "second", test_second, TEST_ONCE }) */
#define TEST_MAIN(...) \
  int main (void) \
  { \
    static const TestCase cases[] = { __VA_ARGS__ }; \
    return test_main (cases, G_N_ELEMENTS (cases)); \
  }

const TestConfig *test_config (void);
gboolean test_backend_is (const char *backend);
gboolean test_memory_mode_is (const char *memory_mode);
/* Under a sanitizer, whose own memory hides that of the process. */
gboolean test_is_instrumented (void);
/* Includes page-locked memory, and all of a CPU device's. */
gint64 test_resident_bytes (void);

G_NORETURN void test_fail_at (const char *file, int line, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
#define test_fail(...) test_fail_at (__FILE__, __LINE__, __VA_ARGS__)
#define test_assert(condition, ...) ((condition) ? (void) 0 : test_fail (__VA_ARGS__))

/* Says what the test is doing now; printed only if it then fails, crashes or hangs. */
void test_context (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Prints a TAP comment. */
void test_note (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Counts the running test as skipped. The caller then returns. */
void test_skip (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* FALSE, with the test skipped, unless all of these elements (separated by spaces) exist. */
gboolean test_require_elements (const char *names);
/* The same, and the back end must be CUDA. */
gboolean test_require_cuda (const char *names);

/* The whole number in an environment variable. */
guint32 test_variable (const char *variable, guint32 if_unset);
/* Starts the time limit anew, and random numbers that do not depend on earlier rounds. */
void test_begin_round (guint round);

/* Random numbers that depend only on the seed and the test's full name. Not thread-safe. */
int test_random_int (int min, int max); /* both ends included */
double test_random_double (double min, double max);
gboolean test_random_bool (void);
#define test_random_pick(array) ((array)[test_random_int (0, (int) G_N_ELEMENTS (array) - 1)])
