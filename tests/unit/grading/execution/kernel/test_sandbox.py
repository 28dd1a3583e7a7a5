"""The seccomp rules that replace Landlock's signal scoping on older kernels."""

import subprocess
import sys

# Signal 0 only checks the permission. The parent is the test's own process.
SIGNAL_SCRIPT = """
import os, pyseccomp
from treewidgets.grading.execution.kernel.sandbox import add_signal_rules
syscall_filter = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
add_signal_rules(syscall_filter)
syscall_filter.load()
os.kill(os.getpid(), 0)
print("signalled self")
os.kill(os.getppid(), 0)
"""


def test_signal_rules_deny_signals_to_other_processes():
    process = subprocess.run([sys.executable, "-c", SIGNAL_SCRIPT], capture_output=True, text=True)
    assert process.stdout == "signalled self\n" and "PermissionError" in process.stderr
