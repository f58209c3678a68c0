"""``textcat serve``."""

from __future__ import annotations

import click

from textcat._util.checks import needs_extra
from textcat.cli._settings import encoder_option
from textcat.cli._terminal import note


@click.command("serve")
@click.argument("model_path", metavar="MODEL")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on; 0 takes any free one.",
)
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Mark for review the texts whose labels are less likely than this to be all right.",
)
@click.option(
    "--top", type=click.IntRange(1, 2**31), metavar="K", help="Add the K best categories and their degrees."
)
@click.option("--other", metavar="NAME", help="The label for texts that need review.")
@encoder_option
def command(
    model_path: str,
    host: str,
    port: int,
    min_probability: float | None,
    top: int | None,
    other: str | None,
    encoder: str | None,
) -> None:
    """Serve a model over HTTP, with a page that shows its reasons.

    POST /predict labels texts, POST /explain explains one, and /openapi.json describes every route. When
    MODEL is replaced, the new model is taken up. A request can override --min-probability, --top and --other.

    By default only this machine can connect. Any other --host
    needs a secret in the environment variable TEXTCAT_TOKEN, which clients send as a bearer token.
    """
    with needs_extra("serve", "textcat serve"):
        from textcat._server.listen import serve

    options = {"min_probability": min_probability, "top": top, "other": other}
    serve(model_path, encoder, host, port, options, note)
