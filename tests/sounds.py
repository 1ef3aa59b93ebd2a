"""Sounds whose every moment can be told from any other, and an independent reader for them."""

import av
import numpy as np


def clicks(times_s, seconds, rate_hz=44_100):
    """Silence, but for 20 ms of a 1 kHz tone at each of these times."""
    samples = np.zeros(round(seconds * rate_hz))
    tone = 20_000 * np.sin(2 * np.pi * 1000 * np.arange(round(0.02 * rate_hz)) / rate_hz)
    for time_s in times_s:
        samples[round(time_s * rate_hz) :][: len(tone)] = tone
    return samples.astype(np.int16)


def add_sound(container, stream, samples, *, start_s=0.0):
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate = stream.rate
    frame.pts = round(start_s * stream.rate)
    container.mux(stream.encode(frame))
    container.mux(stream.encode(None))


def write_clicks(path, times_s, seconds, codec="pcm_s16le", rate_hz=44_100):
    with av.open(str(path), "w") as container:
        add_sound(container, container.add_stream(codec, rate_hz, layout="mono"), clicks(times_s, seconds, rate_hz))
    return path


def onsets_s(samples, rate_hz=48_000):
    loud = np.flatnonzero(np.abs(np.reshape(samples, (len(samples), -1))[:, 0].astype(float)) > 6000)
    return loud[np.diff(loud, prepend=-rate_hz) > 0.03 * rate_hz] / rate_hz


def onsets_in_file_s(path):
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("s16", "mono", 48_000)
        blocks = [block for frame in container.decode(audio=0) for block in resampler.resample(frame)]
    return blocks[0].time + onsets_s(np.concatenate([block.to_ndarray()[0] for block in blocks]))
