"""A helper whose getattr would hide a renamed field."""


def ranks_per_replica(server_args):
    return getattr(server_args, "tp_size", 1)
