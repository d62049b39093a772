name: whackamole
description: >-
  Ranks the bugs that keep coming back and tells whether their fixes held.
  On a pull request, tells which known classes it patches again. It only reads.

inputs:
  command:
    description: '"check" or "scan". The default is check on a pull_request event, and else scan.'
    default: ${{ github.event_name == 'pull_request' && 'check' || 'scan' }}
  base:
    description: The branch that check compares with.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  path:
    description: The folder of the checkout.
    default: .
  umbrellas:
    description: A folder of saved umbrellas, relative to the checkout.
    default: ""
  ledger:
    description: A ledger file that the workflow keeps itself, relative to the checkout. By default it is kept in an artifact.
    default: ""
  days:
    description: The length of the scan's window.
    default: "14"
  fail:
    description: '"true" fails the job if check finds a match, or if a class survived its fix.'
    default: "false"
  token:
    description: A token that can read actions, contents, issues and pull requests.
    default: ${{ github.token }}

# Inputs reach the script only as variables, so none is ever read as code.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false
    - id: prepare
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        LEDGER: ${{ inputs.ledger }}
        GH_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/run.sh" prepare
    - shell: bash
      working-directory: ${{ inputs.path }}
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        LEDGER: ${{ inputs.ledger }}
        UMBRELLAS: ${{ inputs.umbrellas }}
        DAYS: ${{ inputs.days }}
        FAIL: ${{ inputs.fail }}
        GH_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/run.sh" report
    # A run that could not fetch the last ledger must not replace it.
    - if: ${{ !cancelled() && inputs.command == 'scan' && steps.prepare.outcome == 'success' }}
      uses: actions/upload-artifact@v4
      with:
        name: whackamole
        path: ${{ runner.temp }}/whackamole/report
        overwrite: true
