#!/usr/bin/env bash
# Makes an sdist of the last commit and a wheel of that, and uses the wheel in new virtual
# environments with no variable set. Prints TAP. Slow checks run only if they are named, or with
# --all: git-url, ray, and torch, which takes PyTorch from pip and so downloads gigabytes.
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317  # `check` calls the functions.
set -u -o pipefail
source_dir=$(realpath -- "$(dirname "${BASH_SOURCE[0]}")/..")
# shellcheck source=tests/check/library/tap.sh
. "$source_dir/tests/check/library/tap.sh"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
unset GST_PLUGIN_PATH GI_TYPELIB_PATH LD_LIBRARY_PATH PYTHONPATH
export GST_REGISTRY=$folder/registry.bin PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_COMPILE=0
python=$(pkg-config --variable=prefix gstreamer-1.0)/bin/python3
suites=$source_dir/tests/check named=" $* " isolated=()
quick=(--config-settings=setup-args=--native-file="$folder/quick.ini")
printf '%s\n' '[built-in options]' "optimization = '0'" '[project options]' "cuda = 'disabled'" >quick.ini

# run_suite ENVIRONMENT NAME [FILTER]
run_suite() {
  PYTHONPATH=$suites/docs:$suites/batch PYTHONDONTWRITEBYTECODE=1 GST_GPU_TEST_FILTER=${3-} \
    "${isolated[@]}" "$1/bin/python" "$suites/python/test_$2.py" | tee suite.log && grep -q '^ok[^#]*$' suite.log
}

reads() { run_suite "$1" frames opencl/open.mp4; }

build() {
  git clone -q "$source_dir" clone && "$python" -m venv tools && tools/bin/pip install -q build &&
    tools/bin/python -m build "${quick[@]/-settings/-setting}" --outdir dist clone
}

in_plain_environment() {
  "$python" -m venv plain && plain/bin/pip install -q dist/*.whl && ! plain/bin/python -c 'import gi' &&
    reads plain && run_suite plain writer from-the-reader
}

# fails_with_advice WORD: the three lines fail, and say what to install.
fails_with_advice() {
  ! plain/bin/python -c 'import gstgpu; gstgpu.read([])' 2>error.log &&
    grep "$1" error.log && grep 'apt install gstreamer' error.log && grep 'conda install' error.log
}

without_plugins() { GST_PLUGIN_SYSTEM_PATH=/nowhere GST_REGISTRY=$folder/none.bin fails_with_advice 'base plugins'; }

without_gstreamer() {
  mkdir broken && touch broken/libgstreamer-1.0.so.0 &&
    LD_LIBRARY_PATH=$folder/broken fails_with_advice libgstreamer-1.0
}

build_without_gstreamer() {
  ! PKG_CONFIG_LIBDIR=/nowhere PKG_CONFIG_PATH='' plain/bin/pip wheel ./clone >error.log 2>&1 &&
    grep 'apt install.*libgstreamer-plugins-base1.0-dev' error.log
}

# A copy stands for an installation of the system's, whether GStreamer starts first or not.
beside_another() {
  local first

  cp -r plain/lib/python*/site-packages/gstgpu/lib other && "$python" -m venv --system-site-packages shared &&
    shared/bin/pip install -q --no-deps dist/*.whl || return
  shared/bin/python -c 'import gi' || skip "$python has no PyGObject" || return
  for first in pass 'from gi.repository import Gst; Gst.init([])'; do
    GST_PLUGIN_PATH=$folder/other/gstreamer-1.0 LD_LIBRARY_PATH=$folder/other shared/bin/python -W ignore -c "
$first
import gstgpu
from gi.repository import Gst, GstGpu
Gst.init([])
assert Gst.ElementFactory.make('gpunormalize') and GstGpu.Detection.new(1, 2, 3, 4, 'a', 1)
gstgpu.read([]).close()
loaded = {line.split()[-1] for line in open('/proc/self/maps') if 'libgstgpu' in line}
assert len(loaded) == 3 and all('/shared/' in name for name in loaded), loaded" || return
  done
}

wants() { [[ $named == *" $1 "* || $named == *' --all '* ]] || skip 'it takes minutes, and needs --all'; }

from_git() {
  wants git-url && "$python" -m venv cloned &&
    cloned/bin/pip install -q "${quick[@]}" "git+file://$source_dir@$(git -C clone rev-parse HEAD)" &&
    reads cloned
}

with_torch() {
  wants torch && plain/bin/pip install -q torch opencv-python-headless && run_suite plain loader
}

# This one is for the CPU alone, and small.
with_conda_torch() {
  command -v micromamba || skip 'no micromamba' || return
  micromamba create -y -q -p "$folder/conda" -c conda-forge pip 'pytorch=*=cpu_generic*' &&
    conda/bin/python -m pip install -q dist/*.whl opencv-python-headless && run_suite conda loader &&
    run_suite conda snippets readme,loader
}

# Where the system allows it, Ray has no network but loopback.
with_ray() {
  local isolated=(unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh)

  "${isolated[@]}" true || isolated=()
  wants ray && plain/bin/pip install -q "$(echo dist/*.whl)[ray]" && run_suite plain ray &&
    run_suite plain snippets ray
}

check sdist-and-wheel build
check plain-environment in_plain_environment
check no-plugins without_plugins
check no-gstreamer without_gstreamer
check no-headers build_without_gstreamer
check beside-another beside_another
check conda-torch with_conda_torch
check git-url from_git
check torch with_torch
check ray with_ray
finish
