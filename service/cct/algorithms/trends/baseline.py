"""What the intervals before a stretch lead one to expect in it, and how firmly."""

from dataclasses import dataclass

import numpy as np

from cct.algorithms.trends.activity import Activity, Tracks
from cct.index.arrays import Values

PRIOR_USES = 0.5
"""Jeffreys' prior: what a baseline is taken to hold beyond what it shows."""
MIN_DISPERSION = 0.005
TRUSTED_USES = 50.0
"""With a baseline this large, an object's own dispersion counts as much as the typical one."""
LEAST_MEMORY = 400
"""Where intervals are quiet, a half-life lasts until there have been this many trials."""
OUTSIZED = 4.0
"""An interval this many times busier than those around it is a flood, and weighs no more for being so."""
WITNESSES, WITNESS_USES = 15, 3.0
"""So many trusted objects, each expected so often, show how busy an interval is for the typical object."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """Objects by the intervals of a stretch, unless a field says otherwise."""

    observed: Values
    expected: Values
    doubt: Values
    """The variance of the expectation's running total that comes of counting a finite baseline."""
    pace: Values
    """For each object, its count in a baseline interval, whatever the site's activity."""
    dispersion: Values
    """For each object, the squared coefficient of variation of its rate from one interval to the next."""
    typical_dispersion: float
    length: float
    """How many intervals of equal weight the baseline is worth."""


def decay(activity: Activity, first: int, half_life: float) -> Values:
    """Each interval's weight in the baseline of a stretch that starts at column `first`."""
    trials = activity.trials[:, :first].sum(axis=0)
    ordinary = OUTSIZED * np.median(trials[-round(2 * half_life) :])
    weights = np.zeros(len(activity.intervals))
    ages = np.minimum(np.arange(first)[::-1] / half_life, (trials.sum() - trials.cumsum()) / LEAST_MEMORY)
    weights[:first] = 0.5**ages * np.minimum(ordinary / trials, 1)
    return weights


def forecast(tracks: Tracks, weights: Values, columns: slice) -> Forecast:
    activity, summed = tracks.activity, tracks.summed
    counted = activity.has_baseline[tracks.sources, columns.start, None]
    seen = tracks.counts @ weights
    observed = summed(tracks.within(columns) * counted)
    steps = activity.expected(tracks.sources, seen + PRIOR_USES, weights, columns) * counted
    total = summed(seen)
    trusted = total >= TRUSTED_USES
    steps *= _typical_ratios(observed[trusted], summed(steps)[trusted])

    # Decayed counts vary less than plain counts of the same total.
    trials = activity.trials @ weights
    worth = np.maximum(trials / np.maximum(activity.trials @ weights**2, 1e-300), 1)[tracks.sources]
    doubt = summed(steps.cumsum(axis=1) ** 2 / (seen * worth + PRIOR_USES)[:, None])

    # Pearson's statistic over a baseline is expected to be its length plus the dispersion times its total.
    pearson = (tracks.squares @ weights) * trials[tracks.sources] / np.maximum(seen, 1e-300) - seen
    lengths = ((activity.trials > 0) @ weights)[tracks.sources] - 1 / worth
    excess = summed(np.where(seen >= 1, pearson - lengths, 0))
    typical = max(float(np.median(excess[trusted] / total[trusted])) if trusted.any() else 0, MIN_DISPERSION)
    dispersion = np.maximum((excess + typical * TRUSTED_USES) / (total + TRUSTED_USES), typical)
    length = float(weights.sum() ** 2 / (weights @ weights))
    return Forecast(observed, summed(steps), doubt, total / weights.sum(), dispersion, typical, length)


def _typical_ratios(observed: Values, expected: Values) -> Values:
    """Bursts add to a site's activity but not to other objects' counts, as the median object shows."""
    ratios = np.ones(observed.shape[1])
    for column, witnesses in enumerate(expected.T >= WITNESS_USES):
        if np.count_nonzero(witnesses) >= WITNESSES:
            # A count's median lies a sixth below its mean.
            ratios[column] = np.median((observed[witnesses, column] + 1 / 6) / expected[witnesses, column])
    return np.clip(ratios, 0.5, 2)
