"""Where the next foot lands, for the velocity that is asked for."""

import cmath
import math
from dataclasses import dataclass

from balance.qp import clamped
from balance.reference import WalkVelocity, leftward
from balance.report import FloorPose
from balance.tuning import Tuning
from balance.walking.floor import between, moved, offset_m, point_m
from balance.walking.physique import Physique, Turning
from balance.walking.speeds import TopSpeeds


@dataclass(frozen=True, slots=True)
class Footstep:
    foot: int
    landing: FloorPose
    path: FloorPose  # the point of the robot's path that it lands beside
    velocity: WalkVelocity
    lean_rad: float = 0.0  # the pelvis's pitch as it lands
    last: bool = False  # it brings the feet together


class StepChooser:
    """Each step moves a point along the path, and lands a foot beside it.

    The feet never cross or toe in: the one that leads a sidestep or a turn takes two steps' worth, and the other
    closes. Without hip yaw, a level sole still turns against a pelvis that is pitched by θ, if its leg is rolled. So

        ψ_left − ψ_right = −θ·splay / ankle_to_hip

    and such a robot turns with its feet apart, leaning back as one lands and forward as the other does. Nothing slips.
    """

    def __init__(self, physique: Physique, speeds: TopSpeeds, tuning: Tuning) -> None:
        self._physique = physique
        self._speeds = speeds
        self._tuning = tuning
        self._gait = tuning.gait

    def after(self, before: Footstep, wanted: WalkVelocity | None) -> Footstep:
        if wanted is None:
            return self._closing(before)
        foot = 1 - before.foot
        step_s = self._speeds.step_s
        velocity = self._toward(before.velocity, self._speeds.limit(wanted))
        left_m = 2 * step_s * velocity.left_m_s if velocity.left_m_s * leftward(foot) > 0 else 0.0
        stride_m = complex(step_s * velocity.forward_m_s, left_m)
        beside_m = 1j * leftward(foot) * self._width_m(velocity) / 2
        if self._physique.turning is Turning.HIP_YAW:
            turn_rad = 2 * step_s * velocity.turn_rad_s if velocity.turn_rad_s * leftward(foot) > 0 else 0.0
            lean_rad = 0.0
        else:
            apart_m = offset_m(before.landing, point_m(before.path, stride_m + beside_m))
            turn_rad, lean_rad = self._leaning_turn(step_s * velocity.turn_rad_s, abs(apart_m.imag))
        path = moved(before.path, stride_m * cmath.rect(1.0, turn_rad / 2), turn_rad)
        return Footstep(foot, moved(path, beside_m), path, velocity, -leftward(foot) * lean_rad)

    def _closing(self, before: Footstep) -> Footstep:
        foot = 1 - before.foot
        width_m = self._physique.stance_width_m + self._tuning.landing_gap_legs * self._tuning.length_m
        landing = moved(before.landing, 1j * leftward(foot) * width_m)
        return Footstep(foot, landing, between(before.landing, landing), WalkVelocity(), last=True)

    def _toward(self, velocity: WalkVelocity, wanted: WalkVelocity) -> WalkVelocity:
        change = WalkVelocity(*[to - now for now, to in zip(velocity, wanted, strict=True)])
        steps = max(self._speeds.share(change) / self._gait.speed_change_share, 1.0)
        return WalkVelocity(*[now + part / steps for now, part in zip(velocity, change, strict=True)])

    def _width_m(self, velocity: WalkVelocity) -> float:
        physique = self._physique
        wider_m = self._gait.wider_legs * self._tuning.length_m
        if physique.turning is Turning.LEANING:
            # The turn is the product of the splay and the lean, so each grows as its root.
            top_turn_rad = self._speeds.turn_rad_s * self._speeds.step_s
            top_splay_m = physique.ankle_to_hip_m * top_turn_rad / self._gait.turning_lean_rad
            splay_m = top_splay_m * math.sqrt(abs(velocity.turn_rad_s) / self._speeds.turn_rad_s)
            wider_m = max(wider_m, splay_m - physique.splay_m)
        return physique.stance_width_m + wider_m

    def _leaning_turn(self, wanted_rad: float, width_m: float) -> tuple[float, float]:
        """As much of a turn as feet so far apart allow, and the lean that gives it."""
        physique = self._physique
        splay_rad = (width_m - physique.stance_width_m + physique.splay_m) / physique.ankle_to_hip_m
        if splay_rad <= 0:
            return 0.0, 0.0
        lean_rad = clamped(wanted_rad / splay_rad, self._gait.turning_lean_rad)
        return lean_rad * splay_rad, lean_rad
