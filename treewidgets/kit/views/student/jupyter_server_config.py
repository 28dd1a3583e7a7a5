"""Set the environment that a student's kernels inherit."""

import os

# By default, the OpenMP threads of XGBoost, LightGBM and scikit-learn spin while they wait for each
# other. On a machine whose cores are busy, a fit of seconds then takes minutes.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# The hub sets this itself, which spares each student's server the memory of importing NumPy.
if "OMP_NUM_THREADS" not in os.environ:
    from joblib import cpu_count

    # Unlike OpenMP's own default, this count respects a container's CPU quota, as on Binder.
    os.environ["OMP_NUM_THREADS"] = str(cpu_count())
