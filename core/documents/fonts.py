"""Which bundled font draws each character. A font file is read only when some text needs it."""

import unicodedata
from functools import cache, lru_cache

import uharfbuzz

from core import RESOURCES

FONTS = RESOURCES / "fonts"
BASE = "NotoSans-Regular"
_CHINESE_AND_JAPANESE = "DroidSansFallbackFull"
# Tried for a character whose Unicode name does not begin with the name of a font's script.
_GENERAL = (BASE, "NotoSansSymbols2-Regular", "NotoSansMath-Regular", _CHINESE_AND_JAPANESE)
_BY_SCRIPT = {"HANGUL": "NanumGothicCoding", "CJK": _CHINESE_AND_JAPANESE, "TIBETAN": "NotoSerifTibetan-Regular"}
# Fonts are scaled to this many units to the em, as PDF measures glyphs.
EM = 1000


@cache
def load_font(name: str) -> uharfbuzz.Font:
    font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob((FONTS / f"{name}.ttf").read_bytes())))
    font.scale = (EM, EM)
    return font


@cache
def _names() -> dict[str, str]:
    return {file.stem.upper(): file.stem for file in sorted(FONTS.glob("*.ttf"))}


def has_glyph(name: str, character: str) -> bool:
    """Some fonts list characters that they leave blank, which would lose a letter of a name without a sign."""
    font = load_font(name)
    glyph = font.get_nominal_glyph(ord(character))
    return bool(glyph and (character.isspace() or font.get_glyph_extents(glyph).width))


@lru_cache(maxsize=8192)
def font_for(character: str, bold: bool = False) -> str | None:
    """None when no font has it. A script with no bold font is drawn in its regular one."""
    script = unicodedata.name(character, "").partition(" ")[0]
    if not script:  # a private or unassigned code has no agreed look, whatever some font keeps there
        return None
    own = _BY_SCRIPT.get(script) or _names().get(f"NOTOSANS{script}-REGULAR", BASE)
    found = next((name for name in (own, *_GENERAL, *_names().values()) if has_glyph(name, character)), None)
    heavier = _names().get(found.upper().replace("-REGULAR", "-BOLD")) if found and bold else None
    return heavier if heavier and has_glyph(heavier, character) else found


@lru_cache(maxsize=8192)
def is_invisible(character: str) -> bool:
    """Joiners, direction marks and variation selectors guide the shaping, and need no glyph."""
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"
