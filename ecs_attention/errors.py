"""What the package raises and warns of when its input is at fault."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one line: the file, the place in it, what is wrong and how to mend it."""


class InputWarning(UserWarning):
    """Input that was used, but not exactly as it asked."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else a list of them."""
    choices = sorted(known)
    if close := get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {close[0]!r}?"
    if not choices:
        return "there are none"
    return f"choose from {', '.join(choices[:30])}{', ...' if len(choices) > 30 else ''}"
