import pytest


@pytest.fixture
def streets(user, tmp_path):
    """Opens six pairs in two splits, with named classes."""
    from tests.gui.grid.streets import PALETTE, write_streets

    root = write_streets(tmp_path / "streets")
    user.drop(root)
    user.workspace.use_palette("Name the classes", PALETTE)
    user.settle()
    return root
