"""Measures `nlgc serve` over HTTP on 127.0.0.1: stored answers, cache misses, and a faulty model server.

python benchmarks/serving.py                      # all three, on the shipped weather spec
python benchmarks/serving.py misses --input weather/valid.tsv
"""

import argparse
import asyncio
import json
import multiprocessing
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import psutil
from aiohttp import web
from fastapi import Response
from nlgc.compiler.prompts import kind_of
from nlgc.dsl.mr import MR, write_mr
from nlgc.runtime import Generator, load
from nlgc.runtime.datafiles import read_rows
from nlgc.runtime.generator import runtime_of
from nlgc.runtime.server.app import create_app
from nlgc.runtime.server.listening import bind, serve
from nlgc.runtime.server.metrics import Metrics
from nlgc.runtime.service import Service
from nlgc.runtime.specs import shipped_domains
from notation import as_json

HOST = "127.0.0.1"
CLIENTS = 32


class Server(NamedTuple):
    port: int
    process: psutil.Process


class Load(NamedTuple):
    replies: list[bytes]
    latencies: list[float]
    seconds: float
    cpu_seconds: float  # the server's

    @property
    def rate(self) -> float:
        return len(self.replies) / self.seconds

    def count(self, key: str) -> dict[str, int]:
        return dict(Counter(json.loads(reply).get(key, "-") for reply in self.replies))


def run_server(listener: socket.socket, spec: Path, options: dict[str, Any]) -> None:
    import logging

    logging.getLogger("nlgc").setLevel(logging.CRITICAL)
    service = Service(spec, events=Metrics(), cache=False, **options)
    app = create_app(service)

    @app.post("/empty")
    async def empty() -> Response:
        return Response(b"{}", media_type="application/json")

    app.router.routes.insert(0, app.router.routes.pop())  # so that it pays for no other route's match
    serve(app, service, listener)


@contextmanager
def serving(spec: Path, **options: Any) -> Iterator[Server]:
    with bind(HOST, 0, "") as listener:
        port = listener.getsockname()[1]
        listener.listen(1024)  # the first request waits here while the server loads
        process = multiprocessing.get_context("spawn").Process(target=run_server, args=(listener, spec, options))
        process.start()
    try:
        yield Server(port, psutil.Process(process.pid))
    finally:
        process.kill()


async def send(server: Server, path: str, bodies: list[dict[str, Any]], clients: int, limit: float) -> Load:
    """Each client sends its next request when the last is answered. A plain socket keeps the clients cheap."""
    head = f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\nContent-Length: "
    requests = iter([f"{head}{len(body)}\r\n\r\n{body}".encode() for body in map(json.dumps, bodies)])
    replies, latencies = [], []

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, server.port)
        for request in requests:
            sent = perf_counter()
            writer.write(request)
            headers = await reader.readuntil(b"\r\n\r\n")
            replies.append(await reader.readexactly(int(headers.partition(b"content-length:")[2].split()[0])))
            latencies.append(perf_counter() - sent)
            if not headers.startswith(b"HTTP/1.1 200"):
                raise SystemExit(f"refused: {replies[-1]!r}")
        writer.close()

    cpu, start = sum(server.process.cpu_times()[:2]), perf_counter()
    await asyncio.wait_for(asyncio.gather(*[client() for _ in range(clients)]), limit)
    return Load(replies, latencies, perf_counter() - start, sum(server.process.cpu_times()[:2]) - cpu)


def mrs_of(generator: Generator, file: Path | None, count: int) -> list[MR]:
    if file is None:
        sampler = runtime_of(generator).domain.sampler()
        return [sampler.plausible() for _ in range(count)]
    rows = islice(read_rows(file, runtime_of(generator).bundle), count)
    return [runtime_of(generator).domain.read(row.mr) for row in rows if row.mr is not None]


async def phrasebook(args: argparse.Namespace, generator: Generator, mrs: list[MR]) -> None:
    hits = [mr for mr in mrs if generator.generate(mr, via="phrasebook").source == "phrasebook"]
    if not hits:
        raise SystemExit("the spec's phrasebook answers none of these MRs")
    print(f"phrasebook: {len(hits)} MRs, {CLIENTS} clients, median of {args.rounds} rounds of {args.requests} requests")
    with serving(args.spec, llm=False) as server:
        for notation, write in (("JSON", as_json), ("text", write_mr)):
            bodies = [{"mr": write(mr)} for mr in islice(cycle(hits), args.requests)]
            await send(server, "/generate", bodies[: len(hits)], 1, args.limit)
            rounds = [
                [await send(server, path, bodies, CLIENTS, args.limit) for path in ("/empty", "/generate")]
                for _ in range(args.rounds)
            ]
            empty, stored = (median(load.rate for load in loads) for loads in zip(*rounds, strict=True))
            cpu = [
                median(load.cpu_seconds / args.requests * 1e6 for load in loads) for loads in zip(*rounds, strict=True)
            ]
            print(
                f"  {notation} MRs: {stored:.0f}/s, empty endpoint {empty:.0f}/s, ratio {stored / empty:.2f};", end=" "
            )
            print(f"server CPU {cpu[1]:.0f} against {cpu[0]:.0f} us a request; {rounds[0][1].count('source')}")


def distinct_shapes(generator: Generator, mrs: list[MR]) -> list[dict[str, Any]]:
    return [
        {"mr": write_mr(mr), "via": "llm"}
        for mr in {runtime_of(generator).domain.shapes.of(mr).key: mr for mr in mrs}.values()
    ]


async def misses(args: argparse.Namespace, generator: Generator, mrs: list[MR]) -> None:
    """Measured once every act's prompt prefix is encoded, as it is in a server that has run for a minute."""
    warming = distinct_shapes(generator, list({kind_of(mr): mr for mr in mrs[: 2 * args.misses]}.values()))
    bodies = [body for body in distinct_shapes(generator, mrs) if body not in warming][: args.misses]
    model = args.model or runtime_of(generator).bundle.generate.model
    print(f"misses: {len(bodies)} MRs, no two of one shape, on {model}")
    loads = []
    with serving(args.spec, model=args.model, deadline=args.limit) as server:
        await send(server, "/generate", warming, CLIENTS, args.limit)
        for clients in (CLIENTS, 1):  # in this order, whatever is still cold counts against the many
            loads.insert(0, load := await send(server, "/generate", bodies, clients, args.limit))
            print(f"  {clients:2} clients: {load.rate:.2f}/s, median {median(load.latencies):.1f} s,", end=" ")
            print(f"server CPU {load.cpu_seconds:.0f} s, {load.count('source')}", flush=True)
    print(f"  ratio {loads[1].rate / loads[0].rate:.2f}; by CPU time {loads[0].cpu_seconds / loads[1].cpu_seconds:.2f}")


async def faults(args: argparse.Namespace, generator: Generator, mrs: list[MR]) -> None:
    mode, deadline = "garbled text", args.deadline_ms

    async def complete(request: web.Request) -> web.Response:
        count = (await request.json()).get("n", 1)
        if mode == "stalled":
            await asyncio.sleep(args.limit)
        if mode == "not JSON":
            return web.Response(body=b"\xff<html>")
        return web.json_response({"choices": [{"text": "{x} the the 9999"}] * count})

    app = web.Application()
    app.router.add_post("/v1/{route:.*}", complete)
    runner = web.AppRunner(app, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, HOST, 0).start()
    shapes = cycle(distinct_shapes(generator, mrs))
    print(f"faults: {CLIENTS} clients, deadline {deadline} ms, {args.rounds} rounds of {args.faulty} requests each")
    with serving(args.spec, base_url=f"http://{HOST}:{runner.addresses[0][1]}/v1", deadline=deadline / 1000) as server:
        await send(server, "/generate", [next(shapes)], 1, args.limit)
        for mode in ("garbled text", "not JSON", "stalled", "killed"):
            if mode == "killed":
                await runner.cleanup()
            latencies, sources, memory = [], Counter[str](), []
            for _ in range(args.rounds):
                load = await send(server, "/generate", list(islice(shapes, args.faulty)), CLIENTS, args.limit)
                latencies += load.latencies
                sources.update(load.count("source"))
                memory.append(round(server.process.memory_info().rss / 1e6))
            over = [1000 * seconds - deadline for seconds in sorted(latencies)]
            print(f"  {mode}: {dict(sources)}; past the deadline: p99 {over[len(over) * 99 // 100]:.0f} ms,", end=" ")
            print(f"most {over[-1]:.0f} ms; MB after each round {memory}", flush=True)


PARTS = {"phrasebook": phrasebook, "misses": misses, "faults": faults}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=PARTS)
    parser.add_argument("--spec", type=Path, default=shipped_domains()["weather"])
    parser.add_argument("--input", type=Path, help="a data file of MRs; without it, they are drawn from the spec")
    parser.add_argument("--mrs", type=int, default=1000, help="how many to read or draw")
    parser.add_argument("--model")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--requests", type=int, default=4000, help="a round, for the phrasebook")
    parser.add_argument("--misses", type=int, default=64)
    parser.add_argument("--faulty", type=int, default=640, help="requests a round, for faults")
    parser.add_argument("--deadline-ms", type=int, default=100)
    parser.add_argument("--limit", type=float, default=600, help="seconds after which any one load is given up")
    args = parser.parse_args()
    generator = load(args.spec, cache=False)
    mrs = mrs_of(generator, args.input, args.mrs)
    for part in [args.part] if args.part else PARTS:
        asyncio.run(PARTS[part](args, generator, mrs))


if __name__ == "__main__":
    main()
