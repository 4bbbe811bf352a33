"""Gives launches to the argument parser of an SGLang checkout. See parser.ts.

Usage: python3 -B -S stub_imports.py CHECKOUT PROBE LAUNCHES VERDICTS < parse_launches.py

LAUNCHES is a JSON list of argv lists. VERDICTS gets the parser's complaint about each, or null.
"""

import argparse
import contextlib
import importlib
import io
import json
import logging
import runpy
import sys
from pathlib import Path

probe, launches, verdicts = sys.argv[1:]
logging.disable(logging.WARNING)
server_args = importlib.import_module("sglang.srt.server_args")
parser: argparse.ArgumentParser = runpy.run_path(probe)["parser_of"](server_args.prepare_server_args, [])


def complaint(argv):
    said = io.StringIO()
    try:
        with contextlib.redirect_stderr(said), contextlib.redirect_stdout(io.StringIO()):
            parser.parse_args(argv)
    except SystemExit:
        return said.getvalue().rpartition(": error: ")[2].strip() or "The parser exits."
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


Path(verdicts).write_text(json.dumps([complaint(argv) for argv in json.loads(Path(launches).read_text())]))
