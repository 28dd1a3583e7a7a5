"""The source text of the arguments with which the user called a widget's constructor."""

import ast
import inspect
from collections.abc import Iterator
from types import FrameType

# A longer expression probably spells out data, which must not be copied into a saved page.
_MAX_EXPRESSION_LENGTH = 200
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def read_argument_expressions(
    widget_class: type, constructor_frame: FrameType | None
) -> dict[str, str]:
    """Return, by parameter, the arguments of the running call of `widget_class`.

    An argument is omitted unless its text means the same in a new cell: it must not be unpacked,
    or use a local variable or one that an enclosing loop assigns.
    """
    import executing

    if constructor_frame is None or (frame := constructor_frame.f_back) is None:
        return {}
    call = executing.Source.executing(frame).node
    if not isinstance(call, ast.Call) or _look_up(call.func, frame) is not widget_class:
        return {}
    expressions = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    for name, argument in zip(inspect.signature(widget_class).parameters, call.args, strict=False):
        if isinstance(argument, ast.Starred):
            break
        expressions[name] = argument

    unstable_names = set(_iterate_loop_variables(call))
    if frame.f_locals is not frame.f_globals:
        unstable_names.update(frame.f_locals)
    texts = {
        name: ast.unparse(expression)
        for name, expression in expressions.items()
        if unstable_names.isdisjoint(node.id for node in _iterate_names(expression))
    }
    return {name: text for name, text in texts.items() if len(text) <= _MAX_EXPRESSION_LENGTH}


def _look_up(expression: ast.expr, frame: FrameType) -> object:
    """Return the value of a name such as `PruningPath` or `tw.PruningPath`, and otherwise None."""
    match expression:
        case ast.Name(id=name):
            return frame.f_locals.get(name, frame.f_globals.get(name))
        case ast.Attribute(value=owner, attr=name):
            module = _look_up(owner, frame)
            return getattr(module, name, None) if inspect.ismodule(module) else None
    return None


def _iterate_names(node: ast.AST) -> Iterator[ast.Name]:
    return (child for child in ast.walk(node) if isinstance(child, ast.Name))


def _iterate_loop_variables(node: ast.AST | None) -> Iterator[str]:
    """Yield the names that the loops around `node` assign. `executing` gives nodes a `parent`."""
    while (node := getattr(node, "parent", None)) is not None:
        if isinstance(node, _LOOPS):
            yield from (name.id for name in _iterate_names(node) if isinstance(name.ctx, ast.Store))
