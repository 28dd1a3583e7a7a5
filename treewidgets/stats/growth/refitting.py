"""A grown tree refitted with the same parameters on other rows of its training data."""

from dataclasses import replace

import numpy as np

from treewidgets.models.fitting import fit_model
from treewidgets.models.pipelines import clone_with_params
from treewidgets.stats.growth.replay import TreeGrowth, replay_growth
from treewidgets.stats.resampling import DEFAULT_VALIDATION_FRACTION, ValidationSplit, hold_out_rows


def refit_on_bootstrap_sample(growth: TreeGrowth, seed: int) -> TreeGrowth:
    """Refit on groups, or else rows, drawn with replacement. A row's weight counts its draws."""
    data = growth.subtrees.fit.data
    units = np.arange(len(data)) if data.groups is None else data.groups
    weighted_units = np.unique(units[data.weights > 0])
    drawn_units = np.random.default_rng(seed).choice(weighted_units, len(weighted_units))
    row_counts = np.bincount(drawn_units, minlength=units.max() + 1)[units] * (data.weights > 0)
    sample = replace(data, sample_weight=row_counts * data.weights)
    return replay_growth(fit_model(clone_with_params(growth.model), sample), row_counts=row_counts)


def refit_with_held_out_rows(growth: TreeGrowth) -> TreeGrowth:
    """Hold out `DEFAULT_VALIDATION_FRACTION` of the rows or groups, and refit on the rest."""
    data = growth.subtrees.fit.data
    training_rows, validation_rows = hold_out_rows(data, DEFAULT_VALIDATION_FRACTION)
    if not (data.weights[training_rows].any() and data.weights[validation_rows].any()):
        raise ValueError("Too few rows have any weight.")
    split = ValidationSplit(
        data.take(training_rows), data.take(validation_rows), training_rows, validation_rows
    )
    return replay_growth(fit_model(clone_with_params(growth.model), split.training), split)
