"""The commands on 100,000 small pairs against 10,000; and, as `million`, a scan of ten times more."""

from tests.benchmarks.timing import INSPECTOR, Row, run, small_pairs


def rows(scratch, counts=(10_000, 100_000), commands=("scan", "check", "simulate", "export")):
    folders = [small_pairs(scratch / f"pairs-{count}", count) for count in counts]
    for command in commands:
        extra = [scratch / "out", "--size", "32x32"] if command == "export" else []
        few, many = (run([*INSPECTOR, command, folder, *extra], scratch, watch_memory=True) for folder in folders)
        work = f"Cold `{command}` of {counts[1]:,} pairs, in {many.megabytes:,.0f} MB"
        yield Row(work, many.seconds, f"{counts[0]:,} pairs", few.seconds, most=12)


def million(scratch):
    return rows(scratch, (100_000, 1_000_000), ["scan"])
