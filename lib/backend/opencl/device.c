/* Finds and describes the devices of every OpenCL platform.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"

#include "kernels/limits.h"
#include "pocl.h"

#include <string.h>

/* Queries of later versions and of extensions, which the headers for 1.2 may lack. */
#define DEVICE_SVM_CAPABILITIES 0x1053
#define DEVICE_MAX_NUM_SUB_GROUPS 0x105c
#define DEVICE_COMPUTE_CAPABILITY_MAJOR_NV 0x4000
#define DEVICE_COMPUTE_CAPABILITY_MINOR_NV 0x4001
#define DEVICE_PCI_BUS_ID_NV 0x4008
#define DEVICE_PCI_DOMAIN_ID_NV 0x400a
#define DEVICE_GLOBAL_FREE_MEMORY_AMD 0x4039

gchar *
gst_gpu_opencl_get_string (cl_device_id device, cl_device_info what)
{
  size_t size = 0;

  clGetDeviceInfo (device, what, 0, NULL, &size);
  g_autofree gchar *text = g_malloc0 (size + 1);
  clGetDeviceInfo (device, what, size, text, NULL);
  return g_utf8_make_valid (g_strstrip (text), -1);
}

/* Reads an integer of any width; the host is little-endian, as the formats are. */
guint64
gst_gpu_opencl_get_number (cl_device_id device, cl_device_info what)
{
  guint64 value = 0;

  clGetDeviceInfo (device, what, sizeof value, &value, NULL);
  return value;
}

gsize
gst_gpu_opencl_get_group_side (cl_device_id device, guint axis)
{
  gsize count =
      MAX (gst_gpu_opencl_get_number (device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), axis + 1);
  g_autofree size_t *sizes = g_new0 (size_t, count);

  clGetDeviceInfo (device, CL_DEVICE_MAX_WORK_ITEM_SIZES, count * sizeof *sizes, sizes, NULL);
  return sizes[axis];
}

guint
gst_gpu_opencl_get_largest_group (cl_device_id device)
{
  gsize width = gst_gpu_opencl_get_group_side (device, 0);
  gsize height = gst_gpu_opencl_get_group_side (device, 1);
  guint64 items = gst_gpu_opencl_get_number (device, CL_DEVICE_MAX_WORK_GROUP_SIZE);

  return (guint) MIN (items, MIN (width, height));
}

static GstGpuDeviceKind
get_kind (cl_device_id device)
{
  guint64 type = gst_gpu_opencl_get_number (device, CL_DEVICE_TYPE);

  if (type & CL_DEVICE_TYPE_GPU)
    return gst_gpu_opencl_get_number (device, CL_DEVICE_HOST_UNIFIED_MEMORY)
        ? GST_GPU_DEVICE_KIND_INTEGRATED_GPU
        : GST_GPU_DEVICE_KIND_DISCRETE_GPU;
  return type & CL_DEVICE_TYPE_CPU ? GST_GPU_DEVICE_KIND_CPU : GST_GPU_DEVICE_KIND_ACCELERATOR;
}

static gboolean
has_extension (const GstGpuDeviceDescription *device, const gchar *name)
{
  return g_strv_contains ((const gchar *const *) device->extensions, name);
}

static gchar *
find_problem (const GstGpuDeviceDescription *description)
{
  cl_device_id device = description->handle;
  g_autofree gchar *version = gst_gpu_opencl_get_string (device, CL_DEVICE_VERSION);
  g_autofree gchar *profile = gst_gpu_opencl_get_string (device, CL_DEVICE_PROFILE);

  if (g_str_has_prefix (version, "OpenCL 1.0") || g_str_has_prefix (version, "OpenCL 1.1"))
    return g_strdup_printf ("it supports only %s, and 1.2 is needed", version);
  if (!gst_gpu_opencl_get_number (device, CL_DEVICE_AVAILABLE))
    return g_strdup ("its driver reports it as unavailable");
  if (!gst_gpu_opencl_get_number (device, CL_DEVICE_COMPILER_AVAILABLE))
    return g_strdup ("its driver has no compiler");
  if (!gst_gpu_opencl_get_number (device, CL_DEVICE_ENDIAN_LITTLE))
    return g_strdup ("it is big-endian");
  if (g_str_equal (profile, "EMBEDDED_PROFILE") && !has_extension (description, "cles_khr_int64"))
    return g_strdup ("it has no 64-bit integers");
  if (gst_gpu_opencl_get_largest_group (device) < GPU_SMALL_GROUP_SIZE)
    return g_strdup_printf ("it cannot run work-groups of %d items", GPU_SMALL_GROUP_SIZE);
  return NULL;
}

gchar *
gst_gpu_opencl_get_platform_string (cl_platform_id platform, cl_platform_info what)
{
  size_t size = 0;

  clGetPlatformInfo (platform, what, 0, NULL, &size);
  g_autofree gchar *text = g_malloc0 (size + 1);
  clGetPlatformInfo (platform, what, size, text, NULL);
  return g_utf8_make_valid (g_strstrip (text), -1);
}

static GStrv
get_extensions (cl_device_id device)
{
  g_autofree gchar *text = gst_gpu_opencl_get_string (device, CL_DEVICE_EXTENSIONS);

  return g_regex_split_simple ("\\s+", text, 0, 0);
}

static guint
get_features (const GstGpuDeviceDescription *device)
{
  gboolean subgroups = has_extension (device, "cl_khr_subgroups") ||
      has_extension (device, "cl_intel_subgroups") ||
      gst_gpu_opencl_get_number (device->handle, DEVICE_MAX_NUM_SUB_GROUPS);

  return GST_GPU_FEATURE_BIT (FLOAT16, has_extension (device, "cl_khr_fp16")) |
      GST_GPU_FEATURE_BIT (
          FLOAT64, gst_gpu_opencl_get_number (device->handle, CL_DEVICE_DOUBLE_FP_CONFIG)) |
      GST_GPU_FEATURE_BIT (ATOMICS, has_extension (device, "cl_khr_global_int32_base_atomics")) |
      GST_GPU_FEATURE_BIT (ATOMICS64, has_extension (device, "cl_khr_int64_base_atomics")) |
      GST_GPU_FEATURE_BIT (SUBGROUPS, subgroups) |
      GST_GPU_FEATURE_BIT (
          TEXTURES, gst_gpu_opencl_get_number (device->handle, CL_DEVICE_IMAGE_SUPPORT)) |
      GST_GPU_FEATURE_BIT (
          MAPPED_MEMORY, gst_gpu_opencl_get_number (device->handle, CL_DEVICE_HOST_UNIFIED_MEMORY));
}

static gint64
get_pci_address (const GstGpuDeviceDescription *device)
{
  if (!has_extension (device, "cl_nv_device_attribute_query"))
    return -1;
  return GST_GPU_PCI_ADDRESS (gst_gpu_opencl_get_number (device->handle, DEVICE_PCI_DOMAIN_ID_NV),
      gst_gpu_opencl_get_number (device->handle, DEVICE_PCI_BUS_ID_NV));
}

static gboolean
get_host_free_memory (guint64 *bytes)
{
  static const gchar label[] = "MemAvailable:";
  g_autofree gchar *text = NULL;
  const gchar *line =
      g_file_get_contents ("/proc/meminfo", &text, NULL, NULL) ? strstr (text, label) : NULL;

  if (line)
    *bytes = g_ascii_strtoull (line + strlen (label), NULL, 10) * 1024;
  return line != NULL;
}

gboolean
gst_gpu_opencl_get_free_memory (
    const GstGpuDeviceDescription *device, guint64 *bytes, GError **error)
{
  size_t kibibytes[4];

  if (has_extension (device, "cl_amd_device_attribute_query") &&
      clGetDeviceInfo (device->handle, DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof kibibytes, kibibytes,
          NULL) == CL_SUCCESS) {
    *bytes = (guint64) kibibytes[0] * 1024;
    return TRUE;
  }
  if (gst_gpu_opencl_get_number (device->handle, CL_DEVICE_HOST_UNIFIED_MEMORY) &&
      get_host_free_memory (bytes))
    return TRUE;
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
      "the driver does not tell how much memory is free");
  return FALSE;
}

static void
add_devices (GArray *descriptions, cl_platform_id platform)
{
  cl_uint count = 0;

  /* One broken platform must not hide the others. */
  if (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS)
    return;
  g_autofree cl_device_id *devices = g_new0 (cl_device_id, count);
  if (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, count, devices, NULL) != CL_SUCCESS)
    return;

  for (cl_uint i = 0; i < count; i++) {
    GstGpuDeviceDescription description = {
      .handle = devices[i],
      .name = gst_gpu_opencl_get_string (devices[i], CL_DEVICE_NAME),
      .kind = get_kind (devices[i]),
      .vendor = gst_gpu_opencl_get_string (devices[i], CL_DEVICE_VENDOR),
      .total_memory = gst_gpu_opencl_get_number (devices[i], CL_DEVICE_GLOBAL_MEM_SIZE),
      .compute_units = gst_gpu_opencl_get_number (devices[i], CL_DEVICE_MAX_COMPUTE_UNITS),
      .largest_group = gst_gpu_opencl_get_largest_group (devices[i]),
      .largest_shared = gst_gpu_opencl_get_number (devices[i], CL_DEVICE_LOCAL_MEM_SIZE),
      .largest_allocation = gst_gpu_opencl_get_number (devices[i], CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .svm = gst_gpu_opencl_get_number (devices[i], DEVICE_SVM_CAPABILITIES),
      .extensions = get_extensions (devices[i]),
      .platform = platform,
      .platform_name = gst_gpu_opencl_get_platform_string (platform, CL_PLATFORM_NAME),
      .platform_vendor = gst_gpu_opencl_get_platform_string (platform, CL_PLATFORM_VENDOR),
      .platform_version = gst_gpu_opencl_get_platform_string (platform, CL_PLATFORM_VERSION),
    };
    description.problem = find_problem (&description);
    description.features = get_features (&description);
    description.pci_address = get_pci_address (&description);
    description.spins = description.pci_address >= 0;
    /* Mesa aborts on the staged kernel's SPIR-V, and takes minutes to compile the serial one. */
    description.plain_kernels = g_strcmp0 (description.platform_name, "rusticl") == 0;
    /* Arm's guide: only CL_MEM_ALLOC_HOST_PTR is never copied. */
    description.copies_host_memory = g_str_has_prefix (description.name, "Mali");
    description.votes = gst_gpu_opencl_get_nvidia_architecture (description.handle) >= 70;
    g_array_append_val (descriptions, description);
  }
}

static gint
compare_kinds (gconstpointer a, gconstpointer b)
{
  return (gint) ((const GstGpuDeviceDescription *) a)->kind -
      (gint) ((const GstGpuDeviceDescription *) b)->kind;
}

gboolean
gst_gpu_opencl_discover (GArray *descriptions, GError **error)
{
  cl_uint count = 0;

  if (clGetPlatformIDs (0, NULL, &count) != CL_SUCCESS || count == 0) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        "no OpenCL platform is installed; install your GPU's OpenCL driver, or PoCL "
        "(pocl-opencl-icd) to run on the CPU");
    return FALSE;
  }

  g_autofree cl_platform_id *platforms = g_new0 (cl_platform_id, count);
  if (!OPENCL_CALL (error, clGetPlatformIDs, count, platforms, NULL))
    return FALSE;
  for (cl_uint i = 0; i < count; i++)
    add_devices (descriptions, platforms[i]);

  if (descriptions->len == 0) {
    g_autofree gchar *problem = NULL;

    for (cl_uint i = 0; !problem && i < count; i++)
      problem = gst_gpu_opencl_find_cache_problem (platforms[i]);
    g_set_error_literal (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
        problem ? problem
                : "no OpenCL platform has a device; install your GPU's OpenCL driver, or PoCL "
                  "(pocl-opencl-icd) to run on the CPU");
    return FALSE;
  }
  g_array_sort (descriptions, compare_kinds);
  return TRUE;
}

guint
gst_gpu_opencl_get_nvidia_architecture (cl_device_id device)
{
  g_autofree gchar *extensions = gst_gpu_opencl_get_string (device, CL_DEVICE_EXTENSIONS);

  /* PoCL has the attributes of NVIDIA's GPUs too, and another compiler. */
  if (!strstr (extensions, "cl_nv_compiler_options"))
    return 0;
  return (guint) (10 * gst_gpu_opencl_get_number (device, DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
      gst_gpu_opencl_get_number (device, DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}
