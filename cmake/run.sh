#!/usr/bin/env bash
# Installs what is missing, builds Belay, and runs it with these arguments. With none, runs a demo.
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_packages
build belay belay-conformance belay_plugins
belay=$root/build/bin/belay
(($# == 0)) || exec "$belay" "$@"

demo=$root/build/share/belay/deployments/kubernetes/demo/snapshot
question='why is storefront down in shop?'
printf 'Diagnosing a bundled snapshot of a cluster, with no model.\n\n> %s\n\n' "$question" >&2
"$belay" run -m kubernetes --model none --set "kubernetes.snapshot=$demo" "$question" </dev/null
cat >&2 <<EOF

On the cluster of your kubeconfig, which it only reads:
    $0 run -m kubernetes --model none "what broke in NAMESPACE?"
A model adds a summary, and looks into what code cannot explain. With Ollama running:
    ollama pull qwen3:8b
    $0 run -m kubernetes "what broke in NAMESPACE?"
EOF
