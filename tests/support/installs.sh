# shellcheck shell=bash
# Installs outside programs in the user's cache folder, once for each recipe.

# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/setup.sh"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/belay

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

make_conda_environment() {
  command -v micromamba >/dev/null ||
    die "needs micromamba on PATH, to install $1 from conda-forge"
  micromamba create --yes --quiet --prefix "$cache/$1" -c conda-forge "${@:2}"
}

# conda_environment NAME PACKAGE...
conda_environment() {
  install "$1" "${*:2}" make_conda_environment "$@"
}

# Puts cargo and go on PATH, unless they are there.
install_rust_and_go() {
  PATH+=:$cache/rust/bin:$cache/go/bin
  command -v cargo >/dev/null || conda_environment rust 'rust>=1.95'
  command -v go >/dev/null || conda_environment go go-nocgo
}

make_npm_environment() {
  PATH=$cache/node/bin:$PATH npm install --prefix "$cache/$1" --loglevel=error --ignore-scripts \
    --no-audit --no-fund --no-update-notifier "${@:2}"
}

# npm_environment NAME PACKAGE@VERSION...
npm_environment() {
  install "$1" "${*:2}" make_npm_environment "$@"
}
