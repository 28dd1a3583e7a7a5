"""List the paths that a confined kernel may read: system programs, Python and its libraries."""

import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

SYSTEM_PATHS = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /nix/store
    /usr/local/bin /usr/local/lib /usr/local/share/fonts /var/cache/fontconfig
    /etc/fonts /etc/group /etc/ld.so.cache /etc/localtime /etc/matplotlibrc /etc/mime.types
    /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/ssl/certs /etc/ssl/openssl.cnf
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup
"""
# The rest of `sys.prefix` is not readable: after `python -m venv .` it is the course directory.
PREFIX_SUBPATHS = ("bin", "lib", "lib64", "share/fonts", "share/zoneinfo", "pyvenv.cfg")
# In a checkout, the data sets are outside the package. The checkout's root also has the solutions.
CHECKOUT_DATA_DIRECTORY = Path(__file__).resolve().parents[4] / "data"


def find_readable_paths(private_paths: Sequence[Path]) -> list[Path]:
    """Return the directories and files to allow. None is or contains one of `private_paths`."""
    prefixes = (sys.prefix, sys.base_prefix)
    installed_paths = _resolve_existing_paths(
        [
            *map(Path, SYSTEM_PATHS.split()),
            *(Path(prefix, subpath) for prefix in prefixes for subpath in PREFIX_SUBPATHS),
            *(Path(entry) for entry in sys.path if entry.endswith("-packages")),
            Path(sysconfig.get_path("stdlib")),
            CHECKOUT_DATA_DIRECTORY,
        ]
    )
    # An editable install puts a whole checkout on `sys.path`. Only its package is made readable.
    installed_prefixes = tuple(f"{path}/" for path in installed_paths)
    editable_paths = _resolve_existing_paths(
        Path(path) for path in _find_loaded_packages() if not path.startswith(installed_prefixes)
    )
    return [
        subpath
        for path in sorted(installed_paths | editable_paths)
        for subpath in _exclude_private_paths(path, private_paths)
    ]


def _resolve_existing_paths(paths: Iterable[Path]) -> set[Path]:
    return {path.resolve() for path in paths if path.exists()}


def _find_loaded_packages() -> Iterator[str]:
    """Yield the location of each top-level package or module that has been imported."""
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__spec__", None)
        if "." not in name and spec and spec.has_location:
            yield from spec.submodule_search_locations or [spec.origin]


def _exclude_private_paths(path: Path, private_paths: Sequence[Path]) -> Iterator[Path]:
    """Yield the largest subtrees of `path` without a private path. Landlock has no deny rules."""
    if path in private_paths:
        return
    if any(private_path.is_relative_to(path) for private_path in private_paths):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _exclude_private_paths(child, private_paths)
    else:
        yield path
