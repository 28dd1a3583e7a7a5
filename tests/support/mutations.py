"""Generate the mutants of a function: copies of its source with one small change each."""

import ast
import copy
import functools
import itertools

MAX_LOOP_ITERATIONS = 100_000
COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
OPERATOR_REPLACEMENTS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
FUNCTION_REPLACEMENTS = {
    "min": ["max"],
    "max": ["min"],
    "argmin": ["argmax"],
    "argmax": ["argmin"],
    "sum": ["mean", "max"],
    "mean": ["sum", "median"],
    "unique": ["sort"],
    "zeros": ["ones"],
    "setdiff1d": ["intersect1d"],
}
OFF_BY_ONE_TEMPLATES = ["({}) + 1", "({}) - 1"]
TRUNCATION_TEMPLATES = ["({})[1:]", "({})[:-1]"]
# These lose the sign, the precision or the order of a real-valued argument or result.
LOSSY_TEMPLATES = ["np.abs({})", "np.round({}, 3)", "np.sort({}, axis=0)"]
TOLERANCE_TEMPLATES = ["({}) + 1e-4", "({}) - 1e-4"]


def generate_mutants(source, integer_names=()):
    """Return {description: source} for the mutants of the function that `source` ends with.

    A description is the mutated line, or "without" and the line that was deleted. The parameters
    and returned variables in `integer_names` are not passed through `LOSSY_TEMPLATES`.
    """
    tree = ast.parse(source)
    function = tree.body[-1]
    if ast.get_docstring(function):
        del function.body[0]
    original_lines = ast.unparse(tree).splitlines()
    variables = _collect_variables(function)
    mutants = {}
    for node, set_node in list(_iter_child_setters(function)):
        for replacement in _iter_replacements(node, variables, integer_names):
            set_node(replacement)
            lines = ast.unparse(tree).splitlines()
            set_node(node)
            for original, mutated in itertools.zip_longest(original_lines, lines, fillvalue=""):
                if original != mutated:
                    is_deleted = isinstance(replacement, ast.Pass)
                    description = f"without {original.strip()}" if is_deleted else mutated.strip()
                    mutants[description] = "\n".join(lines)
                    break
    for parameter in function.args.args:
        for template in LOSSY_TEMPLATES if parameter.arg not in integer_names else []:
            assignment = f"{parameter.arg} = {template.format(parameter.arg)}"
            body = [*ast.parse(assignment).body, *function.body]
            mutated = copy.replace(function, body=body)
            mutants[assignment] = ast.unparse(ast.Module([*tree.body[:-1], mutated]))
    return mutants


def compile_with_loop_limit(source):
    """Compile `source` so that its loops raise `StopIteration` after `MAX_LOOP_ITERATIONS`."""
    tree = ast.parse(f"loop_budget = iter(range({MAX_LOOP_ITERATIONS}))\n{source}")
    for node in ast.walk(tree):
        if isinstance(node, ast.For | ast.While):
            node.body[:0] = ast.parse("next(loop_budget)").body
    return compile(tree, "<mutant>", "exec")


def _collect_variables(function):
    parameters = {parameter.arg for parameter in function.args.args}
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return sorted((parameters | {name.id for name in names if _is_target(name)}) - {"_"})


def _is_target(node):
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _iter_child_setters(root):
    """Yield each node below `root`, with a function that puts another node at its position."""
    for parent in ast.walk(root):
        for field, value in ast.iter_fields(parent):
            if isinstance(value, ast.AST):
                yield value, functools.partial(setattr, parent, field)
            elif isinstance(value, list):
                for index, child in enumerate(value):
                    yield child, functools.partial(value.__setitem__, index)


def _iter_replacements(node, variables, integer_names):
    if isinstance(node, ast.stmt):
        yield from _iter_statement_replacements(node, integer_names)
    elif isinstance(node, ast.operator):
        yield from (operator() for operator in OPERATOR_REPLACEMENTS.get(type(node), []))
    elif isinstance(node, COMPARISONS):
        yield from (comparison() for comparison in COMPARISONS)
    elif isinstance(node, ast.expr | ast.comprehension) and not _is_target(node):
        yield from _iter_expression_replacements(node, variables)


def _iter_statement_replacements(node, integer_names):
    yield ast.Pass()
    match node:
        case ast.AugAssign(target=target, value=value):
            yield ast.Assign([target], value, lineno=0)
        case ast.Return(value=ast.Tuple(elts=elements)):
            for index, element in enumerate(elements):
                for mutated in _iter_result_replacements(element, integer_names):
                    yield ast.Return(
                        ast.Tuple([*elements[:index], mutated, *elements[index + 1 :]])
                    )
        case ast.Return(value=value):
            yield from map(ast.Return, _iter_result_replacements(value, integer_names))
        case ast.For(iter=iterable):
            for mutated in _apply_templates(TRUNCATION_TEMPLATES, iterable):
                yield copy.replace(node, iter=mutated)


def _iter_result_replacements(result, integer_names):
    yield from _apply_templates(OFF_BY_ONE_TEMPLATES + TRUNCATION_TEMPLATES, result)
    if ast.unparse(result) not in integer_names:
        yield from _apply_templates(LOSSY_TEMPLATES, result)


def _iter_expression_replacements(node, variables):
    match node:
        case ast.Constant(value=bool() as value):
            yield ast.Constant(not value)
        case ast.Constant(value=int() | float() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(id=name) if name in variables:
            yield from map(ast.Name, variables)
            yield from _apply_templates(OFF_BY_ONE_TEMPLATES, node)
        case ast.Name(id=name):
            yield from map(ast.Name, FUNCTION_REPLACEMENTS.get(name, []))
        case ast.Attribute(attr=name):
            yield from (copy.replace(node, attr=new) for new in FUNCTION_REPLACEMENTS.get(name, []))
        case ast.BinOp(left=left, op=operator, right=right):
            yield from (left, right)
            if isinstance(operator, ast.Sub | ast.Div):
                yield ast.BinOp(right, operator, left)
        case ast.UnaryOp(operand=operand) | ast.Subscript(value=operand):
            yield operand
        case ast.Compare(comparators=[right]):
            yield from (ast.Constant(True), ast.Constant(False))
            for mutated in _apply_templates(TOLERANCE_TEMPLATES, right):
                yield copy.replace(node, comparators=[mutated])
        case ast.comprehension(iter=iterable):
            for mutated in _apply_templates(TRUNCATION_TEMPLATES, iterable):
                yield copy.replace(node, iter=mutated)
        case ast.Tuple(elts=elements):
            yield ast.Tuple(elements[::-1])
        case ast.Call(func=callee, args=arguments, keywords=keywords):
            yield from arguments[:1]
            if isinstance(callee, ast.Attribute):
                yield callee.value
            yield copy.replace(node, args=arguments[::-1])
            for keyword in keywords:
                yield copy.replace(node, keywords=[k for k in keywords if k is not keyword])


def _apply_templates(templates, node):
    for template in templates:
        yield ast.parse(template.format(ast.unparse(node)), mode="eval").body
