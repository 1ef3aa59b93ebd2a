"""The sound against the robot, on an injected clock. The sound is a ramp, so each sample tells its own time."""

from dataclasses import dataclass

import numpy as np
import pytest

from recordings.sound import RATE_HZ, Soundtrack
from robots import load_robot
from teleop import open_demo
from teleop.config import Config
from teleop.control.pipeline import Pipeline
from teleop.control.plant import Plant
from teleop.control.playhead import Playhead
from teleop.control.requests import ScaleSpeed, Seek, ToggleFreeze, TogglePause
from teleop.motions.spline import Spline
from teleop.motions.track import Track
from teleop.scenario import clip_scenario, motion_scenario
from teleop.ui.loudspeaker import BLOCK_SAMPLES, OUTPUT_DELAY_S, Beat, Deck, Loudspeaker, sounding

HUNO = load_robot("rq-huno")
LEVELS_A_SECOND = 2000
SHOULDER = HUNO.joint_names.index("l_shoulder_pitch")
SHOULDER_DEG_S = -25
KEYS = {60: TogglePause(), 80: TogglePause(), 130: Seek(2), 220: ToggleFreeze(), 240: ToggleFreeze(), 300: Seek(-3)}


@dataclass(frozen=True)
class Ramp(Soundtrack):
    def __bool__(self):
        return True

    def samples(self):
        return np.repeat(np.arange(12 * RATE_HZ)[:, None] * LEVELS_A_SECOND // RATE_HZ, 2, axis=1).astype(np.int16)


def ticks_of(scenario, keys, count):
    plant = Plant.simulated(HUNO, rate_hz=50)
    pipeline = Pipeline(HUNO, scenario.config, scenario.sources, plant.bus.connect())
    ticks = [None]
    for index in range(count):
        requests = (keys[index],) if index in keys else ()
        tick = pipeline.step(scenario.feed.inputs(requests, plant.bus.feedback(), ticks[-1]))
        plant.bus.move(tick.positions)
        tick.twin = plant.advance(0.02)
        scenario.feed.prepare()
        ticks.append(tick)
    return ticks[1:]


def heard(beats, *, device_rate=1.0, jitter_s=0.0, delay_s=0.0):
    """The time at which each block's last sample is heard, and the time in the sound that it is. NaN is silence."""
    clock_s = 0.0
    deck = Deck([Ramp()], tick_s=0.02, delay_s=delay_s, now_s=lambda: clock_s)
    block_s = BLOCK_SAMPLES / RATE_HZ / device_rate
    random = np.random.default_rng(0)
    rows = []
    beats = list(beats)
    for due_s in np.arange(0, beats[-1].clock_s, block_s):
        clock_s = due_s + random.uniform(0, jitter_s)
        while beats and beats[0].clock_s <= clock_s:
            deck.note(beats.pop(0))
        level = deck.block(BLOCK_SAMPLES)[-1, 0]
        rows.append((due_s + OUTPUT_DELAY_S + block_s, level / LEVELS_A_SECOND if level else np.nan))
    return np.transpose(rows)


def steady_beats(seconds, *, stall_at_s=np.inf, stall_s=0.0):
    return [
        Beat(
            Playhead(time_s=time_s, duration_s=12, speed=1, running=True, soundtrack=Ramp()),
            time_s + stall_s * (time_s > stall_at_s),
        )
        for time_s in np.arange(0, seconds, 0.02)
    ]


def test_what_is_heard_is_within_40_ms_of_where_the_twins_arm_is_through_pauses_seeks_and_freezes():
    times_s = np.arange(7.0)
    keys_rad = np.tile(HUNO.stand_rad, (7, 1))
    keys_rad[:, SHOULDER] = np.radians(SHOULDER_DEG_S * times_s)
    track = Track(Spline(times_s, keys_rad), keeps_time=True, soundtrack=Ramp())
    ticks = ticks_of(motion_scenario(HUNO, Config(), [track]), KEYS, 420)
    heard_at_s, sound_s = heard(Beat(sounding(tick), tick.time_s) for tick in ticks)
    shoulder_deg = np.degrees([tick.twin.qpos[HUNO.qpos_ids][SHOULDER] for tick in ticks])
    robot_s = np.interp(heard_at_s, [tick.time_s + 0.02 for tick in ticks], shoulder_deg / SHOULDER_DEG_S)
    steady = (sound_s > 1) & (sound_s < 5)  # the arm starts and ends at rest
    assert steady.sum() > 300
    assert np.percentile(np.abs(sound_s - robot_s)[steady], 95) < 0.04  # a servo's step alone is 42 ms of this ramp
    for first, last in ((62, 80), (222, 240)):
        assert np.isnan(sound_s[(heard_at_s > 0.02 * first) & (heard_at_s < 0.02 * last)]).all()


def test_a_recordings_sound_follows_its_playhead_at_any_speed():
    scenario = clip_scenario(HUNO, Config(), open_demo())
    scenario.feed.soundtrack = Ramp()
    ticks = ticks_of(scenario, {1: Seek(1), 20: ScaleSpeed(2), 40: TogglePause(), 50: TogglePause(), 60: Seek(2)}, 90)
    heard_at_s, sound_s = heard(Beat(sounding(tick), tick.time_s) for tick in ticks)
    playhead_s = np.interp(heard_at_s, [tick.time_s for tick in ticks], [tick.inputs.time_s for tick in ticks])
    settled = np.abs(heard_at_s[:, None] - 0.02 * np.array([1, 20, 40, 50, 60, 90])).min(axis=1) > 0.05
    paused = (heard_at_s > 0.8) & (heard_at_s < 1.0)
    assert np.isnan(sound_s[settled & paused]).all()
    assert np.abs(sound_s - playhead_s)[settled & ~paused].max() < 0.01


def test_a_sound_card_with_a_wrong_clock_and_uneven_calls_is_followed_without_a_jump():
    heard_at_s, sound_s = heard(steady_beats(11), device_rate=1.003, jitter_s=0.015)
    assert np.abs(sound_s - heard_at_s)[1:].max() < 0.02
    assert np.abs(np.diff(sound_s[1:]) - BLOCK_SAMPLES / RATE_HZ).max() < 0.001


def test_the_sound_waits_for_a_loop_that_has_stalled():
    heard_at_s, sound_s = heard(steady_beats(3, stall_at_s=1, stall_s=0.5))
    assert np.isnan(sound_s[(heard_at_s > 1.1) & (heard_at_s < 1.5)]).all()
    assert np.abs(sound_s - heard_at_s + 0.5)[heard_at_s > 1.6].max() < 0.005


def test_a_late_loudspeaker_is_fed_early():
    heard_at_s, sound_s = heard(steady_beats(1), delay_s=0.2)
    assert np.median(sound_s - heard_at_s) == pytest.approx(0.2, abs=0.002)


def test_with_no_sound_device_the_session_is_silent_and_says_so(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    with Loudspeaker([], rate_hz=50) as loudspeaker:
        assert "without sound" in loudspeaker.problem and "--mute" in loudspeaker.problem
