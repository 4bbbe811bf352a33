import os

if os.environ.get("STAND_IN") == "choices":
    raise RuntimeError("no list of backends")

BACKENDS = ["triton", "warp"]
