#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the test suites. Arguments go to ctest.
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_packages
install_test_packages
build all
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"

# ctest hides what a passing suite prints, and a skip should be seen.
grep -h '^SKIPPED' "$root/build/Testing/Temporary/LastTest.log" | sort -u || true
