from dataclasses import replace

import av
import numpy as np
import pytest

from recordings import RecordingError
from recordings.footage import VideoFootage
from recordings.sound import flac_bytes, open_sound, soundtrack_of
from teleop import open_demo
from tests.sounds import add_sound, clicks, onsets_s, write_clicks

CLICKS_S = np.array([0.25, 1.1, 1.7, 2.6])


@pytest.mark.parametrize(
    ("name", "codec", "rate_hz"),
    [
        ("a.wav", "pcm_s16le", 8000),
        ("a: b.MP3", "libmp3lame", 44_100),
        ("a.m4a", "aac", 44_100),
        ("a.opus", "libopus", 48_000),
        ("a.flac", "flac", 96_000),
    ],
)
def test_a_sound_and_any_part_of_it_keep_their_times(tmp_path, name, codec, rate_hz):
    whole = open_sound(write_clicks(tmp_path / name, CLICKS_S, 3, codec, rate_hz))
    assert whole.duration_s == pytest.approx(3, abs=0.06)
    np.testing.assert_allclose(onsets_s(whole.samples()), CLICKS_S, atol=0.002)
    np.testing.assert_allclose(onsets_s(whole.between(1.5, 2.7).samples()), [0.2, 1.1], atol=0.002)
    np.testing.assert_allclose(onsets_s(whole.between(-1, 0.5).samples()), [1.25], atol=0.002)


def test_parts_are_joined_and_stored_without_loss(tmp_path):
    whole = open_sound(write_clicks(tmp_path / "a.wav", CLICKS_S, 3))
    samples = (whole.between(2, 3) + whole.between(0, 1).delayed(1.5)).samples()
    np.testing.assert_allclose(onsets_s(samples), [0.6, 1.75], atol=0.001)
    (tmp_path / "b.flac").write_bytes(flac_bytes(samples))
    np.testing.assert_array_equal(open_sound(tmp_path / "b.flac").samples(), samples)


def test_a_videos_sound_goes_by_the_clock_that_it_shares_with_the_pictures(tmp_path):
    path = tmp_path / "late.mkv"
    with av.open(str(path), "w") as container:
        add_sound(container, container.add_stream("flac", 44_100, layout="mono"), clicks(CLICKS_S, 3), start_s=0.5)
    clip = replace(open_demo(), duration_s=1.5, footage=VideoFootage(path, [], [], zero_s=0.2))
    np.testing.assert_allclose(onsets_s(soundtrack_of(clip).samples()), [0.55, 1.4], atol=0.002)
    excerpt = replace(clip, footage=clip.footage.starting_at(1.0))
    np.testing.assert_allclose(onsets_s(soundtrack_of(excerpt).samples()), [0.4, 1.0], atol=0.002)
    assert not soundtrack_of(open_demo())


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"", "no sound"), (b"la" * 999, "no sound")])
def test_a_file_with_no_sound_is_refused_by_name(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "song.mp3").write_bytes(content)
    with pytest.raises(RecordingError, match=f"song.mp3: .*{cause}"):
        open_sound(tmp_path / "song.mp3")


def test_a_file_that_is_lost_after_opening_is_silence(tmp_path):
    sound = open_sound(path := write_clicks(tmp_path / "a.wav", CLICKS_S, 3))
    path.unlink()
    assert sound.samples().shape == (144_000, 2) and not sound.samples().any()
