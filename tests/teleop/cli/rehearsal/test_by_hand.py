"""What needs a person's hands is rehearsed with simulated ones, and leaves nothing that a real robot would use."""

import io
import json
import re
import shutil
import threading

import numpy as np
import pytest

from robots import load_robot
from robots.buses.emulated import as_on_port, side_door
from robots.calibration import leg_trim, weighing
from robots.calibration.store import calibration_path
from robots.twin.kit import worn_kit
from robots.twin.link import TwinLink
from robots.twin.side_door import Hold
from robots.user_files import home
from teleop.cli.options.robot import chosen_robot
from tests.teleop.cli.rehearsal.stage import HUNO, calibrate_real_robot

KIT = 3


@pytest.fixture
def rehearse(teleop, stage, monkeypatch):
    """Runs a command on a new emulator. Its side door is real, and its servos' bytes take no time."""

    def run(*arguments, robot=HUNO, kit=None, typed=""):
        station = stage.plug_in(stage.port("socket"), emulator=True, robot=robot, kit=kit)
        link = TwinLink(station.emulator)
        link.name = station.port.name
        link.sleep = station.attendant.advance
        monkeypatch.setattr("robots.buses.registry.SerialLink", lambda name, baud: link)
        monkeypatch.setattr("teleop.cli.at_terminal.save_pose_picture", lambda *arguments: None)
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        status, output, errors = teleop(*arguments, "--robot", robot.path, "--port", link.name, "--headless")
        return status, output + errors, station

    return run


def files_kept():
    return {path: path.read_bytes() for path in home().rglob("*") if path.is_file()}


def test_calibrating_a_worn_kit_finds_its_zeros_and_frees_no_real_robot(teleop, rehearse):
    status, said, station = rehearse("calibrate", kit=KIT, typed="\n" * 6 + "y\n" * 10 + "\n")
    assert (status, "This is a rehearsal" in said, "now free" in said) == (0, True, False)
    rehearsed = chosen_robot("rq-huno", station.port.name)
    true_zeros = HUNO.zero_steps - worn_kit(HUNO, KIT).zero_error_steps
    assert rehearsed.zero_steps == pytest.approx(true_zeros, abs=0.6)
    assert np.abs(true_zeros - HUNO.zero_steps).max() > 1.5
    station.attendant.advance(1.0)
    assert not (station.attendant.is_holding or station.state().fallen)

    assert not chosen_robot("rq-huno").legs_checked
    calibration_path(HUNO).parent.mkdir()
    shutil.copy(calibration_path(rehearsed), calibration_path(HUNO))
    assert "was made on the emulator" in teleop("walk", "--forward", 0.1, "--port", "no-such-port")[2]


def test_a_kit_measures_itself_with_its_progress_shown_and_the_real_calibration_untouched(rehearse, monkeypatch):
    monkeypatch.setattr(leg_trim, "_CROUCHES", (0.0,))  # a shorter sway
    monkeypatch.setattr(weighing, "_CROUCHES", (0.0,))
    monkeypatch.setattr(weighing, "_TALL", (-0.06,))
    monkeypatch.setattr("teleop.evaluation.one_leg.least_safe_caution", lambda robot: 0.5)
    real = calibrate_real_robot(l_knee={"zero": 78})
    before = real.read_bytes()
    status, said, station = rehearse("calibrate", "--balance", kit=KIT, typed="\n\n")
    assert status == 0, said
    shares = [int(share) for share in re.findall(r"^  (\d+)%$", said, flags=re.MULTILINE)]
    assert shares == [25, 43, 62, 81, 100, 25, 50, 75, 100]
    assert chosen_robot("rq-huno", station.port.name).measured_give
    assert real.read_bytes() == before


def test_a_real_arms_lerobot_file_is_checked_and_not_kept(rehearse, tmp_path):
    arm = load_robot("so101")
    motor = {"drive_mode": 0, "homing_offset": -1470, "range_min": 800, "range_max": 3200}
    motors = {name: motor | {"id": servo} for name, servo in zip(arm.joint_names, arm.servo_ids, strict=True)}
    (tmp_path / "arm.json").write_text(json.dumps(motors))
    status, said, _ = rehearse("calibrate", "--from-lerobot", tmp_path / "arm.json", robot=arm)
    assert (status, "-1470 there but 0 in the servo" in said, files_kept()) == (0, True, {})


@pytest.mark.parametrize("how", [("--poses",), ("--seconds", 0.6)])
def test_teaching_records_the_hands_movement_and_saves_nothing(rehearse, how):
    status, said, station = rehearse("teach", "bow", "--yes", *how, typed="\n\nq\n")
    assert (status, files_kept()) == (0, {})
    assert int(re.search(r"turned by up to (\d+) deg", said)[1]) == pytest.approx(40, abs=2)
    assert not (station.emulator.servos.limp or station.state().fallen)


def test_a_robot_is_put_down_when_the_command_that_had_it_held_dies(stage):
    station = stage.plug_in(stage.port("socket"), emulator=True)
    before = set(threading.enumerate())
    with side_door(station.port.name) as door:
        door.call(Hold([]))
        attending = set(threading.enumerate()) - before
        station.emulator.servos.set_torque(HUNO.servo_ids, on=False)
        stage.sleep(0.5)
        assert station.state().soles_m[..., 2].min() > 0.03
    for thread in attending:
        thread.join()
    stage.sleep(0.5)
    assert abs(station.state().soles_m[..., 2]).max() < 0.001
    assert not station.state().fallen


def test_each_kit_has_a_rehearsed_calibration_of_its_own(stage):
    ports = [stage.plug_in(stage.port("socket"), emulator=True, kit=kit).port.name for kit in (None, 0)]
    assert len({calibration_path(as_on_port(HUNO, port)) for port in (*ports, None)}) == 3
