# The API reference, from the introspection data.
gi_docgen = find_program('gi-docgen', native: true,
  required: get_option('api-reference').require(have_introspection,
    error_message: 'it is made from the introspection data'))
api_reference = []
if not gi_docgen.found()
  subdir_done()
endif

reference_config = configure_file(input: 'reference.toml.in', output: 'reference.toml',
  configuration: {'VERSION': meson.project_version()})

api_reference += custom_target('api-reference',
  input: [reference_config, gstgpu_gir[0]],
  output: 'api',
  depend_files: 'conventions.md',
  command: [gi_docgen, 'generate', '--quiet', '--no-namespace-dir', '--config=@INPUT0@',
    '--content-dir=' + meson.current_source_dir(),
    '--add-include-path=' + gir_dep.get_variable('girdir'), '--output-dir=@OUTPUT@', '@INPUT1@'],
  install: true,
  install_dir: get_option('datadir') / 'doc' / meson.project_name(),
  install_tag: 'doc')
