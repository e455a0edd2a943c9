name: orch parity
description: Test a computer-use MCP server on a real desktop, and keep the receipts.
inputs:
  surface:
    description: Surfaces to run on, separated by spaces. xvfb and sway need a Linux runner; local is the runner's own desktop.
    default: xvfb
  subject:
    description: A shipped profile's name, or a profile's file.
    default: reference
  suite:
    description: A suite's file. The default is the built-in suite.
    default: ""
  args:
    description: More flags for orch parity, separated by white space. No shell reads them.
    default: ""
  artifact:
    description: The name under which the receipts are uploaded; each job of a matrix needs its own. Empty uploads nothing.
    default: orch-receipts
outputs:
  receipts:
    description: The folder above this run's receipts. It also holds junit.xml.
    value: ${{ steps.parity.outputs.receipts }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build orch
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        CGO_ENABLED: "0"
      run: |
        go build -buildvcs=false -o "$RUNNER_TEMP/orch-bin/" ./cmd/orch
        echo "$RUNNER_TEMP/orch-bin" >>"$GITHUB_PATH"
    - name: orch parity
      id: parity
      shell: bash
      env:
        ORCH_ACTION_SURFACE: ${{ inputs.surface }}
        ORCH_ACTION_SUBJECT: ${{ inputs.subject }}
        ORCH_ACTION_SUITE: ${{ inputs.suite }}
        ORCH_ACTION_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
    - name: Upload the receipts
      if: ${{ always() && inputs.artifact != '' && steps.parity.outputs.receipts != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.parity.outputs.receipts }}
        if-no-files-found: ignore
