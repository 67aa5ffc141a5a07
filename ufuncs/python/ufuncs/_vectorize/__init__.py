"""`vectorize`, which makes a ufunc of a scalar Python function.

`source` reads the function. For each combination of types, `statements` and `expressions` walk its
syntax, `arithmetic` and `library` choose a loop of the catalog for each step, and `code` writes the
IR that calls those. The extension module makes a ufunc's tables from that.
"""

import pickle
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, Self, overload

import numpy as np

from .. import _native
from . import signatures as _signatures
from .code import WEAK_DTYPES, DType, Type, promote
from .recipe import Recipe
from .source import read


@overload
def vectorize(
    function: Callable[..., Any], /, *, identity: complex | None = ..., reorderable: bool = ...
) -> _native.Ufunc: ...
@overload
def vectorize(
    signatures: str | Sequence[str] | None = ...,
    /,
    *,
    identity: complex | None = ...,
    reorderable: bool = ...,
) -> Callable[[Callable[..., Any]], _native.Ufunc]: ...
def vectorize(
    signatures: Any = None, /, *, identity: complex | None = None, reorderable: bool = False
) -> Any:
    """A decorator that makes a ufunc, for the CPU and the GPU, of a function on single numbers.

    With `signatures` such as `["float32(float32, int32)"]` the ufunc has those loops. Without, it
    makes one for each new combination of dtypes. `identity` is the result of an empty reduction,
    and `reorderable` promises that a reduction may combine elements in any order.
    """
    if isinstance(identity, np.number | np.bool_):
        identity = identity.item()
    if identity is not None and type(identity) not in WEAK_DTYPES:
        raise TypeError(f"`identity` must be a number or None, not {identity!r}")
    if callable(signatures):
        return decorate(None, identity, bool(reorderable), signatures)
    texts = [signatures] if isinstance(signatures, str) else signatures
    if texts is not None and not (isinstance(texts, Sequence) and texts):
        raise TypeError(f"vectorize takes a function or a list of signatures, not {signatures!r}")
    return partial(decorate, texts and list(texts), identity, bool(reorderable))


def decorate(
    texts: list[str] | None, identity: complex | None, reorderable: bool, function: Any
) -> "Vectorized":
    """The ufunc for `function`."""
    source = read(function)
    nout = source.count_outputs(function)
    if (identity is not None or reorderable) and (len(source.inputs), nout) != (2, 1):
        problem = "`identity` and `reorderable` need a function of two inputs and one output"
        raise source.error(source.tree.lineno, problem)
    names = {
        key: getattr(function, key) for key in ("__name__", "__qualname__", "__module__", "__doc__")
    }
    ufunc = Vectorized(Recipe(source, function, names, nout, texts, identity, reorderable))
    ufunc.__wrapped__ = function
    return ufunc


class Vectorized(_native.Ufunc):
    """A ufunc from `vectorize`. Without signatures it has no loops, but a ufunc for each."""

    _recipe: Recipe
    _loops: dict[tuple[Type, ...], tuple[_native.Ufunc, list[DType]]]
    __wrapped__: Callable[..., Any]

    def __new__(cls, recipe: Recipe) -> Self:
        name, nin, loops = recipe.names["__name__"], len(recipe.source.inputs), []
        for text in recipe.texts or ():
            inputs, outputs = _signatures.parse(text, name, nin, recipe.nout)
            loops.append(
                recipe.translate([Type(native(one)) for one in inputs], [*map(native, outputs)])
            )
        self = super().__new__(cls, recipe.define(loops))
        self._recipe, self._loops = recipe, {}
        vars(self).update(recipe.names)
        return self

    def _loop_for(self, types: tuple[Type, ...]) -> _native.Ufunc:
        """A ufunc that has the loop for inputs of `types`."""
        return self if self._recipe.texts else self._made(types)[0]

    def _made(self, types: tuple[Type, ...]) -> tuple[_native.Ufunc, list[DType]]:
        if types not in self._loops:
            loop = self._recipe.translate(types, [None] * self.nout)
            self._loops[types] = self._recipe.define([loop]), loop.outputs
        return self._loops[types]

    def _specialize(
        self, method: str, inputs: Sequence[Any], dtype: Any, signature: Any, out: Any
    ) -> _native.Ufunc:
        """A ufunc that has the loop for a call of `method`. It reports the call's mistakes."""
        if self._recipe.texts:
            return self
        if method == "__call__" and dtype is None and signature is None:
            return self._made(tuple(map(type_of, inputs)))[0]
        if method in ("reduce", "accumulate", "reduceat"):
            return self._folding(type_of(inputs[0]).dtype, dtype, getattr(out, "dtype", None))
        if method == "at":
            inputs = [one for one in (inputs[0], *inputs[2:]) if one is not None]
            inputs = (inputs * self.nin)[: self.nin]
        types = [
            type_of(one) if method == "__call__" else Type(type_of(one).dtype) for one in inputs
        ]
        return self._steered(types, signature or [None] * self.nin + [dtype] * self.nout)

    def _steered(self, types: list[Type], signature: Sequence[Any]) -> _native.Ufunc:
        """As in NumPy, a dtype that is asked of the outputs is tried for the inputs too."""
        entries = signature.replace("->", "") if isinstance(signature, str) else signature
        asked = [None if one is None else native(one) for one in entries]
        if len(asked) != self.nargs:
            return self._made(tuple(types))[0]
        pinned = asked[: self.nin]

        def made(defaults: list[Type]) -> tuple[_native.Ufunc, list[DType]]:
            pairs = zip(defaults, pinned, strict=True)
            return self._made(tuple(own if one is None else Type(one) for own, one in pairs))

        ufunc, outputs = made(types)
        for one, output in zip(asked[self.nin :], outputs, strict=True):
            if one is not None and one != output:
                return made([Type(one)] * self.nin)[0]
        return ufunc

    def _folding(self, element: DType, dtype: Any, out: DType | None) -> _native.Ufunc:
        """A total has the elements' dtype, or a wider one if that is what the function returns."""
        if dtype is not None:
            return self._made((Type(native(dtype)),) * 2)[0]
        total = promote(Type(element), Type(element if out is None else native(out)))
        while True:
            ufunc, [result] = self._made((total, total))
            if promote(total, Type(result)) == total:
                return ufunc
            total = promote(total, Type(result))

    def resolve_dtypes(self, dtypes: Any, **options: Any) -> tuple[DType, ...]:
        """The dtypes of the loop that a call would run, given a dtype or `None` per operand."""
        if self._recipe.texts or len(dtypes) != self.nargs:
            return super().resolve_dtypes(dtypes, **options)
        if options.get("reduction") and (self.nin, self.nout) == (2, 1):
            ufunc = self._folding(native(dtypes[1]), dtypes[0], None)
        else:
            types = [
                Type(WEAK_DTYPES[one], one is not bool)
                if isinstance(one, type) and one in WEAK_DTYPES
                else Type(native(one))
                for one in dtypes[: self.nin]
            ]
            ufunc = self._steered(types, options.get("signature") or ())
        return ufunc.resolve_dtypes(dtypes, **options)

    @property
    def types(self) -> list[str]:
        """The loops in NumPy's type codes; without signatures, those made so far."""
        made = (one for ufunc, _ in list(self._loops.values()) for one in ufunc.types)
        return super().types or list(dict.fromkeys(made))

    @property
    def ntypes(self) -> int:
        """The number of `types`."""
        return len(self.types)

    @property
    def identity(self) -> complex | None:
        """The result of an empty reduction, or `None`."""
        return self._recipe.identity

    def __reduce__(self) -> tuple[Any, ...]:
        self._recipe.captured()
        return restore, (pickle.dumps(self._recipe),)


@lru_cache(maxsize=256)
def restore(recipe: bytes) -> Vectorized:
    """What pickles name. Dask sends a function with every task, and its loops are made once."""
    return Vectorized(pickle.loads(recipe))


def type_of(operand: Any) -> Type:
    """Python's numbers are weak."""
    # In a fused function, only `__class__` says what a number's stand-in is for.
    if operand.__class__ in (int, float, complex):
        return Type(WEAK_DTYPES[operand.__class__], True)
    dtype = getattr(operand, "dtype", None)
    return Type(native(dtype if isinstance(dtype, np.dtype) else np.asarray(operand).dtype))


def native(dtype: Any) -> DType:
    """The dtype that `dtype` names, in native byte order. One that has no loops is an error."""
    is_class = isinstance(dtype, type) and issubclass(dtype, np.dtype)
    return supported(dtype() if is_class else np.dtype(dtype))


@lru_cache(maxsize=64)
def supported(dtype: DType) -> DType:
    return _native.astype.resolve_dtypes((dtype, None))[0]
