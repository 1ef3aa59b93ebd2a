"""Makes a track keep time: nothing in it waits for the robot, so it can go with a sound."""

import math
from dataclasses import replace

import numpy as np

from balance.reference import WalkVelocity
from balance.report import FloorPose
from robots.description.robot import Robot
from teleop.config import REAL_PACE, Config
from teleop.control.walking import walking_speeds
from teleop.motions.spline import Spline
from teleop.motions.track import Track

_WALK_START_AND_STOP_TIMES = 3.0  # of the gait's time to stop: it also starts, and slows as it arrives


def in_time(robot: Robot, config: Config, track: Track) -> Track:
    """The same motion, with keys for the time that it would wait: to leave the stand, and for each walk."""
    if track.keeps_time:
        return track
    times_s: list[float] = []
    keys_rad = []
    walks = {}
    walked_s = 0.0
    for key, (time_s, key_rad) in enumerate(zip(track.spline.times_s, track.spline.angles_rad, strict=True)):
        times_s.append(time_s + walked_s)
        keys_rad.append(key_rad)
        if key in track.walks:
            walks[len(times_s) - 1] = track.walks[key]
            walked_s += walk_time_s(robot, config, track.walks[key])
            times_s.append(time_s + walked_s)
            keys_rad.append(key_rad)
    timed = replace(track, spline=Spline(np.array(times_s), np.array(keys_rad)), walks=walks, keeps_time=True)
    return from_time_zero(robot, timed)


def from_time_zero(robot: Robot, track: Track) -> Track:
    """One whose first key is later starts from the stand."""
    spline = track.spline
    if not spline.times_s[0]:
        return track
    from_stand = Spline(np.insert(spline.times_s, 0, 0.0), np.vstack([robot.stand_rad, spline.angles_rad]))
    return replace(track, spline=from_stand, walks={key + 1: move for key, move in track.walks.items()})


def walk_time_s(robot: Robot, config: Config, move: FloorPose) -> float:
    """(way / top speed + turn / top rate) / pace, and the time to start and stop: an estimate, for a real robot."""
    speeds = walking_speeds(robot, config)
    way_s = speeds.share(WalkVelocity(move.x_m, move.y_m))
    turn_s = speeds.share(WalkVelocity(turn_rad_s=move.heading_rad))
    walking_s = (way_s + turn_s) / (config.pace or REAL_PACE)
    return math.ceil(10 * (walking_s + _WALK_START_AND_STOP_TIMES * speeds.stop_s)) / 10
