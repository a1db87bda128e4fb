#include "tests/support/checks.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::test {
namespace {

using boost::test_tools::assertion_result;

assertion_result explained(bool passed, std::string_view text) {
    assertion_result outcome(passed);
    if (!passed)
        outcome.message() << "got:\n" << support::printable(support::shorten(text, 4000));
    return outcome;
}

bool covers(const json::value& actual, const json::value& expected) {
    if (!actual.is_object() || !expected.is_object())
        return support::to_json_text(actual) == support::to_json_text(expected);
    return std::ranges::all_of(expected.get_object(), [&](const json::key_value_pair& field) {
        const json::value* found = actual.get_object().if_contains(field.key());
        return found && covers(*found, field.value());
    });
}

} // namespace

assertion_result contains(std::string_view text, std::string_view part) {
    return explained(text.find(part) != text.npos, text);
}

assertion_result lacks(std::string_view text, std::string_view part) {
    return explained(text.find(part) == text.npos, text);
}

assertion_result has_fields(const json::object& actual, std::string_view expected) {
    return explained(covers(actual, json::parse(expected)), support::to_json_text(actual));
}

} // namespace belay::test
