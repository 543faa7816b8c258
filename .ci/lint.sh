# shellcheck shell=bash
# The linters, for .ci/run, which sets the variables and defines `check` and `skip`.
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2154

linter_packages=(ruff==0.17.8 mypy==2.5.0 numpy)

install_linters() {
  [[ -e $linters/.complete ]] && return
  rm -rf "$linters"
  python3 -m venv "$linters" && "$linters/bin/pip" install -q "${linter_packages[@]}" &&
    touch "$linters/.complete"
}

# list_sources [FILE...]: these files or all of them, relative to the top of the tree.
list_sources() {
  if (($#)); then
    realpath -e --relative-to="$source_dir" -- "$@"
  else
    find "$source_dir" -mindepth 1 -type d \( -name '.*' ! -name .ci -o -name 'build*' \
      -o -name 'obj-*' -o -name subprojects \) -prune -o -type f -printf '%P\n' | sort
  fi
}

# tidy "BUILD..." FILE...: checks each file once, with the flags of the first build that compiles it.
tidy() {
  local name databases=()

  for name in $1; do databases+=("$work/$name/compile_commands.json"); done
  python3 .ci/merge_databases.py "$work/compile_commands.json" "${databases[@]}" || return
  printf '%s\0' "${@:2}" | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$work" 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
}

# NVIDIA's OpenCL compiler reads kernels as OpenCL C 2.0, where a pointer parameter is generic and
# an array parameter private. PoCL accepts what it refuses.
check_as_nvidia_opencl() {
  clang -x cl -cl-std=CL2.0 -target nvptx64-nvidia-nvcl -cl-no-stdinc -include opencl-c.h \
    -D__OPENCL_VERSION__=300 -Dasm=__asm__ -DGPU_NVIDIA=90 -I . -fsyntax-only -Werror \
    -pedantic-errors "$@"
}

# Each script is checked alone, as several may have the same name.
type_check() {
  local file status=0

  for file; do
    MYPYPATH=python "$linters/bin/mypy" --no-error-summary "$file" || status=1
  done
  return "$status"
}

# lint "BUILD..." [FILE...]
lint() (
  local file sources formatted=() compiled=() kernels=() shell=() python=() typed=()

  sources=$(list_sources "${@:2}") || check "List the files" false || return
  cd "$source_dir" || return
  while read -r file; do
    case $file:$(head -n 1 "$file" | tr -d '\0') in
      *.c:*) formatted+=("$file") compiled+=("$file") ;;
      kernels/*.cu:*) formatted+=("$file") kernels+=("$file") ;;
      *.h:* | *.cc:* | *.cpp:* | *.cl:* | *.cu:* | *.cuh:*) formatted+=("$file") ;;
      *.sh:* | *:'#!'*sh) shell+=("$file") ;;
      *.py:* | *:'#!'*python3)
        python+=("$file")
        [[ $file == tests/* ]] || typed+=("$file")
        ;;
    esac
  done <<<"$sources"

  ((${#formatted[@]})) && check clang-format clang-format --dry-run --Werror "${formatted[@]}"
  ((${#kernels[@]})) && check "Kernels as NVIDIA's OpenCL" check_as_nvidia_opencl "${kernels[@]}"
  ((${#shell[@]})) && check shellcheck shellcheck -x "${shell[@]}"
  if ((${#python[@]})) && check "Install ruff and mypy" install_linters; then
    check "ruff check" "$linters/bin/ruff" check "${python[@]}"
    check "ruff format" "$linters/bin/ruff" format --diff "${python[@]}"
    ((${#typed[@]})) && check mypy type_check "${typed[@]}"
  fi
  if [[ -z $1 ]]; then
    skip clang-tidy "nothing was built"
  elif ((${#compiled[@]})); then
    check clang-tidy tidy "$1" "${compiled[@]}"
  fi
)
