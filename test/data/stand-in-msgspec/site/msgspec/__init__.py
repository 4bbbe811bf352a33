"""As much of msgspec as the stand-in calls, so that the tests need no installed package."""

from types import SimpleNamespace


class Struct:
    pass


def defstruct(name, fields, namespace):
    annotations = {field: kind for field, kind, _ in fields}
    defaults = {field: default for field, _, default in fields}
    return type(name, (Struct,), {**namespace, **defaults, "__annotations__": annotations})


def _fields(struct):
    declared = struct.__annotations__.items()
    return [SimpleNamespace(name=name, type=kind, default=getattr(struct, name)) for name, kind in declared]


structs = SimpleNamespace(fields=_fields)
