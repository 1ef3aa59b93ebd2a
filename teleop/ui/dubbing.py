"""Adds to a video the sound that was playing as each of its frames was taken."""

from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av

from recordings.sound import RATE_HZ, Soundtrack, write_samples
from robots.user_files import writing
from teleop.control.playhead import Playhead
from teleop.ui.sound_follower import SoundFollower

_BITS_A_SECOND = 160_000


def dub(path: Path, playheads: dict[int, Playhead | None], frames_a_second: Fraction) -> None:
    """`playheads` are by frame number, and None in silence. The pictures are copied as they are."""
    follower = SoundFollower()
    samples_of = lru_cache(maxsize=2)(Soundtrack.samples)
    written = 0
    with (
        writing(path) as aside,
        av.open(str(path.absolute())) as silent,
        av.open(str(aside.absolute()), "w", format="mp4") as container,
    ):
        container.metadata["encoding_tool"] = silent.metadata["encoder"]  # by which our own videos are known
        pictures = container.add_stream_from_template(silent.streams.video[0])
        sound = container.add_stream("aac", RATE_HZ, layout="stereo")
        sound.bit_rate = _BITS_A_SECOND
        packets = (packet for packet in silent.demux(silent.streams.video[0]) if packet.size)
        for packet, (number, playhead) in zip(packets, playheads.items(), strict=True):
            packet.stream = pictures
            container.mux(packet)
            count = round((number + 1) * RATE_HZ / frames_a_second) - written
            if playhead:
                left_out_s = float(number / frames_a_second) - written / RATE_HZ  # with any frames before this one
                time_s = playhead.time_s - left_out_s * playhead.speed
                block = follower.block(count, samples_of(playhead.soundtrack), time_s=time_s, speed=playhead.speed)
            else:
                block = follower.block(count, None)
            write_samples(container, sound, block, first=written)
            written += count
        container.mux(sound.encode(None))
