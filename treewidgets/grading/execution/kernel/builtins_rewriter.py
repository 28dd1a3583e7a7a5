"""Make the instructor's code use Python's own `all`, `max` and other built-ins.

After a student's `from numpy import *`, `assert all(... for ...)` can never fail. The import cannot
be undone during a test, because the student's functions may rely on it.
"""

import ast


class BuiltinsRewriter(ast.NodeTransformer):
    """Rewrites each of `names` as an attribute of `builtins`, unless the cell binds that name."""

    def __init__(self, names: list[str]) -> None:
        self._names = set(names)

    def visit_Module(self, node: ast.Module) -> ast.AST:
        for descendant in ast.walk(node):
            if isinstance(descendant, ast.arg):
                self._names.discard(descendant.arg)
            elif isinstance(descendant, ast.Name) and not isinstance(descendant.ctx, ast.Load):
                self._names.discard(descendant.id)
        return self.generic_visit(node) if self._names else node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._names:
            return node
        replacement = ast.parse(f"__import__('builtins').{node.id}", mode="eval").body
        for descendant in ast.walk(replacement):
            ast.copy_location(descendant, node)
        return replacement
