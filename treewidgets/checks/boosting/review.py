"""Runs a student's boosting loop and finds its first incorrect round.

Each tree is checked against the residuals of the student's own earlier trees, not against a
reference fit: two correct loops can break a tie between splits differently, and then differ in
every later round.
"""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from treewidgets.checks.boosting.diagnosis import LoopState, diagnose_tree, predict_tree
from treewidgets.models.adapters import DecisionTreeAdapter
from treewidgets.models.pipelines import is_fitted
from treewidgets.models.tree import Tree
from treewidgets.progress import show_progress
from treewidgets.stats.boosting.path import BoostingResult, get_booster
from treewidgets.validation.types import Estimator, Floats

# `boost(X, y, n_rounds, learning_rate, max_depth)`, which should return `(start, trees)`.
type BoostingLoop = Callable[[Floats, Floats, int, float, int | None], Any]

_MAX_EXCEPTION_LENGTH = 400


@dataclass(frozen=True, eq=False)
class LoopReview:
    """The result of checking a student's boosting loop, available as `BoostingStepper.review`.

    Attributes
    ----------
    message : str
        Whether the loop is correct and, if not, a hint at the mistake.
    is_right : bool
        Whether every round is correct.
    first_wrong : int or None
        The first incorrect round, where round 0 is the initial constant. None if the loop is
        correct, raised an exception or did not return `(start, trees)`.
    train_error : ndarray
        The loop's mean squared error after each round. Empty if its result could not be used.
    start : float
        The loop's initial constant.
    trees : tuple of Tree
        The loop's trees, with their values multiplied by the learning rate.

    Examples
    --------
    >>> import treewidgets as tw
    >>> boston = tw.load_dataset("boston")
    >>> def boost(X, y, n_rounds, learning_rate, max_depth):
    ...     return 0.0, []
    >>> tw.BoostingStepper(boston[["rm"]], boston["medv"], boost=boost).review.message
    'Your boost first goes wrong in round 0. The start must be the mean of y.'
    """

    message: str
    is_right: bool = False
    first_wrong: int | None = None
    train_error: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    start: float = field(default=np.nan, repr=False)
    trees: tuple[Tree, ...] = field(default=(), repr=False)

    def compute_staged_predictions(self, matrix: Floats) -> Floats:
        """Compute the loop's predictions from round 0 on.

        Parameters
        ----------
        matrix : ndarray of shape (n_rows, n_columns)
            The encoded features, with the columns that the loop received.

        Returns
        -------
        ndarray of shape (n_trees + 1, n_rows)
            The prediction for each row after each round.
        """
        increments = [predict_tree(tree, matrix) for tree in self.trees]
        return np.cumsum([np.full(len(matrix), self.start), *increments], axis=0)


class _InvalidReturnValueError(Exception):
    """The loop did not return a constant and a list of fitted trees."""

    def __init__(self, hint: str) -> None:
        super().__init__(f"Your boost must return (start, trees). {hint}")


def review_loop(boost: BoostingLoop, result: BoostingResult) -> LoopReview:
    """Run `boost` with the training rows and hyperparameters of `result`, and check each round."""
    fit, booster = result.fit, get_booster(result.fit)
    if result.loss != "mean squared error" or fit.data.sample_weight is not None:
        unsupported = "`sample_weight`" if fit.data.sample_weight is not None else result.loss
        raise ValueError(
            "`boost` is a loop for unweighted squared error, so it cannot be shown with "
            f"{unsupported}. Leave `boost` out, or use `model=GradientBoostingRegressor()` and no "
            "weights."
        )
    if booster.learning_rate is None:
        raise ValueError("`boost` needs a learning rate, and `model` does not record a single one.")
    # Copies, since the loop may modify its arguments.
    X, y = fit.matrix.astype(np.float64), fit.data.target.values.copy()
    try:
        with show_progress("Running your boost", None, lambda: 0):
            returned = boost(X, y, booster.n_rounds, booster.learning_rate, booster.max_depth)
        start, estimators = _parse_return_value(returned, booster.n_rounds, fit.matrix.shape[1])
    except _InvalidReturnValueError as error:
        return LoopReview(str(error))
    except NotImplementedError:
        return LoopReview("Your boost is not written yet. Write it, then run this cell again.")
    except (Exception, SystemExit) as error:
        return LoopReview(f"Your boost raised {_format_exception(error)}")
    # The predictions of an incorrect loop can overflow.
    with np.errstate(over="ignore", invalid="ignore"):
        return _review_rounds(start, estimators, result)


def _format_exception(error: BaseException) -> str:
    """Return the exception's message, followed by the student's line that raised it."""
    # Frame 0 is `review_loop`, and frame 1 is the student's function.
    frames = traceback.extract_tb(error.__traceback__)[1:2]
    location = "".join(f"\nLine {frame.lineno}: {frame.line}" for frame in frames if frame.line)
    return traceback.format_exception_only(error)[-1].strip()[:_MAX_EXCEPTION_LENGTH] + location


def _parse_return_value(
    returned: Any, n_rounds: int, n_columns: int
) -> tuple[float, list[Estimator]]:
    """Validate the loop's `(start, trees)`, and return the constant and the fitted trees."""
    if returned is None:
        raise _InvalidReturnValueError("It returned None: is the `return` missing?")
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise _InvalidReturnValueError(
            f"It returned one {type(returned).__name__}, which is not a pair."
        )
    start, trees = returned
    if not isinstance(trees, Iterable):
        raise _InvalidReturnValueError("The second item must be the list of trees.")
    start = np.asarray(start)
    if start.dtype.kind not in "iuf" or start.size != 1 or not np.isfinite(start).all():
        raise _InvalidReturnValueError(
            "The start must be one finite number, the same for every row."
        )
    # The iterable may be infinite. One extra tree is enough to detect that there are too many.
    trees = list(islice(trees, n_rounds + 1))
    for number, tree in enumerate(trees, 1):
        if not isinstance(tree, DecisionTreeRegressor):
            raise _InvalidReturnValueError(
                f"Tree {number} is a {type(tree).__name__}, not a DecisionTreeRegressor."
            )
        if not is_fitted(tree):
            raise _InvalidReturnValueError(f"Tree {number} is not fitted.")
        if (tree.n_features_in_, tree.n_outputs_) != (n_columns, 1):
            raise _InvalidReturnValueError(
                f"Fit tree {number} on every column of X, and on one value for each row."
            )
    return float(start.item()), trees


def _review_rounds(start: float, estimators: list[Estimator], result: BoostingResult) -> LoopReview:
    """Replay the loop's rounds, recording the error after each and the first mistake."""
    fit, booster = result.fit, get_booster(result.fit)
    n_rounds, learning_rate = booster.n_rounds, booster.learning_rate
    assert learning_rate is not None
    trees = [DecisionTreeAdapter(estimator).get_tree() for estimator in estimators[:n_rounds]]
    state = LoopState.from_start(fit.matrix, fit.data.target.values, start, learning_rate)

    # The round of the first mistake, and its hint.
    mistake: tuple[int, str] | None = None
    if not state.has_correct_start:
        mistake = 0, "The start must be the mean of y."
    elif len(set(map(id, estimators))) < len(estimators):
        mistake = 1, "The list repeats one tree object. Make a new tree in each round."
    errors = [state.mean_squared_error]
    with show_progress("Checking your boost", len(trees), lambda: len(errors) - 1):
        for round_index, tree in enumerate(trees, 1):
            if not mistake and (hint := diagnose_tree(state, tree, booster.max_depth)):
                mistake = round_index, hint
            state = state.add_tree(tree)
            errors.append(state.mean_squared_error)
    if not mistake and len(estimators) != n_rounds:
        count = "more" if len(estimators) > n_rounds else f"{len(estimators):,}"
        mistake = len(trees) + 1, f"It must return {n_rounds:,} trees, and it returned {count}."

    if mistake:
        message = f"Your boost first goes wrong in round {mistake[0]:,}. {mistake[1]}"
    else:
        message = f"Your boost is right in every round, from 0 to {n_rounds:,}."
        if not np.allclose(errors, result.table["train_error"], rtol=1e-3, atol=1e-9 * errors[0]):
            message += (
                f" Its fit differs from that of {fit.model.name}, which breaks a tie "
                "between equally good splits another way, or has options that your loop has not."
            )
    return LoopReview(
        message,
        is_right=not mistake,
        first_wrong=mistake[0] if mistake else None,
        train_error=np.array(errors),
        start=start,
        trees=tuple(replace(tree, value=learning_rate * tree.value) for tree in trees),
    )
