"""The maximum sizes of the data and the model."""

# For each unit, the maximum count and the remedy that the error message suggests.
_LIMITS = {
    "rows": (1_000_000, "Take a sample, such as `data.sample(1_000_000, random_state=0)`."),
    "columns": (1_000, "Select fewer features."),
    "classes": (50, "Merge the rare classes, or use a regressor if y is a quantity."),
    "trees": (5_000, "Lower `n_estimators` or `max_iter`."),
}


def check_limit(owner: str, count: int, unit: str) -> None:
    """Raise `ValueError` if `owner` has more rows, columns, classes or trees than the limit."""
    limit, remedy = _LIMITS[unit]
    if count > limit:
        raise ValueError(f"{owner} has {count:,} {unit}, and the limit is {limit:,}. {remedy}")
