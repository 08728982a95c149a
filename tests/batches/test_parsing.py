import pytest

from inspector import InspectorError
from inspector.batches import parse_pipeline


@pytest.mark.parametrize(
    "text",
    [
        "Resize((8, 9), interpolation='nearest'), ToTensor()",
        "transforms.Compose([transforms.Resize([8, 9], InterpolationMode.NEAREST), transforms.ToTensor()])",
        "  t = T.Compose([\n    T.Resize(size=(8, 9), interpolation=T.InterpolationMode.NEAREST),"
        "  # small\n    T.ToTensor(),\n  ])",
    ],
)
def test_spellings(text):
    assert str(parse_pipeline(text)) == "Resize((8, 9), interpolation='nearest'), ToTensor()"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ToTensor(),\nResiz(3)", "Line 2.*Did you mean Resize"),
        ("Resize(3, colour=1)", "no argument 'colour'"),
        ("Resize()", "needs size"),
        ("Resize(0)", "above 0"),
        ("Resize(224, 224)", "one pair"),
        ("Resize(", "not Python"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InspectorError, match=message):
        parse_pipeline(text)


def test_code_is_never_run(tmp_path):
    with pytest.raises(InspectorError):
        parse_pipeline(f"Resize(open({str(tmp_path / 'ran')!r}, 'w').write('x'))")
    assert not (tmp_path / "ran").exists()
