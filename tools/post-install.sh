#!/bin/sh
# Run by `meson install`: refreshes the cache through which the loader finds libraries in /usr/local.
# SPDX-License-Identifier: LGPL-2.1-or-later

if [ -z "${DESTDIR-}" ] && [ "$(id -u)" = 0 ]; then
  PATH=$PATH:/usr/sbin:/sbin ldconfig
fi
