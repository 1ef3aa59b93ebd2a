"""A humanoid sways on the floor and weighs itself, never further than it has just found to be safe."""

from itertools import product

import numpy as np

from robots.buses.chain import ServoChain
from robots.buses.slow_move import move_slowly
from robots.calibration.progress import CountStep, count_nothing
from robots.calibration.standing_watch import ADVICE, StandingWatch
from robots.calibration.sway import shifted_rad
from robots.calibration.weighed import LEAST_GIVE, MOST_GIVE, Weighed
from robots.description.robot import Array, Robot
from robots.errors import RobotError
from robots.kinematics.forward import Kinematics

# In leg lengths. It stands tall to unload a foot, since a bent knee cannot carry everything.
_CROUCHES = (0.0, -0.06, 0.06, -0.03, 0.09, 0.03)
_TALL = (-0.06, -0.03)
_STEP = 0.03
_MOST_STEPS = 7

# How far the weight goes
_BACK = 0.16  # of a sole's half length
_FORWARD = 0.4
_UNLOADED = 0.8  # of the way from between the soles to the middle of one


def weigh(chain: ServoChain, robot: Robot, count: CountStep = count_nothing) -> Weighed:
    """`robot` is trimmed and not yet weighed. It starts and ends stiff, in its stand."""
    watch = StandingWatch(chain, robot)
    half_sole_m = robot.soles[0].half_size_m[0]
    foot_out_m = float(np.ptp(Kinematics(robot).sole_positions_m()[:, 1])) / 2
    fore_and_aft = [((1, 0), _FORWARD * half_sole_m), ((-1, 0), _BACK * half_sole_m)]
    sideways = [((0, left), _UNLOADED * foot_out_m) for left in (1, -1)]
    trips = [*product(_CROUCHES, fore_and_aft), *product(_TALL, sideways)]
    for done, (crouch, (way, far_m)) in enumerate(trips, 1):
        _out_and_back(watch, robot, crouch, way=np.array(way), far_m=far_m)
        count(done, len(trips))
    move_slowly(chain, robot, robot.leg_joints.tolist(), robot.stand_rad)
    give, forward_m, _ = watch.plate.estimate()
    if not LEAST_GIVE <= give <= MOST_GIVE:
        raise RobotError(f"{chain.port}: the servos yield {give:.1f} times as far as {robot.path.name} says. {ADVICE}")
    return Weighed(give=round(give, 2), com_forward_mm=round(1000 * forward_m, 1))


def _out_and_back(watch: StandingWatch, robot: Robot, crouch: float, *, way: Array, far_m: float) -> None:
    """Step by step along `way`, which is forward and left, until the measured weight is that far along it."""
    poses_rad = []
    for step in range(_MOST_STEPS + 1):
        poses_rad.append(shifted_rad(robot, np.append(way * step * _STEP, -crouch) * robot.leg_length_m))
        watch.visit(poses_rad[-1])
        if watch.com_m @ way >= far_m:
            break
    for pose_rad in reversed(poses_rad[1:-1]):
        watch.visit(pose_rad)
