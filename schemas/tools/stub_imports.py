"""Runs the program on standard input against an SGLang checkout, with none of SGLang's dependencies installed.

Usage: python3 -B -S stub_imports.py CHECKOUT < probe.py   (Python 3.10 or later)

Every module outside the standard library and the checkout is replaced by a stub, and so is a module of the checkout
that fails to load among stubs. The probe refuses a choice or a default that came from one. From 0.5.20 msgspec builds
ServerArgs, so such a checkout gets the real one.
"""

import importlib.machinery
import json
import re
import site
import sys
import types
from pathlib import Path

OWN = ("sglang", "sglang_router")
# What the probe inspects: a stub in the place of one of these would describe nothing.
NEEDED = re.compile(
    r"\.(server_args|server_args_config_parser|environ|serve|launch_router|router_args|\w*parser_names"
    r"|arg_groups\.(arg_utils|argparse_actions|choices|fields(\.\w+)*))$"
)


class Anything(type):
    """A class that can be called, subclassed, subscripted and used as a decorator. It is false and empty."""

    def __getattr__(cls, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return anything(name)

    def __call__(cls, *arguments, **settings):
        if "_is_stub" not in vars(cls):
            return object.__new__(cls)
        decorates = len(arguments) == 1 and not settings and isinstance(arguments[0], (type, types.FunctionType))
        return arguments[0] if decorates else anything(cls.__name__)

    def __getitem__(cls, _):
        return cls

    def __iter__(cls):
        return iter([cls])

    def __bool__(cls):
        return False

    def __lt__(cls, _):
        return False

    __le__ = __gt__ = __ge__ = __contains__ = __lt__


def anything(name):
    return Anything(name, (), {"_is_stub": True, "__init_subclass__": lambda *_, **__: None})


def module_attribute(name):
    if name == "__version__":
        return "0.0.0"
    if name.startswith("__"):
        raise AttributeError(name)
    return anything(name)


class StubLoader:
    def create_module(self, _):
        return None

    def exec_module(self, module):
        module.__getattr__ = module_attribute
        if module.__name__ == "yaml":
            module.safe_load = json.load  # The probe writes its --config files as JSON.
        if module.__name__.endswith("_rs"):
            module.get_available_tool_call_parsers = list  # Only the compiled router knows them.


class ForgivingLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module):
        if module.__name__ == "sglang":
            return  # It imports the whole front end, which no parser needs.
        try:
            super().exec_module(module)
        except Exception as error:
            if NEEDED.search(module.__name__):
                raise
            print(f"Stubbed {module.__name__}: {error!r}", file=sys.stderr)
            module.__getattr__ = module_attribute


class Finder:
    def find_spec(self, name, path=None, _=None):
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top == "org" or top.startswith("_sysconfigdata") or top in real:
            return None
        if top not in OWN or name.endswith("_rs"):
            return importlib.machinery.ModuleSpec(name, StubLoader(), is_package=True)
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            spec.loader = ForgivingLoader(name, spec.origin)
        return spec


def load_msgspec():
    """Takes msgspec from the installed packages, and leaves the others out of sight."""
    path, finders = list(sys.path), list(sys.meta_path)
    site.main()
    try:
        importlib.import_module("msgspec")
    except ImportError:
        sys.exit(f"This release builds its arguments with msgspec. Install it for {sys.executable}.")
    sys.path[:], sys.meta_path[:] = path, finders


checkout = Path(sys.argv.pop(1)).resolve()
real = ["msgspec"] if (checkout / "python/sglang/srt/arg_groups/fields").is_dir() else []
if real:
    load_msgspec()
routers = [package.parent.parent for package in checkout.glob("sgl-*/**/sglang_router/launch_router.py")]
sys.path[:1] = [str(folder) for folder in [checkout / "python", *routers]]
sys.meta_path.insert(0, Finder())
exec(compile(sys.stdin.read(), "probe.py", "exec"), {"__name__": "__main__"})
