"""The window on the real review of the demo."""

import inspector
from inspector.demo import write_demo


def test_without_a_model_the_queue_holds_the_shifted_mask_as_the_api_does(no_model, user, tmp_path):
    user.drop(write_demo(tmp_path / "demo"))
    tab = user.go_to("Review").show_part("Suspects")
    user.press("Find suspects")
    user.press("Go on without")
    assert (tab.queue.sample(0).name, tab.queue.current.suspects[0].kind) == ("street_06", "shifted")
    queued = [tab.queue.ranked(row) for row in range(tab.queue.rowCount())]
    assert queued == inspector.review(user.workspace.document.path).suspect_samples
