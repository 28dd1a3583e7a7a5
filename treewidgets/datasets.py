"""Load the data sets that ship with the course."""

import pandas as pd

from treewidgets.bundle import DATA_DIRECTORY


def load_dataset(name: str) -> pd.DataFrame:
    """Load one of the course's data sets, without network access.

    Parameters
    ----------
    name : str
        One of "boston", "cps1988", "hitters", "lending_club", "nyse", "penguins", "pension_401k"
        and "titanic".

    Returns
    -------
    data : pandas.DataFrame
        A new copy of the data set. ``print(data.attrs["source"])`` shows its origin, columns and
        caveats.

    Examples
    --------
    >>> import treewidgets as tw
    >>> tw.load_dataset("boston").shape
    (506, 13)
    """
    names = sorted(path.stem for path in DATA_DIRECTORY.glob("*.csv"))
    if name not in names:
        raise ValueError(f"There is no data set {name!r}. Choose one of: {', '.join(names)}.")
    data = pd.read_csv(
        DATA_DIRECTORY / f"{name}.csv", parse_dates=["date"] if name == "nyse" else None
    )
    sections = (DATA_DIRECTORY / "SOURCES.md").read_text(encoding="utf-8").split("\n## ")
    data.attrs["source"] = next(text for text in sections if text.startswith(f"{name}.csv"))
    return data
