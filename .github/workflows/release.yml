# Builds and tests the packages on each system. For a tag, it attaches them to a draft release, and publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install bubblewrap
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build the packages
        run: go run ./tools/package dist
        env:
          GOFLAGS: -trimpath
      # GitHub sets CI, so in these steps a test that lacks a program fails.
      - name: Install and try the packages
        run: go test -timeout 30m -run 'TestPackagesSlow' ./tools/package
        env:
          PEAR_PACKAGES: ${{ github.workspace }}/dist
      - name: Test the sandbox, processes and checkouts
        run: go test ./internal/process ./internal/checkout ./internal/workspace
      - name: Run the demos in the sandbox
        run: |
          tar -xzf dist/pear_*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          for language in go node python; do
            "$RUNNER_TEMP/pear" demo review --language "$language"
            "$RUNNER_TEMP/pear" demo sprint --language "$language"
          done
        env:
          PEAR_AGENT_SANDBOX: "on"
      - name: Run the short tests for which this system has the programs
        run: |
          python -m pip install pytest
          CI='' go test -short -timeout 60m ./...
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "Pear $GITHUB_REF_NAME" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
