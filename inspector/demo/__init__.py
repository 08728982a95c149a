"""This package generates a small dataset of street scenes, with color masks, several sizes and a few faults."""

import io
from pathlib import Path

from inspector.basics.errors import InspectorError, reason
from inspector.storage import PathLike, absolute, data_folder, staged_folder

# Sizes are height and width. One is slightly off 4:3, which is enough to break `Resize(224)`.
_SIZES = [(480, 640)] * 8 + [(600, 800)] * 4 + [(480, 640)] * 2 + [(476, 640)] * 2 + [(384, 512)] * 7 + [(480, 640)]
_FIRST_SEED = 2
_FIRST_VAL = 20
# These samples have faults: one picture occurs three times, once in the other split, and a PNG is named .jpg.
_ORIGINAL, _COPY, _LEAK, _MISNAMED = 3, 12, 23, 17
_VERSION = 2


def write_demo(out: PathLike) -> Path:
    """Writes `images/`, `masks/` and two split lists into a new or empty folder."""
    target = Path(absolute(out))
    try:
        with staged_folder(target) as folder:
            for name, content in _files().items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
    except OSError as error:
        raise InspectorError(f"Cannot write the demo to {target}: {reason(error)}. Choose another folder.") from error
    return target


def demo_path() -> Path:
    return data_folder() / f"demo-{_VERSION}" / "demo"


def ensure_demo() -> Path:
    """Returns the program's own copy of the demo, and writes it on first use."""
    return demo_path() if demo_path().is_dir() else write_demo(demo_path())


def _files() -> dict[str, bytes]:
    from inspector.demo.mistakes import with_mistake
    from inspector.demo.scene import draw_scene

    names = [f"street_{number:02}" for number in range(len(_SIZES))]
    lists = {"train.txt": names[:_FIRST_VAL], "val.txt": names[_FIRST_VAL:]}
    files = {file: "".join(f"{name}\n" for name in listed).encode() for file, listed in lists.items()}
    for number, size in enumerate(_SIZES):
        # No fault makes a mask invalid, so that the demo still exports as it is.
        image, mask = draw_scene(_FIRST_SEED + (_ORIGINAL if number in (_COPY, _LEAK) else number), *size)
        mask = with_mistake(number, mask)
        for name, picture, kind in (("images/{}.jpg", image, "JPEG"), ("masks/{}.png", mask, "PNG")):
            picture.save(content := io.BytesIO(), "PNG" if number == _MISNAMED else kind, quality=90)
            files[name.format(names[number])] = content.getvalue()
    return files
