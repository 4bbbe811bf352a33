import argparse
import json
import os

from sglang.srt.environ import envs

MODE = os.environ.get("STAND_IN")
if MODE == "heavy":
    import some_gpu_library.layers

    class Layer(some_gpu_library.layers.Base):
        pass


class DeprecatedAction(argparse.Action):
    def __call__(self, parser, *_):
        if self.const:
            parser.error("That is gone.")


class DeprecatedAliasStoreAction(argparse.Action):
    def __init__(self, new_flag, **settings):
        super().__init__(**settings)
        self.new_flag = new_flag


class Shuffle(argparse.Action):
    pass


def mesh_shape(text):
    return text.split("x")


class ServerArgs:
    @staticmethod
    def add_cli_args(parser):
        add = parser.add_argument
        add("--model-path", "--model", required=True, help="Where the weights are.")
        add("--host", default="127.0.0.1")
        add("--port", type=int, default=30000)
        add("--config")
        add("--tp-size", "--tensor-parallel-size", type=int, default=1)
        add("--dp-size", "--data-parallel-size", type=int, default=1)
        add("--enable-dp-attention", action="store_true")
        add("--attention-backend", choices={"triton", "warp"})
        add("--warp-factor", type=float, default=1.5, help="How far to warp,\n up to 100%% (default %(default)s).")
        add("--warp-sizes", type=int, nargs="+", help=argparse.SUPPRESS)
        add("--warp", dest="warp_factor", type=float, action=DeprecatedAliasStoreAction, new_flag="--warp-factor")
        add("--impulse", action=DeprecatedAction, nargs=0)
        add("--sails", action=DeprecatedAction, nargs=0, const=True)
        add("--grpc-mode", action="store_true")
        add("--smg-grpc-mode", action="store_true")
        if MODE == "type":
            add("--mesh", type=mesh_shape, choices=[["2", "4"]])
        if MODE == "action":
            add("--shuffle", action=Shuffle)


def prepare_server_args(argv):
    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    if "--config" in argv:
        with open(argv[argv.index("--config") + 1]) as file:
            for key, value in json.load(file).items():
                if key == "warp-sizes":
                    raise ValueError("Not in a file.")
                text = json.dumps(value) if isinstance(value, dict) else str(value)
                argv = [f"--{key}", *([] if value is True else [text]), *argv]
    parser.parse_args(argv)
    raise SystemExit("A server has started.")


def settings(get_bool_env_var):
    return envs.SGLANG_WARP_CORES.get(), envs.SGLANG_SHIELDS.get(), get_bool_env_var("SGLANG_CLOAK")
