"""One BLAS thread while a recurrent kernel runs: idle ones would spin beside TensorFlow's threads."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Iterator

from threadpoolctl import ThreadpoolController

_limiting = threading.Lock()


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's. So one thread sets it and puts it back, and no other waits."""
    with contextlib.ExitStack() as stack:
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_thread_pools().limit(limits=1))
        yield


@functools.cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg.cython_blas  # noqa: F401  (the library that the kernels call must be loaded to be found)

    return ThreadpoolController().select(user_api="blas")
