"""Make unseeded random numbers deterministic, so that a submission always gets the same score."""

import random
from typing import Any

import numpy as np
import numpy.random.bit_generator

SEED = 0


def seed_random_generators() -> None:
    """Seed the global generators, and every generator that is later created without a seed."""
    seed_source = random.Random(SEED)
    original_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original_seed(self, seed_source.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    # `random.seed` is a method of the global instance, and was bound before the patch.
    random.seed = vars(random)["_inst"].seed
    # NumPy gets the entropy for `default_rng()` and `RandomState()` from this function.
    vars(numpy.random.bit_generator)["randbits"] = seed_source.getrandbits
    random.seed(SEED)
    np.random.seed(SEED)
