"""The small edits that undo a beginner's usual slips, each with the slip in words."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import Any

REDUCTIONS = {"sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "norm", "any", "all"}
#: Function -> what may have been meant.
MEANT = {
    "min": ["argmin", "minimum", "max"],
    "max": ["argmax", "maximum", "min"],
    "argmin": ["min", "argmax"],
    "argmax": ["max", "argmin"],
    "sort": ["argsort"],
    "argsort": ["sort"],
    "sum": ["mean"],
    "mean": ["sum"],
    "var": ["std"],
    "std": ["var"],
    "floor": ["ceil"],
    "ceil": ["floor"],
    "eig": ["eigh"],
    "eigvalsh": ["eigh"],
    "dot": ["outer"],
}
#: What may be missing around a value. `_np` is NumPy, whatever the learner calls it.
AROUND = {
    "({}) ** 2": "it needs to be squared",
    "_np.sqrt({})": "its square root is needed",
    "-({})": "its sign is wrong",
    "_np.abs({})": "its absolute value is needed",
    "_np.sort({})": "it needs to be sorted",
    "_np.sum({})": "its entries need to be added up",
    "({}).T": "it needs to be transposed",
    "({})[:, None]": "it must be a column, as with `[:, None]`, to line up with the rows",
    "_np.diag({})": "`np.diag` is needed, to go between a vector and a matrix's diagonal",
    "int({})": "it must be an `int`",
    "range({}).stop + 1": "it is too small by 1",  # `range` takes whole numbers only.
    "range({}).stop - 1": "it is too large by 1",
    "({}) * 2": "a factor 2 is missing",
    "({}) / 2": "it needs to be halved",
}
SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}

Edits = Iterator[tuple[str, str]]


def edits(definition: ast.FunctionDef) -> Iterator[tuple[str, ast.AST, ast.AST, ast.AST]]:
    """Yield the words, the node to point at, and the node to replace with its replacement.

    Edits that name a cause come before those that might only make up for one.
    """
    nodes = [node for statement in definition.body for node in ast.walk(statement)]
    yield from _in_statements([definition, *nodes])
    called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    values = [
        node
        for node in nodes
        if isinstance(node, ast.expr)
        and not isinstance(getattr(node, "ctx", None), ast.Store)
        and id(node) not in called
    ]
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    variables = dict.fromkeys([argument.arg for argument in definition.args.args] + stored)
    # NumPy runs out of memory on a list that holds itself, so offer none that is being filled.
    for node in nodes:
        match node:
            case (
                ast.Attribute(ast.Name(name), "append" | "extend" | "insert")
                | ast.Subscript(ast.Name(name), _, ast.Store())
                | ast.AugAssign(ast.Name(name))
            ):
                variables.pop(name, None)
            case ast.Assign([ast.Name(name)], value) if "inf" in ast.unparse(value):
                variables.pop(name, None)  # Nor an infinity, about which LAPACK prints.
    for rule in (_in_call, _in_arithmetic, _around, lambda node: _other_name(node, variables)):
        for node in values:
            for words, code in rule(node):
                try:
                    yield words, node, node, ast.parse(code, mode="eval").body
                except SyntaxError:  # such as a starred argument, which cannot stand alone
                    continue


def _in_statements(nodes: list[ast.AST]) -> Iterator[tuple[str, ast.AST, ast.AST, ast.AST]]:
    for node in nodes:
        match node:
            case ast.For(body=[*rest, ast.Return() as last]) if rest:
                loop = copy(node)
                loop.body, loop.orelse = rest, [last]  # A loop's `else` runs after it.
                yield "it is inside the loop, which so ends in its first round", last, node, loop
            case ast.For(iter=items) | ast.comprehension(iter=items):
                distinct = ast.Call(ast.Name("set"), [items], [])
                yield (
                    "it has repeats. Go through each item once, with `set`",
                    items,
                    items,
                    distinct,
                )
            case ast.Assign([ast.Name() | ast.Subscript() as target], value):
                added = ast.AugAssign(target, ast.Add(), value)
                yield "it overwrites the total. Add to it, with `+=`", node, node, added
            case ast.Assign([ast.Tuple([a, b])], value):
                swapped = ast.Assign([ast.Tuple([b, a])], value)
                yield "the two values come in the other order", node, node, swapped


def _in_call(node: ast.expr) -> Edits:
    if not isinstance(node, ast.Call):
        return
    owner, dot, name = ast.unparse(node.func).rpartition(".")
    inputs = [ast.unparse(argument) for argument in node.args]
    options = {keyword.arg: ast.unparse(keyword.value) for keyword in node.keywords}

    def call(name: str = name, inputs: list[str] = inputs, **more: Any) -> str:
        named = [f"{key}={value}" for key, value in (options | more).items()]
        return f"{owner}{dot}{name}({', '.join(inputs + named)})"

    if name in REDUCTIONS:
        missing = "it runs over the whole array, for lack of an `axis`"
        words = "it runs along the wrong axis" if "axis" in options else missing
        for axis in (0, 1, 2):
            yield words, call(axis=axis)
        yield "it needs `keepdims=True`, to line up with the rows", call(keepdims=True)
        if "axis" not in options:
            yield f"{missing}, and needs `keepdims=True`", call(axis=1, keepdims=True)
    for other in MEANT.get(name, []):
        yield f"`{name}` stands where `{other}` belongs", call(other)
    if name == "fill_diagonal" and inputs[1:] == ["0"]:
        for bound in ("_np.inf", "-_np.inf"):
            words = "a 0 on the diagonal can still be picked. Rule it out with an infinity"
            yield words, call(inputs=[inputs[0], bound])
    if len(inputs) == 2:
        yield "the two arguments are swapped", call(inputs=inputs[::-1])
        if name in ("zeros", "ones", "empty"):
            words = "a shape is one argument, in parentheses of its own"
            yield words, call(inputs=[f"({', '.join(inputs)})"])


def _in_arithmetic(node: ast.expr) -> Edits:
    match node:
        case ast.BinOp(left, op, right):
            a, b = f"({ast.unparse(left)})", f"({ast.unparse(right)})"
            if isinstance(op, ast.Mult):
                yield "`*` works entry by entry. The matrix product is `@`", f"{a} @ {b}"
            if isinstance(op, ast.MatMult):
                words = "`@` makes one number of two vectors. `np.outer` makes the matrix"
                yield words, f"_np.outer({a}, {b})"
            if isinstance(op, ast.Add):
                words = "this adds to every entry. Add to the diagonal alone, with `np.eye`"
                yield words, f"{a} + {b} * _np.eye(len({a}))"
                yield "it adds where it should subtract", f"{a} - {b}"
            if isinstance(op, ast.Sub):
                yield "the difference is the wrong way round", f"{b} - {a}"
                yield "it subtracts where it should add", f"{a} + {b}"
            if isinstance(op, ast.Pow):
                yield "this power does not belong", a
                yield from _power_inside(left, right)
            if isinstance(left, ast.BinOp) and {type(op), type(left.op)} <= set(SIGNS):
                inner = ast.BinOp(left.right, op, right)
                loose = ast.unparse(ast.BinOp(left.left, left.op, inner))
                yield "a pair of parentheses is missing or misplaced", loose
        case ast.BoolOp(ast.And(), [left, right]):
            both = ast.unparse(ast.BinOp(left, ast.BitAnd(), right))
            yield "`and` picks one of its two sides. To combine sets or arrays, use `&`", both
        case ast.Subscript(value, ast.Tuple([i, j])):
            yield (
                "the two indices are swapped",
                ast.unparse(ast.Subscript(value, ast.Tuple([j, i]))),
            )
        case ast.Constant(float(n)):
            yield "it is ten times too large. `1e3` is 1000, and `10e3` is 10000", repr(n / 10)


def _power_inside(total: ast.expr, power: ast.expr) -> Edits:
    words = "it squares the total. Square each term first"
    match total:
        case ast.Call(ast.Attribute(terms, "sum" | "mean" as name), [], options):
            method = ast.Attribute(ast.BinOp(terms, ast.Pow(), power), name)
            yield words, ast.unparse(ast.Call(method, [], options))
        case ast.Call(function, [terms], options) if ast.unparse(function).endswith(
            ("sum", "mean")
        ):
            yield (
                words,
                ast.unparse(ast.Call(function, [ast.BinOp(terms, ast.Pow(), power)], options)),
            )


def _around(node: ast.expr) -> Edits:
    if isinstance(node, ast.Call | ast.BinOp | ast.Subscript):
        for pattern, words in AROUND.items():
            yield words, pattern.format(ast.unparse(node))


def _other_name(node: ast.expr, variables: dict[str, None]) -> Edits:
    if isinstance(node, ast.Name) and node.id in variables:
        for name in variables:
            if name != node.id:
                yield f"it stands where `{name}` belongs", name
