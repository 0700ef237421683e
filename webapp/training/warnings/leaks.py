"""Notices a column that gives the answer away, from a sample of the training rows.

Sorted by such a column, rows of one class lie together. A column's skill is the share of the changes of class between
neighbours that sorting removes: 0 for noise and 1 for a copy of the target, be it a number or a category.
"""

import math
from collections.abc import Mapping

import numpy as np

from solvers import matrix
from solvers.matrix import Array
from webapp.errors import listed
from webapp.features.base import Feature
from webapp.tables.columns.column import Column
from webapp.tasks.summary import Fix, ResultWarning
from webapp.training.data import Data
from webapp.training.splits import Split

SAMPLED_ROWS = 1000
CANDIDATES_FOR_EACH = 4
UNEVENNESS = 3  # the largest class of the sample, beside the next
FIRST_LOOK_ROWS = 100
ODDS_AGAINST_LUCK = 10_000
FEWEST_FOR_A_MEASUREMENT = 100  # in fewer rows, an honest measurement often parts two classes cleanly
FEW_VALUES = 4  # for each class
WORTH_A_SECOND_LOOK = 0.3
PERFECT = 0.98
SUSPECT = 0.8  # if every other column is ordinary, and the rows are enough to be sure of that
FEWEST_TO_SUSPECT = 200
ORDINARY = 0.4
BY_BLANKS = 0.75


def find(data: Data, split: Split, columns: Mapping[str, Column]) -> ResultWarning | None:
    """A model of one feature has nothing else to learn from, so it gets no such warning."""
    spans = data.encoder.spans
    strata = data.task.strata(data.train.targets)
    if len(spans) < 2 or strata.min() == strata.max():
        return None
    sample = _sample(data, strata, split)
    labels = strata[sample]
    if _could_be_luck(labels, len(spans)):
        return None
    glance = matrix.take(data.train.X, sample[:FIRST_LOOK_ROWS])
    first_skills = _skills([feature.ordinals(glance[:, span]) for feature, span in spans], labels[:FIRST_LOOK_ROWS])
    skills = {}
    by_blanks = []
    for (feature, span), first_skill in zip(spans, first_skills, strict=True):
        if first_skill >= WORTH_A_SECOND_LOOK:
            encoded = data.train.X[sample, span]
            if columns[feature.name].missing and _skills([feature.blanks(encoded)], labels)[0] >= BY_BLANKS:
                by_blanks.append(feature.name)
            else:
                skills[feature.name] = _skill(feature, encoded, labels)
    stand_out = len(sample) >= FEWEST_TO_SUSPECT and all(not ORDINARY <= skill < SUSPECT for skill in skills.values())
    by_values = [name for name, skill in skills.items() if skill >= (SUSPECT if stand_out else PERFECT)]
    return _warning(by_blanks, by_values, data.encoder.names) if by_blanks or by_values else None


def _sample(data: Data, strata: Array, split: Split) -> Array:
    """In random order, with the classes as even as can be."""
    random = np.random.default_rng(0)
    sizes = np.bincount(strata)
    each = SAMPLED_ROWS // np.count_nonzero(sizes)
    chosen = []
    for stratum in np.flatnonzero(sizes):
        members = np.flatnonzero(strata == stratum)
        members = members[:: len(members) // (CANDIDATES_FOR_EACH * each) + 1]
        chosen.append(members)
    chosen = _one_of_each_group(chosen, data, split)
    most = min(each, UNEVENNESS * sorted(map(len, chosen))[-2])
    return random.permutation(np.concatenate([random.permutation(members)[:most] for members in chosen]))


def _one_of_each_group(by_class: list[Array], data: Data, split: Split) -> list[Array]:
    """Where a group has one class, any column that tells groups apart would seem to tell the class."""
    firsts = []
    seen = []
    for members in by_class:
        groups = split.groups_of(data.train.take(members))
        if groups is None:
            return by_class
        distinct, first = np.unique(groups, return_index=True)
        firsts.append(members[first])
        seen.append(distinct)
    classes_of_group = np.unique(np.concatenate(seen), return_counts=True)[1]
    return by_class if np.mean(classes_of_group > 1) > 0.5 else firsts


def _could_be_luck(labels: Array, features: int) -> bool:
    """Whether so few rows might well be put in order by one of so many columns of noise."""
    orders = math.lgamma(len(labels) + 1) - sum(math.lgamma(size + 1) for size in np.bincount(labels))
    return orders < math.log(ODDS_AGAINST_LUCK * features)


def _skill(feature: Feature, encoded: Array, labels: Array) -> float:
    ordinals = feature.ordinals(encoded)
    skill = float(_skills([ordinals], labels)[0])
    if len(labels) < FEWEST_FOR_A_MEASUREMENT and len(np.unique(ordinals)) > FEW_VALUES * len(np.unique(labels)):
        return min(skill, ORDINARY)
    return skill


def _skills(columns: list[Array], labels: Array) -> Array:
    """Equal values keep their random order, so a column cannot score by having many ties."""
    ordered = labels[np.argsort(np.array(columns, float), axis=1, kind="stable")]
    changes = np.count_nonzero(ordered[:, 1:] != ordered[:, :-1], axis=1)
    sizes = np.bincount(labels)
    fewest = np.count_nonzero(sizes) - 1
    by_chance = len(labels) - sizes @ sizes / len(labels)
    return np.asarray(1 - (changes - fewest) / max(by_chance - fewest, 1))


def _warning(by_blanks: list[str], by_values: list[str], features: list[str]) -> ResultWarning:
    sentences = []
    if by_blanks:
        sentences.append(f"Whether {listed(by_blanks)} is blank tells the class of nearly every training row.")
    if by_values:
        alone = "alone tells" if len(by_values) == 1 else "each alone tell"
        sentences.append(f"{listed(by_values)} {alone} the class of nearly every training row.")
    sentences.append("If that is known only once the answer is, new rows will lack it and the score will not hold.")
    leaking = by_blanks + by_values
    rest = [name for name in features if name not in leaking]
    label = f"Train without {listed(leaking) if len(leaking) == 1 else 'them'}"
    return ResultWarning(
        code="leaking_column",
        title="A column gives the answer away",
        message=" ".join(sentences),
        fix=Fix.train(label, features=rest) if rest else None,
    )
