#include "tests/support/checks.hpp"
#include "workspace_guard/path_policy.hpp"

using namespace belay;

BOOST_AUTO_TEST_CASE(a_listing_keeps_only_lines_that_name_a_visible_path) {
    const json::object data =
        json::parse(R"({"paths": ["key", "key-ring.c"], "remarks": ["[more]"]})").as_object();
    const auto filtered = [&](std::string_view content) {
        return *workspace_guard::filter_listing(content, data,
                                                [](auto path) { return path == "key"; });
    };
    BOOST_TEST(filtered("key:1:s\nkey-2-s\nkey-ring.c:1:a\nkey-ring.c-2-b\n[more]") ==
               "key-ring.c:1:a\nkey-ring.c-2-b\n[more]");
    BOOST_TEST(filtered("> key:1:reworded by a hook") == "No results.");
}
