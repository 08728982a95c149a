import os

import pytest

from inspector.scanning import facts


@pytest.fixture
def decoded(monkeypatch):
    """The names of the masks that get decoded."""
    names, original = [], facts.mask_facts
    monkeypatch.setattr(
        facts, "mask_facts", lambda mask, *rest: names.append(os.path.basename(mask.id)) or original(mask, *rest)
    )
    return names
