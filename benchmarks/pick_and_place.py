"""A scripted operator, who puts the twin SO-101's cube on its mat with the requests that the panel sends."""

import math

import numpy as np
from scipy.optimize import least_squares

from robots.kinematics.forward import Kinematics
from teleop.control.requests import MarkEpisode, MoveJoint, ScatterProps, Stop

BETWEEN_FINGERS_M = np.array([-0.004, 0, 0.02])  # where the cube should be in the tool's frame, with the jaw open
ABOVE_M = np.array([0, 0, 0.055])
OPEN_RAD = math.radians(35)
SHUT_RAD = math.radians(-10)
READY_RAD = np.radians([0, -50, 20, 80, 0, 35])  # drawn back, so that the arm hides little of the table
_AIM_WEIGHT_M = 0.02  # what a radian of aim is worth


class Operator:
    """A session's controls, and one of its observers. It knows where the objects are, and never corrects a miss."""

    def __init__(self, robot, *, episodes, rate_hz):
        self.placed = []  # whether each episode succeeded
        self._robot = robot
        self._rate_hz = rate_hz
        self._pose = Kinematics(robot)
        self._angles_rad = robot.stand_rad
        self._twin = None
        self._highest_m = 0.0
        self._script = self._session(episodes)

    def requests(self):
        return next(self._script, [Stop()])

    def observe(self, tick):
        self._twin = tick.twin
        self._highest_m = max(self._highest_m, tick.twin.props[1].centre_m[2])

    def _session(self, episodes):
        yield from self._move(self._angles_rad, 0.2)
        yield from self._move(READY_RAD, 1.5)
        for _ in range(episodes):
            yield [ScatterProps()]
            yield from self._move(READY_RAD, 0.3)
            self._highest_m = 0.0
            yield [MarkEpisode("toggle")]
            yield from self._episode()
            yield [MarkEpisode("toggle")]
            self.placed.append(self._is_placed())

    def _episode(self):
        _, cube, mat = self._twin.props
        across = _side_nearest(cube.axes, cube.centre_m)
        goal_m = np.append(mat.centre_m[:2], cube.centre_m[2] + 0.003)
        outward = goal_m * (1, 1, 0) / np.linalg.norm(goal_m[:2])
        for point_m, jaw_direction, jaw_rad, seconds in (
            (cube.centre_m + ABOVE_M, across, OPEN_RAD, 1.4),
            (cube.centre_m, across, OPEN_RAD, 0.9),
            (cube.centre_m, across, SHUT_RAD, 0.8),
            (cube.centre_m + ABOVE_M, across, SHUT_RAD, 0.7),
            (goal_m + ABOVE_M, outward, SHUT_RAD, 1.2),
            (goal_m, outward, SHUT_RAD, 0.8),
            (goal_m, outward, OPEN_RAD, 0.6),
            (goal_m + ABOVE_M, outward, OPEN_RAD, 0.6),
        ):
            yield from self._move(np.append(self._reach_rad(point_m, jaw_direction), jaw_rad), seconds)
        yield from self._move(READY_RAD, 1.0)

    def _move(self, goal_rad, seconds):
        """Along half a cosine."""
        start_rad = self._angles_rad
        for share in np.linspace(0, 1, round(seconds * self._rate_hz)):
            self._angles_rad = start_rad + (goal_rad - start_rad) * (1 - math.cos(math.pi * share)) / 2
            yield list(map(MoveJoint, self._robot.joint_names, self._angles_rad.tolist()))

    def _reach_rad(self, point_m, jaw_direction):
        """The five joints that put the point between the fingers, which point down and open along that direction."""
        robot = self._robot
        qpos = robot.stand_qpos.copy()

        def errors(angles_rad):
            qpos[robot.qpos_ids[:5]] = angles_rad
            self._pose.place(qpos)
            tool = self._pose.data.site(robot.hands[0].site)
            axes = tool.xmat.reshape(3, 3)
            aim = np.append(axes[:, 0] - (0, 0, -1), axes[:, 2] - jaw_direction)
            return np.append(tool.xpos + axes @ BETWEEN_FINGERS_M - point_m, _AIM_WEIGHT_M * aim)

        bounds = (robot.lower_rad[:5], robot.upper_rad[:5])
        return least_squares(errors, self._angles_rad[:5], bounds=bounds, ftol=1e-3, xtol=1e-3).x

    def _is_placed(self):
        """It was lifted by more than its own height, and now lies flat with its whole base on the mat."""
        _, cube, mat = self._twin.props
        half_side_m = cube.half_size_m[0]
        reach_m = np.abs(cube.centre_m - mat.centre_m) + np.abs(cube.axes) @ cube.half_size_m
        on_mat = (reach_m < mat.half_size_m)[:2].all() and abs(cube.centre_m[2] - half_side_m) < 0.001
        return bool(on_mat and self._highest_m > 3 * half_side_m)


def _side_nearest(axes, direction):
    """The one of a box's six outward normals that is nearest to the direction."""
    normals = np.vstack([axes.T, -axes.T])
    return normals[(normals @ (direction * (1, 1, 0))).argmax()]
