# What the suites need in a build with b_sanitize, and the proof that each check can fail.
sanitizers = get_option('b_sanitize')
stripped = gst_dep.get_variable('prefix') == '/usr'
suppressions = meson.current_source_dir() / (stripped ? 'leaks-stripped.supp' : 'leaks.supp')

# The stock plugin scanner cannot load a sanitized plugin.
if sanitizers != 'none'
  test_env.set('GST_REGISTRY_FORK', 'no')
  test_env.set('G_SLICE', 'always-malloc')
endif
test_env.set('G_DEBUG', 'fatal-criticals')
# NVIDIA's driver maps memory where AddressSanitizer would keep a gap. With GCC 12, following
# thread-local storage in loaded modules can crash the search for leaks.
test_env.set('ASAN_OPTIONS',
  'protect_shadow_gap=0:intercept_tls_get_addr=0:verify_asan_link_order=0')
test_env.set('UBSAN_OPTIONS', 'halt_on_error=1:print_stacktrace=1')
test_env.set('LSAN_OPTIONS', 'suppressions="@0@":print_suppressions=0'.format(suppressions))
# What GLib, GStreamer and the drivers do through the C library is ordered by atomics that
# ThreadSanitizer cannot see. Every load and store in the library and the plugin is still checked.
test_env.set('TSAN_OPTIONS', 'halt_on_error=1:ignore_noninstrumented_modules=1')

operator_new = '-DOPERATOR_NEW="_Znw@0@"'.format(cc.sizeof('void *') == 8 ? 'm' : 'j')
libdl = cc.find_library('dl', required: false)
pocl_new = shared_module('poclnew', 'pocl-new.c', dependencies: libdl,
  c_args: [operator_new, '-D_GNU_SOURCE', '-fno-omit-frame-pointer', '-fno-optimize-sibling-calls',
    '-fno-sanitize=all'],
  link_args: '-fno-sanitize=all')
if sanitizers.contains('address')
  test_env.prepend('LD_PRELOAD', pocl_new.full_path())
endif

if sanitizers.contains('thread')
  test_support_dep = declare_dependency(dependencies: test_support_dep,
    link_whole: static_library('testglibsync', 'glib-sync.c', c_args: '-D_GNU_SOURCE',
      dependencies: gst_dep))
else
  # Its lock would order the threads, and so hide races.
  test_env.set('GST_TRACERS', 'leaks')
endif

test('canaries', files('check-canaries.sh'), suite: 'threaded', env: test_env, protocol: 'tap',
  args: [executable('test-canaries', 'canaries.c', c_args: [operator_new, '-D_GNU_SOURCE'],
    dependencies: [test_support_dep, libdl]), sanitizers],
  timeout: 1800, depends: [gstgpu_plugin, pocl_new])
