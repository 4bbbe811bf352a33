import argparse
import os


def add_router_flags(parser, prefix):
    parser.add_argument("--worker-urls", nargs="*", default=[])
    parser.add_argument(f"--{prefix}policy", choices=["random", "warp_aware"], default="random")
    parser.add_argument(f"--{prefix}password", default=os.getenv("STAND_IN_PASSWORD"))


def parse_router_args(words):
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, default=30000)
    add_router_flags(parser, "")
    return parser.parse_args(words)
