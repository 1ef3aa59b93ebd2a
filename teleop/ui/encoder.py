"""The video's own process: draws each shot and encodes it."""

import itertools
import os
import sys
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pygame
from av.container import OutputContainer
from PIL import Image

from robots.description.robot import Robot
from robots.user_files import writing
from teleop.control.playhead import Playhead
from teleop.records.output_kinds import VIDEO, tag
from teleop.runtime.worker import ParentLink
from teleop.ui.dubbing import dub
from teleop.ui.loudspeaker import sounding
from teleop.ui.projector import Projector
from teleop.ui.render import theme
from teleop.ui.shot import TickShot
from teleop.ui.views.scene import Scene

MP4_SIZE = (1280, 720)
GIF_SIZE = (960, 540)
_GIF_COMMENT = b"\x21\xfe"
_GIF_END = b";"
_NICENESS = 10  # the loop comes first
_BT_601 = 5  # FFmpeg's number for the colour space that the conversion uses; players guess BT.709 at this size


def encode(
    parent: ParentLink, robot: Robot, path: Path, *, title: str, frames_a_second: Fraction, projector: Projector | None
) -> None:
    """Each message is a frame's number and its shot."""
    scene = Scene(robot, title, keys=())
    parent.ready()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    shots = iter(parent)
    first = next(shots, None)
    if first is None:  # the session did not start, and an earlier video stays
        return
    with writing(path) as aside:
        _write(aside, scene, itertools.chain([first], shots), frames_a_second, projector)


def _write(
    path: Path,
    scene: Scene,
    shots: Iterable[tuple[int, TickShot]],
    frames_a_second: Fraction,
    projector: Projector | None,
) -> None:
    gif = path.suffix.lower() == ".gif"
    surface = pygame.Surface(GIF_SIZE if gif else MP4_SIZE, depth=32)
    palette = _gif_palette()
    playheads: dict[int, Playhead | None] = {}
    # An absolute path, or FFmpeg would take a name with a colon in it for an address.
    with av.open(str(path.absolute()), "w", format="gif" if gif else "mp4") as container:
        container.metadata["encoding_tool"] = tag(VIDEO.name)  # unlike a comment, an edited copy does not keep it
        add_stream = _add_gif_stream if gif else _add_h264_stream
        stream = add_stream(container, frames_a_second)
        stream.width, stream.height = surface.size
        for number, shot in shots:
            playheads[number] = sounding(shot.tick)
            scene.draw(surface, shot, projector.picture(shot.tick.inputs) if projector else None)
            frame = _indexed_frame(surface, palette) if gif else _bgra_frame(surface)
            frame.pts = number
            frame.time_base = 1 / frames_a_second
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    if gif and path.is_file():
        _add_gif_comment(path, tag(VIDEO.name).encode())
    elif any(playheads.values()) and path.is_file():
        dub(path, playheads, frames_a_second)


def _add_gif_comment(path: Path, comment: bytes) -> None:
    """FFmpeg writes no metadata into a GIF."""
    with path.open("r+b") as file:
        file.seek(-len(_GIF_END), os.SEEK_END)
        file.write(_GIF_COMMENT + bytes([len(comment), *comment, 0]) + _GIF_END)


def _add_gif_stream(container: OutputContainer, frames_a_second: Fraction) -> av.VideoStream:
    stream = container.add_stream("gif", frames_a_second)
    stream.pix_fmt = "pal8"
    return stream


def _add_h264_stream(container: OutputContainer, frames_a_second: Fraction) -> av.VideoStream:
    stream = container.add_stream("libx264", frames_a_second, {"preset": "superfast", "crf": "21"})
    stream.codec_context.thread_count = 1
    stream.codec_context.colorspace = _BT_601
    stream.pix_fmt = "yuv420p"
    return stream


def _gif_palette() -> Image.Image:
    """The theme's colours and their shades. One palette for all frames lets each store only what has changed."""
    lit_floor = tuple(np.add(theme.CARD, theme.FLOOR))
    ramps = [
        np.linspace(theme.BACKGROUND, theme.TEXT, num=56),
        np.linspace(theme.CARD, lit_floor, num=32),
        np.linspace(theme.BLACK, theme.TRUNK, num=16),
    ]
    for side in (theme.LEFT, theme.RIGHT):
        ramps.append(np.linspace(theme.BLACK, side, num=24))
        ramps.append(np.linspace(theme.CARD, side, num=10))
        ramps.append(np.linspace(side, theme.WHITE, num=8))
    for accent in (theme.GOOD, theme.WARNING, theme.BAD, theme.ZMP, theme.CAPTURE):
        ramps.append(np.linspace(theme.CARD, accent, num=12))
    colours = np.vstack(ramps).round().astype(np.uint8)
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.tobytes())
    return palette


def _bgra_frame(surface: pygame.Surface) -> av.VideoFrame:
    pixels = np.frombuffer(surface.get_buffer().raw, np.uint8).reshape(surface.height, surface.width, 4)
    return av.VideoFrame.from_numpy_buffer(pixels, format="bgra")


def _indexed_frame(surface: pygame.Surface, palette: Image.Image) -> av.VideoFrame:
    image = Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB"))
    indices = np.asarray(image.quantize(palette=palette, dither=Image.Dither.NONE))
    colours = np.reshape(palette.getpalette() or (), (-1, 3))
    argb = np.full((256, 4), 255, np.uint8)
    argb[: len(colours), 1:] = colours
    return av.VideoFrame.from_ndarray((indices, argb), format="pal8")  # type: ignore[arg-type]
