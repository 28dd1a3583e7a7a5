"""The private attribute in which EconML's estimators record their columns."""

from treewidgets.validation.types import Estimator


def get_effect_columns(estimator: Estimator) -> list[str] | int | None:
    """Return the column names of `X` seen during `fit`, or else their number, or else None.

    The public `cate_feature_names` gives the outputs of any featurizer instead of its inputs.
    """
    names = getattr(estimator, "_input_names", {}).get("feature_names")
    if names is None:
        return None
    is_unnamed = list(names) == [f"X{index}" for index in range(len(names))]
    return len(names) if is_unnamed else list(names)
