# Copy to .github/workflows/design.yml, with agent.mjs (or your own agent) in the repository's root.
name: design
on:
  workflow_dispatch:
  schedule:
    - cron: "0 6 * * 1"

jobs:
  design:
    runs-on: ubuntu-latest # has Docker, Chrome and Node
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: uv tool install design-bridge
      # Add --file start.penpot to begin from a file. To use your own Penpot in place of a throwaway one, set
      # BRIDGE_PENPOT_URL, BRIDGE_PENPOT_EMAIL, BRIDGE_PENPOT_PASSWORD and BRIDGE_PENPOT_FILE from secrets.
      - run: bridge penpot run --out penpot-out --timeout 600 --audit -- node agent.mjs
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: penpot
          path: penpot-out
