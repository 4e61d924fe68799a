import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
def command() -> None:
    """Run the language server, over standard input and output."""
    from ..runtime.extras import require

    require("lsp", "the language server", "pygls")
    from ..authoring.lsp.server import new_server

    new_server().start_io()
