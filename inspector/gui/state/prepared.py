"""Works out on a job's thread what the GUI thread would otherwise have to. Scans and coverages remember it."""

from inspector.labeling.coverage import Coverage
from inspector.palette import Palette
from inspector.scanning import Scan


def prepared(scan: Scan, given: Palette | None) -> Coverage:
    """The scan, through the palette that will most likely be in use when it arrives."""
    coverage = Coverage(scan, scan.choose_palette(given).palette)
    _ = scan.default_choice, scan.sizes, coverage.by_index, coverage.by_value, coverage.noise_tally
    return coverage
