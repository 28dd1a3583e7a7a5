"""The adapter for XGBoost's estimators and its `Booster`, imported only when one is passed."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from scipy import sparse
from scipy.special import logit, softmax
from sklearn.base import is_classifier

from treewidgets.models import losses
from treewidgets.models.adapters.base import UnsupportedOptionError
from treewidgets.models.adapters.booster import BoosterAdapter, EarlyStopping
from treewidgets.models.adapters.native_booster import NativeBooster
from treewidgets.models.adapters.runtime import configure_runtime
from treewidgets.models.adapters.xgboost_model import (
    SavedModel,
    SavedTree,
    SavedWeights,
    derive_learning_rate,
    parse_model,
)
from treewidgets.models.losses import Loss
from treewidgets.models.tree import LEAF, Tree, join_trees
from treewidgets.validation.columns import infer_column_kind, to_floats
from treewidgets.validation.dataset import Dataset
from treewidgets.validation.types import Bools, Floats, Table, Vector

# For each supported objective, a function from its parameters in the booster to its loss.
_LOSS_FACTORIES: dict[str, Callable[[dict[str, Any]], Loss]] = {
    "reg:squarederror": lambda _: losses.make_squared_error(),
    "reg:absoluteerror": lambda _: losses.make_absolute_error(),
    "reg:quantileerror": lambda params: losses.make_pinball_loss(params["quantile_alpha"][0]),
    "reg:pseudohubererror": lambda params: losses.make_pseudo_huber_loss(params["huber_slope"]),
    "count:poisson": lambda _: losses.make_tweedie_deviance(1),
    "reg:gamma": lambda _: losses.make_tweedie_deviance(2),
    "reg:tweedie": lambda params: losses.make_tweedie_deviance(params["tweedie_variance_power"]),
    "reg:logistic": lambda _: losses.make_log_loss(),
    "binary:logistic": lambda _: losses.make_log_loss(),
    "multi:softprob": lambda _: losses.make_multiclass_log_loss(),
    "multi:softmax": lambda _: losses.make_multiclass_log_loss(),
}
_CLASSIFIER_OBJECTIVES = ("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax")
_SCORINGS_BY_METRIC = {
    "rmse": "neg_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "logloss": "neg_log_loss",
    "mlogloss": "neg_log_loss",
    "error": "accuracy",
    "merror": "accuracy",
    "auc": "roc_auc",
}
# Loading a file resets the learning rate and the depth to these defaults.
_DEFAULT_RATE_AND_DEPTH = (0.3, 6)
# The link function for each `Loss.scale`. Any other scale has the identity link.
_LINK_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {"log": np.log, "log-odds": logit}
# Beyond this ratio of the target's mean to its standard deviation, float32 loses the variation.
_MAX_MEAN_TO_STD_RATIO = 1e5


class _RoundCounter(xgboost.callback.TrainingCallback):
    n_rounds = 0

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        self.n_rounds = epoch + 1
        return False


class XGBoostBooster(NativeBooster):
    """An `xgboost.Booster` with scikit-learn's interface."""

    def __init__(self, booster: xgboost.Booster) -> None:
        config = _read_config(booster)
        self._objective = config["objective"]["name"]
        is_binary = self._objective == "binary:logistic"
        n_classes = 2 if is_binary else int(config["learner_model_param"]["num_class"])
        names = None if booster.feature_names is None else list(booster.feature_names)
        super().__init__(booster, booster.num_features(), names, n_classes)
        self.n_outputs_ = int(config["learner_model_param"]["num_target"])

    def _predict_outputs(self, X: Table) -> Floats:
        # This objective predicts the most likely class, and not the probabilities.
        needs_softmax = self._objective == "multi:softmax"
        outputs = self.booster.predict(
            xgboost.DMatrix(X, enable_categorical=True),
            output_margin=needs_softmax,
            validate_features=False,
        )
        return softmax(outputs, axis=1) if needs_softmax else outputs


# Captions and error messages show the name of the class.
XGBoostBooster.__name__ = "XGBoost Booster"


class XGBoostAdapter(BoosterAdapter):
    """`XGBRegressor`, `XGBClassifier` or `XGBoostBooster`, with the tree booster.

    A fitted model is read from its booster, since `load_model` does not restore the parameters of
    the estimator.
    """

    requires_class_codes = True
    forbidden_name_characters = frozenset("[]<")
    # XGBoost sums in single precision.
    relative_precision = 2e-6

    def _get_params(self) -> dict[str, Any]:
        """Return the booster's parameters if there is one, and otherwise the estimator's."""
        params = {}
        if not isinstance(self.estimator, NativeBooster):
            if callable(self.estimator.objective):
                return {"objective": "custom"}
            params = self.estimator.get_xgb_params()
        if not self.estimator.__sklearn_is_fitted__():
            default = "binary:logistic" if is_classifier(self.estimator) else "reg:squarederror"
            return params | {"objective": params["objective"] or default}
        booster_config = self._config["gradient_booster"]
        return self._objective_params | {
            "objective": self._config["objective"]["name"],
            "booster": params.get("booster") or booster_config["name"],
            "num_parallel_tree": int(
                booster_config.get("gbtree_model_param", {}).get("num_parallel_tree", 1)
            ),
            **{name: params.get(name) for name in ("rate_drop", "one_drop")},
        }

    def check_options(self) -> None:
        params = self._get_params()

        def make_error(name: str, reason: str) -> UnsupportedOptionError:
            return UnsupportedOptionError(self.estimator, f"{name}={params[name]!r}", reason)

        is_for_classes = is_classifier(self.estimator)
        regressor_objectives = [name for name in _LOSS_FACTORIES if not name.startswith("multi:")]
        objectives = _CLASSIFIER_OBJECTIVES if is_for_classes else regressor_objectives
        if params["objective"] not in objectives:
            raise make_error("objective", f"use one of {', '.join(objectives)}.")
        if params.get("booster") not in (None, "gbtree"):
            raise make_error("booster", "it is not a plain sum of trees. Use 'gbtree'.")
        for name in ("rate_drop", "one_drop"):
            if params.get(name):
                raise make_error(name, f"dropout reweights earlier rounds. Omit `{name}`.")
        if (params.get("num_parallel_tree") or 1) > 1:
            raise make_error("num_parallel_tree", "each round must add one tree.")
        if np.size(params.get("quantile_alpha", 0.5)) > 1:
            raise make_error("quantile_alpha", "fit one quantile at a time.")
        if not is_for_classes and params.get("scale_pos_weight") not in (None, 1):
            raise make_error("scale_pos_weight", "class weights need an XGBClassifier.")
        if self.estimator.__sklearn_is_fitted__():
            params |= self._read_tree_options()
        if params.get("booster") == "dart":
            raise make_error("booster", "dropout (`rate_drop`) reweights earlier rounds.")
        if params.get("multi_strategy") == "multi_output_tree":
            raise make_error("multi_strategy", "use 'one_output_per_tree'.")

    def _read_tree_options(self) -> dict[str, str]:
        """Return the parameters that a saved model shows only in its trees."""
        if not self.n_rounds:
            raise UnsupportedOptionError(self.estimator, "no trees", "fit at least one round.")
        with configure_runtime(0):
            first_round = parse_model(self._booster[:1].save_raw("json"), SavedTree)
        has_vector_leaves = int(first_round.trees[0].tree_param["size_leaf_vector"]) > 1
        return {
            "booster": "dart" if first_round.weight_drop else "gbtree",
            "multi_strategy": "multi_output_tree" if has_vector_leaves else "one_output_per_tree",
        }

    def check_target_precision(self, mean: float, std: float) -> None:
        if 0 < std * _MAX_MEAN_TO_STD_RATIO < abs(mean):
            raise ValueError(
                f"y has mean {mean:.3g} and standard deviation {std:.3g}, and XGBoost keeps only "
                "seven significant digits. Centre it first: `y - y.mean()`."
            )

    def get_planned_size(self) -> int:
        if self.estimator.__sklearn_is_fitted__():
            return self.n_rounds
        return int(self.estimator.get_num_boosting_rounds())

    def supports_categories(self, frame: pd.DataFrame) -> bool:
        has_text = any(infer_column_kind(series) == "text" for _, series in frame.items())
        return bool(getattr(self.estimator, "enable_categorical", True)) and not has_text

    def get_categorical_params(self, data: Dataset, columns: list[int]) -> dict[str, object] | None:
        params = self.estimator.get_params()
        if not params["enable_categorical"] or params["tree_method"] == "exact":
            return None
        if params["booster"] == "gblinear":
            return None
        indices = range(len(data.features.keys))
        return {"feature_types": ["c" if index in columns else "q" for index in indices]}

    def get_class_weights(self, training: Dataset) -> Floats | None:
        classes, params = training.target.classes, self._get_params()
        is_binary = classes is not None and len(classes) == 2
        if not is_binary or params["objective"].startswith("multi:"):
            return None
        weight = params.get("scale_pos_weight")
        return None if weight in (None, 1) else np.array([1.0, weight])

    def _find_callbacks[Callback](self, callback_class: type[Callback]) -> list[Callback]:
        callbacks = getattr(self.estimator, "callbacks", None) or ()
        return [callback for callback in callbacks if isinstance(callback, callback_class)]

    def get_fit_params(
        self, y: Vector, get_validation: Callable[[], tuple[Table, Vector, Floats]]
    ) -> dict[str, Any]:
        callbacks = self._find_callbacks(xgboost.callback.EarlyStopping)
        if not (self.estimator.early_stopping_rounds or callbacks):
            return {}
        inputs, validation_y, weights = get_validation()
        return {
            "eval_set": [(inputs, validation_y)],
            "sample_weight_eval_set": [weights],
            "verbose": False,
        }

    @contextmanager
    def track_progress(self) -> Iterator[Callable[[], int]]:
        counter, callbacks = _RoundCounter(), self.estimator.callbacks
        self.estimator.callbacks = [counter, *(callbacks or ())]
        try:
            yield lambda: counter.n_rounds
        finally:
            self.estimator.callbacks = callbacks

    def to_matrix(self, inputs: Table) -> Floats:
        if sparse.issparse(inputs):
            # XGBoost treats the implicit entries of a sparse matrix as missing, not as 0.
            entries = inputs.tocoo()
            inputs = np.full(entries.shape, np.nan, dtype=self.dtype)
            inputs[entries.row, entries.col] = entries.data
        elif isinstance(inputs, pd.DataFrame) and any(inputs.dtypes == "category"):
            columns = enumerate(series for _, series in inputs.items())
            inputs = np.column_stack([self._encode_column(*column) for column in columns])
        matrix, missing_value = super().to_matrix(inputs), getattr(self.estimator, "missing", None)
        if missing_value is None or np.isnan(missing_value):
            return matrix
        return np.where(matrix == self.dtype(missing_value), self.dtype(np.nan), matrix)

    def _encode_column(self, index: int, series: pd.Series) -> Floats:
        """Return column `index` as floats, with levels replaced by their codes in training."""
        if infer_column_kind(series) != "category":
            return to_floats(series)
        # A model fitted on an array of codes has no levels, and uses the column's own codes.
        if saved_levels := self._saved_model.cats.enc:
            levels = saved_levels[index].to_list()
            if unknown_levels := set(series.dropna().unique()) - set(levels):
                raise ValueError(
                    f"Column {series.name!r} has the level {unknown_levels.pop()!r}, which the "
                    "XGBoost model was not fitted with. Drop those rows, or refit the model."
                )
            series = series.cat.set_categories(levels)
        codes = series.cat.codes.to_numpy()
        return np.where(codes < 0, np.nan, codes)

    @property
    def _booster(self) -> xgboost.Booster:
        is_native = isinstance(self.estimator, NativeBooster)
        return self.estimator.booster if is_native else self.estimator.get_booster()

    @cached_property
    def _model_json(self) -> bytearray:
        with configure_runtime(0):
            return self._booster.save_raw("json")

    @cached_property
    def _saved_model(self) -> SavedModel[SavedTree]:
        return parse_model(self._model_json, SavedTree)

    @cached_property
    def _leaf_values(self) -> list[Floats]:
        """Each tree's values by node index. The entries of split nodes are thresholds."""
        return [np.fromiter(tree.split_conditions, np.float32) for tree in self._saved_model.trees]

    @cached_property
    def _config(self) -> dict[str, Any]:
        return _read_config(self._booster)

    @cached_property
    def _objective_params(self) -> dict[str, Any]:
        """The objective's numeric parameters, such as `quantile_alpha`."""
        groups = (group for group in self._config["objective"].values() if isinstance(group, dict))
        return {
            name: json.loads(text, parse_float=_parse_float32)
            for group in groups
            for name, text in group.items()
            if self._config["objective"]["name"] in _LOSS_FACTORIES
        }

    @cached_property
    def loss(self) -> Loss:
        return _LOSS_FACTORIES[self._config["objective"]["name"]](self._objective_params)

    @cached_property
    def initial_scores(self) -> Floats:
        n_outputs = max(1, int(self._config["learner_model_param"]["num_class"]))
        link = _LINK_FUNCTIONS.get(self.loss.scale, np.asarray)
        intercepts = np.float32(json.loads(self._config["learner_model_param"]["base_score"]))
        # In float32, the staged scores have the same rounding errors as XGBoost's own.
        return np.broadcast_to(link(intercepts), n_outputs).astype(np.float32)

    @cached_property
    def n_rounds(self) -> int:
        return int(self._booster.num_boosted_rounds())

    @property
    def n_rounds_used(self) -> int:
        # `Booster.predict` ignores `best_iteration`, so `XGBoostBooster` does not have it.
        return int(getattr(self.estimator, "best_iteration", self.n_rounds - 1)) + 1

    @property
    def early_stopping(self) -> EarlyStopping | None:
        if (best_iteration := self._booster.attr("best_iteration")) is None:
            return None
        # The last metric is the one that is monitored, unless a callback names another.
        histories = list(getattr(self.estimator, "evals_result_", {}).values())
        metrics = [metric["name"] for metric in self._config["metrics"]]
        metrics += histories[-1] if histories else []
        callbacks = self._find_callbacks(xgboost.callback.EarlyStopping)
        metrics += [callback.metric_name for callback in callbacks if callback.metric_name]
        if not metrics:
            score = self._booster.attr("best_score")
            return EarlyStopping(
                int(best_iteration) + 1, None, score=float(score) if score else None
            )
        metric = metrics[-1]
        scoring = _SCORINGS_BY_METRIC.get(metric)
        if metric == "auc" and len(self.initial_scores) > 1:
            scoring = "roc_auc_ovr_weighted"
        return self._describe_early_stopping(int(best_iteration) + 1, metric, scoring)

    @property
    def _is_restored(self) -> bool:
        """Whether the estimator was restored by `load_model`, which sets `base_score` to a list."""
        return isinstance(getattr(self.estimator, "base_score", None), list)

    @cached_property
    def _configured_rate_and_depth(self) -> tuple[float, int] | None:
        """The values in the configuration, or None if loading a file may have reset them."""
        params = self._config["gradient_booster"]["tree_train_param"]
        values = _parse_float32(params["eta"]), int(params["max_depth"])
        is_native = isinstance(self.estimator, NativeBooster)
        is_reset = self._is_restored or (is_native and values == _DEFAULT_RATE_AND_DEPTH)
        return None if is_reset else values

    @property
    def _has_rate_schedule(self) -> bool:
        return bool(self._find_callbacks(xgboost.callback.LearningRateScheduler))

    @cached_property
    def learning_rate(self) -> float | None:
        configured = self._configured_rate_and_depth
        if configured is not None and self.can_refit:
            return configured[0]
        # After a schedule of rates, the configuration has the last one.
        derived = derive_learning_rate(parse_model(self._model_json, SavedWeights).trees)
        if configured is None or self._has_rate_schedule:
            return derived
        if derived is None:
            return configured[0] if self._adjusts_leaves else None
        return configured[0] if math.isclose(configured[0], derived, rel_tol=1e-3) else derived

    @property
    def _adjusts_leaves(self) -> bool:
        """Whether leaves can be clipped or refitted, so that they do not show the learning rate."""
        params = self._config["gradient_booster"]["tree_train_param"]
        return (
            self._config["objective"]["name"] in ("reg:absoluteerror", "reg:quantileerror")
            or float(params["max_delta_step"]) > 0
            or "1" in params["monotone_constraints"]
        )

    @cached_property
    def max_depth(self) -> int | None:
        if self._configured_rate_and_depth is not None:
            return self._configured_rate_and_depth[1] or None
        indices = np.ndindex(self.n_rounds, len(self.initial_scores))
        trees = join_trees([self.get_tree(*index) for index in indices])
        return max(1, len(list(trees.iterate_splits_by_depth())))

    @property
    def can_refit(self) -> bool:
        is_native = isinstance(self.estimator, NativeBooster)
        return not (is_native or self._is_restored or self._has_rate_schedule)

    def get_refit_params(self, *, has_validation: bool) -> dict[str, object]:
        params: dict[str, object] = {}
        if self.early_stopping is not None and not has_validation:
            params = {"early_stopping_rounds": None, "n_estimators": self.n_rounds}
        if stoppers := self._find_callbacks(xgboost.callback.EarlyStopping):
            # A used callback holds the scores of its fit, and would compare the clone's with them.
            new_stoppers = [
                xgboost.callback.EarlyStopping(
                    rounds=stopper.rounds,
                    metric_name=stopper.metric_name,
                    maximize=stopper.maximize,
                    save_best=stopper.save_best,
                    min_delta=stopper._min_delta,
                )
                for stopper in stoppers
                if has_validation
            ]
            others = [callback for callback in self.estimator.callbacks if callback not in stoppers]
            params["callbacks"] = others + new_stoppers
        return params

    def get_tree(self, index: int, output: int = 0) -> Tree:
        return self._get_tree_and_covers(index, output)[0]

    def get_node_covers(self, term: int) -> list[Floats]:
        return [self._get_tree_and_covers(index, term)[1] for index in range(self.n_rounds_used)]

    @cached_property
    def _get_tree_and_covers(self) -> Callable[[int, int], tuple[Tree, Floats]]:
        return cache(partial(_read_tree_and_covers, self._saved_model, len(self.initial_scores)))

    def write_round_increments(self, matrix: Floats, increments: Floats) -> None:
        with configure_runtime(matrix.size):
            rows = xgboost.DMatrix(matrix)
            leaves = self._booster.predict(rows, pred_leaf=True, validate_features=False)
        leaves_by_tree = leaves.reshape(len(matrix), -1).T.astype(np.int32, order="C")
        for tree_index, values in enumerate(self._leaf_values):
            round_index, output = divmod(tree_index, len(self.initial_scores))
            increments[round_index, :, output] = values.take(leaves_by_tree[tree_index])


def _read_config(booster: xgboost.Booster) -> dict[str, Any]:
    with configure_runtime(0):
        return json.loads(booster.save_config())["learner"]


def _parse_float32(text: str) -> float:
    """Return the shortest decimal that equals `text` in float32: 0.3 for "0.300000012"."""
    return float(str(np.float32(text)))


def _read_tree_and_covers(
    model: SavedModel[SavedTree], n_outputs: int, index: int, output: int
) -> tuple[Tree, Floats]:
    saved_tree = model.trees[index * n_outputs + output]
    left = np.fromiter(saved_tree.left_children, np.intp)
    conditions = np.fromiter(saved_tree.split_conditions, np.float32).astype(np.float64)
    is_leaf = left == LEAF
    tree = Tree(
        left=left,
        right=np.fromiter(saved_tree.right_children, np.intp),
        feature=np.where(is_leaf, 0, np.fromiter(saved_tree.split_indices, np.intp)),
        threshold=conditions,
        missing_left=np.fromiter(saved_tree.default_left, bool),
        value=np.where(is_leaf, conditions, 0.0)[:, None],
        gain=np.where(is_leaf, 0.0, np.fromiter(saved_tree.loss_changes, np.float64)),
        level_left=_read_categorical_splits(saved_tree),
        strict=True,
    )
    covers = np.fromiter(saved_tree.sum_hessian, np.float64)
    if not int(saved_tree.tree_param["num_deleted"]):
        return tree, covers
    # Nodes pruned by `gamma` remain in the arrays, unreachable from the root.
    tree, kept_nodes = tree.prune(~is_leaf)
    return tree, covers[kept_nodes]


def _read_categorical_splits(tree: SavedTree) -> dict[int, Bools]:
    """Return `Tree.level_left`. Every code that XGBoost does not list for a split goes left."""
    level_left = {}
    for node, start, size in zip(
        tree.categories_nodes, tree.categories_segments, tree.categories_sizes, strict=True
    ):
        right_codes = tree.categories[start : start + size]
        level_left[node] = np.ones(max(right_codes, default=0) + 2, dtype=bool)
        level_left[node][right_codes] = False
    return level_left
