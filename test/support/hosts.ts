export const indented = (text: string, margin: string) => text.replace(/^(?=.)/gm, margin);

/** A pod that gives a script to bash, in a block scalar of some style. */
export const scriptPod = (style: string, script: string) =>
  `containers:\n  - image: lmsysorg/sglang:v0.5.18\n    command: [bash, -c]\n    args:\n      - ${style}\n${indented(script, "        ")}`;

/** The places where a script can stand as it is: a file's name, and its text around the script. */
export const scriptHosts: [string, (script: string) => string][] = [
  ["serve.sh", (script) => script],
  ["README.md", (script) => `1. Run:\n\n${indented(`\`\`\`bash\n${script}\`\`\`\n`, "   ")}`],
  ["pod.yaml", (script) => scriptPod("|", script)],
  ["guide.md", (script) => `\`\`\`yaml\n${scriptPod("|", script)}\`\`\`\n`],
  ["function.sh", (script) => `serve() {\n${script}}\nserve\n`],
  ["Dockerfile", (script) => `FROM lmsysorg/sglang:v0.5.18\nRUN <<EOF\n${script}EOF\n`],
];
