"""Usage errors. They quote the arguments, which may hold secrets or the names of hostile files."""

import io
import sys
from collections.abc import Sequence
from typing import Any

from typer.core import TyperGroup

from zarr_metadata.cli.lines import say, without_secrets_of


class SafeUsage(TyperGroup):
    """Typer's group of commands, with usage errors printed like every other line."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        options["standalone_mode"] = False
        try:
            code = super().main(args, *more, **options)
        except Exception as error:
            # Their class is click's or typer's own, depending on the version of typer.
            if not hasattr(error, "show") or not hasattr(error, "exit_code"):
                raise
            error.show(text := io.StringIO())
            message = without_secrets_of(sys.argv[1:] if args is None else args, text.getvalue())
            for line in message.splitlines():
                say(line, error=True)
            code = error.exit_code
        sys.exit(code)
