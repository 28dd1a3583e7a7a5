"""`pruning_path` and its weakest links, against rpart, scikit-learn and refitting."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treewidgets as tw
from support.synthetic import TREES, make_mixed_table, to_numpy_dtypes, wrap_in_pipeline
from treewidgets.stats.pruning.weakest_links import find_weakest_links

RPART = json.loads((Path(__file__).parents[2] / "reference/rpart_reference.json").read_text())


def load_rpart_sample(name):
    data = tw.load_dataset(name)
    if name == "hitters":
        data = data.dropna(subset=["Salary"])
        return data, np.log(data["Salary"])
    if name == "titanic":
        data = data.dropna(subset=["age"])
        return data, data["survived"]
    return data, data["medv"]


@pytest.mark.parametrize("name", RPART["cases"])
def test_table_matches_rpart_cp_table(name):
    case = RPART["cases"][name]
    data, y = load_rpart_sample(case["dataset"])
    control, is_classification = case["control"], case["method"] == "class"
    model = (DecisionTreeClassifier if is_classification else DecisionTreeRegressor)(
        min_samples_split=control["minsplit"],
        min_samples_leaf=control["minbucket"],
        ccp_alpha=0 if is_classification else control["cp"] * y.var(ddof=0),
    )
    result = tw.pruning_path(
        data[case["predictors"]],
        y,
        model=model,
        cv=PredefinedSplit(RPART["folds"][case["dataset"]]),
        prune_by="error" if is_classification else "impurity",
    )
    actual, expected = result.table.set_index("n_leaves"), case["expected"]["sklearn_routing"]
    for row in case["cptable"]:
        if row["row"] in expected["rows_that_may_be_absent"]:
            continue
        # When pruning by error, rpart's control cp has no equivalent `ccp_alpha`.
        if is_classification and row["CP"] == control["cp"] > 0:
            assert actual.loc[row["nsplit"] + 1, "rel_error"] == pytest.approx(row["rel_error"])
            continue
        for rpart_column, column, exact_rows_key in [
            ("CP", "cp", "rows_CP_and_rel_error_exact"),
            ("rel_error", "rel_error", "rows_CP_and_rel_error_exact"),
            ("xerror", "cv_error", "rows_xerror_and_xstd_exact"),
            ("xstd", "cv_se", "rows_xerror_and_xstd_exact"),
        ]:
            is_exact = row["row"] in expected[exact_rows_key]
            tolerance = 1e-9 if is_exact else expected["tolerance_for_other_rows"][rpart_column]
            assert actual.loc[row["nsplit"] + 1, column] == pytest.approx(
                row[rpart_column], abs=tolerance
            )
    assert result.one_se["n_leaves"] - 1 in expected["one_se_nsplit_seen"]


def cross_validate_by_refitting(model, X, y, folds, alphas, weights):
    """Return `cv_error` and `cv_se` from a fit for each fold and alpha, as in `GridSearchCV`."""
    prefix = f"{model.steps[-1][0]}__" if hasattr(model, "steps") else ""
    is_classification = y.dtype.kind != "f"
    means, standard_errors = [], []
    for alpha in np.append(10 * alphas[0], np.sqrt(alphas[1:] * alphas[:-1])):
        losses, held_out = [], np.concatenate([test for _, test in folds])
        for train, test in folds:
            fitted = clone(model).set_params(**{f"{prefix}ccp_alpha": alpha})
            fitted.fit(X.iloc[train], y.iloc[train], **{f"{prefix}sample_weight": weights[train]})
            y_pred, y_true = fitted.predict(X.iloc[test]), y.iloc[test].to_numpy()
            losses.extend(y_pred != y_true if is_classification else (y_pred - y_true) ** 2)
        held_out_weights = weights[held_out]
        means.append(np.average(losses, weights=held_out_weights))
        standard_errors.append(
            np.linalg.norm(held_out_weights * (np.array(losses) - means[-1]))
            / held_out_weights.sum()
        )
    shares = pd.Series(weights).groupby(y.to_numpy()).sum() / weights.sum()
    root_loss = 1 - shares.max() if is_classification else np.cov(y, aweights=weights, ddof=0)
    return np.array(means) / root_loss, np.array(standard_errors) / root_loss


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize(
    ("family", "pipeline", "cv"),
    [
        ("tree", False, KFold(3, shuffle=True, random_state=2)),
        ("extra tree", False, TimeSeriesSplit(2)),
        ("tree", True, KFold(2)),
    ],
)
def test_weighted_cross_validation_matches_refitting(family, pipeline, cv, classes):
    X, y = make_mixed_table(classes, 90, classes=classes, levels="text" if pipeline else None)
    X, weights = to_numpy_dtypes(X), np.random.default_rng(0).uniform(0.2, 3, len(y))
    model = TREES[family](classes, max_depth=3)
    model = wrap_in_pipeline(model) if pipeline else model
    table = tw.pruning_path(X, y, model=model, cv=cv, sample_weight=weights).table
    errors, standard_errors = cross_validate_by_refitting(
        model, X, y, list(cv.split(X)), table["alpha"].to_numpy(), weights
    )
    np.testing.assert_allclose(table["cv_error"], errors, rtol=1e-9)
    np.testing.assert_allclose(table["cv_se"], standard_errors, rtol=1e-9)


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {}),
        (0, {"criterion": "absolute_error"}),
        (0, {"criterion": "poisson"}),
        (0, {"max_leaf_nodes": 20}),
        (2, {"class_weight": "balanced"}),
        (4, {"criterion": "entropy"}),
    ],
)
def test_each_subtree_matches_sklearn_refit_with_its_alpha(classes, options):
    X, y = make_mixed_table(3, classes=classes, missing=False)
    X, model = to_numpy_dtypes(X), TREES["tree"](classes, **options)
    result = tw.pruning_path(X, y, model=model, cv=2)
    sklearn_path = model.cost_complexity_pruning_path(X, y)
    for step, (alpha, n_leaves) in enumerate(result.table[["alpha", "n_leaves"]].to_numpy()):
        assert np.isclose(sklearn_path.ccp_alphas, alpha, rtol=1e-7, atol=1e-12).any()
        assert np.isclose(sklearn_path.impurities, result.cost[step], rtol=1e-7, atol=1e-12).any()
        subtree = pickle.loads(pickle.dumps(result.tree(n_leaves)))
        refitted = clone(subtree).fit(X, y)
        assert subtree.get_n_leaves() == refitted.get_n_leaves() == n_leaves
        assert subtree.get_depth() == refitted.get_depth()
        np.testing.assert_array_equal(subtree.predict(X), refitted.predict(X))


def test_subtree_predicts_on_text_and_missing_values():
    titanic = tw.load_dataset("titanic")
    X, y = titanic.drop(columns="survived"), titanic["survived"].map({0: "died", 1: "lived"})
    result = tw.pruning_path(X, y, prune_by="error")
    row = result.one_se
    n_misclassified = (result.tree(row["n_leaves"]).predict(X) != y).sum()
    assert n_misclassified / 500 == pytest.approx(row["rel_error"])
    assert result.ccp_alpha(row["n_leaves"]) is None


def test_fitted_model_gives_same_path_and_is_not_modified():
    X, y = make_mixed_table(1)
    model = DecisionTreeRegressor(ccp_alpha=0.002, random_state=0)
    fitted = clone(model).fit(to_numpy_dtypes(X), y)
    pickled_model = pickle.dumps(fitted)
    result = tw.pruning_path(X, y, model=fitted)
    result.tree(1)
    assert pickle.dumps(fitted) == pickled_model
    assert result.table["n_leaves"].iloc[-1] == fitted.get_n_leaves()
    pd.testing.assert_frame_equal(result.table, tw.pruning_path(X, y, model=model).table)


@pytest.mark.parametrize("fit_first", [True, False])
def test_search_resolves_to_best_estimator(fit_first):
    X, y = make_mixed_table(2)
    X = to_numpy_dtypes(X)
    search = GridSearchCV(DecisionTreeRegressor(random_state=0), {"max_depth": [2, 9]}, cv=2)
    fitted_search = clone(search).fit(X, y)
    table = tw.pruning_path(X, y, model=fitted_search if fit_first else search).table
    pd.testing.assert_frame_equal(
        table, tw.pruning_path(X, y, model=fitted_search.best_estimator_).table
    )


def test_preprocessing_is_refitted_in_each_fold():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"firm": rng.integers(0, 150, 300).astype(str)})
    model = make_pipeline(TargetEncoder(smooth=0.0), DecisionTreeRegressor(max_depth=3))
    # Target encoding on all rows would leak y, and halve the error on this pure noise.
    assert tw.pruning_path(X, rng.normal(size=300), model=model, cv=3).best["cv_error"] > 0.95


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_folds_keep_groups_whole(cv):
    rng = np.random.default_rng(0)
    firm = np.repeat(np.arange(40), 5)
    X, y = rng.normal(size=(40, 2))[firm], rng.normal(size=40)[firm]
    assert tw.pruning_path(X, y, cv=4).best["cv_error"] < 0.1
    assert tw.pruning_path(X, y, cv=cv, groups=firm).best["cv_error"] > 0.8


def test_repeated_folds_do_not_shrink_standard_error():
    X, y = make_mixed_table(0)
    folds = list(KFold(3).split(X))
    once, twice = (tw.pruning_path(X, y, cv=cv).table for cv in (folds, folds * 2))
    pd.testing.assert_frame_equal(once, twice)


def test_table_is_deterministic_for_unseeded_model_and_splitter():
    X, y = make_mixed_table(0)
    options = {"model": DecisionTreeRegressor(max_features=2), "cv": ShuffleSplit(3)}
    first, second = (tw.pruning_path(X, y, **options).table for _ in range(2))
    pd.testing.assert_frame_equal(first, second)


def test_path_is_invariant_to_large_target_offset():
    X, y = make_mixed_table(0)
    model = DecisionTreeRegressor(min_samples_leaf=10)
    unshifted, shifted = (tw.pruning_path(X, y + offset, model=model) for offset in (0, 1e8))
    pd.testing.assert_frame_equal(unshifted.table, shifted.table, rtol=1e-5)
    n_leaves = unshifted.one_se["n_leaves"]
    X = to_numpy_dtypes(X)
    offset = shifted.tree(n_leaves).predict(X) - unshifted.tree(n_leaves).predict(X)
    np.testing.assert_allclose(offset, 1e8, rtol=0, atol=1e-6)


def test_path_of_ten_rows_with_rare_class_has_every_size():
    table = tw.pruning_path(np.arange(10), list("aaaaabbbbc")).table
    assert table["n_leaves"].tolist() == [1, 2, 3]
    assert table["rel_error"].tolist() == pytest.approx([1, 0.2, 0])


@pytest.mark.parametrize(("x", "y"), [(np.ones(12), np.arange(12.0)), (np.arange(12), np.ones(12))])
def test_tree_without_split_gives_one_row(x, y):
    result = tw.pruning_path(x, y)
    assert result.table["n_leaves"].tolist() == [1]
    assert np.isfinite(result.table).all(axis=None)
    assert result.tree(1).predict([[0]]) == pytest.approx(y.mean())


def test_size_off_path_raises_with_nearest_sizes():
    result = tw.pruning_path([[0, 0], [0, 1], [1, 0], [1, 1]] * 5, [0, 1, 1, 0] * 5)
    with pytest.raises(ValueError, match="Try 1 or 4"):
        result.tree(2)


def compute_link_strengths(tree, by_error):
    """Return Breiman's g(t) for every split of a scikit-learn tree, in increasing order."""
    share = tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    risk = share * (1 - tree.value[:, 0].max(axis=1) if by_error else tree.impurity)
    strengths = []

    def visit_branch(node):
        """Return the risk and the number of leaves of the branch at `node`."""
        if tree.children_left[node] < 0:
            return np.array([risk[node], 1])
        totals = visit_branch(tree.children_left[node]) + visit_branch(tree.children_right[node])
        strengths.append((risk[node] - totals[0]) / (totals[1] - 1))
        return totals

    visit_branch(0)
    return sorted(strengths)


@pytest.mark.parametrize(("classes", "prune_by"), [(0, "impurity"), (3, "impurity"), (3, "error")])
@pytest.mark.parametrize("max_leaf_nodes", [None, 15])
def test_weakest_links_match_definition(classes, prune_by, max_leaf_nodes):
    X, y = make_mixed_table(5, classes=classes)
    model = TREES["tree"](classes, max_leaf_nodes=max_leaf_nodes)
    path = tw.pruning_path(X, y, model=model, cv=2, prune_by=prune_by, sample_weight=1 + X["count"])
    table, max_links = path.table, 6
    links = find_weakest_links(path, np.arange(len(table)), max_links)
    assert (links.nodes[0] == -1).all()
    for step in range(1, len(table)):
        expected = compute_link_strengths(
            path.tree(table["n_leaves"][step]).tree_, prune_by == "error"
        )
        actual = links.costs_per_leaf[step, links.nodes[step] >= 0]
        np.testing.assert_allclose(actual, expected[:max_links], atol=1e-12)
        is_pruned = links.is_pruned_next[step]
        np.testing.assert_allclose(links.costs_per_leaf[step, is_pruned], table["alpha"][step - 1])
        if not is_pruned.all():
            assert links.n_leaves_removed[step, is_pruned].sum() == table["n_leaves"].diff()[step]


def test_first_row_counts_splits_of_each_subtree():
    path = tw.pruning_path(*make_mixed_table(5), cv=2)
    n_splits = [np.count_nonzero(path.first_row <= step) for step in path.table.index]
    np.testing.assert_array_equal(n_splits, path.table["n_leaves"] - 1)
