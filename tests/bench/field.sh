#!/usr/bin/env bash
# Measures Belay beside other agent runtimes, and at ten times the usual sizes. Exits 1 if it misses
# a goal. Usage: tests/bench/field.sh [--rounds N] [peers] [streaming] [sizes]
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/support/installs.sh
source "$here/../support/installs.sh"

install_build_packages
build belay belay_plugins floor_bench many_tools
conda_environment node nodejs=24
npm_environment peers ai@7.1.5 @ai-sdk/openai@4.0.133 @openai/agents@0.20.0 zod@4.6.7 \
  @anthropic-ai/claude-agent-sdk@0.3.358
cp "$here"/field/*.mjs "$cache/peers" # Node finds packages from the script's folder.
install_rust_and_go
cargo build --quiet --release --locked --manifest-path "$here/field/rig/Cargo.toml" \
  --target-dir "$cache/rig"
CGO_ENABLED=0 go build -C "$here/field/fantasy" -o "$cache/fantasy/"

# Loopback is the only network in there.
BELAY_TEST_CACHE=$cache exec bwrap --dev-bind / / --unshare-net --die-with-parent \
  python3 "$here/field/measure.py" "$@"
