import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import inspector
from inspector.scanning import cache
from tests.files import cli, save, stripes, write_pairs

KILLED_WHILE_WRITING = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1])
connection.execute("PRAGMA cache_size = 1")
connection.execute("UPDATE facts SET content = zeroblob(90000)")
os.kill(os.getpid(), 9)
"""


@pytest.fixture
def data(tmp_path):
    return write_pairs(tmp_path / "data", {f"s{at:02}": stripes([0, 1 + at % 3]) for at in range(30)})


def database(home):
    (path,) = (home / "cache").glob("*.sqlite")
    return path


def truth(data):
    return inspector.scan(data, cache=False).to_json()


def test_only_changed_and_added_files_are_read_again(data, decoded):
    inspector.scan(data)
    changed, before = data / "masks/s03.png", (data / "masks/s03.png").stat()
    save(changed, stripes([0, 7]))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))  # As a copy that keeps the times does.
    write_pairs(data, {"new": stripes([9])})
    for folder in ("images", "masks"):
        (data / folder / "s05.png").unlink()
    decoded.clear()
    result = inspector.scan(data).to_json()
    assert sorted(decoded) == ["new.png", "s03.png"]
    assert result == truth(data)


@pytest.mark.parametrize("seed", range(12))
def test_any_corruption_leaves_the_result_right_and_heals(data, decoded, home, seed):
    expected, random = inspector.scan(data).to_json(), np.random.default_rng(seed)
    content = np.fromfile(database(home), np.uint8)
    content[random.integers(0, len(content), 2**seed)] ^= 0x15
    content[: len(content) // (1 + seed % 4 // 3)].tofile(database(home))
    assert [inspector.scan(data).to_json() for _ in range(2)] == [expected] * 2
    decoded.clear()
    assert inspector.scan(data).to_json() == expected
    assert not decoded


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_program_killed_while_it_writes_loses_nothing(data, decoded, home):
    expected = inspector.scan(data).to_json()
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, database(home)]).returncode == -signal.SIGKILL
    decoded.clear()
    assert inspector.scan(data).to_json() == expected
    assert not decoded


def test_two_programs_fill_it_at_once(data, decoded):
    command = [sys.executable, "-m", "inspector", "scan", data, "--json"]
    programs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (program.communicate()[0] for program in programs)
    assert (first, [program.returncode for program in programs]) == (second, [0, 0])
    inspector.scan(data)
    assert not decoded


def test_a_cache_that_another_program_holds_is_left_alone(data, home, monkeypatch):
    expected = inspector.scan(data).to_json()
    monkeypatch.setattr(cache, "_BUSY_SECONDS", 0)
    with closing(sqlite3.connect(database(home))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert inspector.scan(data).to_json() == expected
        assert other.execute("SELECT COUNT(*) FROM facts").fetchone() == (60,)
    assert database(home).exists()


def test_a_home_that_cannot_be_written_costs_only_time(data, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("INSPECTOR_HOME", str(tmp_path / "file/home"))
    assert inspector.scan(data).to_json() == truth(data)


def test_the_oldest_facts_make_room(data, tmp_path, decoded, monkeypatch):
    inspector.scan(data)
    limit = cache.cache_bytes() * 3 // 2
    monkeypatch.setattr(cache, "cache_limit", lambda: limit)
    newer = write_pairs(tmp_path / "newer", {f"n{at}": stripes([0, 1]) for at in range(30)})
    inspector.scan(newer)
    assert cache.cache_bytes() <= limit
    decoded.clear()
    inspector.scan(newer)
    assert not decoded


def test_it_can_be_cleared(data, decoded, monkeypatch):
    monkeypatch.setenv("INSPECTOR_CACHE_MB", "3")
    inspector.scan(data)
    before = cli("cache")[1]
    assert (before["limit"], cli("cache", "--clear")[1]["freed"]) == (3 * 2**20, before["bytes"])
    inspector.scan(data)
    assert len(decoded) == 60
