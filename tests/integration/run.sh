#!/usr/bin/env bash
# Runs the built `belay` against real servers on loopback. Arguments go to pytest.
# The first run installs the servers in the user's cache folder; later runs reuse them.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/belay
# shellcheck source=cmake/setup.sh
source "$here/../../cmake/setup.sh"

die() {
  echo "$0: $*" >&2
  exit 2
}

# install NAME RECIPE COMMAND...: runs the command unless the folder was finished from this recipe.
install() {
  local folder=$cache/$1 recipe=$2
  shift 2
  if [[ -f $folder/.recipe && $(<"$folder/.recipe") == "$recipe" ]]; then
    return
  fi
  echo "Installing $folder" >&2
  rm -rf "$folder"
  "$@"
  echo "$recipe" >"$folder/.recipe"
}

make_venv() {
  python3 -m venv "$cache/python" || die "needs Python 3.11 with venv"
  "$cache/python/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    --requirement "$here/requirements.txt" --constraint "$here/constraints.txt"
}

make_conda_environment() {
  command -v micromamba >/dev/null ||
    die "needs micromamba on PATH, to install the servers from conda-forge"
  micromamba create --yes --quiet --prefix "$cache/$1" -c conda-forge "${@:2}"
}

# conda_environment NAME PACKAGE...
conda_environment() {
  install "$1" "${*:2}" make_conda_environment "$@"
}

make_npm_environment() {
  PATH=$cache/node/bin:$PATH npm install --prefix "$cache/$1" --loglevel=error --ignore-scripts \
    --no-audit --no-fund --no-update-notifier "${@:2}"
}

# npm_environment NAME PACKAGE@VERSION...
npm_environment() {
  install "$1" "${*:2}" make_npm_environment "$@"
}

[[ -x $here/../../build/bin/belay ]] || die "build/bin/belay is missing: run cmake/run.sh first"

install_packages python3-venv git make file dpkg-dev fish zsh clang-19 libc++-19-dev libc++abi-19-dev

mkdir -p "$cache"
{
  flock 9
  conda_environment ollama 'ollama=*=cpu*'
  conda_environment kubernetes kubernetes-server kubernetes-client etcd
  conda_environment node nodejs=22
  npm_environment mcp @modelcontextprotocol/{server-{everything,filesystem}@2026.8.31,sdk@1.32.3} \
    @modelcontextprotocol/{{client,server}@2.6.0,conformance@0.1.16}
  npm_environment hooks cc-safety-net@2.4.5 @anthropic-ai/claude-agent-sdk@0.3.358
  PATH+=:$cache/rust/bin:$cache/go/bin
  command -v cargo >/dev/null || conda_environment rust 'rust>=1.85'
  command -v go >/dev/null || conda_environment go go-nocgo
  install python "$(cat "$here"/{requirements,constraints}.txt | sha256sum)" make_venv
} 9>"$cache/install.lock"

cd "$here"
BELAY_TEST_CACHE=$cache exec "$cache/python/bin/python" -m pytest -p no:cacheprovider "$@"
