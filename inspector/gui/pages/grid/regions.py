"""The region model lists the connected regions of one class as crops, and reads the samples as they are needed."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from inspector.basics.values import Array, Codes
from inspector.basics.wording import counted
from inspector.dataset import Sample
from inspector.gui.kit import painting
from inspector.gui.pages.grid.thumbnails import SampleModel
from inspector.gui.pages.grid.tiles import SIDES, TileModel
from inspector.gui.state.jobs import Jobs
from inspector.gui.state.views import RecentlyUsed
from inspector.inspection.filters import KnownClass
from inspector.viewing.crops import components_of, crop_of, entries_of, richest_samples
from inspector.viewing.display import Tone
from inspector.viewing.sample import view_sample
from inspector.viewing.spotting import Region
from inspector.work import Work

MOST_PER_SAMPLE = 12
ORDERS = {"samples": "by sample", "largest": "largest first", "smallest": "smallest first"}
_LEAST_WINDOW = 64
_ROWS_AHEAD = 60
_SAMPLES_AT_ONCE = 4
_JOB = "find holders"


@dataclass(frozen=True)
class Spot:
    """A spot is where one region lies."""

    position: int
    rank: int
    """This is its place among the crops of its sample."""
    box: Region
    pixels: int


class RegionModel(TileModel):
    progressed = Signal()
    caption_lines = 2

    def __init__(self, parent: QObject, samples: SampleModel) -> None:
        super().__init__(parent, samples.workspace, samples.review, samples.listing)
        self._samples = samples
        self._jobs = Jobs(self, Work(), threads=2)
        self._jobs.failed.connect(self.workspace.problem)
        self.subject: KnownClass | None = None
        self.spots: list[Spot] = []
        self._order = "samples"
        self._entries: tuple[int, ...] = ()
        self._holders: list[int] | None = None
        """These listed samples hold the class. None means that they are being looked for."""
        self._listed_count = 0
        """The regions of so many holders are in `spots`."""
        self._wanted_rows = _ROWS_AHEAD
        self._side = SIDES[0]
        self._found: dict[int, list[Spot]] = {}
        self._pictures = RecentlyUsed[tuple[int, int], list[QImage]](64 * 2**20, _bytes_of)
        samples.modelReset.connect(self._look_up)
        samples.tone_changed.connect(self._decode_anew)
        self.workspace.recolored.connect(self._look_up)
        self.workspace.masks_changed.connect(self._read_anew)
        self.workspace.closing.connect(partial(self.show_class, None))

    @property
    def placeholder(self) -> str:
        if self.subject is None:
            return "Choose a class"
        if not self._samples.positions:
            return super().placeholder
        is_busy = self._holders is None or self._listed_count < len(self._holders)
        return "Looking for regions…" if is_busy else f"No sample that is shown holds {self.subject}"

    @property
    def summary(self) -> str:
        if not self._holders:
            return ""
        holders = counted(len(self._holders), "sample")
        read = holders if self._listed_count == len(self._holders) else f"the first {self._listed_count:,} of {holders}"
        partial_scan = "" if self.workspace.scan_complete else " scanned so far"
        return f"{counted(len(self.spots), 'region')} in {read}{partial_scan}"

    def show_class(self, subject: KnownClass | None) -> None:
        """Lists the regions of this class. None stops all work."""
        self.subject = subject
        self._look_up()

    def sort_by(self, order: str) -> None:
        """Lists the regions in one of the `ORDERS`. A sample gives its largest, or its smallest if those come first."""
        if order != self._order:
            self._order = order
            self._read_anew()

    def subcaption(self, row: int) -> str:
        pixels = self.spots[row].pixels
        return f"{pixels:,} px" if pixels < 10_000 else f"{pixels / 1000:,.0f}k px"

    def position(self, row: int) -> int:
        return self.spots[row].position

    def details(self, row: int) -> list[str]:
        spot = self.spots[row]
        return [f"{counted(spot.pixels, 'pixel')} at x {spot.box[0]}, y {spot.box[1]}", *super().details(row)]

    def picture(self, row: int, side: int) -> QImage | None:
        spot, self._side = self.spots[row], side
        if (spot.position, side) not in self._pictures:
            self._cut(spot.position)
        at_hand = (self._pictures.get((spot.position, own)) for own in (side, *SIDES))
        crops = next((crops for crops in at_hand if crops is not None), None)
        if crops is None:
            return None
        return crops[spot.rank] if spot.rank < len(crops) else QImage()  # The file has changed in the meantime.

    def note_in_sight(self, rows: range) -> None:
        self._wanted_rows = rows.stop + _ROWS_AHEAD
        in_sight = set(map(self.position, rows))
        for position in (self._jobs.active.keys() & self._found.keys()) - in_sight:
            self._jobs.drop(position)
        self._read_on()

    def _read_anew(self) -> None:
        if self.subject:
            self._start_over(self._entries)
            self._look_up()

    def _look_up(self) -> None:
        workspace, classes = self.workspace, self.listing.classes
        self.subject = classes.followed(self.subject) if self.subject else None
        if self.subject is None:
            workspace.jobs.drop(_JOB)
            self._start_over(())
            return
        coverage, rows, pixels = workspace.coverage, self._samples.rows, classes.pixels(self.subject)
        entries = entries_of(coverage, [pixels]) if isinstance(pixels, int) else entries_of(coverage, stored=pixels)
        if tuple(entries.tolist()) != self._entries:
            self._start_over(tuple(entries.tolist()))

        def listed_holders(work: Work) -> list[int]:
            holders = richest_samples(coverage, entries)
            holders = holders[rows[holders] >= 0]
            return holders[rows[holders].argsort()].tolist()

        workspace.jobs.start(_JOB, listed_holders, self._take_holders)
        self.progressed.emit()

    def _start_over(self, entries: tuple[int, ...]) -> None:
        self._entries, self._holders, self._wanted_rows = entries, None, _ROWS_AHEAD
        self._found = {}
        self._decode_anew()
        self._empty()

    def _decode_anew(self) -> None:
        self._jobs.drop_all()
        self._pictures.clear()
        self.pictures_changed.emit()

    def _empty(self) -> None:
        self.spots, self._listed_count = [], 0
        self.setStringList([])
        self.progressed.emit()

    def _take_holders(self, holders: list[int]) -> None:
        is_continued = holders[: self._listed_count] == (self._holders or [])[: self._listed_count]
        self._holders = holders
        if not is_continued:
            self._empty()
        self._append_found()

    def _append_found(self) -> None:
        """Adds the rows of the samples that are read, as far as none is missing before them."""
        holders, added = self._holders or [], []
        while self._listed_count < len(holders) and holders[self._listed_count] in self._found:
            added += self._found[holders[self._listed_count]]
            self._listed_count += 1
        if added:
            self._insert(added)
        self._read_on()
        self.progressed.emit()
        self.pictures_changed.emit()

    def _insert(self, added: list[Spot]) -> None:
        if self._order == "samples":
            self.spots += added
            self.insertRows(self.rowCount(), len(added))
            return
        sign = 1 if self._order == "smallest" else -1
        for spot in added:
            row = bisect_right(self.spots, sign * spot.pixels, key=lambda own: sign * own.pixels)
            self.spots.insert(row, spot)
            self.insertRows(row, 1)

    def _read_on(self) -> None:
        """Reads as far as the user has scrolled. An order by size needs all samples."""
        if self._holders and (len(self.spots) < self._wanted_rows or self._order != "samples"):
            for position in self._holders[self._listed_count : self._listed_count + _SAMPLES_AT_ONCE]:
                if position not in self._found:
                    self._cut(position)

    def _cut(self, position: int) -> None:
        if position not in self._jobs.active:
            workspace = self.workspace
            sample = workspace.corrected(workspace.dataset.samples[position])
            orientation = workspace.project.corrections.orientation
            entries, smallest = np.array(self._entries), self._order == "smallest"
            cut = partial(_crops, sample, self._samples.tone, orientation, entries, self._side, smallest)
            self._jobs.start(position, lambda work: cut(), partial(self._keep, position, self._side))

    def _keep(self, position: int, side: int, crops: list[tuple[Region, int, Array]]) -> None:
        self._pictures[position, side] = [painting.to_qimage(picture) for _, _, picture in crops]
        spots = [Spot(position, rank, box, pixels) for rank, (box, pixels, _) in enumerate(crops)]
        self._found.setdefault(position, spots)
        self._append_found()


def _crops(
    sample: Sample, tone: Tone, orientation: str | None, entries: Codes, side: int, smallest: bool
) -> list[tuple[Region, int, Array]]:
    """Returns the box, the number of pixels and the picture of each of the sample's largest or smallest regions."""
    view = view_sample(sample, tone, orientation)
    components = components_of(view, entries, MOST_PER_SAMPLE, smallest)
    return [(own.box, own.pixels, crop_of(view, own, side, _LEAST_WINDOW)) for own in components]


def _bytes_of(pictures: list[QImage]) -> int:
    return sum(picture.sizeInBytes() for picture in pictures)
