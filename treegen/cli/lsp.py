"""`treegen lsp`"""

import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # many clients add it unasked
def command() -> None:
    """Run the language server for editors.

    It speaks the Language Server Protocol on standard input and output, so an editor starts it.
    """
    from treegen.lsp.server import server

    server.start_io()
