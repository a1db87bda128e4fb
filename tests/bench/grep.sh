#!/bin/bash
# Times the grep tool, through the whole of `belay call`, beside ripgrep, once both have given the
# same lines. Needs rg and hyperfine.
# Usage: tests/bench/grep.sh [TREE]
set -euo pipefail

belay=$(realpath "$(dirname "$0")/../../build/bin/belay")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_STATE_HOME=$scratch BELAY_MANIFEST=$scratch/manifest.json
echo '{"version": 1, "plugins": [{"use": "files"}, {"use": "workspace_guard"}]}' >"$BELAY_MANIFEST"
cd "${1:-/usr/include}"

places() { cut -d: -f1,2 | sed 's|^\./||' | sort; }

# Each matches a few lines of the system's headers, so both programs read the whole tree.
for pattern in 'pthread_setname_np' '(?i)deadbeef' 'fallocate64|memfd_create' \
  'extern.*_r64|extern.*64_r' '[A-Z]{7}[0-9]{5}'; do
  input="{\"pattern\": \"$pattern\", \"limit\": 5000}"
  diff <("$belay" call grep "$input" 2>/dev/null | places) <(rg --hidden -n "$pattern" . | places)
  hyperfine --shell=none --warmup 2 --runs 10 --style basic \
    --command-name "belay $pattern" "'$belay' call grep '$input'" \
    --command-name "rg $pattern" "rg --hidden -n '$pattern' ."
done
