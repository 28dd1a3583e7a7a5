"""scikit-learn's native categorical splits, from the declaration to the displayed levels."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import treewidgets as tw
from support.fits import fit_on_table
from treewidgets.models.column_mapping import build_column_mapping
from treewidgets.models.encoding import select_model_columns
from treewidgets.validation.features import check_features

# A forest with categorical features warns about its own encoded array during `fit`.
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

rng = np.random.default_rng(0)
CODES = rng.integers(0, 6, 240)
NOISE = rng.normal(size=len(CODES))
y = 10 * (CODES % 2) + 0.3 * rng.normal(size=len(CODES))
NAMES = np.array(["west", "east", "north", "south", "centre", "abroad"])
IS_MISSING = rng.random(len(CODES)) < 0.1


def make_table(region):
    return pd.DataFrame({"noise": NOISE, "region": region})


# A table, and the `categorical_features` that selects its second column.
DECLARATIONS = {
    "codes by name": (make_table(CODES), ["region"]),
    "codes from 1 by index": (make_table(CODES + 1), [1]),
    "array with NaN by mask": (
        make_table(np.where(IS_MISSING, np.nan, 7 - 3 * CODES)).to_numpy(),
        [False, True],
    ),
    "text with NaN": (make_table(pd.Series(NAMES[CODES]).mask(IS_MISSING)), ["region"]),
    "from dtype": (make_table(pd.Categorical(NAMES[CODES], [*NAMES, "unused"])), "from_dtype"),
}
parametrize_declarations = pytest.mark.parametrize(
    ("X", "declaration"), DECLARATIONS.values(), ids=DECLARATIONS
)


@parametrize_declarations
@pytest.mark.parametrize("tree_class", [tree.DecisionTreeRegressor, tree.ExtraTreeRegressor])
@pytest.mark.parametrize("is_prefit", [False, True], ids=["unfitted", "fitted"])
def test_displayed_tree_has_the_leaves_of_apply(X, declaration, tree_class, is_prefit):
    model = tree_class(categorical_features=declaration, max_depth=4, random_state=0)
    reference = clone(model).fit(X, y)
    fit = fit_on_table(X, y, reference if is_prefit else model)
    fit.check_training_rows()
    mapping = build_column_mapping(fit)
    displayed_tree = mapping.translate_tree(fit.get_single_tree())
    np.testing.assert_array_equal(displayed_tree.apply(mapping.to_matrix()), reference.apply(X))
    assert mapping.categorical_columns == {1}
    assert set(mapping.columns[1].levels) == set(pd.DataFrame(X).iloc[:, 1].dropna())
    assert displayed_tree.level_left


@parametrize_declarations
def test_cross_validated_error_matches_cross_val_predict(X, declaration):
    model = tree.DecisionTreeRegressor(categorical_features=declaration, max_depth=1)
    folds = KFold(3, shuffle=True, random_state=0)
    result = tw.pruning_path(X, y, model=clone(model).fit(X, y), cv=folds)
    expected = np.mean((cross_val_predict(model, X, y, cv=folds) - y) ** 2) / y.var()
    assert result.table["cv_error"].iloc[1] == pytest.approx(expected)
    np.testing.assert_allclose(result.tree(2).predict(X), model.fit(X, y).predict(X))
    np.testing.assert_allclose(result.tree(1).predict(X), y.mean())


@pytest.mark.parametrize(
    "name", ["codes from 1 by index", "array with NaN by mask", "text with NaN"]
)
@pytest.mark.parametrize("family", ["forest", "extra trees", "bagging"])
def test_oob_predictions_match_the_library(name, family):
    X, _ = DECLARATIONS[name]
    params = {"n_estimators": 30, "oob_score": True, "bootstrap": True, "random_state": 0}
    if family == "bagging":
        base_tree = tree.DecisionTreeRegressor(categorical_features=[1], max_depth=3)
        model = ensemble.BaggingRegressor(base_tree, **params)
    else:
        is_extra = family == "extra trees"
        forest_class = ensemble.ExtraTreesRegressor if is_extra else ensemble.RandomForestRegressor
        model = forest_class(categorical_features=[1], max_depth=3, **params)
    result = tw.oob_curve(X, y, model=model.fit(X, y))
    assert result.table["error"].iloc[-1] == pytest.approx(
        np.mean((model.oob_prediction_ - y) ** 2)
    )


def test_ice_curves_are_evaluated_at_the_levels_of_integer_codes():
    X = make_table(10 * CODES + 1)
    model = ensemble.RandomForestRegressor(5, categorical_features=["region"], random_state=0)
    curves = tw.ice_curves(X, model=model.fit(X, y))["region"]
    assert list(curves.grid) == [1, 11, 21, 31, 41, 51]
    np.testing.assert_allclose(curves.average, [0, 10, 0, 10, 0, 10], atol=0.3)


def test_unseen_level_follows_the_model():
    X, declaration = DECLARATIONS["text with NaN"]
    is_seen = (X["region"] != "north").to_numpy()
    model = tree.DecisionTreeRegressor(categorical_features=declaration, max_depth=3)
    fit = fit_on_table(X, y, model.fit(X[is_seen], y[is_seen]))
    mapping = build_column_mapping(fit)
    leaves = mapping.translate_tree(fit.get_single_tree()).apply(mapping.to_matrix())
    np.testing.assert_array_equal(leaves, model.apply(X))


def test_declared_pipeline_output_is_displayed_as_levels():
    X = make_table(NAMES[CODES])
    model = make_pipeline(
        make_column_transformer((OrdinalEncoder(), ["region"]), remainder="passthrough"),
        tree.DecisionTreeRegressor(categorical_features=[0], max_depth=3),
    ).fit(X, y)
    fit = fit_on_table(X, y, model)
    mapping = build_column_mapping(fit)
    leaves = mapping.translate_tree(fit.get_single_tree()).apply(mapping.to_matrix())
    np.testing.assert_array_equal(leaves, model[-1].apply(model[0].transform(X)))
    assert mapping.columns[0].level_names == list("012345")


def test_bagging_with_column_subsets_and_categorical_indices_is_refused():
    base_tree = tree.DecisionTreeRegressor(categorical_features=[0])
    model = ensemble.BaggingRegressor(base_tree, max_features=1)
    with pytest.raises(ValueError, match="`categorical_features` and `max_features`"):
        tw.oob_curve(make_table(CODES), y, model=model)


@pytest.mark.parametrize("declaration", [["region"], [1], [False, True]])
def test_column_selection_narrows_the_per_column_parameters(declaration):
    model = tree.DecisionTreeRegressor(categorical_features=declaration, monotonic_cst=[1, 0])
    features = check_features(make_table(CODES))
    swapped = select_model_columns(model, features, [1, 0])
    assert (swapped.categorical_features, list(swapped.monotonic_cst)) == ([0], [0, 1])
    assert select_model_columns(model, features, [0]).categorical_features is None


def test_fitting_categorical_forest_on_frame_does_not_warn():
    # pytest restores the filters. A mark would be overridden by this module's own.
    warnings.simplefilter("error")
    X = pd.DataFrame({"region": np.arange(60) % 6, "age": np.arange(60.0)})
    forest = RandomForestRegressor(5, categorical_features=["region"])
    assert tw.oob_curve(X, X["age"], model=forest).model.feature_names_in_.tolist() == list(X)
    search = GridSearchCV(forest, {"max_depth": [1, 2]}, cv=2)
    tw.ICEExplorer(X, X["age"], model=search).shap_values()
