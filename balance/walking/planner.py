"""The planner for a robot that walks: it fills the contact plan from a walking pattern, and keeps the reckoning."""

import math

import numpy as np

from balance.contact.plan import ContactPlan, Footprint
from balance.dynamics.centroidal import CentroidalDynamics
from balance.reference import LEFT, Reference, WalkVelocity
from balance.report import FloorPose, Phase, PlannedStep, WalkState
from balance.state import LeggedModelState, MeasuredState
from balance.tuning import Tuning
from balance.walking.floor import between, composed, point_m
from balance.walking.odometry import Odometry
from balance.walking.pattern import GaitPose, WalkingPattern
from balance.walking.pelvis import Pelvis
from balance.walking.physique import Physique
from balance.walking.speeds import TopSpeeds
from robots.description.robot import Array


class WalkingPlanner:
    """Make one for each walk, once `ready_to_walk`. When its pattern has finished, the robot stands."""

    def __init__(
        self,
        plan: ContactPlan,
        *,
        model: LeggedModelState,
        centroidal: CentroidalDynamics,
        physique: Physique,
        speeds: TopSpeeds,
        odometry: Odometry,
        tuning: Tuning,
    ) -> None:
        self._plan = plan
        self._model = model
        self._physique = physique
        self._odometry = odometry
        self.pelvis = Pelvis(model, physique)
        left, right = (FloorPose(x_m, y_m, model.heading_rad(foot)) for foot, (x_m, y_m, _) in enumerate(model.soles_m))
        start = GaitPose(
            soles=(left, right),
            com_m=complex(*model.com_m[:2]),
            hip_height_m=float(self.pelvis.hips_m()[2]),
            lean_rad=self.pelvis.angles_rad()[:2],
        )
        self.pattern = WalkingPattern(start, complex(*centroidal.momentum[:2]), physique, speeds, tuning)
        self._path = between(left, right)
        plan.enter(Phase.BOTH_FEET)
        plan.hindrance = None

    def update(self, reference: Reference, state: MeasuredState) -> Reference:
        plan = self._plan
        pattern = self.pattern
        plan.pass_time(self._model.dt_s)
        if pattern.landed:
            step = pattern.steps[0]
            self._odometry.count_step(self._path, step.path)
            self._path = step.path
            plan.enter(Phase.LANDING)
            plan.enter(Phase.BOTH_FEET)
        pattern.advance(reference.walk, self._model.dt_s)
        if pattern.swung_share and plan.lifted is None:
            step = pattern.steps[0]
            plan.swing = step.foot
            plan.footprints[step.foot] = Footprint(*step.landing)
            plan.enter(Phase.ONE_FOOT)
        plan.left_share = pattern.pose.left_share
        plan.com_goal_m = (pattern.pose.com_m.real, pattern.pose.com_m.imag)
        reference = with_legs(reference, self._model.pose.angles_rad, self._physique)
        if self._physique.long_arms:
            directions = self._model.pose.directions()
            for arm in self._physique.long_arms:
                arm.bend(reference.angles_rad, directions)
        return reference

    def stop(self) -> None:
        """Leave the plan and the model as if the robot had begun here."""
        self._odometry.move_origin(between(*self.pattern.pose.soles), self._model)
        self._plan.replant()
        self._plan.left_share = None

    def state(self) -> WalkState:
        pattern = self.pattern
        odometry = self._odometry
        origin = odometry.origin
        zmp_path_m = np.array([point_m(origin, corner_m) for corner_m in pattern.preview.corners_m])
        return WalkState(
            pose=composed(origin, between(*pattern.pose.soles)),
            rest_pose=composed(origin, pattern.rest_pose()),
            walked_m=odometry.walked_m,
            turned_rad=odometry.turned_rad,
            steps=odometry.steps,
            stepping=True,
            velocity=pattern.steps[0].velocity if pattern.steps else WalkVelocity(),
            footsteps=tuple(PlannedStep(step.foot, composed(origin, step.landing)) for step in pattern.steps),
            zmp_path_m=zmp_path_m.view(float).reshape(-1, 2),
        )


def with_legs(reference: Reference, angles_rad: Array, physique: Physique) -> Reference:
    """Only the arms and head of a reference, on legs that are at these angles and stay together on the floor."""
    mixed_rad = reference.angles_rad.copy()
    mixed_rad[physique.leg_joints] = angles_rad[physique.leg_joints]
    return Reference(mixed_rad, stance_legs=(0.0, 0.0), walk=reference.walk)


def ready_to_walk(plan: ContactPlan, model: LeggedModelState, physique: Physique, tuning: Tuning) -> bool:
    """Whether it stands near enough to the way that it walks. If not, the standing planner must bring it there."""
    gait = tuning.gait
    left, right = plan.footprints
    apart_m = complex(left.x_m - right.x_m, left.y_m - right.y_m - physique.stance_width_m)
    bend_rad = max(knee.bend_rad(model.pose.angles_rad) for knee in model.knees)
    return (
        plan.lifted is None
        and min(plan.planted_s) >= tuning.rest_times * tuning.time_s
        and abs(apart_m) <= gait.start_stance_legs * tuning.length_m
        and bend_rad <= max(gait.knee_rad, model.knees[LEFT].bend_rad(model.robot.stand_rad)) + gait.start_crouch_rad
        and math.hypot(*Pelvis(model, physique).angles_rad()[:2]) <= gait.start_lean_rad
    )
