"""Keep `from_pretrained` from setting torch's default dtype, which all threads of the process share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode

_PARAMETER_FACTORIES = (torch.empty, torch.zeros, torch.ones)


class _ThreadLocalDtype(TorchFunctionMode):
    """Default the dtype of the current thread's new parameters, as `with torch.device(...)` does their device."""

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if function in _PARAMETER_FACTORIES and kwargs.get("dtype") is None:
            kwargs = {**kwargs, "dtype": self.dtype}
        return function(*args, **kwargs)


@contextmanager
def preserve_default_dtype() -> Iterator[None]:
    """Replace transformers' process-wide dtype context with a thread-local one, for the current thread's loads."""
    from transformers import modeling_utils

    original_context = modeling_utils.local_torch_dtype
    loading_thread_id = get_ident()

    def make_context(dtype: torch.dtype, *args: Any) -> Any:
        if get_ident() == loading_thread_id:
            return _ThreadLocalDtype(dtype)
        return original_context(dtype, *args)

    with mock.patch.object(modeling_utils, "local_torch_dtype", make_context):
        yield
