/* The benchmark's table rows, and what measuring one of them takes and gives.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>
#include <gst/video/video.h>
#include <time.h>

#define BENCH_ERROR (bench_error_quark ())
GQuark bench_error_quark (void);

typedef enum
{
  BENCH_ERROR_ABSENT, /* this machine lacks the peer or the device */
  BENCH_ERROR_FAILED,
} BenchError;

typedef struct _BenchJob BenchJob;

/* Runs in a worker process and fills in the job's result. */
typedef gboolean (*BenchMeasure) (BenchJob *job, GError **error);

/* Runs in the main process, on any thread, while nothing is timed. @output is the contender's dense
 * result for the noise frame job->input_index. Returns FALSE if it is wrong. */
typedef gboolean (*BenchCheck) (BenchJob *job, GBytes *output, GError **error);

typedef enum
{
  BENCH_SOURCE_ON_DEVICE,   /* frames from the proposed pool, written once and pushed many times */
  BENCH_SOURCE_POOL,        /* each frame comes from the proposed pool and is mapped for writing */
  BENCH_SOURCE_PAGEABLE,    /* the source's own malloc memory */
  BENCH_SOURCE_HANDED_OVER, /* on the device too, but timestamped and the chain's to write on */
} BenchSource;

typedef enum
{
  BENCH_DEVICE_CHOSEN,      /* by the command line, or else the library's default */
  BENCH_DEVICE_OPENCL_TWIN, /* the chosen CUDA card, through OpenCL */
  BENCH_DEVICE_CPU,         /* an OpenCL CPU device */
} BenchDeviceKind;

typedef enum
{
  BENCH_FLAG_FRESH_PROCESS = 1 << 0, /* measured in a process that has done nothing else */
  BENCH_FLAG_NOT_QUICK = 1 << 1,     /* left out by --quick, unless it is named */
  BENCH_FLAG_WINDOWS = 1 << 2,       /* the output is only what windows.h picks from it */
  BENCH_FLAG_SWEPT = 1 << 3,         /* one of hundreds: short runs, on frames that are kept */
  BENCH_FLAG_TIMESTAMPS = 1 << 4,    /* frames have them, whatever the source */
  BENCH_FLAG_COLD_CACHES = 1 << 5,   /* the fresh process's drivers have no compiled kernels */
  BENCH_FLAG_STEADY = 1 << 6,        /* varies so little that short runs do */
} BenchFlags;

/* Workloads that are judged together, by their worst case and their geometric mean. */
typedef struct
{
  const gchar *name;
  const gchar *title;
  gdouble mean_at_least; /* the target for the peer's time over ours; 0 is none */
} BenchGroup;

/* A peer that takes fewer microseconds than this is bound by the host. */
#define BENCH_SHORT_TIME 15

/* One way to do a workload's job. */
typedef struct
{
  const gchar *label;
  const gchar *chain;   /* in gst-launch's syntax */
  const gchar *output;  /* caps, where they differ from the workload's */
  gboolean cuda_input;  /* the input caps get the feature memory:CUDAMemory */
  BenchMeasure measure; /* NULL is bench_measure_pipeline() */
  gconstpointer data;   /* for the measure and check functions */
  gdouble target;       /* a peer should take this many times our time or more; 0 is no target */
  gdouble short_target; /* takes its place where the peer's time is short */
  gboolean cuda_memory; /* video comes and goes as CUDAMemory, if the back end is CUDA */
  gboolean ours;        /* no peer, though it is not the first */
  gboolean opencl_twin; /* ours through OpenCL; `target` is the most times the one before it */
  guint inputs;         /* sink pads to request from the chain's only element */
  gboolean on_request;  /* slow to load, so left out but for --all-peers, or --opencl if ours */
} BenchContender;

#define BENCH_MAX_CONTENDERS 5

typedef struct
{
  const gchar *name; /* NULL ends a table */
  const gchar *title;
  BenchFlags flags;
  const BenchGroup *group;
  BenchDeviceKind device;

  const gchar *input;  /* caps */
  const gchar *output; /* caps */
  BenchSource source;
  /* Gives a frame its pooled metas, when it is written. May be NULL. */
  void (*annotate) (GstBuffer *buffer, guint noise_index, gint objects);
  gint objects;
  gboolean cpu_reader; /* the sink maps each output for reading */
  guint streams;       /* pipelines side by side, each on its own thread; 0 is 1 */

  BenchContender contenders[BENCH_MAX_CONTENDERS]; /* ours, then the peers */
  BenchCheck check;

  const gchar *unit;          /* NULL is microseconds a frame */
  const gchar *baseline;      /* the name of an earlier workload */
  gdouble at_most;            /* the target: so many times the baseline, or else so many units */
  gdouble per_byte_at_most;   /* the same for the time for each byte moved, launch cost aside */
  gdouble over_limit_at_most; /* the same for the time over the limit */
} BenchWorkload;

/* The tables. A new one is declared here and listed in jobs.c. */
extern const BenchWorkload bench_ceilings[];
extern const BenchWorkload bench_transform_workloads[];
extern const BenchWorkload bench_batch_workloads[];
extern const BenchWorkload bench_wall_workloads[];
extern const BenchWorkload bench_draw_workloads[];
extern const BenchWorkload bench_track_workloads[];
extern const BenchWorkload bench_model_workloads[];
extern const BenchWorkload bench_generality_workloads[];
extern const BenchWorkload bench_warp_workloads[];
extern const BenchWorkload bench_picture_workloads[];
extern const BenchWorkload bench_cuda_memory_workloads[];
extern const BenchWorkload bench_cpu_workloads[];
extern const BenchWorkload bench_live_workloads[];
extern const BenchWorkload bench_first_use_workloads[];
extern const BenchWorkload bench_scale_workloads[];

typedef struct
{
  gchar *backend; /* NULL is the library's choice */
  gint device_id;
  gchar *memory_mode; /* NULL is the elements' default */
  gboolean quick;
  gboolean profile; /* quick, but at full size, and with no ceilings */
  gboolean no_checks;
  gchar *frames; /* the memory of the sweeps' frames: cuda, own or host; NULL is cuda */
  gint seed;
  gint timeout; /* seconds for each job */
  gint budget;  /* seconds after which no workload is begun; 0 is none */
} BenchOptions;

typedef struct
{
  const gchar *backend; /* the value of the elements' property */
  gint id;
  const gchar *name;
  guint threads; /* of a CPU device, else 0 */
  GstGpuContext *context;
} BenchDevice;

typedef enum
{
  BENCH_STATUS_PENDING,
  BENCH_STATUS_OK,
  BENCH_STATUS_ABSENT,
  BENCH_STATUS_FAILED,
  BENCH_STATUS_WRONG,
} BenchStatus;

/* One contender on one workload. */
struct _BenchJob
{
  const BenchOptions *options;
  const BenchWorkload *workload;
  const BenchContender *contender;
  guint index;              /* in the list of all jobs */
  const BenchJob *first;    /* the workload's first job */
  const BenchJob *baseline; /* the job that one of ours is compared with, or NULL */
  BenchDevice device;       /* in the worker only */

  /* What the measure function gives. */
  gdouble value, low, high; /* the median run, and the extremes */
  /* These three are NAN where they were not measured. */
  gdouble push_time;     /* microseconds that a frame's push takes while the device is idle */
  gdouble cpu_time;      /* microseconds of all the process's threads for a frame, waits included */
  gdouble device_memory; /* megabytes that the chain takes, its inputs aside */
  gboolean in_cuda_memory; /* the input was */
  guint64 bytes_in;        /* read for each frame */
  guint64 bytes_out;       /* written for each frame */
  GBytes *output;          /* in the worker only; NULL if there is nothing to check */
  guint input_index;
  GstStructure *counts; /* the growth of our elements' stats during the timed runs, or NULL */

  BenchStatus status;
  gdouble took; /* seconds, with the setting up */
  gchar *device_name;
  gchar *remark; /* why it is absent, failed or wrong, or else how closely the output agrees */
};

static inline gboolean
bench_job_is_peer (const BenchJob *job)
{
  return job->contender != job->workload->contenders && !job->contender->ours;
}

static inline const gchar *
bench_job_output_caps (const BenchJob *job)
{
  return job->contender->output ? job->contender->output : job->workload->output;
}

/* device.c */
gboolean bench_device_open (BenchJob *job, GError **error);
gboolean bench_device_has_cuda_memory (const BenchDevice *device);
GstCaps *bench_job_make_caps (const BenchJob *job, GstPadDirection side);
gboolean bench_check_memory (GstBuffer *buffer, const GstCaps *caps, GError **error);
gboolean bench_gauge_device (BenchJob *job, gdouble *bytes, GError **error);
gdouble bench_read_device_gauge (BenchJob *job);

/* noise.c: frames of noise, each with its own content. */
GBytes *bench_noise_new (gsize frame_size);
GBytes *bench_noise_new_for_image (const GstGpuImageInfo *info);
void bench_noise_forget (void);
GBytes *bench_noise_get_frame (GBytes *noise, guint index);
guint bench_noise_count_frames (const BenchJob *job, gsize frame_size);

/* timing.c */

/* Does @frames frames, and returns when the device has finished them. */
typedef gboolean (*BenchLoop) (gpointer data, guint frames, GError **error);

gboolean bench_time (BenchJob *job, BenchLoop loop, gpointer data, GError **error);
gdouble bench_read_clock (clockid_t clock);
gdouble bench_find_median (gdouble *values, guint count);
void bench_job_set_median (BenchJob *job, gdouble *values, guint count);

/* Measure functions. */
gboolean bench_measure_pipeline (BenchJob *job, GError **error);
gboolean bench_measure_start_up (BenchJob *job, GError **error);
gboolean bench_measure_device_memory (BenchJob *job, GError **error);
gboolean bench_measure_host_memory (BenchJob *job, GError **error);
gboolean bench_measure_npp_detector (BenchJob *job, GError **error);
gboolean bench_measure_bytetrack (BenchJob *job, GError **error);
gboolean bench_measure_opencv_labels (BenchJob *job, GError **error);
gboolean bench_measure_pytorch_detector (BenchJob *job, GError **error);
gboolean bench_measure_cvcuda_detector (BenchJob *job, GError **error);
gboolean bench_measure_cvcuda_objects (BenchJob *job, GError **error);
gboolean bench_measure_cvcuda_labels (BenchJob *job, GError **error);
gboolean bench_measure_cvcuda_skeletons (BenchJob *job, GError **error);
gboolean bench_measure_cvcuda_masks (BenchJob *job, GError **error);
