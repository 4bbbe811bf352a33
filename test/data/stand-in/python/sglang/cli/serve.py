from sglang.srt.server_args import prepare_server_args


def serve(_, words):
    if not words[0].startswith("-"):
        words = ["--model-path", *words]
    if "--model-path" not in words:
        raise ValueError("Name a model.")
    prepare_server_args(words)
