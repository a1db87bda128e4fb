#include "support/text/text.hpp"
#include "tests/support/checks.hpp"

using namespace belay;
using namespace belay::support;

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
