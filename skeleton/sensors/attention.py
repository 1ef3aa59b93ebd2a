"""Tells a sensor that tracks some people better than others which of them is the operator."""

from skeleton.body import Body, Frame
from skeleton.operator import OperatorLock


class Attention:
    """It is whoever the session has named. Until they are in view, it is whoever the session would choose."""

    def __init__(self) -> None:
        self.named_id: int | None = None
        self._lock = OperatorLock()

    def operator_in(self, frame: Frame) -> Body | None:
        likely = self._lock.choose(frame)
        return next((body for body in frame.bodies if body.person_id == self.named_id), likely)
