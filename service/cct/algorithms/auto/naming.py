"""The tags that a post's title and address spell: those in use, and those that would be new."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import log, log1p
from typing import NamedTuple

import numpy as np

from cct.algorithms.auto.evidence import Signals
from cct.algorithms.auto.phrases import LONGEST_PHRASE, MAX_LETTERS, Phrase, earliness, phrases_of
from cct.algorithms.auto.walks import post_count
from cct.algorithms.interface import Query
from cct.algorithms.ranking.vectors import Vector
from cct.index.arrays import NO_ROWS, Rows, distinct
from cct.index.snapshot import Snapshot
from cct.index.vocabulary import Memo
from cct.index.words import ADDRESS_MARK, SITE_MARK
from cct_store.records import Kind

STEM = 5
"""Words that share this many first letters are taken for forms of one word, in any language."""
TAGS_PER_STEM = 4
NEW_CANDIDATES = 40
SHORTEST_PART = 3
"""Of a word that is taken for two run together."""


class Usage(NamedTuple):
    """What the address, and the repository's titles and tags, say of a phrase."""

    in_host: bool
    in_path: bool
    ends_path: bool
    rarest_word: float
    commonest_word: float
    least_taggable: float
    """Of its words: how often one is a tag, against how often titles have it."""
    most_taggable: float


class Naming:
    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._snapshot, self._given = snapshot, query.unknown_tags
        self._tags: Memo[str, int | None] = Memo(partial(snapshot.find, Kind.TAG))
        self._mentions: Memo[str, int] = Memo(partial(_mentions, snapshot))
        self._title = [word for word in query.text if not word.startswith((ADDRESS_MARK, SITE_MARK))]
        self._address = [word[1:] for word in query.text if word.startswith(ADDRESS_MARK)]
        self._site = "".join(
            word.removeprefix(SITE_MARK) for word in query.text if word.startswith(SITE_MARK)
        )
        self._stems = {word[:STEM] for word in self._title + self._address}
        self._phrases = self._with_singulars(phrases_of(query.title))
        self._in_title = self._named([*_spellings(self._title), *((0, key) for key in self._phrases)])
        self._in_address = self._named(_spellings(self._address))
        self.new_tags = [key for key in self._phrases if self._would_be_new(key)][:NEW_CANDIDATES]

    @property
    def guesses(self) -> list[Vector]:
        return [self._in_title, self._in_address.times(0.5), self._begun().times(0.1)]

    def resemblance(self, rows: Rows) -> Signals:
        """Whether the tag, or a part or another form of it, is among the words."""
        names, letters = self._snapshot.names(Kind.TAG), f"{''.join(self._title)} {''.join(self._address)}"
        parts = [names[tag].split(" ") if self._stems else [""] for tag in rows.tolist()]
        in_title, in_address = self._in_title.at(rows), self._in_address.at(rows)
        named, uses = in_title + in_address > 0, self._snapshot.post_counts(Kind.TAG)[rows]
        in_phrases = {word for at in np.flatnonzero(named) if len(parts[at]) > 1 for word in parts[at]}
        mentions = [
            min(map(self._mentions.__getitem__, each)) if is_named else 0
            for each, is_named in zip(parts, named, strict=True)
        ]
        return {
            "in_title": in_title > 0,
            "early_in_title": in_title,
            "in_address": in_address > 0,
            "stems": np.array(
                [sum(part[:STEM] in self._stems for part in each) / len(each) for each in parts]
            ),
            "within": np.array([len(joined) > 3 and joined in letters for joined in map("".join, parts)]),
            "in_longer_tag": np.array([len(each) == 1 and each[0] in in_phrases for each in parts]),
            "last_word": np.array([each[-1][:STEM] in self._stems for each in parts]),
            "phrase": np.array([len(each) > 1 for each in parts]),
            "more_tag_than_word": named * uses / (uses + np.array(mentions) + 1),
        }

    def quoting(self, rows: Rows, habit: Callable[[], float]) -> Signals:
        """For the rows and then the new tags: how each stands in the title, if that has it to the letter.

        `habit` tells how often the user takes a tag from the title.
        """
        places = {row: at for at, row in enumerate(rows.tolist())}
        quoted = {places[row]: key for key in self._phrases if (row := self._tags[key]) in places}
        quoted |= dict(enumerate(self.new_tags, len(rows)))
        names = ("quoted", "quoting_habit", *Phrase._fields, *Usage._fields)
        columns = np.zeros((len(names), len(rows) + len(self.new_tags)))
        inclination = log(habit()) if quoted else 0
        for at, key in quoted.items():
            columns[:, at] = 1, inclination, *self._phrases[key], *self._usage(key)
        return dict(zip(names, columns, strict=True)) | {"new": np.arange(columns.shape[1]) >= len(rows)}

    def why(self, tag: int) -> list[str]:
        if self._in_title.value(tag):
            return ["the title names it"]
        if self._in_address.value(tag):
            return ["the address names it"]
        stem = self._snapshot.names(Kind.TAG)[tag][:STEM]
        return [f'resembles "{word}"' for word in self._title + self._address if word[:STEM] == stem][:1]

    def _with_singulars(self, phrases: dict[str, Phrase]) -> dict[str, Phrase]:
        """Only where titles show the singular to be a word."""
        singulars = {
            key[:-1]: phrase._replace(singular=True)
            for key, phrase in phrases.items()
            if key.endswith("s") and len(word := key.rpartition(" ")[2][:-1]) > 2 and self._mentions[word]
        }
        return phrases | {key: phrase for key, phrase in singulars.items() if key not in phrases}

    def _would_be_new(self, key: str) -> bool:
        """A second spelling of a tag in use would only split its posts."""
        forms = key, key + "s", key.removesuffix("s"), key.replace(" ", ""), *_parted(key)
        is_taken = (form in self._given or self._tags[form] is not None for form in forms)
        return not self._phrases[key].ragged and not any(is_taken)

    def _usage(self, key: str) -> Usage:
        words, joined, path = key.split(" "), key.replace(" ", ""), "".join(self._address)
        mentions = [self._mentions[word] for word in words]
        uses = [post_count(self._snapshot, Kind.TAG, self._tags[word]) for word in words]
        odds = [(used + 0.3) / (mentioned + 1) for used, mentioned in zip(uses, mentions, strict=True)]
        return Usage(
            in_host=len(joined) > 2 and joined in self._site,
            in_path=len(joined) > 2 and joined in path,
            ends_path=path.endswith(joined),
            rarest_word=log1p(min(mentions)),
            commonest_word=log1p(max(mentions)),
            least_taggable=log(min(odds)),
            most_taggable=log(max(odds)),
        )

    def _named(self, spellings: Iterable[tuple[int, str]]) -> Vector:
        """The tags among these, weighted by how early they come."""
        found: dict[int, float] = {}
        for place, spelling in spellings:
            if (tag := self._tags[spelling]) is not None:
                found.setdefault(tag, earliness(place))
        rows = sorted(found)
        return Vector(np.array(rows, np.int32), np.array([found[row] for row in rows]))

    def _begun(self) -> Vector:
        """The most used tags that begin as one of the words does."""
        names, uses = self._snapshot.names(Kind.TAG), self._snapshot.post_counts(Kind.TAG)
        groups = (np.flatnonzero(names.starting_with(stem)) for stem in self._stems if len(stem) == STEM)
        rows = distinct(
            np.concatenate(
                [
                    NO_ROWS,
                    *(Vector(each, uses[each].astype(float)).largest(TAGS_PER_STEM).rows for each in groups),
                ]
            )
        )
        return Vector.ones(rows[uses[rows] > 0])


def _mentions(snapshot: Snapshot, word: str) -> int:
    """The posts that have it in their titles."""
    return post_count(snapshot, "word", snapshot.find("word", word))


def _spellings(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each word and short phrase with its place: spaced and run together, with and without a final s."""
    for start, word in enumerate(words):
        yield from ((start, parted) for parted in _parted(word))
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            phrase = " ".join(words[start:end])
            yield start, phrase
            if end - start < LONGEST_PHRASE and len(phrase) > 2:
                yield start, phrase[:-1] if phrase.endswith("s") else phrase + "s"
            if end - start == 2:
                yield start, phrase.replace(" ", "")


def _parted(word: str) -> list[str]:
    """The ways to read one word as two."""
    if " " in word or len(word) > MAX_LETTERS:
        return []
    return [f"{word[:cut]} {word[cut:]}" for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)]
