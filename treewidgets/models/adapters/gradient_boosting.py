"""The adapters for scikit-learn's gradient boosting and histogram gradient boosting."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from treewidgets.models import losses
from treewidgets.models.adapters.base import UnsupportedOptionError
from treewidgets.models.adapters.booster import BoosterAdapter, EarlyStopping
from treewidgets.models.adapters.categorical import find_sklearn_categorical
from treewidgets.models.adapters.class_weights import compute_class_weights
from treewidgets.models.adapters.decision_tree import convert_sklearn_tree
from treewidgets.models.losses import Loss
from treewidgets.models.tree import LEAF, Tree
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Bools, Estimator, Floats, Ints, Table, Vector

# Above this number of rows, histogram boosting with `early_stopping="auto"` stops early.
_MAX_ROWS_WITHOUT_EARLY_STOPPING = 10_000


def _make_loss(estimator: Estimator) -> Loss:
    if estimator.n_trees_per_iteration_ > 1:
        return losses.make_multiclass_log_loss()
    factories: dict[str, Callable[[], Loss]] = {
        "squared_error": losses.make_squared_error,
        "absolute_error": losses.make_absolute_error,
        "quantile": lambda: losses.make_pinball_loss(estimator._loss.closs.quantile),
        # The model updates delta in each round. Using its last value makes the rounds comparable.
        "huber": lambda: losses.make_huber_loss(estimator._loss.closs.delta),
        "poisson": lambda: losses.make_tweedie_deviance(1),
        "gamma": lambda: losses.make_tweedie_deviance(2),
        "log_loss": losses.make_log_loss,
        "exponential": losses.make_exponential_loss,
    }
    return factories[estimator.loss]()


class _SklearnBoosterAdapter(BoosterAdapter):
    """A scikit-learn booster, whose trees are converted once, for verification and for use."""

    @cached_property
    def loss(self) -> Loss:
        return _make_loss(self.estimator)

    def get_tree(self, index: int, output: int = 0) -> Tree:
        return self._trees[index][output]

    @cached_property
    def _trees(self) -> list[list[Tree]]:
        outputs = range(self.estimator.n_trees_per_iteration_)
        return [
            [self._convert_tree(index, output) for output in outputs]
            for index in range(self.n_rounds)
        ]

    @abstractmethod
    def _convert_tree(self, index: int, output: int) -> Tree: ...


class GradientBoostingAdapter(_SklearnBoosterAdapter):
    """`GradientBoostingRegressor` or `GradientBoostingClassifier`."""

    def check_options(self) -> None:
        init = self.estimator.init
        is_constant = init in (None, "zero") or isinstance(init, DummyRegressor)
        if not is_constant and not (isinstance(init, DummyClassifier) and init.strategy == "prior"):
            raise UnsupportedOptionError(
                self.estimator,
                f"init={type(init).__name__}",
                "the prediction in round 0 must be a constant. Omit `init`.",
            )

    def get_grouped_fit_params(
        self, n_rows: int, get_validation: Callable[[], tuple[Table, Vector, Floats]]
    ) -> dict[str, Any]:
        if self.estimator.n_iter_no_change is None:
            return {}
        raise ValueError(
            "`n_iter_no_change` stops on a random hold-out of rows, which splits `groups`. Omit "
            "it, or use histogram gradient boosting, which can stop on held-out groups."
        )

    @contextmanager
    def track_progress(self) -> Iterator[Callable[[], int]]:
        # `train_score_` starts as zeros, and each round writes its own entry.
        yield lambda: int(np.count_nonzero(getattr(self.estimator, "train_score_", ())))

    @cached_property
    def initial_scores(self) -> Floats:
        return self.estimator._raw_predict_init(np.zeros((1, self.estimator.n_features_in_)))[0]

    @property
    def n_rounds(self) -> int:
        return len(self.estimator.estimators_)

    @property
    def early_stopping(self) -> EarlyStopping | None:
        if self.estimator.n_iter_no_change is None:
            return None
        has_stopped = self.n_rounds < self.get_planned_size()
        return EarlyStopping(self.n_rounds if has_stopped else None, "loss")

    def _convert_tree(self, index: int, output: int) -> Tree:
        tree = self.estimator.estimators_[index, output]
        return convert_sklearn_tree(tree, self.learning_rate * tree.tree_.value[:, 0, :])

    def get_node_covers(self, term: int) -> list[Floats]:
        trees = self.estimator.estimators_[:, term]
        return [tree.tree_.weighted_n_node_samples for tree in trees]

    def write_round_increments(self, matrix: Floats, increments: Floats) -> None:
        for (index, output), tree in np.ndenumerate(self.estimator.estimators_):
            values = self.learning_rate * tree.tree_.value[:, 0, 0]
            increments[index, :, output] = values.take(tree.tree_.apply(matrix))


class HistGradientBoostingAdapter(_SklearnBoosterAdapter):
    """`HistGradientBoostingRegressor` or `HistGradientBoostingClassifier`."""

    dtype = np.float64
    n_rounds_parameter = "max_iter"

    def check_options(self) -> None:
        if not isinstance(self.estimator.loss, str):
            raise UnsupportedOptionError(
                self.estimator, "a loss object", "pass `loss` by name, such as 'squared_error'."
            )

    def find_declared_categorical(self, frame: pd.DataFrame) -> Bools:
        return find_sklearn_categorical(self.estimator, frame)

    @property
    def max_native_levels(self) -> int:
        return int(self.estimator.max_bins)

    def get_categorical_params(self, data: Dataset, columns: list[int]) -> dict[str, object] | None:
        return {"categorical_features": columns}

    def get_grouped_fit_params(
        self, n_rows: int, get_validation: Callable[[], tuple[Table, Vector, Floats]]
    ) -> dict[str, Any]:
        option = self.estimator.early_stopping
        stops_early = n_rows > _MAX_ROWS_WITHOUT_EARLY_STOPPING if option == "auto" else option
        if not stops_early or self.estimator.validation_fraction is None:
            return {}
        try:
            inputs, y, weights = get_validation()
        except ValueError as error:
            raise ValueError(
                f"`early_stopping={option!r}` stops on a random hold-out of rows, which splits "
                "`groups`. Set `early_stopping=False`, or use validation rows."
            ) from error
        return {"X_val": inputs, "y_val": y, "sample_weight_val": weights}

    def get_class_weights(self, training: Dataset) -> Floats | None:
        if (classes := training.target.classes) is None:
            return None
        # The estimator encodes y first, so the keys of `class_weight` are class indices.
        keys = range(len(classes))
        return compute_class_weights(self.estimator.class_weight, training.target, keys=keys)

    @contextmanager
    def track_progress(self) -> Iterator[Callable[[], int]]:
        yield lambda: len(getattr(self.estimator, "_predictors", ()))

    @cached_property
    def _column_order(self) -> Ints:
        """The input columns in the model's internal order, which has categorical ones first."""
        is_categorical = self.estimator.is_categorical_
        if is_categorical is None:
            return np.arange(self.estimator.n_features_in_)
        return np.argsort(~is_categorical, kind="stable")

    def to_matrix(self, inputs: Table) -> Floats:
        if self.estimator.is_categorical_ is None:
            return super().to_matrix(inputs)
        reordered = self.estimator._preprocess_X(inputs, reset=False)
        return super().to_matrix(reordered[:, np.argsort(self._column_order)])

    @property
    def initial_scores(self) -> Floats:
        return self.estimator._baseline_prediction.ravel()

    @property
    def n_rounds(self) -> int:
        return len(self.estimator._predictors)

    @property
    def early_stopping(self) -> EarlyStopping | None:
        if not self.estimator.do_early_stopping_:
            return None
        stopping_round = self.n_rounds if self.n_rounds < self.get_planned_size() else None
        scoring = self.estimator.scoring or ("accuracy" if is_classifier(self.estimator) else "r2")
        if not isinstance(scoring, str):
            return EarlyStopping(stopping_round, "a custom metric")
        # On fixed rows, these scores rank the rounds as the mean squared error does.
        is_squared_error = scoring in ("r2", "neg_root_mean_squared_error")
        equivalent = "neg_mean_squared_error" if is_squared_error else scoring
        return self._describe_early_stopping(
            stopping_round, scoring, None if scoring == "loss" else equivalent
        )

    def _convert_tree(self, index: int, output: int) -> Tree:
        predictor = self.estimator._predictors[index][output]
        nodes = predictor.nodes
        is_leaf = nodes["is_leaf"].astype(bool)
        tree = Tree(
            left=np.where(is_leaf, LEAF, nodes["left"].astype(np.intp)),
            right=np.where(is_leaf, LEAF, nodes["right"].astype(np.intp)),
            feature=self._column_order[nodes["feature_idx"]],
            threshold=nodes["num_threshold"],
            missing_left=nodes["missing_go_to_left"].astype(bool),
            value=nodes["value"][:, None],
            gain=np.where(is_leaf, 0.0, nodes["gain"]),
            rounds_to_float32=False,
        )
        categorical_nodes = np.flatnonzero(nodes["is_categorical"] & ~is_leaf)
        if not len(categorical_nodes):
            return tree
        bitsets = predictor.raw_left_cat_bitsets[nodes["bitset_idx"][categorical_nodes]]
        goes_left = np.unpackbits(bitsets.view(np.uint8), axis=1, bitorder="little").astype(bool)
        return replace(
            tree, level_left=dict(zip(categorical_nodes.tolist(), goes_left, strict=True))
        )

    def get_node_covers(self, term: int) -> list[Floats]:
        return [
            predictors[term].nodes["count"].astype(np.float64)
            for predictors in self.estimator._predictors
        ]

    def write_round_increments(self, matrix: Floats, increments: Floats) -> None:
        reordered = np.ascontiguousarray(matrix[:, self._column_order])
        known_levels = self.estimator._bin_mapper.make_known_categories_bitsets()
        for index, predictors in enumerate(self.estimator._predictors):
            for output, predictor in enumerate(predictors):
                increments[index, :, output] = predictor.predict(
                    reordered, *known_levels, n_threads=1
                )
