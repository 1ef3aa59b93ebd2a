"""Writes the data set's folder, with one table for each episode, and one video of each view."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from numpy.typing import NDArray

from recordings.clip import RecordingError
from recordings.lerobot.contents import Contents
from recordings.lerobot.episodes import Episode, episodes_of
from recordings.lerobot.film import PIXEL_FORMAT, Film
from recordings.lerobot.folder import filling
from recordings.lerobot.series import ACTION, OBJECTS, STATE, object_names
from recordings.lerobot.stats import LEVELS, feature_stats
from recordings.lerobot.units import robot_type
from recordings.session.reader import Session

_IMAGES = "observation.images."
_FILES_PER_CHUNK = 1000
_PLACE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA_PATH = f"data/{_PLACE}.parquet"
_VIDEO_PATH = f"videos/{{video_key}}/{_PLACE}.mp4"
# LeRobot reads the task's text from the index of a pandas table.
_TASK_AS_INDEX = {
    "index_columns": ["task"],
    "columns": [
        {"name": "task", "field_name": "task", "pandas_type": "unicode", "numpy_type": "object", "metadata": None}
    ],
}


Writing = Callable[[Path], AbstractContextManager[Path]]  # gives the path at which to write a file's content


@dataclass(frozen=True, kw_only=True)
class WrittenDataset:
    episodes: int
    frames: int


def write_dataset(
    sessions: Sequence[Session],
    contents: Contents,
    folder: Path,
    *,
    task: str,
    writing: Writing,
    tell: Callable[[str], None],
    overwrite: bool = False,
) -> WrittenDataset:
    """A failure leaves the folder as it was. `tell` hears of each episode that is left out, and the like."""
    with filling(folder, reads=[session.path for session in sessions], overwrite=overwrite) as aside:
        dataset = _Dataset(aside, contents, task=task, writing=writing)
        for session in sessions:
            films = {
                _IMAGES + view: Film(session, view, size, fps=contents.fps, codec=contents.codec)
                for view, size in contents.sizes.items()
            }
            for episode in episodes_of(session, contents, tell):
                for doubt in episode.doubts:
                    tell(f"{doubt} In the data set its episode_index is {len(dataset.episodes)}.")
                dataset.add(episode, films)
        if not dataset.episodes:
            raise RecordingError(
                f"{sessions[0].path}: every episode was discarded or left out. Record another, marked with E."
            )
        return dataset.finish()


def _prefixed(prefix: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}{key}": value for key, value in fields.items()}


def _arrow_column(values: NDArray[Any]) -> Any:
    if values.ndim == 1:
        return values
    return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


class _Dataset:
    def __init__(self, folder: Path, contents: Contents, *, task: str, writing: Writing) -> None:
        self.episodes: list[dict[str, Any]] = []
        self._folder = folder
        self._contents = contents
        self._task = task
        self._fps = contents.fps
        self._writing = writing
        self._tables: list[dict[str, NDArray[Any]]] = []
        self._frames = 0
        self._level_counts = {_IMAGES + view: np.zeros((3, LEVELS)) for view in contents.sizes}

    def finish(self) -> WrittenDataset:
        self._write_table(pa.Table.from_pylist(self.episodes), "meta/episodes/chunk-000/file-000.parquet")
        tasks = pa.table({"task_index": [0], "task": [self._task]}, metadata={"pandas": json.dumps(_TASK_AS_INDEX)})
        self._write_table(tasks, "meta/tasks.parquet")
        columns = {name: np.concatenate([table[name] for table in self._tables]) for name in self._tables[0]}
        self._write_json(feature_stats(columns, self._level_counts), "meta/stats.json")
        self._write_json(self._info(columns), "meta/info.json")
        return WrittenDataset(episodes=len(self.episodes), frames=self._frames)

    def add(self, episode: Episode, films: dict[str, Film]) -> None:
        """`films` are its session's, by feature."""
        index = len(self.episodes)
        count = len(episode.times_s)
        chunk_index, file_index = divmod(index, _FILES_PER_CHUNK)
        place = {"chunk_index": chunk_index, "file_index": file_index}
        numbers = np.arange(count, dtype=np.int64)
        table: dict[str, NDArray[Any]] = {
            **{name: values.astype(np.float32) for name, values in episode.features.items()},
            "timestamp": (numbers / self._fps).astype(np.float32),
            "frame_index": numbers,
            "episode_index": np.full_like(numbers, index),
            "index": self._frames + numbers,
            "task_index": np.zeros_like(numbers),
        }
        columns = {name: _arrow_column(values) for name, values in table.items()}
        self._write_table(pa.table(columns), _DATA_PATH.format(**place))
        row = {
            "episode_index": index,
            "tasks": [self._task],
            "length": count,
            "dataset_from_index": self._frames,
            "dataset_to_index": self._frames + count,
            **_prefixed("data/", place),
            **_prefixed("meta/episodes/", dict.fromkeys(place, 0)),
        }
        level_counts = {}
        for key, film in films.items():
            with self._new_file(_VIDEO_PATH.format(video_key=key, **place)) as path:
                level_counts[key] = film.write(episode.times_s, path)
            self._level_counts[key] += level_counts[key]
            span = {"from_timestamp": 0.0, "to_timestamp": count / self._fps}
            row |= _prefixed(f"videos/{key}/", place | span)
        # When it deletes or splits, LeRobot works out the whole set's statistics from these alone.
        for key, figures in feature_stats(table, level_counts).items():
            row |= _prefixed(f"stats/{key}/", figures)
        self.episodes.append(row)
        self._tables.append(table)
        self._frames += count

    def _info(self, columns: dict[str, NDArray[Any]]) -> dict[str, Any]:
        return {
            "codebase_version": "v3.0",
            "robot_type": robot_type(self._contents.robot),
            "total_episodes": len(self.episodes),
            "total_frames": self._frames,
            "total_tasks": 1,
            "chunks_size": _FILES_PER_CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "fps": self._fps,
            "splits": {"train": f"0:{len(self.episodes)}"},
            "data_path": _DATA_PATH,
            "video_path": _VIDEO_PATH if self._contents.sizes else None,
            "features": self._features(columns),
        }

    def _features(self, columns: dict[str, NDArray[Any]]) -> dict[str, Any]:
        joint_names = [f"{joint}.pos" for joint in self._contents.robot.joint_names]
        names = {ACTION: joint_names, STATE: joint_names, OBJECTS: object_names(self._contents.props)}
        features: dict[str, Any] = {}
        for name, values in columns.items():
            features[name] = {
                "dtype": str(values.dtype),
                "shape": values.shape[1:] or [1],
                "names": names.get(name),
            }
        for view, (width, height) in self._contents.sizes.items():
            video = {
                "height": height,
                "width": width,
                "codec": self._contents.codec,
                "pix_fmt": PIXEL_FORMAT,
                "fps": self._fps,
            }
            features[_IMAGES + view] = {
                "dtype": "video",
                "shape": [height, width, 3],
                "names": ["height", "width", "channels"],
                "info": {**_prefixed("video.", video), "video.channels": 3, "has_audio": False, "is_depth_map": False},
            }
        return features

    def _write_table(self, table: Any, relative: str) -> None:
        with self._new_file(relative) as path, path.open("wb") as file:
            pq.write_table(table, file)

    def _write_json(self, content: dict[str, Any], relative: str) -> None:
        with self._new_file(relative) as path:
            path.write_text(json.dumps(content, indent=2), encoding="utf-8")

    def _new_file(self, relative: str) -> AbstractContextManager[Path]:
        path = self._folder / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        return self._writing(path)
