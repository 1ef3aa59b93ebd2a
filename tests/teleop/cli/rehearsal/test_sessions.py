"""The emulator's legs are free, and no real robot is ever taken for it."""

import socket
from pathlib import Path
from types import SimpleNamespace

import pytest

from recordings.csv_export import write_csv
from recordings.session.reader import Session
from robots import BusError
from robots.buses.emulated import as_on_port, emulator_on
from robots.buses.registry import open_bus, open_chain
from robots.twin import side_door
from teleop import api
from teleop.demo.clip import scripted_clip
from teleop.demo.puppet import Pose
from teleop.evaluation.history import History
from tests.teleop.cli.rehearsal.stage import (
    HUNO,
    PORT_KINDS,
    STAND,
    calibrate_real_robot,
    legs_moved_steps,
    needs_pty,
)

SQUAT = scripted_clip([(0.0, Pose()), (0.4, Pose()), (0.6, Pose(pelvis_m=(-0.1, 0.0, 0.6)))])
REHEARSAL = "This is a rehearsal"
HELD = "Arms only"


def test_the_legs_move_on_the_emulator_and_not_on_a_real_robot_that_takes_its_port(teleop, stage, tmp_path):
    write_csv(SQUAT.frames(), tmp_path / "squat.csv")
    calibration = calibrate_real_robot(l_knee={"zero": 78}, r_elbow={"zero": 118})
    emulated = stage.plug_in(stage.port("socket"), emulator=True)
    where = ("--headless", "--port", emulated.port.name)
    take = tmp_path / "take.mcap"
    status, output, errors = teleop("replay", tmp_path / "squat.csv", "--legs", "on", *where, "--record", take)
    assert (status, REHEARSAL in errors, HELD in errors) == (0, True, False)
    assert "on the emulator" in output
    assert legs_moved_steps(emulated) > 10
    assert list(emulated.goals[-1].values()) == pytest.approx(STAND, abs=4), "with the real robot's zeros"
    assert not emulated.state().fallen

    calibration.unlink()
    emulated.set_plugged(False)
    real = stage.plug_in(stage.port("socket", like=emulated.port), emulator=False)
    status, _, errors = teleop("replay", take, *where)  # in which the legs were free
    assert (status, REHEARSAL in errors, HELD in errors) == (0, False, True)
    assert legs_moved_steps(real) <= 1
    assert "not calibrated" in teleop("walk", "--forward", 0.05, *where)[2]


def test_a_real_robot_and_the_emulator_are_greeted_with_the_same_bytes(stage):
    heard = []
    for emulator in (True, False):
        station = stage.plug_in(stage.port("socket"), emulator=emulator)
        bus = open_bus(as_on_port(HUNO, station.port.name), station.port.name, rate_hz=50)
        assert bus.connect().tolist() == pytest.approx(STAND, abs=2)
        bus.close()
        heard.append(station.heard)
    assert heard[0] == heard[1] != b""


@pytest.mark.parametrize("kind", PORT_KINDS)
def test_a_real_robot_that_takes_the_port_in_mid_session_gets_no_byte_and_the_emulator_is_taken_back(stage, kind):
    first = stage.plug_in(stage.port(kind), emulator=True)
    bus = open_bus(as_on_port(HUNO, first.port.name), first.port.name, rate_hz=50)
    start = bus.connect()

    def is_connected_after(seconds):
        for _ in range(round(seconds * 50)):
            feedback = bus.feedback()
            bus.move(start)
            stage.sleep_until(stage.time_s + 0.02)
        return feedback.connected

    first.set_plugged(False)
    real = stage.plug_in(stage.port(kind, like=first.port), emulator=False)
    opened = []
    real.emulator.port_opened = lambda: opened.append(True)
    assert not is_connected_after(2.0)
    assert (opened, real.heard) == ([], b"")

    real.set_plugged(False)
    again = stage.plug_in(stage.port(kind, like=first.port), emulator=True)
    assert is_connected_after(3.0)
    assert again.goals
    bus.close()


@needs_pty
def test_a_link_that_is_turned_to_a_real_robot_at_the_last_moment_is_refused(stage, tmp_path, monkeypatch):
    emulated = stage.plug_in(stage.port("link"), emulator=True)
    real = stage.plug_in(type(emulated.port)(tmp_path / "real"), emulator=False)
    link = tmp_path / "port"

    def turn_link(check):
        link.unlink()
        link.symlink_to(tmp_path / "real")

    monkeypatch.setattr("robots.buses.emulated.EmulatorOnly.before_opening", turn_link)
    with pytest.raises(BusError, match="no longer there"):
        open_bus(as_on_port(HUNO, str(link)), str(link), rate_hz=50).connect()
    stage.sleep(0.1)
    assert real.heard == b""
    assert emulator_on(str(link)) is None  # though the emulator that made it still runs


def test_an_emulator_vouches_only_for_the_connection_that_it_is_serving(stage):
    """As when a bridge to a real robot has the same port number, on another address or in spite of it."""
    emulated = stage.plug_in(stage.port("socket"), emulator=True)
    real = stage.plug_in(stage.port("socket"), emulator=False)
    door = side_door.SideDoor(real.port.identity, emulated.attendant._visit)
    stage.stack.callback(door.close)
    with pytest.raises(BusError, match="in use"):
        open_bus(as_on_port(HUNO, real.port.name), real.port.name, rate_hz=50).connect()
    assert real.heard == b""


@needs_pty
def test_on_macos_the_socket_file_of_a_killed_emulator_proves_nothing_and_hinders_no_other(stage, monkeypatch):
    monkeypatch.setattr(side_door, "sys", SimpleNamespace(platform="darwin"))
    real = stage.plug_in(stage.port("socket"), emulator=False)
    left_behind = Path(side_door._address(real.port.identity))
    with socket.socket(socket.AF_UNIX) as killed:
        killed.bind(str(left_behind))
    assert emulator_on(real.port.name) is None
    real.set_plugged(False)
    emulated = stage.plug_in(stage.port("socket", like=real.port), emulator=True)
    assert emulator_on(emulated.port.name).robot == "rq-huno"
    emulated.set_plugged(False)
    assert not left_behind.exists()


def test_a_second_host_is_told_that_the_emulator_is_in_use(stage):
    emulated = stage.plug_in(stage.port("socket"), emulator=True)
    port = emulated.port.name
    with socket.create_connection(("127.0.0.1", int(port.rpartition(":")[2]))), pytest.raises(BusError, match="in use"):
        open_bus(as_on_port(HUNO, port), port, rate_hz=50).connect()


def test_what_was_begun_for_a_real_robot_does_not_go_on_with_the_emulator(stage):
    emulated = stage.plug_in(stage.port("socket"), emulator=True)
    with pytest.raises(BusError, match="begun for a real robot"), open_chain(HUNO, emulated.port.name):
        pass
    stage.sleep(0.1)
    assert emulated.heard == b""


def test_a_fallen_emulator_is_stood_up_for_the_next_session_and_walks(teleop, stage):
    emulated = stage.plug_in(stage.port("socket"), emulator=True)
    emulated.emulator.servos.set_torque(HUNO.servo_ids, on=False)
    stage.sleep(2.0)
    assert emulated.state().fallen
    status, output, _ = teleop("walk", "--forward", 0.04, "--headless", "--port", emulated.port.name)
    assert status == 0 and "0, on the emulator" in output
    assert not emulated.state().fallen
    assert emulated.state().qpos[0] - HUNO.stand_qpos[0] == pytest.approx(0.04, abs=0.015)


def test_the_summary_counts_a_fall_of_the_emulated_robot(teleop, stage):
    port = stage.plug_in(stage.port("socket"), emulator=True).port.name
    kick = ("--start", 11, "--end", 14, "--balance", "off", "--legs", "on")
    assert "1, on the emulator" in teleop("replay", "demo", *kick, "--headless", "--port", port)[1]


def test_a_session_is_rehearsed_without_the_real_robots_calibration(teleop, stage, tmp_path):
    calibrate_real_robot()
    port = stage.plug_in(stage.port("socket"), emulator=True).port.name
    record = ("--headless", "--port", port, "--record", tmp_path / "a.mcap")
    assert teleop("play", "point", "--end", 0.5, *record)[0] == 0
    assert teleop("replay", tmp_path / "a.mcap", "--headless", "--port", port)[0] == 0


def test_a_rehearsals_session_cannot_pass_for_a_real_robots(teleop, stage, tmp_path):
    for name, emulator in (("rehearsal", True), ("real", False)):
        port = stage.plug_in(stage.port("socket"), emulator=emulator).port.name
        take = tmp_path / f"{name}.mcap"
        assert teleop("play", "point", "--end", 0.2, "--headless", "--port", port, "--record", take)[0] == 0
        assert ("(simulated)" in teleop("inspect", take)[1]) == emulator
        assert History.of_session(Session(take)).simulated == emulator
        assert ("not of a real robot" in teleop("export", take, tmp_path / name)[2]) == emulator


@needs_pty
def test_a_python_program_rehearses_too(stage, caplog):
    calibrate_real_robot(l_knee={"zero": 78})
    emulated = stage.plug_in(stage.port("link"), emulator=True)
    api.replay(SQUAT, port=emulated.port.name, legs="on")
    assert REHEARSAL in caplog.text
    assert legs_moved_steps(emulated) > 10
    assert list(emulated.goals[-1].values()) == pytest.approx(STAND, abs=4)


def test_a_makers_slips_are_explained(teleop, stage, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    port = stage.plug_in(stage.port("socket"), emulator=True).port.name
    assert port in teleop("servo", "read", 1, "--port", port.rpartition(":")[2])[2]
    assert "plays rq-huno, not so101" in teleop("replay", "demo", "--robot", "so101", "--headless", "--port", port)[2]
    (tmp_path / "my robot.toml").write_text('like = "rq-huno"\nname = "mine"')
    assert "give its file: my robot.toml" in teleop("walk", "--turn", 9, "--robot", "my robot")[2]
    assert '--robot "my robot.toml"' in teleop("walk", "--turn", 9, "--robot", "my robot.toml", "--port", "none")[2]
