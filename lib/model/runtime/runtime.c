/* Finds and opens ONNX Runtime, with its telemetry off.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "runtime.h"

#include "base/debug.h"

#include <glob.h>
#include <gmodule.h>

#define LIBRARY "libonnxruntime.so"
/* Debian puts the minor version into the name. */
#define LAST_MINOR_VERSION 60
/* Where gpu-get-onnxruntime installs: below the user's data folder, or here for root. */
#define INSTALLED "gst-gpu/onnxruntime"
#define INSTALLED_BY_ROOT "/usr/local/lib/" INSTALLED

#define TELEMETRY_VARIABLE "ORT_DISABLE_TELEMETRY"
#define SEVERITY_WARNING 2
#define CODE_INVALID_PROTOBUF 7

extern char **environ;

typedef struct
{
  const GCallback *(*get_table) (guint32 version);
  const gchar *(*get_version) (void);
} Entry;

gboolean
gst_gpu_runtime_check (const GstGpuRuntime *runtime, GstGpuStatus status, GError **error)
{
  if (!status)
    return TRUE;

  g_autofree gchar *message = g_utf8_make_valid (runtime->status_get_message (status), -1);
  if (runtime->status_get_code (status) == CODE_INVALID_PROTOBUF)
    gst_gpu_refuse (
        error, "it is no ONNX model, or its download was cut short; get or export it again");
  else
    g_set_error_literal (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, g_strstrip (message));
  runtime->status_free (status);
  return FALSE;
}

/* Only a variable stops all of it. setenv() may free the list that another thread is reading, so
 * the list is replaced instead, and the old one stays. Returns whether the user has asked for it.
 */
static gboolean
switch_telemetry_off (void)
{
  static GPtrArray *lists;
  const gchar *value = g_getenv (TELEMETRY_VARIABLE);

  if (g_strcmp0 (value, "0") == 0)
    return TRUE;
  if (g_strcmp0 (value, "1") != 0) {
    gchar **list = g_environ_setenv (g_get_environ (), TELEMETRY_VARIABLE, "1", TRUE);

    g_ptr_array_add (lists ? lists : (lists = g_ptr_array_new ()), list);
    g_atomic_pointer_set (&environ, list);
  }
  return FALSE;
}

static void
log_message (gpointer data, gint severity, const gchar *category, const gchar *id,
    const gchar *place, const gchar *message)
{
  GST_WARNING ("ONNX Runtime, %s: %s", place, message);
}

/* Adds the files in `folder`, whose name is no pattern, that match. */
static void
add_matches (GPtrArray *files, const gchar *folder, const gchar *pattern)
{
  g_autoptr (GString) whole = g_string_new (NULL);
  glob_t found = { 0 };

  for (const gchar *c = folder; *c; c++)
    g_string_append_printf (whole, *c == '/' ? "%c" : "\\%c", *c);
  g_string_append_printf (whole, "/%s", pattern);
  if (glob (whole->str, 0, NULL, &found) == 0) {
    for (gsize i = 0; i < found.gl_pathc; i++)
      g_ptr_array_add (files, g_strdup (found.gl_pathv[i]));
  }
  globfree (&found);
}

/* As the maker's archive and Python's package lay it out. */
static void
add_folder (GPtrArray *files, const gchar *folder)
{
  add_matches (files, folder, LIBRARY "*");
  add_matches (files, folder, "lib/" LIBRARY "*");
  add_matches (files, folder, "capi/" LIBRARY "*");
  add_matches (files, folder, "onnxruntime/capi/" LIBRARY "*");
}

static GPtrArray *
list_candidates (const gchar *wanted)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);

  if (*wanted && g_file_test (wanted, G_FILE_TEST_IS_DIR)) {
    g_autofree gchar *folder = g_canonicalize_filename (wanted, NULL);

    add_folder (files, folder);
  } else if (*wanted) {
    g_ptr_array_add (files,
        g_file_test (wanted, G_FILE_TEST_EXISTS) ? g_canonicalize_filename (wanted, NULL)
                                                 : g_strdup (wanted));
  } else {
    g_autofree gchar *own = g_build_filename (g_get_user_data_dir (), INSTALLED, NULL);

    add_folder (files, own);
    add_folder (files, INSTALLED_BY_ROOT);
    g_ptr_array_add (files, g_strdup (LIBRARY ".1"));
    for (gint minor = LAST_MINOR_VERSION; minor >= GST_GPU_RUNTIME_API_VERSION; minor--)
      g_ptr_array_add (files, g_strdup_printf (LIBRARY ".1.%d", minor));
    g_ptr_array_add (files, g_strdup (LIBRARY));
  }
  return files;
}

static gboolean
lack (GError **error, const gchar *wanted, const gchar *cause)
{
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNAVAILABLE,
      "ONNX Runtime%s%s cannot be used: %s. Run gpu-get-onnxruntime to install it, or name its "
      "library with the property runtime or with " GST_GPU_RUNTIME_VARIABLE,
      *wanted ? " at " : "", wanted, cause);
  return FALSE;
}

/* Asking a runtime for a table that it lacks would print a complaint. */
static gboolean
is_at_least (const gchar *version, guint minor)
{
  return !g_str_has_prefix (version, "1.") || g_ascii_strtoull (version + 2, NULL, 10) >= minor;
}

static gboolean
start (GstGpuRuntime *runtime, GModule *module, gboolean may_report, GError **error)
{
  const Entry *(*get_entry) (void);

  if (!g_module_symbol (module, "OrtGetApiBase", (gpointer *) &get_entry))
    return lack (error, runtime->file, "that is another library");

  const GCallback *table = get_entry ()->get_table (GST_GPU_RUNTIME_API_VERSION);
  runtime->version = get_entry ()->get_version ();
  if (!table)
    return lack (
        error, runtime->file, "it is older than 1." G_STRINGIFY (GST_GPU_RUNTIME_API_VERSION));

#define TAKE_CALL(place, result, name, parameters) \
  runtime->name = (__typeof__ (runtime->name)) table[place];
  GST_GPU_RUNTIME_CALLS (TAKE_CALL)
  if (is_at_least (runtime->version, GST_GPU_RUNTIME_LATER_VERSION) &&
      (table = get_entry ()->get_table (GST_GPU_RUNTIME_LATER_VERSION))) {
    GST_GPU_RUNTIME_LATER_CALLS (TAKE_CALL)
  }

  return GST_GPU_RUNTIME_CALL (runtime, error, allocator_get_default, &runtime->allocator) &&
      GST_GPU_RUNTIME_CALL (
          runtime, error, env_new, log_message, NULL, SEVERITY_WARNING, "gst-gpu", &runtime->env) &&
      (may_report || GST_GPU_RUNTIME_CALL (runtime, error, env_disable_telemetry, runtime->env));
}

const GstGpuRuntime *
gst_gpu_runtime_open (const gchar *wanted, GError **error)
{
  static GMutex lock;
  /* By module, since several names may lead to one library. */
  static GHashTable *runtimes;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autofree gchar *cause = NULL;

  if (!(wanted && *wanted) && !(wanted = g_getenv (GST_GPU_RUNTIME_VARIABLE)))
    wanted = "";
  if (!runtimes)
    runtimes = g_hash_table_new (NULL, NULL);

  gboolean may_report = switch_telemetry_off ();
  g_autoptr (GPtrArray) files = list_candidates (wanted);
  for (guint i = 0; i < files->len; i++) {
    GstGpuRuntime runtime = { files->pdata[i] };
    GModule *module = g_module_open (runtime.file, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

    if (!module) {
      if (!cause && (*wanted || g_path_is_absolute (runtime.file)))
        cause = g_strdup (g_module_error ());
      continue;
    }
    g_module_make_resident (module);
    if (!g_hash_table_contains (runtimes, module)) {
      if (!start (&runtime, module, may_report, error))
        return NULL;
      GST_INFO ("opened ONNX Runtime %s, %s", runtime.version, runtime.file);
      runtime.file = g_strdup (runtime.file);
      g_hash_table_insert (runtimes, module, g_memdup2 (&runtime, sizeof runtime));
    }
    return g_hash_table_lookup (runtimes, module);
  }
  lack (error, wanted, cause ? cause : "no " LIBRARY " was found");
  return NULL;
}

void
gst_gpu_runtime_load_cuda_libraries (const GstGpuRuntime *runtime)
{
  static const gchar *const names[] = { "cudart", "cublasLt", "cublas", "nvrtc", "curand", "cufft",
    "cudnn" };
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar *folder = g_path_get_dirname (runtime->file);

  for (gsize i = 0; g_path_is_absolute (folder) && i < G_N_ELEMENTS (names); i++) {
    g_autofree gchar *pattern = g_strdup_printf ("../../nvidia/*/lib/lib%s.so.*", names[i]);

    add_matches (files, folder, pattern);
  }
  for (guint i = 0; i < files->len; i++) {
    GModule *module = g_module_open (files->pdata[i], G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

    if (module)
      g_module_make_resident (module);
    else
      GST_WARNING ("%s", g_module_error ());
  }
}
