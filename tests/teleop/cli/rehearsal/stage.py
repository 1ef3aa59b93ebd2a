"""Robots behind real ports, in this process and on a clock that passes only while the host sleeps."""

import sys
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from robots import load_robot
from robots.buses.link import SerialLink
from robots.buses.registry import emulator_for
from robots.calibration.procedure import with_editable_joints
from robots.calibration.store import blank_calibration, save_calibration
from robots.twin.kit import worn_kit
from robots.twin.physics import Twin
from robots.twin.ports import LoopbackSocket, PseudoTerminal
from robots.twin.station import Station

HUNO = load_robot("rq-huno")
STAND = np.rint(HUNO.to_steps(HUNO.stand_rad))
needs_pty = pytest.mark.skipif(sys.platform != "linux", reason="needs pseudo-terminals")
PORT_KINDS = ["socket", pytest.param("link", marks=needs_pty)]
_STEP_S = 0.005


class Stage:
    """Also the loop's clock. A station with no side door is, to our commands, a real robot."""

    def __init__(self, monkeypatch, folder):
        self.time_s = 0.0
        self.stations = []
        self.stack = ExitStack()
        self._folder = folder
        self._turn = threading.RLock()
        self._links = []
        monkeypatch.setattr("robots.buses.registry.SerialLink", self._link)
        monkeypatch.setattr("teleop.run.WallClock", lambda: self)
        monkeypatch.setattr("serial.urlhandler.protocol_socket.time", SimpleNamespace(sleep=lambda seconds: None))

    def _link(self, name, baud):
        self._links.append(SerialLink(name, baud, now_s=self.now_s, sleep=self.sleep))
        return self._links[-1]

    def port(self, kind, like=None):
        """A new port, or one with the name of another."""
        if kind == "link":
            return PseudoTerminal(self._folder / "port")
        return LoopbackSocket(int(like.name.rpartition(":")[2]) if like else 0)

    def plug_in(self, port, *, emulator, robot=HUNO, kit=None):
        """The station has `heard`, every byte that reached it, and `goals`, every move."""
        twin = Twin(robot, None if kit is None else worn_kit(robot, kit))
        station = self.stack.enter_context(Station(emulator_for(twin), port, side_door=emulator, kit=kit))
        station.heard = bytearray()
        station.goals = []
        receive = station.emulator.receive
        station.emulator.receive = lambda data: (station.heard.extend(data), receive(data))[1]
        station.emulator.servos.on_move = station.goals.append
        self.stations.append(station)
        return station

    def now_s(self):
        return self.time_s

    def sleep(self, seconds):
        with self._turn:
            until_s = self.time_s + max(seconds, _STEP_S)
            while self.time_s < until_s:
                for station in self.stations:
                    station.take_from_host(self.time_s)
                self.time_s = min(self.time_s + _STEP_S, until_s)
                for station in self.stations:
                    station.run_until(self.time_s)

    def sleep_until(self, time_s):
        for thread in threading.enumerate():
            if thread.name == "open port":
                thread.join()
        for link in self._links:
            link.flush()
        self.sleep(time_s - self.time_s)


def legs_moved_steps(station):
    """How far from the stand any leg servo was sent."""
    legs = HUNO.leg_joints
    whole = np.array([list(goals.values()) for goals in station.goals if len(goals) == len(STAND)])
    return np.abs(whole - STAND)[:, legs].max()


def calibrate_real_robot(**joints):
    """Each of `joints` has the fields that differ from the robot file."""
    draft = with_editable_joints(HUNO, blank_calibration(HUNO))
    fits = {name: replace(fit, **joints.get(name, {})) for name, fit in draft.joints.items()}
    return save_calibration(HUNO, replace(draft, joints=fits, legs_checked=True))
