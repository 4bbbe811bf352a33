REASONING_PARSER_NAMES = ["ponder", "muse"]
