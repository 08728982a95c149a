import os

import pytest

from inspector.scanning import scanner


@pytest.fixture
def decoded(monkeypatch):
    """The names of the masks that get decoded."""
    names, original = [], scanner.mask_facts
    monkeypatch.setattr(
        scanner, "mask_facts", lambda path, *rest: names.append(os.path.basename(path)) or original(path, *rest)
    )
    return names
