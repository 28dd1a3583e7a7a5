"""The check of a student's boosting loop, which `BoostingStepper` takes as `boost`."""
