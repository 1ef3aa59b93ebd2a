import pytest

from tests.teleop.cli.rehearsal.stage import Stage


@pytest.fixture
def stage(teleop, monkeypatch, tmp_path):
    """Its clock takes the place of the `teleop` fixture's."""
    stage = Stage(monkeypatch, tmp_path)
    with stage.stack:
        yield stage
