- id: launchlint
  name: LaunchLint
  description: Checks SGLang recipes and launch lines against the release they will run on.
  entry: launchlint check
  language: node
  types: [text]
  # The formats that are known by name, and scripts that have no extension.
  files: (?i)(\.(sh|bash|zsh|sbatch|slurm|sub|ya?ml|jsonc?|code-workspace|md|mdx|markdown|ipynb|py|ma?k|service|[cm]?[jt]s|[jt]sx)|(docker|container|make)file[^/]*|\.service\.[^/]*(/[^/]*)?|(^|/)[^./]+)$
  # One process sees all the files, so that a file which several of them read is reported and fixed once.
  require_serial: true
