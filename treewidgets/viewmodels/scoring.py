"""How widgets name and draw the losses of `scoring=`, and which losses they preload."""

from treewidgets.stats.scoring import (
    ABSOLUTE_ERROR,
    BALANCED_MISCLASSIFICATION,
    LOG_LOSS,
    MISCLASSIFICATION,
    SCORINGS,
    SQUARED_ERROR,
    Scoring,
)

# The log loss of a large tree is many times the root's, and would flatten the curve's minimum.
MAX_DRAWN_LOG_LOSS_RATIO = 1.5
UNINFORMATIVE_LOSS_NOTICE = (
    "Misclassification cannot tell these trees apart: none is clearly better than always "
    "predicting the commonest class."
)
_SHORT_NAMES = {
    SQUARED_ERROR.key: "MSE",
    ABSOLUTE_ERROR.key: "MAE",
    BALANCED_MISCLASSIFICATION.key: "balanced error rate",
}


def get_short_loss_name(key: str) -> str:
    """Return a name for the loss of `scoring=key` that fits on an axis."""
    return _SHORT_NAMES.get(key, SCORINGS[key].name)


def list_preloaded_scorings(scoring: Scoring) -> list[Scoring]:
    """Return the losses between which a widget switches without a kernel, from `scoring` on."""
    return [scoring, LOG_LOSS] if scoring is MISCLASSIFICATION else [scoring]
