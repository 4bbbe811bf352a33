import { describe, expect, test } from "vitest";
import { check, open } from "../support/project";

const rule = "defensive-getattr";

function finds(marked, given = {}, severity = "warning") {
  const findings = [...marked.matchAll(/«/g)].map(() => `${rule}:${severity}`);
  return check(marked, { file: "loader.py", findings, only: [rule], ...given });
}

describe("through the object's dictionary", () => {
  test.each([
    ['«vars(args).get("sglang_dp_size", 1)»', "args.sglang_dp_size"],
    ['«vars(self.server_args).get("port")»', "self.server_args.port"],
    ['«server_args.__dict__.get("tp_size", 1)» + 1', "server_args.tp_size + 1"],
    ['«"port" in vars(server_args)» and server_args.port', "server_args.port"],
  ])("%s", (before, after) => {
    const { findings } = finds(`x = ${before}\n`, { fixed: `x = ${after}\n` });
    expect(findings[0].fixes[0].safe).toBe(false);
  });

  test("other dictionaries are let be", () => {
    finds('vars(cfg).get("port")\nserver_args.get("port")\nvars(server_args).get(name)\nvars().get("server_args")\n');
  });
});

describe("under except AttributeError", () => {
  const tried = (body, handler = "dp = 1", caught = "AttributeError") =>
    `def f(server_args):\n    try:\n        ${body}\n    except ${caught}:\n        ${handler}\n    return dp\n`;

  test("the fix leaves the statement alone", () => {
    finds(tried("dp = «server_args.dp_size»"), {
      fixed: "def f(server_args):\n    dp = server_args.dp_size\n    return dp\n",
    });
  });

  test("a field that defaults to None keeps its fallback", () => {
    const value = 'server_args.revision if server_args.revision is not None else "main"';
    finds(tried("dp = «server_args.revision»", 'dp = "main"'), {
      fixed: `def f(server_args):\n    dp = ${value}\n    return dp\n`,
    });
  });

  test("a try that catches more, or holds more, gets no fix", () => {
    for (const text of [
      tried("dp = int(«server_args.dp_size»)", "dp = 1", "(AttributeError, TypeError)"),
      tried("dp = «server_args.dp_size»\n        tp = 2"),
    ]) {
      expect(finds(text).findings[0].fixes).toEqual([]);
    }
  });

  test("suppress counts", () => {
    finds("with contextlib.suppress(AttributeError):\n    dp = «args.sglang_dp_size»\n", {
      fixed: "dp = args.sglang_dp_size\n",
    });
  });

  test.each([
    tried("dp = start(server_args.dp_size)"),
    tried("dp = server_args.dp_size * self.factor"),
    tried("dp = server_args.revision.strip()"),
    tried("dp = server_args.dp_size", "raise ValueError()"),
    tried("dp = server_args.dp_size", "dp = 1", "KeyError"),
    tried("server_args.dp_size = 1"),
  ])("silent where it may be meant for something else: %#", (text) => {
    finds(text);
  });
});

describe("what a parser returns after add_cli_args", () => {
  const filled = "p = argparse.ArgumentParser()\nServerArgs.add_cli_args(p)\n";

  test.each([
    `${filled}args = p.parse_args()\n«getattr(args, "port", 1)»\n`,
    `${filled}ns, rest = p.parse_known_args()\n«hasattr(ns, "port")»\n`,
    `def main(args):\n    return «getattr(args, "port", 1)»\n${filled}args = p.parse_args()\nmain(args)\n`,
    `def main(args):\n    return «getattr(args, "port", 1)»\n${filled}main(p.parse_args())\n`,
    `${filled}args = other.parse_args()\ngetattr(args, "port", 1)\n`,
  ])("%#", (text) => {
    finds(text);
  });

  test("the script's own flag is no misspelling", () => {
    const text = `${filled}p.add_argument("--ports")\nargs = p.parse_args()\n«getattr(args, "ports", 1)»\n`;
    expect(finds(text).findings[0].fixes).toEqual([]);
  });

  test("the fix reads the field under argparse's own name", () => {
    const before = `${filled}args = p.parse_args()\n`;
    finds(`${before}«getattr(args, "tp_size", 1)»\n`, {
      release: "0.5.8",
      fixed: `${before}args.tensor_parallel_size\n`,
    });
  });
});

describe("inside SGLang's package", () => {
  const inside = (name) => ({
    file: `python/${name}/srt/queue.py`,
    beside: { [`python/${name}/srt/server_args.py`]: "" },
  });
  const text = [
    '"""Do not use getattr(a, "b")."""',
    'clear = «getattr(self.pools[f(")")], "clear", None)»  # getattr(a, "b")',
    'if «hasattr(«getattr(a, "b", None)», "c")»: pass',
    'assert hasattr(a, "b")',
    'getattr(a, name), getattr(a, "_private", None), self.getattr(a, "b")',
    "",
  ].join("\n");

  test.each(["sglang", "acme_fork"])("every object is info in %s", (name) => {
    expect(finds(text, inside(name), "info").findings.flatMap(({ fixes }) => fixes)).toEqual([]);
  });

  test("a file that is parsed whole gives the same", () => {
    finds(`${text}z: ServerArgs\n`, inside("sglang"), "info");
  });

  test("files beside the package, and the diffusion runtime's arguments, are let be", () => {
    finds('import sglang\ngetattr(a, "b", None)\n', { ...inside("sglang"), file: "test/a.py" });
    finds('getattr(server_args, "b", None)\n', { ...inside("sglang"), file: "python/sglang/multimodal_gen/a.py" });
  });

  test("it has one release, so nothing is a shim", () => {
    finds('«getattr(server_args, "attn_cp_size", 1)»\n', inside("sglang"));
  });
});

test("a field that recent releases lack is a shim, until a release is pinned", () => {
  const text = 'getattr(server_args, "weight_cache_mode", None)\n';
  const [shim] = open(text, { file: "a.py" }).findings;
  expect([shim.severity, shim.fixes]).toEqual(["info", []]);
  expect(shim.message).toMatch(/^Only SGLang from 0\.5\.\d+ on has weight_cache_mode/);
  expect(open(text, { file: "a.py", release: "0.5.18" }).findings[0].severity).toBe("warning");
});
