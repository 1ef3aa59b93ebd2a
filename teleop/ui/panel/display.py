"""The panel's own process: the cards, and the events that reach them."""

import math
import time
from dataclasses import replace

import numpy as np
import pygame

from robots.description.robot import Array, Robot
from teleop.config import Config
from teleop.control.requests import SetTorque, Stop, ToggleFreeze
from teleop.control.tick import Stage, Tick
from teleop.control.walking import walking_speeds
from teleop.errors import InputError
from teleop.runtime.worker import ParentLink
from teleop.ui import keys
from teleop.ui.display import Display
from teleop.ui.panel.episode_buttons import EpisodeButtons
from teleop.ui.panel.gamepad import Gamepad
from teleop.ui.panel.layout import lay_out
from teleop.ui.panel.messages import Saved
from teleop.ui.panel.motions_card import MotionsCard
from teleop.ui.panel.plots import Plots
from teleop.ui.panel.question import LimpQuestion
from teleop.ui.panel.sliders import Sliders, measured_angles_rad
from teleop.ui.panel.timeline.card import KEYS as TIMELINE_KEYS
from teleop.ui.panel.timeline.holder import Timeline
from teleop.ui.panel.tool_card import ToolCard
from teleop.ui.panel.walk_keys import WalkKeys
from teleop.ui.panel.widgets import Widgets, cells, show
from teleop.ui.render import theme
from teleop.ui.render.camera import ARM_VIEW, Orbit
from teleop.ui.render.card import content
from teleop.ui.render.pen import Pen
from teleop.ui.shot import TickShot
from teleop.ui.views import status
from teleop.ui.views.scene import pen_for

_STOP_KEYS = (keys.FREEZE, keys.STOP)
_EPISODE_KEYS = (keys.EPISODE, keys.DISCARD)
_TITLE = "Control panel"
_NOTICE_S = 5.0


class PanelDisplay(Display):
    def __init__(
        self, parent: ParentLink, robot: Robot, config: Config, motions: list[str], *, may_go_limp: bool, edit: str
    ) -> None:
        super().__init__(
            parent, robot, title=_TITLE, bindings=(*_STOP_KEYS, *_EPISODE_KEYS, keys.SCATTER, keys.STAND_UP)
        )
        self._robot = robot
        self._may_go_limp = may_go_limp
        self._first_orbit = Orbit() if robot.soles else ARM_VIEW
        self._scene.orbit = self._first_orbit
        self._header = status.TitleBar(_TITLE)
        self._notice = ""
        self._notice_at_s = -math.inf
        self._timeline = Timeline(robot, config, send=self._send, tell=self._tell)
        self._sliders = Sliders(robot, self._timeline.slide)
        self._plots = Plots(robot)
        self._gamepad = Gamepad(parent.reply)
        try:
            speeds = walking_speeds(robot, config)
        except InputError:
            speeds = None  # so there are no keys for it
        self._walk_keys = WalkKeys(speeds, self._gamepad, parent.reply) if speeds else None
        self._tool = ToolCard(robot, self._gamepad, self._timeline.jog, walks=bool(speeds)) if robot.hands else None
        self._motions = MotionsCard(robot, motions, parent.reply, self._tell, self._timeline.open)
        self._episodes = EpisodeButtons(parent.reply)
        self._question: LimpQuestion | None = None
        self._limp = False
        self._orbiting = False
        self._typing = False
        self._drawn_at_s = time.perf_counter()
        self._built_for: object = None
        self._timeline.start(edit, motions)
        self._fit()

    def _send(self, message: object) -> None:
        if isinstance(message, Saved):
            self._motions.add_to_list(message.name)
        self._parent.reply(message)

    def _close(self) -> None:
        self._take()
        self._parent.reply(Stop())  # the robot need not wait for a recording to be saved
        self._timeline.finish()
        self._motions.finish(closing=True)
        super()._close()

    def _fit(self) -> Pen:
        """Widgets cannot change their scale, so a new size of window gets new ones, as does a new timeline."""
        pen = pen_for(self._window.get_surface())
        if self._built_for != (pen.surface.size, self._timeline.card):
            self._built_for = (pen.surface.size, self._timeline.card)
            self._question = None
            self._build_widgets(pen)
        return pen

    def _build_widgets(self, pen: Pen) -> None:
        self._layout = lay_out(pen, self._robot, timeline=bool(self._timeline.card))
        self._widgets = Widgets(pen)
        self._build_buttons(pen)
        self._sliders.build(self._widgets, self._layout.joints)
        self._motions.build(self._widgets, self._layout.motions)
        self._episodes.build(self._widgets, self._layout.episodes, self._layout.stage)
        if self._tool:
            self._tool.build(self._widgets, self._layout.tool)
        if self._timeline.card:
            self._timeline.card.build(self._widgets, self._layout.plots)

    def _build_buttons(self, pen: Pen) -> None:
        button = self._widgets.button
        freeze_cell, torque_cell = cells(self._layout.buttons, 2, 1, pen.px(6))
        self._freeze = button(freeze_cell, "Freeze", lambda: self._parent.reply(ToggleFreeze()))
        self._torque = button(torque_cell, "Torque off", self._switch_torque, "danger")

    def _take(self) -> bool:
        """Every tick is plotted and recorded, and the newest is drawn."""
        while message := self._parent.take():
            if self._shot is None and self._notice:  # told while the session was starting, and not yet seen
                self._tell(self._notice)
            self._shot = message.shot
            self._limp = message.limp
            self._note(message.shot.tick)
        return True  # a gamepad or a held button must be heard even when nothing else happens

    def _note(self, tick: Tick) -> None:
        measured_rad = measured_angles_rad(self._robot, tick)
        command_rad = np.full_like(tick.command_rad, np.nan) if self._limp else tick.command_rad
        self._plots.note(tick.time_s, command_rad, measured_rad)
        self._timeline.note(tick, limp_rad=self._pose_rad(tick) if self._limp else None)
        if tick.stage not in (Stage.STOPPING, Stage.DONE):
            self._motions.note(tick.time_s, measured_rad if self._limp else tick.reference.angles_rad)

    def _handle(self, event: pygame.Event) -> None:
        if self._question and event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
            self._question = None
            self._held.add(event.key)
            return
        asking = self._question
        used = self._active_widgets.manager.process_events(event)
        self._gamepad.handle(event)
        if self._tool:
            self._tool.handle(event)
        if not asking:
            self._sliders.handle(event)
            self._motions.handle(event)
            self._timeline.handle(event, typing=self._typing, repeated=event.dict.get("key") in self._held)
        if event.type == pygame.MOUSEBUTTONDOWN:
            self._orbiting = not (asking or used) and self._layout.stage.collidepoint(event.pos)
        if event.type == pygame.MOUSEWHEEL and self._layout.stage.collidepoint(pygame.mouse.get_pos()):
            self._scene.orbit = self._scene.orbit.zoomed(event.y)
        if not self._is_only_for_widgets(event):
            super()._handle(event)

    def _is_only_for_widgets(self, event: pygame.Event) -> bool:
        """Space and Esc act even while a name is typed."""
        if event.type == pygame.KEYDOWN:
            return self._typing and event.key not in (pygame.K_SPACE, pygame.K_ESCAPE)
        return event.type == pygame.MOUSEMOTION and not self._orbiting

    @property
    def _active_widgets(self) -> Widgets:
        return self._question.widgets if self._question else self._widgets

    def _switch_torque(self) -> None:
        if not self._may_go_limp:
            self._tell("These servos have no torque switch. Use the power switch.")
        elif self._limp:
            self._parent.reply(SetTorque(on=True))
            self._tell("Hands off, then resume: it goes slowly to its stand.")
        else:
            self._question = LimpQuestion(pen_for(self._window.get_surface()), self._robot, self._answer)

    def _answer(self, go_limp: bool) -> None:
        self._question = None
        if go_limp:
            self._parent.reply(SetTorque(on=False))

    def _tell(self, words: str) -> None:
        self._notice = words
        self._notice_at_s = time.perf_counter()

    def _pose_rad(self, tick: Tick | None) -> Array:
        """As commanded or, while that has no effect, as measured."""
        if tick is None:
            return self._robot.stand_rad
        measured_rad = measured_angles_rad(self._robot, tick)
        return np.where(self._limp & np.isfinite(measured_rad), measured_rad, tick.command_rad)

    def _update(self, tick: Tick | None) -> None:
        now_s = time.perf_counter()
        dt_s = now_s - self._drawn_at_s
        self._drawn_at_s = now_s
        free = tick is not None and tick.stage is Stage.FOLLOWING and not self._limp
        frozen = tick is not None and tick.stage is Stage.FROZEN
        shown_rad = tick.reference.angles_rad if tick and free else self._pose_rad(tick)
        self._timeline.update(may_move=free)
        self._sliders.update(self._timeline.shown_rad(shown_rad), dt_s, enabled=free)
        self._motions.update(enabled=free)
        if self._tool:
            self._tool.update(enabled=free and not self._question)
        if self._walk_keys:
            self._walk_keys.update(map(pygame.key.name, self._held), enabled=free and not self._question)
        show(self._freeze, "Resume" if frozen else "Freeze", selected=frozen)
        show(self._torque, "Torque on" if self._limp else "Torque off", selected=self._limp)
        self._active_widgets.manager.update(dt_s)
        self._follow_typing()

    def _follow_typing(self) -> None:
        if self._typing == self._motions.typing:
            return
        self._typing = self._motions.typing
        if self._typing:
            pygame.key.start_text_input()
        else:
            pygame.key.stop_text_input()

    def _draw_stage(self, pen: Pen, shot: TickShot | None) -> None:
        stage = self._layout.stage
        if shot and time.perf_counter() - self._notice_at_s < _NOTICE_S:
            notices = (*shot.tick.notices, self._notice)
            shot = replace(shot, tick=replace(shot.tick, notices=notices))
        self._scene.draw_stage(pen, stage, shot)
        if self._limp:
            status.draw_banner(pen, content(pen, stage), "Limp", "The torque is off", theme.WARNING)

    def _draw_keys(self, pen: Pen, shot: TickShot | None) -> None:
        room = self._layout.keys.copy()
        if shot and shot.episodes:
            room.width = self._layout.episodes.left - room.left
        walk_keys = self._walk_keys.bindings if self._walk_keys else ()
        prop_keys = (keys.SCATTER,) if shot and shot.tick.twin and shot.tick.twin.props else ()
        others = TIMELINE_KEYS if self._timeline.card else (*walk_keys, *_EPISODE_KEYS, *prop_keys)
        status.draw_keys(pen, room, (*_STOP_KEYS, *others))

    def _draw(self) -> None:
        pen = self._fit()
        layout = self._layout
        shot = self._shot if isinstance(self._shot, TickShot) else None
        tick = shot.tick if shot else None
        self._episodes.update(shot)
        self._update(tick)
        pen.surface.fill(theme.BACKGROUND)
        self._header.draw(pen, layout.header, shot)
        self._draw_keys(pen, shot)
        self._draw_stage(pen, shot)
        unknown_rad = np.full(len(self._robot.joint_names), np.nan)
        self._sliders.draw(pen, measured_angles_rad(self._robot, tick) if tick else unknown_rad)
        if self._timeline.card:
            self._timeline.card.draw(pen)
        else:
            self._plots.draw(pen, layout.plots, self._sliders.chosen)
        self._motions.draw(pen)
        if self._tool:
            self._tool.draw(pen, self._pose_rad(tick))
        self._widgets.manager.draw_ui(pen.surface)
        if self._question:
            self._question.draw(pen)
        self._window.flip()
