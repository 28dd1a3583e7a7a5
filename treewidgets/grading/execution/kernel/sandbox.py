"""Confine a Linux process: Landlock restricts files and signals, and seccomp the rest.

Neither needs privileges, so both work for an ordinary user and inside a container. Root can use
an unprivileged account in place of Landlock.
"""

import ctypes
import errno
import os
import resource
import signal
import socket
import stat
import struct
from collections.abc import Iterable
from pathlib import Path

import pyseccomp as seccomp
from py_landlock import AccessFs, Landlock, get_abi_version

from treewidgets.grading import limits

# Landlock restricts truncation from ABI version 3 (Linux 6.2), and signals from version 6.
MIN_LANDLOCK_ABI = 3
MIN_LANDLOCK_ABI_FOR_SIGNALS = 6
MAX_THREADS = 512

READ_FILE_ACCESS = AccessFs.READ_FILE | AccessFs.EXECUTE
READ_DIRECTORY_ACCESS = READ_FILE_ACCESS | AccessFs.READ_DIR
WRITE_DIRECTORY_ACCESS = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV)
NULL_DEVICE_ACCESS = READ_FILE_ACCESS | AccessFs.WRITE_FILE | AccessFs.TRUNCATE

# Constants from the Linux headers that the standard library does not provide.
LINUX_CAPABILITY_VERSION_3 = 0x20080522
PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO = 0x7FFF0000, 0x00050000
BPF_LOAD_WORD, BPF_JUMP_IF_AT_LEAST, BPF_RETURN = 0x20, 0x35, 0x06
SOCK_TYPE_MASK = 0xF
IOCTL_REQUEST_MASK = 0xFFFFFFFF
# FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR, which change the attributes of any readable file.
DENIED_IOCTLS = (0x40086602, 0x401C5820)

# The number of `fchmodat2` (Linux 6.6), which is the same on every architecture. It and all later
# calls fail with ENOSYS, as on an older kernel, whether or not libseccomp can name them. They
# include `setxattrat`, `removexattrat` and `file_setattr`.
FIRST_UNKNOWN_SYSCALL = 452

# These fail with EPERM: outgoing connections, io_uring, keyrings, and System V and POSIX IPC.
DENIED_SYSCALLS = """
    connect io_uring_setup
    add_key keyctl request_key
    msgctl msgget msgrcv msgsnd semctl semget semop semtimedop shmat shmctl shmget mq_open mq_unlink
"""
# These return success and do nothing:
# - Landlock does not protect a file's mode, owner, times or attributes, and `shutil.copy` would
#   fail if it could not set them.
# - A child that cannot leave the kernel's process group is killed with the kernel.
# - The scheduling calls could slow other processes down, and some libraries abort if they fail.
IGNORED_SYSCALLS = """
    chmod fchmod fchmodat chown fchown fchownat lchown
    utime utimes utimensat futimesat
    setxattr fsetxattr lsetxattr removexattr fremovexattr lremovexattr
    setsid setpgid
    ioprio_set setpriority sched_setaffinity sched_setattr sched_setparam sched_setscheduler
"""

_libc = ctypes.CDLL(None, use_errno=True)


def check_landlock_version() -> None:
    """Raise an exception if this system's Landlock is missing or too old."""
    if get_abi_version() < MIN_LANDLOCK_ABI:
        raise OSError("it needs the Landlock of Linux 6.2 or later")


def confine_process(
    readable_paths: Iterable[Path], writable_directory: Path, socket_directory: Path
) -> None:
    """Irreversibly confine this process and its descendants. Call it before any thread starts."""
    landlock = Landlock(strict=False)
    if _mount_private_shared_memory():
        landlock.add_path_rule("/dev/shm", access=WRITE_DIRECTORY_ACCESS)
        # In the new user namespace, this limit counts only the threads of this kernel.
        resource.setrlimit(resource.RLIMIT_NPROC, (MAX_THREADS, MAX_THREADS))
    for path in [*readable_paths, Path("/proc/self")]:
        access = READ_DIRECTORY_ACCESS if path.is_dir() else READ_FILE_ACCESS
        landlock.add_path_rule(path, access=access)
    landlock.add_path_rule(writable_directory, access=WRITE_DIRECTORY_ACCESS)
    landlock.add_path_rule(socket_directory, access=AccessFs.MAKE_SOCK)
    landlock.add_path_rule(os.devnull, access=NULL_DEVICE_ACCESS)
    _drop_capabilities()
    landlock.apply()
    syscall_filter = _build_syscall_filter()
    if landlock.abi_version < MIN_LANDLOCK_ABI_FOR_SIGNALS:
        add_signal_rules(syscall_filter)
    _finish_confinement(syscall_filter)


def confine_process_as_user(user_id: int, group_id: int) -> None:
    """Like `confine_process`, but restrict files and signals by changing from root to `user_id`."""
    os.setgroups([])
    os.setgid(group_id)
    os.setuid(user_id)
    _drop_capabilities()
    _finish_confinement(_build_syscall_filter())


def _finish_confinement(syscall_filter: seccomp.SyscallFilter) -> None:
    # This also sets `no_new_privs`, so that a setuid program gains nothing.
    syscall_filter.load()
    _deny_unknown_syscalls()
    # Kill this process if its parent, the supervisor, dies.
    _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def add_signal_rules(syscall_filter: seccomp.SyscallFilter) -> None:
    """Add rules to `syscall_filter` that deny signals to any process but this one."""
    deny = seccomp.ERRNO(errno.EPERM)
    for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
        syscall_filter.add_rule(deny, name, seccomp.Arg(0, seccomp.NE, os.getpid()))
    syscall_filter.add_rule(deny, "pidfd_send_signal")


def _build_syscall_filter() -> seccomp.SyscallFilter:
    syscall_filter = seccomp.SyscallFilter(seccomp.ALLOW)
    deny, ignore = seccomp.ERRNO(errno.EPERM), seccomp.ERRNO(0)
    for action, names in [(deny, DENIED_SYSCALLS), (ignore, IGNORED_SYSCALLS)]:
        for name in names.split():
            syscall_filter.add_rule(action, name)
    for request in DENIED_IOCTLS:
        is_request = seccomp.Arg(1, seccomp.MASKED_EQ, IOCTL_REQUEST_MASK, request)
        syscall_filter.add_rule(deny, "ioctl", is_request)
    # Deny access to the resource limits of other processes. PID 0 means the caller.
    syscall_filter.add_rule(deny, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))

    # Allow only connection-oriented Unix sockets, on which the kernel listens: a datagram can be
    # sent without `connect`.
    unsupported = seccomp.ERRNO(errno.EOPNOTSUPP)
    for name in ("socket", "socketpair"):
        syscall_filter.add_rule(unsupported, name, seccomp.Arg(0, seccomp.NE, socket.AF_UNIX))
        for socket_type in (socket.SOCK_DGRAM, socket.SOCK_RAW):
            has_type = seccomp.Arg(1, seccomp.MASKED_EQ, SOCK_TYPE_MASK, socket_type)
            syscall_filter.add_rule(unsupported, name, has_type)
    return syscall_filter


class _BPFProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _deny_unknown_syscalls() -> None:
    """Load a filter on `FIRST_UNKNOWN_SYSCALL` and above. libseccomp has no rule for a range."""
    instructions = [
        (BPF_LOAD_WORD, 0, 0, 0),  # The number of the call is at offset 0.
        (BPF_JUMP_IF_AT_LEAST, 0, 1, FIRST_UNKNOWN_SYSCALL),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ERRNO | errno.ENOSYS),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ALLOW),
    ]
    code = b"".join(struct.pack("HBBI", *instruction) for instruction in instructions)
    program = _BPFProgram(len(instructions), code)
    if _libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "prctl() could not load the seccomp filter")


def _mount_private_shared_memory() -> bool:
    """Mount an empty /dev/shm in new user and mount namespaces, and return whether that worked.

    `multiprocessing` needs /dev/shm, but the system's is shared with every other process.
    """
    user_id, group_id = os.geteuid(), os.getegid()
    try:
        os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWNS)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user_id} {user_id} 1")
        Path("/proc/self/gid_map").write_text(f"{group_id} {group_id} 1")
    except OSError:
        return False
    options = f"size={limits.MAX_WRITTEN_FILE_BYTES},mode={stat.S_IRWXU:o}".encode()
    return _libc.mount(b"tmpfs", b"/dev/shm", b"tmpfs", 0, options) == 0


def _drop_capabilities() -> None:
    """Clear the effective, permitted and inheritable capability sets of this process."""
    header = (ctypes.c_uint32 * 2)(LINUX_CAPABILITY_VERSION_3, 0)
    if _libc.capset(header, (ctypes.c_uint32 * 6)()) != 0:
        raise OSError(ctypes.get_errno(), "capset() could not drop the process's capabilities")
