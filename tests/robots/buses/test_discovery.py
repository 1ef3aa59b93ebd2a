import copy
import functools

import pytest

from benchmarks.servo_bench import BENCHES, bench_robot
from robots import BusError, load_robot
from robots.buses import discovery
from robots.buses.discovery import Found, Port, find_port, resembles, scan_port
from tests.teleop.cli.workbench import Workbench, teleop

HUNO = load_robot("rq-huno")


class Deaf:
    """A port that never answers, and notes each write with its baud rate."""

    byte_s = 0.0

    def __init__(self, bench, written, name, baud):
        self.name = name
        self.open = bench.link.open
        self.close = bench.link.close
        self.write = lambda data: written.append((baud, data))
        self.read = bytes
        self._time_s = 0.0

    def now_s(self):
        return self._time_s

    def sleep(self, seconds):
        self._time_s += 1


@functools.cache
def every_probe(thorough):
    written = []
    assert not list(scan_port("deaf", thorough=thorough, link=functools.partial(Deaf, Workbench(HUNO), written)))
    return written


def every_servo(folder, protocol):
    """A chain with the ids that a probe could be mistaken to address, and no controller to shield it."""
    bench = Workbench(bench_robot(folder, protocol, None if "arduino" in protocol else range(31)))
    bench.link.emulator.controller = False
    bench.link.emulator.direct_mode = True
    return bench


def state_of(bench):
    emulator = bench.link.emulator
    servos = bench.servos
    if hasattr(emulator, "sense"):  # a read brings the registers of the present up to date
        for servo in servos.joints:
            emulator.sense(servo)
    stored = [bytes(table[:56]) for table in getattr(emulator, "_tables", ())]
    stored += [emulator._stored[joint] for joint in range(31)] if hasattr(emulator, "_stored") else []
    others = [getattr(emulator, name, None) for name in ("modes", "motions_played", "docking_locked")]
    others.append(getattr(getattr(emulator, "chain", emulator), "kept", None))
    return copy.deepcopy((bench.moves, servos.joints, servos.limp, bench.twin.goals_rad.tolist(), stored, others))


def heard_at(baud, sent_baud, data):
    """What a UART at one rate makes of 8N1 bytes at another, keeping those with a framing error."""
    line = [bit for byte in data for bit in (0, *(byte >> place & 1 for place in range(8)), 1)]
    bit_time = sent_baud / baud
    heard = []
    free_at = 0.0

    def level(time):
        return line[int(time)] if time < len(line) else 1

    for edge in range(len(line)):
        falls = not line[edge] and (edge == 0 or line[edge - 1])
        if falls and edge >= free_at and not level(edge + bit_time / 2):
            heard.append(sum(level(edge + (1.5 + place) * bit_time) << place for place in range(8)))
            free_at = edge + 9.5 * bit_time
    return bytes(heard)


@pytest.mark.parametrize("protocol", BENCHES)
def test_no_probe_of_any_protocol_is_a_move_or_a_setting_in_another(tmp_path, protocol):
    bench = every_servo(tmp_path, protocol)
    before = state_of(bench)
    for _, data in every_probe(thorough=True):
        bench.link.emulator.receive(data)
    assert state_of(bench) == before


@pytest.mark.parametrize("protocol", BENCHES)
def test_nor_is_a_probe_that_is_garbled_by_the_wrong_baud_rate(tmp_path, protocol):
    bench = every_servo(tmp_path, protocol)
    before = state_of(bench)
    for baud, data in every_probe(thorough=True):
        bench.link.emulator.receive(heard_at(BENCHES[protocol].baud, baud, data))
    assert state_of(bench) == before
    assert heard_at(9600, 9600, b"\xff\x00#1") == b"\xff\x00#1"


def test_a_plain_feetech_read_would_have_moved_a_wck_servo(tmp_path):
    bench = every_servo(tmp_path, "wck")
    bench.link.emulator.receive(bytes.fromhex("FF FF 06 04 02 38 08 B3"))
    assert [move[1:] for move in bench.moves] == [(6, 4)]


@pytest.mark.parametrize("protocol", BENCHES)
def test_scan_names_the_protocol_and_every_id(tmp_path, protocol):
    ids = {"wck": (0, 6, 30), "hecatonquiros-arduino": ()}.get(protocol, (6, 7, 134))
    bench = Workbench(bench_robot(tmp_path, protocol, ids))
    bench.link.open()  # which restarts an Arduino
    before = state_of(bench)
    [found] = scan_port("bench", link=lambda name, baud: bench.link)
    assert (found.protocol, found.ids) == (protocol, ids)
    assert state_of(bench) == before


def test_servos_resemble_a_built_in_robot_even_with_one_missing():
    assert resembles(Found("wck", 115200, tuple(range(15)))) == [("rq-huno", ["r_elbow (id 15)"])]
    assert resembles(Found("wck", 115200, (0, 1))) == []


def plug(monkeypatch, **benches):
    monkeypatch.setattr(discovery, "serial_ports", lambda: [Port(name, is_arduino=name == "uno") for name in benches])
    monkeypatch.setitem(find_port.__kwdefaults__, "link", lambda name, baud: benches[name].link)
    monkeypatch.setitem(scan_port.__kwdefaults__, "link", lambda name, baud: benches[name].link)


def test_auto_finds_the_robots_port_and_leaves_an_arduino_closed(monkeypatch, tmp_path):
    plug(monkeypatch, uno=None, other=Workbench(bench_robot(tmp_path, "zx20d")), huno=Workbench(HUNO))
    assert find_port(HUNO) == "huno"


def test_auto_does_not_guess_between_two_robots_or_fall_back_on_the_twin(monkeypatch):
    plug(monkeypatch, first=Workbench(HUNO), second=Workbench(HUNO))
    with pytest.raises(BusError, match="first or second"):
        find_port(HUNO)
    plug(monkeypatch)
    assert "no serial port" in str(teleop("replay", "demo", "--port", "auto", "--headless").exception)


def test_the_scan_command_ends_with_the_options_to_use(monkeypatch):
    plug(monkeypatch, uno=None, COM3=Workbench(HUNO))
    said = teleop("scan").stdout
    assert "Not opened" in said
    assert "16 servos, id 0-15\n  Looks like rq-huno. Use: --robot rq-huno --port COM3" in said


@pytest.mark.parametrize(("last_id", "advice"), [(20, "--make op3"), (19, "No built-in robot")])
def test_the_scan_command_knows_a_make_by_its_servos(monkeypatch, tmp_path, last_id, advice):
    plug(monkeypatch, COM3=Workbench(bench_robot(tmp_path, "dynamixel2", range(1, last_id + 1))))
    assert advice in teleop("scan").stdout
