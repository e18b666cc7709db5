"""Telling at a glance which of very many cells are worth reading. Reading them all would take minutes.

The cells come joined into one text, so that most are cleared by a few operations on the whole.
"""

import re
import string
import unicodedata
from functools import cache
from itertools import pairwise

from core.reading.reports import kinds
from core.reading.reports.spelling import may_be_guessed
from core.reading.reports.vocabulary import Meaning, entries
from core.reading.text import vocabulary

# A text made of these alone has no finding, and nothing that a person must look at.
_INERT = frozenset(
    {
        *(kinds.FILLER, kinds.EVERYDAY, kinds.TITLE, kinds.MINOR, kinds.PERIOD, kinds.TIMES, kinds.CURRENT),
        *(kinds.WITH, kinds.AND, kinds.OR, kinds.LINK, kinds.ARTICLE, kinds.THE, kinds.ANOTHER),
        *(kinds.NO, kinds.ABSENT),
    }
)
_INERT_WITHOUT_A_VALUE = frozenset({kinds.RELATIVE, kinds.EXAM})
_ALSO_TELLING = frozenset({kinds.NODES, kinds.BIRADS, kinds.SITE, kinds.TREATMENT, kinds.PALPABLE, kinds.MASS})
_TELLING_VALUES = frozenset({"known_cancer", "past_cancer", "axillary_lump", "lasting_inflammation", "abscess"})
_UNSPACED = "th"
_SHORTEST_TELLING, _SHORTEST_TELLING_THAI = 3, 4

_PLAIN_MARKS = str.maketrans(dict.fromkeys(",.;:-/()'", " "))
_ALL_BUT_LETTERS = str.maketrans(dict.fromkeys(string.punctuation + string.digits, " "))
_ACCENTS = re.compile("[\u0300-\u036f]")
_THAI = re.compile("[ก-๎]")
_DATE_OR_PHONE = re.compile(r"(?<![\w.,])(?:\d{1,4}+[-/]\d{1,2}+[-/]\d{2,4}+|\d{5,}+)(?!\w)")


def may_say_something(joined: str, separator: str) -> list[int]:
    """The places of the cells that have any word but the most ordinary, or such words in a telling order."""
    text = _without_accents(joined.lower())
    if any(digit in text for digit in string.digits):
        text = _DATE_OR_PHONE.sub(" ", text)
    text = _broken_off().sub("…", text).translate(_PLAIN_MARKS)
    words = text.replace(separator, " ").split()
    places = set(_cells_with(set(words) - inert_words(), text, separator))
    if pairs := _telling_pairs().intersection(pairwise(words)):
        for place, cell in enumerate(text.split(separator)):
            if not pairs.isdisjoint(pairwise(cell.split())):
                places.add(place)
    return sorted(places)


def may_be_worrying(joined: str, separator: str) -> list[int]:
    """The places of the cells that have a word of some worrying phrase. It is for names, addresses and the like."""
    text = _without_accents(joined.lower()).encode("ascii", "replace").decode().translate(_ALL_BUT_LETTERS)
    words = text.replace(separator, " ").split()
    telling = _telling_words().intersection(words) if words else frozenset()
    places = _cells_with(telling, text, separator)
    if not joined.isascii() and _THAI.search(joined):
        phrases = [phrase for phrase in _telling_thai_phrases() if phrase in joined]
        for place, cell in enumerate(joined.split(separator) if phrases else ()):
            if any(phrase in cell for phrase in phrases):
                places.append(place)
    return places


def _cells_with(words: set[str] | frozenset[str], text: str, separator: str) -> list[int]:
    if not words:
        return []
    return [place for place, cell in enumerate(text.split(separator)) if not words.isdisjoint(cell.split())]


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


@cache
def inert_words() -> frozenset[str]:
    """Thai is left out: it has no spaces, so its words cannot be told apart at a glance."""
    inert = set()
    for _language, meaning, tokens in entries(lambda language, _meaning: language != _UNSPACED):
        if len(tokens) == 1 and tokens[0].isalnum() and _is_inert(meaning):
            inert.add(tokens[0])
    # A word may be ordinary in one language, and tell something in another.
    return frozenset(inert - {words[0] for words in _other_phrases() if len(words) == 1})


@cache
def _telling_pairs() -> frozenset[tuple[str, ...]]:
    """Ordinary words can add up to a phrase that is not, as in "see the doctor today". These are their last two."""
    return frozenset(words[-2:] for words in _other_phrases() if inert_words().issuperset(words))


@cache
def _broken_off() -> re.Pattern[str]:
    """An "and" with no word after it, as in "problem and", which the reader leaves to a person."""
    phrases = entries(lambda language, meaning: language != _UNSPACED and meaning[0][0] == kinds.AND)
    last_words = {re.escape(tokens[-1]) for _language, _meaning, tokens in phrases}
    return re.compile(rf"\b(?:{'|'.join(sorted(last_words))})\b(?! *\w)")


@cache
def _other_phrases() -> list[tuple[str, ...]]:
    """The words of each phrase that is not inert, without its marks."""
    others = entries(lambda language, meaning: language != _UNSPACED and not _is_inert(meaning))
    phrases = []
    for _language, _meaning, tokens in others:
        if words := tuple(token for token in tokens if token.isalnum()):
            phrases.append(words)
    return phrases


@cache
def _telling_words() -> frozenset[str]:
    """The longest word of each worrying phrase, unless it is very short or is often a name."""
    phrases = entries(lambda language, meaning: language != _UNSPACED and _is_telling(meaning))
    longest = {max(tokens, key=len) for _language, _meaning, tokens in phrases}
    telling = {word for word in longest if len(word) >= _SHORTEST_TELLING}
    return frozenset(telling - set(vocabulary("words")["also_a_name"]))


@cache
def _telling_thai_phrases() -> frozenset[str]:
    phrases = entries(lambda language, meaning: language == _UNSPACED and _is_telling(meaning))
    joined = {"".join(tokens) for _language, _meaning, tokens in phrases}
    return frozenset(phrase for phrase in joined if len(phrase) >= _SHORTEST_TELLING_THAI)


def _is_inert(meaning: Meaning) -> bool:
    for kind, value in meaning:
        if value == "vague":  # "a focal area" may report something
            return False
        if kind not in _INERT and (kind not in _INERT_WITHOUT_A_VALUE or value):
            return False
    return True


def _is_telling(meaning: Meaning) -> bool:
    kind, value = meaning[0]
    if value in kinds.CALM_DESCRIPTORS or value == "tissue":
        return False
    return may_be_guessed(meaning) or kind in _ALSO_TELLING or value in _TELLING_VALUES
