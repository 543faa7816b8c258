# An RTSP server on loopback that shows a white ball on a colour, and prints its port.
# Usage: rtsp_camera.py PORT ARGB
# SPDX-License-Identifier: LGPL-2.1-or-later

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer

Gst.init([])
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    f"videotestsrc is-live=true pattern=ball background-color={sys.argv[2]} ! "
    "video/x-raw,format=I420,width=320,height=240,framerate=10/1 ! "
    "x264enc tune=zerolatency speed-preset=ultrafast key-int-max=10 ! rtph264pay name=pay0"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])
server.get_mount_points().add_factory("/main", factory)
assert server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
