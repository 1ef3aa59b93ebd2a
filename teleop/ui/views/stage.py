"""The large card: the people, the robot beside them, and the notices and banners over both."""

import numpy as np
import pygame

from robots.description.robot import Array, Robot
from robots.twin.physics import TwinState
from robots.twin.props import Prop
from skeleton.sensors.picture import Picture
from teleop.control.held_back import held_back_notice
from teleop.control.tick import Stage, Tick
from teleop.ui.render import theme
from teleop.ui.render.camera import Orbit
from teleop.ui.render.card import HEADING, PADDING, content, draw_heading, draw_heading_chip
from teleop.ui.render.floor import FloorMark
from teleop.ui.render.lag import Lag
from teleop.ui.render.pen import Pen
from teleop.ui.shot import PoseShot, TickShot
from teleop.ui.views import status
from teleop.ui.views.crowd import Crowd, Places
from teleop.ui.views.figure import draw_guessed_mark
from teleop.ui.views.floor_map import FloorMap, area_colour
from teleop.ui.views.person import PersonView
from teleop.ui.views.picture import PictureView
from teleop.ui.views.robot import FOLLOW_S, RobotView

_HELD_BACK_LINGERS_S = 1.0  # a notice that lasts a tick must still be read
_LARGEST_SOUND_QPOS = 1e3  # beyond this a simulation has blown up
_PICTURE_WIDTH = 1.2  # of a robot's room
_SKELETON_WIDTH = 0.62
_TWO_ROBOTS_WIDTH = 1.7
_RESHARE_S = 0.4  # a time constant
_FLOOR_MAP = 204  # its side, in the pen's units
_FLOOR_MAP_ROOM = 0.25  # of that side, taken from the figures: only a raised arm reaches the rest
_UNIT_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 72, endpoint=False)).view(float).reshape(-1, 2)


class _ShownRobot:
    """A simulation that has blown up leaves the last pose showing."""

    def __init__(self, robot: Robot) -> None:
        self.qpos = robot.stand_qpos
        self.props: tuple[Prop, ...] = ()
        self.marks: list[FloorMark] = []
        self.follower = Lag(FOLLOW_S)

    def pose(self, qpos: Array, props: tuple[Prop, ...] = ()) -> None:
        if (np.abs(qpos) < _LARGEST_SOUND_QPOS).all():
            self.qpos = qpos
            self.props = props


class StageView:
    def __init__(self, robot: Robot, *, fall_advice: str) -> None:
        self.has_person = False  # until there is a sensor or a recording, the robot has the stage to itself
        self.places: Places = {}
        self._robot = robot
        self._fall_advice = fall_advice
        self._robot_view = RobotView(robot)
        self._person_view = PersonView()
        self._picture_view = PictureView()
        self._floor_map = FloorMap(robot) if robot.soles else None
        self._shown = _ShownRobot(robot)
        self._unbalanced = _ShownRobot(robot)
        self._people_share = Lag(_RESHARE_S)  # of the card's width
        self._held_back_notice = ""
        self._held_back_at_s = 0.0

    def draw(
        self,
        pen: Pen,
        card: pygame.Rect,
        shot: TickShot | PoseShot | None,
        picture: Picture | None,
        *,
        robot_orbit: Orbit,
        person_orbit: Orbit,
    ) -> None:
        pen.box(card, theme.CARD)
        inside = content(pen, card)
        if isinstance(shot, TickShot):
            tick = shot.tick
            room = self._draw_floor_map(pen, card, tick)
            room = self._draw_people(pen, room, tick, picture, person_orbit)
            self._draw_robots(pen, room, tick, robot_orbit)
            self._draw_words(pen, inside, tick)
            return

        if shot:
            self._shown.pose(shot.state.qpos, shot.state.props)
        self._draw_robot(pen, card, self._shown, robot_orbit, time_s=None)
        draw_heading(pen, card, self._robot.name)
        if shot:
            status.draw_notices(pen, inside, [shot.notice])
            if shot.state.fallen:
                self._draw_fallen_banner(pen, inside)

    def _draw_floor_map(self, pen: Pen, card: pygame.Rect, tick: Tick) -> pygame.Rect:
        """Once there is walking to show. Returns the room left for the figures."""
        area = tick.area
        if not (area and self._floor_map):
            return card
        self._shown.marks = [FloorMark(area.radius_m * _UNIT_CIRCLE, area_colour(area))]
        side_px = pen.px(_FLOOR_MAP)
        plot = pygame.Rect(0, 0, side_px, side_px)
        plot.topright = content(pen, card).topright
        self._floor_map.draw(pen, plot, tick, area)
        return pygame.Rect(card.topleft, (card.width - _FLOOR_MAP_ROOM * side_px, card.height))

    def _draw_people(
        self, pen: Pen, card: pygame.Rect, tick: Tick, picture: Picture | None, orbit: Orbit
    ) -> pygame.Rect:
        """Returns the room left for the robots."""
        inputs = tick.inputs
        if picture or tick.proposal.body or inputs.frames or inputs.problem or inputs.duration_s:
            self.has_person = True
        if not self.has_person:
            return card

        crowd = Crowd.of(tick)
        own_width = _PICTURE_WIDTH if picture or crowd.others else _SKELETON_WIDTH
        robots_width = _TWO_ROBOTS_WIDTH if tick.unbalanced_twin else 1
        share = self._people_share.toward(own_width / (own_width + robots_width), tick.time_s)
        rect = pygame.Rect(card.topleft, (round(card.width * float(share)), card.height))
        pen.surface.set_clip(card)
        if picture:
            self._picture_view.draw(pen, content(pen, rect), picture, crowd.operator, time_s=tick.time_s)
            self.places = self._picture_view.places
        else:
            room = _figure_room(pen, rect)
            room.width += pen.px(36)  # arms seldom reach this far, and may then pass the robot's
            self._person_view.draw(pen, room, orbit, body=crowd.operator, others=crowd.others, time_s=tick.time_s)
            self.places = self._person_view.places
        pen.surface.set_clip(None)
        _draw_person_heading(pen, rect, count=len(self.places))
        return pygame.Rect(rect.topright, (card.width - rect.width, card.height))

    def _draw_robots(self, pen: Pen, rect: pygame.Rect, tick: Tick, orbit: Orbit) -> None:
        twin = tick.twin
        if twin:
            self._shown.pose(twin.qpos, twin.props)
        else:
            self._shown.pose(tick.report.qpos)
        if tick.unbalanced_twin:
            rect = pygame.Rect(rect.topleft, (rect.width // 2, rect.height))
            self._draw_unbalanced(pen, rect.move(rect.width, 0), tick.unbalanced_twin, orbit, tick.time_s)
        self._draw_robot(pen, rect, self._shown, orbit, time_s=tick.time_s)
        if twin and twin.self_contact:
            pen.chip("touching itself", content(pen, rect).topleft, theme.WARNING, size=12, anchor="topleft")
        if tick.unbalanced_twin:
            _draw_twin_heading(pen, rect, "Balance off" if tick.balance_off else "With balance")
            return
        commanded = "rehearsal, as commanded" if self._robot.emulated_kit else "as commanded"
        source = "simulated" if twin else commanded
        if self.has_person:  # over the robot
            words_px = pen.text_width_px(self._robot.name, 16, bold=True) + pen.chip_rect(source, 12).width
            rect = rect.inflate(min(words_px + pen.px(64) - rect.width, 0) * 0.7, 0)
        draw_heading_chip(pen, draw_heading(pen, rect, self._robot.name), source)

    def _draw_unbalanced(self, pen: Pen, rect: pygame.Rect, twin: TwinState, orbit: Orbit, time_s: float) -> None:
        self._unbalanced.pose(twin.qpos)
        self._draw_robot(pen, rect, self._unbalanced, orbit, time_s=time_s)
        heading = _draw_twin_heading(pen, rect, "Without")
        if twin.fallen:
            pen.chip("fallen", (heading.centerx, heading.bottom + pen.px(8)), theme.BAD, size=15, anchor="midtop")

    def _draw_robot(
        self, pen: Pen, rect: pygame.Rect, shown: _ShownRobot, orbit: Orbit, *, time_s: float | None
    ) -> None:
        room = _figure_room(pen, rect)
        pen.surface.set_clip(rect.inflate(-2, -2))
        self._robot_view.draw(
            pen, room, orbit, shown.qpos, props=shown.props, marks=shown.marks, follower=shown.follower, time_s=time_s
        )
        pen.surface.set_clip(None)

    def _draw_words(self, pen: Pen, rect: pygame.Rect, tick: Tick) -> None:
        twin = tick.twin
        status.draw_notices(pen, rect, self._notices(tick))
        if twin and twin.fallen:
            self._draw_fallen_banner(pen, rect)
        elif tick.stage is Stage.FROZEN:
            status.draw_banner(pen, rect, headline="Frozen", advice="Press Space to resume", colour=theme.CAPTURE)

    def _draw_fallen_banner(self, pen: Pen, rect: pygame.Rect) -> None:
        status.draw_banner(pen, rect, headline="The robot has fallen", advice=self._fall_advice, colour=theme.BAD)

    def _notices(self, tick: Tick) -> list[str]:
        if tick.report.held_back or tick.time_s - self._held_back_at_s > _HELD_BACK_LINGERS_S:
            self._held_back_notice = held_back_notice(tick.report.held_back)
            self._held_back_at_s = tick.time_s
        distinct = dict.fromkeys((*tick.notices, self._held_back_notice))
        return [notice for notice in distinct if notice]


def _draw_twin_heading(pen: Pen, rect: pygame.Rect, words: str) -> pygame.Rect:
    return pen.text(words, (rect.centerx, rect.top + pen.px(HEADING / 2 + 1)), size=16, anchor="center", bold=True)


def _draw_person_heading(pen: Pen, rect: pygame.Rect, *, count: int) -> None:
    """With as much of the legend as fits."""
    x, y = draw_heading(pen, rect, f"{count} people" if count > 1 else "Person").midright
    x += pen.px(4)
    for colour, meaning in ((theme.LEFT, "left"), (theme.RIGHT, "right"), (None, "guessed")):
        if x + pen.px(31) + pen.text_width_px(meaning, size=13) > rect.right + pen.px(PADDING / 2):
            return
        if colour:
            pen.dot((x + pen.px(20), y), 5, colour)
        else:
            draw_guessed_mark(pen, (x + pen.px(18), y))
        x = pen.text(meaning, (x + pen.px(31), y), size=13, colour=theme.MUTED).right


def _figure_room(pen: Pen, card: pygame.Rect) -> pygame.Rect:
    """The feet stay clear of a one-line notice."""
    top = card.top + pen.px(HEADING - 8)
    height = card.height - pen.px(HEADING + 36)
    return pygame.Rect(card.left, top, card.width, height)
