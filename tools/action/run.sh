#!/usr/bin/env bash
# The last step of action.yml, which gives it the ACTION_ variables. It must suit the bash 3.2 of macOS.
set -eo pipefail

case $ACTION_COMMAND in
check | review) ;;
*)
  echo "::error::The input 'command' must be check or review."
  exit 2
  ;;
esac

pear=$ACTION_PEAR
if [ ! -f "$pear" ]; then
  echo "::error::The input 'pear' names no file. Give the path of a pear command, or of a release archive."
  exit 2
fi
case $pear in
*.tar.gz)
  unpacked=$(mktemp -d "$RUNNER_TEMP/pear.XXXXXX")
  tar -xzf "$pear" -C "$unpacked" --strip-components=1
  pear=$unpacked/pear
  ;;
/*) ;;
*) pear=./$pear ;; # On PATH, "pear" is PHP's installer.
esac

# For a pull request, GitHub checks out its merge into the target, which is then the first parent.
base=$ACTION_BASE
if [ -z "$base" ] && [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ]; then
  base=HEAD^1
fi
base=${base:-origin/${GITHUB_BASE_REF:-$ACTION_DEFAULT_BRANCH}}
if ! git rev-parse --quiet --verify --end-of-options "$base^{commit}" > /dev/null; then
  echo "::error::The base of the change is not in this clone. Give actions/checkout 'fetch-depth: 0', or correct the input 'base'."
  exit 2
fi

args=("--base=$base" "--approve=$ACTION_LABELS")
if [ "$ACTION_COMMAND" = review ] && [ -n "$ACTION_REQUEST" ]; then
  args+=("--request=$ACTION_REQUEST")
elif [ "$ACTION_COMMAND" = review ] && [ -n "$ACTION_TITLE" ]; then
  # As an argument, a title could be taken for the name of a file or an issue.
  printf '%s\n\n%s\n' "$ACTION_TITLE" "$ACTION_BODY" > "$RUNNER_TEMP/pear-request.md"
  args+=("--request=$RUNNER_TEMP/pear-request.md")
fi
while IFS= read -r arg; do
  if [ -n "$arg" ]; then
    args+=("$arg")
  fi
done <<< "$ACTION_ARGS"

exec "$pear" "$ACTION_COMMAND" "${args[@]}"
