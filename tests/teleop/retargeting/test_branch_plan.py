from dataclasses import replace

import numpy as np
import pytest

from recordings import open_clip
from robots import Kinematics, load_robot
from teleop.config import Config
from teleop.control.pipeline import Pipeline
from teleop.control.plant import stand_steps
from teleop.control.requests import ScaleSpeed, Seek, ToggleMirror
from teleop.control.tick import Stage
from teleop.demo.clip import scripted_clip
from teleop.demo.puppet import Pose
from teleop.retargeting import trellis
from teleop.retargeting.branch_plan import STAGES_A_TICK, BranchPlan
from teleop.retargeting.limb_poses import aiming_joints, directions_in_poses
from teleop.retargeting.trellis import Trellis
from teleop.scenario import clip_scenario
from tests.people import HUNO, STAND
from tests.shared_data import shared

ARMS = slice(10, 16)
BY_THE_SIDE = Pose((0, 160, 5), (0, 160, 5))
OVERHEAD = Pose((150, 15, 70), (150, 15, 70))
RAISED_BY_THE_SIDE = [(0, STAND), (1.2, BY_THE_SIDE), (0.3, OVERHEAD), (1.5, OVERHEAD)]


def followed(clip, *, start_steps=0, requests=None, lookahead_s=5.0, balance="off"):
    """The ticks while the clip plays. `requests` are by the number of such ticks so far."""
    config = Config(lookahead_s=lookahead_s, balance=balance)
    scenario = clip_scenario(HUNO, config, clip)
    pipeline = Pipeline(HUNO, config, scenario.sources, stand_steps(HUNO) + start_steps)
    requests = dict(requests or {})
    ticks = []
    tick = None
    while not (tick and tick.inputs.ended):
        tick = pipeline.step(scenario.feed.inputs(requests.pop(len(ticks), ()), None, tick))
        scenario.feed.prepare()
        if tick.stage is Stage.FOLLOWING and tick.inputs.time_s >= 0:
            ticks.append(tick)
    return ticks


def worst_arm_error_deg(ticks):
    pose = Kinematics(HUNO)
    cosines = []
    for tick in ticks:
        pose.pose(tick.command_rad)
        cosines.append((pose.directions_in_trunk() * tick.proposal.directions).sum(axis=1)[:4].min())
    return np.degrees(np.arccos(min(cosines)))


@pytest.mark.parametrize("name", ["rq-huno", "companion"])
def test_tabulated_directions_are_those_of_mujoco(name):
    robot = load_robot(name)
    standing = Kinematics(robot)
    pose = Kinematics(robot)
    angles_rad = np.random.default_rng(0).uniform(robot.lower_rad, robot.upper_rad)
    pose.pose(angles_rad)
    tabulated = directions_in_poses(standing, 0, angles_rad[None, aiming_joints(standing, 0)])
    assert tabulated[..., 0] == pytest.approx(pose.directions_in_trunk()[:2], abs=1e-6)


def test_a_stage_costs_what_trying_every_pair_of_cells_gives(monkeypatch):
    monkeypatch.setattr(trellis, "FINEST_CELL_RAD", 0.3)
    grid = Trellis(Kinematics(HUNO), 0)
    inside = np.isfinite(grid.start(np.zeros(3)))
    before = grid.start(np.zeros(3)) + np.random.default_rng(0).uniform(0, 1, len(inside)).astype(np.float32)
    costs = grid.advance(before, np.zeros((2, 3)), weight=1e-9)

    angles_rad = grid.angles_rad[inside]
    cells_rad = [np.diff(np.unique(column))[0] for column in angles_rad.T]
    apart = np.rint(np.abs(angles_rad[:, None] - angles_rad) / cells_rad)
    reach = round(grid.stage_s * HUNO.speed_limit_rad_s[10] / grid.cell_rad)
    prices = np.where(apart.max(axis=2) <= reach, apart.sum(axis=2) * grid.cell_rad * trellis.TRAVEL_PRICE_S, np.inf)
    assert costs[inside] == pytest.approx((before[inside] + prices).min(axis=1) - before.min(), abs=1e-5)
    assert np.isinf(costs[~inside]).all()


def test_an_arm_goes_up_by_the_way_that_the_end_of_the_gesture_needs():
    clip = scripted_clip(RAISED_BY_THE_SIDE)
    planned = [tick for tick in followed(clip) if tick.inputs.time_s > 1.6]
    unplanned = [tick for tick in followed(clip, lookahead_s=0) if tick.inputs.time_s > 1.6]
    assert worst_arm_error_deg(planned) < 10
    assert worst_arm_error_deg(unplanned) > 45


@pytest.mark.parametrize("request_", [Seek(0.3), ToggleMirror(), ScaleSpeed(0.5), ScaleSpeed(1.5)])
def test_the_plan_is_made_again_after_a_key(request_):
    lopsided = [(seconds, replace(pose, right_arm_deg=STAND.right_arm_deg)) for seconds, pose in RAISED_BY_THE_SIDE]
    ticks = followed(scripted_clip(lopsided), requests={5: (request_,)})
    assert worst_arm_error_deg([tick for tick in ticks if tick.inputs.time_s > 1.7]) < 12


@pytest.mark.parametrize("wave", [False, True])
def test_the_pose_that_the_robot_starts_in_changes_no_command_of_the_clip(wave):
    clip = open_clip(shared("faults/wave.csv")) if wave else scripted_clip(RAISED_BY_THE_SIDE)
    one_step = np.eye(16, dtype=int)
    runs = [followed(clip, start_steps=steps) for steps in (0, one_step[10], -one_step[2], 37 * one_step[12])]
    asked_rad = [np.array([tick.reference.angles_rad for tick in ticks]) for ticks in runs]
    sent = [np.array([tick.positions[ARMS] for tick in ticks]) for ticks in runs]
    for other_rad, other_sent in zip(asked_rad[1:], sent[1:], strict=True):
        assert np.array_equal(other_rad, asked_rad[0])
        assert np.abs(other_sent - sent[0]).max() <= 1  # the gate's hysteresis


def test_no_tick_works_out_more_than_a_few_stages_however_much_future_there_is():
    plan = BranchPlan(HUNO, 0)
    hanging = np.tile([0.0, 0.0, -1.0], (8, 1))
    asked_s = []

    def directions_at(time_s):
        asked_s.append(time_s)
        return hanging

    for tick in range(100):
        before = len(asked_s)
        corridor = plan.corridor(tick / 50, speed=1.0, known_until_s=3600.0, directions_at=directions_at)
        assert len(asked_s) - before <= STAGES_A_TICK
    assert corridor.middle_rad == pytest.approx([0, 0, 0], abs=0.15)
    assert len(set(asked_s)) == len(asked_s)
