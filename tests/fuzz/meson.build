# Built only on request, and only where the compiler has libFuzzer; docs/testing.md has the commands.
fuzzer_args = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
fuzzer_includes = [root_includes, public_includes, include_directories('../../lib')]
if cc.get_id() == 'clang'
  executable('fuzz-calibration', 'calibration.c', calibration_sources,
    '../../lib/base/debug.c', '../../lib/base/error.c', '../../lib/base/file.c',
    '../../lib/geometry/lens.c', '../../lib/geometry/matrix.c',
    c_args: fuzzer_args,
    link_args: fuzzer_args,
    include_directories: fuzzer_includes,
    dependencies: [gst_dep, calibration_deps, libm],
    override_options: 'b_lundef=false',
    build_by_default: false)
else
  # Compiled all the same, so that it keeps up with the reader and the linters see it.
  static_library('fuzzcalibration', 'calibration.c',
    include_directories: fuzzer_includes,
    dependencies: [gstgpu_dep, calibration_deps])
endif
