"""A session of version 3 must open whole, for ever. Never write the sample again."""

from pathlib import Path

from recordings.session.reader import Session
from teleop.control.requests import ScatterProps, Stop
from teleop.records.request_codec import recorded_request


def test_a_session_keeps_its_views_its_objects_and_their_reset():
    session = Session(Path(__file__).with_name("samples") / "session.mcap")
    assert session.header.views == {"desk": "ramp.mp4"}
    pictures = list(session.pictures("desk"))
    assert [time_s for time_s, _ in pictures[:4]] == [0.0, 0.02, 0.06, 0.1]
    assert [jpeg[:2] for _, jpeg in pictures] == [b"\xff\xd8"] * 30
    assert [prop.name for prop in session.header.props] == ["cube", "mat"]
    assert [pose[:2] for pose in session.last.outcome.prop_poses] == [[0.246206, 0.069416], [0.220086, -0.014707]]
    requests = [recorded_request(stored) for step in session.steps() for stored in step.inputs.requests]
    assert requests == [ScatterProps(), Stop()]
