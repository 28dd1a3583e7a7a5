"""Each parameter of scikit-learn's trees, forests and wrappers is handled or refused."""

import numpy as np
import pytest
from sklearn import ensemble, model_selection, tree
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.frozen import FrozenEstimator
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer
from sklearn.tree._criterion import MSE

import treewidgets as tw
from support.fits import fit_on_table
from support.parameters import ParameterTable, assert_parameters_are_classified, draw_parameters
from support.synthetic import make_mixed_table
from treewidgets.models.column_mapping import build_column_mapping
from treewidgets.models.fitting import fit_model
from treewidgets.models.inputs import check_inputs

pytestmark = pytest.mark.filterwarnings(
    "ignore:X does not have valid feature names",
    "ignore:Some inputs do not have OOB",
    "ignore:class_weight presets",
    "ignore:When fitting Bagging",
)

COLUMNS = ["smooth", "count", "tenths", "flag"]
GROWTH_VALUES = {
    "max_depth": [1, 4],
    "min_samples_split": [5, 0.2],
    "min_samples_leaf": [3, 0.05],
    "min_weight_fraction_leaf": [0.05],
    "max_features": [1, 0.5, "sqrt", "log2", None],
    "max_leaf_nodes": [2, 9],
    "min_impurity_decrease": [0.002],
    "ccp_alpha": [0.003],
    "monotonic_cst": [[1, 0, -1, 0]],
    "categorical_features": [[1], [1, 2], [False, True, False, False], "from_dtype"],
    "random_state": [2, 3],
}
REGRESSION_VALUES = {"criterion": ["squared_error", "absolute_error", "poisson"]}
CLASSIFICATION_VALUES = {
    "criterion": ["gini", "entropy", "log_loss"],
    "class_weight": ["balanced", {0: 3}, {0: 0.5, 1: 2}],
}
ENSEMBLE_VALUES = {
    "n_estimators": [1, 4],
    "bootstrap": [True],
    "max_samples": [30, 0.7],
    "warm_start": [True],
}
REFUSED_CRITERION = {"criterion": [MSE(1, 80)]}


def make_tree_table(task_values):
    handled = GROWTH_VALUES | task_values | {"splitter": ["best", "random"]}
    return ParameterTable(handled, REFUSED_CRITERION)


def make_forest_table(task_values):
    handled = GROWTH_VALUES | task_values | ENSEMBLE_VALUES
    if "class_weight" in handled:
        handled["class_weight"] = [*handled["class_weight"], "balanced_subsample"]
    refused = REFUSED_CRITERION | {"bootstrap": [False]}
    return ParameterTable(handled, refused, {"oob_score", "n_jobs", "verbose"})


def make_bagging_table(*base_trees):
    handled = ENSEMBLE_VALUES | {
        "estimator": base_trees,
        "max_features": [2, 0.8],
        "bootstrap_features": [True],
        "random_state": [2, 3],
    }
    refused = {"estimator": [KNeighborsRegressor()], "bootstrap": [False]}
    return ParameterTable(handled, refused, {"oob_score", "n_jobs", "verbose"})


TREE_TABLES = {
    tree.DecisionTreeRegressor: make_tree_table(REGRESSION_VALUES),
    tree.ExtraTreeRegressor: make_tree_table(REGRESSION_VALUES),
    tree.DecisionTreeClassifier: make_tree_table(CLASSIFICATION_VALUES),
    tree.ExtraTreeClassifier: make_tree_table(CLASSIFICATION_VALUES),
}
FOREST_TABLES = {
    ensemble.RandomForestRegressor: make_forest_table(REGRESSION_VALUES),
    ensemble.ExtraTreesRegressor: make_forest_table(REGRESSION_VALUES),
    ensemble.RandomForestClassifier: make_forest_table(CLASSIFICATION_VALUES),
    ensemble.ExtraTreesClassifier: make_forest_table(CLASSIFICATION_VALUES),
    ensemble.BaggingRegressor: make_bagging_table(
        tree.ExtraTreeRegressor(), tree.DecisionTreeRegressor(criterion="absolute_error")
    ),
    ensemble.BaggingClassifier: make_bagging_table(
        tree.ExtraTreeClassifier(), tree.DecisionTreeClassifier(class_weight="balanced")
    ),
}
TABLES = TREE_TABLES | FOREST_TABLES

REGRESSOR = tree.DecisionTreeRegressor(max_depth=3, random_state=0)
CLASSIFIER = tree.DecisionTreeClassifier(max_depth=3, random_state=0)
GRID = {"min_samples_leaf": [2, 8]}
SEARCH_VALUES = {"estimator": [tree.ExtraTreeRegressor(random_state=0)], "cv": [3]}
SEARCH_VALUES |= {"scoring": ["neg_mean_absolute_error"], "refit": [lambda results: 1]}
HALVING_VALUES = {
    "factor": [2],
    "resource": ["n_samples"],
    "max_resources": [60],
    "min_resources": [20],
    "aggressive_elimination": [True],
    "random_state": [2],
}
OTHER_GRIDS = [[{"max_depth": [1]}, {"min_samples_split": [30, 40]}]]
SEARCH_LOGGING = {"n_jobs", "verbose", "error_score", "return_train_score"}


def make_search_table(handled, irrelevant=()):
    refused = {"refit": [False]}
    return ParameterTable(SEARCH_VALUES | handled, refused, {*SEARCH_LOGGING, *irrelevant})


WRAPPER_TABLES = [
    (
        model_selection.GridSearchCV(REGRESSOR, GRID, cv=2),
        make_search_table({"param_grid": OTHER_GRIDS}, ["pre_dispatch"]),
    ),
    (
        model_selection.RandomizedSearchCV(REGRESSOR, GRID, n_iter=2, cv=2, random_state=0),
        make_search_table(
            {"param_distributions": OTHER_GRIDS, "n_iter": [2], "random_state": [2]},
            ["pre_dispatch"],
        ),
    ),
    (
        model_selection.HalvingGridSearchCV(REGRESSOR, GRID, cv=2, random_state=0),
        make_search_table(HALVING_VALUES | {"param_grid": OTHER_GRIDS}),
    ),
    (
        model_selection.HalvingRandomSearchCV(
            REGRESSOR, GRID, n_candidates=2, cv=2, random_state=0
        ),
        make_search_table(
            HALVING_VALUES | {"param_distributions": OTHER_GRIDS, "n_candidates": [2]}
        ),
    ),
    (
        model_selection.TunedThresholdClassifierCV(CLASSIFIER, cv=2),
        # The threshold has no effect on probabilities, and other uses of it are refused.
        ParameterTable(
            {"estimator": [tree.ExtraTreeClassifier(random_state=0)], "refit": [True]},
            irrelevant={"scoring", "response_method", "thresholds", "cv", "n_jobs"}
            | {"random_state", "store_cv_results"},
        ),
    ),
    (
        model_selection.FixedThresholdClassifier(CLASSIFIER),
        ParameterTable(
            {"estimator": [tree.ExtraTreeClassifier(random_state=0)]},
            irrelevant={"threshold", "pos_label", "response_method"},
        ),
    ),
    (
        TransformedTargetRegressor(REGRESSOR, transformer=PowerTransformer()),
        ParameterTable(
            {
                "regressor": [tree.ExtraTreeRegressor(random_state=0)],
                "transformer": [PowerTransformer("box-cox")],
                # test_wrappers.py covers these two, which exclude `transformer`.
                "func": [None],
                "inverse_func": [None],
            },
            irrelevant={"check_inverse"},
        ),
    ),
    (
        make_pipeline(REGRESSOR),
        ParameterTable(
            {"steps": [[("skipped", "passthrough"), ("model", make_pipeline(REGRESSOR))]]},
            irrelevant={"transform_input", "memory", "verbose"},
        ),
    ),
]


def format_class_name(value):
    return (value if isinstance(value, type) else type(value)).__name__


def make_table(seed, classes):
    X, y = make_mixed_table(seed, 80, classes=classes)
    return X[COLUMNS], y


def predict_outputs(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)[:, None]


def draw_fitted_model(model_class, seed):
    """Return a model with random parameters, fitted on a random table, and its arguments."""
    rng = np.random.default_rng([seed, *map(ord, model_class.__name__)])
    base_params = {"random_state": 0}
    if model_class in FOREST_TABLES:
        base_params |= {"n_estimators": 3, "bootstrap": True}
    for _ in range(50):
        params = base_params | draw_parameters(TABLES[model_class], rng, probability=0.4)
        X, y = make_table(seed, int(rng.choice([2, 3])) if is_classifier(model_class()) else 0)
        weights = rng.uniform(0.5, 2, len(X)) if rng.random() < 0.5 else None
        try:
            return model_class(**params).fit(X, y, sample_weight=weights), X, y, weights
        except ValueError:
            # scikit-learn rejects some combinations, such as constraints with three classes.
            continue
    raise AssertionError(f"No valid parameters were drawn for {model_class.__name__}.")


@pytest.mark.parametrize(
    ("estimator", "table"),
    [
        *TABLES.items(),
        *WRAPPER_TABLES,
        (FrozenEstimator(clone(REGRESSOR).fit([[0]], [0])), ParameterTable({"estimator": []})),
    ],
    ids=format_class_name,
)
def test_every_parameter_is_classified(estimator, table):
    assert_parameters_are_classified(estimator, table)


def test_new_parameter_fails_the_classification():
    table = TABLES[tree.DecisionTreeRegressor]
    with pytest.raises(AssertionError, match=r"unclassified parameters \['class_weight'\]"):
        assert_parameters_are_classified(tree.DecisionTreeClassifier, table)


@pytest.mark.parametrize(
    "seeds", [range(5), pytest.param(range(5, 80), marks=pytest.mark.slow)], ids=["few", "many"]
)
@pytest.mark.parametrize("model_class", TABLES, ids=format_class_name)
def test_random_parameters_give_the_library_predictions(model_class, seeds):
    for seed in seeds:
        model, X, y, weights = draw_fitted_model(model_class, seed)
        expected = predict_outputs(model, X)
        for argument in (model, clone(model)):
            data, estimator = check_inputs(X, y, argument, "any", weights)
            fit = fit_model(estimator, data)
            adapter, mapping = fit.model.adapter, build_column_mapping(fit)
            assert adapter.was_fitted_on(fit.matrix, fit.data), model
            output = expected.shape[1] - 1
            [(_, trees)] = adapter.get_additive_terms(output)
            leaves = [mapping.translate_tree(t).apply(mapping.to_matrix()) for t in trees]
            actual = sum(t.value[nodes, 0] for t, nodes in zip(trees, leaves, strict=True))
            np.testing.assert_allclose(actual, expected[:, output], atol=1e-12, err_msg=repr(model))
            if hasattr(model, "apply"):
                np.testing.assert_array_equal(np.ravel(leaves, "F"), model.apply(X).ravel())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("wrapper", "table"), WRAPPER_TABLES, ids=[format_class_name(w) for w, _ in WRAPPER_TABLES]
)
def test_random_wrapper_parameters_give_the_library_predictions(wrapper, table, seed):
    params = draw_parameters(table, np.random.default_rng(seed))
    model = clone(clone(wrapper).set_params(**params))
    X, y = make_table(seed, 2 if is_classifier(model) else 0)
    fitted_model = clone(model).fit(X, y)
    for argument in (model, fitted_model):
        fit = fit_on_table(X, y, argument)
        actual = fit.model.predict(fit.data.features)
        np.testing.assert_allclose(actual, predict_outputs(fitted_model, X))


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (clone(base() if isinstance(base, type) else base).set_params(**{name: value}), name)
        for base, table in [*TABLES.items(), *WRAPPER_TABLES]
        for name, values in table.refused.items()
        for value in values
    ],
    ids=lambda value: value if isinstance(value, str) else format_class_name(value),
)
def test_refused_value_raises_an_error_that_names_the_parameter(model, name):
    compute = tw.oob_curve if type(model) in FOREST_TABLES else tw.pruning_path
    with pytest.raises(ValueError, match=name):
        compute(*make_table(0, 2 if is_classifier(model) else 0), model=model)
