import sys

import pytest

from teleop.cli import main


def test_the_demo_takes_the_options_of_a_replay(monkeypatch, capsys):
    monkeypatch.setattr("teleop.cli.running.run_and_report", lambda *arguments, **_: ran.append(arguments))
    options = "--headless --mirror --legs off --lookahead 0.2 --speed 2"
    monkeypatch.setattr(sys, "argv", ["teleop", "demo", *options.split()])
    ran = []
    with pytest.raises(SystemExit) as ended:
        main()
    assert ended.value.code == 0, capsys.readouterr().err
    [(scenario, *_)] = ran
    copying = scenario.copying
    assert (copying.settings["mirror"], copying.settings["legs"], copying.lookahead_s) == (True, "off", 0.2)
