"""The captions under the widget and under its figures."""

import numpy as np

from treewidgets.stats.boosting.path import BoostingResult
from treewidgets.validation.labels import capitalize_first
from treewidgets.validation.types import Estimator
from treewidgets.viewmodels.boosting.row_sample import RowSample
from treewidgets.viewmodels.code_generation import describe_model_origin


def describe_model(model_argument: Estimator, result: BoostingResult) -> str:
    """Describe the model's origin and its rows. `model_argument` is the user's `model=`."""
    split = result.split
    qualifier = "" if split.training.sample_weight is None else "weighted "
    if result.fit.class_weights is not None:
        qualifier = "weighted and class-weighted " if qualifier else "class-weighted "
    rows_text = f"{len(split.training):,} {qualifier}training rows"
    if not result.fit.is_fitted_on_data:
        rows_text = f"X is taken as its {rows_text}"
    prefix = f"{describe_model_origin(model_argument, result.fit)} {rows_text}"
    if split.validation is None:
        return f"{prefix}; for a validation curve, pass validation=(X_new, y_new)."
    groups = split.validation.groups
    groups_text = "" if groups is None else f", from {len(np.unique(groups)):,} other groups"
    return f"{prefix} and {len(split.validation):,} for validation{groups_text}."


def format_error_label(result: BoostingResult) -> str:
    """Return the label of the error axis, such as "Weighted log loss"."""
    is_weighted = result.fit.weighted_data.sample_weight is not None
    return capitalize_first(f"weighted {result.loss}" if is_weighted else result.loss)


def format_learning_rate(rate: float | None) -> str:
    return "unknown" if rate is None else f"{rate:.4g}"


def describe_shrinkage(sample: RowSample) -> str:
    """Return whether a drawn tree includes the learning rate, as it must if that is unknown."""
    return "shrunk" if sample.booster.learning_rate is None else "unshrunk"


def format_figure_caption(sample: RowSample) -> str:
    """Return the caption of a figure that draws the rows of `sample` against one feature."""
    result, booster = sample.result, sample.booster
    text = f"{result.fit.model.name}, learning rate {format_learning_rate(booster.learning_rate)}."
    if len(sample.data.features.names) > 1:
        text += " Each dash is one row's prediction from all the features."
    if scale := booster.loss.scale:
        text += f" Trees add on the {scale} scale, and are drawn by how far they move each fit."
    if sample.n_training < len(result.split.training):
        text += (
            f" A sample of {sample.n_training:,} of the {len(result.split.training):,} "
            "training rows is drawn."
        )
    return text
