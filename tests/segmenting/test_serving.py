"""The order in which the torch process works, with an encoder that the test holds up."""

import threading
import time

import pytest

from inspector.segmenting import Prompt
from inspector.segmenting.frames import Frame
from inspector.segmenting.messages import Encoding, State
from inspector.segmenting.run.serving import _Server
from tests.reviewing.scenes import scene

CURRENT, NEXT, OTHER = (Frame.of(scene(seed)[0]) for seed in range(3))


class Held:
    """The current picture is encoded, and the next is held up at the encoder's start."""

    def __init__(self, folder):
        self.server, self.folder, self.released = _Server(), str(folder), threading.Event()
        self.finish(CURRENT)
        self.server._model.network.vision_encoder.register_forward_pre_hook(self._hold)
        assert self.step(NEXT) is State.WAITING

    def _hold(self, *_):
        assert self.released.wait(60)

    def step(self, frame, *urgent):
        digests = frozenset(own.digest for own in urgent)
        return self.server.encode(Encoding(self.folder, frame.digest, digests, frame.pixels), None)

    def finish(self, frame, *urgent):
        while self.step(frame, *urgent) is not State.READY:
            time.sleep(0.005)

    def answers(self, frame):
        return self.server.answer(frame.question(Prompt(((9, 9),))), None) is not None


@pytest.fixture
def held(tiny_sam):
    yield (own := Held(tiny_sam))
    own.released.set()


def test_a_click_does_not_wait_for_the_next_picture(held):
    assert held.answers(CURRENT)
    assert held.step(NEXT) is State.WAITING
    held.released.set()
    held.finish(NEXT)
    assert held.answers(NEXT)


def test_a_picture_ahead_gives_way_to_one_that_is_waited_for(held):
    held.step(OTHER, OTHER)
    held.released.set()
    held.server._running[1].exception()
    held.step(NEXT, OTHER)
    held.finish(OTHER, OTHER)
    assert not held.answers(NEXT)
    held.finish(NEXT)
    assert held.answers(NEXT)


@pytest.mark.parametrize("urgent", [[CURRENT], [NEXT, OTHER]])
def test_it_goes_on_if_it_is_waited_for_itself_or_the_other_is_ready(held, urgent):
    held.step(NEXT, *urgent)
    held.released.set()
    assert held.server._running[1].exception() is None
