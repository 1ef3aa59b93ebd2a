"""What a source of movement asks of the robot."""

from dataclasses import dataclass
from typing import NamedTuple

from robots.description.robot import Array

LEFT = 0
RIGHT = 1


class WalkVelocity(NamedTuple):
    """Along the robot's own axes, as it now faces. All zeros march on the spot."""

    forward_m_s: float = 0.0
    left_m_s: float = 0.0
    turn_rad_s: float = 0.0  # to its left


@dataclass(frozen=True, slots=True, eq=False)
class Reference:
    """A pose to get as near to as is safe. Sessions store these fields by name.

    The stance is how far the left foot is ahead of the right, and how much wider apart they are than in the stand, in
    leg lengths. Where it is not given, it is that of the angles.
    """

    angles_rad: Array
    lean_rad: tuple[float, float] = (0.0, 0.0)  # the trunk's roll (to its right) and pitch (forward)
    lift: int | None = None  # the foot that should be in the air, LEFT or RIGHT
    lift_soon: int | None = None  # a foot that is about to be, where the future is known
    stance_legs: tuple[float, float] | None = None
    may_step: bool = True  # whether a foot may be moved to match the stance
    turnout_rad: float = 0.0  # how far each foot points outward; legs with hip yaw step into it, as into a stance
    walk: WalkVelocity | None = None  # while given, the legs walk and only the rest of the pose is followed


def leftward(foot: int) -> int:
    """The sign of y on that foot's side."""
    return 1 if foot == LEFT else -1
