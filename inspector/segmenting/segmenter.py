"""The segmenter is the window's side of the model, which runs in a torch process of its own."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from typing import TypeVar

from cachetools import LRUCache

from inspector.basics.errors import Cancelled, InspectorError
from inspector.basics.values import Array
from inspector.dataset.objects.region import Size
from inspector.reviewing.features import download
from inspector.reviewing.models import CLICK_MODEL, Download, folder_of, pending_download
from inspector.reviewing.suspects import Box
from inspector.segmenting.frames import Frame
from inspector.segmenting.messages import Encoding, State
from inspector.segmenting.prompts import Candidate, Prompt
from inspector.work import Work
from inspector.work.torch_process import ProcessEnded, TorchProcess

_SERVER = "inspector.segmenting.run.serving"
_ENCODING = "Encoding the image"
_POLL_SECONDS = 0.03
_KEPT_FRAMES = 32
_WITHOUT_THE_MODEL = " The other tools work without the model."
Result = TypeVar("Result")


class Segmenter:
    """Any thread may call it. It starts no process until it is needed, and downloads only in `download`."""

    def __init__(self, model: str = CLICK_MODEL) -> None:
        """The model is a name on the Hub, or a folder."""
        self.model = model
        self._torch = TorchProcess("the brush or the polygon")
        self._lock = threading.Lock()
        self._frames = LRUCache[Hashable, Frame](_KEPT_FRAMES)
        self._urgent = Counter[bytes]()
        self._closings = 0

    def pending_download(self) -> Download | None:
        """Returns what `download` would fetch, without using the network. It raises if a folder holds no model."""
        return pending_download(self.model, _WITHOUT_THE_MODEL)

    def download(self, work: Work) -> None:
        if not self.pending_download():
            return
        try:
            download(self.model, work, self._torch)
        except Cancelled:
            self._torch.close()  # Or it would go on downloading.
            raise
        except InspectorError as error:
            raise InspectorError(f"{error} Check the network, and try again.{_WITHOUT_THE_MODEL}") from error

    def encode(
        self, key: Hashable, picture: Array, work: Work, *, part: Box | None = None, ahead: bool = False
    ) -> None:
        """Returns once clicks on this 8-bit RGB picture are answered at once. Those on others go on meanwhile.

        With `part`, the model sees only that box of the picture, and so sees it larger. With `ahead`, the picture gives
        way to those that someone waits for. The same pixels are not encoded twice, whatever their key.
        """
        frame = Frame.of(picture, part)
        with self._lock:
            self._frames[key] = frame
        self._surviving(lambda work: self._encode(frame, work, ahead), work)

    def segment(self, key: Hashable, prompt: Prompt, size: Size, work: Work) -> list[Candidate]:
        """Returns the candidates at this size, best first: up to three for a lone click, and else up to one.

        The first has its region made, and not empty. The key is one of the 32 last used. If the torch process has lost
        its picture, that is encoded again.
        """
        with self._lock:
            frame = self._frames.get(key)
        if frame is None:
            raise InspectorError("The model has not been given this image. Choose the tool again.")
        if (question := frame.question(prompt)) is None:
            return []

        def answered(work: Work) -> list[tuple[Array, float]]:
            while (answers := self._torch.call(f"{_SERVER}:answer", question, work)) is None:
                self._encode(frame, work, ahead=False)
            return answers

        answers = [(logits, score) for logits, score in self._surviving(answered, work) if logits.max() > 0]
        candidates = (Candidate(partial(frame.region, logits, size), score, logits) for logits, score in answers)
        return list(dropwhile(lambda candidate: not candidate.region.bitmap.size, candidates))

    def close(self) -> None:
        """Ends the process, and cancels the calls under way. A later call starts another."""
        self._closings += 1
        self._torch.close()

    def _surviving(self, attempt: Callable[[Work], Result], work: Work) -> Result:
        """Tries once more if the process has died, unless `close` ended it."""
        closings = self._closings

        def report(*_: object) -> None:
            if closings != self._closings:
                raise Cancelled
            work.report(_ENCODING, 0, 0)

        try:
            return attempt(replace(work, progress=report))
        except ProcessEnded:
            report()
            return attempt(replace(work, progress=report))

    def _encode(self, frame: Frame, work: Work, ahead: bool) -> None:
        """Asks again and again, since a call that waited would keep clicks from the process."""
        if (folder := folder_of(self.model, _WITHOUT_THE_MODEL)) is None:
            raise InspectorError(f"{self.model} has not been downloaded.{_WITHOUT_THE_MODEL}")
        ours, state = Counter([] if ahead else [frame.digest]), State.WAITING
        with self._lock:
            self._urgent += ours
        try:
            while state is not State.READY:
                work.report(_ENCODING, 0, 0)
                with self._lock:
                    urgent = frozenset(self._urgent)
                request = Encoding(folder, frame.digest, urgent, frame.pixels if state is State.SEND_PIXELS else None)
                if (state := self._torch.call(f"{_SERVER}:encode", request, work)) is State.WAITING:
                    time.sleep(_POLL_SECONDS)
        finally:
            with self._lock:
                self._urgent -= ours
