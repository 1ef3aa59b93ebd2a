"""Things for the twin to pick up: a table within a gripper's reach, a cube on it, and a mat to put the cube on."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import mujoco
import numpy as np

from robots.description.robot import Array, Hand, Robot
from robots.kinematics.arm import Arm
from robots.kinematics.collision import spec_with_pairs, table_height_m
from robots.kinematics.forward import Kinematics
from robots.kinematics.ik import InverseKinematics

CUBE_LENGTHS = 1 / 18  # its side, of the arm's length: about 25 mm for a hobby arm
MAT_CUBES = 3.0  # its side, of the cube's
DENSITY_KG_M3 = 700.0  # wood
FRICTION = 1.0  # estimated, for rubber pads
_STEEPEST_RAD = math.radians(50)  # a tool farther than this from pointing down cannot get round the cube
_SOFT_CONTACT = (0.02, 1.0)  # MuJoCo's default solref

# In lengths of the arm. Lists are in order of preference.
_FARTHEST_LENGTHS = 0.9  # from the first joint, so that there is reach to spare
_ASIDE_LENGTHS = 0.2  # a tool nearer than this to the first joint's vertical shows no direction
_CUBE_OUT_LENGTHS = (0.45, 0.4, 0.35, 0.6)
_TABLE_DROP_LENGTHS = np.arange(0.9, 0, -0.1)
_PAST_BASE_LENGTHS = 0.18  # how far the table goes on under the arm's base
_SHORT_TABLE_LENGTHS = 0.24  # from the cube to the near edge, where the robot is in the way of that
_PAST_CUBE_LENGTHS = 0.3
_HALF_WIDTH_LENGTHS = 0.4
_HALF_THICKNESS_LENGTHS = 0.012
_MAT_HALF_THICKNESS_LENGTHS = 0.0005
_PATCH_HALF_LENGTHS = (0.08, 0.25)  # outward and sideways: where things are scattered
_PATCH_NEARER_LENGTHS = 0.02  # its middle, than the cube's first place, which may be at the edge of reach

_APART_CUBES = 3.0  # between the cube's centre and the mat's, so that the cube starts clear of it
_SCATTER_TRIES = 64

# MuJoCo's contact bits.
_ROBOT = 1
_LOOSE = 2


@dataclass(frozen=True, slots=True, eq=False)
class Prop:
    """A box, in the world's frame."""

    name: str
    half_size_m: Array
    centre_m: Array
    axes: Array
    loose: bool
    solid: bool = True  # if not, it only marks a place, and nothing touches it

    @property
    def movable(self) -> bool:
        return self.loose or not self.solid


def table_and_cube(robot: Robot) -> tuple[Prop, ...]:
    """A table, a cube and a mat, in that order, for the first gripper that can come down on the cube.

    Nothing for a robot that has no such gripper, or that stands on soles.
    """
    if robot.soles:
        return ()
    for hand in robot.hands:
        if not hand.gripper:
            continue
        layout = _TableLayout(robot, hand)
        for table, cube in layout.candidates():
            if _clear_of_stand(robot, (table, cube)):
                return table, cube, layout.mat(table, cube)
    return ()


class Scatter:
    """New places for the cube and the mat that `table_and_cube` gave: apart, on the table, and within reach."""

    def __init__(self, robot: Robot, props: tuple[Prop, ...]) -> None:
        self._table, self._cube, self._mat = props
        layouts = (_TableLayout(robot, hand) for hand in robot.hands if hand.gripper)
        self._layout = next(layout for layout in layouts if layout.reaches_from_above(self._cube.centre_m))

    def props(self, random: np.random.Generator) -> tuple[Prop, ...]:
        """The cube is turned too. Where no two such places are found, each keeps its first."""
        cube = self._cube
        mat = self._mat
        found_m: list[Array] = []
        for place_m in self._layout.places_m(self._table, cube, random.uniform(-1, 1, (_SCATTER_TRIES, 2))):
            apart_m = [other_m for other_m in found_m if math.dist(place_m, other_m) > _apart_m(cube)]
            if apart_m:
                cube = replace(cube, centre_m=apart_m[0])
                mat = replace(mat, centre_m=np.append(place_m[:2], mat.centre_m[2]))
                break
            found_m.append(place_m)
        turn_rad = random.uniform(-math.pi / 4, math.pi / 4)  # a quarter turn more is the same cube
        cos = math.cos(turn_rad)
        sin = math.sin(turn_rad)
        return self._table, replace(cube, axes=np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])), mat


def _apart_m(cube: Prop) -> float:
    return float(_APART_CUBES * 2 * cube.half_size_m[0])


class _TableLayout:
    """Where a table and its cube could stand for one hand, with the robot in its stand. All in the world's frame."""

    def __init__(self, robot: Robot, hand: Hand) -> None:
        self._arm = Arm(robot, hand)
        self._inverse = InverseKinematics(self._arm)
        self._length_m = self._arm.length_m
        self._half_cube_m = CUBE_LENGTHS * self._length_m / 2
        self._own_table_m = table_height_m(robot)

        standing = Kinematics(robot)
        self._base_axes = standing.trunk_axes @ hand.base_axes
        self._base_m = standing.data.xpos[robot.trunk] + standing.trunk_axes @ hand.base_m
        self._first_joint_m = self._base_m + self._base_axes @ self._arm.geometry.points_m[0]
        self._outward = self._axis_toward(standing.data.site_xpos[hand.site])

    def candidates(self) -> Iterator[tuple[Prop, Prop]]:
        """Those at which the tool reaches the cube from above: the robot's own table first, then from the lowest up."""
        levels_m = self._first_joint_m[2] - self._length_m * _TABLE_DROP_LENGTHS
        tops_m = (self._own_table_m, *levels_m[levels_m > self._own_table_m])
        for top_m in filter(math.isfinite, tops_m):
            for out_lengths in _CUBE_OUT_LENGTHS:
                out_m = self._first_joint_m + self._outward * out_lengths * self._length_m
                cube_m = out_m * (1, 1, 0) + (0, 0, top_m + self._half_cube_m)
                if not self.reaches_from_above(cube_m):
                    continue
                cube = Prop("cube", np.full(3, self._half_cube_m), centre_m=cube_m, axes=np.eye(3), loose=True)
                for back_lengths in (out_lengths + _PAST_BASE_LENGTHS, _SHORT_TABLE_LENGTHS):
                    yield self._table_under(cube_m, back_lengths), cube

    def places_m(self, table: Prop, cube: Prop, shares: Array) -> Iterator[Array]:
        """The cube's centre at each of these that the tool reaches, and at which a mat would lie wholly on the table.

        `shares` is (n, 2): outward and leftward, from -1 to 1 across the patch around the cube's first place.
        """
        leftward = np.cross((0, 0, 1), self._outward)
        room_m = table.half_size_m[:2] - MAT_CUBES * self._half_cube_m
        for out_lengths, left_lengths in shares * _PATCH_HALF_LENGTHS - (_PATCH_NEARER_LENGTHS, 0):
            place_m = cube.centre_m + self._length_m * (out_lengths * self._outward + left_lengths * leftward)
            if (np.abs(place_m - table.centre_m)[:2] < room_m).all() and self.reaches_from_above(place_m):
                yield place_m

    def mat(self, table: Prop, cube: Prop) -> Prop:
        """Level with the cube and to its left or, where the tool does not reach there, nearer to the arm."""
        shares = np.array(list(itertools.product(np.linspace(0.25, -1, 11), (0.85, -0.85))))
        place_m = next(self.places_m(table, cube, shares), cube.centre_m)
        half_thickness_m = _MAT_HALF_THICKNESS_LENGTHS * self._length_m
        half_side_m = MAT_CUBES * self._half_cube_m
        half_size_m = np.array([half_side_m, half_side_m, half_thickness_m])
        centre_m = place_m + np.array([0, 0, half_thickness_m - self._half_cube_m])
        return Prop("mat", half_size_m, centre_m=centre_m, axes=np.eye(3), loose=False, solid=False)

    def _axis_toward(self, tool_m: Array) -> Array:
        """The one of ±x and ±y that points most nearly from the first joint to the tool."""
        aside_m = (tool_m - self._first_joint_m) * (1, 1, 0)
        distance_m = np.linalg.norm(aside_m)
        direction = aside_m / distance_m if distance_m > _ASIDE_LENGTHS * self._length_m else np.array([1.0, 0, 0])
        axis = np.abs(direction).argmax()
        outward: Array = np.eye(3)[axis] * np.sign(direction[axis])
        return outward

    def reaches_from_above(self, cube_m: Array) -> bool:
        if math.dist(cube_m, self._first_joint_m) > _FARTHEST_LENGTHS * self._length_m:
            return False
        down = -self._base_axes[2]
        grasp = self._inverse.solve(self._in_base_frame(cube_m), down, near_rad=self._arm.stand_rad, starts=4)
        above_m = cube_m + np.array([0, 0, 10 * self._half_cube_m])
        approach = self._inverse.refine(grasp.angles_rad, self._in_base_frame(above_m))
        misses = max(grasp.miss_m, approach.miss_m) > self._half_cube_m / 4
        return not (misses or grasp.miss_rad > _STEEPEST_RAD)

    def _in_base_frame(self, point_m: Array) -> Array:
        in_base_m: Array = (point_m - self._base_m) @ self._base_axes
        return in_base_m

    def _table_under(self, cube_m: Array, back_lengths: float) -> Prop:
        """It runs from `back_lengths` before the cube to a little past it."""
        half_depth_lengths = (back_lengths + _PAST_CUBE_LENGTHS) / 2
        half_top_lengths = np.where(self._outward[:2], half_depth_lengths, _HALF_WIDTH_LENGTHS)
        half_size_m = self._length_m * np.array([*half_top_lengths, _HALF_THICKNESS_LENGTHS])
        shift_m = self._outward * self._length_m * (_PAST_CUBE_LENGTHS - back_lengths) / 2
        centre_m = cube_m + shift_m - (0, 0, self._half_cube_m + half_size_m[2])
        return Prop("table", half_size_m, centre_m=centre_m, axes=np.eye(3), loose=False)


def _clear_of_stand(robot: Robot, props: tuple[Prop, ...]) -> bool:
    spec = spec_with_pairs(robot, {})
    add_props(spec, props, solref=_SOFT_CONTACT)
    data = mujoco.MjData(spec.compile())
    data.qpos[: robot.model.nq] = robot.stand_qpos
    mujoco.mj_fwdPosition(data.model, data)
    bodies = data.model.geom_bodyid[data.contact.geom]
    is_robot = (bodies > 0) & (bodies < robot.model.nbody)
    return not is_robot.any()


def add_props(spec: mujoco.MjSpec, props: tuple[Prop, ...], *, solref: tuple[float, float]) -> None:
    """After the robot's own bodies, in order. Only contact and friction ever hold them."""
    for geom in spec.geoms:
        geom.contype = _ROBOT
    # With MuJoCo's defaults, a squeezed object creeps out from between the fingers.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    for prop in props:
        quaternion = np.empty(4)
        mujoco.mju_mat2Quat(quaternion, prop.axes.ravel())
        body = spec.worldbody.add_body(pos=prop.centre_m, quat=quaternion, mocap=not prop.solid)
        if not prop.solid:
            continue
        box = body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=prop.half_size_m, density=DENSITY_KG_M3)
        box.contype = _LOOSE if prop.loose else 0
        box.conaffinity = _ROBOT | _LOOSE
        box.priority = 1  # its figures count, and not the other geom's
        box.solref = solref
        box.solimp[:2] = (0.99, 0.999)
        box.friction[0] = FRICTION
        if prop.loose:
            body.add_freejoint()
    ground_m = min(0.0, *(prop.centre_m[2] - prop.half_size_m[2] for prop in props))
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), pos=(0, 0, ground_m), contype=0, conaffinity=_LOOSE
    )
