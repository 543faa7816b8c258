if not have_introspection
  subdir_done()
endif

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

install_data('gstgpu/__init__.py', 'gstgpu/_capsule.py', 'gstgpu/py.typed',
  install_dir: python_dir / 'gstgpu', install_tag: 'python-runtime')
