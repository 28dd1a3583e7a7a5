"""The losses of `pruning_path` under `scoring`, weights and groups, against refitting."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.class_weight import compute_sample_weight

import treewidgets as tw
from support.synthetic import TREES
from treewidgets.stats.scoring import SCORINGS
from treewidgets.stats.standard_errors import compute_standard_error

N_ROWS = 90


def make_table(classes, seed=0):
    """Return `X, y, weights, groups`. Some weights are 0, and the groups differ in size."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N_ROWS, 2))
    y = X[:, 0] + rng.normal(size=N_ROWS)
    if classes:
        y = np.digitize(y, np.quantile(y, np.linspace(0, 1, classes + 1)[1:-1] ** 0.7))
    weights = rng.uniform(0.2, 3, N_ROWS) * (np.arange(N_ROWS) % 15 > 0)
    return X, y, weights, rng.integers(12, size=N_ROWS)


def get_cv_alphas(table):
    alphas = table["alpha"].to_numpy()
    return np.append(10 * alphas[0], np.sqrt(alphas[1:] * alphas[:-1]))


def predict_outputs(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)[:, None]


def compute_sklearn_loss(scoring, y, outputs, weights):
    """Return the loss by the metric of scikit-learn's scorer."""
    predictions = outputs[:, 1] if outputs.shape[1] == 2 else outputs.squeeze()
    if scoring.endswith("accuracy"):
        predictions = outputs.argmax(axis=1)
    value = get_scorer(scoring)._score_func(y, predictions, sample_weight=weights)
    return value if scoring.startswith("neg_") else 1 - value


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_every_loss_matches_refitting(classes, grouped):
    X, y, weights, groups = make_table(classes)
    groups = groups if grouped else None
    folds = list((GroupKFold(3) if grouped else KFold(3)).split(X, y, groups))
    model = TREES["tree"](classes, max_leaf_nodes=9)
    options = {"model": model, "cv": folds, "groups": groups, "sample_weight": weights}
    path = tw.pruning_path(X, y, **options)
    training_outputs = [predict_outputs(path.tree(size), X) for size in path.table["n_leaves"]]
    held_out_outputs = np.zeros_like(training_outputs)
    for outputs, alpha in zip(held_out_outputs, get_cv_alphas(path.table), strict=True):
        for train, test in folds:
            tree = clone(model).set_params(ccp_alpha=alpha).fit(X[train], y[train], weights[train])
            outputs[test] = predict_outputs(tree, X[test])

    for key, scoring in SCORINGS.items():
        if scoring.is_for_classes != bool(classes) or (key == "roc_auc" and classes != 2):
            continue
        table = tw.pruning_path(X, y, scoring=key, **options).table
        for row, fitted, held_out in zip(
            table.itertuples(), training_outputs, held_out_outputs, strict=True
        ):
            if key == "roc_auc":
                losses = pd.Series(
                    compute_sklearn_loss(key, y[test], held_out[test], weights[test])
                    for _, test in folds
                )
                expected = [losses.mean(), losses.sem()]
            else:
                influence = scoring.compute_influence(y, held_out, weights)
                expected = [
                    compute_sklearn_loss(key, y, held_out, weights),
                    compute_standard_error(influence, groups),
                ]
            expected.insert(0, compute_sklearn_loss(key, y, fitted, weights))
            actual = [row.train_loss, row.cv_loss, row.cv_loss_se]
            assert actual == pytest.approx(expected, abs=1e-7), key
        np.testing.assert_allclose(
            table[["rel_error", "cv_error", "cv_se"]] * table["train_loss"][0],
            table[["train_loss", "cv_loss", "cv_loss_se"]],
        )


@pytest.mark.parametrize("seed", range(3))
def test_training_auc_of_large_tree_with_tied_leaves_matches_sklearn(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(12, size=(400, 2)), rng.integers(2, size=400)
    path = tw.pruning_path(X, y, scoring="roc_auc", cv=2)
    for row in path.table[::4].itertuples():
        assert 1 - row.train_loss == pytest.approx(
            get_scorer("roc_auc")(path.tree(row.n_leaves), X, y)
        )


def test_clustered_standard_error_matches_statsmodels():
    X, y, _, groups = make_table(0)
    weights, folds = 1 + X[:, 1] ** 2, list(GroupKFold(3).split(X, y, groups))
    row = tw.pruning_path(X, y, cv=folds, groups=groups, sample_weight=weights).table.iloc[-1]
    losses = np.zeros(N_ROWS)
    for train, test in folds:
        tree = DecisionTreeRegressor(random_state=0).fit(X[train], y[train], weights[train])
        losses[test] = (tree.predict(X[test]) - y[test]) ** 2
    mean = sm.WLS(losses, np.ones(N_ROWS), weights).fit(
        cov_type="cluster", cov_kwds={"groups": groups}
    )
    assert [row["cv_loss"], row["cv_loss_se"]] == pytest.approx([mean.params[0], mean.bse[0]])


@pytest.mark.parametrize("prune_by", ["impurity", "error"])
@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 4}])
@pytest.mark.parametrize("fit_first", [False, True])
def test_class_weights_equal_same_sample_weights(class_weight, prune_by, fit_first):
    X, y, weights, _ = make_table(2)
    model = DecisionTreeClassifier(min_samples_leaf=4, random_state=0)
    weighted_model = clone(model).set_params(class_weight=class_weight)
    if fit_first:
        weighted_model.fit(X, y, weights)
    combined = weights * compute_sample_weight(class_weight, y)
    actual, expected = (
        tw.pruning_path(X, y, model=each, cv=3, prune_by=prune_by, sample_weight=row_weights).table
        for each, row_weights in [(weighted_model, weights), (model, combined)]
    )
    pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize("declaration", [["region"], "from_dtype", None])
@pytest.mark.parametrize("levels", [range(6), range(1, 7), list("uvwxyz")])
def test_native_categorical_splits_match_refitting(levels, declaration):
    rng = np.random.default_rng(0)
    codes = rng.integers(6, size=150)
    X = pd.DataFrame({"x": rng.random(150), "region": pd.Categorical.from_codes(codes, levels)})
    y, folds = 10 * (codes % 2) + rng.normal(size=150), list(KFold(2).split(X))
    model = DecisionTreeRegressor(max_depth=2, categorical_features=declaration, random_state=0)
    path = tw.pruning_path(X, y, model=model, cv=folds)
    model.set_params(categorical_features=["region"])
    for row, alpha in zip(path.table.itertuples(), get_cv_alphas(path.table), strict=True):
        refitted = clone(model).set_params(ccp_alpha=path.ccp_alpha(row.n_leaves)).fit(X, y)
        np.testing.assert_allclose(path.tree(row.n_leaves).predict(X), refitted.predict(X))
        refitted.set_params(ccp_alpha=alpha)
        scores = [
            get_scorer("neg_mean_squared_error")(
                refitted.fit(X.iloc[train], y[train]), X.iloc[test], y[test]
            )
            for train, test in folds
        ]
        assert row.cv_loss == pytest.approx(-np.mean(scores))
    assert path.table["cv_error"][1] < 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scoring": "neg_mean_squared_error"}, "not available for y with 2 classes"),
        ({"scoring": "roc_auc", "cv": LeaveOneOut()}, "two folds of `cv` that each hold out both"),
        ({"groups": [0] * 6 + [1] * 4, "cv": [(range(6), range(6, 10))]}, "only one of `groups`"),
    ],
)
def test_loss_that_cannot_be_estimated_raises(options, message):
    with pytest.raises(ValueError, match=message):
        tw.pruning_path(np.arange(10), np.arange(10) % 2, **options)
