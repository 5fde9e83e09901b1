"""Cuts a title into the phrases that someone might give as tags."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from cct.index.words import MAX_WORDS, text_words
from cct_store.identity import tag_key

LONGEST_PHRASE = 3
LONGEST_CLAUSE = 5
"""A whole clause may be longer than other phrases, since it is often a name."""
MAX_LETTERS = 40

_BREAK = re.compile(r"""[|:;,/()\[\]{}<>?!·•«»"“”\u2013—、。「」【】]|\s[^\w\s&]+\s|\.[\s.]+""")
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_EDGE_MARKS = "'\u2018\u2019`*_-@"
_FUNCTION_WORD = re.compile(
    "&|a|about|an|and|are|as|at|be|been|but|by|can|could|did|do|does|for|from|has|have|he|her|his|how|i|if|in"
    "|into|is|it|its|me|my|no|not|of|on|or|our|over|should|so|than|that|the|their|then|there|these|they|this"
    "|those|to|via|vs|was|we|were|what|when|where|which|who|why|will|with|without|would|you|your"
)
"""Those of other languages are told by being common in titles and rare as tags."""


class Phrase(NamedTuple):
    """How a phrase stands in its title."""

    one_word: bool
    two_words: bool
    whole_title: bool
    whole_clause: bool
    opens: bool
    """After a mark of punctuation or a function word."""
    closes: bool
    first_clause: bool
    last_clause: bool
    """Of several; it often names the site."""
    earliness: float
    coverage: float
    ragged: bool
    """It is unlike a tag: too long, or led by a number, or with a function word at either end."""
    singular: bool = False
    """The title has it with a final s."""


def phrases_of(title: str) -> dict[str, Phrase]:
    """By tag key, each as it first stands."""
    clauses = _clauses(title)
    total, before = sum(map(len, clauses)), 0
    found: dict[str, Phrase] = {}
    for turn, clause in enumerate(clauses):
        # The last entry stands for both ends of the clause.
        is_bound = [*(bool(_FUNCTION_WORD.fullmatch(word)) for word in clause), True]
        for start, end in _spans(len(clause)):
            key, length = " ".join(clause[start:end]), end - start
            if key in found or not 1 < len(key) <= MAX_LETTERS:
                continue
            # In a script without spaces, what looks like one word may be a sentence.
            is_long = not key.isascii() and len(text_words(key)) > LONGEST_CLAUSE
            begins_badly = is_bound[start] or not any(map(str.isalpha, clause[start]))
            found[key] = Phrase(
                one_word=length == 1,
                two_words=length == 2,
                whole_title=length == total,
                whole_clause=length == len(clause),
                opens=is_bound[start - 1],
                closes=is_bound[end],
                first_clause=turn == 0,
                last_clause=0 < turn == len(clauses) - 1,
                earliness=earliness(before + start),
                coverage=length / total,
                ragged=is_long or is_bound[end - 1] or (begins_badly and not 1 < length == total),
            )
        before += len(clause)
    return found


def earliness(place: int) -> float:
    return 1 / (1 + 0.2 * place)


def _clauses(title: str) -> list[list[str]]:
    """The words between marks of punctuation, folded as tags are."""
    clauses, room = [], MAX_WORDS
    for text in _BREAK.split(normalize("NFKC", title), MAX_WORDS)[:MAX_WORDS]:
        # The marks of ".net" and "c#" stay.
        bare = (
            word.lstrip(_EDGE_MARKS + "#").rstrip(_EDGE_MARKS + ".")
            for word in _POSSESSIVE.sub("", tag_key(text)).split(" ")
        )
        if words := [word for word in bare if word == "&" or any(map(str.isalnum, word))][:room]:
            clauses.append(words)
            room -= len(words)
    return clauses


def _spans(length: int) -> Iterator[tuple[int, int]]:
    for start in range(length):
        for end in range(start + 1, min(start + LONGEST_PHRASE, length) + 1):
            yield start, end
    if LONGEST_PHRASE < length <= LONGEST_CLAUSE:
        yield 0, length
