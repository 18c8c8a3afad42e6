name: Pear
description: Run pear check or pear review on a pull request, and mark the findings on its lines.
inputs:
  command:
    description: check, which needs no agent, or review, which needs an agent and its key.
    default: check
  pear:
    description: The path of a pear command, or of a release archive. Without one, the action builds Pear from its own source.
    default: ""
  base:
    description: The branch or commit to compare with. The default is the pull request's target, or else the default branch.
    default: ""
  request:
    description: For review, what the change is for. The default is the pull request's title and description.
    default: ""
  args:
    description: More arguments for the command, one on each line.
    default: ""
runs:
  using: composite
  steps:
    - name: Identify Pear's source
      id: source
      if: inputs.pear == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find go.mod go.sum cmd internal -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=pear-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$hash" >> "$GITHUB_OUTPUT"
    - name: Restore an earlier build
      id: earlier
      if: inputs.pear == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/pear-built
        key: ${{ steps.source.outputs.key }}
    # Not setup-go, which would change the Go that the project's own tests get.
    - name: Build Pear
      if: inputs.pear == '' && steps.earlier.outputs.cache-hit != 'true'
      shell: bash
      run: |
        if ! command -v go > /dev/null; then
          echo "::error::Building Pear needs Go. Add actions/setup-go before this step, or set the input 'pear'."
          exit 4
        fi
        cd "$GITHUB_ACTION_PATH"
        GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' CGO_ENABLED=1 go build -buildvcs=false -ldflags='-s -w' -o "$RUNNER_TEMP/pear-built/pear" ./cmd/pear
    # It is saved before any of the pull request's code has a chance to replace it.
    - name: Save the build
      if: inputs.pear == '' && steps.earlier.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/pear-built
        key: ${{ steps.source.outputs.key }}
    - name: Run Pear
      shell: bash
      env:
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_PEAR: ${{ inputs.pear || format('{0}/pear-built/pear', runner.temp) }}
        ACTION_BASE: ${{ inputs.base }}
        ACTION_REQUEST: ${{ inputs.request }}
        ACTION_ARGS: ${{ inputs.args }}
        ACTION_LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
        ACTION_TITLE: ${{ github.event.pull_request.title }}
        ACTION_BODY: ${{ github.event.pull_request.body }}
        ACTION_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: exec bash "$GITHUB_ACTION_PATH/tools/action/run.sh"
