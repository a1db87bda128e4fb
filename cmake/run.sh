#!/usr/bin/env bash
# Installs what is missing, builds Belay, and runs it with these arguments. With none, runs a demo.
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_packages
build belay belay-conformance belay_plugins
belay=$root/build/bin/belay
(($# == 0)) || exec "$belay" "$@"

demo=$root/build/share/belay/deployments/kubernetes/demo
question='why is checkout crashing in shop?'
cat >&2 <<EOF
This demo needs no model and no cluster. It replays stored model replies against a stored
snapshot of a cluster; the tools, the hooks and the check of the diagnosis run for real.
With Ollama and a cluster of your own:  cmake/run.sh run -m kubernetes "$question"

> $question

EOF
exec "$belay" run -m kubernetes --model "replay/$demo/replies.jsonl" \
    --set "kubernetes.snapshot=$demo/snapshot" "$question"
