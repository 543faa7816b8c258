#!/usr/bin/env bash
# Each check of this build must catch its planted fault. Usage: check-canaries.sh PROGRAM SANITIZERS
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317  # `check` calls the functions.
set -u
# shellcheck source=tests/check/library/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../library/tap.sh"

program=$1 sanitizers=$2

# fails FAULT WORDS
fails() {
  local output status=0

  output=$(GST_GPU_TEST_FILTER=$1 "$program" 2>&1) || status=$?
  [[ $status == 0 && $output == *'# 0 passed, 0 failed, '[1-9]* ]] && { skip "no device"; return; }
  echo "$output"
  [[ $status != 0 && $output == *"$2"* ]]
}

# expect FAULT WORDS
expect() { check "$1" fails "$@"; }

expect critical planted
if [[ $sanitizers == *thread* ]]; then
  expect race 'ThreadSanitizer: data race'
else
  expect lost-buffer 'type-name=(string)GstBuffer'
fi
if [[ $sanitizers == *address* ]]; then
  expect lost-bytes 'LeakSanitizer: detected memory leaks'
  expect lost-objects 'operator new'
  expect heap-overflow 'AddressSanitizer: heap-buffer-overflow'
fi
if [[ $sanitizers == *undefined* ]]; then
  expect integer-overflow 'signed integer overflow'
fi
finish
