"""The adapter for LightGBM's estimators and its `Booster`, imported only when one is passed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from lightgbm.basic import _ConfigAliases, _data_from_pandas
from scipy import sparse
from sklearn.base import is_classifier

from treewidgets.models import losses
from treewidgets.models.adapters.base import UnsupportedOptionError
from treewidgets.models.adapters.booster import BoosterAdapter, EarlyStopping
from treewidgets.models.adapters.class_weights import compute_class_weights
from treewidgets.models.adapters.lightgbm_model import ZERO_THRESHOLD, SavedModel
from treewidgets.models.adapters.native_booster import NativeBooster
from treewidgets.models.adapters.runtime import configure_runtime
from treewidgets.models.losses import Loss
from treewidgets.models.tree import Tree
from treewidgets.validation.columns import infer_column_kind
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.labels import format_name_list
from treewidgets.validation.types import Estimator, Floats, Table, Vector

# For each supported objective, a function from the saved parameters to its loss.
_LOSS_FACTORIES: dict[str, Callable[[dict[str, str]], Loss]] = {
    "regression": lambda _: losses.make_squared_error(),
    "regression_l1": lambda _: losses.make_absolute_error(),
    "huber": lambda params: losses.make_huber_loss(float(params["alpha"])),
    "fair": lambda params: losses.make_fair_loss(float(params["fair_c"])),
    "quantile": lambda params: losses.make_pinball_loss(float(params["alpha"])),
    "mape": lambda _: losses.make_absolute_percentage_error(),
    "poisson": lambda _: losses.make_tweedie_deviance(1),
    "gamma": lambda _: losses.make_tweedie_deviance(2),
    "tweedie": lambda params: losses.make_tweedie_deviance(float(params["tweedie_variance_power"])),
    "cross_entropy": lambda _: losses.make_log_loss(),
    "binary": lambda _: losses.make_log_loss(),
    "multiclass": lambda _: losses.make_multiclass_log_loss(),
}
_CLASSIFIER_OBJECTIVES = ("binary", "multiclass", "cross_entropy")
_OBJECTIVES_BY_ALIAS = {
    **dict.fromkeys(("regression_l2", "l2", "mean_squared_error", "mse"), "regression"),
    **dict.fromkeys(("l2_root", "root_mean_squared_error", "rmse"), "regression"),
    **dict.fromkeys(("l1", "mean_absolute_error", "mae"), "regression_l1"),
    "mean_absolute_percentage_error": "mape",
    "xentropy": "cross_entropy",
    "softmax": "multiclass",
}
# The parameters that determine the initial scores, together with y and the weights.
_INITIAL_SCORE_PARAMS = ("objective", "num_class", "sigmoid", "alpha", "reg_sqrt")
_SCORINGS_BY_METRIC = {
    "l2": "neg_mean_squared_error",
    "rmse": "neg_mean_squared_error",
    "r2": "neg_mean_squared_error",
    "l1": "neg_mean_absolute_error",
    "binary_logloss": "neg_log_loss",
    "multi_logloss": "neg_log_loss",
    "binary_error": "accuracy",
    "multi_error": "accuracy",
    "auc": "roc_auc",
    "average_precision": "average_precision",
}
_MAXIMISED_METRICS = ("auc", "auc_mu", "average_precision", "r2")


class LightGBMBooster(NativeBooster):
    """A `lightgbm.Booster` with scikit-learn's interface."""

    def __init__(self, booster: lightgbm.Booster) -> None:
        model, names = _parse_first_round(booster), booster.feature_name()
        has_names = names != [f"Column_{index}" for index in range(len(names))]
        n_classes = {"binary": 2, "multiclass": model.n_outputs, "multiclassova": model.n_outputs}
        super().__init__(
            booster, len(names), names if has_names else None, n_classes.get(model.objective, 0)
        )

    def _predict_outputs(self, X: Table) -> Floats:
        return np.asarray(self.booster.predict(X))


# Captions and error messages show the name of the class.
LightGBMBooster.__name__ = "LightGBM Booster"


class LightGBMAdapter(BoosterAdapter):
    """`LGBMRegressor`, `LGBMClassifier` or `LightGBMBooster`.

    Scores and leaf values are multiplied by `sigmoid`, so that those of a classifier are log-odds.
    """

    dtype = np.float64
    forbidden_name_characters = frozenset('[]{}":,')
    per_column_parameters = tuple(
        _ConfigAliases.get_by_alias(
            "categorical_feature",
            "cegb_penalty_feature_coupled",
            "cegb_penalty_feature_lazy",
            "feature_contri",
            "forcedbins_filename",
            "forcedsplits_filename",
            "interaction_constraints",
            "max_bin_by_feature",
            "monotone_constraints",
        )
    )

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._n_completed_rounds = 0
        self._recovered_scores: Floats | None = None

    @staticmethod
    def to_stored_name(name: str) -> str:
        return name.replace(" ", "_")

    def _find_constructor_aliases(self, name: str) -> dict[str, Any]:
        """Return the constructor arguments that set `name`, with the effective one first."""
        if isinstance(self.estimator, NativeBooster):
            return {}
        params, aliases = self.estimator.get_params(), _ConfigAliases.get_sorted(name)
        if name in ("objective", "num_iterations"):
            # For these two, any keyword argument overrides the constructor's named parameter.
            aliases = sorted(aliases, key=lambda alias: alias in ("objective", "n_estimators"))
        return {alias: params[alias] for alias in aliases if params.get(alias) is not None}

    def _get_constructor_param(self, name: str, default: Any = None) -> Any:
        return next(iter(self._find_constructor_aliases(name).values()), default)

    def _get_param(self, name: str, default: str) -> str:
        """Return a parameter as the saved model has it, or before fitting as the estimator does."""
        if self.estimator.__sklearn_is_fitted__():
            return self._first_round.params.get(name, default)
        return str(self._get_constructor_param(name, default)).lower()

    def _is_enabled(self, name: str) -> bool:
        return self._get_param(name, "0") in ("1", "true", "+")

    def _get_objective(self) -> str:
        if self.estimator.__sklearn_is_fitted__():
            return self._first_round.objective
        if callable(self._get_constructor_param("objective")):
            return "custom"
        default = "binary" if is_classifier(self.estimator) else "regression"
        is_ranker = isinstance(self.estimator, lightgbm.LGBMRanker)
        objective = self._get_param("objective", "lambdarank" if is_ranker else default)
        return _OBJECTIVES_BY_ALIAS.get(objective, objective)

    def check_options(self) -> None:
        def make_error(option: str, reason: str) -> UnsupportedOptionError:
            return UnsupportedOptionError(self.estimator, option, reason)

        is_for_classes = is_classifier(self.estimator)
        regressor_objectives = [name for name in _LOSS_FACTORIES if name != "multiclass"]
        objectives = _CLASSIFIER_OBJECTIVES if is_for_classes else regressor_objectives
        if (objective := self._get_objective()) not in objectives:
            raise make_error(f"objective={objective!r}", f"use one of {', '.join(objectives)}.")
        if (boosting := self._get_param("boosting", "gbdt")) not in ("gbdt", "gbrt", "goss"):
            cause = "dropout reweights earlier rounds" if boosting == "dart" else "it is no booster"
            raise make_error(f"boosting_type={boosting!r}", f"{cause}. Use 'gbdt'.")
        if self._is_enabled("linear_tree"):
            raise make_error("linear_tree=True", "its leaves are not constants. Omit it.")
        if self._get_constructor_param("pred_early_stop"):
            raise make_error("pred_early_stop=True", "its predictions skip trees. Omit it.")
        if not is_for_classes and objective == "binary" and self._reweights_binary_classes():
            raise make_error(
                "is_unbalance or scale_pos_weight", "class weights need an LGBMClassifier."
            )
        if not is_for_classes and getattr(self.estimator, "class_weight", None) is not None:
            raise make_error("class_weight", "class weights need an LGBMClassifier.")

    def _reweights_binary_classes(self) -> bool:
        scale_pos_weight = float(self._get_param("scale_pos_weight", "1"))
        return self._is_enabled("is_unbalance") or scale_pos_weight != 1

    def get_planned_size(self) -> int:
        if self.estimator.__sklearn_is_fitted__():
            return self.n_rounds
        return int(self._get_constructor_param("num_iterations"))

    def supports_categories(self, frame: pd.DataFrame) -> bool:
        return all(infer_column_kind(series) != "text" for _, series in frame.items())

    def get_categorical_params(self, data: Dataset, columns: list[int]) -> dict[str, object] | None:
        # Under its main name, `categorical_feature`, this parameter causes a warning.
        return {"categorical_column": columns}

    def get_class_weights(self, training: Dataset) -> Floats | None:
        if training.target.classes is None:
            return None
        weights = self._compute_constructor_class_weights(training)
        is_binary = len(training.target.classes) == 2 and self._get_objective() == "binary"
        if not (is_binary and self._reweights_binary_classes()):
            return weights
        factors = np.array([1, float(self._get_param("scale_pos_weight", "1"))])
        counts = np.bincount(training.target.values, minlength=2)
        if self._is_enabled("is_unbalance") and counts.all():
            factors *= counts.max() / counts
        return factors if weights is None else factors * weights

    def _compute_constructor_class_weights(self, training: Dataset) -> Floats | None:
        """Return the factors from `class_weight`, which LightGBM takes as sample weights."""
        return compute_class_weights(getattr(self.estimator, "class_weight", None), training.target)

    def get_fit_params(
        self, y: Vector, get_validation: Callable[[], tuple[Table, Vector, Floats]]
    ) -> dict[str, Any]:
        def count_round(environment: lightgbm.callback.CallbackEnv) -> None:
            self._n_completed_rounds = environment.iteration + 1

        fit_params: dict[str, Any] = {"callbacks": [count_round]}
        if (columns := self.estimator.get_params().get("categorical_column")) is not None:
            # Otherwise the categorical dtypes of a DataFrame would override the parameter.
            fit_params["categorical_feature"] = "auto" if isinstance(columns, str) else columns
        if self._get_constructor_param("early_stopping_round", 0) > 0:
            inputs, validation_y, weights = get_validation()
            if is_classifier(self.estimator):
                # LightGBM encodes the labels in `y`, but not those in `eval_y`.
                validation_y = np.searchsorted(np.unique(y), validation_y)
            fit_params |= {
                "eval_X": inputs,
                "eval_y": validation_y,
                "eval_sample_weight": [weights],
            }
        return fit_params

    @contextmanager
    def track_progress(self) -> Iterator[Callable[[], int]]:
        # The callback in `get_fit_params` updates the count.
        yield lambda: self._n_completed_rounds

    @property
    def _booster(self) -> lightgbm.Booster:
        is_native = isinstance(self.estimator, NativeBooster)
        return self.estimator.booster if is_native else self.estimator.booster_

    @cached_property
    def _first_round(self) -> SavedModel:
        return _parse_first_round(self._booster)

    @cached_property
    def _saved_model(self) -> SavedModel:
        with configure_runtime(0):
            return SavedModel.parse(self._booster.model_to_string(num_iteration=-1))

    def to_matrix(self, inputs: Table) -> Floats:
        if isinstance(inputs, pd.DataFrame):
            inputs = self._encode_levels(inputs)
        elif not sparse.issparse(inputs) and inputs.dtype != np.float64:
            inputs = inputs.astype(np.float32)
        matrix = super().to_matrix(inputs)
        categorical, zero_as_missing = self._first_round.categorical_columns, self._zero_columns
        if not (categorical or zero_as_missing):
            return matrix
        # A negative level code goes the same way as NaN.
        is_missing = np.zeros(matrix.shape, dtype=bool)
        is_missing[:, categorical] = matrix[:, categorical] <= -1
        is_missing[:, zero_as_missing] = np.abs(matrix[:, zero_as_missing]) <= ZERO_THRESHOLD
        return np.where(is_missing, np.nan, matrix)

    @cached_property
    def _zero_columns(self) -> list[int]:
        return self._saved_model.zero_as_missing_columns.tolist()

    def _encode_levels(self, frame: pd.DataFrame) -> Floats:
        """Return `frame` as LightGBM reads it: levels are their training codes, or else NaN."""
        saved_levels = self._booster.pandas_categorical
        names = frame.select_dtypes("category").columns.tolist()
        if saved_levels is not None and len(saved_levels) != len(names):
            raise ValueError(
                f"The LightGBM model was fitted with {len(saved_levels)} columns of the category "
                f"dtype, and X has {len(names)} ({format_name_list(names) if names else 'none'}). "
                "Give each column the dtype that it had in training."
            )
        return _data_from_pandas(frame, "auto", "auto", saved_levels)[0]

    @cached_property
    def categorical_columns(self) -> frozenset[int]:
        return frozenset(self._first_round.categorical_columns)

    @cached_property
    def loss(self) -> Loss:
        model = self._first_round
        loss = _LOSS_FACTORIES[model.objective](model.params)
        return losses.apply_to_square_root(loss) if "sqrt" in model.objective_options else loss

    @property
    def _score_factor(self) -> float:
        return float(self._first_round.objective_options.get("sigmoid", 1))

    @property
    def initial_scores(self) -> Floats:
        return self._root_scores if self._recovered_scores is None else self._recovered_scores

    @cached_property
    def _has_initial_scores(self) -> list[bool]:
        """Whether each output has a constant, which LightGBM adds to the leaves of its first tree.

        It then records a shrinkage of 1 for that tree.
        """
        shrinkages = self._first_round.read_field("shrinkage")
        is_enabled = self._get_param("boost_from_average", "1") == "1"
        return [is_enabled and shrinkage == 1 for shrinkage in shrinkages]

    @cached_property
    def _root_scores(self) -> Floats:
        """The value of each first tree's root: the constant, plus a step along the mean gradient.

        That gradient is zero if the constant minimises the loss.
        """
        model, scores = self._first_round, np.zeros(self._first_round.n_outputs)
        for output in np.flatnonzero(self._has_initial_scores):
            values, hessians, split_values = (
                np.fromstring(model.tree_fields[name][output], sep=" ")
                for name in ("leaf_value", "leaf_weight", "internal_value")
            )
            if len(values) == 1:
                scores[output] = values[0]
                continue
            # A root's value has 6 digits. Without regularisation, the leaves give the others.
            leaf_mean = np.average(values, weights=hessians)
            is_same = np.isclose(leaf_mean, split_values[0], rtol=5e-6, atol=0)
            scores[output] = leaf_mean if is_same else split_values[0]
        return self._score_factor * scores

    def recover_initial_scores(self, training: Dataset, *, is_fitted_on_data: bool) -> None:
        # `training` may lack the weights of a model that the user fitted, so its roots are used,
        # unless class weights make the mean gradient large.
        is_reweighted = self._get_objective() == "binary" and self._reweights_binary_classes()
        if not any(self._has_initial_scores) or not (is_fitted_on_data or is_reweighted):
            return
        y, weights = training.target.values, training.sample_weight
        if training.target.classes is not None:
            if (class_weights := self._compute_constructor_class_weights(training)) is not None:
                weights = training.weights * class_weights[y]
            y = np.unique(y, return_inverse=True)[1]
        params = {name: self._first_round.params[name] for name in _INITIAL_SCORE_PARAMS}
        params["reg_sqrt"] = str(self._is_enabled("reg_sqrt"))
        # A constant column has no split, so the model consists of the initial scores.
        constant = np.zeros((len(y), 1))
        with configure_runtime(0):
            booster = lightgbm.train(params, lightgbm.Dataset(constant, y, weight=weights), 1)
            scores = np.ravel(booster.predict(constant[:1], raw_score=True))
        self._recovered_scores = self._score_factor * scores
        for name in ("_leaf_values", "_trees"):
            vars(self).pop(name, None)

    @cached_property
    def n_rounds(self) -> int:
        return self._booster.current_iteration()

    @property
    def n_rounds_used(self) -> int:
        best_round = self._booster.best_iteration
        return min(best_round, self.n_rounds) if best_round > 0 else self.n_rounds

    @property
    def early_stopping(self) -> EarlyStopping | None:
        # A file lacks `best_iteration`, and ends at that round.
        has_parameter = int(self._get_param("early_stopping_round", "0")) > 0
        if self._booster.best_iteration <= 0 and not has_parameter:
            return None
        metric = self._find_stopping_metric()
        scoring = _SCORINGS_BY_METRIC.get(metric or "")
        if metric == "multi_error" and self._get_param("multi_error_top_k", "1") != "1":
            scoring = None
        return self._describe_early_stopping(self.n_rounds_used, metric, scoring)

    def _find_stopping_metric(self) -> str | None:
        """Return the metric that stopped the fit: of several, the first to stop improving."""
        evaluated = [name for scores in self._booster.best_score.values() for name in scores]
        metrics = list(dict.fromkeys(evaluated)) or self._get_param("metric", "").split(",")
        if len(metrics) == 1 or self._is_enabled("first_metric_only"):
            return metrics[0] or None
        for name, histories in getattr(self.estimator, "evals_result_", {}).items():
            for metric, history in histories.items():
                find_best = np.argmax if metric in _MAXIMISED_METRICS else np.argmin
                if name != "training" and find_best(history) + 1 == self.n_rounds_used:
                    return str(metric)
        return None

    @cached_property
    def learning_rate(self) -> float | None:
        model = self._saved_model
        is_shrunk = np.diff(model.leaf_offsets) > 1
        is_shrunk[: model.n_outputs] &= np.logical_not(self._has_initial_scores)
        rates = set(model.read_field("shrinkage")[is_shrunk].tolist())
        if not rates and "learning_rate" in model.params:
            return float(model.params["learning_rate"])
        return rates.pop() if len(rates) == 1 else None

    @property
    def max_depth(self) -> int | None:
        return max(int(self._get_param("max_depth", "0")), 0) or None

    @property
    def can_refit(self) -> bool:
        return not isinstance(self.estimator, NativeBooster) and self.learning_rate is not None

    def get_refit_params(self, *, has_validation: bool) -> dict[str, object]:
        # A clone lacks the arguments of `fit`: the categorical columns, metrics and callbacks.
        params: dict[str, object] = {"categorical_column": self._first_round.categorical_columns}
        params |= {"metric": self._get_param("metric", "") or None}
        stopping_aliases = self._find_constructor_aliases("early_stopping_round")
        if self.early_stopping is None or (has_validation and any(stopping_aliases.values())):
            return params
        size_aliases = self._find_constructor_aliases("num_iterations")
        return (
            params | dict.fromkeys(stopping_aliases, 0) | dict.fromkeys(size_aliases, self.n_rounds)
        )

    @cached_property
    def _leaf_values(self) -> Floats:
        """The leaf values of all trees, without the initial scores."""
        model = self._saved_model
        values = self._score_factor * model.read_field("leaf_value")
        n_first_leaves = np.diff(model.leaf_offsets[: model.n_outputs + 1])
        values[: n_first_leaves.sum()] -= np.repeat(self.initial_scores, n_first_leaves)
        return values

    @cached_property
    def _trees(self) -> list[Tree]:
        return self._saved_model.read_trees(self._leaf_values)

    def get_tree(self, index: int, output: int = 0) -> Tree:
        return self._trees[index * len(self.initial_scores) + output]

    def get_node_covers(self, term: int) -> list[Floats]:
        covers = self._saved_model.read_covers()[term :: len(self.initial_scores)]
        return covers[: self.n_rounds_used]

    def write_round_increments(self, matrix: Floats, increments: Floats) -> None:
        with configure_runtime(0):
            leaves = self._booster.predict(matrix, num_iteration=-1, pred_leaf=True)
        n_rounds, n_rows, n_outputs = increments.shape
        indices = np.reshape(leaves, (n_rows, -1)) + self._saved_model.leaf_offsets[:-1]
        values = self._leaf_values.take(indices).reshape(n_rows, n_rounds, n_outputs)
        increments[...] = values.transpose(1, 0, 2)


def _parse_first_round(booster: lightgbm.Booster) -> SavedModel:
    """Return the header, the parameters and the first round, which is quick for any model."""
    with configure_runtime(0):
        return SavedModel.parse(booster.model_to_string(num_iteration=1))
