// The twenty checks. docs/conformance.md says what each asks.
#pragma once

#include "conformance/fixture.hpp"

namespace belay::conformance {

void check_loading(fixture& env);
void check_exports(fixture& env);
void check_describing(fixture& env);

void check_table(fixture& env);
void check_consistency(fixture& env);
void check_interfaces(fixture& env);
void check_schemas(fixture& env);

void check_creation(fixture& env);
void check_separation(fixture& env);
void check_missing_services(fixture& env);
void check_state(fixture& env);
void check_leftovers(fixture& env);

void check_completion(fixture& env);
void check_answers(fixture& env);
void check_borrowing(fixture& env);
void check_tolerance(fixture& env);
void check_conduct(fixture& env);
void check_cancelling(fixture& env);
void check_overlapping(fixture& env);
void check_worker(fixture& env);

/// How many entries a folder has, such as /proc/self/task.
std::ptrdiff_t count_entries(const std::filesystem::path& folder);

} // namespace belay::conformance
