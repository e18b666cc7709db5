"""Text in any script becomes positioned glyphs: split by direction and font, shaped by HarfBuzz, broken into lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

import uharfbuzz
from bidi import algorithm

from core.documents.fonts import BASE, EM, font_for, has_glyph, is_invisible, load_font

# Controls and direction overrides, which could hide or reverse what follows them, and halves of a character.
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WORD = re.compile("(?<! ) *+[^ \u200b]++\u200b*")
# The blocks that Unicode keeps for right-to-left scripts.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefe\U00010800-\U00010fff\U0001e800-\U0001efff]")
_THAI_AND_LAO_LEADING_VOWELS = "เแโใไເແໂໃໄ"
_THAI_AND_LAO_FOLLOWING_VOWELS = "ะาำๆະາຳໆ"
_VIRAMA = 9
_SEPARATOR = " · "


class Run(NamedTuple):
    """Glyphs of one font, left to right. `glyphs` pairs each with the characters that it stands for."""

    font: str
    glyphs: frozenset[tuple[int, str]]
    operators: str
    width: float


class Shaped(NamedTuple):
    """One line. Widths are in ems. `missing` are its characters that no font has."""

    runs: tuple[Run, ...]
    width: float
    missing: tuple[str, ...]


def _paragraphs(text: str) -> list[str]:
    lines = unicodedata.normalize("NFC", text).replace("\t", " ").splitlines()
    return [_UNSEEN.sub("", line) for line in lines] or [""]


def missing_characters(text: str) -> list[str]:
    """The characters that no font can draw. Each would be printed as its Unicode number."""
    if text.isascii():
        return []
    return [one for one in dict.fromkeys("".join(_paragraphs(text))) if not is_invisible(one) and not font_for(one)]


def named_characters(characters: Iterable[str]) -> str:
    return ", ".join(f"{one} (U+{ord(one):04X})" for one in islice(characters, 10))


@lru_cache(maxsize=4096)
def break_lines(text: str, width: float, bold: bool) -> tuple[str, ...]:
    """Lines of at most `width` ems. A word that is longer than a line is broken between its letters."""
    lines = []
    for paragraph in _paragraphs(text):
        line, used = "", 0.0
        for word in _WORD.findall(paragraph):
            for piece in (word,) if shape(word.lstrip(" "), bold).width <= width else _letters(word):
                needed = shape(piece, bold).width
                if line and used + needed > width:
                    lines.append(line)
                    line = piece.lstrip(" ")
                    used = shape(line, bold).width
                else:
                    line, used = line + piece, used + needed
        lines.append(line)
    return tuple(lines)


def _letters(word: str) -> Iterator[str]:
    """Each letter with the marks, vowels and joined consonants that cannot be parted from it."""
    start = 0
    for at in range(1, len(word)):
        before, here = word[at - 1], word[at]
        held = before in _THAI_AND_LAO_LEADING_VOWELS or unicodedata.combining(before) == _VIRAMA
        if not (held or here in _THAI_AND_LAO_FOLLOWING_VOWELS or _is_attached(here)):
            yield word[start:at]
            start = at
    yield word[start:]


def _is_attached(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" or is_invisible(character)


@lru_cache(maxsize=16384)
def shape(line: str, bold: bool) -> Shaped:
    missing = tuple(missing_characters(line))
    if " " in line.strip(" ") and not line.isascii() and not _RIGHT_TO_LEFT.search(line):
        # Each word was shaped already, to measure it.
        runs = tuple(run for word in _WORD.findall(line) for run in shape(word, bold).runs)
    else:
        line = line.translate({ord(one): f"[U+{ord(one):04X}]" for one in missing})
        runs = tuple(_shape_run(text, font, level % 2 == 1) for level, font, text in _in_visual_order(line, bold))
    return Shaped(runs, sum(run.width for run in runs), missing)


def _in_visual_order(line: str, bold: bool) -> list[tuple[int, str, str]]:
    if line.isascii():
        return [(0, font_for(" ", bold) or BASE, line)] if line else []
    runs = []
    marked = zip(_levels(line), _fonts(line, bold), line, strict=True)
    for (level, font), group in groupby(marked, key=lambda one: one[:2]):
        runs.append((level, font, "".join(one[2] for one in group)))
    # Rule L2 of the Unicode bidirectional algorithm: from the deepest level up, reverse each stretch at or below it.
    for depth in range(max(run[0] for run in runs), 0, -1):
        runs = _reversed_from(runs, depth)
    return runs


def _reversed_from(runs: list[tuple[int, str, str]], depth: int) -> list[tuple[int, str, str]]:
    stretches = groupby(runs, key=lambda run: run[0] >= depth)
    return [run for deep, stretch in stretches for run in list(stretch)[:: -1 if deep else 1]]


def _fonts(line: str, bold: bool) -> Iterator[str]:
    font = BASE
    for character in line:
        if not (is_invisible(character) or (_is_attached(character) and has_glyph(font, character))):
            font = font_for(character, bold) or BASE
        yield font


def _levels(line: str) -> list[int]:
    if not _RIGHT_TO_LEFT.search(line):
        return [0] * len(line)
    if _SEPARATOR in line:
        # Each item keeps its own direction. After an Arabic name, the groups of a phone number would be reversed.
        item, _separator, rest = line.partition(_SEPARATOR)
        return [*_levels(item), *[0] * len(_SEPARATOR), *_levels(rest)]
    # The algorithm drops joiners, which Persian needs. A combining mark stands in: it takes its neighbour's level.
    line = "".join("\u0300" if unicodedata.bidirectional(one) == "BN" else one for one in line)
    storage = algorithm.get_empty_storage()
    storage["base_level"] = algorithm.get_base_level(line)
    storage["base_dir"] = "LR"[storage["base_level"]]
    algorithm.get_embedding_levels(line, storage)
    algorithm.explicit_embed_and_overrides(storage)
    algorithm.resolve_weak_types(storage)
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    return [one["level"] for one in storage["chars"]]


@lru_cache(maxsize=8192)
def _placed_glyph(name: str, glyph: int, shift: int, advance: int) -> str:
    """A glyph's number, with the moves of the pen before and after it that its font's own widths do not give."""
    placed = f"{glyph:04x}"
    if shift:
        placed = f">{-shift}<{placed}"
    if back := load_font(name).get_glyph_h_advance(glyph) + shift - advance:
        placed = f"{placed}>{back}<"
    return placed


def _shape_run(text: str, name: str, right_to_left: bool) -> Run:
    """The operators draw the run at a font size of 1, and leave the pen at its end."""
    font = load_font(name)
    buffer = uharfbuzz.Buffer()
    buffer.add_codepoints(list(map(ord, text)))
    buffer.direction = "rtl" if right_to_left else "ltr"
    buffer.guess_segment_properties()
    # Without ligatures a Latin word is copied and searched letter by letter.
    uharfbuzz.shape(font, buffer, {"liga": buffer.script != "Latn"})
    infos = buffer.glyph_infos
    starts = sorted({info.cluster for info in infos})
    clusters = {start: text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)}
    parts, glyphs, width, rise = ["[<"], set(), 0, 0
    for info, position in zip(infos, buffer.glyph_positions, strict=True):
        glyph, advance, shift = info.codepoint, position.x_advance, position.x_offset
        glyphs.add((glyph, clusters.pop(info.cluster, "")))
        if position.y_offset != rise:
            rise = position.y_offset
            parts.append(f">]TJ {rise / EM} Ts[<")
        parts.append(_placed_glyph(name, glyph, shift, advance))
        width += advance
    # Qt's renderer, which previews and prints, loses a shift that stands beside an empty string.
    operators = ("".join(parts) + (">]TJ 0 Ts" if rise else ">]TJ")).replace("<>", " ")
    if not right_to_left and not len(infos) == len(starts) == len(text):
        # Glyphs were stacked, joined or reordered, so a reader that copies them is told what was typed.
        operators = f"/Span<</ActualText<feff{text.encode('utf-16-be').hex()}>>>BDC {operators} EMC"
    return Run(name, frozenset(glyphs), operators, width / EM)
