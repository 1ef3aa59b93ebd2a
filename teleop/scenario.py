"""Everything that decides a session's commands: the robot, the configuration, the feed and the sources."""

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass, field

from recordings import Clip
from recordings.session.reader import SessionClip
from recordings.session.schema import Copying
from recordings.sound import Soundtrack
from robots.description.robot import Robot, Steps
from teleop.config import Config
from teleop.control.tick import Feed, Source
from teleop.errors import InputError
from teleop.motions.edit import with_still_legs
from teleop.motions.track import Track
from teleop.records.codec import copying_record
from teleop.records.rerun import SessionFeed, recorded_setup
from teleop.runtime.feeds import ClipFeed, FrameSource, LiveFeed
from teleop.sources.copying import copying_source
from teleop.sources.playlist import Playlist


@dataclass(frozen=True, eq=False)
class Scenario:
    """It is used up by one run."""

    robot: Robot
    config: Config
    sources: Sequence[Source]
    feed: Feed = field(default_factory=LiveFeed)
    _: KW_ONLY
    copying: Copying | None = None  # for the record, where the last source copies a person

    @property
    def has_playhead(self) -> bool:
        return isinstance(self.feed, ClipFeed | SessionFeed) or self.playlist is not None

    @property
    def playlist(self) -> Playlist | None:
        """If it plays motions as it would a recording."""
        return next((each for each in self.sources if isinstance(each, Playlist) and each.has_playhead), None)

    @property
    def soundtracks(self) -> list[Soundtrack]:
        if isinstance(self.feed, ClipFeed):
            return [self.feed.soundtrack]
        return [track.soundtrack for track in self.playlist.tracks] if self.playlist else []

    @property
    def rerun(self) -> SessionFeed | None:
        """The feed, if this is a recorded session that runs again from its own inputs."""
        return self.feed if isinstance(self.feed, SessionFeed) else None

    @property
    def start_steps(self) -> Steps | None:
        """Where a simulated robot must start, if not in its stand."""
        return self.rerun.start_steps if self.rerun else None


def live_scenario(robot: Robot, config: Config, sensor: FrameSource) -> Scenario:
    source = copying_source(robot, config, live=True)
    return Scenario(robot, config, [source], LiveFeed(sensor), copying=copying_record(config, live=True))


def clip_scenario(robot: Robot, config: Config, clip: Clip, *, speed: float = 1.0, loop: bool = False) -> Scenario:
    """Copy a clip's skeletons, even where it is a session."""
    if not clip.frame_count:
        raise InputError(
            f"{clip.path}: this session has no skeletons, so it plays only with its own robot, calibration and "
            "options. Leave out those that differ."
        )
    feed = ClipFeed(clip, 1 / config.rate_hz, lookahead_s=config.lookahead_s, speed=speed, loop=loop)
    return Scenario(robot, config, [copying_source(robot, config)], feed, copying=copying_record(config, live=False))


def motion_scenario(
    robot: Robot, config: Config, tracks: Sequence[Track], *, speed: float = 1.0, loop: bool = False
) -> Scenario:
    if config.mirror or config.lead:
        option = "--mirror" if config.mirror else "--lead"
        raise InputError(f"{option} changes how a person is copied, and a motion is already the robot's. Leave it out.")
    if config.legs == "off":
        tracks = [with_still_legs(robot, track) for track in tracks]
    return Scenario(robot, config, [Playlist(robot, tracks, loop=loop, speed=speed)])


def replay_scenario(
    robot: Robot,
    config: Config,
    clip: Clip | Track,
    given: Collection[str] = (),
    *,
    speed: float = 1.0,
    loop: bool = False,
    real: bool = False,
    listen: bool = False,
) -> Scenario:
    """A session gives its very commands again, unless an option in `given` asks for others. Any other clip is copied.

    `given` names the options that the user typed, as in `robot` or `rate`. A `real` robot, or a plant that is to be
    listened to, gives its own feedback in place of the session's.
    """
    if isinstance(clip, Track):
        return motion_scenario(robot, config, [clip], speed=speed, loop=loop)
    setup = recorded_setup(clip, robot, config, given, real=real) if isinstance(clip, SessionClip) else None
    if setup is None or not isinstance(clip, SessionClip):
        return clip_scenario(robot, config, clip, speed=speed, loop=loop)
    if not setup.exact:
        return clip_scenario(setup.robot, setup.config, clip)
    feed = SessionFeed(clip, 1 / setup.config.rate_hz, real=real or listen)
    sources = feed.sources()
    copying = clip.session.header.copying
    if copying:
        sources.append(copying_source(setup.robot, setup.config, live=copying.live))
    return Scenario(setup.robot, setup.config, sources, feed, copying=copying)
