"""Spreads a long job over several processes with Ray Data. Results come in the order of the input."""

import os
import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..compiler.spec.bundle import Bundle
from ..dsl.diagnostics import NlgcError, fault
from .answers import Answer, Turn
from .assembly import Runtime
from .extras import require
from .generator import Generator, runtime_of
from .requests import Via

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 256
_LARGEST_CHUNK = 64  # enough to fill a model's batch, and little to do again when a worker dies
_RESTARTS = 3
_TOKEN = os.urandom(32).hex()  # one for the process, because Ray keeps the first that it reads


def spread(
    make_worker: Callable[[], Callable[[Iterable[Item]], Iterable[Result]]], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """`make_worker` is called once in each process. What it returns is given chunks of `items`.

    A chunk whose worker dies is given to another, so the work must be safe to repeat. One worker means this process.
    """
    if not 1 <= workers <= MAX_WORKERS:
        raise fault("bad-setting", f"the number of workers must be from 1 to {MAX_WORKERS}")
    if workers == 1:
        yield from make_worker()(items)
        return
    require("ray", "more than one worker", "ray", "pyarrow")
    if listed := list(items):
        size = max(1, min(_LARGEST_CHUNK, len(listed) // (4 * workers)))
        chunks = [listed[start : start + size] for start in range(0, len(listed), size)]
        with _ray_running():
            yield from _map_chunks(make_worker, chunks, min(workers, len(chunks)))


def generate_spread(
    generator: Generator, turns: Iterable[Turn], workers: int, seed: int = 0, via: Via = None
) -> Iterator[Answer | NlgcError]:
    """As `generate_many` with errors returned. Each worker opens the spec's model, and the cache of NLGC_CACHE."""
    if workers == 1:
        return generator.generate_many(turns, seed=seed, via=via, errors="return")
    runtime = runtime_of(generator)
    path, cache = runtime.path and runtime.path.absolute(), runtime.cache.store is not None
    return spread(partial(_answerer, runtime.bundle, path, cache, seed, via), turns, workers)


def _answerer(
    bundle: Bundle, path: Path | None, cache: bool, seed: int, via: Via
) -> Callable[[Iterable[Turn]], Iterator[Answer | NlgcError]]:
    generator = Generator(Runtime(bundle, path, cache=cache))
    return lambda turns: generate_spread(generator, turns, 1, seed, via)


class _Worker:
    """Chunks cross between our own processes as bytes, so that Arrow doesn't convert what is in them."""

    def __init__(self, make_worker: Callable[[], Any], threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        self._make_worker, self._work = make_worker, None

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        try:
            self._work = self._work or self._make_worker()
            outcome = list(self._work(pickle.loads(row["chunk"])))
        except NlgcError as error:  # raised again by the driver, without Ray's traceback
            outcome = error
        return {"chunk": pickle.dumps(outcome)}


def _map_chunks(make_worker: Callable[[], Any], chunks: list[list[Any]], workers: int) -> Iterator[Any]:
    import ray
    import ray.data
    from ray.exceptions import RayActorError

    resources = ray.cluster_resources()
    context = ray.data.DataContext.get_current().copy()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    with ray.data.DataContext.current(context), warnings.catch_warnings():
        # Ray is deprecating the only way to bound restarts; without it, a worker that can't fit is restarted for ever.
        warnings.filterwarnings("ignore", "`ray_remote_args`")
        rows = ray.data.from_items(
            [{"chunk": pickle.dumps(chunk)} for chunk in chunks], override_num_blocks=len(chunks)
        )
        results = rows.map(
            _Worker,  # pyright: ignore[reportArgumentType]
            fn_constructor_args=(make_worker, max(1, int(resources["CPU"]) // workers)),
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=2),
            num_cpus=_share(resources["CPU"], workers),
            num_gpus=_share(resources.get("GPU", 0), workers),
            max_restarts=_RESTARTS,
            max_task_retries=_RESTARTS,
        )
    try:
        for batch in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for chunk in batch["chunk"].to_pylist():  # pyright: ignore
                if isinstance(outcome := pickle.loads(chunk), NlgcError):
                    raise outcome
                yield from outcome
    except RayActorError:
        message = f"a worker died more than {_RESTARTS} times"
        raise fault("worker-died", message, hint="each holds a model: try fewer, if memory is short") from None


def _share(devices: float, workers: int) -> float:
    """Returns the largest part of one device that every worker can have. Ray counts in ten-thousandths."""
    return 10_000 // -(-workers // int(devices)) / 10_000 if devices >= 1 else 0


def _start(folder: str) -> None:
    import logging

    import ray

    try:
        ray.init(
            address="local",
            resources={"TPU": 0},  # a TPU's details would be read from a metadata address
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.ERROR,
            object_store_memory=500_000_000,
            _temp_dir=folder,
        )
    except Exception as error:  # Ray raises a bare Exception when a start times out
        raise fault("ray-failed", f"Ray could not start: {error}", hint="one worker needs no Ray") from None


def _note(message: dict[str, Any], **_: object) -> None:
    """Prints Ray's news of a dead worker on standard error, where it can't mix with the results."""
    for line in message["lines"]:
        print("ray:", line.partition("\n")[0].partition(". ")[0], file=sys.stderr)


@contextmanager
def _ray_running() -> Iterator[None]:
    """A Ray that the caller has started is used as it is. Else one is started that stays on this machine."""
    import logging
    from tempfile import TemporaryDirectory
    from unittest.mock import patch

    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    private = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too: bind to loopback, and seek no route to a public DNS
        "RAY_BACKEND_LOG_LEVEL": "fatal",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",  # or any user of this machine could run code through Ray's ports
        "RAY_AUTH_TOKEN": _TOKEN,
    }
    parent = "/tmp" if sys.platform == "darwin" else None  # its usual folder is too long for a socket's path
    with patch.dict(os.environ, private), TemporaryDirectory("", "nlgc", parent, ignore_cleanup_errors=True) as folder:
        import ray
        import ray.data
        from ray._private import node, ray_constants, worker

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        # Even with the dashboard and usage statistics off, the API server asks cloud metadata addresses where it runs.
        # No setting stops that, and Ray Data doesn't need the server. If Ray renames it, this fails closed.
        with (
            patch.object(node.Node, "start_api_server"),
            patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # Ray may have been imported earlier
            patch.object(worker, "print_to_stdstream", _note),
        ):
            try:
                _start(folder)
                yield
            finally:
                ray.shutdown()
