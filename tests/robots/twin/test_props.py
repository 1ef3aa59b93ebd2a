import numpy as np
import pytest

from robots.description.load import load_robot
from robots.kinematics.arm import Arm
from robots.kinematics.forward import Kinematics
from robots.kinematics.ik import InverseKinematics
from robots.twin.physics import Twin
from robots.twin.props import table_and_cube


@pytest.mark.parametrize("name", ["so101", "hecatonquiros", "hecatonquiros-6", "hecatonquiros-pair", "companion"])
def test_the_cube_rests_on_a_table_that_leaves_the_robot_alone(name):
    robot = load_robot(name)
    bare = Twin(robot)
    furnished = Twin(robot, props=table_and_cube(robot))
    bare.advance(1)
    furnished.advance(1)
    table, cube, _ = furnished.state().props
    assert cube.centre_m[2] - cube.half_size_m[2] == pytest.approx(table.centre_m[2] + table.half_size_m[2], abs=1e-4)
    assert furnished.state().qpos == pytest.approx(bare.state().qpos, abs=1e-6)


def test_a_robot_with_no_gripper_gets_no_table():
    assert table_and_cube(load_robot("rq-huno")) == ()


def test_a_cube_that_falls_off_lands_on_the_ground_and_can_be_put_back():
    robot = load_robot("companion")
    twin = Twin(robot, props=table_and_cube(robot))
    start_m = twin.state().props[1].centre_m
    twin.data.qpos[robot.model.nq] += 0.5
    twin.advance(2)
    assert 0 < twin.state().props[1].centre_m[2] < 0.02
    twin.put_props_back()
    twin.advance(0.1)
    assert np.linalg.norm(twin.state().props[1].centre_m - start_m) < 1e-3


@pytest.mark.parametrize("name", ["so101", "hecatonquiros", "hecatonquiros-pair", "companion"])
def test_scattered_objects_lie_apart_on_the_table_where_the_tool_can_get(name):
    robot = load_robot(name)
    twin = Twin(robot, props=table_and_cube(robot))
    trunk = Kinematics(robot)
    hand = robot.hands[0]
    arm = Arm(robot, hand)
    random = np.random.default_rng(1)
    places = set()
    for _ in range(8):
        twin.advance(0.1)
        table, cube, mat = twin.state().props
        places |= {tuple(cube.centre_m.round(4)), tuple(mat.centre_m.round(4))}
        assert cube.centre_m[2] == pytest.approx(twin.props[1].centre_m[2], abs=1e-4)
        assert np.abs(cube.centre_m - mat.centre_m).max() > mat.half_size_m[0] + cube.half_size_m[0]
        assert (np.abs(mat.centre_m - table.centre_m) + mat.half_size_m <= table.half_size_m)[:2].all()
        for prop in (cube, mat):
            in_trunk_m = (prop.centre_m - trunk.data.xpos[robot.trunk]) @ trunk.trunk_axes
            in_base_m = (in_trunk_m - hand.base_m) @ hand.base_axes
            assert InverseKinematics(arm).solve(in_base_m, near_rad=arm.stand_rad, starts=4).miss_m < 0.004
        twin.scatter_props(random)
    assert len(places) == 16
