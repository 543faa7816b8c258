/* Discovery, against clinfo and against the tests' own calls of the CUDA driver.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

/* Each key with the numbers of its CUdevice_attribute values. */
static const char *const cuda_attributes[] = { "max-threads-per-block 1", "max-threads-dim 2 3 4",
  "max-grid-size 5 6 7", "shared-mem-per-block 8", "total-const-mem 9", "warp-size 10",
  "mem-pitch 11", "regs-per-block 12", "clock-rate 13", "texture-alignment 14",
  "multi-processor-count 16", "compute-units 16", "kernel-exec-timeout-enabled 17", "integrated 18",
  "can-map-host-memory 19", "max-texture-1d 21", "max-texture-2d 22 23", "max-texture-3d 24 25 26",
  "max-texture-2d-layered 27 28 29", "surface-alignment 30", "concurrent-kernels 31",
  "ecc-enabled 32", "pci-bus-id 33", "pci-device-id 34", "tcc-driver 35", "memory-clock-rate 36",
  "memory-bus-width 37", "l2-cache-size 38", "max-threads-per-multi-processor 39",
  "async-engine-count 40", "unified-addressing 41", "max-texture-1d-layered 42 43",
  "max-texture-2d-gather 45 46", "pci-domain-id 50", "texture-pitch-alignment 51",
  "max-texture-cubemap 52", "max-texture-cubemap-layered 53 54", "max-surface-1d 55",
  "max-surface-2d 56 57", "max-surface-3d 58 59 60", "max-surface-1d-layered 61 62",
  "max-surface-2d-layered 63 64 65", "max-surface-cubemap 66", "max-surface-cubemap-layered 67 68",
  "max-texture-1d-linear 69", "max-texture-2d-linear 70 71 72", "max-texture-2d-mipmap 73 74",
  "major-version 75", "minor-version 76", "max-texture-1d-mipmap 77" };

static const char opencl_keys[] =
    "address-bits available compiler-available device-version-major device-version-minor "
    "double-fp-config driver-version endian-little error-correction-support "
    "execution-capabilities extensions global-mem-cache-line-size global-mem-cache-size "
    "global-mem-cache-type global-mem-size half-fp-config host-unified-memory "
    "image-2d-max-height image-2d-max-width image-3d-max-depth image-3d-max-height "
    "image-3d-max-width image-base-address-alignment image-from-buffer-support "
    "image-max-array-size image-max-buffer-size image-pitch-alignment image-support "
    "intel-subgroups-support linker-available local-mem-size local-mem-type max-clock-frequency "
    "max-compute-units max-constant-args max-constant-buffer-size max-mem-alloc-size "
    "max-parameter-size max-read-image-args max-samplers max-work-group-size max-work-item-dims "
    "max-work-item-sizes max-write-image-args mem-base-addr-align native-vector-width-char "
    "native-vector-width-double native-vector-width-float native-vector-width-half "
    "native-vector-width-int native-vector-width-long native-vector-width-short "
    "opencl-c-version opencl-version platform-name platform-vendor platform-version "
    "preferred-vector-width-char preferred-vector-width-double preferred-vector-width-float "
    "preferred-vector-width-half preferred-vector-width-int preferred-vector-width-long "
    "preferred-vector-width-short printf-buffer-size profiling-timer-resolution "
    "single-fp-config svm-capabilities vendor-id vendor-name version ";

/* The keys that are not clinfo's name less its prefix. */
static const char *const clinfo_names[][2] = {
  { "compute-units", "MAX_COMPUTE_UNITS" },
  { "total-memory", "GLOBAL_MEM_SIZE" },
  { "can-map-host-memory", "HOST_UNIFIED_MEMORY" },
  { "global-mem-cache-line-size", "GLOBAL_MEM_CACHELINE_SIZE" },
  { "image-2d-max-width", "IMAGE2D_MAX_WIDTH" },
  { "image-2d-max-height", "IMAGE2D_MAX_HEIGHT" },
  { "image-3d-max-width", "IMAGE3D_MAX_WIDTH" },
  { "image-3d-max-height", "IMAGE3D_MAX_HEIGHT" },
  { "image-3d-max-depth", "IMAGE3D_MAX_DEPTH" },
  { "max-work-item-dims", "MAX_WORK_ITEM_DIMENSIONS" },
  { "opencl-version", "VERSION" },
  { "vendor-name", "VENDOR" },
};

/* Words separated by spaces, with booleans as 0 and 1. */
static char *
value_to_text (const GValue *value)
{
  if (G_VALUE_HOLDS_STRING (value))
    return g_value_dup_string (value);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    return g_strdup_printf ("%d", g_value_get_boolean (value));
  if (!GST_VALUE_HOLDS_ARRAY (value))
    return gst_value_serialize (value);

  g_auto (GStrv) words = g_new0 (char *, gst_value_array_get_size (value) + 1);
  for (guint i = 0; i < gst_value_array_get_size (value); i++)
    words[i] = value_to_text (gst_value_array_get_value (value, i));
  return g_strjoinv (" ", words);
}

static char *
take_field (GstStructure *properties, const char *key)
{
  test_assert (gst_structure_has_field (properties, key), "%s is missing", key);

  char *text = value_to_text (gst_structure_get_value (properties, key));
  gst_structure_remove_field (properties, key);
  return text;
}

G_GNUC_PRINTF (3, 4)
static void
check_field (GstStructure *properties, const char *key, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *expected = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_autofree char *actual = take_field (properties, key);
  test_assert (g_str_equal (actual, expected), "%s is \"%s\", not \"%s\"", key, actual, expected);
}

static GstStructure *
get_properties (GstGpuDevice *device)
{
  GstStructure *properties = gst_gpu_device_get_properties (device);

  check_field (properties, "backend", "%s", test_config ()->backend);
  check_field (properties, "device-id", "%d", gst_gpu_device_get_id (device));
  return properties;
}

static int
get_cuda_attribute (int device, int attribute)
{
  int value;

  TEST_CUDA (cuDeviceGetAttribute, (int *, int, int), &value, attribute, device);
  return value;
}

static void
check_cuda (GstGpuDevice *device, GstStructure *properties)
{
  static const char *const modes[] = { "default", "exclusive", "prohibited", "exclusive-process" };
  char name[256];
  gsize total;
  guint64 available;
  int handle;

  TEST_CUDA (cuDeviceGet, (int *, int), &handle, gst_gpu_device_get_id (device));
  TEST_CUDA (cuDeviceGetName, (char *, int, int), name, sizeof name, handle);
  TEST_CUDA (cuDeviceTotalMem_v2, (gsize *, int), &total, handle);
  for (gsize i = 0; i < G_N_ELEMENTS (cuda_attributes); i++) {
    g_auto (GStrv) words = g_strsplit (cuda_attributes[i], " ", -1);
    g_autoptr (GString) expected = g_string_new (NULL);

    test_context ("%s", cuda_attributes[i]);
    for (char **word = words + 1; *word; word++)
      g_string_append_printf (
          expected, " %d", get_cuda_attribute (handle, (int) g_ascii_strtoll (*word, NULL, 10)));
    check_field (properties, words[0], "%s", expected->str + 1);
  }

  g_assert_true (gst_structure_get_uint64 (properties, "free-memory", &available));
  g_assert_true (available > 0 && available < total);
  gst_structure_remove_field (properties, "free-memory");
  check_field (properties, "name", "%s", name);
  check_field (properties, "vendor", "NVIDIA Corporation");
  check_field (
      properties, "type", "%s-gpu", get_cuda_attribute (handle, 18) ? "integrated" : "discrete");
  check_field (properties, "total-memory", "%" G_GSIZE_FORMAT, total);
  check_field (properties, "total-global-mem", "%" G_GSIZE_FORMAT, total);
  check_field (properties, "compute-mode", "%s", modes[get_cuda_attribute (handle, 20)]);
  check_field (properties, "is-compatible", "1");
  g_assert_cmpint (gst_gpu_device_get_vendor (device), ==, GST_GPU_VENDOR_NVIDIA);
  g_assert_true (gst_gpu_device_has_feature (device, GST_GPU_FEATURE_FLOAT64));
  g_assert_false (gst_gpu_device_has_extension (device, "cl_khr_fp64"));
  g_assert_cmpint (gst_gpu_device_get_svm (device) & GST_GPU_SVM_COARSE_GRAIN_BUFFER, ==,
      get_cuda_attribute (handle, 83));
}

static char *
replace (const char *text, const char *pattern, const char *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);

  return g_regex_replace (regex, text, -1, 0, replacement, 0, NULL);
}

/* The first group of the first line that matches, or NULL. */
static char *
find_line (const char *text, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

/* What clinfo says after a tag such as POCL/0, in our spelling; NULL if it says nothing. */
static char *
ask_clinfo (const char *report, const char *tag, const char *key)
{
  g_autofree char *name = g_strdelimit (g_ascii_strup (key, -1), "-", '_');
  const char *query = name;

  for (gsize i = 0; i < G_N_ELEMENTS (clinfo_names); i++) {
    if (g_str_equal (key, clinfo_names[i][0]))
      query = clinfo_names[i][1];
  }

  g_autofree char *pattern =
      g_strdup_printf ("^\\[\\Q%s\\E\\] +CL_(?:DEVICE_)?%s(?: +|$)(.*)$", tag, query);
  g_autofree char *text = find_line (report, pattern);
  if (!text)
    return NULL;
  g_strstrip (text);
  if (g_str_equal (text, "CL_TRUE") || g_str_equal (text, "CL_FALSE"))
    return g_strdup (g_str_equal (text, "CL_TRUE") ? "1" : "0");
  if (g_str_has_prefix (text, "0x"))
    return g_strdup_printf ("%" G_GUINT64_FORMAT, g_ascii_strtoull (text, NULL, 16));
  if (!g_str_has_prefix (text, "CL_"))
    return g_str_equal (key, "extensions") ? replace (text, " +", " ") : g_steal_pointer (&text);

  g_autofree char *names = replace (text, "(\\| )?CL_(FP_|EXEC_|DEVICE_SVM_|DEVICE_TYPE_)?", "");
  return g_strdelimit (g_ascii_strdown (names, -1), "_", '-');
}

static gboolean
has_word (const char *text, const char *word)
{
  g_auto (GStrv) words = g_strsplit (text ? text : "", " ", -1);

  return g_strv_contains ((const char *const *) words, word);
}

/* The fields that follow from others. */
static void
check_derived (GstGpuDevice *device, GstStructure *properties, const char *report, const char *tag)
{
  g_autofree char *extensions = ask_clinfo (report, tag, "extensions");
  g_autofree char *version = ask_clinfo (report, tag, "version");
  g_autofree char *type = ask_clinfo (report, tag, "type");
  g_autofree char *unified = ask_clinfo (report, tag, "host-unified-memory");
  g_autofree char *pitch = ask_clinfo (report, tag, "image-pitch-alignment");
  g_autofree char *svm = ask_clinfo (report, tag, "svm-capabilities");
  gboolean gpu = has_word (type, "gpu"), integrated = gpu && has_word (unified, "1");

  check_field (properties, "device-version-major", "%c", version[strlen ("OpenCL ")]);
  check_field (properties, "device-version-minor", "%c", version[strlen ("OpenCL 1.")]);
  check_field (properties, "integrated", "%d", integrated);
  check_field (properties, "type", "%s",
      integrated                   ? "integrated-gpu"
          : gpu                    ? "discrete-gpu"
          : has_word (type, "cpu") ? "cpu"
                                   : "accelerator");
  check_field (
      properties, "intel-subgroups-support", "%d", has_word (extensions, "cl_intel_subgroups"));
  check_field (properties, "image-from-buffer-support", "%d",
      has_word (extensions, "cl_khr_image2d_from_buffer") || (pitch && !has_word (pitch, "0")));

  g_auto (GStrv) names = g_strsplit (extensions, " ", -1);
  for (char **name = names; *name; name++)
    g_assert_true (gst_gpu_device_has_extension (device, *name));
  g_assert_false (gst_gpu_device_has_extension (device, "cl_khr"));
  g_assert_cmpint (gst_gpu_device_has_feature (device, GST_GPU_FEATURE_FLOAT64), ==,
      has_word (extensions, "cl_khr_fp64"));
  g_assert_cmpint (gst_gpu_device_has_feature (device, GST_GPU_FEATURE_FLOAT16), ==,
      has_word (extensions, "cl_khr_fp16"));
  g_assert_cmpint (!!(gst_gpu_device_get_svm (device) & GST_GPU_SVM_FINE_GRAIN_BUFFER), ==,
      has_word (svm, "fine-grain-buffer"));

  const char *vendor = gst_structure_get_string (properties, "vendor");
  g_assert_cmpint (gst_gpu_device_get_vendor (device) == GST_GPU_VENDOR_NVIDIA, ==,
      strstr (vendor, "NVIDIA") != NULL);
  g_assert_cmpint (gst_gpu_device_get_vendor (device) == GST_GPU_VENDOR_INTEL, ==,
      strstr (vendor, "Intel") != NULL);
}

static void
check_opencl (GstGpuDevice *device, GstStructure *properties, const char *report)
{
  g_autofree char *pattern = g_strdup_printf (
      "^\\[(\\S+)\\] +CL_DEVICE_NAME +\\Q%s\\E *$", gst_gpu_device_get_name (device));
  g_autofree char *tag = find_line (report, pattern);
  g_auto (GStrv) keys = g_strsplit (opencl_keys, " ", -1);

  test_assert (tag, "clinfo does not list %s", gst_gpu_device_get_name (device));
  for (char **key = keys; **key; key++)
    test_assert (gst_structure_has_field (properties, *key), "%s is missing", *key);
  check_derived (device, properties, report, tag);

  GstGpuPlatform *platform = gst_gpu_device_get_platform (device);
  g_autofree char *platform_lines =
      g_strdup_printf ("^ +CL_PLATFORM_NAME +(\\Q%s\\E) *\\n +CL_PLATFORM_VENDOR +\\Q%s\\E *\\n "
                       "+CL_PLATFORM_VERSION +\\Q%s\\E *$",
          gst_gpu_platform_get_name (platform), gst_gpu_platform_get_vendor (platform),
          gst_gpu_platform_get_version (platform));
  g_autofree char *platform_name = find_line (report, platform_lines);
  g_assert_nonnull (platform_name);
  check_field (properties, "platform-name", "%s", platform_name);
  check_field (properties, "platform-vendor", "%s", gst_gpu_platform_get_vendor (platform));
  check_field (properties, "platform-version", "%s", gst_gpu_platform_get_version (platform));

  guint unlisted = 0;
  while (gst_structure_n_fields (properties) > 0) {
    g_autofree char *key = g_strdup (gst_structure_nth_field_name (properties, 0));
    g_autofree char *expected = ask_clinfo (report, tag, key),
                    *actual = take_field (properties, key);

    /* clinfo leaves out what belongs to an extension that the device lacks. */
    unlisted += !expected;
    test_assert (expected ? g_str_equal (actual, expected) : !*actual || g_str_equal (actual, "0"),
        "%s is \"%s\", and clinfo says \"%s\"", key, actual, expected ? expected : "nothing");
  }
  g_assert_cmpuint (unlisted, <=, 5);
}

static void
test_fields (void)
{
  GstGpuDevice *device = test_gpu_device ();
  g_autoptr (GstStructure) properties = get_properties (device);
  g_autofree char *clinfo = g_find_program_in_path ("clinfo"), *report = NULL;

  if (test_backend_is ("cuda")) {
    check_cuda (device, properties);
  } else if (clinfo) {
    MUST (g_spawn_sync (NULL, (char *[]){ clinfo, (char *) "--raw", NULL }, NULL, 0, NULL, NULL,
        &report, NULL, NULL, &error));
    check_opencl (device, properties, report);
  } else {
    test_skip ("clinfo is not in PATH");
    return;
  }
  test_assert (gst_structure_n_fields (properties) == 0, "not checked: %s",
      gst_structure_to_string (properties));
}

static void
test_platforms (void)
{
  GPtrArray *devices = MUST (gst_gpu_backend_get_devices (test_gpu_backend (), &error));
  GPtrArray *platforms = MUST (gst_gpu_backend_get_platforms (test_gpu_backend (), &error));
  guint count = 0;

  MUST (gst_gpu_backend_check_usable (test_gpu_backend (), &error));
  for (guint p = 0; p < platforms->len; p++) {
    GPtrArray *own = gst_gpu_platform_get_devices (platforms->pdata[p]);

    g_assert_true (g_regex_match_simple (
        "^(CUDA|OpenCL) \\d+\\.\\d", gst_gpu_platform_get_version (platforms->pdata[p]), 0, 0));
    for (guint d = 0; d < own->len; d++, count++) {
      g_assert_true (gst_gpu_device_get_platform (own->pdata[d]) == platforms->pdata[p]);
      g_assert_true (devices->pdata[gst_gpu_device_get_id (own->pdata[d])] == own->pdata[d]);
    }
  }
  g_assert_cmpuint (count, ==, devices->len);
  MUST_FAIL (gst_gpu_device_find (test_gpu_backend (), 99, &error), UNAVAILABLE, "device-id 99");
}

static void
test_default_device (void)
{
  g_setenv ("GST_GPU_BACKEND", test_config ()->backend, TRUE);
  g_assert_true (gst_gpu_device_get_default (NULL) == test_gpu_device ());
  g_setenv ("GST_GPU_BACKEND", "metal", TRUE);
  MUST_FAIL (gst_gpu_device_get_default (&error), INVALID, "metal");
  g_unsetenv ("GST_GPU_BACKEND");
  g_assert_cmpint (gst_gpu_device_get_backend (gst_gpu_device_get_default (NULL)), ==,
      gst_gpu_backend_check_usable (GST_GPU_BACKEND_CUDA, NULL) ? GST_GPU_BACKEND_CUDA
                                                                : GST_GPU_BACKEND_OPENCL);
}

/* Other processes come and go, so one fall in several tries will do. */
static void
test_free_memory (void)
{
  const guint64 size = (guint64) 8192 * 8192 * 4;
  GstGpuDevice *device = test_gpu_device ();
  g_autoptr (GError) unknown = NULL;
  guint64 before, after;

  if (!gst_gpu_device_get_free_memory (device, &before, &unknown)) {
    g_assert_error (unknown, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE);
    test_skip ("%s", unknown->message);
    return;
  }
  g_assert_true (before > 0 && before <= gst_gpu_device_get_total_memory (device));
  if (gst_gpu_device_get_kind (device) == GST_GPU_DEVICE_KIND_CPU) {
    test_skip ("the figure need not fall, as the host has more memory than a CPU device claims");
    return;
  }

  for (int tries = 0;; tries++) {
    g_assert_cmpint (tries, <, 20);
    gst_gpu_context_trim_pool (test_gpu_context ());
    MUST (gst_gpu_device_get_free_memory (device, &before, &error));
    g_autoptr (GstGpuImage) image = test_gpu_image_new ("RGBA", 8192, 8192);
    MUST (gst_gpu_image_fill (image, 0, NULL, &error));
    MUST (gst_gpu_device_get_free_memory (device, &after, &error));
    if (after + size / 2 < before)
      break;
  }
}

static void
note_log (GstDebugCategory *category, GstDebugLevel level, const gchar *file, const gchar *function,
    gint line, GObject *object, GstDebugMessage *message, gpointer log)
{
  g_string_append_printf (log, "%s:%d: %s", file, line, gst_debug_message_get (message));
}

static int
count_call (int *calls, int result)
{
  ++*calls;
  return result;
}

static void
test_checking_macros (void)
{
  gboolean cuda = test_backend_is ("cuda");
  int result = cuda ? 2 : -6, calls = 0;
  const char *name = cuda ? "CUDA_ERROR_OUT_OF_MEMORY" : "CL_OUT_OF_HOST_MEMORY";
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (gst_gpu_backend_get_error_name (test_gpu_backend (), result), ==, name);
  g_assert_cmpstr (gst_gpu_backend_get_error_name (test_gpu_backend (), 0), ==,
      cuda ? "CUDA_SUCCESS" : "CL_SUCCESS");
  g_assert_null (gst_gpu_backend_get_error_name (test_gpu_backend (), 123456));

  gst_debug_set_threshold_for_name ("gpu", GST_LEVEL_ERROR);
  gst_debug_add_log_function (note_log, log, NULL);
#define CHECK(call) (cuda ? GST_GPU_CHECK_CUDA (call, &error) : GST_GPU_CHECK_OPENCL (call, &error))
  g_assert_true (CHECK (count_call (&calls, 0)));
  g_assert_false (CHECK (count_call (&calls, result)));
  int line = __LINE__ - 1;
  gst_debug_remove_log_function (note_log);
  gst_debug_unset_threshold_for_name ("gpu");

  g_autofree char *start =
      g_strdup_printf ("%s:%d: count_call (&calls, result) failed with %s", __FILE__, line, name);
  g_assert_cmpint (calls, ==, 2);
  g_assert_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY);
  test_assert (g_str_has_prefix (error->message, start), "the error is: %s", error->message);
  g_assert_cmpstr (log->str, ==, error->message);
}

TEST_MAIN ({ "fields", test_fields, TEST_EACH_BACKEND },
    { "platforms", test_platforms, TEST_EACH_BACKEND },
    { "default-device", test_default_device, TEST_EACH_BACKEND },
    { "free-memory", test_free_memory, TEST_EACH_BACKEND },
    { "checking-macros", test_checking_macros, TEST_EACH_BACKEND })
