if is_wheel
  python_dir = wheel_python.get_install_dir()
elif have_introspection
  # The Python beside GStreamer is the one whose PyGObject loads the same GLib.
  gi_python = find_program(gst_dep.get_variable('prefix', default_value: '/usr') / 'bin/python3',
    'python3')
  python_dir = import('python').find_installation(gi_python.full_path()).get_install_dir()

  # Under /usr/local, Meson picks a folder that Debian's Python does not search.
  site_dirs = run_command(gi_python, '-c', 'import site; print(*site.getsitepackages(), sep="\\n")',
    check: true).stdout().split('\n')
  foreach site_dir : get_option('python.purelibdir') == '' ? site_dirs : []
    if site_dir.startswith(prefix / 'lib/')
      python_dir = site_dir
      break
    endif
  endforeach
else
  subdir_done()
endif

# The module's own C part. It finds that from the library's folder, and calls it through ctypes.
python_library = shared_module('gstgpu-python', files(
    'native/decoder-choice.c',
    'native/decoder.c',
    'native/demuxer.c',
    'native/elements.c',
    'native/gather.c',
    'native/groups.c',
    'native/h264.c',
    'native/last-picture.c',
    'native/mp4.c',
    'native/packet.c',
    'native/pictures.c',
    'native/program.c',
    'native/samples.c',
    'native/transport.c',
    'native/writer.c',
  ),
  dependencies: [gstgpu_dep, gst_base_dep, gmodule_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: libdir / 'gst-gpu',
  install_tag: 'python-runtime')

install_subdir('gstgpu', exclude_directories: '__pycache__', install_dir: python_dir,
  install_tag: 'python-runtime')
