"""The code of the supervisor process and of the kernels, where students' code runs.

`supervisor` starts kernels through `fork_backend` (confined by `sandbox`) or `subprocess_backend`
(unconfined). In each kernel process, `app` receives the requests in `protocol`, and `handler` runs
them in an IPython `shell`.

These processes never load the course, so a kernel's memory holds no solution and no other
student's work. The package may import only `limits` and `files` from the rest of grading.
"""
