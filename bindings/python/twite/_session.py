"""The thread-safe way to run a model."""

import functools
import itertools
import os
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, SupportsFloat

from . import _arrays, _core, _inputs, _model
from ._checks import count
from ._limits import Limits, native_limits
from ._profile import Profile, Step
from ._signature import Inputs, Outputs, Signature, TensorSpec, outputs_of, signatures_of

Backend = Literal["opencl", "opengl"]
_BACKENDS = {None: 0, "opencl": 1, "opengl": 2}

# `map` hands over items in batches, which grow while they stay this quick. That spreads the cost
# of a call, and keeps Ctrl-C prompt and few items in memory.
_BATCH_SECONDS = 0.05
_LARGEST_BATCH = 1024


@dataclass(frozen=True)
class Gpu:
    """Settings for `Session(gpu=...)`."""

    backend: Backend | None = None
    """None tries OpenCL, then OpenGL."""
    float16: bool = False
    """Puts speed before precision."""
    sustained: bool = False
    """Takes longer to set up, to find the fastest kernels."""
    cache_directory: _model.PathLike | None = None
    """Keeps compiled programs for later processes."""


class Session:
    """Runs one model for any number of threads, without the GIL.

    `model` is a path or anything bytes-like: a .tflite model, or a zip or .task bundle, among whose
    models `name` chooses. Later changes to the file or the buffer do not reach the session.

    `threads` work on each run, and up to `concurrency` runs are under way at once, by default as
    many as fill the cores. A model with state has one state, which runs advance in turn.

    A pickle holds the model and these settings, and starts from the model's initial state.
    """

    def __init__(
        self,
        model: "_model.PathLike | _model.BytesLike",
        *,
        name: str = "",
        threads: int = 1,
        concurrency: int | None = None,
        gpu: bool | Backend | Gpu | None = None,
        limits: Limits | None = None,
    ) -> None:
        threads = count("threads", threads)
        if concurrency is not None:
            concurrency = count("concurrency", concurrency)
        self._settings = {
            "threads": threads,
            "concurrency": concurrency,
            "gpu": gpu,
            "limits": limits,
        }
        if isinstance(model, str | os.PathLike):
            self._model = _model.from_path(os.path.join(model, name) if name else model)
        else:
            self._model = _model.from_content(model, name)
        self._native = _core.Session.create(
            self._model, threads, concurrency or 0, _gpu_config(gpu), native_limits(limits)
        )
        self._signatures = signatures_of(self._native)
        self._main = next(iter(self._signatures.values()))
        is_settled = all(-1 not in spec.shape for spec in self.inputs)
        if gpu and is_settled and self.gpu is None:
            warnings.warn(
                "The GPU takes none of this model; TWITE_LOG=info says why.", stacklevel=2
            )

    @property
    def inputs(self) -> tuple[TensorSpec, ...]:
        return self._main.inputs

    @property
    def outputs(self) -> tuple[TensorSpec, ...]:
        return self._main.outputs

    @property
    def signatures(self) -> dict[str, Signature]:
        """By key. The first is the main graph's, which `inputs` and `outputs` describe."""
        return dict(self._signatures)

    @property
    def has_state(self) -> bool:
        """Whether a run can change the answers of later ones."""
        return self._native.has_state()

    @property
    def concurrency(self) -> int:
        return self._native.concurrency()

    @property
    def gpu(self) -> str | None:
        """The name of the device, once a GPU has taken some of the model."""
        return self._native.gpu()

    def run(
        self,
        inputs: Inputs = (),
        *,
        signature: str = "",
        quantize: bool = False,
        dequantize: bool = False,
        resize: bool = False,
        timeout: float | None = None,
    ) -> Outputs:
        """Runs the model on one array, a list or tuple of arrays by position, or a dict by name.

        `quantize` takes floats for quantized inputs, and `dequantize` gives float32 for
        quantized outputs. `resize` lets shapes differ where the model does not leave them open.
        Past `timeout` seconds, the wait for a turn included, it raises TimeoutError.
        """
        chosen, options = self._plan(signature, quantize, dequantize, resize, timeout)
        memories = self._native.run(_inputs.encode(chosen, inputs, quantize), options)
        return outputs_of(chosen, memories)

    def map(
        self,
        items: Iterable[Inputs] | Mapping[str, Iterable[Any]],
        *,
        stream: bool | None = None,
        signature: str = "",
        quantize: bool = False,
        dequantize: bool = False,
        resize: bool = False,
        timeout: float | None = None,
    ) -> list[Outputs]:
        """One `run` for each item, `concurrency` at a time. The results are in order.

        An item may leave out a first dimension of 1, so a batch can go through a model that takes
        one picture at a time. A dict gives a batch for each input. `timeout` is for each item.

        A model with state needs `stream`. If it is True, the items advance the session's state in
        order. If it is False, each is answered as by a new session.
        """
        stream = None if stream is None else bool(stream)
        chosen, options = self._plan(signature, quantize, dequantize, resize, timeout, stream)
        if chosen.has_state and stream is None:
            raise ValueError(
                "The model has state, so map must be told whether the items are one stream. "
                "stream=True carries the state from each item to the next, and stream=False "
                "answers each item alone."
            )
        encoded = _encoded_items(chosen, items, quantize)
        results: list[Outputs] = []
        size = self.concurrency
        while True:
            start = time.monotonic()
            batch = list(itertools.islice(encoded, size))
            if not batch:
                return results
            for memories in self._native.map(batch, options, len(results)):
                results.append(outputs_of(chosen, memories))
            if time.monotonic() - start < _BATCH_SECONDS and size < _LARGEST_BATCH:
                size *= 2

    def profile(
        self,
        inputs: Inputs = (),
        *,
        runs: int = 10,
        signature: str = "",
        quantize: bool = False,
        resize: bool = False,
        timeout: float | None = None,
    ) -> Profile:
        """Times each step over `runs` runs, by default on zeros. It leaves the state alone."""
        chosen, options = self._plan(signature, quantize, False, resize, timeout)
        runs = count("runs", runs)
        steps = self._native.profile(_inputs.encode(chosen, inputs, quantize), runs, options)
        return Profile(itertools.starmap(Step, steps))

    def reset(self) -> None:
        """Restores the state of a new session, resource variables included."""
        self._native.reset()

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self._model.content(), **self._settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Session.__init__(self, **state)

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{spec.name!r}: {spec.dtype}{list(spec.shape)}" for spec in specs)
            for specs in (self.inputs, self.outputs)
        )
        return f"<twite.Session {inputs} -> {outputs}>"

    def _plan(
        self,
        key: str,
        quantize: bool,
        dequantize: bool,
        resize: bool,
        timeout: float | None,
        stream: bool | None = None,
    ) -> tuple[Signature, _core.RunOptions]:
        if key and key not in self._signatures:
            known = [key for key in self._signatures if key]
            raise ValueError(f"There is no signature named {key!r}. The model has {known}.")
        options = _run_options(key or "", quantize, dequantize, resize, timeout, stream)
        return self._signatures[key] if key else self._main, options


@functools.lru_cache(maxsize=64)
def _run_options(
    signature: str,
    quantize: bool,
    dequantize: bool,
    resize: bool,
    timeout: float | None,
    stream: bool | None,
) -> _core.RunOptions:
    if timeout is not None and not (isinstance(timeout, SupportsFloat) and float(timeout) >= 0):
        raise ValueError(f"A timeout is a number of seconds, not {timeout!r}.")
    return _core.RunOptions(
        signature, bool(quantize), bool(dequantize), bool(resize), timeout, stream
    )


def _gpu_config(gpu: bool | Backend | Gpu | None) -> _core.GpuConfig | None:
    if not gpu:
        return None
    settings = Gpu() if gpu is True else gpu if isinstance(gpu, Gpu) else Gpu(gpu)
    if settings.backend not in _BACKENDS:
        raise ValueError(f"A GPU's backend is 'opencl' or 'opengl', not {settings.backend!r}.")
    directory = os.fsencode(settings.cache_directory or "")
    return _core.GpuConfig.create(
        _BACKENDS[settings.backend], bool(settings.float16), bool(settings.sustained), directory
    )


def _encoded_items(
    signature: Signature, items: Iterable[Inputs] | Mapping[str, Iterable[Any]], quantize: bool
) -> "Iterator[list[_core.SessionInput]]":
    for number, item in enumerate(_rows(items) if isinstance(items, Mapping) else items):
        try:
            inputs = _inputs.encode(signature, item, quantize)
        except ValueError as error:
            raise ValueError(f"Item {number}: {error}") from None
        # A generator may fill one buffer again and again, before its items have run.
        yield [(name, type_, shape, _arrays.frozen(data)) for name, type_, shape, data in inputs]


def _rows(columns: Mapping[str, Iterable[Any]]) -> Iterator[Inputs]:
    missing = object()
    for row in itertools.zip_longest(*columns.values(), fillvalue=missing):
        if any(value is missing for value in row):
            raise ValueError(f"The batches of {list(columns)} differ in length.")
        yield dict(zip(columns, row, strict=True))
