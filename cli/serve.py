import logging
import os
from pathlib import Path

import click

from . import options


@click.command("serve")
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token in NLGC_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@options.model
@click.option("--base-url", help="An OpenAI-compatible server that runs the model. Default: NLGC_BASE_URL.")
@click.option("--no-llm", is_flag=True, help="Load no prompted model: the template answers in its place.")
@click.option(
    "--deadline-ms",
    type=click.IntRange(0, 600_000),
    default=5000,
    show_default=True,
    help="How long a request that names no deadline waits for a model.",
)
@click.option(
    "--queue", type=click.IntRange(1, 100_000), default=1024, show_default=True, help="Most jobs for a model."
)
@click.option("--no-reload", is_flag=True, help="Don't reload a spec when its files change.")
@click.option("--log-values", is_flag=True, help="Log each MR, query and answer, with users' values.")
def command(
    specs: tuple[Path, ...],
    host: str,
    port: int,
    model: str | None,
    base_url: str | None,
    no_llm: bool,
    deadline_ms: int,
    queue: int,
    no_reload: bool,
    log_values: bool,
) -> None:
    """Answer MRs over HTTP, for your own programs and for Rasa."""
    if no_llm and (model or base_url):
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
        *specs,
        deadline=deadline_ms / 1000,
        queue=queue,
        llm=not no_llm,
        base_url=base_url,
        reload=not no_reload,
        events=Metrics(log_values),
        model=model,
    )
    with bind(host, port, token) as listener:
        serve(create_app(service, token), service, listener)
