"""A function's syntax tree, and the objects that its global names stand for."""

import ast
import builtins
import inspect
from collections.abc import Iterable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from .. import _native
from .._device_array import _counterpart
from .arithmetic import OPERATORS
from .code import WEAK_DTYPES
from .library import lookup

ACCEPTED: tuple[Any, ...] = (
    *(ast.Assert, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass, ast.Return),
    *(ast.If, ast.While, ast.For, ast.Break, ast.Continue),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call, ast.keyword),
    *(ast.Name, ast.Attribute, ast.Constant, ast.Tuple, ast.Subscript),
    *(ast.Not, ast.boolop, ast.expr_context, *OPERATORS),
)


class Source:
    """What is needed to translate a function, in any process."""

    def __init__(self, text: str, filename: str, first_line: int) -> None:
        self.text, self.filename, self.first_line = text, filename, first_line
        # A block lets the text be indented, and parentheses let a lambda span lines.
        is_indented = text[:1].isspace()
        tree: Any = ast.parse("if 1:\n" * is_indented + text).body[0]
        ast.increment_lineno(tree, first_line - 1 - is_indented)
        tree = tree.body[0] if is_indented else tree
        # A lambda is the value of a statement.
        self.tree: ast.FunctionDef | ast.Lambda = getattr(tree, "value", tree)
        self.name: str = getattr(self.tree, "name", "<lambda>")
        if isinstance(self.tree, ast.Lambda):
            self.body: list[ast.stmt] = [ast.copy_location(ast.Return(self.tree.body), self.tree)]
        else:
            self.body = self.tree.body
        self.inputs = [one.arg for one in self.tree.args.posonlyargs + self.tree.args.args]
        self.nodes = list(walk(self.body))
        self.locals = {*self.inputs, *assigned(self.nodes)}

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.text, self.filename, self.first_line)

    def error(self, line: int, problem: object, kind: type[Exception] = TypeError) -> Exception:
        """An exception that shows the line."""
        text = self.text.split("\n")[line - self.first_line].strip()
        return kind(f'{problem}\n  File "{self.filename}", line {line}, in {self.name}\n    {text}')

    def check_syntax(self) -> None:
        """Refuses what no dtypes could make sense of."""
        given, line = self.tree.args, self.tree.lineno
        if not isinstance(self.tree, ast.FunctionDef | ast.Lambda):
            raise self.error(line, "vectorize does not take an `async` function")
        if given.vararg or given.kwarg or given.kwonlyargs or given.defaults or not self.inputs:
            problem = "a ufunc takes one or more positional arguments, and they have no defaults"
            raise self.error(line, problem)
        for node in self.nodes:
            # An operator has no place of its own.
            line = getattr(node, "lineno", line)
            if not isinstance(node, ACCEPTED):
                raise self.error(line, f"vectorize does not take Python's `{type(node).__name__}`")
            if isinstance(node, ast.While | ast.For) and node.orelse:
                raise self.error(line, "vectorize does not take a loop with `else`")

    def global_name(self, node: ast.AST) -> str | None:
        """The text of `node`, if it is a name from outside the function or an attribute of one."""
        if isinstance(node, ast.Attribute):
            owner = self.global_name(node.value)
            return owner and f"{owner}.{node.attr}"
        return node.id if isinstance(node, ast.Name) and node.id not in self.locals else None

    def capture(self, function: FunctionType) -> Iterator[tuple[int, str, Any]]:
        """The line and text of each global name, and the number or function that it stands for."""
        inner = {node.value for node in self.nodes if isinstance(node, ast.Attribute)}
        for node in self.nodes:
            if (
                isinstance(node, ast.expr)
                and node not in inner
                and (name := self.global_name(node))
            ):
                try:
                    yield node.lineno, name, usable(name, evaluate(function, name))
                except (AttributeError, NameError, TypeError) as error:
                    raise self.error(node.lineno, error, type(error)) from None

    def count_outputs(self, function: FunctionType) -> int:
        """The most values that a `return` gives, as far as can be told before any is known."""

        def count(node: ast.expr | None) -> int:
            match node:
                case ast.Tuple(elts):
                    return len(elts)
                case ast.IfExp(body=first):
                    return count(first)
                case ast.Call(func) if name := self.global_name(func):
                    try:
                        callee = evaluate(function, name)
                    except (AttributeError, NameError):
                        return 1
                    is_pair = getattr(callee, "__name__", "") in ("divmod", "frexp", "modf")
                    return getattr(callee, "nout", 1 + is_pair)
            return 1

        returns = (node for node in self.nodes if isinstance(node, ast.Return))
        return max([1, *(count(node.value) for node in returns)])


def walk(nodes: list[Any]) -> Iterator[ast.AST]:
    """The nodes that can run, in the order written. Annotations and assertions' texts cannot."""
    pending = nodes[::-1]
    while pending:
        yield (node := pending.pop())
        skipped = getattr(node, "annotation", None) or getattr(node, "msg", None)
        pending += [child for child in ast.iter_child_nodes(node) if child is not skipped][::-1]


def assigned(nodes: Iterable[ast.AST]) -> set[str]:
    """The names among `nodes` that are assigned to."""
    names = (node for node in nodes if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Store)}


def evaluate(function: FunctionType, dotted: str) -> Any:
    """What a global name, with any attributes, means in `function` now."""
    name, *attributes = dotted.split(".")
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    try:
        if name in cells:
            found = cells[name].cell_contents
        else:
            found = (function.__globals__ if name in function.__globals__ else vars(builtins))[name]
    except (KeyError, ValueError):
        raise NameError(f"name '{name}' is not defined") from None
    for attribute in attributes:
        found = getattr(found, attribute)
    return found


def usable(name: str, found: Any) -> Any:
    """`found` as a number or a function that can be translated, and pickled."""
    if type(found).__module__.startswith("ufuncs.gpu"):
        found = getattr(found, "__wrapped__", found)
    if isinstance(found, _native.Ufunc) and (found._is_reduction or found.signature):
        raise TypeError(f"`{name}` takes arrays, which a scalar function has not")
    if isinstance(found, np.number | np.bool_ | _native.Ufunc) or found is range or lookup(found):
        return found
    if own := next((own for own in WEAK_DTYPES if isinstance(found, own)), None):
        return own(found)
    if isinstance(found, np.ufunc):
        try:
            return _counterpart(found)
        except TypeError:
            raise TypeError(f"the ufunc `{name}` is not in the catalog") from None
    if isinstance(found, FunctionType):
        raise TypeError(f"`{name}` is a plain function; only one under `vectorize` can be called")
    if callable(found):
        raise TypeError(f"vectorize cannot call `{name}`")
    raise TypeError(f"`{name}` must be a number, not {type(found).__name__}")


def read(function: object) -> Source:
    """The source of a plain function or a lambda."""
    if not isinstance(function, FunctionType):
        raise TypeError(f"vectorize takes a Python function, not {type(function).__name__}")
    code = function.__code__
    if hasattr(function, "__wrapped__"):
        raise TypeError(f"{function.__name__}: vectorize cannot see through another decorator")
    try:
        lines, start = inspect.findsource(function)
        if code.co_name == "<lambda>":
            text, line = find_lambda("".join(lines), function)
        else:
            text, line = "".join(inspect.getblock(lines[start:])), start + 1
        source = Source(text, code.co_filename, line)
        is_found = (source.name, *source.inputs) == (
            code.co_name,
            *code.co_varnames[: code.co_argcount],
        )
    except (OSError, SyntaxError, AttributeError, IndexError, ValueError):
        is_found = False
    if not is_found:
        raise TypeError(
            f"vectorize cannot read the source of `{code.co_name}` from {code.co_filename}. Define "
            "it in a file or a notebook cell, not through `exec`, `python -c` or standard input"
        )
    source.check_syntax()
    return source


def find_lambda(module: str, function: FunctionType) -> tuple[str, int]:
    """The text and the line of a lambda, which may have others around it or beside it."""
    places = [
        (line, column)
        for line, end_line, column, end_column in function.__code__.co_positions()
        if column is not None and (line, column) != (end_line, end_column)
    ]
    candidates = [
        node
        for node in ast.walk(ast.parse(module))
        if isinstance(node, ast.Lambda)
        and node.lineno == function.__code__.co_firstlineno
        and all(
            (node.lineno, node.col_offset) <= place < (node.end_lineno, node.end_col_offset)
            for place in places
        )
    ]
    # The walk comes to inner ones last. Without places, there must be no choice.
    [node] = candidates[-1:] if places else candidates
    return f"({ast.get_source_segment(module, node)})", node.lineno
