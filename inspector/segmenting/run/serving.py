"""This module answers a `Segmenter`. Pictures are encoded on a thread, so that no click waits for one."""

from concurrent.futures import Future, ThreadPoolExecutor

from cachetools import LRUCache
from torch import Tensor

from inspector.basics.errors import Cancelled
from inspector.basics.values import Array
from inspector.segmenting.messages import Encoding, Question, State
from inspector.segmenting.run.model import Model
from inspector.work import Progress

KEPT_EMBEDDINGS = 6


class _Server:
    def __init__(self) -> None:
        self._model: Model | None = None
        self._embeddings = LRUCache[bytes, list[Tensor]](KEPT_EMBEDDINGS)
        self._thread = ThreadPoolExecutor(1)
        self._running: tuple[bytes, Future[list[Tensor]]] | None = None
        self._must_give_way = False

    def encode(self, request: Encoding, progress: Progress) -> State:
        """Takes the encoding a step further, and returns at once. Nothing is queued, so nothing stale is encoded."""
        self._collect()
        if self._embeddings.get(request.digest):
            return State.READY
        urgent = request.urgent.difference(self._embeddings)
        if self._running:
            self._must_give_way = bool(urgent) and self._running[0] not in urgent
            return State.WAITING
        if urgent and request.digest not in urgent:
            return State.WAITING
        if request.pixels is None:
            return State.SEND_PIXELS
        self._model = self._model or Model(request.folder, self._give_way)
        self._must_give_way = False
        self._running = request.digest, self._thread.submit(self._model.embeddings, request.pixels)
        return State.WAITING

    def answer(self, question: Question, progress: Progress) -> list[tuple[Array, float]] | None:
        """Returns None if the picture has to be encoded first."""
        embeddings = self._embeddings.get(question.digest)
        return self._model.answers(embeddings, question) if self._model and embeddings else None

    def _collect(self) -> None:
        if self._running and self._running[1].done():
            (digest, future), self._running = self._running, None
            if not isinstance(future.exception(), Cancelled):
                self._embeddings[digest] = future.result()

    def _give_way(self) -> None:
        if self._must_give_way:
            raise Cancelled


_SERVER = _Server()
encode, answer = _SERVER.encode, _SERVER.answer
