"""Random scalar functions, and Python itself as the reference for `vectorize`."""

import itertools
import linecache
import math
import random
import textwrap

import numpy as np

import ufuncs

CELLS = itertools.count()


def define(source, **names):
    """The function `f` in `source`, which is kept where a notebook keeps that of a cell."""
    source, filename = textwrap.dedent(source).lstrip("\n"), f"<cell-{next(CELLS)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    names = {"math": math, "np": np, "ufuncs": ufuncs, **names}
    exec(compile(source, filename, "exec"), names)
    return names["f"]


def in_python(function, *arrays):
    """An array for each result of `function`, called on NumPy's scalars."""
    with np.errstate(all="ignore"):
        rows = [function(*row) for row in zip(*arrays, strict=True)]
    columns = zip(*rows, strict=True) if isinstance(rows[0], tuple) else [rows]
    return [np.array(column) for column in columns]


def assert_identical(ours, theirs, note=""):
    """The same dtypes and bits, but for those of a NaN."""
    for a, b in zip(ours if isinstance(ours, tuple) else [ours], theirs, strict=True):
        a = np.asarray(a)
        np.testing.assert_array_equal(a, b, err_msg=note, strict=True)
        if a.dtype.kind == "f":
            assert np.array_equal(np.signbit(a) | np.isnan(a), np.signbit(b) | np.isnan(b)), note


class Writer:
    """Writes `f(x, y, m, n)`, of two floats and two integers. Every variable keeps its dtype, and
    every operation is exact or correctly rounded, so that Python must give the same bits."""

    def __init__(self, seed, real, integer):
        self.random, self.real_type, self.integer_type = random.Random(seed), real, integer
        self.indices, self.loops, self.names = [], 0, itertools.count()

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def real(self, depth=2):
        if depth == 0:
            return self.pick(*"xyz")
        a, b = self.real(depth - 1), self.real(self.random.randrange(depth))
        weak = self.pick("0.1", "2", "-1.5", "SCALE", *self.indices)
        return self.pick(
            f"({a} {self.pick(*'+-*/')} {b})",
            f"({a} {self.pick(*'+-*')} {weak})",
            f"({weak} {self.pick(*'+-*')} {a})",
            f"{self.pick('min', 'max', 'np.fmod')}({a}, {b})",
            f"{self.pick('abs', '-', 'np.floor', 'np.sqrt', 'np.square')}({a})",
            lambda: f"({a} if {self.test(depth - 1)} else {b})",
            lambda: f"np.{self.real_type}({self.integer(depth - 1)} % 100)",
        )

    def integer(self, depth=2):
        if depth == 0:
            return self.pick(*"mnk")
        a, b = self.integer(depth - 1), self.integer(self.random.randrange(depth))
        weak = self.pick("1", "2", "3", "8", *self.indices)
        return self.pick(
            f"({a} {self.pick(*'+-*%&|^', '//')} {b})",
            f"({a} {self.pick(*'+-*%', '//', '>>')} {weak})",
            f"({a} {self.pick('and', 'or')} {b})",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"(~{a})",
            lambda: f"({a} if {self.test(depth - 1)} else {b})",
            lambda: f"({a} + ({self.test(0)}))",
        )

    def test(self, depth=1):
        order = self.pick("<", "<=", ">", ">=")
        if depth == 0:
            return self.pick(
                f"{self.real(0)} {order} {self.pick(self.real(0), '0.5')}",
                f"{self.integer(0)} % 3 {self.pick('==', '!=', order)} 1",
                f"{self.integer(0)} {order} {self.pick(*'mnk', '-2', '300', *self.indices)}",
            )
        return self.pick(
            lambda: f"{self.real(depth)} {order} {self.real(0)}",
            lambda: f"({self.test(depth - 1)} {self.pick('and', 'or')} {self.test(depth - 1)})",
            lambda: f"(not {self.test(depth - 1)})",
            lambda: f"-1 < {self.real(0)} <= {self.real(depth)}",
            lambda: f"{self.integer(depth)} & 1",
            lambda: self.test(0),
        )

    def block(self, depth):
        return [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth)]

    def arm(self, depth):
        jumps = ["break", "continue"] * bool(self.loops)
        lines = self.block(depth) if self.random.random() < 0.8 else []
        if not lines or self.random.random() < 0.25:
            lines.append(self.pick(f"return {self.real(1)}, {self.integer(1)}", *jumps, *jumps))
        return indented(lines)

    def statement(self, depth):
        plain = (
            lambda: [f"{self.pick(*'xyz')} {self.pick('=', '+=', '*=')} {self.real()}"],
            lambda: [f"{self.pick(*'mnk')} {self.pick('=', '+=', '^=')} {self.integer()}"],
            lambda: [self.pick("x, y = y, x", "m, n, k = n, k, m + n", "z = x", "k = n")],
        )
        nested = (self.branch, self.branch, self.counted_loop, self.open_loop)
        return self.pick(
            *plain, *(lambda write=write: write(depth - 1) for write in nested if depth)
        )

    def branch(self, depth):
        lines = [f"if {self.test()}:", *self.arm(depth)]
        if self.random.random() < 0.3:
            lines += [f"elif {self.test()}:", *self.arm(depth)]
        return lines + self.pick([], lambda: ["else:", *self.arm(depth)])

    def counted_loop(self, depth):
        name, count = f"i{next(self.names)}", f"{self.integer(1)} % 7"
        bounds = self.pick("3", count, f"1, {count}, 2", f"{count}, 0, -1")
        self.indices.append(name)
        body = self.loop_body(depth)
        return [f"for {self.indices.pop()} in range({bounds}):", *body]

    def open_loop(self, depth):
        name = f"trips{next(self.names)}"
        head = [f"{name} = 0", f"while {name} < 6 and {self.test()}:", f"    {name} += 1"]
        return head + self.loop_body(depth)

    def loop_body(self, depth):
        self.loops += 1
        lines = self.block(depth) + self.pick([], [], lambda: self.branch(0))
        self.loops -= 1
        return indented(lines)

    def function(self):
        body = ["z, k = x - y, m ^ n", *self.block(3), *self.block(2)]
        body.append(f"return {self.real()}, {self.integer()}")
        return "\n".join(["def f(x, y, m, n):", *indented(body), ""])


def indented(lines):
    return [f"    {line}" for line in lines]


def random_case(seed, count):
    """The source of a random function, the function, and inputs for it."""
    rng = np.random.default_rng(seed)
    real = rng.choice(["float16", "float32", "float32", "float64", "float64"])
    integer = rng.choice(["int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"])
    source = Writer(seed, real, integer).function()
    reals = rng.normal(0, 2, (2, count)).astype(real)
    reals[:, :36] = np.reshape(np.meshgrid(*[[0, -0.0, 1, np.inf, -np.inf, np.nan]] * 2), (2, 36))
    integers = rng.integers(-20, 20, (2, count)).astype(integer)
    return source, define(source, SCALE=0.7), [*reals, *integers]
