#!/usr/bin/env bash
# The steps of action.yml: "run.sh prepare", then "run.sh report". Both run in the checkout.
set -euo pipefail

work=$RUNNER_TEMP/whackamole
out=$work/report # the artifact

die() {
  echo "::error::$1"
  exit 1
}

# fetch_history completes a shallow checkout, which need not have kept its credentials.
fetch_history() {
  local options=() refs=("$(git rev-parse HEAD)") credentials
  [ "$(git rev-parse --is-shallow-repository)" = false ] || options=(--unshallow)
  if [ "$COMMAND" = check ]; then
    git check-ref-format "refs/heads/$BASE" || die "The input base must name a branch."
    refs+=("+refs/heads/$BASE:refs/remotes/origin/$BASE")
    git show-ref -q --verify "refs/remotes/origin/$BASE" || options+=(--force)
  fi
  [ ${#options[@]} -gt 0 ] || return 0
  credentials=$(printf 'x-access-token:%s' "$GH_TOKEN" | base64 | tr -d '\n')
  # The empty value drops the checkout's own header, as GitHub refuses two.
  GIT_CONFIG_COUNT=2 \
    GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" GIT_CONFIG_VALUE_0='' \
    GIT_CONFIG_KEY_1="http.$GITHUB_SERVER_URL/.extraheader" GIT_CONFIG_VALUE_1="Authorization: Basic $credentials" \
    git fetch --quiet --no-tags --no-recurse-submodules "${options[@]}" origin "${refs[@]}"
}

# fetch_ledger takes the newest artifact of this branch, and never one that a fork's run made.
fetch_ledger() {
  local run
  export GH_HOST=${GITHUB_SERVER_URL#https://} GH_ENTERPRISE_TOKEN=$GH_TOKEN
  run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=whackamole&per_page=100" --jq '
    .artifacts | map(select(.expired | not)) | sort_by(.created_at) | map(.workflow_run)
    | map(select(.head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id)) | last | .id // empty') ||
    die "The last ledger could not be looked for. The job needs the permission actions: read."
  if [ -z "$run" ]; then
    echo "No earlier ledger was found, so this run starts one." | tee -a "$GITHUB_STEP_SUMMARY"
  else
    gh run download "$run" --repo "$GITHUB_REPOSITORY" --name whackamole --dir "$out"
  fi
}

prepare() {
  [[ $COMMAND == scan || $COMMAND == check ]] || die "The input command must be scan or check."
  git rev-parse -q --verify HEAD >/dev/null || die "There is no checkout: run actions/checkout first."
  rm -rf "$out" && mkdir -p "$out"
  # The action's own source is built, so its ref pins the program too.
  env -u GOOS -u GOARCH GOWORK=off GOFLAGS=-trimpath \
    go -C "$GITHUB_ACTION_PATH/../../.." build -buildvcs=false -o "$work/bin/" ./examples/whackamole
  fetch_history
  if [[ $COMMAND == scan && -z $LEDGER ]]; then fetch_ledger; fi
}

# summarize runs a sub-command, and adds its result to the job summary, which holds 1 MiB.
summarize() {
  local page=$out/$1-summary.md most=500000 code=0
  "$work/bin/whackamole" "$@" "${sources[@]}" -markdown >"$page" || code=$?
  {
    head -c "$most" "$page"
    [ "$(wc -c <"$page")" -le "$most" ] || printf '\n\n**The report is cut short here.**\n'
    [[ $code == 0 || $code == 3 ]] || printf '\n**whackamole %s failed.** The log says why.\n' "$1"
    echo
  } >>"$GITHUB_STEP_SUMMARY"
  [ "$code" = 0 ] || status=$code
}

report() {
  local sources=(-git . -repo "$GITHUB_REPOSITORY" -umbrellas "$UMBRELLAS") ledger=${LEDGER:-$out/LEDGER.md} status=0 resume
  # A warning may quote the repository, and the runner must not take that for a command.
  resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$resume"
  if [ "$COMMAND" = check ]; then
    summarize check -base "refs/remotes/origin/$BASE" -fail="$FAIL"
  else
    summarize ledger -ledger "$ledger" -html "$out/ledger.html" -fail="$FAIL"
    summarize scan -ledger "$ledger" -html "$out/scan.html" -days "$DAYS"
  fi 2>&1
  echo "::$resume::"
  return "$status"
}

case ${1:-} in
  prepare | report) "$1" ;;
  *) die "Usage: run.sh prepare|report" ;;
esac
