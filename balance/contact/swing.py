"""How a lifted sole moves: straight up until it cannot scuff, then freely; over to its footprint, then softly down."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from balance.contact.plan import ContactPlan
from balance.qp import clamped
from balance.report import Phase
from balance.tuning import Tuning

SoleAim = tuple[list[float], list[float]]  # six weights, then the velocity and spin that are wanted


class _Steering(NamedTuple):
    velocity_m_s: tuple[float, float, float]
    slide_weight: float
    rise_weight: float
    tilt_weight: float
    twist_weight: float


def swing_aim(plan: ContactPlan, errors: Sequence[float], tuning: Tuning, *, lowest_m: float, dt_s: float) -> SoleAim:
    """`errors` lead to the footprint: three in metres, three in radians. `lowest_m` is the lowest corner's height."""
    swung_s = plan.phase_s + dt_s
    run_up = min(swung_s / (tuning.run_up_times * tuning.time_s), 1.0)
    top_m_s = tuning.swing_speed * tuning.length_m / tuning.time_s * run_up
    if plan.phase is Phase.ONE_FOOT:
        steering = _rising(tuning, lowest_m=lowest_m, top_m_s=top_m_s)
    else:
        steering = _landing(tuning, errors[:2], lowest_m=lowest_m, top_m_s=top_m_s, phase_s=plan.phase_s, dt_s=dt_s)
    gain_per_s = tuning.swing_gain / tuning.time_s
    spin_rad_s = [clamped(gain_per_s * error_rad, tuning.leg_speed_rad_s) for error_rad in errors[3:]]
    slide = steering.slide_weight / tuning.length_m
    rise = steering.rise_weight / tuning.length_m
    weights = [slide, slide, rise, steering.tilt_weight, steering.tilt_weight, steering.twist_weight]
    return weights, [*steering.velocity_m_s, *spin_rad_s]


def descent_speed(height_legs: float, tuning: Tuning) -> float:
    """v = a + b·h + c·h², in legs a pendulum time, at a height of h legs.

    It is slow for the last few millimetres, where an imperfect kit's foot may already meet the floor and tip it.
    """
    touchdown, linear, quadratic = tuning.descent_speed
    return touchdown + linear * height_legs + quadratic * height_legs**2


def _rising(tuning: Tuning, *, lowest_m: float, top_m_s: float) -> _Steering:
    clearances = lowest_m / tuning.foot_clearance_m
    if clearances > 1:  # the posture task has the foot now
        tilt_weight = tuning.low_tilt_weight if clearances < 2 else tuning.high_tilt_weight
        return _Steering((0.0, 0.0, 0.0), slide_weight=0.0, rise_weight=0.0, tilt_weight=tilt_weight, twist_weight=0.0)
    to_go_m = tuning.lift_clearances * tuning.foot_clearance_m - lowest_m
    rise_m_s = min(top_m_s, tuning.swing_gain / tuning.time_s * to_go_m)
    slide_weight = tuning.steered_weight * max(1 - 2 * clearances, 0.0)
    return _Steering(
        (0.0, 0.0, rise_m_s),
        slide_weight=slide_weight,
        rise_weight=tuning.steered_weight * (tuning.rise_weight_clearances - clearances),
        tilt_weight=max(slide_weight, tuning.low_tilt_weight),
        twist_weight=slide_weight / tuning.rise_twist_divisor,
    )


def _landing(
    tuning: Tuning, to_go_m: Sequence[float], *, lowest_m: float, top_m_s: float, phase_s: float, dt_s: float
) -> _Steering:
    away_m = math.hypot(*to_go_m)
    gain_per_s = tuning.swing_gain / tuning.time_s
    # The longer it takes, the further from its footprint a foot may be put down: that may be out of reach.
    overdue_times = max(phase_s / tuning.time_s - tuning.hover_times, 1.0)
    near_enough_m = tuning.near_footprint_legs * tuning.length_m * overdue_times
    if away_m < near_enough_m:
        rise_m_s = -descent_speed(lowest_m / tuning.length_m, tuning) * tuning.length_m / tuning.time_s
    else:
        height_m = min(2 * away_m - near_enough_m, tuning.foot_clearance_m)
        rise_m_s = gain_per_s * (height_m - lowest_m)
    clear_share = min(2 * lowest_m / tuning.foot_clearance_m, 1.0)
    slide_per_s = min(gain_per_s, top_m_s / max(away_m, 1e-9)) * clear_share

    # The longer it hovers, the more the height counts: a straight-legged reference would hold the foot up.
    hovered = (phase_s + dt_s) / (tuning.hover_times * tuning.time_s)
    return _Steering(
        (to_go_m[0] * slide_per_s, to_go_m[1] * slide_per_s, clamped(rise_m_s, top_m_s)),
        slide_weight=2 * tuning.steered_weight * min(tuning.hover_slide_fades_after / hovered, 1.0) ** 2,
        rise_weight=tuning.steered_weight * (1 + tuning.hover_rise_growth * min(hovered, tuning.hover_rise_grows_for)),
        tilt_weight=tuning.steered_weight,
        twist_weight=tuning.steered_weight / 2,
    )
