"""Small datasets of frames and boxes, and ways to run what the product makes of them."""

import numpy as np

from inspector.batches.protocol import RunRequest
from inspector.batches.run.epoch import run_epoch
from tests.files import cli, photo, save

SIZE = (48, 64)


def planes_of(size, chroma="420", bits=10, seed=0, grain=0, shift=0):
    """Y, and U and V near their neutral value. `shift` moves the scene, as between a video's frames."""
    random = np.random.default_rng([seed, shift])
    scene = np.roll(photo(size, seed), shift, axis=1).astype(float)
    planes = [scene[..., 0]]
    if steps := {"420": (2, 2), "422": (1, 2), "444": (1, 1), "400": None}[chroma]:
        planes += [96 + scene[:: steps[0], :: steps[1], band] / 4 for band in (1, 2)]
    noisy = ((plane + random.normal(0, grain + 0.3, plane.shape)).clip(0, 255) * 2 ** (bits - 8) for plane in planes)
    return [plane.astype("u1" if bits == 8 else "<u2") for plane in noisy]


def write_yuv(path, planes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(plane.tobytes() for plane in planes))
    return path


def write_tables(root, tables, image=None, folder=""):
    """A PNG for each text. None stands for a missing table."""
    (root / folder).mkdir(parents=True, exist_ok=True)
    for at, text in enumerate(tables):
        save(root / f"s{at}.png", photo(SIZE, at) if image is None else image)
        if text is not None:
            (root / folder / f"s{at}.csv").write_text(text)
    return root


def blocks(count):
    return "".join(f"{8 * k},{4 * k},16,12\n" for k in range(count))


def script(root, *options):
    """The names that the copied code defines."""
    path = root.parent / "loader.py"
    status, result = cli("simulate", root, *options, "--code", path)
    assert status < 2, result
    exec(path.read_text(), names := {})
    return names


def request_of(simulation):
    return RunRequest.of(simulation.setup, simulation.setup.epoch, "cpu")


def assert_the_run_agrees(simulation):
    real, predicted = run_epoch(request_of(simulation), lambda *_: None), simulation.outcome
    assert (real.shapes, real.stops, real.first_batch) == (predicted.shapes, predicted.stops, predicted.first_batch)


def findings(result):
    return {finding["code"]: finding for finding in result["findings"]}
