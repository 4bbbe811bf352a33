const char* lanes = std::getenv("SGLANG_KERNEL_LANES");
