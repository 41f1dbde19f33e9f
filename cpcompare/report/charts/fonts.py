"""Finds installed fonts for the letters that Matplotlib's own lacks, such as Korean."""

from contextlib import suppress
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font

OWN = "DejaVu Sans"


@cache
def fallbacks(letters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """The families that hold the other letters, and the letters that no font holds."""
    families, missing = [], _lacking(findfont(FontProperties(family=[OWN])), letters)
    upright = [font for font in fontManager.ttflist if font.style == "normal" and "Last Resort" not in font.name]
    for font in sorted(upright, key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name)):
        if missing and (still := _lacking(font.fname, missing)) != missing:
            families.append(font.name)
            missing = still
    return families, missing


def _lacking(file: str, letters: frozenset[str]) -> frozenset[str]:
    with suppress(OSError, RuntimeError):  # Matplotlib's list may name a font that has since been removed
        font = FT2Font(file)
        return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))
    return letters
