import msgspec

from sglang.srt.arg_groups.choices import BACKENDS


class Engine(msgspec.Struct):
    model_path: str = ""
    port: int = 30000
    attn_dp_size: int = 1
    attention_backend: str = "triton"
    enable_amd_monokernel: bool = False


CHOICES = {"attention_backend": BACKENDS}
