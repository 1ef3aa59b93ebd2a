import subprocess
import sys
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from robots import load_robot
from robots.buses.emulated import as_on_port, emulator_on
from robots.buses.registry import emulator_for, open_chain, open_port
from robots.twin.physics import Twin
from robots.twin.ports import LoopbackSocket
from robots.twin.station import Station
from teleop.cli.commands.emulate import _show_until_stopped, emulate
from teleop.control.requests import StandUp, Stop

PROGRAM = "import typer; from teleop.cli.commands.emulate import emulate; typer.run(emulate)"


@pytest.mark.parametrize("kind", ["link", "socket"])
def test_another_process_finds_the_emulated_servos(tmp_path, kind):
    if kind == "link" and sys.platform == "win32":
        pytest.skip("Windows has no pseudo-terminals")
    where = ["--link", str(tmp_path / "port")] if kind == "link" else ["--socket", "0"]
    command = [sys.executable, "-c", PROGRAM, "--headless", "--echo", "--dead", "2", "--kit", "3", *where]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True) as emulator:
        try:
            port = emulator.stdout.readline().partition(" is on ")[2].strip()
            with open_port("wck", port) as chain:
                assert chain.controller.startswith("RQ controller")
                assert list(chain.scan(range(4), timeout_s=0.5)) == [0, 1, 3]
            with open_chain(as_on_port(load_robot("rq-huno"), port), port) as chain:  # which only an emulator passes
                assert chain.ping(0)
            assert emulator_on(port).kit == 3
        finally:
            emulator.terminate()
    assert emulator.returncode == 0 or sys.platform == "win32"
    assert not (tmp_path / "port").is_symlink()
    assert emulator_on(port) is None


def test_r_stands_a_fallen_robot_up_with_its_servos_stiff(capsys):
    robot = load_robot("rq-huno")
    station = Station(emulator_for(Twin(robot)), LoopbackSocket())
    station.emulator.servos.set_torque(robot.servo_ids, on=False)
    station.twin.advance(2.0)
    keys = SimpleNamespace(requests=iter([[StandUp()], [Stop()]]).__next__)
    _show_until_stopped(station, [keys], None, unplug_every_s=0)
    station.twin.advance(2.0)
    assert "It has fallen" in capsys.readouterr().out
    assert not station.state().fallen


def test_a_fault_in_a_servo_that_the_robot_lacks_is_refused():
    app = typer.Typer()
    app.command()(emulate)
    result = CliRunner().invoke(app, ["--dead", "99"])
    assert result.exit_code == 2
    assert "no servo 99" in result.output
