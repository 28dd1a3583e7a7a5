"""The entry point for user input: validation of `X`, `y` and `model` against each other."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from treewidgets.models import defaults
from treewidgets.models.adapters import ModelAdapter, find_adapter, wrap_native_booster
from treewidgets.models.adapters.native_booster import NativeBooster
from treewidgets.models.model import Model
from treewidgets.models.pipelines import (
    find_search,
    find_threshold_classifier,
    get_expected_columns,
    get_final_step,
    has_user_preprocessing,
    is_fitted,
    predicts_classes,
    split_pipeline,
)
from treewidgets.models.prediction import make_missing_values_error, supports_missing_values
from treewidgets.models.target_transform import transform_target, unwrap_target_regressors
from treewidgets.validation.columns import infer_column_kind, to_floats
from treewidgets.validation.dataset import Dataset, check_data
from treewidgets.validation.features import Features, check_features
from treewidgets.validation.labels import format_name_list
from treewidgets.validation.limits import check_limit
from treewidgets.validation.types import Estimator, Table, Vector

type ModelKind = Literal["tree", "forest", "booster", "any"]

_DEFAULT_MODEL_FACTORIES: dict[ModelKind, Callable[[Dataset], Estimator]] = {
    "tree": defaults.make_default_tree,
    "forest": defaults.make_default_forest,
    "booster": defaults.make_default_booster,
    "any": defaults.make_default_forest,
}
_KIND_DESCRIPTIONS = {
    "tree": "a single tree, such as DecisionTreeRegressor or DecisionTreeClassifier",
    "forest": "a forest, such as RandomForestRegressor, or bagged trees",
    "booster": "a boosting model, such as GradientBoostingRegressor or XGBRegressor",
}
_WIDGETS_BY_KIND = {
    "tree": "PartitionViewer, PruningPath or ICEExplorer",
    "forest": "OOBCurve or ICEExplorer",
    "booster": "BoostingStepper or ICEExplorer",
}


def check_inputs(
    X: Table,
    y: Vector,
    model: Estimator,
    kind: ModelKind,
    sample_weight: Vector = None,
    groups: Vector = None,
) -> tuple[Dataset, Estimator]:
    """Return the validated data, and `model` or an unfitted default of `kind`. Fit no model.

    Unless `kind` is "any", a `TransformedTargetRegressor` is replaced by the model inside it, and
    the target by its transformation.
    """
    model = wrap_native_booster(model)
    target_wrappers: list[Estimator] = []
    if kind != "any":
        model, target_wrappers = unwrap_target_regressors(model)
    if model is None:
        data = check_data(X, y, sample_weight, groups)
        model = _DEFAULT_MODEL_FACTORIES[kind](data)
    else:
        _check_model(model, kind)
        data = check_data(
            X,
            y,
            sample_weight,
            groups,
            classify=predicts_classes(model),
            encoded_by_model=has_user_preprocessing(model),
        )
    features, target = _match_features_to_model(data.features, model), data.target
    for wrapper in target_wrappers:
        target = transform_target(target, wrapper)
    if (data_classes := target.classes) is not None:
        if isinstance(model, NativeBooster):
            model = model.label_classes(target)
        if is_fitted(model):
            classes = np.asarray(getattr(get_final_step(model), "classes_", data_classes))
            target = target.align_classes(classes, "the fitted model")
        elif len(data_classes) < 2:
            raise ValueError(
                f"y has only one class, {format_name_list(data_classes.tolist())}, and a "
                "classifier needs at least two. Include rows of another class."
            )
    return replace(data, features=features, target=target), model


def check_fitted_inputs(X: Table, model: Estimator) -> tuple[Features, Model]:
    """Return the validated features and the wrapped `model`, for callers that have no `y`."""
    model = wrap_native_booster(model)
    _check_model(model, "any")
    final_estimator = get_final_step(model)
    if not is_fitted(model):
        raise ValueError(
            f"{type(final_estimator).__name__} is not fitted. Call `model.fit(X, y)` first."
        )
    features = check_features(X, encoded_by_model=has_user_preprocessing(model))
    features = _match_features_to_model(features, model)
    if hasattr(final_estimator, "classes_"):
        return features, Model(model, np.asarray(final_estimator.classes_), features)
    if predicts_classes(model):
        # A classifier without `classes_` has one class for each column of `predict_proba`.
        n_classes = Model(model).predict(features.take(slice(1))).shape[1]
        return features, Model(model, np.arange(n_classes), features)
    return features, Model(model, None, features)


def _check_model(model: Estimator, kind: ModelKind) -> None:
    """Raise unless `model` is a supported estimator of `kind`, within the size limits."""
    if isinstance(model, type):
        raise TypeError(
            f"`model` is a class. Add brackets to create an instance: `{model.__name__}()`."
        )
    final_estimator = get_final_step(model)
    name = type(final_estimator).__name__
    if not hasattr(final_estimator, "predict"):
        raise TypeError(
            f"`model` must be a model with a `predict` method, and {name} has none. "
            "Pass a scikit-learn model, such as `RandomForestRegressor()`"
            f"{', or a function of a table' if kind == 'any' else ''}."
        )
    if (search := find_search(model)) is not None and not search.refit:
        raise ValueError("A search with refit=False has no `best_estimator_`. Set refit=True.")
    adapter = find_adapter(final_estimator)
    if adapter is not None and getattr(final_estimator, "n_outputs_", 1) > 1:
        raise ValueError(f"{name} was fitted on several targets. Fit it on a single `y`.")
    if hasattr(final_estimator, "classes_"):
        check_limit(name, len(final_estimator.classes_), "classes")
    if adapter is not None:
        check_limit(name, adapter.get_planned_size(), "trees")
    if kind == "any":
        return
    if adapter is None or adapter.kind != kind:
        widget_names = "ICEExplorer" if adapter is None else _WIDGETS_BY_KIND[adapter.kind]
        raise TypeError(
            f"`model` must be {_KIND_DESCRIPTIONS[kind]}. To see a {name}, use {widget_names}."
        )
    if kind != "booster" and (wrapper := find_threshold_classifier(model)) is not None:
        raise TypeError(
            f"{type(wrapper).__name__} cannot be shown: the classes in the leaves and the error "
            f"rates would ignore its threshold. Pass the {name} inside it, or use ICEExplorer."
        )
    adapter.check_options()


def _match_features_to_model(features: Features, model: Estimator) -> Features:
    """Return `features` in the order of `model`, after checking that it accepts their values."""
    is_prefit = is_fitted(model)
    transformers, final_estimator = split_pipeline(model)
    adapter = None if transformers else find_adapter(final_estimator)
    if is_prefit and (expected := get_expected_columns(model)) is not None:
        if adapter is not None and not isinstance(expected, int):
            keys = {adapter.to_stored_name(str(key)): key for key in features.keys}
            expected = [keys.get(str(name), name) for name in expected]
        features = features.align_columns(expected, "the fitted model")
    if adapter is None:
        return features
    features = _convert_declared_columns(features, adapter)
    frame = features.frame
    if is_prefit and not adapter.supports_categories(frame):
        _check_numeric_columns(features, adapter)
    if not supports_missing_values(final_estimator):
        columns = zip(features.names, features.kinds, frame.isna().any(), strict=True)
        # An unfitted model gets a `LevelEncoder`, which encodes missing levels as a dummy.
        names = [
            name
            for name, kind, has_missing in columns
            if has_missing and (is_prefit or kind in ("number", "boolean"))
        ]
        if names:
            raise make_missing_values_error(final_estimator, names)
    return features


def _convert_declared_columns(features: Features, adapter: ModelAdapter) -> Features:
    """Make a categorical of each numeric column whose values the estimator takes as levels."""
    frame, kinds = features.frame.copy(deep=False), list(features.kinds)
    for index in np.flatnonzero(adapter.find_declared_categorical(frame)).tolist():
        if kinds[index] == "number":
            values = to_floats(frame.iloc[:, index])
            levels = np.unique(values[~np.isnan(values)])
            levels = levels if (levels % 1).any() else levels.astype(np.int64)
            codes = pd.Index(levels).get_indexer(pd.Index(values))
            frame.isetitem(index, pd.Categorical.from_codes(codes, pd.Index(levels)))
            kinds[index] = "category"
    return replace(features, frame=frame, kinds=tuple(kinds))


def _check_numeric_columns(features: Features, adapter: ModelAdapter) -> None:
    """Raise `TypeError` for an undeclared column of text, or of categories that are not numbers."""
    final_estimator = adapter.estimator
    is_declared = adapter.find_declared_categorical(features.frame)
    for index, kind in enumerate(features.kinds):
        if kind == "category":
            kind = infer_column_kind(features.frame.iloc[:, index].cat.categories.to_series())
        if kind not in ("number", "boolean") and not is_declared[index]:
            raise TypeError(
                f"Column {features.names[index]!r} holds labels, which the fitted "
                f"{type(final_estimator).__name__} does not accept. Encode X as it was for "
                "`fit`, or pass the whole Pipeline."
            )
