# Work through the labelled issues every half hour. Copy it to .github/workflows/billhook.yml.
#
# It needs a billhook.toml with [tracker], and:
#   the variable BILLHOOK_SOURCE   a git URL of Billhook's source, and BILLHOOK_REVISION, the commit to build
#   the secret ANTHROPIC_API_KEY
#   the secret BILLHOOK_TOKEN      which may write contents, issues and pull requests, and read checks and statuses.
#                                  What the job's own token pushes sets off no checks.
#
# A runner is thrown away, so the store and the branches travel in the cache. If that is evicted, the record of spending
# goes with it, and the issues that were under way wait for a person.
name: billhook

on:
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:

concurrency:
  group: billhook

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false # An agent could read them.

      - id: built
        uses: actions/cache@v4
        with:
          path: ~/billhook
          key: billhook-built-${{ vars.BILLHOOK_REVISION }}

      - name: Install Billhook
        env:
          BUILT: ${{ steps.built.outputs.cache-hit }}
          SOURCE: ${{ vars.BILLHOOK_SOURCE }}
          REVISION: ${{ vars.BILLHOOK_REVISION }}
        run: |
          git clone --quiet "$SOURCE" "$RUNNER_TEMP/source"
          cd "$RUNNER_TEMP/source"
          git checkout --quiet "$REVISION"
          if [ "$BUILT" = true ]; then
            share/setup --no-build # Its libraries, and bubblewrap.
          else
            share/setup
            cmake --install build --prefix ~/billhook
          fi
          sudo apt-get install --yes apparmor-profiles # Ubuntu lets bubblewrap start only with this profile.
          sudo apparmor_parser --replace /usr/share/apparmor/extra-profiles/bwrap-userns-restrict

      - uses: actions/cache/restore@v4
        with:
          path: .git/billhook
          key: billhook-state-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: billhook-state-

      - name: Set up
        run: |
          echo ~/billhook/bin >>"$GITHUB_PATH"
          npm install --global @anthropic-ai/claude-code
          git config --global user.name Billhook
          git config --global user.email billhook@users.noreply.github.com
          git config --global credential.helper '!gh auth git-credential'
          if [ -e .git/billhook/work.bundle ]; then
            git fetch --quiet .git/billhook/work.bundle 'refs/heads/billhook/*:refs/heads/billhook/*' 'refs/billhook/*:refs/billhook/*'
          fi

      - name: Work
        env:
          GH_TOKEN: ${{ secrets.BILLHOOK_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        # Status 1 is a ticket that needs a person, who has been told on its issue.
        run: billhook run --jobs 2 --until 25m || [ $? -eq 1 ]

      - name: Pack the work
        if: always()
        run: |
          wt-list | jq -r .id | xargs -r wt-drop --force >/dev/null || : # It keeps the branches, and salvages the rest.
          mkdir -p .git/billhook
          git bundle create --quiet .git/billhook/work.bundle HEAD --glob='refs/heads/billhook/*' --glob='refs/billhook/*'

      - if: always()
        uses: actions/cache/save@v4
        with:
          path: .git/billhook
          key: billhook-state-${{ github.run_id }}-${{ github.run_attempt }}
