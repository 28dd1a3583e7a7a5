"""Run an execution plan in kernels, and score its tests.

`runner` is the entry point, and decides which runs a notebook needs. `executor` makes one run: it
gets a kernel process from `launcher`, opens a `connection` to it, and sends requests through
`client`, while `watchdog` enforces the limits that `timeouts` sets. Each request ends in an
`outcome`, which `calibration` scores and `hints` explains. `disclosure` decides what a student sees
of the `results`. `name_protection` decides which variables the kernel restores for each of the
instructor's cells, and `jobs` runs several students at once.

These modules run in the command's process. The subpackage `kernel` runs in the other processes.
"""
