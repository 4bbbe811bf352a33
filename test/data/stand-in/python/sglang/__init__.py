"""A small stand-in for SGLang, for the tests of the probe. STAND_IN chooses a way for it to misbehave."""

import os
import time

__version__ = os.environ.get("STAND_IN_VERSION", "0.5.19.dev3+gabc")

print("A banner, and text with no line end: {", end="")
os.write(1, b"Noise from native code \xff")

if os.environ.get("STAND_IN") == "crash":
    raise RuntimeError("no GPU driver")
if os.environ.get("STAND_IN") == "hang":
    with open("pid", "w") as file:
        file.write(str(os.getpid()))
    time.sleep(120)
