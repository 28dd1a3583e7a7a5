"""The code in the "code" tab of `PruningPath`, which gives the subtree that is shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from treewidgets.models.encoder import LevelEncoder
from treewidgets.models.fitting import Fit, compute_centring_offset
from treewidgets.models.pipelines import get_final_step, has_user_preprocessing, is_fitted
from treewidgets.stats.pruning.path import PruningResult
from treewidgets.stats.pruning.routing import PathRouting, accumulate_by_step
from treewidgets.validation.types import Estimator, Ints
from treewidgets.viewmodels.code_generation import format_constructor_call, format_keyword_arguments

_ALPHA_NOTE = (
    "This ccp_alpha lies well inside the tree's interval, so rounding cannot change the tree."
)


class _Slot:
    """Marks a value that depends on the subtree, with a character that no `repr` contains."""

    def __repr__(self) -> str:
        return "\0"


_SLOT = _Slot()


@dataclass(frozen=True, eq=False)
class TreeCode:
    """Code that is `parts[0]`, the subtree's argument, `parts[1]`, its checksum and `parts[2]`."""

    parts: list[str]
    note: str
    # Whether the argument is `ccp_alpha`. Otherwise it is the number of leaves.
    uses_alpha: bool
    # For each subtree, the sum of the squares of its nodes' numbers of rows.
    checksums: Ints

    def format_values(self, result: PruningResult, steps: Ints) -> list[list[str]]:
        """Return the argument and the checksum of the subtree at each of `steps`."""
        sizes = result.table["n_leaves"].to_numpy(np.intp)[steps].tolist()
        arguments = map(result.ccp_alpha, sizes) if self.uses_alpha else sizes
        return [
            [repr(argument), str(checksum)]
            for argument, checksum in zip(arguments, self.checksums[steps], strict=True)
        ]

    def format_text(self, result: PruningResult, step: int) -> str:
        """Return the code for the subtree at `step`."""
        values = [*self.format_values(result, np.array([step]))[0], ""]
        return "".join(part + value for part, value in zip(self.parts, values, strict=True))


class _Recipe(NamedTuple):
    imports: list[str]
    # Statements that assign the fitted tree to a variable.
    statements: list[str]
    # The number of pipelines around the tree in that variable.
    pipeline_depth: int
    note: str


class _Arguments:
    """The widget's arguments, each as the user's expression or as a placeholder such as `<X>`."""

    def __init__(self, expressions: Mapping[str, str]) -> None:
        self._expressions = expressions
        self.placeholders: list[str] = []

    def format(self, name: str) -> str:
        if name in self._expressions:
            return self._expressions[name]
        # This is a syntax error, so it cannot run on a variable that happens to have the name.
        self.placeholders.append(f"<{name}>")
        return f"<{name}>"


def generate_tree_code(
    result: PruningResult,
    routing: PathRouting,
    values: Mapping[str, Any],
    expressions: Mapping[str, str],
) -> TreeCode:
    """Return plain scikit-learn code if that gives the subtrees, and else a `pruning_path` call.

    `values` holds the widget's `X`, `y` and `model`, and `expressions` the source text of any of
    its arguments.
    """
    arguments, fit = _Arguments(expressions), result.fit
    is_name_taken = any(re.search(r"\btree\b", text) for text in expressions.values())
    variable = "pruned_tree" if is_name_taken else "tree"
    obstacle = _find_sklearn_obstacle(result, values)
    if obstacle:
        recipe = _write_path_call(variable, result, values["model"], arguments, obstacle)
    else:
        recipe = _write_sklearn_fit(variable, fit, values["model"], arguments)
    final_step = variable + "[-1]" * recipe.pipeline_depth
    lines = [
        *recipe.imports,
        "",
        *_write_placeholder_comment(arguments.placeholders),
        *recipe.statements,
        "",
        "# Check that your variables have not changed.",
        f"assert ({final_step}.tree_.n_node_samples**2).sum() == {_SLOT}",
    ]
    node_sizes = routing.sum_by_node(np.sign(routing.data.weights))
    checksums = accumulate_by_step(routing.entry_steps, node_sizes**2, routing.n_steps)
    parts = "\n".join(lines).split(repr(_SLOT))
    return TreeCode(parts, recipe.note, not obstacle, checksums.astype(np.intp))


def _write_placeholder_comment(placeholders: list[str]) -> list[str]:
    if not placeholders:
        return []
    return [f"# Replace {', '.join(placeholders)} with what you passed to PruningPath."]


def _find_sklearn_obstacle(result: PruningResult, values: Mapping[str, Any]) -> str:
    """Return the reason why `fit(X, y)` with a `ccp_alpha` does not give the subtrees, or ""."""
    fit, model, X = result.fit, values["model"], values["X"]
    if result.prune_by == "error":
        return "No ccp_alpha gives a tree pruned by misclassification."
    if fit.is_fitted_on_data and compute_centring_offset(fit.model.adapter, fit.data):
        return "y is so far from 0 that a plain fit would round away its variation."
    steps = [fit.model.final_estimator, *fit.model.transformers]
    if not all(isinstance(seed, Integral) for step in steps for seed in _get_seeds(step).values()):
        return "Your model has no integer random_state, so a new fit could give another tree."
    if _needs_clone(fit) and _get_innermost_step(model) is not get_final_step(model):
        return "Your model wraps the tree, so its ccp_alpha cannot be set directly."
    is_same_table = (isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype != object) or (
        isinstance(X, pd.DataFrame) and X.columns.equals(fit.data.features.frame.columns)
    )
    if not is_same_table or not np.array_equal(values["y"], fit.data.target.labels):
        return "X or y must be converted before the tree is fitted."
    return ""


def _write_path_call(
    variable: str, result: PruningResult, model: Estimator, arguments: _Arguments, reason: str
) -> _Recipe:
    texts = [arguments.format("X"), arguments.format("y")]
    if model is not None:
        texts.append(f"model={arguments.format('model')}")
    if result.prune_by == "error":
        texts.append("prune_by='error'")
    if result.fit.data.sample_weight is not None:
        texts.append(f"sample_weight={arguments.format('sample_weight')}")
    # The subtrees do not depend on the folds, and two are the quickest.
    statement = f"{variable} = tw.pruning_path({', '.join(texts)}, cv=2).tree({_SLOT})"
    pipeline_depth = len(_list_step_names(result.tree(1)))
    return _Recipe(["import treewidgets as tw"], [statement], pipeline_depth, reason)


def _write_sklearn_fit(variable: str, fit: Fit, model: Estimator, arguments: _Arguments) -> _Recipe:
    tree, name = fit.model.final_estimator, fit.model.name
    encoder = next(iter(fit.model.transformers), None)
    if _needs_clone(fit):
        imports = ["from sklearn.base import clone"]
        step_names = _list_step_names(model)
        encoder_name = model.steps[0][0] if step_names else ""
        fitted_seeds = {} if is_fitted(model) else _get_seeds(fit.model.estimator)
        added_seeds = {
            key: fitted_seeds[key]
            for key, seed in _get_seeds(model).items()
            if seed is None and key in fitted_seeds
        }
        parameters = format_keyword_arguments(
            {"__".join([*step_names, "ccp_alpha"]): _SLOT} | added_seeds
        )
        expression = f"clone({arguments.format('model')}).set_params({parameters})"
    else:
        imports = [f"from {type(tree).__module__.removesuffix('._classes')} import {name}"]
        expression = format_constructor_call(tree, ccp_alpha=_SLOT)
        step_names, encoder_name = [], "levelencoder"
        if encoder is not None:
            imports[:0] = ["import treewidgets as tw", "from sklearn.pipeline import make_pipeline"]
            steps = f"    tw.{format_constructor_call(encoder)},\n    {expression},\n"
            expression = f"make_pipeline(\n{steps})"
            step_names = [name.lower()]

    texts = [arguments.format("X"), arguments.format("y")]
    if fit.data.sample_weight is not None:
        weights = arguments.format("sample_weight")
        keys = ["__".join([*step_names, "sample_weight"])]
        if isinstance(encoder, LevelEncoder) and encoder.encoding == "target":
            keys.append(f"{encoder_name}__sample_weight")
        for key in keys:
            texts.append(f"{key}={weights}" if key.isidentifier() else f"**{{{key!r}: {weights}}}")
    statements = [f"{variable} = {expression}", f"{variable}.fit({', '.join(texts)})"]
    return _Recipe(imports, statements, len(step_names), _ALPHA_NOTE)


def _needs_clone(fit: Fit) -> bool:
    """Return whether the model has steps or parameter values that cannot be written as literals."""
    if has_user_preprocessing(fit.model.estimator):
        return True
    # A value such as `np.int64(1)` or `Index([...])` has a parenthesis of its own.
    return format_constructor_call(fit.model.final_estimator).count("(") > 1


def _get_seeds(estimator: Estimator) -> dict[str, object]:
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return {key: seed for key, seed in parameters.items() if key.endswith("random_state")}


def _list_step_names(estimator: Estimator) -> list[str]:
    """Return the names of the last steps of `estimator` and of any pipeline nested in it."""
    if not isinstance(estimator, Pipeline):
        return []
    name, last_step = estimator.steps[-1]
    return [name, *_list_step_names(last_step)]


def _get_innermost_step(estimator: Estimator) -> Estimator:
    """Return the last step of nested pipelines, without unwrapping any other meta-estimator."""
    return _get_innermost_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator
