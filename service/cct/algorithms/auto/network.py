"""A small neural network that turns a candidate's signals into its score, and how it is trained.

The score is a fixed linear mix plus a learned correction: a linear term and one hidden layer. Training
maximises the chance that a softmax picks each right answer over its lesson's wrong ones, with a Gaussian
prior that holds the correction near zero while lessons are few.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cct.index.arrays import Mask, Values, offsets_of

HIDDEN_UNITS = 24
BATCH_LESSONS = 32
EPOCHS = 18
MEMBERS = 3
MIN_STEPS = 60
LEARNING_RATE = 0.005
PRIOR_STRENGTH = 10.0


class Lesson(NamedTuple):
    """A request whose right answers are known."""

    names: tuple[str, ...]
    signals: Values
    """A row per candidate."""
    fixed_scores: Values
    right: Mask


@dataclass(frozen=True, eq=False)
class Network:
    names: tuple[str, ...]
    low: Values
    high: Values
    """The range of each signal in training. Beyond it the correction stays flat."""
    mean: Values
    scale: Values
    linear: Values
    inner: Values
    bias: Values
    outer: Values

    def correction(self, signals: Values) -> Values:
        inputs = (np.clip(signals, self.low, self.high).astype(np.float64) - self.mean) / self.scale
        scores: Values = inputs @ self.linear + np.maximum(inputs @ self.inner + self.bias, 0) @ self.outer
        return scores


class _Batch:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.inputs = np.concatenate([lesson.signals for lesson in lessons], dtype=np.float32)
        self.fixed = np.concatenate([lesson.fixed_scores for lesson in lessons], dtype=np.float32)
        # A lesson with many right answers counts for more than one with few, but not in proportion.
        self.wanted = np.concatenate(
            [each.right / each.right.sum() ** 0.5 for each in lessons], dtype=np.float32
        )
        self.wanted *= len(lessons) / self.wanted.sum()
        self.lengths = np.array([len(lesson.right) for lesson in lessons])
        self.starts = offsets_of(self.lengths)[:-1]

    def gradients(self, linear: Values, inner: Values, bias: Values, outer: Values) -> list[Values]:
        hidden = self.inputs @ inner
        hidden += bias
        np.maximum(hidden, 0, out=hidden)
        scores = self.fixed + self.inputs @ linear + hidden @ outer
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts).repeat(self.lengths))
        wrong = odds * (self.wanted == 0)
        rivals = self._summed(wrong) + 1e-9
        missed = self.wanted * rivals / (rivals + odds)
        errors = (wrong / rivals * self._summed(missed) - missed) / len(self.lengths)
        # Errors too small to matter would be subnormal numbers, which slow the products down a hundredfold.
        errors[np.abs(errors) < 1e-12] = 0
        passed = (hidden > 0) * errors[:, None]
        return [errors @ self.inputs, self.inputs.T @ passed * outer, passed.sum(0) * outer, errors @ hidden]

    def _summed(self, values: Values) -> Values:
        """For each candidate, the total over its lesson."""
        return np.add.reduceat(values, self.starts).repeat(self.lengths)


def train(lessons: Sequence[Lesson]) -> Network:
    """Each lesson has a right answer among its candidates."""
    count = -(-len(lessons) // BATCH_LESSONS)
    batches = [_Batch(lessons[first::count]) for first in range(count)]
    sample = np.concatenate([batch.inputs for batch in batches[:16]], dtype=np.float64)
    mean, scale = sample.mean(0), sample.std(0) + 0.01
    low = np.min([batch.inputs.min(0) for batch in batches], axis=0)
    high = np.max([batch.inputs.max(0) for batch in batches], axis=0)
    for batch in batches:
        batch.inputs[:] = (batch.inputs - mean) / scale

    # The mean of several networks is one network with all of their hidden units.
    members = [_member(batches, PRIOR_STRENGTH / len(lessons), seed) for seed in range(MEMBERS)]
    linear, inner, bias, outer = zip(*members, strict=True)
    weights = np.mean(linear, axis=0), np.hstack(inner), np.hstack(bias), np.hstack(outer) / MEMBERS
    return Network(lessons[0].names, low, high, mean, scale, *(each.astype(np.float64) for each in weights))


def _member(batches: Sequence[_Batch], decay: float, seed: int) -> list[Values]:
    random, width = np.random.default_rng(seed), batches[0].inputs.shape[1]
    inner = random.normal(0, 0.5 / width**0.5, (width, HIDDEN_UNITS))
    outer = random.normal(0, 0.05, HIDDEN_UNITS)
    weights: list[Values] = [
        each.astype(np.float32) for each in (np.zeros(width), inner, np.zeros(HIDDEN_UNITS), outer)
    ]
    epochs = max(EPOCHS, MIN_STEPS // len(batches))
    _descend(weights, [batches[at] for _ in range(epochs) for at in random.permutation(len(batches))], decay)
    return weights


def _descend(weights: list[Values], batches: Sequence[_Batch], decay: float) -> None:
    """Adam, with a learning rate that falls to zero."""
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in weights]
    for taken, batch in enumerate(batches):
        rate = LEARNING_RATE * (1 - taken / len(batches))
        rate *= (1 - 0.99 ** (taken + 1)) ** 0.5 / (1 - 0.9 ** (taken + 1))
        for each, gradient, (first, second) in zip(weights, batch.gradients(*weights), moments, strict=True):
            gradient += decay * each
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            each -= rate * first / (np.sqrt(second) + 1e-8)
            each[np.abs(each) < 1e-7] = 0
