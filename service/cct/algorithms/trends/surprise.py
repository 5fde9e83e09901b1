"""Trends as counts that an object's recent past makes improbable."""

import numpy as np
from pydantic import Field
from scipy.special import betainc, betaln

from cct.algorithms.trends.activity import Activity, Tracks
from cct.algorithms.trends.baseline import decay, forecast
from cct.algorithms.trends.interface import Stretches, TrendDetector
from cct.index.arrays import Mask, Values, among

MIN_USES = 3
"""No rise is smaller than this, and no fall starts from less."""
STARTS_AT_ONCE = 12
"""The objects that are used enough to have a trend are picked afresh for so many starts at a time."""
MAX_OWN_DISPERSION = 0.2
"""How far an object's earlier bursts may raise the bar for its next."""


class Surprise(TrendDetector):
    """Rises and falls that the recent past makes improbable. Each point of score is a factor of ten."""

    half_life: float = Field(
        12.0, ge=1, le=400, description="After how many busy intervals a post counts half in the baseline."
    )
    longest: int = Field(8, ge=1, le=24, description="The most intervals that one trend may span.")
    min_ratio: float = Field(
        1.5, ge=1, le=100, description="The least factor between observed and expected that makes a trend."
    )
    fdr: float = Field(0.05, gt=0, le=1, description="The share of trends that may be due to chance.")

    def detect(self, activity: Activity, window: int) -> Stretches:
        width = len(activity.intervals)
        parts = []
        for begin in range(max(window - self.longest + 1, 1), width, STARTS_AT_ONCE):
            firsts = range(begin, min(begin + STARTS_AT_ONCE, width))
            reached = (np.arange(width) >= begin) & (np.arange(width) < firsts[-1] + self.longest)
            uses = activity.totals(reached + decay(activity, begin, self.half_life) / 2)
            tracks = Tracks(activity, np.flatnonzero(uses >= MIN_USES), begin)
            parts += [self._from(tracks, first) for first in firsts]
        found = Stretches.joined(parts)

        # Each object had a chance to rise and to fall in each interval of the window.
        # Many rises must not lower the bar for falls.
        tests = int(np.count_nonzero(activity.totals(np.ones(width)) >= MIN_USES)) * 2 * (width - window)
        rising = found.observed > found.expected
        sides = [_current(found.take(side), window) for side in (rising, ~rising)]
        return Stretches.joined(
            [side.take(discoveries(10.0**-side.scores, tests, self.fdr)) for side in sides]
        )

    def _from(self, tracks: Tracks, first: int) -> Stretches:
        """Each object's most surprising stretch that starts at this column."""
        weights = decay(tracks.activity, first, self.half_life)
        ahead = forecast(tracks, weights, slice(first, first + self.longest))
        observed, expected = ahead.observed.cumsum(axis=1), ahead.expected.cumsum(axis=1)
        # A tag that holds its own while the site grows around it has not fallen.
        held = np.minimum(ahead.expected, ahead.pace[:, None]).cumsum(axis=1)
        rising = (observed >= MIN_USES) & (observed > self.min_ratio * expected) & (expected > 0)
        falling = (held >= MIN_USES) & (observed * self.min_ratio < held)
        chosen = rows, lengths = np.nonzero(rising | falling)

        bar = np.where(rising[chosen], ahead.typical_dispersion + MAX_OWN_DISPERSION, np.inf)
        observed, expected = observed[chosen], expected[chosen]
        swings = (ahead.expected**2).cumsum(axis=1)[chosen] + expected**2 / ahead.length
        shape = expected**2 / (np.minimum(ahead.dispersion[rows], bar) * swings + ahead.doubt[chosen])
        scores = surprise(observed, np.where(rising[chosen], expected, held[chosen]), shape)
        # The longer a stretch, the more there are like it to choose from.
        scores -= np.log10(lengths + 1)
        firsts = np.full(len(rows), first)
        objects = tracks.objects[rows]
        return Stretches(objects, firsts, firsts + lengths, scores, observed, expected).strongest()


def _current(found: Stretches, window: int) -> Stretches:
    """Each object's strongest stretch that reaches the window, unless it lives off one that is over."""
    over, reaching = found.take(found.last < window).strongest(), found.take(found.last >= window)
    rivalled = np.flatnonzero(among(reaching.objects, over.objects))
    rivals = over.take(over.objects.searchsorted(reaching.objects[rivalled]))
    kept = np.ones(len(reaching.objects), bool)
    kept[rivalled] = (reaching.first[rivalled] > rivals.last) | (reaching.scores[rivalled] >= rivals.scores)
    return reaching.take(kept).strongest()


def surprise(observed: Values, mean: Values, shape: Values) -> Values:
    """-log10 of the negative binomial's tail from each observed count outwards."""
    p = shape / (shape + mean)
    rising = observed > mean
    tail = betainc(
        np.where(rising, observed, shape), np.where(rising, shape, observed + 1), np.where(rising, 1 - p, p)
    )
    # Where the tail is too small for a float, its first term is nearly all of it.
    first_term = (
        shape * np.log(p) + observed * np.log1p(-p) - betaln(shape, observed + 1) - np.log(shape + observed)
    )
    scores: Values = -np.where(tail > 1e-290, np.log(np.maximum(tail, 1e-290)), first_term) / np.log(10)
    return scores


def discoveries(probabilities: Values, tests: int, fdr: float) -> Mask:
    """Benjamini and Hochberg's rule, for the smallest probabilities out of so many tests."""
    ordered = np.sort(probabilities)
    passing = ordered[ordered * tests <= fdr * np.arange(1, len(ordered) + 1)]
    return probabilities <= float(passing.max(initial=-1))
