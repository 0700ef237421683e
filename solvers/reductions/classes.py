"""Any number of classes, from two-class models. Classes are numbered from 0."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from solvers.matrix import Array
from solvers.models.sets import ModelSet
from solvers.reductions.base import Reduction

Scheme = Literal["one-against-one", "one-against-rest"]
SCHEMES: dict[str, Scheme] = {"batch": "one-against-one", "online": "one-against-rest"}
"""By a solver's `kind`."""
LEAST_LEAD = 1e-3
UNLEARNED_LEAD = -1.0


class Sides(NamedTuple):
    """The classes of one part. `negative` is None where it is all the others."""

    negative: int | None
    positive: int


@dataclass(frozen=True)
class ClassReduction(Reduction):
    """Its scores are of shape (rows, classes), and the highest wins, unless a subclass says otherwise."""

    task = "classification"

    classes: int
    scheme: Scheme
    unlearned: tuple[int, ...] = ()
    """Classes that have no rows. They are in no pair, so they win no vote."""

    @property
    @abstractmethod
    def sides(self) -> list[Sides]:
        """Of each part."""

    @property
    def parts(self) -> int:
        return len(self.sides)

    @cached_property
    def signs(self) -> Array:
        """(classes, parts): +1 where a class is a part's positive one, -1 where its negative one, and otherwise 0."""
        signs = np.zeros((self.classes, self.parts))
        for part, (negative, positive) in enumerate(self.sides):
            signs[positive, part] = 1
            if negative is not None:
                signs[negative, part] = -1
        return signs

    def classes_of(self, part: int) -> tuple[int, ...]:
        return tuple(label for label in self.sides[part] if label is not None)

    def parts_about(self, *labels: int) -> list[int]:
        """The parts that name every one of these classes."""
        return np.flatnonzero(self.signs[list(labels)].all(axis=0)).tolist()

    def part_targets(self, part: int, targets: Array) -> Array:
        return np.asarray(2.0 * (targets == self.sides[part].positive) - 1)

    def answers(self, scores: Array) -> Array:
        return np.asarray(scores.argmax(axis=1))

    def most_rows(self, class_sizes: Array) -> int:
        """The rows of the largest part."""
        return int(class_sizes.sum())

    def parts_in_order(self, order: list[int]) -> list[int]:
        """The parts, as someone who knows the classes in another order would look for them."""
        return list(range(self.parts))

    def by_class(self, part_weights: Array) -> Array:
        """From linear weights of shape (parts, features), what speaks for each class that has a score."""
        return part_weights

    def confidence(self, part_chances: Array, answers: Array) -> Array | None:
        """From each part's chance of its positive side, that of each row's answer. None if no one part tells."""
        return None


class Binary(ClassReduction):
    """Two classes need one model, under either scheme. Its scores are of shape (rows,), and above 0 means class 1."""

    @property
    def sides(self) -> list[Sides]:
        return [Sides(0, 1)]

    def answers(self, scores: Array) -> Array:
        return (scores > 0).view(np.int8)

    def confidence(self, part_chances: Array, answers: Array) -> Array:
        return np.asarray(np.where(answers == 1, part_chances[0], 1 - part_chances[0]))


class ManyClasses(ClassReduction):
    """Three or more, so no one score tells how clear an answer is."""

    def parts_behind(self, score: int) -> list[int]:
        return self.parts_about(score)

    @abstractmethod
    def lead(self, part_scores: Array, labels: Array) -> Array:
        """How far a given class is ahead of its nearest rival in each row: above 0 just where it is the answer."""

    @abstractmethod
    def lead_over(self, models: ModelSet, X: Array, label: int, rival: int) -> Array:
        """How far one class is ahead of one other in each row."""


class OneAgainstRest(ManyClasses):
    """A model for each class."""

    @cached_property
    def sides(self) -> list[Sides]:
        return [Sides(None, label) for label in range(self.classes)]

    def combine(self, part_scores: Array) -> Array:
        return part_scores.T

    def parts_in_order(self, order: list[int]) -> list[int]:
        return order

    def lead(self, part_scores: Array, labels: Array) -> Array:
        own = (labels, np.arange(len(labels)))
        rivals = part_scores.copy()
        rivals[own] = -np.inf
        return np.asarray(part_scores[own] - rivals.max(axis=0))

    def lead_over(self, models: ModelSet, X: Array, label: int, rival: int) -> Array:
        return np.asarray(models[label].decide(X) - models[rival].decide(X))

    def confidence(self, part_chances: Array, answers: Array) -> Array:
        return np.asarray(part_chances[answers, np.arange(len(answers))])


class OneAgainstOne(ManyClasses):
    """A model for each pair. A class scores its votes, and less than a vote more for the size of its scores."""

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The negative and positive class of each part."""
        return list(combinations((label for label in range(self.classes) if label not in self.unlearned), 2))

    @cached_property
    def sides(self) -> list[Sides]:
        return [Sides(*pair) for pair in self.pairs]

    def rows(self, targets: Array) -> list[Array]:
        members = [np.flatnonzero(targets == label) for label in range(self.classes)]
        return [np.sort(np.concatenate([members[negative], members[positive]])) for negative, positive in self.pairs]

    def most_rows(self, class_sizes: Array) -> int:
        return int(np.sort(class_sizes)[-2:].sum())

    def combine(self, part_scores: Array) -> Array:
        votes = np.zeros((self.classes, part_scores.shape[1]))
        sums = np.zeros_like(votes)
        for scores, (negative, positive) in zip(part_scores, self.pairs, strict=True):
            won = scores > 0
            votes[positive] += won
            votes[negative] += ~won
            sums[positive] += scores
            sums[negative] -= scores
        return np.asarray(votes + _under_a_vote(sums)).T

    def slopes(self, score: int, part_scores: Array, at_reference: Array) -> Array:
        """A vote that changes is credited to the change in its own pair's score."""
        signs = self.signs[score, self.parts_behind(score), None]
        changes = part_scores - at_reference
        flipped = (part_scores > 0) != (at_reference > 0)
        of_votes = flipped / np.where(flipped, np.abs(changes), 1)
        now = (signs * part_scores).sum(axis=0)
        before = (signs * at_reference).sum(axis=0)
        of_sums = (_under_a_vote(now) - _under_a_vote(before)) / np.where(now == before, 1, now - before)
        return np.asarray(signs * (of_votes + of_sums))

    def lead(self, part_scores: Array, labels: Array) -> Array:
        weakest = np.where(np.isin(labels, self.unlearned), UNLEARNED_LEAD, np.inf)
        for scores, (negative, positive) in zip(part_scores, self.pairs, strict=True):
            np.minimum(weakest, scores, out=weakest, where=labels == positive)
            np.minimum(weakest, -scores, out=weakest, where=labels == negative)
        # A class can lose to one rival and still win the vote.
        wins = self.answers(self.combine(part_scores)) == labels
        return np.where(wins, np.maximum(weakest, LEAST_LEAD), weakest)

    def lead_over(self, models: ModelSet, X: Array, label: int, rival: int) -> Array:
        if label in self.unlearned or rival in self.unlearned:
            return np.full(len(X), UNLEARNED_LEAD if label in self.unlearned else -UNLEARNED_LEAD)
        if label > rival:
            return models[self.pairs.index((rival, label))].decide(X)
        return -models[self.pairs.index((label, rival))].decide(X)

    def by_class(self, part_weights: Array) -> Array:
        return np.asarray(self.signs @ part_weights / (self.classes - 1))


def _under_a_vote(sums: Array) -> Array:
    return np.asarray(sums / (3 * (np.abs(sums) + 1)))


def for_classes(classes: int, scheme: Scheme, unlearned: tuple[int, ...] = ()) -> ClassReduction:
    """The reduction for so many classes."""
    if classes == 2:
        return Binary(classes, scheme)
    if scheme == "one-against-one":
        return OneAgainstOne(classes, scheme, unlearned)
    return OneAgainstRest(classes, scheme)
