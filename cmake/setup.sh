# shellcheck shell=bash
# What run.sh, test.sh and CI share. All of it prints to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs the Debian packages that are missing, as root or with sudo.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        [[ -d $root/build ]] || echo "There is no apt here. Belay needs the likes of: $*" >&2
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update </dev/null >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

install_build_packages() {
    local boost='' # Debian 12's default Boost is too old; a later system's will do.
    grep -qs bookworm /etc/os-release && boost=1.81
    install_packages g++ cmake ninja-build ccache pkgconf ca-certificates bubblewrap \
        "libboost$boost-dev" libboost-{filesystem,test,url}"$boost-dev" \
        libcli11-dev libedit-dev libfmt-dev libpcre2-dev libre2-dev libsqlite3-dev libssl-dev \
        libarchive-dev libjq-dev libpq-dev libseccomp-dev libyaml-cpp-dev nettle-dev
}

install_test_packages() {
    install_packages git procps python3 shfmt
}

# configure_sanitized FOLDER SANITIZERS [CMAKE OPTION...]: with clang, since g++ has no libFuzzer,
# and its UBSan cannot report to a file when ASan is there too.
configure_sanitized() {
    local options
    read -ra options <<<"${BELAY_CMAKE_OPTIONS-}"
    install_packages clang-19 libclang-rt-19-dev lld-19 llvm-19
    # Two fixtures lack the entry symbol on purpose.
    CC=clang-19 CXX=clang++-19 LDFLAGS='-fuse-ld=lld -Wl,--undefined-version' \
        cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING -DBELAY_SANITIZE="$2" "${@:3}" \
        "${options[@]}" >&2
}

# Builds these targets in build/, and is silent if they are up to date.
build() {
    if [[ ! -f $root/build/build.ninja || -n ${BELAY_CMAKE_OPTIONS-} ]]; then
        local options
        read -ra options <<<"${BELAY_CMAKE_OPTIONS-}"
        cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "${options[@]}" >&2
    fi
    cmake --build "$root/build" --parallel "$(nproc)" --target "$@" </dev/null |
        { grep --line-buffered -v -e 'Re-checking globbed' -e '^ninja: no work' || true; } >&2
}
