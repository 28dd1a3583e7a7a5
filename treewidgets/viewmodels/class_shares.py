"""How the class shares of a classification tree's nodes are shown: as text, and as colour."""

import numpy as np
from scipy.special import logit

from treewidgets.validation.target import Target
from treewidgets.validation.types import Floats

# The opacity of the predicted class's colour with equal shares, and at `_SATURATING_SHARE`.
_MIN_OPACITY, _MAX_OPACITY = 0.03, 0.42
_SATURATING_SHARE = 0.995


def select_reported_class(target: Target) -> int | None:
    """Return the one of two classes whose share every leaf shows, so that leaves are comparable.

    It is the second of two numbers or booleans, and the rarer of two text labels. With more
    classes it is None, and each leaf shows the share of the class that it predicts.
    """
    if target.classes is None or len(target.classes) != 2:
        return None
    return 0 if isinstance(target.classes[0], str) and target.values.mean() > 0.5 else 1


def format_node_shares(reported_class: int | None, proportions: Floats) -> list[str]:
    """Return the share that each row of `proportions` shows, as a percentage."""
    shares = proportions.max(axis=1) if reported_class is None else proportions[:, reported_class]
    return [format_share(share) for share in shares.tolist()]


def format_share(share: float) -> str:
    """Return a percentage that reads "0%" or "100%" only if `share` is exactly 0 or 1."""
    distance = min(share, 1 - share)
    if 1e-12 < distance < 0.001:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0.001 <= distance < 0.0095 else f"{share:.0%}"


def compute_fill_opacities(proportions: Floats) -> Floats:
    """Return the opacity of the predicted class's colour, for each row of `proportions`.

    It is linear in the log-odds of that class, which separates shares such as 90% and 99%.
    """
    low, high = logit([1 / max(2, proportions.shape[1]), _SATURATING_SHARE])
    log_odds = logit(np.minimum(proportions.max(axis=1), _SATURATING_SHARE))
    return np.interp(log_odds, [low, high], [_MIN_OPACITY, _MAX_OPACITY])
