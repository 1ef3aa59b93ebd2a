"""`teleop demo`."""

from teleop.cli.options import common as o
from teleop.cli.options.clip import DEMO, WALKING_DEMO, ClipOptions
from teleop.cli.options.copying import WalkingCopyOptions
from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions


def demo(
    machine: RobotOptions,
    session: SessionOptions,
    copying: WalkingCopyOptions,
    lookahead: o.Lookahead = o.LOOKAHEAD_S,
    speed: o.Speed = 1.0,
    loop: o.Loop = False,
) -> None:
    """Watch a simulated robot wave, reach, squat, lean and stand on one leg. --walk adds a walk. Needs no hardware."""
    from teleop.cli.replaying import replay_clip

    replay_clip(
        WALKING_DEMO if copying.walk else DEMO,
        machine=machine,
        session=session,
        copying=copying,
        reading=ClipOptions(),
        lookahead_s=lookahead,
        speed=speed,
        loop=loop,
    )
