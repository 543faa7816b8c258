/* Discovers each back end's devices once, and chooses among them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "device.h"

#include "base/object.h"

typedef struct
{
  const gchar *name;
  const GstGpuDriver *driver;

  gsize discovered;
  GPtrArray *devices;
  GPtrArray *platforms;
  GError *error;
} Backend;

static Backend backends[] = {
  [GST_GPU_BACKEND_AUTO] = { "auto" },
#if HAVE_CUDA
  [GST_GPU_BACKEND_CUDA] = { "cuda", &gst_gpu_cuda_driver },
#else
  [GST_GPU_BACKEND_CUDA] = { "cuda" },
#endif
#if HAVE_OPENCL
  [GST_GPU_BACKEND_OPENCL] = { "opencl", &gst_gpu_opencl_driver },
#else
  [GST_GPU_BACKEND_OPENCL] = { "opencl" },
#endif
};

GST_GPU_DEFINE_TYPE (GstGpuDevice, gst_gpu_device, G_TYPE_OBJECT)

static void
gst_gpu_device_class_init (GstGpuDeviceClass *klass)
{
}

static void
gst_gpu_device_init (GstGpuDevice *self)
{
}

static void
discover (GstGpuBackend which)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (GstGpuDeviceDescription));
  Backend *backend = &backends[which];

  if (!backend->driver) {
    g_set_error (&backend->error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "this build of gst-gpu was made without it; install %s and build again",
        which == GST_GPU_BACKEND_CUDA ? "the CUDA Toolkit" : "OpenCL's headers and loader");
    return;
  }
  if (!backend->driver->discover (found, &backend->error))
    return;

  gst_gpu_backend_note_started (which);
  backend->devices = g_ptr_array_new ();
  backend->platforms = g_ptr_array_new ();
  for (guint i = 0; i < found->len; i++) {
    GstGpuDevice *device = create_instance ();

    device->backend = which;
    device->id = (gint) i;
    device->driver = backend->driver;
    device->description = g_array_index (found, GstGpuDeviceDescription, i);
    g_ptr_array_add (backend->devices, device);
    gst_gpu_platforms_add_device (backend->platforms, device);
  }
}

const GstGpuDriver *
gst_gpu_backend_get_driver (GstGpuBackend backend)
{
  return backends[backend].driver;
}

gboolean
gst_gpu_backend_read_environment (GstGpuBackend *backend, GError **error)
{
  const gchar *name = g_getenv ("GST_GPU_BACKEND");

  if (!name || !*name)
    return TRUE;
  for (*backend = 0; *backend < G_N_ELEMENTS (backends); (*backend)++) {
    if (g_ascii_strcasecmp (name, backends[*backend].name) == 0)
      return TRUE;
  }
  g_autofree gchar *printable = g_utf8_make_valid (name, -1);
  return gst_gpu_refuse (
      error, "GST_GPU_BACKEND is \"%s\", and must be auto, cuda or opencl", printable);
}

/**
 * gst_gpu_backend_get_name:
 * @backend: a back end
 *
 * Returns: the name that the `backend` property takes, such as "cuda"
 */
const gchar *
gst_gpu_backend_get_name (GstGpuBackend backend)
{
  g_return_val_if_fail (backend < G_N_ELEMENTS (backends), NULL);

  return backends[backend].name;
}

/**
 * gst_gpu_backend_get_devices:
 * @backend: CUDA or OpenCL
 * @error: why the back end is unusable
 *
 * Lists a back end's devices by id: CUDA's in the driver's order, OpenCL's with the GPUs first. The
 * first call loads the driver, after which a forked child can no longer use it.
 *
 * Returns: (transfer none) (element-type GstGpuDevice): at least one device, or %NULL
 */
GPtrArray *
gst_gpu_backend_get_devices (GstGpuBackend backend, GError **error)
{
  g_return_val_if_fail (backend != GST_GPU_BACKEND_AUTO && backend < G_N_ELEMENTS (backends), NULL);

  Backend *self = &backends[backend];
  if (!gst_gpu_backend_check_process (backend, error))
    return NULL;
  if (g_once_init_enter (&self->discovered)) {
    discover (backend);
    g_once_init_leave (&self->discovered, 1);
  }
  if (self->error)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE, "%s: %s", self->name,
        self->error->message);
  return self->devices;
}

/**
 * gst_gpu_backend_get_platforms:
 * @backend: CUDA or OpenCL
 * @error: why the back end is unusable
 *
 * Lists the platforms that have a device, in the order of their first devices.
 *
 * Returns: (transfer none) (element-type GstGpuPlatform): at least one platform, or %NULL
 */
GPtrArray *
gst_gpu_backend_get_platforms (GstGpuBackend backend, GError **error)
{
  return gst_gpu_backend_get_devices (backend, error) ? backends[backend].platforms : NULL;
}

/**
 * gst_gpu_backend_check_usable:
 * @backend: a back end, or %GST_GPU_BACKEND_AUTO for any
 * @error: what is missing, and what to install
 *
 * Returns: whether it has a device on which this build's kernels run
 */
gboolean
gst_gpu_backend_check_usable (GstGpuBackend backend, GError **error)
{
  return gst_gpu_device_find (backend, -1, error) != NULL;
}

/**
 * gst_gpu_device_get_default:
 * @error: each back end's reason, if there is no usable device
 *
 * Gives the device that an element takes if nothing else chooses one: the first usable one of the
 * back end that the variable `GST_GPU_BACKEND` names, else of CUDA, else of OpenCL.
 *
 * Returns: (transfer none): the device, or %NULL
 */
GstGpuDevice *
gst_gpu_device_get_default (GError **error)
{
  GstGpuBackend backend = GST_GPU_BACKEND_AUTO;

  return gst_gpu_backend_read_environment (&backend, error)
      ? gst_gpu_device_find (backend, -1, error)
      : NULL;
}

static GstGpuDevice *
find_in_backend (GstGpuBackend backend, gint id, GError **error)
{
  GPtrArray *devices = gst_gpu_backend_get_devices (backend, error);

  if (!devices)
    return NULL;
  if (id >= (gint) devices->len) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "%s: there is no device-id %d; the last is %u", backends[backend].name, id,
        devices->len - 1);
    return NULL;
  }

  for (guint i = 0; id < 0 && i < devices->len; i++) {
    if (gst_gpu_device_check_compatible (devices->pdata[i], NULL))
      return devices->pdata[i];
  }
  GstGpuDevice *device = devices->pdata[MAX (id, 0)];
  return gst_gpu_device_check_compatible (device, error) ? device : NULL;
}

/**
 * gst_gpu_device_find:
 * @backend: a back end, or %GST_GPU_BACKEND_AUTO for the first that has a usable device
 * @id: an index within that back end, or -1 for its first usable device
 * @error: each back end's reason, if there is no such device
 *
 * Returns: (transfer none): the device, or %NULL
 */
GstGpuDevice *
gst_gpu_device_find (GstGpuBackend backend, gint id, GError **error)
{
  g_return_val_if_fail (backend < G_N_ELEMENTS (backends), NULL);

  if (backend != GST_GPU_BACKEND_AUTO)
    return find_in_backend (backend, id, error);

  g_autoptr (GString) reasons = g_string_new (NULL);
  for (backend = GST_GPU_BACKEND_CUDA; backend < G_N_ELEMENTS (backends); backend++) {
    g_autoptr (GError) reason = NULL;
    GstGpuDevice *device = find_in_backend (backend, id, &reason);

    if (device)
      return device;
    g_string_append_printf (
        reasons, "%s%s", reasons->len ? "; " : "", reason ? reason->message : "");
    /* A fork, or an id that a working back end lacks, is a mistake and no reason to try the next.
     */
    if (gst_gpu_backend_is_inherited (backend) || find_in_backend (backend, -1, NULL))
      break;
  }
  g_set_error_literal (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE, reasons->str);
  return NULL;
}

/**
 * gst_gpu_device_get_backend:
 * @device: a device
 *
 * Returns: the back end that found it
 */
GstGpuBackend
gst_gpu_device_get_backend (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), GST_GPU_BACKEND_AUTO);

  return device->backend;
}

/**
 * gst_gpu_device_get_id:
 * @device: a device
 *
 * Returns: its index within its back end, as the `device-id` property takes it
 */
gint
gst_gpu_device_get_id (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), -1);

  return device->id;
}

/**
 * gst_gpu_device_get_name:
 * @device: a device
 *
 * Returns: the driver's name for it
 */
const gchar *
gst_gpu_device_get_name (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), NULL);

  return device->description.name;
}

/**
 * gst_gpu_device_get_kind:
 * @device: a device
 *
 * Returns: what sort of device it is
 */
GstGpuDeviceKind
gst_gpu_device_get_kind (GstGpuDevice *device)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), GST_GPU_DEVICE_KIND_CPU);

  return device->description.kind;
}

/**
 * gst_gpu_device_check_compatible:
 * @device: a device
 * @error: why not
 *
 * Returns: whether this build's kernels run on the device
 */
gboolean
gst_gpu_device_check_compatible (GstGpuDevice *device, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_DEVICE (device), FALSE);

  if (!device->description.problem)
    return TRUE;
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE, "%s: %s is unusable: %s",
      backends[device->backend].name, device->description.name, device->description.problem);
  return FALSE;
}
