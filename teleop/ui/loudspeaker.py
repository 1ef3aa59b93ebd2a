"""Plays the playhead's sound, from another process."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, Self

from recordings.sound import RATE_HZ, Samples, Soundtrack
from teleop.control.playhead import Playhead
from teleop.control.tick import Stage, Tick
from teleop.runtime.worker import ParentLink, Worker, WorkerError
from teleop.ui.sound_follower import SoundFollower
from teleop.ui.window import hide_pygame_banner

BLOCK_SAMPLES = 512
OUTPUT_DELAY_S = 2 * BLOCK_SAMPLES / RATE_HZ  # from filling a block to its being heard (estimated)
_PATIENCE_S = 0.025  # beyond the next tick's time: then the loop has stalled, and the robot with it
_POLL_S = 0.002
_CLOSE_S = 2.0
_KEPT_SOUNDTRACKS = 3  # of those that were not known at the start


class Beat(NamedTuple):
    """A tick's playhead, and when that was on the clock that all processes share."""

    playhead: Playhead | None
    clock_s: float


def sounding(tick: Tick) -> Playhead | None:
    """The tick's playhead, if the robot is moving with it and it has a sound."""
    playhead = tick.playhead
    if playhead and playhead.soundtrack and playhead.running and tick.stage is Stage.FOLLOWING:
        return playhead
    return None


class Loudspeaker:
    """The sound follows the robot, never the other way round. Without a sound device, the session is silent.

    `soundtracks` are decoded before the session starts, and any other when it is first played. `delay_s` is how much
    later than usual this loudspeaker sounds.
    """

    def __init__(self, soundtracks: Iterable[Soundtrack], *, rate_hz: float, delay_s: float = 0.0) -> None:
        work = partial(_play, soundtracks=set(soundtracks), tick_s=1 / rate_hz, delay_s=delay_s)
        self._worker = Worker(work, patience_s=_CLOSE_S, keep_all=False)
        self.problem = ""

    def __enter__(self) -> Self:
        try:
            self._worker.start()
        except WorkerError as error:
            self.problem = f"Playing without sound: {error}. Plug in a loudspeaker, or add --mute."
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    def observe(self, tick: Tick) -> None:
        if self.problem:
            return
        playhead = tick.playhead
        if playhead and not sounding(tick):  # it is sent all the same, so that its sound is ready in time
            playhead = Playhead(time_s=0, duration_s=0, speed=0, running=False, soundtrack=playhead.soundtrack)
        self._worker.put(Beat(playhead, time.perf_counter()))


class Deck:
    """Is told of beats by one thread, and asked for blocks by the sound device's."""

    def __init__(
        self,
        soundtracks: Iterable[Soundtrack],
        *,
        tick_s: float,
        delay_s: float = 0.0,
        now_s: Callable[[], float] = time.perf_counter,
    ) -> None:
        self._known = {soundtrack: soundtrack.samples() for soundtrack in soundtracks}
        self._met: dict[Soundtrack, Samples] = {}
        self._tick_s = tick_s
        self._delay_s = OUTPUT_DELAY_S + delay_s
        self._now_s = now_s
        self._follower = SoundFollower()
        self._playing: tuple[Playhead, float, Samples] | None = None

    def note(self, beat: Beat) -> None:
        playhead = beat.playhead
        samples = self._samples(playhead.soundtrack) if playhead and playhead.soundtrack else None
        running = playhead is not None and playhead.running
        self._playing = (playhead, beat.clock_s, samples) if playhead and running and samples is not None else None

    def _samples(self, soundtrack: Soundtrack) -> Samples:
        if soundtrack in self._known:
            return self._known[soundtrack]
        if soundtrack not in self._met:
            self._met = dict(list(self._met.items())[1 - _KEPT_SOUNDTRACKS :]) | {soundtrack: soundtrack.samples()}
        return self._met[soundtrack]

    def block(self, count: int) -> Samples:
        playing = self._playing
        if playing is None:
            return self._follower.block(count, None)
        playhead, clock_s, samples = playing
        age_s = self._now_s() - clock_s
        if age_s > self._tick_s + _PATIENCE_S:
            return self._follower.block(count, None)
        heard_s = playhead.time_s + (age_s + self._delay_s) * playhead.speed
        return self._follower.block(count, samples, time_s=heard_s, speed=playhead.speed)


def _play(parent: ParentLink, *, soundtracks: set[Soundtrack], tick_s: float, delay_s: float) -> None:
    hide_pygame_banner()
    # ALSA prints a page of complaints where there is no sound card. A failure reaches the parent by its own way.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    from pygame._sdl2 import audio, sdl2

    deck = Deck(soundtracks, tick_s=tick_s, delay_s=delay_s)

    def fill(_: audio.AudioDevice, block: memoryview) -> None:
        block[:] = deck.block(BLOCK_SAMPLES).tobytes()

    sdl2.init_subsystem(sdl2.INIT_AUDIO)
    device = audio.AudioDevice(
        devicename=None,
        iscapture=False,
        frequency=RATE_HZ,
        audioformat=audio.AUDIO_S16,
        numchannels=2,
        chunksize=BLOCK_SAMPLES,
        allowed_changes=0,
        callback=fill,
    )
    device.pause(0)
    parent.ready()
    try:
        while parent.open:
            if beat := parent.take():
                deck.note(beat)
            time.sleep(_POLL_S)
    finally:
        device.close()
