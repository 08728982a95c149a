"""Commands for the user to type."""

import re
import shlex
import sys


def shell(*words: str) -> str:
    """For this system's shell. Those of Windows know only double quotes, which no path there can hold."""
    if sys.platform == "win32":
        return " ".join(word if re.fullmatch(r"[\w./\\:=*+-]+", word) else f'"{word}"' for word in words)
    return shlex.join(words)
