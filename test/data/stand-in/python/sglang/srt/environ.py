import os
import warnings


class EnvField:
    def __init__(self, default):
        self.default = default


class EnvBool(EnvField):
    pass


class EnvInt(EnvField):
    pass


class Envs:
    SGLANG_WARP_CORES = EnvInt(2)
    SGLANG_SHIELDS = EnvBool(True)
    SGLANG_FORGOTTEN = EnvBool(False)


envs = Envs()

if "SGLANG_DEFLECTORS" in os.environ:
    warnings.warn("SGLANG_DEFLECTORS is deprecated.")
    os.environ["SGLANG_SHIELDS"] = os.environ["SGLANG_DEFLECTORS"]
