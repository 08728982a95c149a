"""The commands on 100,000 small pairs against 10,000; and, as `million`, on ten times more."""

from tests.benchmarks.timing import INSPECTOR, Row, run, small_pairs


def rows(scratch, counts=(10_000, 100_000)):
    folders = [small_pairs(scratch / f"pairs-{count}", count) for count in counts]
    options = {"scan": [], "check": [], "simulate": ["--shuffle"], "export": [scratch / "out", "--size", "32x32"]}
    for command, extra in options.items():
        few, many = (run([*INSPECTOR, command, folder, *extra], scratch, watch_memory=True) for folder in folders)
        work = f"Cold `{command}` of {counts[1]:,} pairs, in {many.megabytes:,.0f} MB"
        yield Row(work, many.seconds, f"{counts[0]:,} pairs", few.seconds, most=12)


def million(scratch):
    return rows(scratch, (100_000, 1_000_000))
