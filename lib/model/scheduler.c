/* Requests run in the order of their arrival, and later ones of the same shape fill a run up.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scheduler.h"

#include "base/debug.h"
#include "core/fork.h"

/* Where no client says, a run on an accelerator has about this many numbers in its input. */
#define CHOSEN_NUMBERS (16 * 3 * 640 * 640)
#define MOST_CHOSEN_PICTURES 64
/* One is running, one is queued behind it, and one is being prepared. */
#define BATCHES_UNDER_WAY 3
/* A padded size is given up after this many runs in a row that needed half of it or less. */
#define RUNS_TO_SHRINK 128

struct _GstGpuClient
{
  GstGpuScheduler *scheduler;
  guint batch_size;
  guint most_pictures;
  /* How many of its requests have pictures that wait for a run. */
  guint waiting;
};

struct _GstGpuScheduler
{
  /* The model's own batch size, or 0 if that is open. */
  guint fixed_size;
  /* Whether a change of a batch's size is costly, so that runs keep theirs, with spare slots. */
  gboolean pads;
  GstGpuBackend backend;
  GstGpuSession *session;
  GThread *thread;

  GMutex lock;
  GCond has_work;
  GCond has_results;
  gboolean stopping;
  GPtrArray *clients;
  /* References to the requests that are not over, oldest first. */
  GQueue requests;
  guint64 runs;
  guint64 pictures;
  guint largest_batch;

  /* The thread's. */
  GstGpuRunner *runner;
  guint padded_size;
  guint small_runs;
  guint largest_small_run;
  /* The ends of the last run but one and of the last, until they are known to be over. */
  GstGpuEvent *running[2];
};

/* The functions up to the thread's own are called under the lock. */

static gboolean
is_over (const GstGpuRequest *request)
{
  return request->error || request->finished == request->count;
}

static void
take_pictures (GstGpuRequest *request, guint count)
{
  request->taken += count;
  if (count > 0 && request->taken == request->count && request->client)
    request->client->waiting--;
}

/* Takes `error`, which may be NULL. The caller has a reference of its own. */
static void
end_request (GstGpuScheduler *self, GstGpuRequest *request, GError *error)
{
  take_pictures (request, request->count - request->taken);
  request->error = error;
  g_queue_remove (&self->requests, request);
  gst_gpu_request_unref (request);
  g_cond_broadcast (&self->has_results);
}

static guint
round_up (guint count)
{
  return count <= 1 ? 1 : 1U << g_bit_storage (count - 1);
}

static guint
get_limit (GstGpuScheduler *self, const GstGpuTensorInfo *picture)
{
  guint limit = self->fixed_size ? self->fixed_size : G_MAXUINT, most = G_MAXUINT;

  for (guint i = 0; i < self->clients->len; i++) {
    const GstGpuClient *client = self->clients->pdata[i];

    if (client->batch_size)
      limit = MIN (limit, client->batch_size);
    if (client->most_pictures)
      most = MIN (most, client->most_pictures);
  }
  if (limit < G_MAXUINT)
    return MIN (limit, most);

  /* A CPU gains nothing from a batch. */
  gsize fitting = self->pads ? CHOSEN_NUMBERS / (picture->size * 8 / picture->bits) : 1;
  return MIN (round_up ((guint) CLAMP (fitting, 1, MOST_CHOSEN_PICTURES)), most);
}

/* What the next run would be. */
typedef struct
{
  GstGpuRequest *head;
  guint limit;
  guint count;
  gint64 deadline;
} Outlook;

static gboolean
joins (const Outlook *outlook, const GstGpuRequest *request)
{
  return request == outlook->head || gst_gpu_request_can_join (outlook->head, request);
}

static Outlook
look_ahead (GstGpuScheduler *self)
{
  Outlook outlook = { g_queue_peek_head (&self->requests), .deadline = G_MAXINT64 };
  gboolean all_came = TRUE;

  outlook.limit = outlook.head->has_pictures ? get_limit (self, &outlook.head->inputs->info) : 1;
  for (const GList *link = self->requests.head; link; link = link->next) {
    const GstGpuRequest *request = link->data;

    outlook.deadline = MIN (outlook.deadline, request->deadline);
    if (joins (&outlook, request))
      outlook.count = MIN (outlook.count + request->count - request->taken, outlook.limit);
  }
  for (guint i = 0; i < self->clients->len; i++)
    all_came &= ((GstGpuClient *) self->clients->pdata[i])->waiting > 0;
  if (all_came || outlook.count == outlook.limit)
    outlook.deadline = 0;
  return outlook;
}

static void
take_parts (GstGpuScheduler *self, const Outlook *outlook, GArray *parts)
{
  guint left = outlook->count;

  for (const GList *link = self->requests.head; link && left > 0; link = link->next) {
    GstGpuRequest *request = link->data;

    if (joins (outlook, request)) {
      GstGpuPart part = { gst_gpu_request_ref (request), request->taken,
        MIN (request->count - request->taken, left) };

      take_pictures (request, part.count);
      left -= part.count;
      g_array_append_val (parts, part);
    }
  }
}

static guint
choose_size (GstGpuScheduler *self, const Outlook *outlook)
{
  guint needed = round_up (outlook->count);

  if (self->fixed_size || !self->pads || !outlook->head->has_pictures)
    return MAX (self->fixed_size, outlook->count);

  self->largest_small_run = MAX (self->largest_small_run, needed);
  if (needed >= self->padded_size || ++self->small_runs == RUNS_TO_SHRINK) {
    self->padded_size = self->largest_small_run;
    self->small_runs = self->largest_small_run = 0;
  }
  return MIN (self->padded_size, outlook->limit);
}

/* If a run fails, each part runs alone, so that one stream's input cannot fail another. */
static void
run_parts (GstGpuScheduler *self, const GstGpuPart *parts, guint n_parts, guint size, guint *failed)
{
  g_autoptr (GstGpuEvent) done = NULL;
  g_autoptr (GError) error = NULL;
  guint pictures = 0;

  if (!gst_gpu_runner_run (self->runner, parts, n_parts, size, &done, &error) && n_parts > 1) {
    GST_INFO ("a batch of %u requests failed: %s", n_parts, error->message);
    *failed = n_parts;
    return;
  }
  if (done) {
    g_clear_pointer (&self->running[0], gst_gpu_event_unref);
    self->running[0] = self->running[1];
    self->running[1] = gst_gpu_event_ref (done);
  }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  for (const GstGpuPart *part = parts; part < parts + n_parts; part++) {
    GstGpuRequest *request = part->request;

    pictures += part->count;
    if (is_over (request))
      continue;
    g_clear_pointer (&request->done, gst_gpu_event_unref);
    request->done = done ? gst_gpu_event_ref (done) : NULL;
    request->finished += part->count;
    if (error || is_over (request))
      end_request (self, request, g_steal_pointer (&error));
  }
  self->runs++;
  self->pictures += pictures;
  self->largest_batch = MAX (self->largest_batch, pictures);
}

static void
clear_part (gpointer part)
{
  gst_gpu_request_unref (((GstGpuPart *) part)->request);
}

static void
run_next (GstGpuScheduler *self, const Outlook *outlook)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (GstGpuPart));
  guint size = choose_size (self, outlook), failed = 0;

  g_array_set_clear_func (parts, clear_part);
  take_parts (self, outlook, parts);
  g_mutex_unlock (&self->lock);

  const GstGpuPart *all = (const GstGpuPart *) parts->data;
  GST_LOG ("running %u pictures of %u requests as %u", outlook->count, parts->len, size);
  run_parts (self, all, parts->len, size, &failed);
  for (guint i = 0; i < failed; i++)
    run_parts (self, &all[i], 1, size, &failed);
  g_array_set_size (parts, 0);
  g_mutex_lock (&self->lock);
}

/* A failure reaches the clients through their own waits. */
static void
wait_for_run (GstGpuScheduler *self, GstGpuEvent **end)
{
  g_mutex_unlock (&self->lock);
  gst_gpu_event_wait (*end, NULL);
  g_clear_pointer (end, gst_gpu_event_unref);
  g_mutex_lock (&self->lock);
}

static void
serve (GstGpuScheduler *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (!self->stopping) {
    if (g_queue_is_empty (&self->requests)) {
      g_cond_wait (&self->has_work, &self->lock);
      continue;
    }

    /* Only a full batch is queued behind a run. Another can grow meanwhile. */
    Outlook outlook = look_ahead (self);
    if (self->running[0])
      wait_for_run (self, &self->running[0]);
    else if (self->running[1] && outlook.count < outlook.limit)
      wait_for_run (self, &self->running[1]);
    else if (outlook.deadline > g_get_monotonic_time ())
      g_cond_wait_until (&self->has_work, &self->lock, outlook.deadline);
    else
      run_next (self, &outlook);
  }
}

/* Lives until the thread has set `ended`, under the lock. */
typedef struct
{
  GstGpuScheduler *scheduler;
  const GstGpuRuntime *runtime;
  const gchar *file;
  const GstGpuProvider *provider;
  GstGpuStream *stream;
  GError **error;
  gboolean ended;
} Loading;

static guint
find_fixed_size (const GstGpuSession *session)
{
  guint size = 0;

  for (const GstGpuPort *port = session->inputs; port < session->inputs + session->n_inputs;
       port++) {
    if (port->info.rank > 0 && port->info.shape[0] > 0)
      size = (guint) MIN (port->info.shape[0], G_MAXINT);
  }
  return size;
}

static gpointer
load_and_serve (gpointer data)
{
  Loading *loading = data;
  GstGpuScheduler *self = loading->scheduler;

  self->session =
      gst_gpu_session_new (loading->runtime, loading->file, loading->provider, loading->error);
  if (self->session) {
    self->fixed_size = find_fixed_size (self->session);
    self->runner = gst_gpu_runner_new (self->session, loading->stream);
  }
  g_mutex_lock (&self->lock);
  loading->ended = TRUE;
  g_cond_broadcast (&self->has_results);
  g_mutex_unlock (&self->lock);

  if (self->session) {
    serve (self);
    gst_gpu_runner_free (self->runner);
    gst_gpu_session_free (self->session);
  }
  return NULL;
}

GstGpuScheduler *
gst_gpu_scheduler_new (const GstGpuRuntime *runtime, const gchar *file,
    const GstGpuProvider *provider, GstGpuBackend backend, GstGpuStream *stream, GError **error)
{
  GstGpuScheduler *self = g_new0 (GstGpuScheduler, 1);
  Loading loading = { self, runtime, file, provider, stream, error };

  self->pads = !g_str_equal (provider->name, "cpu");
  self->backend = backend;
  self->clients = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_work);
  g_cond_init (&self->has_results);
  self->thread = g_thread_new ("gpu-model", load_and_serve, &loading);

  g_mutex_lock (&self->lock);
  while (!loading.ended)
    g_cond_wait (&self->has_results, &self->lock);
  g_mutex_unlock (&self->lock);
  if (!self->session)
    g_clear_pointer (&self, gst_gpu_scheduler_free);
  return self;
}

const GstGpuSession *
gst_gpu_scheduler_get_session (GstGpuScheduler *scheduler)
{
  return scheduler->session;
}

void
gst_gpu_scheduler_free (GstGpuScheduler *scheduler)
{
  /* A forked child has neither our thread nor the runtime's. */
  if (gst_gpu_backend_is_inherited (scheduler->backend))
    return;

  g_mutex_lock (&scheduler->lock);
  scheduler->stopping = TRUE;
  g_cond_signal (&scheduler->has_work);
  g_mutex_unlock (&scheduler->lock);
  g_thread_join (scheduler->thread);

  g_clear_pointer (&scheduler->running[0], gst_gpu_event_unref);
  g_clear_pointer (&scheduler->running[1], gst_gpu_event_unref);
  g_ptr_array_unref (scheduler->clients);
  g_mutex_clear (&scheduler->lock);
  g_cond_clear (&scheduler->has_work);
  g_cond_clear (&scheduler->has_results);
  g_free (scheduler);
}

void
gst_gpu_scheduler_get_stats (GstGpuScheduler *scheduler, GstStructure *stats)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->lock);

  gst_structure_set (stats, "runs", G_TYPE_UINT64, scheduler->runs, "pictures", G_TYPE_UINT64,
      scheduler->pictures, "largest-batch", G_TYPE_UINT64, (guint64) scheduler->largest_batch,
      NULL);
}

static void
submit (GstGpuScheduler *self, GstGpuClient *client, GstGpuRequest *request)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  request->client = client;
  if (client)
    client->waiting++;
  g_queue_push_tail (&self->requests, gst_gpu_request_ref (request));
  g_cond_signal (&self->has_work);
}

static gboolean
wait_until_over (GstGpuScheduler *self, GstGpuRequest *request, GError **error)
{
  if (!gst_gpu_backend_check_process (self->backend, error))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  while (!is_over (request))
    g_cond_wait (&self->has_results, &self->lock);
  if (request->error)
    g_propagate_error (error, g_error_copy (request->error));
  return !request->error;
}

gboolean
gst_gpu_scheduler_run (GstGpuScheduler *scheduler, GstGpuRequest *request, GError **error)
{
  submit (scheduler, NULL, request);
  return wait_until_over (scheduler, request, error);
}

GstGpuClient *
gst_gpu_client_new (GstGpuScheduler *scheduler)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->lock);
  GstGpuClient *client = g_new0 (GstGpuClient, 1);

  client->scheduler = scheduler;
  g_ptr_array_add (scheduler->clients, client);
  return client;
}

void
gst_gpu_client_free (GstGpuClient *client)
{
  GstGpuScheduler *self = client->scheduler;

  gst_gpu_client_cancel (client, NULL);
  g_mutex_lock (&self->lock);
  g_ptr_array_remove_fast (self->clients, client);
  g_cond_signal (&self->has_work);
  g_mutex_unlock (&self->lock);
  g_free (client);
}

void
gst_gpu_client_set_batch_size (GstGpuClient *client, guint size, guint most)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&client->scheduler->lock);

  client->batch_size = size;
  client->most_pictures = most;
}

guint
gst_gpu_client_get_depth (GstGpuClient *client, const GstGpuTensorInfo *picture)
{
  GstGpuScheduler *self = client->scheduler;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return BATCHES_UNDER_WAY * get_limit (self, picture) / self->clients->len + 2;
}

void
gst_gpu_client_submit (GstGpuClient *client, GstGpuRequest *request)
{
  submit (client->scheduler, client, request);
}

/* The host waits, since work that waits on the device may block other streams' hardware queues. */
gboolean
gst_gpu_client_wait (GstGpuClient *client, GstGpuRequest *request, GError **error)
{
  return wait_until_over (client->scheduler, request, error) &&
      (!request->done || gst_gpu_event_wait (request->done, error));
}

void
gst_gpu_client_cancel (GstGpuClient *client, GstGpuRequest *request)
{
  GstGpuScheduler *self = client->scheduler;
  /* Freed after the lock is, since memory may wait for the device. */
  g_autoptr (GPtrArray) ended =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_request_unref);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (const GList *link = self->requests.head; link; link = link->next) {
    GstGpuRequest *other = link->data;

    if (request ? other == request : other->client == client)
      g_ptr_array_add (ended, gst_gpu_request_ref (other));
  }
  for (guint i = 0; i < ended->len; i++)
    end_request (self, ended->pdata[i],
        g_error_new_literal (GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE, "its run was cancelled"));
}
