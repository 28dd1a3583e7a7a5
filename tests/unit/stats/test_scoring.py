"""Tests of `scoring=` losses, standard errors and grouped hold-outs, against other libraries."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import metrics

from treewidgets.stats.resampling import hold_out_rows, make_folds
from treewidgets.stats.scoring import SCORINGS, check_scoring
from treewidgets.stats.standard_errors import compute_mean_influence, compute_standard_error
from treewidgets.validation.dataset import check_data


def compute_sklearn_loss(key, y, predictions, weights):
    probabilities = predictions[:, -1] if predictions.shape[1] <= 2 else predictions
    metric, argument = {
        "neg_mean_squared_error": (metrics.mean_squared_error, probabilities),
        "neg_mean_absolute_error": (metrics.mean_absolute_error, probabilities),
        "accuracy": (metrics.accuracy_score, predictions.argmax(axis=1)),
        "balanced_accuracy": (metrics.balanced_accuracy_score, predictions.argmax(axis=1)),
        "neg_log_loss": (metrics.log_loss, probabilities),
        "neg_brier_score": (metrics.brier_score_loss, probabilities),
        "roc_auc": (metrics.roc_auc_score, probabilities),
    }[key]
    score = metric(y, argument, sample_weight=weights)
    return score if key.startswith("neg_") else 1 - score


def make_predictions(n_outputs):
    """Return outcomes, three sets of predictions with ties and zeros, and weights."""
    generator = np.random.default_rng(n_outputs)
    weights = generator.exponential(size=60)
    if n_outputs == 1:
        return generator.normal(size=60), generator.normal(size=(3, 60, 1)), weights
    predictions = generator.multinomial(5, np.ones(n_outputs) / n_outputs, size=(3, 60)) / 5
    return generator.integers(n_outputs, size=60), predictions, weights


CASES = [
    (key, n_outputs)
    for key, scoring in SCORINGS.items()
    for n_outputs in ((2,) if key == "roc_auc" else (2, 3) if scoring.is_for_classes else (1,))
]


@pytest.mark.parametrize(("key", "n_outputs"), CASES)
def test_loss_matches_sklearn(key, n_outputs):
    y, predictions, weights = make_predictions(n_outputs)
    expected = [compute_sklearn_loss(key, y, each, weights) for each in predictions]
    np.testing.assert_allclose(SCORINGS[key].compute_loss(y, predictions, weights), expected)


@pytest.mark.parametrize(("key", "n_outputs"), CASES)
def test_influence_is_derivative_of_loss_in_log_weight(key, n_outputs):
    y, (predictions, *_), weights = make_predictions(n_outputs)
    scoring, step = SCORINGS[key], 1e-6
    loss = scoring.compute_loss(y, predictions, weights)
    expected = [
        (scoring.compute_loss(y, predictions, weights * (1 + step * row)) - loss) / step
        for row in np.eye(len(y))
    ]
    np.testing.assert_allclose(
        scoring.compute_influence(y, predictions, weights), expected, atol=1e-6
    )


def test_standard_error_of_mean_matches_statsmodels():
    values, _, weights = make_predictions(1)
    groups = np.arange(60) // 7 * 3
    model = sm.WLS(values, np.ones(60), weights)
    influence = compute_mean_influence(values, weights)
    assert compute_standard_error(influence) == pytest.approx(model.fit(cov_type="HC0").bse[0])
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert compute_standard_error(influence, groups) == pytest.approx(clustered.bse[0])


@pytest.mark.parametrize(
    ("scoring", "y", "message"),
    [
        ("accuracy", [1.5, 2, 3], "a numeric y. Choose from 'neg_mean_squared_error'"),
        ("roc_auc", list("abc"), "y with 3 classes. Choose from 'accuracy'"),
        ("log_loss", list("aba"), "'neg_log_loss'"),
    ],
)
def test_check_scoring_lists_valid_names(scoring, y, message):
    with pytest.raises(ValueError, match=message):
        check_scoring(scoring, check_data([1, 2, 3], y).target)


@pytest.mark.parametrize("seed", range(20))
def test_hold_out_keeps_groups_whole_and_trains_on_every_class(seed):
    generator = np.random.default_rng(seed)
    groups = generator.integers(12, size=40) * 5
    y = generator.choice(list("abcd"), size=40, p=[0.8, 0.1, 0.05, 0.05])
    training, held_out = hold_out_rows(check_data(np.arange(40), y, groups=groups), 0.4, seed)
    assert sorted([*training, *held_out]) == list(range(40))
    assert len(held_out) and set(groups[training]).isdisjoint(groups[held_out])
    assert set(y[training]) == set(y)


def test_list_of_folds_must_keep_groups_whole():
    data = check_data(np.arange(4), np.arange(4.0), groups=list("aabb"))
    assert len(make_folds([([0, 1], [2, 3])], data)) == 1
    with pytest.raises(ValueError, match="one of `groups` in both"):
        make_folds([([0, 2], [1, 3])], data)
