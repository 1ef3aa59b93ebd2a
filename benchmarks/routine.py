"""How well a saved motion stands for its recording, and how well a real sound server stays with the robot.

python -m benchmarks.routine [keys] [sound] [--kits N]

`sound` needs PulseAudio's programs (Debian's pulseaudio and pulseaudio-utils), and a machine that is otherwise idle.
"""

import argparse
import math
import multiprocessing
import os
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.balance import RECORDINGS, clips_of, in_split
from recordings import open_clip
from recordings.sound import RATE_HZ, open_sound
from robots import load_robot
from robots.twin.kit import Kit, worn_kit
from teleop.config import Config
from teleop.control.plant import Plant
from teleop.control.requests import Seek, ToggleFreeze, TogglePause
from teleop.evaluation.check import run_on_kit
from teleop.motions.spline import Spline
from teleop.motions.storing import encoded
from teleop.motions.track import Track, usual_tolerance_rad
from teleop.run import Outputs, run
from teleop.scenario import clip_scenario, motion_scenario
from teleop.teach.demonstration import clip_track
from teleop.ui.loudspeaker import Loudspeaker
from tests.sounds import onsets_s, write_clicks

HUNO = load_robot("rq-huno")
IS_LEG = np.isin(np.arange(len(HUNO.joint_names)), HUNO.leg_joints)
SHOULDER = HUNO.joint_names.index("l_shoulder_pitch")
LAGS_S = np.arange(-0.2, 0.2, 0.005)
LEAST_MOVEMENT_RAD = math.radians(5)  # a standard deviation; with less, a lag cannot be told
BEAT_S = 0.5
SWING_RAD = math.radians(25)
READ_SAMPLES = 96


class Watched:
    """The twin's joints at the end of each tick, by the playhead's time and by the wall's."""

    def __init__(self):
        self.rows = []
        self.clock_s = []

    def observe(self, tick):
        playhead = tick.playhead
        if playhead and 0 <= playhead.time_s <= playhead.duration_s:
            self.rows.append([playhead.time_s + 0.02, *tick.twin.qpos[HUNO.qpos_ids]])
            self.clock_s.append(time.perf_counter() + 0.02)


def lag_ms(played, copied, joints):
    times_s, angles = played[:, 0], played[:, 1:][:, joints]
    if angles.std(axis=0).max() < LEAST_MOVEMENT_RAD:
        return math.nan
    others = copied[:, 1:][:, joints].T
    errors = [
        (angles.T - [np.interp(times_s - lag_s, copied[:, 0], joint) for joint in others]).var(axis=1).sum()
        for lag_s in LAGS_S
    ]
    return 1000 * LAGS_S[np.argmin(errors)]


def saved_and_played(row, kits):
    clip = open_clip(RECORDINGS / row["file"])
    track = clip_track(HUNO, Config(), clip, tolerance_rad=usual_tolerance_rad(HUNO))
    copied, played = Watched(), Watched()
    run_on_kit(clip_scenario(HUNO, Config(), clip), Kit(), observers=[copied])
    run_on_kit(motion_scenario(HUNO, Config(), [track]), Kit(), observers=[played])
    copied, played = np.array(copied.rows), np.array(played.rows)
    apart = np.abs(played[:, 1:].T - [np.interp(played[:, 0], copied[:, 0], joint) for joint in copied[:, 1:].T])
    seeds = [seed for seed in range(3 * kits) if in_split(seed, "held-out")]
    runs = [run_on_kit(motion_scenario(HUNO, Config(), [track]), worn_kit(HUNO, seed)) for seed in seeds]
    return (
        len(track.spline.times_s) / track.duration_s,
        encoded(HUNO, track).count(b"\n") / track.duration_s,
        np.degrees(apart[~IS_LEG].mean()),
        np.degrees(apart[IS_LEG].mean()),
        lag_ms(played, copied, ~IS_LEG),
        lag_ms(played, copied, IS_LEG),
        sum(each.score.fell_at_s is not None for each in runs),
    )


def keys(options):
    rows = clips_of("held-out", "")
    with multiprocessing.get_context("spawn").Pool() as pool:
        results = np.array(pool.starmap(saved_and_played, [(row, options.kits) for row in rows], chunksize=1))
    print(f"Simulated: {len(rows)} held-out clips, saved and played, against the twin that copies the clip itself.")
    names = ("key poses a second", "lines a second", "arms apart, deg", "legs apart, deg", "arm lag, ms", "leg lag, ms")
    for name, column in zip(names, results.T, strict=False):
        least, median, most = np.nanpercentile(column, [0, 50, 100])
        print(f"{name:20} least {least:6.1f}  median {median:6.1f}  most {most:6.1f}")
    fallen = [row["file"] for row, result in zip(rows, results, strict=True) if result[-1]]
    print(f"{results[:, -1].sum():.0f} of {len(rows) * options.kits} runs on worn kits fell.", *fallen)


@contextmanager
def listening(folder):
    """A sound server of our own with no loudspeaker. Gives the blocks that it plays, each with the time of its end."""
    socket = folder / "socket"
    os.environ.update(PULSE_SERVER=f"unix:{socket}", SDL_AUDIODRIVER="pulseaudio")
    modules = [f"module-native-protocol-unix socket={socket} auth-anonymous=1", f"module-null-sink rate={RATE_HZ}"]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--log-level=0", *(f"--load={each}" for each in modules)]
    blocks = []
    with subprocess.Popen(command, env=os.environ | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}) as server:
        while not socket.exists():
            time.sleep(0.1)
        record = ["parec", "-d", "null.monitor", "--channels=1", f"--rate={RATE_HZ}", "--latency-msec=4"]
        with subprocess.Popen(record, stdout=subprocess.PIPE) as recorder:

            def read():
                while len(block := recorder.stdout.read(2 * READ_SAMPLES)) == 2 * READ_SAMPLES:
                    blocks.append((time.perf_counter(), np.frombuffer(block, np.int16)))

            reader = threading.Thread(target=read)
            reader.start()
            time.sleep(2.5)  # the server's first buffer is long
            try:
                yield blocks
            finally:
                recorder.terminate()
                reader.join()
                server.terminate()


class Keys:
    """A pause, a seek or a freeze every few seconds."""

    def __init__(self):
        presses = [TogglePause(), TogglePause(), Seek(2.3), ToggleFreeze(), ToggleFreeze(), Seek(-1.1)]
        self._presses = {107 + 113 * number: presses[number % len(presses)] for number in range(24)}
        self._tick = 0

    def requests(self):
        self._tick += 1
        return [self._presses[self._tick]] if self._tick in self._presses else []


def sound(_options):
    """The arm swings through its middle on every beat. Neither side of the comparison asks the playhead."""
    beats = 80
    times_s = np.concatenate([[0], BEAT_S * (np.arange(beats) + 0.5)])
    keys_rad = np.tile(HUNO.stand_rad, (len(times_s), 1))
    keys_rad[1:, SHOULDER] += SWING_RAD * (-1) ** np.arange(beats)
    watched = Watched()
    with tempfile.TemporaryDirectory() as folder, listening(Path(folder)) as blocks:
        clicks = write_clicks(Path(folder) / "clicks.wav", BEAT_S * np.arange(1, beats), BEAT_S * beats)
        track = Track(Spline(times_s, keys_rad), keeps_time=True, soundtrack=open_sound(clicks))
        with Loudspeaker([track.soundtrack], rate_hz=50) as loudspeaker:
            assert not loudspeaker.problem, loudspeaker.problem
            scenario = motion_scenario(HUNO, Config(), [track])
            plant = Plant.simulated(HUNO, rate_hz=50)
            run(scenario, plant, Outputs(attended=False), controls=[Keys()], observers=[loudspeaker, watched])
    ends_s, samples = zip(*blocks, strict=True)
    heard_s = np.interp(
        onsets_s(np.concatenate(samples)) * RATE_HZ, READ_SAMPLES * (np.arange(len(ends_s)) + 1), ends_s
    )
    swing = np.array(watched.rows)[:, 1 + SHOULDER] - HUNO.stand_rad[SHOULDER]
    clock_s = np.array(watched.clock_s)
    before = np.flatnonzero(swing[:-1] * swing[1:] < 0)
    crossed_s = clock_s[before] + np.diff(clock_s)[before] * swing[before] / (swing[before] - swing[before + 1])
    late_ms = 1000 * (heard_s - crossed_s[np.abs(heard_s[:, None] - crossed_s).argmin(axis=1)])
    print(f"{len(late_ms)} beats were heard, through 8 seeks, 4 pauses and 4 freezes. After the twin's arm, in ms:")
    print(f"least {late_ms.min():.0f}, median {np.median(late_ms):.0f}, most {late_ms.max():.0f}")
    print(f"{(np.abs(late_ms) <= 40).sum()} are within 40 ms.")


def main():
    parts = {"keys": keys, "sound": sound}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--kits", type=int, default=10)
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
