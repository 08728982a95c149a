"""What the window keeps, and what it spares itself."""

import weakref

import numpy as np
from PySide6.QtWidgets import QMenu

from inspector.dataset import Sample
from inspector.dataset.sources import EncodedImage
from inspector.demo import write_demo
from inspector.gui.kit.painting import tinted
from inspector.gui.state.views import RecentlyUsed, Views
from inspector.inspection import Inspection
from inspector.project.file import load_project
from inspector.scanning.cache import cache_bytes
from inspector.storage.blobs import DiskFile
from inspector.viewing.coloring import blended
from inspector.viewing.sample import SampleView

MEGABYTE = 2**20


def test_the_least_recently_used_go_first_and_the_latest_stays():
    cache = RecentlyUsed(3.5 * MEGABYTE, len)
    for key in "abcc":
        cache[key] = bytes(MEGABYTE)
    cache.get("a")
    cache["d"] = bytes(MEGABYTE)
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"]
    cache["e"] = bytes(4 * MEGABYTE)
    assert [key for key in "abcde" if cache.get(key)] == ["e"]


def test_empty_items_do_not_pile_up():
    cache = RecentlyUsed(MEGABYTE, len)
    for key in range(5000):
        cache[key] = b""
    assert 0 < sum(cache.get(key) is not None for key in range(5000)) < 1000


def test_decoded_samples_are_freed_beyond_the_limit(user):
    arrays = []

    def load(sample):
        slots = np.zeros((1024, 1024 * (1 + len(arrays) % 3)), np.uint8)
        arrays.append(weakref.ref(slots))
        return SampleView(sample, slots=slots)

    views = Views(user.window, load, most_bytes=8 * MEGABYTE, most_waiting=3)
    for number in range(30):
        user.wait_for(lambda number=number: views.get(Sample(str(number), EncodedImage(DiskFile(str(number))))))
    views.jobs.close()
    assert 5 * MEGABYTE <= sum(array().nbytes for array in arrays if array() is not None) <= 8 * MEGABYTE


def test_clearing_the_cache_keeps_the_work(user, tmp_path):
    user.drop(write_demo(tmp_path / "demo"))
    user.keys("X")
    assert cache_bytes() > 0
    user.choose(next(menu for menu in user.window.findChildren(QMenu) if menu.title() == "&File"), "Clear the cache")
    assert cache_bytes() == 0
    assert "Cleared the cache" in user.text()
    assert load_project(user.workspace.document.path).corrections.excluded


def test_the_forecast_is_made_anew_only_when_it_could_differ(user, tmp_path, monkeypatch):
    plans, forecast = [], Inspection.forecast
    monkeypatch.setattr(
        Inspection, "forecast", lambda now, plan, *rest: plans.append(plan) or forecast(now, plan, *rest)
    )
    user.drop(write_demo(tmp_path / "demo"))
    page = user.go_to("Export")
    user.workspace.set(None, {"out": str(tmp_path / "out")})
    user.go_to("Inspect")
    user.go_to("Export")
    assert len(plans) == 1
    assert page.export_button.isEnabled()
    assert "Working out" not in user.text()
    user.go_to("Inspect")
    user.keys("X")
    user.go_to("Export")
    assert [len(plans[0].items) - len(plan.items) for plan in plans] == [0, 1]


def test_qt_tints_a_thumbnail_as_numpy_blends_it(qapp):
    draw = np.random.default_rng(0)
    picture, slots = draw.integers(0, 256, (6, 10, 3), np.uint8), draw.integers(0, 300, (3, 5), np.uint16)
    table = draw.integers(0, 256, (300, 4), np.uint8)
    table[:, 3] = draw.choice([0, 255], 300)
    image = tinted(picture, table, slots, 0.45)
    shown = [[image.pixelColor(x, y).getRgb()[:3] for x in range(10)] for y in range(6)]
    assert np.abs(np.array(shown) - blended(picture, table[slots], 0.45)).max() <= 3
