"""What a vectorized function computes, against Python itself, and what it refuses."""

import itertools
import math
import os

import ml_dtypes
import numpy as np
import pytest
import scipy.special
import ufuncs.gpu as xp
from scalar_functions import assert_identical, define, in_python, random_case
from support import DTYPES, sample

import ufuncs

EXAMPLES = int(os.environ.get("UFUNC_EXAMPLES", "150"))


@pytest.mark.parametrize("seed", range(EXAMPLES // 2))
def test_random_functions(seed):
    # More than a block, and no whole number of them.
    source, function, inputs = random_case(seed, 1103)
    ufunc, expected, level = (
        ufuncs.vectorize(function),
        in_python(function, *inputs),
        ufuncs.cpu_level(),
    )
    try:
        for other in ("baseline", "avx2", "avx512"):
            ufuncs.set_cpu_level(other)
            assert_identical(ufunc(*inputs), expected, source)
    finally:
        ufuncs.set_cpu_level(level)


@pytest.mark.parametrize("seed", range(1000, 1000 + EXAMPLES // 12))
def test_random_functions_on_the_gpu(seed, gpu):
    source, function, inputs = random_case(seed, 100)
    results = ufuncs.vectorize(function)(*map(gpu, inputs))
    assert_identical(results, in_python(function, *inputs), source)


@pytest.mark.parametrize(
    "expression",
    """
    a+b a-b a*b a//b a%b a&b a|b a^b a<<b a>>b a==b a<b a>=b -a ~a +a a*2 a+0.5 a*1j 3-a a+True
    a//4 a%4 a<-1 a==300 a<2**64 a>-2**70 a.real a.imag a.conjugate() bool(a) np.float32(a>b)
    """.split(),
)
def test_operators_on_every_pair_of_dtypes(expression):
    function = define(f"def f(a, b): return {expression}")
    ufunc = ufuncs.vectorize(function)
    for first, second in itertools.product(DTYPES, DTYPES if "b" in expression else DTYPES[:1]):
        a, b = sample(12, first, 1), sample(12, second, 2)
        try:
            [expected] = in_python(function, a, b)
        except TypeError:
            with pytest.raises(TypeError, match="line 1"):
                ufunc(a, b)
        except OverflowError:
            # NumPy's bools cannot be compared with such integers, but ours can.
            assert first.kind == "b"
        else:
            if first.kind == "b" and "conjugate" in expression:
                expected = expected.astype(np.int8)
            np.testing.assert_array_equal(ufunc(a, b), expected, f"{first} {second}", strict=True)


PROGRAMS = {
    "collatz": """
        def f(x, n):
            n, steps = abs(n), 0
            while n > 1:
                n = n // 2 if n % 2 == 0 else 3 * n + 1
                steps += 1
            return steps
    """,
    "weak variables": """
        def f(x, n):
            total, scale = 0.0, 1.0
            for i in range(1, 6):
                scale /= i
                total += x * scale + i
            return total, scale, i, n + i
    """,
    "index after its loop": """
        def f(x, n):
            for i in range(abs(n) + 1):
                if i * x > 5:
                    break
            return i
    """,
    "assigned later in a loop": """
        def f(x, n):
            total = x
            for i in range(n):
                if i > 0:
                    total += x - previous
                previous = total * 0.5
            return total
    """,
    "changing the index and the bound": """
        def f(x, n):
            total = 0
            for i in range(n):
                n -= 1
                i *= 2
                total += i
            return total, n
    """,
    "a step that varies": """
        def f(x, n):
            total = 0
            for i in range(3, -n, n % 3 - 3 if n > 0 else 2):
                total = 3 * total + i
            return total
    """,
    "complex": """
        def f(x, n):
            c = complex(x / 4, n / 16)
            z = 0j
            for i in range(12):
                z = z * 0.5j + c
                if z.real > 0.4:
                    return z, z.imag
            return z.conjugate(), float(x)
    """,
    "conversions": """
        def f(x, n):
            return int(x) + n, float(n) * x, round(x), math.floor(x), math.ceil(n), np.int8(n)
    """,
    "tuples": """
        def f(x, n):
            "A docstring."
            q, r = divmod(n, 3)
            a = b = divmod(x, 2)[1]
            c: float = max(a, b - 1, x)
            return (q, c) if x > 0 else (r, a)
    """,
    "Python's bools and integers": """
        def f(x, n):
            k = int(n)
            return (k > 0) - (k < 0), k / 4, (k or 1) ** -1 > 0, 2 ** abs(k), not x, math.gcd(k, 12)
    """,
    "an endless loop": """
        def f(x, n):
            while True:
                x += 1
                if x > n:
                    return x
    """,
    "a loop that always returns": """
        def f(x, n):
            for i in range(2, 5):
                return x + i
    """,
    "branches that are known": """
        def f(x, n):
            count = 0
            if count:
                return x / count
            while False:
                pass
            return x if x < 100 else 1 / 0
    """,
}


def program_inputs():
    rng = np.random.default_rng(0)
    return rng.normal(0, 3, 1100).astype("f4"), rng.integers(-20, 20, 1100).astype("i4")


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(name, gpu):
    function, inputs = define(PROGRAMS[name]), program_inputs()
    ufunc, expected = ufuncs.vectorize(function), in_python(function, *inputs)
    assert_identical(ufunc(*inputs), expected)
    assert_identical(ufunc(*map(gpu, inputs)), expected)


@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}(x)" for name in ufuncs._vectorize.library.REAL_FUNCTIONS),
        *"log(x) log(x,3) hypot(x) hypot(x,2,x) ldexp(x,3) trunc(9*x) lcm(int(9*x),6,4)".split(),
    ],
)
def test_math(call):
    name = call.partition("(")[0]
    is_binary = name in ("atan2", "copysign", "fmod", "nextafter", "pow")
    function = define(
        f"def f(x): return math.{call.replace('x)', 'x, 0.3)') if is_binary else call}"
    )
    x = np.linspace(0.1, 0.9, 9) + (name == "acosh")
    ours = ufuncs.vectorize(function)(x)
    for a, b in zip(
        ours if isinstance(ours, tuple) else [ours], in_python(function, x), strict=True
    ):
        np.testing.assert_allclose(a, b, rtol=1e-14, strict=True)


def test_math_keeps_a_float_dtype_and_has_the_bits_of_the_catalog(gpu):
    @ufuncs.vectorize
    def mixed(x):
        return math.sin(x) * math.pi + scipy.special.erf(x) - xp.exp(x) ** 2 + ufuncs.ndtr(x) ** 1.5

    for dtype in (np.float32, np.float16, ml_dtypes.bfloat16):
        x, u = np.linspace(-2, 2, 300).astype(dtype), ufuncs
        first = u.add(u.multiply(u.sin(x), math.pi), u.erf(x))
        expected = u.add(u.subtract(first, u.power(u.exp(x), 2)), u.power(u.ndtr(x), 1.5))
        assert_identical(mixed(x), [expected])
    assert_identical(mixed(gpu(x)), [expected])
    assert ufuncs.vectorize(lambda n: math.sqrt(n))(np.int8(2)) == math.sqrt(2)


def test_a_variable_takes_the_promotion_of_what_it_is_given():
    @ufuncs.vectorize
    def pick(a, b):
        result = a
        if b > 0:
            result = b
        return result, 1 if b > 0 else 2, 1 if b > 0 else 2.5

    results = pick(np.int8([5, 6]), np.uint8([0, 200]))
    assert_identical(results, [np.int16([5, 200]), np.int64([2, 1]), np.float64([2.5, 1])])


def test_parameters_of_a_ufunc_are_constants():
    @ufuncs.vectorize
    def rough(x):
        return round(x, 1), ufuncs.isclose(x, 1, atol=0.3), np.clip(x, 0, 1), np.where(x, x, 7)

    x = np.array([0, 0.77, 1.26, 1.5])
    expected = [x.round(1), np.isclose(x, 1, atol=0.3), x.clip(0, 1), np.where(x, x, 7)]
    assert_identical(rough(x), expected)


def test_one_function_calls_another_only_for_the_elements_that_get_there(gpu):
    @ufuncs.vectorize
    def outer(n):
        if n <= 0:
            return -1
        low, high = halvings(n, 2)
        return low + high

    @ufuncs.vectorize
    def halvings(n, base):
        assert n != 0
        count = 0
        while n != 1:
            n //= base
            count += 1
        return count, 2 * count

    n = np.arange(-300, 700)
    expected = [np.array([3 * (int(one).bit_length() - 1) if one > 0 else -1 for one in n])]
    assert_identical(outer(n), expected)
    assert_identical(outer(gpu(n)), expected)


FAILURES = {
    "assert x < 5, 'x is \"too\" $1$ large'": 'x is "too" \\$1\\$ large',
    "assert x != 9": "assert x != 9",
    "if x == 9: assert False": "assert False",
    "x = x + int(x) * 30": "a Python integer is out of bounds for int8",
    "x = 2 ** (4 - x)": "an integer has a negative power",
    "for _ in range(0, 1, x - 9): pass": "the step of `range` is zero",
    "x = y": "`y` has no value yet",
}


@pytest.mark.parametrize("line", FAILURES)
def test_failures_at_run_time(line, gpu):
    f = ufuncs.vectorize(define(f"def f(x):\n if x < 5: y = x\n {line}\n return x"))
    x = np.int8([1, 2, 9, 3])
    for move in (np.asarray, gpu):
        with pytest.raises(AssertionError, match=f"f: {FAILURES[line]}.*line 3"):
            np.asarray(f(move(x)))
        out = move(np.zeros_like(x))
        np.asarray(f(move(x), where=move(x < 5), out=out))


MISTAKES = {
    "y = [x]": "`List`",
    "y = 'text'": "'text'` is not a number",
    "print(x)": "cannot call `print`",
    "y = plain(x)": "plain function",
    "y = table": "must be a number, not ndarray",
    "y = math.factorial(3)": "cannot call `math.factorial`",
    "y = np.matmul(x, x)": "not in the catalog",
    "y = ufuncs.interp(x)": "takes arrays",
    "y = ufuncs.mean(x)": "takes arrays",
    "y = ufuncs.round(x, places=1)": "no parameter `places`",
    "y = ufuncs.round(x, decimals=x)": "must be constants",
    "y = np.sin(x, x)": "takes 1 argument",
    "y = math.sin()": "takes 1 argument",
    "y = min(x)": "cannot take 1 argument",
    "y = math.sin(x * 1j)": "a real number is needed",
    "y = x & 1": "bitwise_and",
    "y = x in (1, 2)": "`In`",
    "y = x[0]": "only a tuple can be indexed",
    "y = x.shape": "has only `real`",
    "y = x, x": "cannot hold a tuple",
    "y, z = x": "cannot unpack",
    "x.real = 1": "only a variable",
    "for i in range(x): pass": "needs integers, not float64",
    "for i in (1, 2): pass": "only a `range`",
    "y = range(3)": "can only follow",
    "import math": "`Import`",
    "raise ValueError": "`Raise`",
    "global z": "`Global`",
    "assert x, f'{x}'": "plain string",
    "if x: return": "returns 0 value",
    "y = f(x)": "recursive",
}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_names_its_line(line):
    source = f"\n@ufuncs.vectorize\ndef f(x):\n    x = x + 1\n    {line}\n    return x\n"
    with pytest.raises(TypeError, match=MISTAKES[line]) as caught:
        define(source, plain=lambda x: x, table=np.ones(3))(np.ones(2))
    assert str(caught.value).endswith(f", line 4, in f\n    {line}")


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("def f(x):\n if x: return 1", TypeError, "on every path\n.*line 2"),
        ("def f(x, y=1): return x", TypeError, "no defaults"),
        ("async def f(x): return x", TypeError, "`async`"),
        ("def f(*x): return x", TypeError, "positional arguments"),
        ("def f(x):\n while x: pass\n else: return x", TypeError, "loop with `else`\n.*line 2"),
        ("def f(x):\n return (x +\n  missing)", NameError, "'missing' is not defined\n.*line 3"),
        ("def f(x):\n return math.nope", AttributeError, "nope"),
        ("def f(x):\n return x + 300", OverflowError, "300 is out of bounds for uint8\n.*line 2"),
        ("def f(x): return 9 ** 9 ** 9", OverflowError, "too large"),
        ("def f(x): return " + "+".join("x" * 900), TypeError, "nests too deeply"),
        (f"def f({','.join(f'x{i}' for i in range(32))}): return x0", TypeError, "at most 32"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_refusals(source, error, message):
    with pytest.raises(error, match=message):
        ufuncs.vectorize(define(source))(np.uint8([1]))


@pytest.mark.parametrize("arm", [" elif x == {}: y = {}\n", " if x == {}: return {}\n"])
def test_the_deepest_nesting_runs_on_both_devices(arm, gpu):
    def squares(count):
        arms = "".join(arm.format(n, n * n) for n in range(1, count))
        return ufuncs.vectorize(
            define(f"def f(x):\n y = -1\n if x == 0: return 0\n{arms} return y")
        )

    x, expected = np.arange(51, dtype=np.int32), [np.append(np.arange(50) ** 2, -1)]
    assert_identical(squares(50)(x), expected)
    assert_identical(squares(50)(gpu(x)), expected)
    with pytest.raises(TypeError, match="more than 50 deep"):
        squares(51)(x)


def test_a_function_that_is_too_long(monkeypatch):
    monkeypatch.setattr(ufuncs._vectorize.code, "MAX_VALUES", 20)
    with pytest.raises(TypeError, match="more than 20 values\n.*line 21"):
        ufuncs.vectorize(define("def f(x):\n" + " x = x * x\n" * 30 + " return x"))(1.0)
