import { expect, test } from "vitest";
import { check, open, previews } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path m";

test.each([
  "sudo --other-user root --command-timeout 60",
  "sudo --role admin --type unconfined_t",
  "mpirun -np 2 --mca btl self,tcp -mca pml ob1",
  "apptainer exec --nvccli image.sif timeout 60",
  "apptainer exec --userns image.sif timeout 60",
  "kubectl run --privileged llm --image=sglang --",
  "uv run --no-sync timeout 60",
  "uv run --frozen --extra gpu timeout 60",
  "conda run -n llm --no-capture-output timeout 60",
  "nsys profile -s none --sample=none timeout 60",
  "uv tool run --from sglang",
  "mpiexec -n 2",
  "mpirun -genv A 1 -env B=2 timeout 60",
  'mpirun -genv A "$1"',
  "chrt -d -T 1000 --sched-period 2000 0",
  "runuser --user bob --group staff timeout 60",
  "poetry -P app run",
  "apptainer -q exec image.sif timeout 60",
  "apptainer --debug exec image.sif timeout 60",
])("each word of `%s` is accounted for", (wrapper) => {
  const { launches } = open(`${wrapper} ${serve}\n`);
  expect(launches.map(({ written }) => written.unfollowed !== undefined)).toEqual([false]);
});

test.each([
  "uv run --compile-bytecode",
  "uv run --managed-python",
  "uv run --no-python-downloads",
  "uv run --native-tls",
  "uv run -s",
  "conda run -n llm -s",
  "conda run -v",
  "micromamba run -n llm --clean-env",
  "micromamba run -d",
  "poetry run -n",
  "poetry run --no-plugins",
  "mpirun -np 1 --allow-run-as-root",
  "mpirun -oversubscribe",
  "mpirun -genvall",
  "numactl --localalloc",
  "numactl -N 0 -l",
  "nice -5",
  "ionice -c 3 -t",
  "ncu -o report -f",
  "ncu --nvtx",
  "runuser -u bob",
  "srun --quit-on-interrupt",
  "srun --propagate",
  "srun --container-entrypoint-log",
  "tmux new -d",
  "ray job submit --no-wait",
])("the word after `%s` is a program", (wrapper) => {
  const isUnfollowed = (program: string) =>
    open(`${wrapper} ${program} ${serve}\n`).launches.map(({ written }) => written.unfollowed !== undefined);
  expect([isUnfollowed("./start.sh"), isUnfollowed("timeout 60")]).toEqual([[true], [false]]);
});

test.each([
  ["mpirun -x C=mlx5_0,mlx5_1", { A: "1", B: "2", C: "mlx5_0,mlx5_1" }],
  ["mpirun -genv C 3 -env D=4", { A: "1", B: "2", C: "3", D: "4" }],
  ["mpirun -genvnone", {}],
  ["mpirun -envlist B", { B: "2" }],
  ["micromamba run --clean-env", {}],
  ["micromamba run --clean-env -e A -e C=3,D=4", { A: "1", C: "3,D=4" }],
  ["nsys profile -e A=3,C=4", { A: "3", B: "2", C: "4" }],
  ["nsys profile --inherit-environment=false --env-var=C=3", { C: "3" }],
  ["nsys profile -n false", {}],
  ["nsys profile -n true", { A: "1", B: "2" }],
  ["kubectl run llm --env C=eth0,eth1 --", { C: "eth0,eth1" }],
  ["apptainer exec --no-env A,C image.sif", { B: "2" }],
  ["tmux new -ds llm -e A=3", { A: "3", B: "2" }],
  ["parallel -S node1 --env B", { B: "2" }],
])("the variables that `%s` hands on", (wrapper, env) => {
  expect(previews(`export A=1 B=2\n${wrapper} ${serve}\n`)[0].env).toEqual(env);
});

test("a login keeps the variables that are listed", () => {
  expect(previews(`export A=1 B=2\nsu -w B - bob -c "${serve}"\n`)[0].env).toEqual({ B: "2" });
});

test.each([
  ["mpirun -np 2", false],
  ["mpirun -hostfile hosts", true],
  ["mpirun -H node1,node2", true],
  ["nsys profile --command-file=options", true],
  ["sbatch --export-file=variables --wrap", true],
])("whether `%s` adds variables that the file does not show", (wrapper, isUnread) => {
  const { launches } = open(`${wrapper} ${wrapper.endsWith("--wrap") ? `"${serve}"` : serve}\n`);
  expect(launches.map(({ written }) => written.unreadEnv === true)).toEqual([isUnread]);
});

test.each([
  ["parallel", false],
  ["parallel --wd /srv", true],
  ["parallel -S node1", true],
])("whether `%s` runs the command elsewhere", (wrapper, isElsewhere) => {
  const { launches } = open(`${wrapper} ${serve} --tp {} ::: 1 2\n`);
  expect(launches.map(({ written }) => written.elsewhere === true)).toEqual([isElsewhere]);
});

test.each(["uv run -m", "uv run --module --no-sync", "uv run -m --"])("`%s` runs a module", (wrapper) => {
  const launch = `${wrapper} sglang.launch_server --model-path m`;
  const [short, spelledOut] = [launch, serve.replace("python3", "python")].map((text) => previews(`${text}\n`)[0]);
  expect([short.argv, short.command]).toEqual([spelledOut.argv, spelledOut.command]);
  check(`${launch} «--tp-sise» 2\n`, { findings: ["unknown-flag:error"], fixed: `${launch} --tp-size 2\n` });
});

test("`uv tool run` pins the release as `uvx` does", () => {
  const [preview] = previews("uv tool run --from sglang==0.5.9 sglang serve --model-path m\n");
  expect(preview.release.version).toBe("0.5.9");
});
