"""The command line."""

from gearfmu.cli.arguments import main

__all__ = ["main"]
