# What Python can construct without a constructor's arguments is refused, or is harmless.
# SPDX-License-Identifier: LGPL-2.1-or-later

import inspect

from python_suite import GstGpu, main, raises

from gi.repository import GLib, GObject  # isort: skip


def list_classes(base):
    members = (getattr(GstGpu, name) for name in dir(GstGpu) if name[0].isupper())
    return [each for each in members if inspect.isclass(each) and issubclass(each, base)]


def test_objects(config):
    whole_when_bare = {GstGpu.DrawList, GstGpu.ShapedText, GstGpu.Tracker}
    classes = set(list_classes(GObject.Object)) - whole_when_bare
    assert GstGpu.Program in classes
    for each in classes:
        with raises(TypeError, "abstract"):
            each()


def test_opaque_structs(config):
    for each in GstGpu.Image, GstGpu.Event, GstGpu.HostMemory, GstGpu.Format, GstGpu.Detection:
        with raises(TypeError, ""):
            each()


def open_context(config):
    device = GstGpu.Device.find(getattr(GstGpu.Backend, config.split("-")[0].upper()), -1)
    return GstGpu.Context.get_default(device)


def test_empty_description(config):
    with raises(GLib.Error, "format"):
        GstGpu.Image.new(open_context(config), GstGpu.ImageInfo())


def test_draw_list(config):
    _, info = GstGpu.ImageInfo.init(GstGpu.Format.from_name("RGBA"), 8, 8)
    bare = GstGpu.DrawList()
    bare.begin(8, 8)
    bare.add_fill(0, 0, 4, 4, 0xFFFFFFFF)
    bare.add_shaped_text(GstGpu.ShapedText(), 0, 0, 0xFFFFFFFF, 0)
    with raises(GLib.Error, ""):
        bare.run(GstGpu.Image.new(open_context(config), info))


main(
    [
        (test_objects, "*-pinned"),
        (test_opaque_structs, "*-pinned"),
        (test_draw_list, "*-pinned"),
        (test_empty_description, "*-pinned"),
    ]
)
