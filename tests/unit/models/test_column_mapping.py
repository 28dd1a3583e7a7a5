"""Translation of fitted trees to the displayed columns."""

import lightgbm
import numpy as np
import pytest
import xgboost

from support.fits import fit_on_table, get_first_trees
from support.synthetic import (
    BOOSTERS,
    MODELS,
    make_table_for_family,
    to_numpy_dtypes,
    wrap_in_pipeline,
)
from treewidgets.models.column_mapping import build_column_mapping


def predict_tree_with_library(fit, index):
    """Return the contribution of tree `index` to each row, using only the library's public API."""
    estimator, inputs = fit.model.final_estimator, fit.inputs
    if isinstance(estimator, xgboost.XGBModel):
        stages = [
            estimator.predict(inputs, iteration_range=(0, n)) for n in (index + 1, index or 1)
        ]
        return stages[0] - (stages[1] if index else estimator.intercept_)
    if isinstance(estimator, lightgbm.LGBMModel):
        # The first tree's leaves include the mean of the target.
        initial = 0 if index else fit.data.target.values.mean()
        return estimator.predict(inputs, start_iteration=index, num_iteration=1) - initial
    if hasattr(estimator, "staged_predict"):
        initial = np.full(len(fit.data), fit.data.target.values.mean())
        return np.diff([initial, *estimator.staged_predict(inputs)], axis=0)[index]
    return estimator.predict(inputs)


@pytest.mark.parametrize("family", ["tree", "extra tree", *BOOSTERS])
@pytest.mark.parametrize("kind", ["text", "category", "pipeline"])
def test_translated_tree_matches_library_predictions(family, kind):
    X, y = make_table_for_family(family, len(kind), levels="text" if kind == "pipeline" else kind)
    model = wrap_in_pipeline(MODELS[family]()) if kind == "pipeline" else MODELS[family]()
    fit = fit_on_table(to_numpy_dtypes(X), y, model)
    mapping = build_column_mapping(fit)
    names = [column.name for column in mapping.columns]
    expected_names = (
        fit.model.estimator[:-1].get_feature_names_out() if kind == "pipeline" else X.columns
    )
    assert names == list(expected_names)
    for index, tree in enumerate(get_first_trees(fit)):
        leaves = mapping.translate_tree(tree).apply(mapping.to_matrix())
        np.testing.assert_allclose(
            tree.value[leaves, 0], predict_tree_with_library(fit, index), atol=1e-5
        )
        if hasattr(fit.model.final_estimator, "tree_"):
            np.testing.assert_array_equal(leaves, fit.model.final_estimator.apply(fit.inputs))
