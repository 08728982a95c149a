from functools import partial

from inspector.gui.pages.grid.chips import Chip
from inspector.gui.pages.grid.facets import HAS
from inspector.labeling.coverage import Coverage
from inspector.palette import edits
from tests.files import photo, save, stripes, write_pairs
from tests.gui.grid.streets import chips, enter, listed, search, selected, tick


def remove_chip(user, title):
    user.click(next(chip for chip in user.window.findChildren(Chip) if chip.isVisible() and chip.title == title))


def edit_palette(user, edit, **arguments):
    user.workspace.edit_palette("Edit", partial(edit, **arguments))
    user.settle()


def test_filters_combine_and_go_one_by_one(user, streets):
    user.press("Grid")
    for title, left in (("has sky", "abcf"), ("lacks tree", "acf"), ("in train", "ac"), ("has car", "c")):
        tick(user, title)
        assert listed(user) == left
    remove_chip(user, "in train")
    assert (listed(user), user.inspect.samples.count.text()) == ("cf", "2 of 6")
    tick(user, "lacks car")
    assert (listed(user), chips(user)) == ("a", ["has sky", "lacks tree", "lacks car"])
    user.press("Clear")
    assert (listed(user), chips(user)) == ("abcdef", [])


def test_space_goes_through_a_filters_boxes(user, streets):
    user.press("Grid")
    tick(user, "has road")
    for left in ("bdf", "abcdef", "ace"):
        user.keys("Space")
        assert listed(user) == left


def test_typed_words_become_filters(user, streets):
    expected = {
        "Road": ("has road", "ace"),
        "no road": ("lacks road", "bdf"),
        "-val": ("not in val", "abcd"),
        "12x36": ("size 12×36", "f"),
        "mixed-sizes": ("finding mixed-sizes", "f"),
        "not excluded": ("not excluded", "abcdef"),
        "D2": ("text “D2”", "d"),
    }
    for text, (title, left) in expected.items():
        search(user, text)
        assert (chips(user), listed(user), user.inspect.samples.search.text()) == ([title], left, "")
        remove_chip(user, title)


def test_a_number_is_looked_for_in_names_and_not_in_codes(user, tmp_path):
    user.drop(write_pairs(tmp_path / "binary", dict.fromkeys(["s254", "s255", "s256"], stripes([0, 255]))))
    assert "binary-255" in [finding.code for finding in user.window.review.report]
    search(user, "255")
    assert list(user.inspect.samples.model.positions) == [1]


def test_the_text_applies_while_it_is_typed_and_escape_takes_it_back(user, streets):
    user.keys("Ctrl+F")
    user.type("val/")
    assert listed(user) == "ef"
    user.keys("Escape")
    assert (listed(user), chips(user)) == ("abcdef", [])


def test_a_link_combines_with_the_filters(user, streets):
    search(user, "train")
    user.click_row("car")
    user.keys("F")
    assert (listed(user), len(chips(user))) == ("cd", 2)
    remove_chip(user, "in train")
    assert listed(user) == "cdf"


def test_a_link_to_one_sample_removes_only_filters_that_hide_it(user, streets):
    search(user, "train")
    for position, left in ((2, "abcd"), (5, "abcdef")):
        user.workspace.focus.inspect(user.workspace.dataset.samples[position])
        user.settle()
        assert (listed(user), selected(user)) == (left, "abcdef"[position])


def test_sorting_by_most_and_least(user, streets):
    for title, order in (("most road", "aecbdf"), ("least road", "ceabdf")):
        user.pick(user.inspect.samples.order, title)
        assert (listed(user), selected(user)) == (order, order[0])


def test_a_filter_keeps_its_meaning_through_palette_edits(user, streets):
    search(user, "no tree")
    user.pick(user.inspect.samples.order, "most car")
    edit_palette(user, edits.merge, indices=[1], into=0)
    edit_palette(user, edits.renumber)
    edit_palette(user, edits.rename, index=1, name="plant")
    assert (chips(user), listed(user)) == (["lacks plant"], "fca")
    edit_palette(user, edits.merge, indices=[1], into=2)
    assert (chips(user), listed(user)) == (["lacks plant (in car)"], "fca")
    assert user.inspect.samples.order.currentText() == "most car (in car)"
    user.keys("Ctrl+Z")
    assert (chips(user), user.inspect.samples.order.currentText()) == (["lacks plant"], "most car")


def test_a_filter_outlives_its_tag(user, streets):
    user.keys("T")
    enter(user, "night")
    search(user, "night")
    assert listed(user) == "a"
    user.keys("Ctrl+Z")
    assert (chips(user), listed(user)) == (["tagged night"], "")
    user.keys("Ctrl+Y")
    assert listed(user) == "a"


def test_an_answer_from_a_partial_scan_says_so(user, streets):
    whole = user.workspace.coverage
    user.workspace.take_scan(Coverage(whole.scan.subset([0, 1, 2]), whole.palette))
    user.settle()
    search(user, "val")
    assert (listed(user), "Partial" in user.text()) == ("ef", False)
    remove_chip(user, "in val")
    search(user, "no road")
    assert listed(user) == "b"
    assert "Partial: the scan has read 3 of 6 samples." in user.text()
    user.workspace.take_scan(whole)
    user.settle()
    assert (listed(user), "Partial" in user.text()) == ("bdf", False)


def test_labels_of_whole_images_are_classes_too(user, tmp_path):
    for seed, name in enumerate(("ants/1", "ants/2", "bees/3")):
        save(tmp_path / f"d/{name}.jpg", photo(seed=seed))
    user.drop(tmp_path / "d")
    tick(user, "lacks ants")
    assert listed(user) == "3"


def test_a_member_of_a_group_is_a_filter(user, streets):
    edit_palette(user, edits.merge, indices=[3], into=2)
    search(user, "no car")
    assert (chips(user), listed(user)) == (["lacks car (in tree)"], "abe")
    user.keys("Ctrl+Z")
    assert (chips(user), listed(user)) == (["lacks car"], "abe")


def test_a_text_search_that_finds_nothing_says_what_it_was(user, streets):
    search(user, "no persn")
    assert "“no persn” was searched as text in names and notes" in user.inspect.samples.model.placeholder


def test_a_name_with_two_meanings_waits_for_a_choice(user, streets):
    edit_palette(user, edits.rename, index=3, name="train")
    search(user, "train")
    assert (chips(user), listed(user)) == ([], "abcdef")
    user.choose_suggestion("has train")
    assert (chips(user), listed(user)) == (["has train"], "cdf")
    search(user, "in train")
    assert listed(user) == "cd"


def test_a_link_to_a_class_is_that_classes_filter(user, streets):
    user.press("Grid")
    user.click_row("car")
    user.keys("F")
    ticked = [own.title for own, item in user.inspect.samples.facets.rows.items() if item.checkState(HAS).value]
    assert (chips(user), ticked) == (["has car"], ["has car"])
    tick(user, "lacks car")
    assert (chips(user), listed(user)) == (["lacks car"], "abe")
    user.keys("F")
    assert (chips(user), listed(user)) == (["has car"], "cdf")
    tick(user, "has car")
    assert (chips(user), listed(user)) == ([], "abcdef")


def test_a_dataset_that_arrives_does_not_interrupt_typing(user, streets):
    field = user.inspect.samples.search
    user.keys("Ctrl+F")
    user.type("no ro")
    user.workspace.read_anew()
    user.settle()
    user.keys("a", "d")
    assert (user.window.focusWidget(), field.text(), listed(user)) == (field, "no road", "bdf")


def test_a_class_that_every_sample_has_is_said_so(user, colors):
    user.drop(colors)
    search(user, "no class 0")
    assert user.inspect.samples.model.placeholder == "No sample lacks class 0"
