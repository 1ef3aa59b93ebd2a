"""The networks, and all that they can be asked of a run of pictures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from skeleton.body import Array
from skeleton.sensors import pose_weights as files
from skeleton.sensors.errors import SensorError
from skeleton.sensors.picture import Image
from skeleton.sensors.progress import OnProgress, ignore_progress
from skeleton.sensors.vision import pose
from skeleton.sensors.vision.crowd import Crowd
from skeleton.sensors.vision.face import FaceModel
from skeleton.sensors.vision.figure import Figure, HandFigureMaker, Hands
from skeleton.sensors.vision.fingers import Fingers, HandModel
from skeleton.sensors.vision.lens import Lens
from skeleton.sensors.vision.pose import PoseModel
from skeleton.sensors.vision.search import Search
from skeleton.sensors.vision.track import Track

_LONE_HAND_REMEMBERED_S = 1.5
_LEAST_WRIST_VISIBILITY = 0.2


@dataclass(frozen=True, slots=True)
class Models:
    pose: PoseModel
    hand: HandModel | None  # None, like the face's, if the user's own folder lacks it
    face: FaceModel | None

    @classmethod
    def load(cls, folder: Path | None, on_progress: OnProgress = ignore_progress, *, heavy: bool = False) -> "Models":
        weights = files.load_weights(folder, on_progress, heavy=heavy)
        hand_weights = [weights[name] for name in files.HAND if name in weights]
        try:
            return cls(
                PoseModel(weights[files.DETECTOR], weights[files.HEAVY_LANDMARKS if heavy else files.LANDMARKS]),
                HandModel(*hand_weights) if len(hand_weights) == len(files.HAND) else None,
                FaceModel(weights[files.FACE]) if files.FACE in weights else None,
            )
        except (ValueError, KeyError, RuntimeError):
            raise SensorError(
                f"{folder}: its .tflite files are not BlazePose's. Copy them again, or omit --model."
            ) from None


class Scene:
    """Everybody in pictures of one size, and a hand alone when there is nobody."""

    def __init__(self, models: Models, bgr: Image, unused_ids: Iterator[int]) -> None:
        height_px, width_px = bgr.shape[:2]
        self.lens = Lens(width_px, height_px)
        self.crowd = Crowd(models.pose, unused_ids)
        self.search = Search(width_px, height_px)
        self._models = models
        self._unused_ids = unused_ids
        self._lone_hand: HandFigureMaker | None = None
        self._fingers: Fingers | None = None
        self._fingers_seen_s = -math.inf

    @property
    def follows_lone_hand(self) -> bool:
        return self._fingers is not None

    def fits(self, bgr: Image) -> bool:
        return bgr.shape[:2] == (self.lens.height_px, self.lens.width_px)

    def search_on(self, bgr: Image, time_s: float) -> None:
        known = [track.last.landmarks.pixels for track in self.crowd.in_view]
        if self._fingers is not None:
            known.append(self._fingers.pixels)
        self.crowd.search(bgr, time_s, self.search.next_square(bgr, known))

    def hands_of(self, track: Track, bgr: Image) -> Hands:
        person = track.last.landmarks

        def hand(side: int) -> Fingers | None:
            in_view = self.lens.shows(person.pixels[[pose.WRIST + side, pose.INDEX_FINGER + side]]).any()
            if self._models.hand and in_view and person.visibility[pose.WRIST + side] > _LEAST_WRIST_VISIBILITY:
                return self._models.hand.on_arm(bgr, person, side)
            return None

        return hand(0), hand(1)

    def facing_of(self, track: Track, bgr: Image) -> Array | None:
        return self._models.face.facing(bgr, track.last.landmarks) if self._models.face else None

    def lone_hand(self, bgr: Image, time_s: float) -> Figure | None:
        model = self._models.hand
        if model is None or self.crowd.in_view:
            self._fingers = None
            return None
        followed = self._fingers and model.look(bgr, self._fingers.next_square())
        self._fingers = followed or model.alone(bgr, self.search.squares[0])
        if self._fingers is None:
            return None
        if self._lone_hand is None or time_s - self._fingers_seen_s > _LONE_HAND_REMEMBERED_S:
            self._lone_hand = HandFigureMaker(next(self._unused_ids), self.lens)
        self._fingers_seen_s = time_s
        return self._lone_hand.next_figure(self._fingers, time_s)
