"""Text reduced to the form in which names are compared, and the word lists that ship."""

import re
import unicodedata
from pathlib import Path

_ACCENT, _NOT_ALPHANUMERIC = re.compile("[\u0300-\u036f]"), re.compile(r"[\W_]")


def unaccented(text: str) -> str:
    """In lower case, without accents."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


def alphanumeric(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return _NOT_ALPHANUMERIC.sub("", unaccented(text))


def listed_lines(module_file: str, name: str) -> list[str]:
    """The lines of a text file beside a module, without comments and empty lines."""
    lines = (Path(module_file).parent / name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
