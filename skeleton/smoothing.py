"""Takes the jitter out of a skeleton, with little lag: a One Euro filter on every joint."""

import math

import numpy as np

from skeleton.body import MISSING, Array, Body, Joint
from skeleton.low_pass import low_pass
from skeleton.vectors import ROW_SUMS

STILL_CUTOFF_HZ = 0.4
CUTOFF_HZ_PER_M_S = 20.0
SPEED_CUTOFF_HZ = 1.5
# A still joint seems to move from sensor noise alone. That speed is learnt: slowly upward, since moving looks alike.
NOISE_SPEED_PER_JITTER = 1.5
LEAST_NOISE_SPEED_M_S = 0.05
MOST_NOISE_SPEED_M_S = 0.25
LEARN_UP_S = 1.5
LEARN_DOWN_S = 0.3
LONGEST_GAP_S = 0.5


class Smoother:
    """Smooths hard while a joint is still, and hardly at all while it moves.

    smoothed = sensed − (sensed − last smoothed) · exp(−2π · cutoff · dt)
    cutoff = STILL_CUTOFF_HZ + CUTOFF_HZ_PER_M_S · max(speed − noise speed, 0)
    """

    def __init__(self) -> None:
        self._last: Body | None = None
        self._known = b""
        self._noise_speed_m_s = LEAST_NOISE_SPEED_M_S
        self._moves_m = np.zeros((len(Joint), 3))
        self._velocities_m_s = np.zeros((len(Joint), 3))

    def smooth(self, body: Body) -> Body:
        last = self._last
        dt_s = body.time_s - last.time_s if last else math.inf
        known_before = self._known
        self._known = (body.confidence > MISSING).tobytes()
        if last is None or not 0 < dt_s <= LONGEST_GAP_S:
            self._velocities_m_s[:] = 0
            self._last = body
            return body
        moves_m = body.positions_m - last.positions_m
        if self._known != known_before:  # a joint that comes or goes has not moved
            moves_m[np.minimum(last.confidence, body.confidence) == MISSING] = 0
        self._last = Body(
            time_s=body.time_s,
            positions_m=body.positions_m - moves_m * self._share_held_back(moves_m, dt_s),
            confidence=body.confidence,
            person_id=body.person_id,
            hands_closed=body.hands_closed,
            floor_up=body.floor_up,
            depth_trust=body.depth_trust,
            hands=body.hands,
            gaze=body.gaze,
        )
        return self._last

    def _share_held_back(self, moves_m: Array, dt_s: float) -> Array:
        """exp(−2π · cutoff · dt) for each joint, after bringing the speeds up to date."""
        kept = math.exp(-math.tau * SPEED_CUTOFF_HZ * dt_s)
        velocities_m_s = self._velocities_m_s
        velocities_m_s *= kept
        velocities_m_s += moves_m * ((1 - kept) / dt_s)
        noise_speed_m_s = self._learn_noise_speed(moves_m, dt_s)
        speeds_m_s = np.sqrt((velocities_m_s * velocities_m_s).dot(ROW_SUMS))
        speeds_m_s = np.maximum(speeds_m_s, noise_speed_m_s)
        exponent_per_hz = -math.tau * dt_s
        exponent_per_m_s = CUTOFF_HZ_PER_M_S * exponent_per_hz
        exponent_at_no_speed = (STILL_CUTOFF_HZ - CUTOFF_HZ_PER_M_S * noise_speed_m_s) * exponent_per_hz
        exponents: Array = speeds_m_s * exponent_per_m_s + exponent_at_no_speed
        return np.exp(exponents)

    def _learn_noise_speed(self, moves_m: Array, dt_s: float) -> float:
        """From the jitter: the root mean square of the change in the moves, over √2 · dt."""
        changes_m = (moves_m - self._moves_m).ravel()
        self._moves_m = moves_m
        jitter_m_s = math.sqrt(changes_m.dot(changes_m) / (2 * len(changes_m))) / dt_s
        measured_m_s = min(max(NOISE_SPEED_PER_JITTER * jitter_m_s, LEAST_NOISE_SPEED_M_S), MOST_NOISE_SPEED_M_S)
        learn_s = LEARN_UP_S if measured_m_s > self._noise_speed_m_s else LEARN_DOWN_S
        self._noise_speed_m_s = low_pass(self._noise_speed_m_s, measured_m_s, dt_s=dt_s, time_constant_s=learn_s)
        return self._noise_speed_m_s
