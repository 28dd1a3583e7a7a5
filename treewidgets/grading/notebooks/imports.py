"""Find the modules that cells import, without running them."""

import ast
from collections.abc import Iterable

from treewidgets.grading.notebooks.parsing import parse_statements


def find_imported_names(sources: Iterable[str]) -> list[str]:
    """Return the dotted names that the cells import, or access on an imported module.

    `import scipy as sp; sp.stats` gives "scipy" and "scipy.stats". Each name appears once.
    """
    statements = [statement for source in sources for statement in parse_statements(source)]
    nodes = [node for statement in statements for node in ast.walk(statement)]
    names: list[str] = []
    module_by_alias: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
            module_by_alias |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    for node in nodes:
        match node:
            case ast.Attribute(value=ast.Name(id=name), attr=attribute) if name in module_by_alias:
                names.append(f"{module_by_alias[name]}.{attribute}")
    return list(dict.fromkeys(names))


def find_library_imports(sources: Iterable[str], local_files: Iterable[str]) -> list[str]:
    """Return `find_imported_names(sources)` without the modules that `local_files` provide."""
    local_modules = set(map(get_module_name, local_files))
    names = find_imported_names(sources)
    return [name for name in names if name.partition(".")[0] not in local_modules]


def get_module_name(relative_path: str) -> str:
    """Return the top-level module name for a POSIX path relative to the notebook's directory."""
    return relative_path.partition("/")[0].removesuffix(".py")
