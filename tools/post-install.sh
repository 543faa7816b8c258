#!/bin/sh
# Run by `meson install`: refreshes the loader's cache, and says what to set for an unusual prefix.
# Usage: post-install.sh [VARIABLE=FOLDER...]
# SPDX-License-Identifier: LGPL-2.1-or-later

[ -z "${DESTDIR-}" ] || exit 0
if [ $# = 0 ]; then
  [ "$(id -u)" != 0 ] || PATH=$PATH:/usr/sbin:/sbin ldconfig || echo 'Run ldconfig by hand.'
  exit 0
fi

echo
echo 'GStreamer does not search this prefix. The elements need the first of these lines, and'
echo 'programs in C or Python the others:'
for setting; do
  name=${setting%%=*}
  folder=$(printf %s "${setting#*=}" | sed 's/[\\"$`]/\\&/g')
  printf '  export %s="%s%s"\n' "$name" "$folder" "\${$name:+:\$$name}"
done
