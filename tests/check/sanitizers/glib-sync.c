/* Tells ThreadSanitizer how GLib and GStreamer order threads, by standing in front of their calls.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/* They use futexes and atomics in code that is not instrumented. GRecMutex and GRWLock are made of
 * POSIX locks, which the sanitizer knows. */

#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

/* The library's own @function. */
#define REAL(function) \
  ({ \
    static gpointer real; \
    if (!__atomic_load_n (&real, __ATOMIC_RELAXED)) \
      __atomic_store_n (&real, dlsym (RTLD_NEXT, #function), __ATOMIC_RELAXED); \
    (__typeof__ (&(function))) __atomic_load_n (&real, __ATOMIC_RELAXED); \
  })

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  gboolean locked = REAL (g_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

/* A GstHarness hands buffers from an element's thread to the test's with these two. */
void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, data);
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  gpointer data = REAL (g_async_queue_timeout_pop) (queue, timeout);

  __tsan_acquire (queue);
  return data;
}

/* The macros g_once_init_enter() and g_once() first try an atomic load of their own, which pairs
 * with a release of the same address. */
#undef g_once_init_enter
#undef g_once_init_leave

gboolean
g_once_init_enter (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((gpointer) location);
  return first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((gpointer) location);
  REAL (g_once_init_leave) (location, result);
}

typedef struct
{
  GOnce *once;
  GThreadFunc function;
  gpointer data;
} OnceCall;

static gpointer
call_once (gpointer data)
{
  const OnceCall *call = data;
  gpointer result = call->function (call->data);

  __tsan_release ((gpointer) &call->once->status);
  return result;
}

gpointer
g_once_impl (GOnce *once, GThreadFunc function, gpointer data)
{
  gpointer result = REAL (g_once_impl) (once, call_once, &(OnceCall){ once, function, data });

  __tsan_acquire ((gpointer) &once->status);
  return result;
}

typedef struct
{
  GFunc function;
  gpointer data;
} PoolCall;

static void
acquire_and_call (gpointer job, gpointer data)
{
  const PoolCall *call = data;

  __tsan_acquire (job);
  call->function (job, call->data);
  __tsan_release (data);
}

/* The call is never freed, since a pool's threads may outlive g_thread_pool_free(). */
GThreadPool *
g_thread_pool_new (GFunc function, gpointer data, gint threads, gboolean exclusive, GError **error)
{
  PoolCall *call = g_memdup2 (&(PoolCall){ function, data }, sizeof *call);

  return REAL (g_thread_pool_new) (acquire_and_call, call, threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer job, GError **error)
{
  __tsan_release (job);
  return REAL (g_thread_pool_push) (pool, job, error);
}

void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait)
{
  gpointer call = pool->user_data;

  REAL (g_thread_pool_free) (pool, immediate, wait);
  if (wait)
    __tsan_acquire (call);
}

/* Drops a reference unless it is the last, in which case all the others' work is now visible. */
static gboolean
drop_unless_last (gint *count)
{
  gint seen = __atomic_load_n (count, __ATOMIC_ACQUIRE);

  while (seen > 1)
    if (__atomic_compare_exchange_n (
            count, &seen, seen - 1, FALSE, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      return TRUE;
  return FALSE;
}

void
g_object_unref (gpointer object)
{
  if (!drop_unless_last ((gint *) &((GObject *) object)->ref_count))
    REAL (g_object_unref) (object);
}

void
gst_mini_object_unref (GstMiniObject *object)
{
  if (!object || !drop_unless_last (&object->refcount))
    REAL (gst_mini_object_unref) (object);
}

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  if (clear_box)
    clear_box (box);
}

void
g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  clear_box = clear;
  __tsan_release (box);
  REAL (g_atomic_rc_box_release_full) (box, acquire_and_clear);
}
