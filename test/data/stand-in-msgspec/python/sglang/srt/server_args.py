import argparse

import msgspec
import some_gpu_library

from sglang.srt.arg_groups.fields.engine import CHOICES, Engine
from sglang.srt.parser.reasoning_parser_names import REASONING_PARSER_NAMES


class Retired(argparse.Action):
    def __init__(self, new_flag, const_value=None, nargs=0, **settings):
        super().__init__(nargs=nargs, **settings)
        self.new_flag = new_flag
        if const_value is not None:
            self.const_value = const_value


class DeprecatedStoreTrueAction(Retired):
    pass


class DeprecatedStoreConstAction(Retired):
    pass


def add_cli_args(parser):
    add = parser.add_argument
    for field in msgspec.structs.fields(ServerArgs):
        name = "--" + field.name.replace("_", "-")
        if field.type is bool:
            add(name, action="store_true")
        else:
            add(name, type=field.type, default=field.default, choices=CHOICES.get(field.name))
    add("--reasoning-parser", choices=["auto", *REASONING_PARSER_NAMES])
    add("--enable-dp-attention", action=DeprecatedStoreTrueAction, default=False, new_flag="--attn-dp-size <dp-size>")
    add(
        "--monokernel-backend",
        action=DeprecatedStoreConstAction,
        dest="enable_amd_monokernel",
        nargs=None,
        choices=["amd"],
        const_value=True,
        new_flag="--enable-amd-monokernel",
    )


ServerArgs = msgspec.defstruct(
    "ServerArgs",
    [(field.name, field.type, field.default) for field in msgspec.structs.fields(Engine)],
    namespace={"add_cli_args": staticmethod(add_cli_args)},
)


def prepare_server_args(argv):
    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    parser.parse_args(argv)
    raise SystemExit("A server has started.")
