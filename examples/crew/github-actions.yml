# Copy to .github/workflows/crew.yml. The job fails unless the design is accepted, and keeps its folder either way.
name: crew
on:
  workflow_dispatch:
    inputs:
      brief:
        description: What to design
        required: true

jobs:
  design:
    runs-on: ubuntu-latest # has Docker and Chrome, so the crew draws in a throwaway Penpot
    timeout-minutes: 45
    steps:
      - uses: astral-sh/setup-uv@v6
      - run: sudo apt-get update && sudo apt-get install -y libegl1 libgl1
      # bridge is not on PyPI. Set the variable BRIDGE_REPOSITORY to the git URL of your copy.
      - run: uv tool install "design-bridge[anthropic] @ git+$REPOSITORY"
        env:
          REPOSITORY: ${{ vars.BRIDGE_REPOSITORY }}
      - run: bridge crew run --model claude-sonnet-5 --brief "$BRIEF" --canvas penpot --out design
        env:
          BRIEF: ${{ inputs.brief }} # through a variable, so that the shell reads it as text
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: design
          path: design
