"""The robot in MuJoCo: gravity, contact, and servos with a real one's torque, speed and step size."""

import math
from collections import deque
from dataclasses import dataclass, replace

import mujoco
import numpy as np

from robots.description.robot import GRAVITY_M_S2, Array, Robot, Steps
from robots.kinematics.collision import self_collision_pairs, spec_with_pairs
from robots.kinematics.forward import Kinematics
from robots.twin.kit import Kit
from robots.twin.props import Prop, Scatter, add_props

TIMESTEP_S = 0.0025
_FIRM_CONTACT = (2 * TIMESTEP_S, 1.0)  # the stiffest that the step allows: plastic on a table
_LIMP_NM = 1e-9  # MuJoCo wants a force range that is not empty
_SCATTER_TRIES = 20  # for places that the robot is not in
_CORNERS = np.array([(1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)])
_BOTH_WAYS = np.array([-1.0, 1.0])


@dataclass(frozen=True, slots=True, eq=False)
class TwinState:
    qpos: Array  # of `Robot.model`, for `Kinematics.place`
    fallen: bool  # a part other than a foot has touched the floor, now or since it was last stood up
    self_contact: bool
    props: tuple[Prop, ...] = ()
    soles_m: Array | None = None  # (2, 4, 3): the corners of this kit's own soles
    com_m: Array | None = None  # its own centre of mass, dropped along gravity onto the floor


class Twin:
    """A simulated robot, seen from its servos. Joints are numbered as in `Robot.joint_names`."""

    def __init__(
        self, robot: Robot, kit: Kit | None = None, *, start_rad: Array | None = None, props: tuple[Prop, ...] = ()
    ) -> None:
        self.props = props  # as at the start
        self.robot = robot
        kit = kit or Kit()
        self._kit = kit
        self.model = _physics_model(robot, kit, props)
        self.data = mujoco.MjData(self.model)
        self.data.qpos[: robot.model.nq] = robot.stand_qpos
        if start_rad is not None:
            self.data.qpos[robot.qpos_ids] = start_rad
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        self._zero_error_rad = kit.zero_error_steps * robot.rad_per_step
        self._noise = np.random.default_rng(0)
        self._stall_torque_nm = robot.stall_torque_nm * kit.strength
        self._goals_rad: Array = self.data.qpos[robot.qpos_ids]
        self._controls = self.data.ctrl.reshape(-1, len(robot.joint_names))  # a second row, if the servos have play
        self._controls[:] = self._goals_rad
        self._play_nm = _stiffness_nm_rad(robot, kit) * kit.play_rad / 2
        self._in_transit: deque[tuple[int, Array]] = deque()
        self._goals_changed = False
        self._time_s = 0.0
        self._steps_done = 0
        self._fallen = False
        self._downhill = np.tan(kit.slope_rad)
        self._sole_sites = [sole.site for sole in robot.soles]
        half_sizes_m = [np.append(np.multiply(sole.half_size_m, kit.sole_scale), 0.0) for sole in robot.soles]
        self._sole_corners_m = np.array([_CORNERS * half_size_m for half_size_m in half_sizes_m])
        self._floor = self.model.geom("floor").id if robot.soles else -1
        feet = [self.model.site_bodyid[sole.site] for sole in robot.soles]
        self._is_robot = self.model.body_rootid[self.model.geom_bodyid] == self.model.body_rootid[robot.trunk]
        self._must_stay_up = self._is_robot & ~np.isin(self.model.geom_bodyid, feet)

    def set_goals(self, joints: list[int], positions: Steps | Array | list[int]) -> None:
        """Give these servos new goals, in steps. They act after the kit's delay."""
        robot = self.robot
        goals_rad = (positions - robot.zero_steps[joints]) * robot.rad_per_step[joints]
        self._goals_rad[joints] = goals_rad + self._zero_error_rad[joints]
        self._goals_changed = True

    def set_torque(self, joint: int, share: float) -> None:
        """Limit a servo to a share of its stall torque; 0 is limp."""
        limit_nm = max(share * self._stall_torque_nm[joint], _LIMP_NM)
        was_limp = self.model.actuator_forcerange[joint, 1] <= _LIMP_NM
        if was_limp:  # or it would twitch toward its goal of long ago
            self._controls[:, joint] = self._goals_rad[joint]
        ranges_nm = self.model.actuator_forcerange[joint :: len(self._play_nm)]
        ranges_nm[:] = max(self._play_nm[joint], _LIMP_NM) * _BOTH_WAYS if share else _LIMP_NM * _BOTH_WAYS
        ranges_nm[0] = (limit_nm + self._play_nm[joint] if share else _LIMP_NM) * _BOTH_WAYS

    def positions(self) -> Steps:
        """What each servo's own sensor reads."""
        angles_rad = self.data.qpos[self.robot.qpos_ids] - self._zero_error_rad
        steps = self.robot.to_steps(angles_rad)
        if self._kit.reading_noise_steps:
            steps += self._noise.normal(0, self._kit.reading_noise_steps, len(steps))
        return np.rint(steps).astype(np.int64)

    def loads(self) -> Array:
        """Each servo's effort, as a signed share of its stall torque."""
        return np.asarray(self.data.qfrc_actuator[self.robot.dof_ids] / self._stall_torque_nm)

    def advance(self, dt_s: float) -> None:
        if self._goals_changed:
            delay_steps = round(self._kit.delay_s / TIMESTEP_S)
            self._in_transit.append((self._steps_done + delay_steps, self._goals_rad.copy()))
            self._goals_changed = False
        self._time_s += dt_s
        last_step = round(self._time_s / TIMESTEP_S)
        while self._in_transit and self._in_transit[0][0] <= last_step:
            arrival_step, goals_rad = self._in_transit.popleft()
            self._run_to(arrival_step)
            self._controls[:] = goals_rad
        self._run_to(last_step)

    def state(self) -> TwinState:
        self_contact = bool(self._is_robot[self.data.contact.geom].all(axis=1).any())
        props = tuple(
            replace(prop, centre_m=self.data.xpos[body].copy(), axes=self.data.xmat[body].reshape(3, 3).copy())
            for body, prop in enumerate(self.props, self.robot.model.nbody)
        )
        qpos = self.data.qpos[: self.robot.model.nq].copy()
        state = TwinState(qpos, fallen=self._fallen, self_contact=self_contact, props=props)
        return self._with_footing(state) if self.robot.soles else state

    def _with_footing(self, state: TwinState) -> TwinState:
        data = self.data
        axes = data.site_xmat[self._sole_sites].reshape(2, 3, 3)
        soles_m = self._sole_corners_m @ axes.transpose(0, 2, 1) + data.site_xpos[self._sole_sites, None]
        com_m = data.subtree_com[self.model.body_rootid[self.robot.trunk]]
        return replace(state, soles_m=soles_m, com_m=com_m[:2] + com_m[2] * self._downhill)

    def stand_up(self, x_m: float = 0.0, y_m: float = 0.0, heading_rad: float = 0.0) -> None:
        """Put a robot that has soles at rest in its stand, at this place on the floor."""
        robot = self.robot
        qpos = robot.stand_qpos.copy()
        turn = np.array([math.cos(heading_rad / 2), 0, 0, math.sin(heading_rad / 2)])
        mujoco.mju_rotVecQuat(qpos[:3], robot.stand_qpos[:3], turn)
        mujoco.mju_mulQuat(qpos[3:7], turn, robot.stand_qpos[3:7])
        qpos[:2] += (x_m, y_m)
        self.data.qpos[: robot.model.nq] = qpos
        self.data.qvel[: robot.model.nv] = 0
        self._goals_rad[:] = robot.stand_rad
        self._controls[:] = self._goals_rad
        self._in_transit.clear()
        self._fallen = False
        mujoco.mj_forward(self.model, self.data)

    def put_props_back(self) -> None:
        self._place(self.props)

    def scatter_props(self, random: np.random.Generator) -> None:
        """Put them in new places within reach, where the robot is not in the way."""
        scatter = Scatter(self.robot, self.props)
        for _ in range(_SCATTER_TRIES):
            self._place(scatter.props(random))
            if not self._touches_loose_prop():
                return

    def _place(self, props: tuple[Prop, ...]) -> None:
        model = self.model
        for body, prop in enumerate(props, self.robot.model.nbody):
            if prop.loose:
                start = model.jnt_qposadr[model.body_jntadr[body]]
                self.data.qpos[start : start + 3] = prop.centre_m
                mujoco.mju_mat2Quat(self.data.qpos[start + 3 : start + 7], prop.axes.ravel())
            elif not prop.solid:
                self.data.mocap_pos[model.body_mocapid[body]] = prop.centre_m
        self.data.qvel[self.robot.model.nv :] = 0

    def _touches_loose_prop(self) -> bool:
        mujoco.mj_fwdPosition(self.model, self.data)
        bodies = self.model.geom_bodyid[self.data.contact.geom]
        loose = [body for body, prop in enumerate(self.props, self.robot.model.nbody) if prop.loose]
        of_robot = (bodies > 0) & (bodies < self.robot.model.nbody)
        return bool((of_robot.any(axis=1) & np.isin(bodies, loose).any(axis=1)).any())

    def _run_to(self, step: int) -> None:
        if step <= self._steps_done:
            return
        mujoco.mj_step(self.model, self.data, step - self._steps_done)
        self._steps_done = step
        if not self._fallen:
            geoms = self.data.contact.geom
            on_floor = geoms[:, 0] == self._floor  # MuJoCo lists a plane first
            self._fallen = bool((self._must_stay_up[geoms[:, 1]] & on_floor).any())


def _physics_model(robot: Robot, kit: Kit, props: tuple[Prop, ...]) -> mujoco.MjModel:
    spec = spec_with_pairs(robot, self_collision_pairs(robot))
    spec.option.timestep = TIMESTEP_S
    spec.option.gravity = _gravity_m_s2(kit)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    for pair in spec.pairs:
        pair.solref = _FIRM_CONTACT
    if props:
        add_props(spec, props, solref=_FIRM_CONTACT)
    if robot.soles:
        _add_floor(spec, kit.friction)
        _vary_legs(spec, robot, kit)
    strength = np.broadcast_to(kit.strength, len(robot.joint_names))
    _add_servos(spec, robot, kit)
    model = spec.compile()
    # A motor's torque falls to nothing at its free speed: damping = stall torque / free speed.
    model.dof_damping[robot.dof_ids] = robot.stall_torque_nm * strength / robot.free_speed_rad_s
    model.dof_armature[robot.dof_ids] = robot.rotor_inertia_kg_m2
    model.dof_frictionloss[robot.dof_ids] += robot.stall_torque_nm * kit.joint_friction
    model.jnt_limited[:] = False  # only the servos hold a joint within its working range
    _vary_masses(model, robot, kit)
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


def _add_floor(spec: mujoco.MjSpec, friction: float) -> None:
    for geom in spec.geoms:
        geom.contype = 1
    floor = spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), contype=0)
    floor.priority = 1  # its figures count, and not the other geom's
    floor.solref = _FIRM_CONTACT
    floor.friction[0] = friction


def _gravity_m_s2(kit: Kit) -> Array:
    """The floor stays z = 0, and gravity leans instead."""
    down = np.array([*np.tan(kit.slope_rad), -1.0])
    return np.asarray(GRAVITY_M_S2 * down / np.linalg.norm(down))


def _stiffness_nm_rad(robot: Robot, kit: Kit) -> Array:
    return robot.stiffness_nm_rad * kit.strength / kit.give_scale / (robot.measured_give or 1.0)


def _add_servos(spec: mujoco.MjSpec, robot: Robot, kit: Kit) -> None:
    """With e = goal − angle, k the stiffness and p = k × play / 2,

        torque = clip(k·e, ±(stall torque + p)) − clip(k·e, ±p)

    The second term is a second actuator, which takes the first's push away within the play.
    """
    stiffness_nm_rad = _stiffness_nm_rad(robot, kit)
    play_nm = stiffness_nm_rad * kit.play_rad / 2
    terms = [(stiffness_nm_rad, robot.stall_torque_nm * kit.strength + play_nm)]
    if play_nm.any():
        terms.append((-stiffness_nm_rad, np.maximum(play_nm, _LIMP_NM)))
    for gains_nm_rad, limits_nm in terms:
        for name, gain_nm_rad, limit_nm in zip(robot.joint_names, gains_nm_rad, limits_nm, strict=True):
            servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=limit_nm * _BOTH_WAYS)
            servo.set_to_position(kp=gain_nm_rad)


def _vary_legs(spec: mujoco.MjSpec, robot: Robot, kit: Kit) -> None:
    standing = Kinematics(robot)
    legs = {str(limb.name): set(limb.joints.tolist()) for limb in robot.limbs}
    waist = legs["left_leg"] & legs["right_leg"]
    for name, sole, outward in zip(("left_leg", "right_leg"), robot.soles, (1, -1), strict=True):
        hip = robot.model.dof_bodyid[robot.dof_ids[list(legs[name] - waist)]].min()
        parent_axes = standing.body_axes[robot.model.body_parentid[hip]]
        spec.bodies[hip].pos += parent_axes[1] * outward * kit.hips_out_m
        sole_axes = standing.data.geom_xmat[sole.geom].reshape(3, 3)
        spec.geoms[sole.geom].size *= np.array([*kit.sole_scale, 1.0])[np.abs(sole_axes).argmax(axis=0)]


def _vary_masses(model: mujoco.MjModel, robot: Robot, kit: Kit) -> None:
    mass_scale = np.broadcast_to(kit.mass_scale, robot.model.nbody)
    model.body_mass[: robot.model.nbody] *= mass_scale
    model.body_inertia[: robot.model.nbody] *= mass_scale[:, None]
    model.body_ipos[robot.trunk] += kit.trunk_shift_m
    model.body_sameframe[robot.trunk] = 0  # or MuJoCo would ignore the shift of a centred mass
