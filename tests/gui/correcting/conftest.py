import pytest

from tests.files import BLUE
from tests.gui.correcting.painting import choose, flags, start


@pytest.fixture
def editor(user, tmp_path):
    editor = start(user, flags(tmp_path / "flags"))
    choose(user, BLUE)
    return editor
