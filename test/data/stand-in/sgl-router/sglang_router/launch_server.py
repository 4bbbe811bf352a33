import argparse

from sglang.srt.server_args import ServerArgs
from sglang_router.launch_router import add_router_flags


def main():
    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    add_router_flags(parser, "router-")
    parser.add_argument("--router-base-port", type=int, default=31000)
    parser.parse_args()
