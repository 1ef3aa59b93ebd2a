"""Kinesthetic teaching: reads poses and movements from a robot that is limp, and is being moved by hand."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from robots.buses.chain import ServoChain
from robots.description.robot import Array, Indices, Robot
from robots.errors import BusError
from teleop.errors import InputError
from teleop.motions.motion_file import LONGEST_S
from teleop.motions.track import travel_time_s
from teleop.runtime.background import in_background
from teleop.runtime.ending import uninterrupted
from teleop.teach.trials import Series

PERIOD_S = 0.02
SILENT_S = 2.0
POSE_HOLD_S = 0.4
SHORTEST_TRAVEL_S = 1.0  # from one key pose to the next
_SMOOTHING_SAMPLES = 1.5  # the Gaussian's standard deviation


def joints_of(robot: Robot, part: str) -> Indices:
    """`part` is all, arms, left-arm or right-arm. An arm includes its wrist and hand."""
    if part == "all":
        return np.arange(len(robot.joint_names))
    limbs = [limb for limb in robot.limbs if "arm" in limb.name and part in ("arms", limb.name.replace("_", "-"))]
    if not limbs:
        raise InputError(f"{robot.name} has no {part}. Give --limp all.")
    joints = {int(joint) for limb in limbs for joint in limb.joints}
    forearms = {limb.bodies[1] for limb in limbs}
    model = robot.model
    for joint, body in enumerate(model.dof_bodyid[robot.dof_ids]):
        while body and body not in forearms:  # up the tree, as far as the world, which is body 0
            body = model.body_parentid[body]
        if body:
            joints.add(joint)
    return np.array(sorted(joints), dtype=np.intp)


def key_pose_series(robot: Robot, poses_rad: Sequence[Array]) -> Series:
    """Each pose held for a moment, with time to travel to the next."""
    changes_rad = np.diff(poses_rad, axis=0)
    travels_s = [max(travel_time_s(robot, change_rad), SHORTEST_TRAVEL_S) for change_rad in changes_rad]
    arrivals_s = np.cumsum([0.0, *(travel_s + POSE_HOLD_S for travel_s in travels_s)])
    departures_s = arrivals_s + POSE_HOLD_S
    times_s = np.column_stack([arrivals_s, departures_s]).ravel()
    return Series(times_s, np.repeat(poses_rad, 2, axis=0))


class KinestheticRecorder:
    """The joints that are not limp are reported as in the stand."""

    def __init__(
        self, chain: ServoChain, robot: Robot, joints: Indices, now_s: Callable[[], float] = time.perf_counter
    ) -> None:
        self._chain = chain
        self._robot = robot
        self._joints = joints
        self._now_s = now_s
        self._ids = [robot.servo_ids[joint] for joint in joints]
        chain.require_movable(robot, joints)

    @contextlib.contextmanager
    def limp(self) -> Iterator[None]:
        """However the block ends, each servo is then told to hold where it is, so nothing jumps."""
        try:
            self._chain.relax(self._ids)
            yield
        finally:
            with uninterrupted():
                self._chain.hold(self._ids)

    def pose_rad(self) -> Array:
        steps = self._chain.read_pose(self._robot)[self._joints].astype(float)
        return self._angles_rad(steps[None]).ravel()

    def movement(self, done: Callable[[float], bool]) -> Series:
        """Record until `done`, which is given the time so far. One that is interrupted is lost."""
        samples = self._samples(done)
        if np.isnan(samples).all(axis=0).any():
            raise InputError("That was too short to hear from every servo. Record for longer.")
        read_s = samples[:, 0]
        times_s = np.arange(0.0, read_s[-1] + PERIOD_S, PERIOD_S)
        steps_by_servo = [_cleaned(read_s, positions, times_s) for positions in samples.T[1:]]
        return Series(times_s, self._angles_rad(np.array(steps_by_servo).T))

    def movement_during(self, wait: Callable[[], object]) -> Series:
        """Record for as long as `wait` blocks, which it does on this thread."""
        with in_background(lambda stop: self.movement(lambda _: stop.is_set())) as recording:
            wait()
        return recording.result()

    def _samples(self, done: Callable[[float], bool]) -> Array:
        """(samples, 1 + servos): the time, then each position in steps, or NaN where there was no reply."""
        started_s = self._now_s()
        samples: list[list[float]] = []
        heard_s = dict.fromkeys(self._ids, 0.0)
        while True:
            time_s = self._now_s() - started_s
            if time_s >= LONGEST_S - 1 or (samples and done(time_s)):
                break
            readings = self._chain.read_all(self._ids, confirm=False)
            positions = [readings[servo].position if servo in readings else np.nan for servo in self._ids]
            samples.append([time_s, *positions])
            heard_s |= dict.fromkeys(readings, time_s)
            if silent := [str(servo) for servo, at_s in heard_s.items() if time_s - at_s > SILENT_S]:
                raise BusError(f"{self._chain.port}: id {', '.join(silent)} stopped answering. Check the cable.")
            next_due_s = started_s + time_s + PERIOD_S
            self._chain.sleep(max(next_due_s - self._now_s(), 0.0))
        return np.array(samples).reshape(-1, 1 + len(self._ids))

    def _angles_rad(self, steps: Array) -> Array:
        robot = self._robot
        whole = np.tile(robot.to_steps(robot.stand_rad), (len(steps), 1))
        whole[:, self._joints] = steps
        return robot.to_angles_rad(whole)


def _cleaned(read_s: Array, positions: Array, times_s: Array) -> Array:
    """Replies may have no checksum: a median drops the odd wrong one. Then the servo's steps are smoothed over."""
    heard = np.isfinite(positions)
    read_often = len(read_s) > len(times_s) / 2
    radius = 2 if read_often else 1
    # Not scipy's median_filter, which can return zeros for a very short series.
    padded = np.pad(positions[heard], radius, mode="reflect")
    medians = np.median(sliding_window_view(padded, 2 * radius + 1), axis=1)
    resampled = np.interp(times_s, read_s[heard], medians)
    return np.asarray(gaussian_filter1d(resampled, sigma=_SMOOTHING_SAMPLES, mode="nearest"))
