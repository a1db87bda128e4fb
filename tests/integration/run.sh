#!/usr/bin/env bash
# Runs the built `belay` against real servers on loopback. Arguments go to pytest.
# The first run installs the servers in the user's cache folder; later runs reuse them.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/support/installs.sh
source "$here/../support/installs.sh"

make_venv() {
  python3 -m venv "$cache/python" || die "needs Python 3.11 with venv"
  "$cache/python/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    --requirement "$here/requirements.txt" --constraint "$here/constraints.txt"
}

[[ -x $here/../../build/bin/belay ]] || die "build/bin/belay is missing: run cmake/run.sh first"

install_packages python3-venv git make file dpkg-dev fish zsh clang-19 libc++-19-dev libc++abi-19-dev \
  postgresql prometheus-alertmanager

mkdir -p "$cache"
{
  flock 9
  conda_environment ollama 'ollama=*=cpu*'
  conda_environment kubernetes kubernetes-server kubernetes-client etcd
  conda_environment node nodejs=24
  npm_environment mcp @modelcontextprotocol/{server-{everything,filesystem}@2026.8.31,sdk@1.32.3} \
    @modelcontextprotocol/{{client,server}@2.6.0,conformance@0.1.16}
  npm_environment hooks cc-safety-net@2.4.5 @anthropic-ai/claude-agent-sdk@0.3.358
  install_rust_and_go
  install python "$(cat "$here"/{requirements,constraints}.txt | sha256sum)" make_venv
} 9>"$cache/install.lock"

cd "$here"
BELAY_TEST_CACHE=$cache exec "$cache/python/bin/python" -m pytest -p no:cacheprovider "$@"
