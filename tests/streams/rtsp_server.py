"""A camera on this machine, for Debian's own Python: rtsp_server.py PORT PASSWORD [VIDEO]. It prints its port."""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

port, password, *video = sys.argv[1:]
source = (
    f"filesrc location={video[0]} ! decodebin ! videoconvert"
    if video
    else "videotestsrc is-live=true pattern=ball ! video/x-raw,width=64,height=64,framerate=30/1"
)
Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    f"( {source} ! x264enc tune=zerolatency speed-preset=ultrafast key-int-max=10 ! rtph264pay name=pay0 )"
)
permissions = GstRtspServer.RTSPPermissions()
for permission in "media.factory.access", "media.factory.construct":
    permissions.add_permission_for_role("user", permission, True)
factory.set_permissions(permissions)
token, login = GstRtspServer.RTSPToken(), GstRtspServer.RTSPAuth()
token.set_string("media.factory.role", "user")
login.add_basic(GstRtspServer.RTSPAuth.make_basic("admin", password), token)

server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(login)
server.get_mount_points().add_factory("/camera", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
