"""The Python equivalent of `formatNumber` in `js/src/charts/format.js`."""

from decimal import ROUND_HALF_UP, Decimal, localcontext


def format_number(value: float, n_digits: int = 3) -> str:
    """Return a finite `value` with at least `n_digits` significant digits: 0.0120, 22.5, 24,111."""
    exact = Decimal(float(value))
    # JavaScript rounds ties away from zero, whereas the formatting of a float rounds them to even.
    with localcontext(rounding=ROUND_HALF_UP):
        scientific = f"{exact:.{n_digits - 1}e}"
        if value == 0:
            text = "0"
        elif not 1e-5 <= abs(value) < 1e15:
            text = f"{Decimal(scientific).normalize():e}"
        elif abs(value) >= 10 ** (n_digits - 1):
            text = f"{exact:,.0f}"
        else:
            text = f"{Decimal(scientific):,f}"
    return f"−{text[1:]}" if value < 0 else text
