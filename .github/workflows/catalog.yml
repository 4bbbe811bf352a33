name: Add new SGLang releases

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency: catalog

jobs:
  # The probe runs SGLang's code, so this job can write nothing.
  probe:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      changed: ${{ steps.changes.outputs.changed }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: npm ci
      - run: python3 -m pip install msgspec
      - run: git clone --bare --filter=blob:none https://github.com/sgl-project/sglang "$RUNNER_TEMP/sglang"
      - name: Add the missing releases
        shell: bash
        run: npm run -s catalog:sync -- "$RUNNER_TEMP/sglang" | tee report.txt
      # A release that cannot be added fails the run, and does not hold back the others.
      - id: changes
        if: ${{ !cancelled() }}
        run: git diff --quiet -- schemas || echo "changed=true" >>"$GITHUB_OUTPUT"
      - if: ${{ !cancelled() && steps.changes.outputs.changed }}
        uses: actions/upload-artifact@v4
        with:
          name: catalog
          path: |
            report.txt
            schemas/catalog/*.json
            schemas/sglang-config.schema.json

  propose:
    needs: probe
    if: ${{ !cancelled() && needs.probe.outputs.changed }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: catalog
          path: ${{ runner.temp }}/catalog
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: new-sglang-releases
        run: |
          # People add descriptions on the open one, so it is never overwritten.
          if [[ $(gh pr list --head "$BRANCH" --json number --jq length) != 0 ]]; then exit 0; fi
          cd "$RUNNER_TEMP/catalog"
          cp schemas/catalog/*.json "$GITHUB_WORKSPACE/schemas/catalog/"
          cp schemas/sglang-config.schema.json "$GITHUB_WORKSPACE/schemas/"
          { printf 'See docs/catalog.md for what is left to do by hand.\n\n'; head -c 50000 report.txt | sed 's/^/    /'; } >body.md
          cd "$GITHUB_WORKSPACE"
          git switch --create "$BRANCH"
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --all --message "Add new SGLang releases to the catalog"
          git push --force origin "$BRANCH"
          gh pr create --title "Add new SGLang releases to the catalog" --body-file "$RUNNER_TEMP/catalog/body.md"
