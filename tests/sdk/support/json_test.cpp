#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tests/support/checks.hpp"

#include <random>

using namespace belay;
using namespace belay::support;

BOOST_AUTO_TEST_CASE(numbers_are_written_without_needless_exponents) {
    BOOST_TEST(to_json_text(json::parse(R"({"a":[1.5,0.0,-3],"b":{}})")) ==
               R"({"a":[1.5,0,-3],"b":{}})");
}

BOOST_AUTO_TEST_CASE(a_byte_is_escaped_alike_at_any_place_in_a_text) {
    for (int byte = 0; byte < 256; ++byte) {
        const std::string alone = to_json_text(json::value(std::string(1, char(byte))));
        const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        BOOST_TEST((alone.size() == 3) == is_plain);
        for (const std::size_t before : {0, 1, 9}) {
            const std::string start(before, '~');
            BOOST_TEST(to_json_text(json::value(start + char(byte) + " !#[]")) ==
                       '"' + start + alone.substr(1, alone.size() - 2) + " !#[]\"");
        }
    }
}

BOOST_AUTO_TEST_CASE(a_text_of_only_backslashes_doubles_in_length) {
    BOOST_TEST(to_json_text(json::value(std::string(999, '\\'))) ==
               '"' + std::string(1998, '\\') + '"');
}

BOOST_AUTO_TEST_CASE(any_bytes_give_json_that_reads_back) {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string bytes(random() % 12, ' ');
        for (char& byte : bytes)
            byte = static_cast<char>(random());
        const auto read = parse_json(to_json_text(json::value(bytes)));
        BOOST_TEST_REQUIRE(read.has_value());
        BOOST_TEST(std::string(read->as_string()) == valid_utf8(bytes));
    }
}

BOOST_AUTO_TEST_CASE(deep_json_is_refused_by_name) {
    BOOST_TEST(test::contains(parse_json(std::string(5000, '[')).error().message, "deeper than"));
}

BOOST_AUTO_TEST_CASE(a_merge_patch_merges_removes_and_replaces) {
    json::object state = json::parse(R"({"a":{"x":1},"b":2,"c":[1]})").as_object();
    merge_patch(state, json::parse(R"({"a":{"y":2},"b":null,"c":[2]})").as_object());
    BOOST_TEST(state == json::parse(R"({"a":{"x":1,"y":2},"c":[2]})").as_object());
}
