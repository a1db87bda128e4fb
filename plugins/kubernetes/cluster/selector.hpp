// Label selectors, as objects hold them and as people type them.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

namespace belay::kubernetes {

/// Whether every pair of `wanted` is among the labels.
bool has_labels(const json::object& labels, const json::object& wanted);

/// For a LabelSelector: `matchLabels` and `matchExpressions`.
bool selects(const json::value& selector, const json::object& labels);

/// Turns "app=web,tier in (a,b),!canary" into a LabelSelector.
result<json::value> parse_selector(std::string_view text);

/// "app=web,tier=front".
std::string labels_text(const json::object& labels);

} // namespace belay::kubernetes
