"""A source that plays some motions in turn, and then ends the session."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from robots.description.robot import Robot
from robots.kinematics.forward import Kinematics
from teleop.control.playhead import Playhead
from teleop.control.requests import PlayheadRequest
from teleop.control.tick import Inputs, Proposal, Stage, Tick
from teleop.motions.track import Track
from teleop.sources.player import Cue, Player

LEFT_OUT = "The walk was not finished, so anything after it is left out."


class Playlist:
    """With a `speed` it is played as a recording is: it has a playhead, and is scored against its own poses."""

    def __init__(
        self, robot: Robot, tracks: Sequence[Track], *, loop: bool = False, speed: float | None = None
    ) -> None:
        self.tracks = tracks
        self.has_playhead = speed is not None
        self._player = Player(robot, {}, has_playhead=self.has_playhead, speed=speed or 1.0)
        self._to_come = itertools.cycle(tracks) if loop else iter(tracks)
        self._track = tracks[0]
        self._playhead: Playhead | None = None
        self._pose = Kinematics(robot)

    @property
    def cut_short(self) -> bool:
        """A walk was refused, and whatever followed it was left out."""
        return self._player.cut_short

    def propose(self, inputs: Inputs, previous: Tick | None, dt_s: float) -> Proposal:
        if not self._player.playing and previous and previous.stage is Stage.FOLLOWING:
            track = next(self._to_come, None)
            if track is None or self.cut_short:
                return Proposal(notice=LEFT_OUT if self.cut_short else "", finished=True, playhead=self._playhead)
            self._track = track
            self._player.play(Cue("motion", track))
        for request in inputs.requests:
            if previous and self.has_playhead and isinstance(request, PlayheadRequest):
                self._player.move_playhead(request, previous.reference.angles_rad)
        proposal = self._player.propose(replace(inputs, requests=()), previous, dt_s)
        if proposal.playhead is None:
            return replace(proposal, playhead=self._playhead)
        self._playhead = replace(proposal.playhead, running=False)  # for the ticks between and after the tracks
        return self._with_limbs(proposal, proposal.playhead.time_s)

    def _with_limbs(self, proposal: Proposal, time_s: float) -> Proposal:
        """The track's pose stands in for a person's. A walk has no poses for the legs."""
        spline = self._track.spline
        if time_s < spline.times_s[0] or (proposal.reference and proposal.reference.walk):
            return proposal
        self._pose.pose(spline.at(time_s))
        return replace(proposal, directions=np.array(self._pose.directions_in_trunk()))
