#include "support/claude/results.hpp"
#include "support/claude/tools.hpp"
#include "tests/support/checks.hpp"

using namespace belay;
using test::lacks;

namespace {

json::object object_of(std::string_view text) {
    return json::parse(text).as_object();
}

} // namespace

BOOST_AUTO_TEST_CASE(a_rewrite_keeps_the_fields_that_only_one_side_has) {
    const claude::tool& grep = *claude::find_tool("Grep");
    const json::object ours = object_of(R"({"pattern": "a", "limit": 3, "exclude": ["x"]})");
    json::object seen = grep.to_claude(ours);
    BOOST_TEST(seen == object_of(R"({"pattern": "a", "head_limit": 3, "output_mode": "content"})"));
    seen.erase("head_limit");
    seen.insert({{"-i", true}, {"-n", true}});
    BOOST_TEST(grep.rewrite_in_belay(ours, seen) ==
               object_of(R"({"pattern": "a", "ignore_case": true, "exclude": ["x"]})"));

    const json::object theirs =
        object_of(R"({"pattern": "a", "output_mode": "count", "-n": true})");
    BOOST_TEST(
        *grep.rewrite_in_claude(theirs, object_of(R"({"pattern": "b", "files_only": true})")) ==
        object_of(R"({"pattern": "b", "output_mode": "count", "-n": true})"));
    BOOST_TEST(!grep.rewrite_in_claude(theirs, ours).has_value());
}

BOOST_AUTO_TEST_CASE(replacing_a_responses_text_removes_all_of_it_and_keeps_the_shape) {
    const json::value response = json::parse(R"([{"type": "text", "text": "one\nkey"},
        {"type": "image", "data": "AAAA"}, {"type": "text", "text": "key"}])");
    BOOST_TEST(claude::text_of("mcp__a__b", response) == "one\nkey\nkey");
    BOOST_TEST(claude::with_text("mcp__a__b", response, "one\n*\n*") ==
               json::parse(R"([{"type": "text", "text": "one\n*"},
                   {"type": "image", "data": "AAAA"}, {"type": "text", "text": "*"}])"));
    BOOST_TEST(lacks(json::serialize(claude::with_text("mcp__a__b", response, "gone")), "key"));
}
