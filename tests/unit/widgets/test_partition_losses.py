"""`PartitionViewer`'s `scoring`: the errors equal scikit-learn's, and follow the trait."""

import numpy as np
import pytest
from sklearn.metrics import get_scorer
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import compute_sample_weight

import treewidgets as tw
from treewidgets.stats.scoring import SCORINGS


@pytest.fixture(scope="module")
def loans():
    table = tw.load_dataset("lending_club")
    return table[["int_rate", "annual_inc"]], table["Class"]


@pytest.mark.parametrize(
    ("scoring", "n_classes"),
    [
        (key, n_classes)
        for key, loss in SCORINGS.items()
        for n_classes in ([2, 3] if loss.is_for_classes else [0])
        if (key, n_classes) != ("roc_auc", 3)
    ],
)
def test_errors_equal_scikit_learn_scores(scoring, n_classes):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(300, 2)), rng.uniform(0.2, 3, 300)
    y = X[:, 0] + rng.normal(size=300)
    model, class_weights = DecisionTreeRegressor(max_leaf_nodes=7), np.ones(300)
    if n_classes:
        y = np.digitize(y, [0.5, 1.5][: n_classes - 1])
        model = DecisionTreeClassifier(max_leaf_nodes=7, class_weight={0: 1, 1: 3})
        class_weights = compute_sample_weight(dict(enumerate([1, 3, 1][:n_classes])), y)
    result = tw.PartitionViewer(
        X, y, model=model, validation=0.4, sample_weight=weights, scoring=scoring
    ).result
    is_held_out = np.isin(np.arange(300), result.apply_validation(0).index)
    for column, rows in (("train_error", ~is_held_out), ("validation_error", is_held_out)):
        row_weights = (weights * class_weights)[rows]
        scores = [
            get_scorer(scoring)(result.tree(step), X[rows], y[rows], sample_weight=row_weights)
            for step in range(7)
        ]
        expected = (0 if scoring.startswith("neg_") else 1) - np.array(scores)
        np.testing.assert_allclose(result.table[column], expected)


def test_tables_and_figure_follow_scoring_trait(loans):
    viewer = tw.PartitionViewer(*loans, view="error")
    assert "cannot tell these trees apart" in viewer.figure().get_supxlabel().replace("\n", " ")
    viewer.scoring = "roc_auc"
    errors = viewer.held_out.table["validation_error"]
    assert errors[0] == 0.5
    assert errors[3] < 0.35
    figure = viewer.figure()
    assert figure.axes[0].get_ylabel() == "1 − AUC"
    assert "cannot tell" not in figure.get_supxlabel()
    np.testing.assert_array_equal(figure.axes[0].lines[1].get_ydata(), errors)
    viewer.features = ["int_rate"]
    assert viewer.result.table["train_error"][0] == 0.5


def test_informative_misclassification_has_no_notice(loans):
    model = DecisionTreeClassifier(max_leaf_nodes=4, class_weight="balanced")
    viewer = tw.PartitionViewer(*loans, model=model, view="error")
    assert "cannot tell" not in viewer.figure().get_supxlabel()


def test_auc_is_refused_if_validation_rows_have_one_class(loans):
    X, y = loans
    viewer = tw.PartitionViewer(X[:500], y[:500], validation=(X[y == "bad"], y[y == "bad"]))
    with pytest.raises(ValueError, match="validation rows have only one class"):
        viewer.scoring = "roc_auc"
    assert viewer.scoring == "accuracy"
