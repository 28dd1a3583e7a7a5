"""The loss, weights and groups of `boosting_path`, against scikit-learn's metrics."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble, metrics
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from sklearn.utils.class_weight import compute_class_weight

import treewidgets as tw
from treewidgets.stats.boosting import staged_errors
from treewidgets.stats.scoring import SCORINGS


@pytest.fixture(scope="module")
def loans():
    table = tw.load_dataset("lending_club").head(3000)
    X, y = table.select_dtypes("number"), (table["Class"] == "bad").astype(int)
    return train_test_split(X, y, stratify=y, random_state=0)


@pytest.mark.parametrize("key", SCORINGS)
def test_scoring_matches_sklearn_scorer_on_shorter_fits(key, loans, monkeypatch):
    monkeypatch.setattr(staged_errors, "MAX_SCORES_PER_BLOCK", 2_000)
    X, X_new, y, y_new = loans
    X, y = X.head(400), y.head(400)
    is_for_classes = SCORINGS[key].is_for_classes
    model_class = (
        ensemble.GradientBoostingClassifier
        if is_for_classes
        else ensemble.GradientBoostingRegressor
    )
    model = model_class(n_estimators=6, learning_rate=0.8, random_state=0)
    weights = np.random.default_rng(0).exponential(size=len(y_new))
    table = tw.boosting_path(
        X, y, model=model, validation=(X_new, y_new, weights), scoring=key
    ).table
    for n_rounds in (1, 6):
        shorter = clone(model).set_params(n_estimators=n_rounds).fit(X, y)
        score = metrics.get_scorer(key)(shorter, X_new, y_new, sample_weight=weights)
        expected = -score if key.startswith("neg_") else 1 - score
        assert table["validation_error"][n_rounds] == pytest.approx(expected)


@pytest.mark.parametrize("library", ["scikit-learn", "xgboost"])
def test_class_weights_count_in_errors(library, loans):
    X, X_new, y, y_new = loans
    if library == "xgboost":
        model = xgboost.XGBClassifier(n_estimators=40, max_depth=4, scale_pos_weight=18, n_jobs=1)
        class_weights = np.array([1, 18])
    else:
        model = ensemble.HistGradientBoostingClassifier(
            max_iter=40, max_depth=4, class_weight="balanced"
        )
        class_weights = compute_class_weight("balanced", classes=np.array([0, 1]), y=y)
    result = tw.boosting_path(X, y, model=model.fit(X, y), validation=(X_new, y_new))
    expected = metrics.log_loss(
        y_new, model.predict_proba(X_new), sample_weight=class_weights[y_new]
    )
    assert result.table["validation_error"].iloc[-1] == pytest.approx(expected, rel=1e-5)
    assert result.best["round"] < 20


def test_default_scoring_is_early_stopping_metric(loans):
    X, X_new, y, y_new = loans
    model = xgboost.XGBClassifier(
        eval_metric="auc", early_stopping_rounds=10, max_depth=2, n_jobs=1
    )
    model.fit(X, y, eval_set=[(X_new, y_new)], verbose=False)
    result = tw.boosting_path(X, y, model=model, validation=(X_new, y_new))
    assert result.loss == "1 − AUC"
    assert result.best["round"] == result.stopping_round == model.best_iteration + 1
    logged = np.array(model.evals_result()["validation_0"]["auc"])
    np.testing.assert_allclose(result.table["validation_error"][1:], 1 - logged, atol=1e-6)


def test_groups_are_held_out_whole():
    generator = np.random.default_rng(0)
    college = np.repeat(np.arange(40), 8)
    X = pd.DataFrame(generator.normal(size=(40, 3))[college])
    # The features identify the college, but predict nothing about a new one.
    y = generator.normal(size=40)[college] + generator.normal(scale=0.1, size=len(college))
    model = ensemble.GradientBoostingRegressor(n_estimators=60)
    result = tw.boosting_path(X, y, model=model, groups=college)
    held_out = result.split.validation_rows
    assert len(held_out) == 80 and len(set(college[held_out])) == 10
    assert result.best["round"] < 30 < tw.boosting_path(X, y, model=model).best["round"]


def test_auc_on_one_class_raises(loans):
    X, X_new, y, y_new = loans
    model = ensemble.GradientBoostingClassifier(n_estimators=1)
    validation = (X_new[y_new == 0], y_new[y_new == 0])
    with pytest.raises(ValueError, match="validation rows have only one class"):
        tw.boosting_path(X, y, model=model, validation=validation, scoring="roc_auc")
