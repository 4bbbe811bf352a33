"""Describes the installed SGLang: its flags, its router's flags and its environment variables.

LaunchLint sends this file to an interpreter's standard input, so it needs only the standard library of Python 3.8.
It prints one line: MARK, then JSON. No server starts, because every entry point is stopped where it would parse.
"""

import sys

# Nothing is imported from the working directory, which may be any repository.
sys.path[:] = [entry for entry in sys.path if entry]

import argparse
import contextlib
import importlib.util
import io
import json
import logging
import os
import re
import runpy
import signal
import tempfile
import traceback
import warnings
from pathlib import Path
from unittest import mock

MARK = "launchlint-probe:"
ACTIONS = {
    "_StoreAction": "store",
    "_StoreTrueAction": "store_true",
    "_StoreFalseAction": "store_false",
    "_AppendAction": "append",
    "BooleanOptionalAction": "boolean_optional",
    "LoRAPathAction": "lora_paths",
    "DeprecatedAction": "deprecated_noop",
    "DeprecatedAliasStoreAction": "deprecated_alias",
    "DeprecatedStoreTrueAction": "deprecated_store_true",
    "DeprecatedStoreConstAction": "deprecated_store_const",
}
TYPES = {
    "int": "int",
    "float": "float",
    "str": "str",
    "nullable_str": "nullable_str",
    "human_readable_int": "human_int",
    "loads": "json",
    "json_list_type": "json_list",
    "parse_cuda_graph_config_arg": "cuda_graph_config",
}
VARIABLE_TYPES = {"EnvBool": "bool", "EnvInt": "int", "EnvFloat": "float", "EnvTuple": "csv", "EnvJSON": "json"}

# What could not be described exactly, as sentences for the user.
gaps = []


class Refusal(Exception):
    """A reason to import nothing, worded for the user."""


class Parsing(BaseException):
    """Stops an entry point. No `except Exception` on the way can catch it."""


def reach_parser(entry, *arguments):
    """The parser that an entry point is about to run, and the words that it would get."""

    def stop(parser, args=None, *_, **__):
        raise Parsing(parser, list(args or []))

    with mock.patch.object(argparse.ArgumentParser, "parse_known_args", stop):
        with mock.patch.object(argparse.ArgumentParser, "parse_args", stop):
            try:
                entry(*arguments)
            except Parsing as stopped:
                return stopped.args
    raise Refusal(f"{entry.__name__} returned without using argparse.")


def words_passed(entry, *arguments):
    """The words that reach the parser, or None if the entry point refuses them first."""
    try:
        return reach_parser(entry, *arguments)[1]
    except (Exception, SystemExit):
        return None


def optional_module(name):
    """None if it is not installed. One that is there but broken is an error."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            return None
        raise


def parser_of(entry, *arguments):
    """Builds the parser in an empty environment: a default may come from a variable that holds a password."""
    reach_parser(entry, *arguments)  # Its lazy imports get the real environment.
    asked = []
    add_argument = argparse._ActionsContainer.add_argument

    class Empty(dict):
        def get(self, name, default=None):
            asked.append(name)
            return default

    def add_and_note(container, *options, **settings):
        names = [name for name in asked if name not in ("COLUMNS", "LINES", "LANG", "LANGUAGE") and name[:3] != "LC_"]
        action = add_argument(container, *options, **settings)
        action.default_env = names[-1] if names and "default" in settings else None
        asked.clear()
        return action

    with mock.patch.object(os, "environ", Empty()):
        with mock.patch.object(argparse._ActionsContainer, "add_argument", add_and_note):
            return reach_parser(entry, *arguments)[0]


def plain(value):
    """The value as JSON holds it. TypeError or ValueError if it cannot."""
    return json.loads(json.dumps(sorted(value) if isinstance(value, (set, frozenset)) else value, allow_nan=False))


def action_of(action):
    kind = ACTIONS.get(type(action).__name__)
    if not action.option_strings:
        raise Refusal(f"The parser has the positional argument {action.dest}, which LaunchLint cannot describe.")
    if not kind or action.nargs in (argparse.REMAINDER, argparse.PARSER):
        name = f"nargs={action.nargs!r}" if kind else type(action).__name__
        raise Refusal(f"{action.option_strings[0]} uses an argparse action that LaunchLint does not know: {name}.")
    if kind == "deprecated_noop":
        try:
            with contextlib.redirect_stderr(io.StringIO()):
                action(argparse.ArgumentParser(), argparse.Namespace(), [], action.option_strings[0])
        except (Exception, SystemExit):
            return "deprecated_error"
    return kind


def value_facts(action):
    name = action.option_strings[0]
    type_name = getattr(action.type or str, "__name__", type(action.type).__name__)
    facts = {"type": TYPES.get(type_name, "str"), "nargs": action.nargs}
    if type_name not in TYPES:
        # The type runs before the choices are compared, so they say nothing about the text either.
        gaps.append(f"{name} has the unknown type {type_name}, so its values are not checked.")
    elif action.choices is not None:
        facts["choices"] = plain(action.choices if isinstance(action.choices, set) else list(action.choices))
    if action.nargs == "?":
        facts["const"] = plain(action.const)
    elif "const_value" in vars(action):
        facts["const"] = plain(action.const_value)
    return facts


def flag_of(action):
    name, kind = action.option_strings[0], action_of(action)
    flag = {"options": action.option_strings, "dest": action.dest, "action": kind, "required": action.required or None}
    try:
        flag.update({"const": plain(vars(action).get("const_value"))} if action.nargs == 0 else value_facts(action))
    except (TypeError, ValueError):
        raise Refusal(f"{name} has choices or a constant that JSON cannot hold.") from None
    text = "" if action.help in (None, argparse.SUPPRESS) else str(action.help)
    with contextlib.suppress(KeyError, TypeError, ValueError):
        text = text % vars(action)
    # A placeholder for the value may follow the name: --new <old-size>.
    successor = re.fullmatch(r"(--[\w-]+(?:=\w+)?)(?: <[\w-]+>)?", getattr(action, "new_flag", None) or "")
    flag.update(
        help=" ".join(text.split()) or None,
        hidden=action.help == argparse.SUPPRESS or None,
        default_env=getattr(action, "default_env", None),
        deprecated=kind.startswith("deprecated") or bool(re.match(r"\W*deprecated", text, re.I)) or None,
        replacement=[successor[1]] if successor else None,
    )
    flag = {key: value for key, value in flag.items() if value is not None}
    if action.default != argparse.SUPPRESS and kind not in ("deprecated_noop", "deprecated_error"):
        try:
            flag["default"] = plain(action.default)
        except (TypeError, ValueError):
            gaps.append(f"{name} has a default that JSON cannot hold, so it is left out.")
    return flag


def flags_of(parser):
    skipped = (argparse._HelpAction, argparse._VersionAction)
    return [flag_of(action) for action in parser._actions if not isinstance(action, skipped)]


def try_config(prepare, flags, folder):
    """Gives the `--config` loader files, and marks the flags whose key it refuses."""
    path = folder / "config.yaml"

    def load(settings):
        path.write_text(json.dumps(settings))
        return words_passed(prepare, ["--config", str(path), "--model-path", "model"])

    if "--port" not in (load({"port": 1}) or []):
        return None
    for flag in flags:
        words = load({flag["options"][0].lstrip("-"): "1" if "type" in flag else True})
        flag["config"] = words is not None and "true" not in words and flag["action"] != "deprecated_error"
    return {
        "mapping_as_json": '{"a": 1}' in (load({"host": {"a": 1}}) or []),
        "false_on_unknown_key_ignored": "--no-such-key" not in (load({"no-such-key": False}) or ["--no-such-key"]),
        "lenient": "--host" not in (load({"host": None}) or ["--host"]),
    }


def try_serve(model):
    """The model is an empty folder, so that nothing is looked up on the network."""
    module = optional_module("sglang.cli.serve")
    if not module:
        return None

    def accepts(*words):
        # `serve` kills its process's children on the way out, and may import the whole engine on the way in.
        with mock.patch.object(module, "kill_process_tree", create=True):
            with mock.patch.object(module, "get_is_diffusion_model", return_value=False, create=True):
                with mock.patch.dict(sys.modules, {"sglang.launch_server": mock.Mock()}):
                    return words_passed(module.serve, None, list(words))

    options = [option for option in ("--model-path", "--model") if accepts(option, model) is not None]
    if not options:
        raise Refusal("`sglang serve` did not reach its parser with --model-path.")
    typed = accepts(options[0], model, "--model-type", "llm")
    return {
        "positional_model": accepts(model) is not None,
        "model_type_flag": typed is not None and "--model-type" not in typed,
        "model_options": options,
    }


def describe_server():
    module = importlib.import_module("sglang.srt.server_args")
    plugins = optional_module("sglang.srt.plugins")
    if hasattr(plugins, "load_plugins"):
        plugins.load_plugins()
    parser = parser_of(module.prepare_server_args, [])
    server = {"flags": flags_of(parser)}
    # The trials run the entry point hundreds of times, and building the parser is the slow part.
    reuse = mock.patch.object(module.ServerArgs, "add_cli_args", lambda fresh: vars(fresh).update(vars(parser)))
    with reuse, tempfile.TemporaryDirectory() as folder:
        server["serve"] = try_serve(folder)
        server["config"] = try_config(module.prepare_server_args, server["flags"], Path(folder))
    for action in parser._actions:
        if TYPES.get(getattr(action.type, "__name__", "")) == "cuda_graph_config":
            server["types"] = {"cuda_graph_config": {"keys": plain(action.type.__globals__["ALLOWED_KEYS_PER_PHASE"])}}
    return server


def describe_router(server_flags):
    module = optional_module("sglang_router.launch_router")
    if not module:
        return None
    flags = flags_of(parser_of(module.parse_router_args, []))
    with mock.patch("multiprocessing.set_start_method"):
        both = flags_of(parser_of(importlib.import_module("sglang_router.launch_server").main))
    server_names = {flag["options"][0] for flag in server_flags}
    beside = {flag["options"][0]: flag for flag in both if flag["options"][0] not in server_names}
    for flag in flags:
        name = flag["options"][0]
        flag["prefixed"] = (beside.pop(f"--router-{name[2:]}", None) or beside.pop(name, {})).get("options", [])
    return {"flags": flags, "launch_server_only": list(beside.values())}


NAME = r"_?SGL(?:ANG)?_[A-Z0-9_]*[A-Z0-9]"
READ = re.compile(
    r"(?:get_(bool|int|float)_env_var\(|environ\.get\(|environ\[|getenv\("
    r"|(?<![\w.])(?!\w*set)\w*(?:env|lazy_)\w*\()"  # Helpers such as _env_int(…).
    rf"""\s*["']({NAME})["'](?!\]\s*=[^=])"""
)
SOURCE = {".py", ".cu", ".cuh", ".cpp", ".cc", ".h", ".hpp", ".rs"}
LITERAL = re.compile(rf"""["']({NAME})["']""")
PREFIX = re.compile(r"""["'](SGL(?:ANG)?_[A-Z0-9_]+_)["'{]""")
NATIVE_READ = re.compile(rf'(?:getenv|env::var|env_?[a-zA-Z0-9]+)\(\s*"({NAME})"')


def source_files(package):
    """SGLang's and its kernels' source files, each with the folder that it was found under."""
    kernels = importlib.util.find_spec("sgl_kernel")
    roots = {root: SOURCE for root in [package, *map(Path, (kernels and kernels.submodule_search_locations) or [])]}
    if package.parent.name == "python":
        # A checkout or an editable installation, as in the official images, has more source beside the package.
        checkout = package.parent.parent
        roots.update({root: SOURCE - {".py"} for root in [*checkout.glob("sgl-*"), checkout / "rust"]})
        roots[checkout / "sgl-kernel" / "python"] = {".py"}
    for root, suffixes in roots.items():
        yield from ((root, path) for path in root.rglob("*") if path.suffix in suffixes and path.is_file())


def scan_source(package):
    """Text search: for each name the ways and parts of the source in which it is seen, and the prefixes."""
    seen, prefixes = {}, set()
    for root, path in source_files(package):
        is_python = path.suffix == ".py"
        parts = set(path.relative_to(root).parts)
        scope = "test" if parts & {"test", "tests"} else "diffusion" if "multimodal_gen" in parts else None
        text = path.read_text(encoding="utf-8", errors="replace").partition("#[cfg(test)]\nmod ")[0]
        if "SGL" not in text:
            continue
        found = [(name, "native") for name in NATIVE_READ.findall(text)] if not is_python else []
        if is_python and path != package / "srt" / "environ.py":
            found += [(match[2], match[1] or "raw") for match in READ.finditer(text)]
            found += [(name, "mentioned") for name in LITERAL.findall(text)]
            prefixes.update(PREFIX.findall(text) if scope != "test" else [])
        found += [(name, "referenced") for name in re.findall(r"[eE]nvs\.(\w+)", text)]
        for name, way in found:
            seen.setdefault(name, set()).add((way, scope))
    return seen, prefixes


def run_environ(path, environment):
    """Runs environ.py in a made-up environment: its globals, the variables that it adds, and its warnings."""
    before = {"HOME": "~", **environment}
    with mock.patch.dict(os.environ, before, clear=True), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        names = runpy.run_path(str(path))
        added = {name: value for name, value in os.environ.items() if name not in before}
    return names, added, " ".join(str(warning.message) for warning in caught)


def try_deprecations(path, fields):
    """Sets each name that environ.py spells out, and watches where its value goes."""
    aliases = {field.deprecated_name: name for name, field in fields.items() if hasattr(field, "deprecated_name")}
    found = [{"name": old, "renamed_to": new, "forwarded": True} for old, new in aliases.items()]
    for name in sorted(set(LITERAL.findall(path.read_text(encoding="utf-8"))) - set(aliases)):
        _, added, warning = run_environ(path, {name: "2000"})
        added.pop(name.replace("SGL_", "SGLANG_", 1), None)
        if "deprecated" not in warning or (name.startswith("SGL_") and not added):
            continue
        entry = {"name": name, "replacement_flags": list(dict.fromkeys(re.findall(r"--[\w=-]+", warning))) or None}
        for new, value in added.items():
            entry.update(renamed_to=new, forwarded=True, transform={"2.0": "ms_to_s", "1": "invert"}.get(value))
        found.append({key: value for key, value in entry.items() if value is not None})
    return found


def declared_variable(name, field, ways):
    kinds = [VARIABLE_TYPES[kind.__name__] for kind in type(field).__mro__ if kind.__name__ in VARIABLE_TYPES]
    entry = {"name": name, "type": kinds[0] if kinds else "str", "unreferenced": not ways and "SGL" in name}
    try:
        entry["default"] = plain(field.default)
    except (TypeError, ValueError):
        entry["default_computed"] = True
    if hasattr(type(field.default), "__members__"):
        entry["enum"] = {level.name: int(level) for level in type(field.default)}
    reads = sorted(ways - {"mentioned", "referenced"})
    return {**entry, "also_read_as": reads} if reads else entry


def describe_variables(package):
    seen, prefixes = scan_source(package)
    path, fields, deprecated, forwards = package / "srt" / "environ.py", {}, [], False
    if path.exists():
        names, added, _ = run_environ(path, {"SGL_PROBE": "1"})
        forwards = "SGLANG_PROBE" in added
        fields = {name: field for name, field in vars(names["Envs"]).items() if isinstance(field, names["EnvField"])}
        deprecated = try_deprecations(path, fields)
    ways_of = {name: {way for way, _ in sightings} for name, sightings in seen.items()}
    for ways in ways_of.values():
        if ways - {"native", "mentioned"}:
            ways.discard("native")  # Python's way of reading it decides which values are valid.
    undeclared, mentioned = [], []
    for name in sorted(set(seen) - set(fields)):
        reads = sorted(ways_of[name] - {"mentioned", "referenced"})
        scopes = {scope for way, scope in seen[name] if way in (reads or ["mentioned"])}
        entry = {"name": name} if None in scopes else {"name": name, "scope": min(scopes, default=None)}
        if reads:
            undeclared.append({**entry, "read_as": reads})
        elif scopes:
            mentioned.append(entry)
    return {
        "sgl_prefix_forwarded": forwards,
        "dynamic_prefixes": sorted(prefixes),
        "declared": [declared_variable(name, field, ways_of.get(name, set())) for name, field in fields.items()],
        "deprecated": deprecated,
        "undeclared": undeclared,
        "mentioned": mentioned,
    }


def describe():
    os.environ["HF_HUB_OFFLINE"] = "1"
    package = optional_module("sglang")
    if not package or not getattr(package, "__file__", None):
        raise Refusal(f"SGLang is not installed for {sys.executable}.")
    server = describe_server()
    try:
        router = describe_router(server["flags"])
    except ImportError as error:
        gaps.append(f"The router is installed but does not load ({error}), so it is left out.")
        router = None
    version = getattr(optional_module("sglang.version") or package, "__version__", "")
    return {
        "version": version if isinstance(version, str) else "",
        "server": server,
        "router": router,
        "variables": describe_variables(Path(package.__file__).parent),
        "gaps": sorted(set(gaps)),
    }


def main():
    # As a container's first process, Python would ignore the signal that a time-out sends.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(1))
    logging.disable(logging.WARNING)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            result = describe()
    except Refusal as refusal:
        result = {"error": str(refusal)}
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        result = {"error": f"SGLang could not be inspected: {type(error).__name__}: {error}"}
    print(f"\n{MARK}{json.dumps(result)}", file=sys.__stdout__, flush=True)
    # A thread that an import started must not keep the process alive.
    os._exit(1 if "error" in result else 0)


if __name__ == "__main__":
    main()
