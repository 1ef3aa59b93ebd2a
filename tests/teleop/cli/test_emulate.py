import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from robots import load_robot
from robots.buses.emulated import as_on_port, emulator_on
from robots.buses.registry import open_chain, open_port
from teleop.cli.commands.emulate import emulate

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


def test_a_fault_in_a_servo_that_the_robot_lacks_is_refused():
    app = typer.Typer()
    app.command()(emulate)
    result = CliRunner().invoke(app, ["--dead", "99"])
    assert result.exit_code == 2
    assert "no servo 99" in result.output
