"""The surfaces that a robot is drawn with: its maker's meshes or our looks, and else its model's own shapes."""

import numpy as np

from robots.description.robot import Array, BodyMesh, Robot
from robots.kinematics.forward import Kinematics
from robots.twin.props import Prop
from teleop.ui.render import theme
from teleop.ui.render.mesh import Mesh, joined_by_colour, rounded_box, slab
from teleop.ui.render.solids import Form, Solids
from teleop.ui.render.theme import Colour
from teleop.ui.views.looks import looks_of
from teleop.ui.views.robot_solids import RobotSolids, body_colours

_TOLERANCE_SHARE = 1.4e-3  # of the robot's size: about half a pixel
_EDGE_TOLERANCES = 3  # the radius of a plain shape's edges, which catch the light
_MOST_EDGE_SHARE = 0.2  # of a prop's half size, or a large robot's small cube would be a ball
_SIDE_TINT = 0.45  # of a maker's colour, so that left and right are still told apart
_ON_AXIS = np.zeros((1, 2))


class RobotMeshes:
    def __init__(self, robot: Robot, solids: RobotSolids) -> None:
        self._tolerance_m = _TOLERANCE_SHARE * solids.size_m
        sides = body_colours(robot)
        by_body = looks_of(robot, sides, tolerance_m=self._tolerance_m)
        for mesh in robot.meshes:
            by_body.setdefault(mesh.body, []).append(_makers_mesh(mesh, side=sides[mesh.body]))
        dressed = set(by_body)
        for index, body in enumerate(solids.bodies.tolist()):
            if body not in dressed:
                by_body.setdefault(body, []).append(_solid_mesh(solids.local, index, self._tolerance_m))
        self._local = [(body, mesh) for body, meshes in by_body.items() for mesh in joined_by_colour(meshes)]

    def posed(self, kinematics: Kinematics) -> list[Mesh]:
        origins_m = kinematics.data.xpos
        return [mesh.placed(kinematics.body_axes[body], origins_m[body]) for body, mesh in self._local]

    def of_prop(self, prop: Prop) -> Mesh:
        edge_m = min(_EDGE_TOLERANCES * self._tolerance_m, _MOST_EDGE_SHARE * prop.half_size_m.min())
        faces = rounded_box(prop.half_size_m, radius_m=edge_m, tolerance_m=self._tolerance_m)
        return Mesh.of_faces(*faces, theme.OBJECT).placed(prop.axes, prop.centre_m)


def _makers_mesh(mesh: BodyMesh, *, side: Colour) -> Mesh:
    """One that is not closed is given an inside, which can be seen through its gaps."""
    triangles = mesh.triangles
    edges = {(start, end) for a, b, c in triangles.tolist() for start, end in ((a, b), (b, c), (c, a))}
    if any((end, start) not in edges for start, end in edges):
        triangles = np.vstack([triangles, triangles[:, ::-1]])
    return Mesh.of_faces(mesh.vertices_m, triangles, _shown_colour(mesh.colour, side=side))


def _shown_colour(makers: Colour | None, *, side: Colour) -> Colour:
    """Black would be lost on the dark ground, so the maker's colours run from a servo's grey to white."""
    if makers is None:
        return side
    red, green, blue = (low + (255 - low) * part // 255 for low, part in zip(theme.SERVO, makers, strict=True))
    return theme.mix((red, green, blue), side, 0 if side == theme.TRUNK else _SIDE_TINT)


def _solid_mesh(solids: Solids, index: int, tolerance_m: float) -> Mesh:
    half_size_m = solids.half_sizes_m[index]
    edge_m = _EDGE_TOLERANCES * tolerance_m
    match solids.forms[index]:
        case Form.BOX:
            vertices_m, triangles = rounded_box(half_size_m, radius_m=edge_m, tolerance_m=tolerance_m)
        case Form.CYLINDER:
            span_m = (-half_size_m[2], half_size_m[2])
            radius_m = half_size_m[0]
            vertices_m, triangles = slab(_ON_AXIS, span_m, radius_m=radius_m, bevel_m=edge_m, tolerance_m=tolerance_m)
        case Form.CAPSULE:
            radius_m = solids.radii_m[index]
            span_m = (-half_size_m[2] - radius_m, half_size_m[2] + radius_m)
            vertices_m, triangles = slab(_ON_AXIS, span_m, radius_m=radius_m, bevel_m=radius_m, tolerance_m=tolerance_m)
        case Form.ELLIPSOID:
            ball, triangles = slab(_ON_AXIS, (-1, 1), radius_m=1, bevel_m=1, tolerance_m=tolerance_m / max(half_size_m))
            vertices_m = ball * half_size_m
    mesh = Mesh.of_faces(vertices_m, triangles, solids.colours[index])
    return mesh.placed(_completed(solids.axes[index]), solids.centres_m[index])


def _completed(axes: Array) -> Array:
    """A rod's axes have only a z."""
    if axes[:, 0].any():
        return axes
    frame, _ = np.linalg.qr(axes[:, 2:], mode="complete")
    return np.roll(frame, -1, axis=1)
