import logging
import os
from pathlib import Path
from typing import Any

import click

from . import options


@click.command("serve")
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True, type=options.PATH)
@click.option("--host", default="127.0.0.1", help="Any but loopback needs a token in NLGC_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@options.model
@click.option("--base-url", help="An OpenAI-compatible server that runs the model. Default: NLGC_BASE_URL.")
@click.option("--no-llm", is_flag=True, help="Load no prompted model: the template answers in its place.")
@click.option(
    "--deadline-ms",
    type=click.IntRange(0, 600_000),
    default=5000,
    help="How long a request that names no deadline waits for a model.",
)
@click.option("--queue", type=click.IntRange(1, 100_000), default=1024, help="Most jobs for a model.")
@click.option("--no-reload", is_flag=True, help="Don't reload a spec when its files change.")
@click.option("--log-values", is_flag=True, help="Log each MR, query and answer, with users' values.")
def command(specs: tuple[Path, ...], host: str, port: int, deadline_ms: int, log_values: bool, **settings: Any) -> None:
    """Answer MRs over HTTP, for your own programs and for Rasa."""
    llm, reload = not settings.pop("no_llm"), not settings.pop("no_reload")
    if not llm and (settings["model"] or settings["base_url"]):
        raise click.UsageError("--no-llm can't be given with --model or --base-url")
    from ..runtime.extras import require

    require("serve", "nlgc serve", "fastapi", "uvicorn", "prometheus_client")
    from ..runtime.server.app import create_app
    from ..runtime.server.listening import bind, serve
    from ..runtime.server.metrics import Metrics
    from ..runtime.service import Service

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("nlgc").setLevel(logging.INFO)
    token = os.environ.get("NLGC_TOKEN", "").strip()
    service = Service(
        *specs, deadline=deadline_ms / 1000, llm=llm, reload=reload, events=Metrics(log_values), **settings
    )
    with bind(host, port, token) as listener:
        serve(create_app(service, token), service, listener)
