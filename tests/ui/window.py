"""A mouse, a keyboard and a screen, for a script that runs in Blender's window under Xvfb.

Steps are generators. Each `yield` lets Blender handle events and draw.
"""

import os
import struct
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np


def run(steps):
    """Blender exits with 0 only if all the steps succeed."""

    def advance():
        try:
            return next(steps) or 0.01
        except StopIteration:
            status = 0
        except Exception:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        os._exit(status)

    bpy.app.timers.register(advance, first_interval=0.5, persistent=True)


def window():
    return bpy.context.window_manager.windows[0]


def area(kind="VIEW_3D"):
    return next(one for one in window().screen.areas if one.type == kind)


def region(kind, of="VIEW_3D"):
    return next(one for one in area(of).regions if one.type == kind)


def middle(box):
    return box.x + box.width // 2, box.y + box.height // 2


def until(condition, what):
    for _ in range(600):
        if condition():
            return
        yield 0.25  # longer than the pause that the panel waits for
    raise AssertionError(f"Still waiting until {what}")


def send(kind, value, at, **more):
    window().event_simulate(kind, value, x=at[0], y=at[1], **more)


def move(at):
    send("MOUSEMOVE", "NOTHING", at)
    yield 0.03


def press(key, at, **modifiers):
    yield from move(at)
    send(key, "PRESS", at, **modifiers)
    yield
    send(key, "RELEASE", at, **modifiers)
    yield


def type_text(text, at):
    for letter in text:
        key = "SPACE" if letter == " " else letter.upper()
        send(key, "PRESS", at, unicode=letter)
        send(key, "RELEASE", at)
    yield


def drag(at, distance):
    yield from move(at)
    send("LEFTMOUSE", "PRESS", at)
    yield
    for step in range(1, 7):
        yield from move((at[0] + distance * step // 6, at[1]))
    send("LEFTMOUSE", "RELEASE", (at[0] + distance, at[1]))
    yield 0.1


def find(name):
    """Where the sidebar shows a custom property, found by running the mouse down it."""
    box = region("UI")
    for y in range(box.y + box.height - 96, box.y, -23):
        at = (box.x + box.width * 3 // 5, y)
        yield from move(at)
        yield from move(at)  # Blender may not have handled the first yet
        with bpy.context.temp_override(window=window(), area=area(), region=box):
            if bpy.context.property and bpy.context.property[1] == f'["{name}"]':
                return at
    raise AssertionError(f"The sidebar does not show {name}")


def grab(box=None):
    """RGB from 0 to 1, bottom row first. Blender's own screenshots are black under Xvfb."""
    dump = Path(os.environ["XVFB_FOLDER"], "Xvfb_screen0").read_bytes()
    header = struct.unpack(">25I", dump[:100])
    width, height, colours = header[4], header[5], header[19]
    pixels = np.frombuffer(dump, np.uint8, width * height * 4, header[0] + 12 * colours)
    pixels = pixels.reshape(height, width, 4)[::-1, :, 2::-1] / 255
    return pixels[box.y : box.y + box.height, box.x : box.x + box.width] if box else pixels


def save(pixels, path):
    height, width, _ = pixels.shape
    image = bpy.data.images.new("Screenshot", width, height)
    image.pixels.foreach_set(np.dstack([pixels, np.ones((height, width))]).astype("f").ravel())
    image.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    image.save(filepath=str(path), quality=90)
    bpy.data.images.remove(image)
