/* The function table behind which a back end lives. Callers have checked the arguments.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "base/error.h"

#include <gst/gpu/gpu-device.h>

/* The most arguments that a kernel takes. */
#define GST_GPU_MAX_KERNEL_ARGS 64

typedef struct
{
  /* A CUdevice or a cl_device_id. */
  gpointer handle;
  gchar *name;
  GstGpuDeviceKind kind;
  /* Why our kernels cannot run on the device, or NULL. */
  gchar *problem;

  gchar *vendor;
  guint64 total_memory;
  guint compute_units;
  /* The most items in a group of one row or column, and the most bytes that it shares. */
  guint largest_group;
  guint64 largest_shared;
  guint64 largest_allocation;
  /* GST_GPU_FEATURE_BIT of each feature. */
  guint features;
  GstGpuSvmFlags svm;
  /* NULL where the back end has none. */
  GStrv extensions;
  /* Domain and bus, by which both back ends' views of an NVIDIA GPU are matched; else -1. */
  gint64 pci_address;
  /* Whether the driver keeps a core busy while it waits for the device. */
  gboolean spins;
  /* Whether the CPU has no cache for page-locked memory, mapped or not. */
  gboolean uncached_pinning;
  /* Whether the driver copies host memory that it did not allocate, though the two share memory. */
  gboolean copies_host_memory;
  /* Whether its compiler copes with only the general kernel of a transform. */
  gboolean plain_kernels;
  /* Whether its kernels have gpu_vote(). */
  gboolean votes;
  /* Whether a replay is quicker than a launch. */
  gboolean replays;

  /* Equal for the devices of one platform. */
  gpointer platform;
  gchar *platform_name;
  gchar *platform_vendor;
  gchar *platform_version;
} GstGpuDeviceDescription;

#define GST_GPU_FEATURE_BIT(name, present) ((present) ? 1U << GST_GPU_FEATURE_##name : 0)
#define GST_GPU_PCI_ADDRESS(domain, bus) (((gint64) (domain) << 8) | (gint64) (bus))

typedef enum
{
  GST_GPU_BLOCK_DEVICE,
  /* Page-locked host memory, for copies only. */
  GST_GPU_BLOCK_PINNED,
  /* Host memory that kernels address too. */
  GST_GPU_BLOCK_MAPPED,
  /* Page-locked, for uploads only. */
  GST_GPU_BLOCK_WRITE_COMBINED,
  /* Mapped, at the host address that the caller fills in. */
  GST_GPU_BLOCK_REGISTERED,
  /* The application's device memory, from block_adopt. */
  GST_GPU_BLOCK_FOREIGN,
  /* Device memory that block_lend gives the host in place. */
  GST_GPU_BLOCK_LENDABLE,
} GstGpuBlockKind;

/* One allocation. The caller fills in the kind and the size. */
typedef struct
{
  GstGpuBlockKind kind;
  gsize size;
  /* A CUdeviceptr or a cl_mem. */
  gpointer handle;
  guint8 *host;
} GstGpuBlock;

/* One side of a copy: rows in a block on the device or, with no block, in host memory. */
typedef struct
{
  const GstGpuBlock *block;
  guint8 *host;
  gsize offset;
  gsize stride;
} GstGpuRows;

/* A program in the form that each back end loads. */
typedef struct
{
  const gchar *name;
  const gchar *opencl_source;
  /* A fatbin, or PTX text. */
  const guint8 *cuda_image;

  /* Only an application's program has these. A zero follows the `cuda_size` bytes. */
  const gchar *options;
  gsize cuda_size;

  /* What a build from source defines GPU_VARIANT as, or 0. */
  guint variant;
  /* Whether it defines GPU_SPLIT. Launches are described as without. */
  gboolean split;
} GstGpuProgramSource;

/* A kernel's argument, by address. For device memory, pass the address of a block's handle. */
typedef struct
{
  gconstpointer value;
  gsize size;
} GstGpuArg;

#define GST_GPU_ARG(variable) ((GstGpuArg){ &(variable), sizeof (variable) })

typedef struct
{
  guint groups[3];
  guint group_size[3];
  const GstGpuArg *args;
  guint n_args;
  /* CUDA's dynamic shared memory. OpenCL takes it as an argument with no value. */
  guint shared_size;
} GstGpuLaunch;

typedef struct
{
  guint largest_group;
  /* Whether the device has room for the group and the shared memory that the source states. */
  gboolean fits;
} GstGpuKernelLimits;

/* What kernels' widest loads need of a block's address. */
#define GST_GPU_BLOCK_ALIGNMENT 16

/* Taking the application's handles. Each call checks that the handle belongs to the context. */
typedef struct
{
  /* Whether an adopted stream or event is referenced, and so freed like one of our own. */
  gboolean counts_references;

  /* Sets `*device`, if it is NULL, to the native context's. */
  gboolean (*context_find_device) (gpointer native, gpointer *device, GError **error);
  gboolean (*stream_adopt) (gpointer context, gpointer stream, GError **error);
  gboolean (*event_adopt) (gpointer context, gpointer event, GError **error);
  /* May lower the handle to align it, and then adds as much to the size. */
  gboolean (*block_adopt) (gpointer context, GstGpuBlock *block, GError **error);
  /* Copies all of a 2D image object to or from rows in a block. NULL where there are none. */
  gboolean (*copy_texture) (gpointer context, gpointer stream, gpointer texture,
      gboolean to_texture, const GstGpuRows *place, gsize row_size, gsize rows, GError **error);
} GstGpuInteropDriver;

/* A timer has two marks, 0 and 1, each of which may be set again and again. */
typedef struct
{
  gboolean (*create) (gpointer context, gpointer *timer, GError **error);
  void (*destroy) (gpointer context, gpointer timer);
  gboolean (*mark) (gpointer context, gpointer stream, gpointer timer, guint which, GError **error);
  /* Waits for both marks. */
  gboolean (*read) (gpointer context, gpointer timer, guint64 *nanoseconds, GError **error);
} GstGpuTimerDriver;

/* A replay launches one kernel, each time with any groups and arguments, and after its own last
 * launch. It is for one thread at a time. */
typedef struct
{
  gpointer (*create) (
      gpointer context, gpointer kernel, const GstGpuLaunch *launch, GError **error);
  void (*destroy) (gpointer context, gpointer replay);
  gboolean (*launch) (gpointer context, gpointer stream, gpointer replay,
      const GstGpuLaunch *launch, GError **error);
} GstGpuReplayDriver;

/* `context` is what context_open returned. Every function may be called from any thread. */
typedef struct
{
  /* Whether host and device see each other's writes to a mapped block with no call between. If not,
   * a copy between the block and its own host address makes them visible. */
  gboolean coherent_mapping;
  /* Whether a block's handle is its address, so that blocks with different handles may overlap. */
  gboolean handles_are_addresses;
  /* Whether NULL is a stream, on which the application may have work. */
  gboolean has_default_stream;
  /* Whether recording an event costs the host nearly as much as a launch. */
  gboolean costly_events;
  /* Whether loading a built-in program compiles it. */
  gboolean builds_source;
  /* An upload of up to so many bytes is quicker from pageable memory than from page-locked, since
   * it travels with its command. */
  gsize largest_inline_copy;

  const GstGpuInteropDriver *interop;
  const GstGpuTimerDriver *timer;
  /* Only for a device that `replays`. */
  const GstGpuReplayDriver *replay;

  /* Turns a failed call's result into an error, and returns whether the call succeeded. */
  gboolean (*check) (gint result, const gchar *call, GError **error);
  /* NULL for a result that has no name. */
  const gchar *(*get_error_name) (gint result);

  /* Appends a GstGpuDeviceDescription for each device, best first; finding none is an error. */
  gboolean (*discover) (GArray *descriptions, GError **error);
  /* Adds the back end's own fields. */
  void (*describe) (const GstGpuDeviceDescription *device, GstStructure *properties);
  gboolean (*get_free_memory) (
      const GstGpuDeviceDescription *device, guint64 *bytes, GError **error);

  /* Opens the device's default context, or adopts `native`. */
  gpointer (*context_open) (gpointer device, gpointer native, GError **error);
  void (*context_close) (gpointer context);
  gpointer (*context_get_native) (gpointer context);
  /* Waits for the streams that the library does not know too. NULL where the driver cannot. */
  gboolean (*context_wait) (gpointer context, GError **error);

  gboolean (*stream_new) (gpointer context, gpointer *stream, GError **error);
  void (*stream_free) (gpointer context, gpointer stream);
  gboolean (*stream_wait) (gpointer context, gpointer stream, GError **error);
  gboolean (*stream_wait_event) (gpointer context, gpointer stream, gpointer event, GError **error);
  /* NULL where the driver has no such call. */
  gboolean (*stream_query) (gpointer context, gpointer stream, gboolean *done, GError **error);

  gpointer (*event_record) (gpointer context, gpointer stream, GError **error);
  void (*event_free) (gpointer context, gpointer event);
  gboolean (*event_wait) (gpointer context, gpointer event, GError **error);
  gboolean (*event_query) (gpointer context, gpointer event, gboolean *done, GError **error);

  gboolean (*block_alloc) (gpointer context, GstGpuBlock *block, GError **error);
  void (*block_free) (gpointer context, GstGpuBlock *block);
  gboolean (*block_clear) (
      gpointer context, gpointer stream, const GstGpuBlock *block, GError **error);
  /* Queues taking a lendable block back from the host, and then, unless `access` is 0, lending it
   * at a new `host`. Kernels may read it while the host may only read it. */
  gboolean (*block_lend) (
      gpointer context, gpointer stream, GstGpuBlock *block, GstMapFlags access, GError **error);
  /* At least one side is on the device. Host memory must stay valid until the copy is done. */
  gboolean (*copy) (gpointer context, gpointer stream, const GstGpuRows *to, const GstGpuRows *from,
      gsize row_size, gsize rows, GError **error);

  gpointer (*program_load) (gpointer context, const GstGpuProgramSource *source, GError **error);
  void (*program_free) (gpointer context, gpointer program);
  gpointer (*kernel_new) (gpointer context, gpointer program, const gchar *name, GError **error);
  void (*kernel_free) (gpointer context, gpointer kernel);
  /* NULL where every device has room for every kernel of ours. */
  GstGpuKernelLimits (*kernel_get_limits) (gpointer kernel);
  gboolean (*kernel_launch) (gpointer context, gpointer stream, gpointer kernel,
      const GstGpuLaunch *launch, GError **error);
  /* Compares arguments with the parameters, as far as the driver tells those. `blocks` has a bit
   * for each argument that is a block's handle. */
  gboolean (*kernel_check) (gpointer context, gpointer kernel, const GstGpuLaunch *launch,
      guint64 blocks, GError **error);
} GstGpuDriver;

extern const GstGpuDriver gst_gpu_cuda_driver;
extern const GstGpuDriver gst_gpu_opencl_driver;
