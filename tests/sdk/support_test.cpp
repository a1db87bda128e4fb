#include "support/json_text.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

#include <random>

using namespace belay;
using namespace belay::support;
namespace fs = std::filesystem;

BOOST_AUTO_TEST_CASE(an_invalid_byte_never_swallows_its_neighbour) {
    BOOST_TEST(valid_utf8("caf\xE9\"") == "caf\uFFFD\"");
    BOOST_TEST(valid_utf8("\xF0\x9F") == "\uFFFD\uFFFD");
    BOOST_TEST(valid_utf8("привет 世界") == "привет 世界");
}

BOOST_AUTO_TEST_CASE(shortening_splits_no_character) {
    BOOST_TEST(shorten("世界", 4) == "世…");
    BOOST_TEST(shorten("世界", 6) == "世界");
}

BOOST_AUTO_TEST_CASE(terminal_controls_become_visible) {
    BOOST_TEST(printable("a\x1b[2J\r\n\tb\xC2\x9B\xFF") == "a\\x1b[2J\\r\n\tb\\u009b\\xff");
    BOOST_TEST(printable_line("a\nb") == "a\\nb");
}

BOOST_AUTO_TEST_CASE(numbers_read_as_people_write_them) {
    BOOST_TEST(to_json_text(json::parse(R"({"a":[1.5,0.0,-3],"b":{}})")) ==
               R"({"a":[1.5,0,-3],"b":{}})");
}

BOOST_AUTO_TEST_CASE(a_byte_is_escaped_alike_at_any_place_in_a_text) {
    for (int byte = 0; byte < 256; ++byte) {
        const std::string alone = to_json_text(json::value(std::string(1, char(byte))));
        const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        BOOST_TEST((alone.size() == 3) == is_plain);
        for (const std::size_t before : {0, 1, 6, 7, 8, 9, 254, 255, 256, 257}) {
            const std::string start(before, '~');
            BOOST_TEST(to_json_text(json::value(start + char(byte) + " !#[]")) ==
                       '"' + start + alone.substr(1, alone.size() - 2) + " !#[]\"");
        }
    }
}

BOOST_AUTO_TEST_CASE(a_text_of_only_escapes_doubles) {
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

BOOST_FIXTURE_TEST_CASE(paths_resolve_as_the_kernel_would, test::scratch_folder) {
    write("outside/deep/file", "");
    fs::create_directory(path("inside"));
    fs::create_symlink("../outside/deep", path("inside/link"));
    fs::create_symlink("../outside/new", path("inside/dangling"));
    fs::create_symlink("loop", path("inside/loop"));

    BOOST_TEST(*resolve_path(path("inside/link/../x")) == path("outside/x"));
    BOOST_TEST(*resolve_path(path("inside/dangling")) == path("outside/new"));
    BOOST_TEST(*resolve_path(path("inside/missing/../link/file")) == path("outside/deep/file"));
    BOOST_TEST(!resolve_path(path("inside/loop")).has_value());
}

BOOST_AUTO_TEST_CASE(a_shared_prefix_is_not_containment) {
    BOOST_TEST(is_within("/a/b/c", "/a/b"));
    BOOST_TEST(is_within("/a", "/"));
    BOOST_TEST(!is_within("/a/bc", "/a/b"));
}
