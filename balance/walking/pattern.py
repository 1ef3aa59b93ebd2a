"""One walk, from standing to standing: where the soles, the pelvis and the centre of mass are at each instant."""

import math
from dataclasses import dataclass

from balance.reference import LEFT, RIGHT, WalkVelocity, leftward
from balance.report import FloorPose
from balance.tuning import Tuning
from balance.walking.floor import between, offset_m, point_m
from balance.walking.pendulum import Pendulum, ZmpPreview
from balance.walking.physique import Physique
from balance.walking.speeds import TopSpeeds
from balance.walking.steps import Footstep, StepChooser

_PREVIEWED_STEPS = 3  # each counts a tenth as much as the one before
_SAME_TIME_S = 1e-9


@dataclass(frozen=True, slots=True, kw_only=True)
class GaitPose:
    soles: tuple[FloorPose, FloorPose]
    lifts_m: tuple[float, float] = (0.0, 0.0)
    com_m: complex
    hip_height_m: float
    lean_rad: tuple[float, float]  # the pelvis's roll and pitch
    zmp_m: complex = 0j
    left_share: float = 0.5  # of the weight


class WalkingPattern:
    """A step begins on both feet, while the ZMP crosses to the one that has just landed; then the other swings.

    The steps ahead are chosen afresh as each begins. The pattern knows nothing of joints.
    """

    def __init__(
        self, start: GaitPose, com_velocity_m_s: complex, physique: Physique, speeds: TopSpeeds, tuning: Tuning
    ) -> None:
        self._physique = physique
        self._speeds = speeds
        self._tuning = tuning
        self._gait = tuning.gait
        self._chooser = StepChooser(physique, speeds, tuning)
        self._crossing_s = tuning.gait.both_feet_share * speeds.step_s
        self._start = start
        self._walked_s = 0.0
        self._pendulum = Pendulum(tuning.gait.sway_times * physique.pendulum_time_s, start.com_m, com_velocity_m_s)
        self._footprints = list(start.soles)
        self._landed_lean_rad = 0.0
        self._time_s = 0.0  # into this step, or into the settling after the last
        self._wait_s = 0.0  # before the ZMP crosses: only a first step has any
        self._zmp_from_m = start.com_m
        self._left_share_from = 0.5
        self.pose = start
        self.steps: list[Footstep] = []  # the one under way, and those after it
        self.preview = ZmpPreview([(0.0, start.com_m)], self._pendulum.time_s)

    @property
    def swung_share(self) -> float:
        """How much of this step's swing is done: 0 while both feet are down."""
        if not self.steps:
            return 0.0
        swung_s = self._time_s - self._wait_s - self._crossing_s
        return min(max(swung_s / (self._speeds.step_s - self._crossing_s), 0.0), 1.0)

    @property
    def landed(self) -> bool:
        return self.swung_share > 1 - _SAME_TIME_S

    @property
    def finished(self) -> bool:
        return not self.steps and self._time_s >= self._gait.settle_times * self._physique.pendulum_time_s

    def rest_pose(self) -> FloorPose:
        """Where it would stand, if it were asked for no more."""
        if not self.steps:
            return between(*self._footprints)
        step = self.steps[0]
        return step.path if step.last else self._chooser.after(step, None).path

    def advance(self, wanted: WalkVelocity | None, dt_s: float) -> None:
        if self.landed:
            self._land(wanted)
        if not self.steps and wanted is not None and self._may_set_off():
            self._set_off(wanted, dt_s)
        zmp_m = self.preview.steer_m(self._pendulum, self._time_s, dt_s, gain=self._gait.capture_gain)
        self._pendulum = self._pendulum.after(dt_s, zmp_m)
        self._time_s += dt_s
        self._walked_s += dt_s
        self.pose = self._pose(zmp_m)

    def _may_set_off(self) -> bool:
        return not self._walked_s or self._time_s >= self._speeds.step_s / 2

    def _set_off(self, wanted: WalkVelocity, dt_s: float) -> None:
        middle = between(*self._footprints)
        standing = 1 - self._first_foot(wanted, middle)
        self._wait_s = round(self._gait.start_times * self._physique.pendulum_time_s / dt_s) * dt_s
        self._zmp_from_m = self._pendulum.capture_point_m
        self._left_share_from = self.pose.left_share
        self._plan(Footstep(standing, self._footprints[standing], middle, WalkVelocity()), wanted)

    def _first_foot(self, wanted: WalkVelocity, middle: FloorPose) -> int:
        """The one that has less of the weight already, or else the one on the side that it is going to."""
        weight_left_m = offset_m(middle, self._pendulum.capture_point_m).imag
        if abs(weight_left_m) > self._physique.stance_width_m / 4:
            return RIGHT if weight_left_m > 0 else LEFT
        return RIGHT if (wanted[1] or wanted[2]) < 0 else LEFT

    def _land(self, wanted: WalkVelocity | None) -> None:
        step = self.steps[0]
        self._footprints[step.foot] = step.landing
        self._landed_lean_rad = step.lean_rad
        self._zmp_from_m = self.preview.zmp_m(self._time_s)
        self._left_share_from = float(step.foot == RIGHT)
        self._wait_s = 0.0
        self._plan(step, wanted)

    def _plan(self, before: Footstep, wanted: WalkVelocity | None) -> None:
        """Choose the steps that follow `before`, and lay the ZMP under each foot that stands meanwhile."""
        self._time_s = 0.0
        self.steps = []
        corners = [(0.0, self._zmp_from_m)]
        time_s = self._wait_s
        if time_s:
            corners.append((time_s, self._zmp_from_m))
        other = self._footprints[1 - before.foot]
        while len(self.steps) < _PREVIEWED_STEPS and not (before.last and wanted is None):
            step = self._chooser.after(before, wanted)
            zmp_m = self._zmp_under_m(before, step)
            corners += [(time_s + self._crossing_s, zmp_m), (time_s + self._speeds.step_s, zmp_m)]
            time_s += self._speeds.step_s
            self.steps.append(step)
            other = before.landing
            before = step
        ahead_m = self._gait.zmp_forward_share * self._physique.half_sole_m[0]
        corners.append((time_s + self._crossing_s, point_m(between(other, before.landing), ahead_m)))
        self.preview = ZmpPreview(corners, self._pendulum.time_s)

    def _zmp_under_m(self, standing: Footstep, step: Footstep) -> complex:
        gait = self._gait
        forward_m = gait.zmp_forward_share * self._physique.half_sole_m[0]
        forward_m += gait.zmp_stride_share * step.velocity.forward_m_s * self._speeds.step_s
        outside_stand_m = (
            abs(offset_m(standing.path, point_m(standing.landing)).imag) - self._physique.stance_width_m / 2
        )
        inward_m = gait.zmp_inward_share * outside_stand_m
        return point_m(standing.landing, complex(forward_m, -leftward(standing.foot) * inward_m))

    def _pose(self, zmp_m: complex) -> GaitPose:
        gait = self._gait
        soles = list(self._footprints)
        lifts_m = [0.0, 0.0]
        pitch_rad = self._landed_lean_rad
        left_share_to = 0.5
        if self.steps:
            step = self.steps[0]
            swung = self.swung_share
            carried = _eased((swung - gait.carry_from) / (gait.carry_until - gait.carry_from))
            soles[step.foot] = between(soles[step.foot], step.landing, share=carried)
            lifted = abs(math.sin(math.pi * swung)) ** gait.lift_power
            lifts_m[step.foot] = gait.lift_legs * self._tuning.length_m * lifted
            pitch_rad += (step.lean_rad - pitch_rad) * _eased(swung)
            left_share_to = float(step.foot == RIGHT)
        crossed = min(max((self._time_s - self._wait_s) / self._crossing_s, 0.0), 1.0)

        pendulum = self._pendulum
        start = self._start
        crouched = _eased(self._walked_s / (gait.crouch_times * pendulum.time_s))
        # The hips sway as the pendulum does. Much of the legs' mass stays with the feet, so the whole sways less.
        feet_share = gait.feet_mass_scale * self._physique.feet_mass_share * crouched
        return GaitPose(
            soles=(soles[LEFT], soles[RIGHT]),
            lifts_m=(lifts_m[LEFT], lifts_m[RIGHT]),
            com_m=pendulum.com_m + (point_m(between(*soles)) - pendulum.com_m) * feet_share,
            hip_height_m=_mixed(start.hip_height_m, self._physique.hip_height_m, crouched),
            lean_rad=(_mixed(start.lean_rad[0], 0.0, crouched), _mixed(start.lean_rad[1], pitch_rad, crouched)),
            zmp_m=zmp_m,
            left_share=_mixed(self._left_share_from, left_share_to, crossed),
        )


def _mixed(first: float, last: float, share: float) -> float:
    return first + (last - first) * share


def _eased(share: float) -> float:
    """Smoothstep, 3s² − 2s³: from 0 to 1, starting and ending at rest."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)
