"""Shortcuts from raw data to a `Fit` and its trees."""

from treewidgets.models.fitting import fit_model
from treewidgets.models.inputs import check_inputs


def fit_on_table(X, y, model):
    """Validate the arguments as a public function does, and return the `Fit`."""
    data, estimator = check_inputs(X, y, model, "any")
    return fit_model(estimator, data)


def get_first_trees(fit):
    """Return up to three trees of the model's first additive term."""
    _, trees = fit.model.adapter.get_additive_terms(0)[0]
    return trees[:3]
