"""What is known of a make of robot beside its maker's model: its bus, servos, ids, zeros, signs and ranges."""

import math
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from robots.description.schema import BusEntry, Entry, JointEntry, ServoEntry
from robots.errors import RobotError
from robots.importing.links import Link, UnsuitableError, short_list
from robots.importing.reading import FULL_TURN_RAD
from robots.user_files import read_toml

MAKES = {path.stem: path for path in sorted(Path(__file__).with_name("makes").glob("*.toml"))}


class Make(Entry, frozen=True):
    title: str
    notes: tuple[str, ...]  # what is not sure
    bus: BusEntry
    servos: dict[str, ServoEntry]
    joints: dict[str, JointEntry]  # under the names in the maker's model
    fixed: tuple[str, ...] = ()  # joints of that model that the robot lacks

    def limit(self, links: list[Link]) -> None:
        """Give each joint its servo's range, within the model's own if that is no placeholder."""
        names = {link.joint.name for link in links}
        if odd := sorted(names ^ set(self.joints)):
            raise UnsuitableError(
                f"its joints are not those of the {self.title}'s own model: {short_list(odd)}. Leave out --make"
            )
        for link in links:
            hinge = link.joint
            lower_rad, upper_rad = self._range_rad(self.joints[hinge.name])
            if hinge.range_rad and not hinge.range_is_filler:
                hinge.range_rad = (max(lower_rad, hinge.range_rad[0]), min(upper_rad, hinge.range_rad[1]))
            elif upper_rad - lower_rad < FULL_TURN_RAD:
                hinge.range_rad = (lower_rad, upper_rad)
                hinge.range_is_filler = False

    def joint_entries(self, stand_rad: dict[Link, float]) -> dict[str, JointEntry]:
        """In the order of their ids."""
        entries = {}
        for link in sorted(stand_rad, key=lambda link: self.joints[link.joint.name].id):
            entry = self.joints[link.joint.name]
            ends = [round(entry.zero + end_rad / self._step_rad(entry)) for end_rad in link.joint.range_rad or ()]
            stand_deg = round(math.degrees(stand_rad[link]), 2) + 0.0  # no negative zero
            entries[link.joint.name] = replace(
                entry, min=max(min(ends), entry.min), max=min(max(ends), entry.max), stand_deg=stand_deg
            )
        return entries

    def _step_rad(self, entry: JointEntry) -> float:
        servo = self.servos[entry.servo or next(iter(self.servos))]
        return entry.sign * math.radians(servo.step_deg)

    def _range_rad(self, entry: JointEntry) -> list[float]:
        return sorted((end - entry.zero) * self._step_rad(entry) for end in (entry.min, entry.max))


def make_named(name: str) -> Make:
    if name not in MAKES:
        raise RobotError(f"--make: {name!r} is not known. Use one of {', '.join(MAKES)}, or leave it out.")
    return read_toml(MAKES[name], Make, "Install kinect-teleop again.")


def make_with_servos(protocol: str, ids: Iterable[int]) -> str | None:
    """The one that has just these servos."""
    for name in MAKES:
        make = make_named(name)
        if make.bus.protocol == protocol and {joint.id for joint in make.joints.values()} == set(ids):
            return name
    return None


def make_with_joints(names: Iterable[str]) -> str | None:
    """The one whose maker's model has just these joints."""
    for name in MAKES:
        make = make_named(name)
        if {*make.joints, *make.fixed} == set(names):
            return name
    return None
