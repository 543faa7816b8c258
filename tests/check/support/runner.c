/* The suite runner: a supervisor that restarts one worker process after each failure.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "runner.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "pipeline.h"

static const TestConfig no_config = { "any", "auto", "auto" };
static const TestConfig configs[] = {
  { "cuda-auto", "cuda", "auto" },
  { "cuda-pinned", "cuda", "pinned" },
  { "cuda-mapped", "cuda", "mapped" },
  { "opencl-auto", "opencl", "auto" },
  { "opencl-pinned", "opencl", "pinned" },
  { "opencl-mapped", "opencl", "mapped" },
};

typedef struct
{
  const TestCase *test;
  const TestConfig *config;
} Run;

typedef struct
{
  gboolean known;
  char absence[512];
} Probe;

/* Shared between the supervisor and its workers. */
typedef struct
{
  guint next, passed, failed, skipped;
  gboolean running;
  char context[8192];
  Probe probes[G_N_ELEMENTS (configs)];
} Progress;

static FILE *tap;
static Progress *progress;
static GArray *runs;
static guint32 seed;
static const TestConfig *current_config = &no_config;
static guint32 test_seed;
static guint time_limit;
static GRand *generator;
static char *skip_reason;

const TestConfig *
test_config (void)
{
  return current_config;
}

gboolean
test_backend_is (const char *backend)
{
  return g_str_equal (current_config->backend, backend);
}

gboolean
test_memory_mode_is (const char *memory_mode)
{
  return g_str_equal (current_config->memory_mode, memory_mode);
}

#define FORMAT_ARGUMENTS(text, format) \
  G_STMT_START \
  { \
    va_list arguments; \
    va_start (arguments, format); \
    (text) = g_strdup_vprintf (format, arguments); \
    va_end (arguments); \
  } \
  G_STMT_END

void
test_note (const char *format, ...)
{
  g_autofree char *text = NULL;
  FORMAT_ARGUMENTS (text, format);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line; line++)
    (void) fprintf (tap, "# %s\n", *line);
}

static void
note_context (void)
{
  if (progress->context[0])
    test_note ("while: %s", progress->context);
  progress->context[0] = '\0';
}

void
test_fail_at (const char *file, int line, const char *format, ...)
{
  char *text;
  FORMAT_ARGUMENTS (text, format);
  test_note ("%s:%d: %s", file, line, text);
  note_context ();
  _exit (EXIT_FAILURE);
}

void
test_context (const char *format, ...)
{
  g_autofree char *text = NULL;
  FORMAT_ARGUMENTS (text, format);
  g_strlcpy (progress->context, text, sizeof progress->context);
}

void
test_skip (const char *format, ...)
{
  g_free (skip_reason);
  FORMAT_ARGUMENTS (skip_reason, format);
  g_strdelimit (skip_reason, "\n", ' ');
}

gboolean
test_require_elements (const char *names)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);
  for (char **name = list; *name; name++) {
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (*name);
    if (!factory) {
      test_skip ("the element %s is not installed", *name);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
test_require_cuda (const char *names)
{
  if (!test_backend_is ("cuda"))
    test_skip ("CUDA memory needs the CUDA back end");
  return test_backend_is ("cuda") && test_require_elements (names);
}

void
test_begin_round (guint round)
{
  g_rand_set_seed_array (generator, (guint32[]){ test_seed, round }, 2);
  alarm (time_limit);
}

int
test_random_int (int min, int max)
{
  return g_rand_int_range (generator, min, max + 1);
}

double
test_random_double (double min, double max)
{
  return g_rand_double_range (generator, min, max);
}

gboolean
test_random_bool (void)
{
  return g_rand_boolean (generator);
}

static gboolean
variable_matches (const char *variable, const char *name, gboolean if_unset)
{
  const char *value = g_getenv (variable);
  if (!value || !*value)
    return if_unset;
  g_auto (GStrv) patterns = g_strsplit (value, ",", -1);
  for (char **pattern = patterns; *pattern; pattern++)
    if (g_pattern_match_simple (*pattern, name))
      return TRUE;
  return FALSE;
}

guint32
test_variable (const char *variable, guint32 if_unset)
{
  const char *value = g_getenv (variable);
  return value && *value ? (guint32) g_ascii_strtoull (value, NULL, 10) : if_unset;
}

gint64
test_resident_bytes (void)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/statm", &text, NULL, NULL));
  return g_ascii_strtoll (strchr (text, ' '), NULL, 10) * sysconf (_SC_PAGESIZE);
}

gboolean
test_is_instrumented (void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return TRUE;
#else
  return test_variable ("GST_GPU_TEST_INSTRUMENTED", 0) != 0;
#endif
}

static void
plan_config (const TestCase *cases, gsize n_cases, const TestConfig *config)
{
  TestFlags kind = TEST_EACH_CONFIG;
  if (config == &no_config)
    kind = TEST_ONCE;
  else if (g_str_equal (config->memory_mode, "auto"))
    kind = TEST_EACH_BACKEND;

  if (!variable_matches ("GST_GPU_TEST_CONFIGS", config->name, TRUE))
    return;
  for (gsize i = 0; i < n_cases; i++) {
    Run run = { &cases[i], config };
    if ((cases[i].flags & (TEST_ONCE | TEST_EACH_BACKEND)) == kind &&
        variable_matches ("GST_GPU_TEST_FILTER", cases[i].name, TRUE))
      g_array_append_val (runs, run);
  }
}

static void
report (gboolean ok, const char *skipped_because)
{
  const Run *run = &g_array_index (runs, Run, progress->next);
  if (!ok)
    note_context ();
  (void) fprintf (tap, "%s %u %s/%s%s%s\n", ok ? "ok" : "not ok", progress->next + 1,
      run->config->name, run->test->name, skipped_because ? " # SKIP " : "",
      skipped_because ? skipped_because : "");
  progress->failed += !ok;
  progress->skipped += skipped_because != NULL;
  progress->passed += ok && !skipped_because;
  progress->running = FALSE;
  progress->context[0] = '\0';
  progress->next++;
}

/* Opens the current configuration's device. The element that this returns keeps the driver's
 * context alive between tests. */
static GstElement *
open_device (Probe *probe)
{
  GstElement *element = test_element_new ("gpuresize");
  g_autofree char *error = test_element_start (element, GST_STATE_READY);
  if (error) {
    test_assert (!variable_matches ("GST_GPU_TEST_REQUIRE", current_config->backend, FALSE),
        "the back end %s is required: %s", current_config->backend, error);
    g_strlcpy (probe->absence, error, sizeof probe->absence);
  } else if (!probe->known) {
    g_autofree char *device = test_stats_string (element, "device");
    test_note ("%s: %s", current_config->name, device);
  }
  probe->known = TRUE;
  return element;
}

static void
run_test (const Run *run, const Probe *probe, gboolean forked)
{
  g_autofree char *name = g_strconcat (run->config->name, "/", run->test->name, NULL);
  test_seed = seed ^ g_str_hash (name);
  generator = g_rand_new_with_seed (test_seed);
  if (!forked)
    test_note ("running %s", name);
  if (probe && probe->absence[0])
    test_skip ("%s", probe->absence);
  else if (!forked && (run->test->flags & TEST_FRESH_PROCESS) && runs->len > 1)
    test_skip ("needs a process of its own");
  else
    run->test->run ();
  report (TRUE, skip_reason);
  g_clear_pointer (&skip_reason, g_free);
  g_clear_pointer (&generator, g_rand_free);
}

#ifdef __SANITIZE_ADDRESS__
/* What libraries allocate up to the end of gst_init() is theirs to lose. GLib 2.74 drops its first
 * table of quarks on purpose, with a stack too short for a suppression. */
__attribute__ ((section (".preinit_array"), used)) static void (*const ignore_leaks) (
    void) = __lsan_disable;
#endif

/* GLib ends a program by a breakpoint, and the LLVM in an OpenCL driver lets it go on after one. */
static void
abort_if_fatal (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  g_log_default_handler (domain, level, message, data);
  if (level & G_LOG_FLAG_FATAL)
    abort ();
}

/* Runs tests until none is left or one needs a new process. */
static void
work (gboolean forked)
{
  GstElement *holder = NULL;
  const TestConfig *held = &no_config;
  gboolean used = FALSE;

  time_limit = test_variable ("GST_GPU_TEST_TIMEOUT", forked ? 300 : 0);
  alarm (time_limit);
  gst_init (NULL, NULL);
#ifdef __SANITIZE_ADDRESS__
  __lsan_enable ();
#endif
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  g_log_set_default_handler (abort_if_fatal, NULL);

  while (progress->next < runs->len) {
    const Run *run = &g_array_index (runs, Run, progress->next);
    Probe *probe = run->config == &no_config ? NULL : &progress->probes[run->config - configs];
    gboolean fresh = forked && (run->test->flags & TEST_FRESH_PROCESS);

    current_config = run->config;
    progress->running = TRUE;
    alarm (time_limit);
    if (probe && (!probe->known || (!fresh && !probe->absence[0] && held != run->config))) {
      GstElement *next = open_device (probe);
      g_clear_pointer (&holder, test_element_free);
      holder = next;
      held = run->config;
      used = TRUE;
    }
    if (fresh && used)
      break;
    run_test (run, probe, forked);
    used = TRUE;
    if (fresh)
      break;
  }
  progress->running = FALSE;
  g_clear_pointer (&holder, test_element_free);
  /* The leak tracer lists what is left, and then ends the worker with a warning. */
  gst_debug_set_threshold_for_name ("GST_TRACER", GST_LEVEL_TRACE);
  gst_deinit ();
}

/* FALSE if going on is pointless. */
static gboolean
supervise_worker (void)
{
  guint first = progress->next;
  int status = 0;
  pid_t worker = fork ();
  if (worker == 0) {
    work (TRUE);
    exit (EXIT_SUCCESS);
  }
  if (worker < 0 || waitpid (worker, &status, 0) < 0) {
    (void) fprintf (tap, "Bail out! Cannot run a worker process\n");
    return FALSE;
  }

  if (WIFSIGNALED (status))
    test_note ("%s", WTERMSIG (status) == SIGALRM ? "timed out" : g_strsignal (WTERMSIG (status)));
  if (progress->running) {
    report (FALSE, NULL);
  } else if (status != 0) {
    test_note ("the worker failed outside a test, before test %u", progress->next + 1);
    progress->failed++;
    return progress->next > first;
  }
  return TRUE;
}

int
test_main (const TestCase *cases, gsize n_cases)
{
  /* Keeps drivers' chatter out of the results, and the "Bail out!" of GLib's assertions. */
  tap = fdopen (dup (STDOUT_FILENO), "w");
  g_assert_true (tap && dup2 (STDERR_FILENO, STDOUT_FILENO) >= 0);
  (void) setvbuf (tap, NULL, _IOLBF, 0);
  progress =
      mmap (NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  g_assert_true (progress != MAP_FAILED);
  seed = test_variable ("GST_GPU_TEST_SEED", g_random_int ());

  runs = g_array_new (FALSE, FALSE, sizeof (Run));
  plan_config (cases, n_cases, &no_config);
  for (gsize i = 0; i < G_N_ELEMENTS (configs); i++)
    plan_config (cases, n_cases, &configs[i]);
  (void) fprintf (tap, "1..%u\n", runs->len);
  test_note ("GST_GPU_TEST_SEED=%u", seed);

  progress->next = MAX (test_variable ("GST_GPU_TEST_START", 1), 1) - 1;
  if (!test_variable ("GST_GPU_TEST_FORK", 1))
    work (FALSE);
  while (progress->next < runs->len)
    if (!supervise_worker ())
      return EXIT_FAILURE;

  test_note (
      "%u passed, %u failed, %u skipped", progress->passed, progress->failed, progress->skipped);
  return progress->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
