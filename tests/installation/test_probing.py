import ast
import os

import pytest

import inspector
from inspector.basics.errors import Cancelled
from inspector.installation import probing
from inspector.storage import resource
from tests.installation.stand_ins import script


def statuses(checkup):
    return {check.name: check.status for check in checkup.checks}


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("import ctypes; ctypes.string_at(0)", "crashed (Segmentation fault"),
        ("os.write(2, b'OMP: Error #15\\n'); os._exit(3)", "status 3, after: OMP: Error #15"),
        ("os._exit(0)", "status 0"),
        ("sys.exit('no licence')", "no licence"),
        ("input()", "EOFError"),
        ("while True: os.write(2, bytes(2**20))", "printed without end"),
        ("time.sleep(600)", "no answer within 3 seconds"),
    ],
)
def test_the_other_checks_outlive_a_package(env, monkeypatch, fault, said):
    monkeypatch.setattr(probing, "TIMEOUT", 3 if "sleep" in fault else 60)
    env.add("torch", fault)
    checkup = inspector.doctor(env.python)
    assert statuses(checkup) == {"python": "ok", "numpy": "ok", "torch": "error", "packages": "ok"}
    assert not checkup.ok
    assert said in repr(checkup)


def test_noise_and_a_hang_at_exit_change_nothing(env):
    noise = "import os\nfor stream in 1, 2: os.write(stream, b'{\"error\": \\xff\\n' * 50000)"
    env.add("sitecustomize", noise)
    env.add("torch", f"{noise}\nimport atexit; atexit.register(time.sleep, 600); sys.stdout.close()")
    assert set(statuses(inspector.doctor(env.python)).values()) == {"ok"}


def test_cancelling_ends_the_child(env, tmp_path):
    pid = tmp_path / "pid"
    env.add("torch", f"with open({str(pid)!r}, 'w') as file: file.write(str(os.getpid()))\ntime.sleep(600)")

    def progress(*_):
        if pid.exists() and pid.read_text():
            raise Cancelled

    with pytest.raises(Cancelled):
        inspector.doctor(env.python, progress=progress)
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


def test_the_working_folder_hides_no_package(env, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("1 / 0")
    monkeypatch.chdir(tmp_path)
    assert inspector.doctor(env.folder.name).ok


def test_ways_to_name_an_environment(env, tools, tmp_path):
    script(tools / "train-python", f'exec "{env.python}" "$@"')
    (tmp_path / ".venv").symlink_to(env.folder)
    for name in ("train-python", tmp_path, env.folder / "bin"):
        assert "torch 2.6.0 loads." in [check.message for check in inspector.doctor(name).checks]


def test_what_is_no_python_is_refused(env, tools):
    (tools / "notes.txt").write_text("hello")
    silent, failing = script(tools / "silent", ""), script(tools / "failing", "echo 'no such version' >&2; exit 127")
    for path, cause in {
        tools / "nowhere": "no such file",
        "": "empty path",
        tools: "holds no interpreter",
        tools / "notes.txt": "Permission denied",
        silent: "status 0",
        failing: "no such version",
    }.items():
        with pytest.raises(inspector.InspectorError, match=cause) as raised:
            inspector.doctor(path)
        assert str(path) in str(raised.value)


def test_the_probe_is_python_3_8():
    ast.parse(resource("probe.py").read_text(), feature_version=(3, 8))
