"""Requests as a session stores them: an action's name, some numbers and a text."""

import itertools
import math
from typing import assert_never

from recordings.session.schema import Numbers
from teleop.control import requests as r

StoredRequest = tuple[str, Numbers, str]


def stored_request(request: r.Request) -> StoredRequest:
    match request:
        case r.Stop():
            return "stop", [], ""
        case r.ToggleFreeze():
            return "freeze", [], ""
        case r.ToggleMirror():
            return "mirror", [], ""
        case r.ToggleClutch():
            return "clutch", [], ""
        case r.ToggleGrip():
            return "grip", [], ""
        case r.ChooseOperator(person_id):
            return "operator", [], "" if person_id is None else str(person_id)  # too long for a float
        case r.TogglePause():
            return "pause", [], ""
        case r.StepFrames(frames):
            return "step", [frames], ""
        case r.Seek(by_s):
            return "seek", [by_s], ""
        case r.ScaleSpeed(factor):
            return "speed", [factor], ""
        case r.PlayMotion(name):
            return "gesture", [], name
        case r.PlayTrajectory(joint_names, points):
            return "trajectory", list(itertools.chain(*points)), ",".join(joint_names)
        case r.MarkEpisode(mark):
            return "episode", [], mark
        case r.MoveJoint(joint_name, angle_rad):
            return "joint", [angle_rad], joint_name
        case r.JogTool(side, shares):
            return "jog", list(shares), side
        case r.Drive(forward_m_s, left_m_s, turn_rad_s):
            return "drive", [forward_m_s, left_m_s, turn_rad_s], ""
        case r.SetTorque(on):
            return "torque", [], "on" if on else "off"
        case r.ResetProps():
            return "tidy", [], ""
        case r.ScatterProps():
            return "scatter", [], ""
        case r.ToggleBalance():
            return "balance", [], ""
        case r.StandUp():
            return "stand up", [], ""
    assert_never(request)


def recorded_request(stored: StoredRequest) -> r.Request:
    action, stored_numbers, text = stored
    numbers = tuple(math.nan if number is None else number for number in stored_numbers)
    number = numbers[0] if numbers else math.nan
    joint_names = tuple(text.split(","))
    width = 1 + len(joint_names)
    points = tuple(numbers[start : start + width] for start in range(0, len(numbers), width))
    by_action: dict[str, r.Request] = {
        "stop": r.Stop(),
        "freeze": r.ToggleFreeze(),
        "mirror": r.ToggleMirror(),
        "clutch": r.ToggleClutch(),
        "grip": r.ToggleGrip(),
        "operator": r.ChooseOperator(int(text) if text.removeprefix("-").isdecimal() else None),
        "pause": r.TogglePause(),
        "step": r.StepFrames(number),
        "seek": r.Seek(number),
        "speed": r.ScaleSpeed(number),
        "gesture": r.PlayMotion(text),
        "trajectory": r.PlayTrajectory(joint_names, points),
        "episode": r.MarkEpisode("discard" if text == "discard" else "toggle"),
        "joint": r.MoveJoint(text, number),
        "jog": r.JogTool(text, numbers),
        "drive": r.Drive(*numbers[:3]),
        "torque": r.SetTorque(text == "on"),
        "tidy": r.ResetProps(),
        "scatter": r.ScatterProps(),
        "balance": r.ToggleBalance(),
        "stand up": r.StandUp(),
    }
    return by_action[action]
