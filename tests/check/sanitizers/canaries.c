/* Planted faults. check-canaries.sh runs each alone, and expects it to fail.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/support.h"

#include <dlfcn.h>

/* Keeps the compiler from seeing what the faults compute. */
static volatile int one = 1;
static char *volatile block;

/* With a device open, since a driver may catch the signal by which GLib ends a program. */
static void
plant_critical (void)
{
  g_critical ("planted");
}

static void
plant_lost_buffer (void)
{
  g_autoptr (TestRig) rig = test_rig_new ("gpuconvert");
  TestVideo video = test_video ("NV12", 8, 8);

  test_rig_set_output_caps (rig, "video/x-raw,format=RGB");
  test_rig_set_input (rig, &video);
  test_rig_process (rig, test_frame_new_numbered (&video, 0));
}

/* Many, since a stale copy of a pointer may keep one alive. */
static void
plant_lost_bytes (void)
{
  for (int i = 0; i < 100; i++)
    block = g_malloc (100);
}

/* As a C++ library's object would be. */
static void
plant_lost_objects (void)
{
  void *(*operator_new) (size_t size) = dlsym (RTLD_DEFAULT, OPERATOR_NEW);

  for (int i = 0; operator_new && i < 100; i++)
    block = operator_new (100);
}

static void
plant_heap_overflow (void)
{
  block = g_malloc (8);
  block[7 + one] = 0;
  g_free (block);
}

static void
plant_integer_overflow (void)
{
  one += G_MAXINT;
}

/* Each thread has a lock, but not the same. */
static gpointer
count_under_own_lock (gpointer counter)
{
  GMutex lock = { 0 };

  for (int i = 0; i < 100; i++) {
    g_mutex_lock (&lock);
    ++*(int *) counter;
    g_mutex_unlock (&lock);
    g_usleep (100);
  }
  return NULL;
}

static void
plant_race (void)
{
  int counter = 0;
  GThread *thread = g_thread_new ("racer", count_under_own_lock, &counter);

  count_under_own_lock (&counter);
  g_thread_join (thread);
}

TEST_MAIN ({ "critical", plant_critical, TEST_EACH_BACKEND },
    { "lost-buffer", plant_lost_buffer, TEST_EACH_BACKEND },
    { "lost-bytes", plant_lost_bytes, TEST_ONCE },
    { "lost-objects", plant_lost_objects, TEST_ONCE },
    { "heap-overflow", plant_heap_overflow, TEST_ONCE },
    { "integer-overflow", plant_integer_overflow, TEST_ONCE }, { "race", plant_race, TEST_ONCE })
