import sys

import pytest

from robots import load_robot
from robots.buses.discovery import Port
from robots.calibration.store import calibration_path
from skeleton.sensors.probe import SensorReport
from teleop.doctor import shadows
from tests.teleop.cli.workbench import teleop


@pytest.fixture(autouse=True)
def no_real_devices(monkeypatch):
    reports = [SensorReport("kinect2", False, "no runtime", "Install it.")]
    monkeypatch.setattr("skeleton.sensors.probe.probe_sensors", lambda: reports)
    monkeypatch.setattr("robots.buses.discovery.serial_ports", list)
    monkeypatch.setattr("importlib.metadata.packages_distributions", dict)


def test_an_absent_sensor_is_a_note_with_its_fix_and_no_failure():
    result = teleop("doctor")
    assert result.exit_code == 0
    assert "note kinect2: no runtime Install it." in " ".join(result.stdout.split())


def test_a_module_with_one_of_our_names_is_named_but_a_folder_of_data_is_not(tmp_path):
    (tmp_path / "balance.py").touch()
    (tmp_path / "recordings").mkdir()
    (tmp_path / "robots").mkdir()
    (tmp_path / "robots" / "__init__.py").touch()
    found = list(shadows([tmp_path], {"teleop": ["kinect-teleop", "teleop"]}))
    assert [finding.subject for finding in found] == ["balance", "robots", "teleop"]
    assert str(tmp_path.resolve() / "balance.py") in found[0].text
    assert "pip uninstall teleop`" in found[2].fix


def test_a_calibration_that_cannot_be_read_is_a_problem():
    path = calibration_path(load_robot("rq-huno"))
    path.parent.mkdir()
    path.write_text("version = 9")
    result = teleop("doctor")
    assert result.exit_code == 1
    assert str(path) in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permissions on ports")
def test_a_port_without_permission_gets_the_command_that_grants_it(monkeypatch, tmp_path):
    monkeypatch.setattr("robots.buses.discovery.serial_ports", lambda: [Port(str(tmp_path / "ttyUSB0"))])
    monkeypatch.setattr("os.access", lambda *_, **__: False)
    result = teleop("doctor")
    assert result.exit_code == 1
    assert "sudo usermod -aG dialout $USER" in result.stdout


def test_the_calibration_of_a_robot_of_ones_own_is_listed():
    path = calibration_path(load_robot("rq-huno")).with_name("ainex.toml")
    path.parent.mkdir()
    path.touch()
    assert f"ainex: {path}" in teleop("doctor").stdout
