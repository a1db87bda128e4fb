// The twenty checks. docs/conformance.md says what each asks.
#pragma once

#include "conformance/bench.hpp"

namespace belay::conformance {

void check_loading(bench& on);
void check_exports(bench& on);
void check_describing(bench& on);

void check_table(bench& on);
void check_consistency(bench& on);
void check_interfaces(bench& on);
void check_schemas(bench& on);

void check_creation(bench& on);
void check_separation(bench& on);
void check_missing_services(bench& on);
void check_state(bench& on);
void check_leftovers(bench& on);

void check_completion(bench& on);
void check_answers(bench& on);
void check_borrowing(bench& on);
void check_tolerance(bench& on);
void check_conduct(bench& on);
void check_cancelling(bench& on);
void check_overlapping(bench& on);
void check_worker(bench& on);

/// How many entries a folder has, such as /proc/self/task.
std::ptrdiff_t count_entries(const std::filesystem::path& folder);

} // namespace belay::conformance
