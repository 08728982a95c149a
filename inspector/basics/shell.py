"""This module quotes commands for the user to type."""

import re
import shlex
import sys


def shell(*words: str) -> str:
    """Quotes a command for this system's shell. Windows knows only double quotes, which its paths cannot hold."""
    if sys.platform == "win32":
        return " ".join(word if re.fullmatch(r"[\w./\\:=*+-]+", word) else f'"{word}"' for word in words)
    return shlex.join(words)
