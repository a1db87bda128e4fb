// Checks that print the whole text when they fail.
#pragma once

#include <belay/json.hpp>

#include <boost/test/unit_test.hpp>

namespace belay::test {

/// BOOST_TEST(contains(text, "part"))
boost::test_tools::assertion_result contains(std::string_view text, std::string_view part);
boost::test_tools::assertion_result lacks(std::string_view text, std::string_view part);

/// Whether every field of the JSON object `expected` is in `actual` with an equal value.
/// Nested objects are compared in the same way.
boost::test_tools::assertion_result has_fields(const json::object& actual,
                                               std::string_view expected);

} // namespace belay::test
