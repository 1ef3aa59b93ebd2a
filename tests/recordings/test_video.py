import itertools
import json
from contextlib import contextmanager

import av
import numpy as np
import pytest

from recordings import RecordingError, open_clip
from skeleton.body import Joint
from tests.shared_data import shared
from tests.skeleton.sensors.stand_ins.blazepose import model_dir

VIDEO = "recordings/video/pose_squats.mp4"
LEFT_LANDMARKS = {"SHOULDER": 11, "ELBOW": 13, "WRIST": 15, "HIP": 23, "KNEE": 25, "ANKLE": 27, "FOOT": 31}


def errors_m(frames):
    """How far each limb joint is from Google's own output for the video, across the picture: the depth is ours."""
    published = np.array(json.loads(shared("recordings/mediapipe-world/pose_squats_3d.full.json").read_text()))
    joints = [Joint[f"{side}_{name}"] for name in LEFT_LANDMARKS for side in ("LEFT", "RIGHT")]
    rows = [row + side for row in LEFT_LANDMARKS.values() for side in (0, 1)]
    bodies = [frame.bodies[0] for frame in frames]
    ours = np.array([body.positions_m[joints] - body.positions_m[Joint.PELVIS] for body in bodies])
    errors = ours - published[: len(ours), rows][..., [2, 0, 1]] * (-1, 1, -1)
    return np.linalg.norm(errors[..., 1:], axis=2)


def first_pictures(count):
    with av.open(shared(VIDEO)) as video:
        return [frame.to_ndarray(format="rgb24")[::2, ::2] for frame in itertools.islice(video.decode(video=0), count)]


def first_picture():
    return first_pictures(1)[0]


def film(path, pictures, *, fps=5, turn_deg=0):
    with av.open(path, "w") as video:
        stream = video.add_stream("mpeg4", fps, options={"qscale": "2"})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.bit_rate = 8_000_000
        if turn_deg:
            stream.set_display_rotation(turn_deg)
        for picture in pictures:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")))
        video.mux(stream.encode())
    return path


def test_the_shared_video_gives_the_landmarks_published_with_it(tmp_path):
    clip = open_clip(film(tmp_path / "squat.mp4", first_pictures(12)), model_dir=model_dir())
    assert (clip.format, clip.frame_count, clip.duration_s, clip.problems) == ("video", 12, pytest.approx(2.2), ())
    errors = errors_m(clip.frames())
    assert errors.mean() < 0.07
    assert np.percentile(errors, 95) < 0.15
    assert [frame.time_s for frame in itertools.islice(clip.frames(1.0), 2)] == pytest.approx([1.0, 1.2])


def test_a_phone_video_stored_on_its_side_is_stood_up(tmp_path):
    path = film(tmp_path / "téléphone.mov", [np.rot90(first_picture())], turn_deg=-90)
    assert errors_m(open_clip(path, model_dir=model_dir()).frames()).mean() < 0.08


def test_fast_video_is_thinned_and_frames_with_nobody_are_counted(tmp_path):
    pictures = [first_picture()] * 4 + [first_picture() * 0] * 2
    clip = open_clip(film(tmp_path / "fast.avi", pictures, fps=60), model_dir=model_dir())
    assert [(round(frame.time_s * 30), len(frame.bodies)) for frame in clip.frames()] == [(0, 1), (1, 1), (2, 0)]
    assert clip.problems == ("Nobody is tracked in 1 of 3 frames.",)


def test_an_unusable_video_is_refused_with_its_cause(tmp_path):
    with pytest.raises(RecordingError, match=r"wall\.mkv: no person"):
        open_clip(film(tmp_path / "wall.mkv", [np.full((64, 64, 3), 128, np.uint8)]), model_dir=model_dir())
    (tmp_path / "cut.mp4").write_bytes(shared(VIDEO).read_bytes()[:300])
    with pytest.raises(RecordingError, match=r"cut\.mp4: holds no video"):
        open_clip(tmp_path / "cut.mp4", model_dir=model_dir())
    with pytest.raises(RecordingError, match=r"pose_squats\.mp4: .*--model needs"):
        open_clip(shared(VIDEO), model_dir=str(tmp_path))


def test_a_video_opens_in_silence_and_tells_a_callback_of_every_picture(tmp_path, capfd, monkeypatch):
    told = []

    @contextmanager
    def on_progress(task, unit):
        yield lambda done, total: told.append((unit, done, total))

    monkeypatch.setenv("FORCE_COLOR", "1")  # as on a terminal
    path = film(tmp_path / "fast.mp4", [first_picture()] * 3, fps=60)
    folder = model_dir()
    open_clip(path, model_dir=folder, on_progress=on_progress)
    assert told == [("frames", 1, 3), ("frames", 2, 3), ("frames", 3, 3)]
    open_clip(path, model_dir=folder)
    assert capfd.readouterr() == ("", "")
