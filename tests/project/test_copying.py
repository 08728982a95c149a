"""Work on samples is copied between mask sets without losing any of the receiver's."""

from inspector.dataset import Source, open_dataset
from inspector.dataset.corrections import Corrections
from inspector.dataset.marks import Marks
from inspector.project.copying import with_sample_work
from inspector.project.model import Project

A, B = "images/a.png", "images/b.png"


def test_both_sides_keep_their_work_and_a_second_copy_adds_nothing(colors):
    dataset = open_dataset(Source(str(colors)))

    def project(tagged, note, moved):
        return Project(dataset.source, marks=Marks({"dark": tagged}, {A: note}), corrections=Corrections(moved=moved))

    own, other = project((B,), "Mine.", {"val": (A,)}), project((A,), "Theirs.", {"test": (A, B)})
    copied = with_sample_work(own, other, dataset)
    assert copied == project((A, B), "Mine. Theirs.", {"val": (A,), "test": (B,)})
    assert with_sample_work(copied, other, dataset) == copied
