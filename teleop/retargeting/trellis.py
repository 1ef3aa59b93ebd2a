"""The cheapest way through a grid of one arm's poses, by dynamic programming (Viterbi)."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from robots.description.robot import Array
from robots.kinematics.forward import Kinematics
from teleop.retargeting.limb_poses import aiming_joints, directions_in_poses

Costs = NDArray[np.float32]  # one for each cell

FINEST_CELL_RAD = math.radians(15)
MOST_CELLS = 6000  # an arm with more joints gets coarser cells
USUAL_STAGE_S = 0.1
TRAVEL_PRICE_S = 0.1  # turning a joint by an angle costs as much as missing by that angle for this long
RELUCTANCE = 0.25  # of that price, to leave a way that the arm is already on: or two equal ones would take turns
CONTORTION_PER_RAD = 0.005  # breaks ties toward the stand
SMALL_MISS_RAD = 0.1  # the grid cannot tell misses below this apart


class Trellis:
    """With u(q) the arm's two segments in the cell q, and d where they should point at the stage k:

        miss(q)  = Σ √(‖d − u(q)‖² + SMALL_MISS²) + CONTORTION·‖q − stand‖²
        costₖ(q) = miss(q)·stage + min [costₖ₋₁(p) + TRAVEL_PRICE·‖q − p‖₁]       over the p within a stage's reach

    So a swing takes the time that the servos need, and pays for every pose on its way. The grid is kept flat, with a
    border of infinite cost that is one reach wide: a move is then an offset, and the minimum is taken joint by joint.
    """

    def __init__(self, standing: Kinematics, limb: int) -> None:
        robot = standing.robot
        self.joints = aiming_joints(standing, limb)
        lower_rad = robot.lower_rad[self.joints]
        spans_rad = robot.upper_rad[self.joints] - lower_rad
        self.cell_rad = FINEST_CELL_RAD
        while np.prod(spans_rad / self.cell_rad + 1) > MOST_CELLS:
            self.cell_rad *= 1.05
        cell_s = self.cell_rad / float(robot.speed_limit_rad_s[self.joints].min())
        self._reach = min(max(round(USUAL_STAGE_S / cell_s), 1), 3)  # in cells
        self.stage_s = self._reach * cell_s

        # q
        intervals = np.maximum(np.rint(spans_rad / self.cell_rad), 1).astype(int)
        shape = (intervals + 1 + self._reach).tolist()
        places = np.indices(shape).reshape(len(shape), -1).T
        self.angles_rad: Array = lower_rad + places * spans_rad / intervals

        # u, and the part of the miss that does not depend on d
        self._directions = directions_in_poses(standing, limb, self.angles_rad).astype(np.float32)
        contortion_rad = CONTORTION_PER_RAD * ((self.angles_rad - robot.stand_rad[self.joints]) ** 2).sum(axis=1)
        in_range = (places <= intervals).all(axis=1)
        self._contortion_rad = np.where(in_range, contortion_rad, np.inf).astype(np.float32)

        # q − p, and its price
        self._strides = [math.prod(shape[joint + 1 :]) for joint in range(len(shape))]
        moves = np.array(list(product(range(-self._reach, self._reach + 1), repeat=len(shape))))
        self._cell_price = TRAVEL_PRICE_S * self.cell_rad
        self._offsets = moves @ self._strides
        self._reachable = frozenset(self._offsets.tolist())
        self._prices = self._cell_price * np.abs(moves).sum(axis=1)

        # Views for each move by one cell, made once: slicing costs as much as the arithmetic.
        self._spread = spread = np.empty_like(self._contortion_rad)
        self._moved = moved = np.empty_like(spread)
        self._cell_prices = np.full_like(spread, self._cell_price)
        self._moves = [
            (spread[stride:], moved[:-stride], spread[:-stride], moved[stride:])
            for stride in self._strides
            for _ in range(self._reach)
        ]

    def start(self, from_rad: Array) -> Costs:
        """cost₀: a way may begin anywhere, for the price of getting there from these angles of the arm's joints."""
        costs = TRAVEL_PRICE_S * self._travel_rad(from_rad)
        return np.where(np.isfinite(self._contortion_rad), costs, np.inf).astype(np.float32)

    def advance(self, before: Costs, wanted: Array, weight: float = 1.0) -> Costs:
        """costₖ, less a constant, from costₖ₋₁. `wanted` is d, (2, 3), with zeros for a segment that is unseen."""
        costs = np.subtract(before, before[before.argmin()], self._spread)
        for ahead, from_behind, behind, from_ahead in self._moves:
            np.add(costs, self._cell_prices, self._moved)
            np.minimum(ahead, from_behind, out=ahead)
            np.minimum(behind, from_ahead, out=behind)
        squares = (-2 * wanted[:, None]).astype(np.float32) @ self._directions
        squares += 2 + SMALL_MISS_RAD**2
        misses_rad = np.sqrt(squares)
        after: Costs = costs + (misses_rad[0, 0] + misses_rad[1, 0] + self._contortion_rad) * (weight * self.stage_s)
        return after

    def came_from(self, cell: int, before: Costs) -> int:
        """The p of that minimum."""
        cells = cell + self._offsets
        return int(cells[(before[cells] + self._prices).argmin()])

    def within_reach(self, cell: int, other: int) -> bool:
        return other - cell in self._reachable

    def cheapest_near(self, costs: Costs, cell: int) -> int:
        """The q of least cost(q) + RELUCTANCE·TRAVEL_PRICE·‖q − cell‖₁."""
        return int((costs + RELUCTANCE * TRAVEL_PRICE_S * self._travel_rad(self.angles_rad[cell])).argmin())

    def _travel_rad(self, from_rad: Array) -> Array:
        travel_rad: Array = np.abs(self.angles_rad - from_rad).dot(np.ones(len(from_rad)))
        return travel_rad
