# Built only on request, and only where the compiler has libFuzzer; docs/testing.md has the commands.
fuzzer_args = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
fuzzer_includes = [root_includes, public_includes, include_directories('../../lib')]
if cc.get_id() == 'clang'
  executable('fuzz-calibration', 'calibration.c', calibration_sources,
    '../../lib/base/debug.c', '../../lib/base/error.c', '../../lib/base/file.c',
    '../../lib/base/json.c', '../../lib/geometry/lens.c', '../../lib/geometry/matrix.c',
    c_args: fuzzer_args,
    link_args: fuzzer_args,
    include_directories: fuzzer_includes,
    dependencies: [gst_dep, calibration_deps, libm],
    override_options: 'b_lundef=false',
    build_by_default: false)
  # These files are built again with coverage, and the library serves for the rest.
  executable('fuzz-objects', 'objects.c', object_file_sources, meta_sources,
    '../../lib/base/debug.c', '../../lib/base/error.c', '../../lib/base/file.c', geometry_sources,
    '../../lib/base/gather.c', '../../lib/format/overlay.c',
    c_args: fuzzer_args,
    link_args: fuzzer_args,
    include_directories: fuzzer_includes,
    dependencies: [gstgpu_dep, object_file_deps, gst_analytics_dep, libm],
    override_options: 'b_lundef=false',
    build_by_default: false)
else
  # Compiled all the same, so that they keep up with the readers and the linters see them.
  static_library('fuzztargets', 'calibration.c', 'objects.c',
    include_directories: fuzzer_includes,
    dependencies: [gstgpu_dep, calibration_deps])
endif
