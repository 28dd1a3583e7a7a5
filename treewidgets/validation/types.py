"""Type aliases shared by the whole package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]

# User input is validated at run time, so these aliases only document a parameter's role.
type Table = Any
type Vector = Any
type Estimator = Any
