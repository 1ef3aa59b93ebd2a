"""Dead reckoning: where on the floor the controller's model stands."""

import math
from dataclasses import replace

import numpy as np

from balance.reference import WalkVelocity
from balance.report import BalanceState, ControlReport, FloorPose, WalkState
from balance.state import LeggedModelState, turn_base
from balance.walking.floor import composed, offset_m, point_m
from robots.description.robot import Array


class Odometry:
    """Standing balance takes the robot to be at the origin, facing along x. So after a walk, the origin moves to it."""

    def __init__(self) -> None:
        self.origin = FloorPose()  # of the model's frame
        self.walked_m = 0.0
        self.turned_rad = 0.0
        self.steps = 0

    def count_step(self, start: FloorPose, end: FloorPose) -> None:
        self.walked_m += abs(point_m(end) - point_m(start))
        self.turned_rad += abs(end.heading_rad - start.heading_rad)
        self.steps += 1

    def move_origin(self, pose: FloorPose, model: LeggedModelState) -> None:
        """To a pose in the model's frame. Nothing moves on the floor."""
        self.origin = composed(self.origin, pose)
        old_origin_m = offset_m(pose, 0j)
        back = FloorPose(old_origin_m.real, old_origin_m.imag, -pose.heading_rad)
        model.pose.qpos[:] = _placed_qpos(back, model.pose.qpos)
        model.velocity[:2] = model.velocity[:2].dot(_turn(back))
        model.update()

    def standing(self, *, stepping: bool) -> WalkState:
        return WalkState(
            pose=self.origin,
            rest_pose=self.origin,
            walked_m=self.walked_m,
            turned_rad=self.turned_rad,
            steps=self.steps,
            stepping=stepping,
            velocity=WalkVelocity(),
            footsteps=(),
            zmp_path_m=np.empty((0, 2)),
        )

    def on_floor(self, report: ControlReport, walk: WalkState) -> ControlReport:
        """A report in the model's frame, as from where the robot began."""
        balance = report.balance and self._balance_on_floor(report.balance)
        qpos = _placed_qpos(self.origin, report.qpos)
        return replace(report, qpos=qpos, balance=balance, settled=report.settled and not walk.stepping, walk=walk)

    def _balance_on_floor(self, balance: BalanceState) -> BalanceState:
        turn = _turn(self.origin)
        shift_m = np.array(self.origin[:2])
        names = ("soles_m", "polygon_m", "com_asked_m", "com_m", "zmp_m", "capture_point_m")
        return replace(balance, **{name: getattr(balance, name).dot(turn) + shift_m for name in names})


def _turn(pose: FloorPose) -> Array:
    """Rows of points, times this, are turned by the heading."""
    cos = math.cos(pose.heading_rad)
    sin = math.sin(pose.heading_rad)
    return np.array([(cos, sin), (-sin, cos)])


def _placed_qpos(origin: FloorPose, qpos: Array) -> Array:
    placed = qpos.copy()
    base_m = point_m(origin, complex(qpos[0], qpos[1]))
    placed[:2] = base_m.real, base_m.imag
    turn_base(placed, origin.heading_rad)
    return placed
