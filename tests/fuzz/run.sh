#!/usr/bin/env bash
# run.sh [SECONDS] [TARGET...]: builds the fuzz targets and runs each for that long, one a core.
# build-fuzz/runs/TARGET/ keeps the corpus for the next run, the log, and an input that failed.
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/../../cmake/setup.sh"

folder=$root/build-fuzz
seconds=${1-300}
targets=("${@:2}")
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 [SECONDS] [TARGET...]" >&2
    exit 2
fi
((${#targets[@]} > 0)) ||
    mapfile -t targets < <(basename --suffix=_fuzz.cpp "$root"/tests/fuzz/*_fuzz.cpp)

install_build_packages
install_packages python3
configure_sanitized "$folder" address,undefined,fuzzer-no-link
cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]/#/fuzz_}"

fuzz() {
    local run=$folder/runs/$1 status=0 length=4096
    [[ $1 != snapshot ]] || length=16384
    "$root/tests/fuzz/seed.py" "$1" "$run"
    mkdir -p "$run/corpus" "$run/tmp"
    TMPDIR=$run/tmp UBSAN_OPTIONS=print_stacktrace=1 "$folder/tests/fuzz/fuzz_$1" \
        -max_total_time="$seconds" -max_len="$length" -timeout=10 -print_funcs=0 \
        -dict="$run/words" -artifact_prefix="$run/" "$run/corpus" "$run/seeds" \
        2>"$run/log" || status=1
    rm -r "${run:?}/tmp"
    if ((status == 0)); then
        echo "$1: $(grep -P '^#\d+\tDONE' "$run/log")"
    else
        echo "$1 FAILED, see $run/log" && grep -v -e '^#' -e '^"' "$run/log" | tail -n 80
    fi
    return "$status"
}

export -f fuzz
export root folder seconds
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -ec 'fuzz "$1"' -
