"""The decorators that compile every kernel, and their cache on disk.

Kernels are compiled without reference counting, so they cannot allocate: wrappers in Python do that. Give each
kernel one signature, and import what it uses by the full name of the module that defines it.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
import platformdirs
from numba.core import caching, codegen, compiler, registry
from numba.core.types.misc import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

Bare = tuple[Any, ...]

# In a kernel, `int` leaves a narrow or unsigned integer as it is.
widen = cast(Callable[[Any], int], np.int64)

_CUT_SHORT = EOFError, pickle.UnpicklingError  # what a power cut leaves of a file
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^(?:from|import) playbench\.([\w.]+)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = _compile(function, registry.CPUDispatcher, _WholeCompiler, nogil=True)
    if compiled is not function:
        compiled._cache = _Cache(function)  # type: ignore[attr-defined]
    return compiled


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    # Left unset, forceinline would be inherited from the caller.
    return _compile(function, _PartDispatcher, _PartCompiler, no_cpython_wrapper=True, forceinline=False)


def inlined(function: Function) -> Function:
    """A subkernel that is always inlined. It costs compile time, so use it where a measurement shows a gain."""
    return _compile(function, _PartDispatcher, _PartCompiler, no_cpython_wrapper=True, forceinline=True)


def expanded(function: Function) -> Function:
    """A subkernel that is pasted into its callers. Only so can it return a tuple that holds a record."""
    return _compile(function, _PartDispatcher, _PartCompiler, no_cpython_wrapper=True, inline="always")


def record(**fields: Any) -> np.dtype[Any]:
    """A record type that fills whole words, and whose fields read as attributes, compiled or not."""
    words = -(-np.dtype(list(fields.items()), align=True).itemsize // 8)
    layout = {"names": list(fields), "formats": list(fields.values()), "itemsize": 8 * words}
    return np.dtype((np.record, np.dtype(layout, align=True)))  # type: ignore[call-overload]


def unnamed(*parts: tuple[Any, ...]) -> Bare:
    """Named tuples as plain ones, for a kernel to name again: Numba takes microseconds to tell a named one's type."""
    return tuple(map(tuple, parts))


def cache_folder() -> Path:
    """Where compiled code is kept: PLAYBENCH_CACHE, or else the user's cache folder."""
    return Path(os.environ.get("PLAYBENCH_CACHE") or platformdirs.user_cache_dir("playbench"))


def _compile(function: Function, dispatcher: Any, pipeline: Any, **options: bool | str) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    options = {"nopython": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy", **options}
    return cast(Function, dispatcher(function, targetoptions=options, pipeline_class=pipeline))


@functools.cache
def _source(module: str) -> bytes:
    path = _PACKAGE.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()


@functools.cache
def fingerprint(module: str) -> str:
    """A hash of a module's source and of all that it imports from playbench, however indirectly."""
    modules = [module.removeprefix("playbench.")]
    for name in modules:
        imported = dict.fromkeys(found.decode() for found in _IMPORT.findall(_source(name)))
        modules += [other for other in imported if other not in modules]
    settings = f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode()
    return hashlib.sha256(b"\0".join([settings, *map(_source, modules)])).hexdigest()[:16]


@functools.cache
def announce_compiling() -> None:
    logging.getLogger("playbench").warning(
        "playbench is compiling kernels for this job. That takes up to half a minute, and is done only once."
    )


class _WholeLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel with its subkernels, which nothing else can call.

    Told so, LLVM drops their unused arguments. Those are most: an array is passed as seven words or more.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        super()._optimize_final_module()


class _WholeCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _WholeLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _PartLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A subkernel as LLVM IR, of which only the kernel that calls it makes machine code.

    Numba would optimise and assemble a function again with each caller up the chain, which takes twice as long.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


class _PartDispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    def add_overload(self, compiled: Any) -> None:
        # Callers look a function up by its entry point, and a part has none.
        self.overloads[tuple(compiled.signature.args)] = compiled._replace(entry_point=compiled.fndesc)
        self.targetctx.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        # Numba would compile another copy of the callee for each distinct constant argument.
        return super().get_call_template(tuple(map(unliteral, args)), kws)


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    """Numba watches only a kernel's own file, and would keep stale callees and constants from the others."""

    def __init__(self, module: str) -> None:
        self._fingerprint = fingerprint(module)

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "_Locator":
        return cls(function.__module__)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / self._fingerprint)

    def get_source_stamp(self) -> str:
        return self._fingerprint

    def get_disambiguator(self) -> str:
        return "0"


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache folder that is read-only, full or damaged costs time, but stops nothing."""

    _impl_class = _CacheImpl

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            try:
                # Numba's own method first imports all that a compiler needs, which takes longer than the loading.
                if (compiled := self._load_overload(signature, context)) is not None:
                    return compiled
            except _CUT_SHORT:
                self.flush()
        announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError, *_CUT_SHORT):
            super().save_overload(signature, compiled)
