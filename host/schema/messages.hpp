// The messages for violations: what was expected, and what was found.
#pragma once

#include "schema/graph.hpp"
#include "schema/validator.hpp"

#include <functional>

namespace belay::schema::messages {

std::string wrong_type(type_set expected, const json::value& got);
std::string not_listed(std::span<const json::value> allowed, const json::value& got);
std::string out_of_bounds(const number_bound& bound, const json::value& got);
std::string wrong_count(const count_range& expected, std::size_t got, std::string_view what);
std::string ruled_out(const node& negated, const json::value& got);
std::string missing_property(const node& object, std::string_view name);
std::string unknown_property(const node& object, const json::object& got, std::string_view name);

/// Gives a branch's own violations.
using branch_checker = std::function<std::vector<violation>(const node&)>;

/// Why the value at `pointer` fits none of the branches, in terms of the one that it is closest to.
std::vector<violation> no_branch_fits(std::span<const node* const> branches, const json::value& got,
                                      const std::string& pointer, const branch_checker& check);

} // namespace belay::schema::messages
