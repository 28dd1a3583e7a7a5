"""A model's margin (its output before the inverse link) as a sum of trees or linear terms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn import linear_model

from treewidgets.models.adapters import BoosterAdapter
from treewidgets.models.fitting import Fit
from treewidgets.models.model import Model
from treewidgets.models.tree import Tree
from treewidgets.validation.types import Floats, Ints, Table

_LINEAR_REGRESSORS = (
    linear_model.ARDRegression,
    linear_model.BayesianRidge,
    linear_model.ElasticNet,
    linear_model.ElasticNetCV,
    linear_model.HuberRegressor,
    linear_model.Lars,
    linear_model.LassoCV,
    linear_model.LinearRegression,
    linear_model.QuantileRegressor,
    linear_model.Ridge,
    linear_model.RidgeCV,
    linear_model.SGDRegressor,
)


class NotAdditiveError(ValueError):
    """The model's predictions cannot be decomposed exactly into feature contributions."""


@dataclass(frozen=True, eq=False)
class Margin(ABC):
    """The additive output of a model for one class, before any inverse link function."""

    # The model and the rows to explain.
    fit: Fit
    # The class index, or 0 for a regressor.
    output: int

    @property
    @abstractmethod
    def scale(self) -> str:
        """The unit of the margin, such as "log-odds". Empty if it is the prediction itself."""

    @abstractmethod
    def compute_for_rows(self, rows: Ints) -> Floats:
        """Return the margin of the rows of `fit` with these indices."""

    def _select_score(self, n_scores: int) -> tuple[int, int]:
        """Return the index and the sign of the raw score that belongs to `output`.

        A binary classifier has one score, for the positive class. The other class negates it.
        """
        if n_scores > 1:
            return self.output, 1
        return 0, -1 if self.fit.model.classes is not None and self.output == 0 else 1


class TreeMargin(Margin):
    """The prediction of a tree or forest, or the raw score of a booster."""

    @property
    def scale(self) -> str:
        adapter = self.fit.model.adapter
        return adapter.loss.scale if isinstance(adapter, BoosterAdapter) else ""

    def compute_for_rows(self, rows: Ints) -> Floats:
        model = self.fit.model
        if not isinstance(adapter := model.adapter, BoosterAdapter):
            return model.predict(self.fit.data.features.take(rows))[:, self.output]
        score_index, sign = self._select_score(len(adapter.initial_scores))
        scores = adapter.compute_scores_at_rounds(self.fit.matrix[rows], [adapter.n_rounds_used])
        return sign * scores[0, :, score_index]

    def get_terms(self) -> tuple[float, list[Tree], list[Floats]]:
        """Return a constant and trees that sum to the margin, and each tree's node covers."""
        adapter = self.fit.model.adapter
        assert adapter is not None
        terms = adapter.get_additive_terms(self.output)
        score_index, sign = (
            self._select_score(len(terms)) if isinstance(adapter, BoosterAdapter) else (0, 1)
        )
        constant, trees = terms[score_index]
        signed_trees = [replace(tree, value=sign * tree.value) for tree in trees]
        return sign * constant, signed_trees, adapter.get_node_covers(score_index)


class LinearMargin(Margin):
    """The prediction of a linear regressor, or the decision function of a logistic regression."""

    @property
    def scale(self) -> str:
        classes = self.fit.model.classes
        return "" if classes is None else "log-odds" if len(classes) == 2 else "class score"

    def compute_for_rows(self, rows: Ints) -> Floats:
        model = self.fit.model
        estimator = model.final_estimator
        compute_scores = estimator.predict if model.classes is None else estimator.decision_function
        inputs = model.transform_features(self.fit.data.features.take(rows))
        scores = compute_scores(inputs).reshape(len(rows), -1)
        score_index, sign = self._select_score(scores.shape[1])
        return sign * scores[:, score_index]

    def get_terms(self) -> tuple[float, Floats]:
        """Return the intercept and the coefficients."""
        estimator = self.fit.model.final_estimator
        coefficients = np.atleast_2d(estimator.coef_)
        score_index, sign = self._select_score(len(coefficients))
        intercept = np.broadcast_to(estimator.intercept_, len(coefficients))[score_index]
        return sign * float(intercept), sign * coefficients[score_index]


class _LinearModel(Model):
    """A model that has no adapter, and whose matrix is its input in float64."""

    def convert_to_matrix(self, inputs: Table) -> Floats:
        return np.asarray(inputs.toarray() if sparse.issparse(inputs) else inputs, dtype=np.float64)


def build_margin(fit: Fit, output: int) -> TreeMargin | LinearMargin:
    """Return the margin of a tree-based or linear model, or else raise `NotAdditiveError`."""
    model = fit.model
    if model.adapter is not None:
        return TreeMargin(fit, output)
    if isinstance(model.final_estimator, (*_LINEAR_REGRESSORS, linear_model.LogisticRegression)):
        return LinearMargin(Fit(_LinearModel(model.estimator, model.classes), fit.data), output)
    raise NotAdditiveError(
        f"This {model.name} has no SHAP breakdown here: the values are exact only for a plain sum "
        "of trees or a linear model, and anything else would be an estimate."
    )
