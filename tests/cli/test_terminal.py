"""What differs between a terminal and a pipe, and between a person and a script."""

import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import inspector
from inspector.cli import run
from inspector.cli.commands import program

MAIN = [sys.executable, str(Path(__file__).parents[2] / "main.py")]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal and SIGINT")
INTERRUPTED = """
import os, signal
from inspector.cli import main
from inspector.exporting.output import journal
add = journal.Journal.add
journal.Journal.add = lambda *arguments: (add(*arguments), os.kill(os.getpid(), signal.SIGINT))
main()
"""


def on_terminal(*arguments):
    ours, theirs = os.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen([*MAIN, *map(str, arguments)], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


@posix
def test_a_terminal_gets_a_bar_and_swatches_and_a_pipe_neither(colors):
    shown = on_terminal("scan", colors)
    assert "Scanning" in shown
    assert "\x1b[48;2;0;200;0m" in shown
    piped = subprocess.run([*MAIN, "scan", colors], capture_output=True, text=True, check=True)
    assert (piped.stderr, "\x1b" in piped.stdout) == ("", False)


@posix
def test_ctrl_c_stops_cleanly_and_the_same_command_goes_on(colors, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED, "export", colors, tmp_path / "out"]
    stopped = subprocess.run(
        command,
        capture_output=True,
        text=True,
        cwd=Path(MAIN[1]).parent,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    assert (stopped.returncode, "Traceback" in stopped.stderr, (tmp_path / "out").exists()) == (130, False, False)
    assert inspector.export(colors, tmp_path / "out").resumed == 1


def test_the_suggested_commands_lead_from_a_scan_to_an_export(colors, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    words, taken = ["scan", str(colors)], []
    while words[0] != "simulate":
        assert run(words) in (0, 1)
        taken.append(words[0])
        suggestion = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("Next: "))
        words = next(part[at:] for part in [shlex.split(suggestion)] for at in range(9) if part[at] in program.commands)
    assert taken == ["scan", "check", "fix", "check"]
    assert run(words) == 0


@pytest.mark.parametrize("name", ["--help", *program.commands])
def test_help_has_examples(name, capsys):
    assert run([name, "--help"]) == 0
    assert "Examples:" in capsys.readouterr().out


def test_version_and_a_misspelled_command(capsys):
    assert (run(["--version"]), run(["exprot", "a", "b"])) == (0, 2)
    shown = capsys.readouterr()
    assert inspector.__version__ in shown.out
    assert "Did you mean export?" in shown.err
