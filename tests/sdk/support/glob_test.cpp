#include "support/fs/glob.hpp"
#include "tests/support/checks.hpp"

#include <fmt/format.h>

using namespace belay;

BOOST_AUTO_TEST_CASE(globs_match_as_a_shell_with_globstar_does) {
    using support::glob_matches;
    BOOST_TEST(glob_matches("**/*.c", "a.c"));
    BOOST_TEST(glob_matches("src/**/t?st/[a-c].h", "src/x/y/tést/b.h"));
    BOOST_TEST(glob_matches("a/**", "a/b/c"));
    BOOST_TEST(!glob_matches("a/**", "a"));
    BOOST_TEST(!glob_matches("*.c", "src/a.c"));
    BOOST_TEST(!glob_matches("[!a].c", "a.c"));
    BOOST_TEST(!glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(250, 'a')));
    BOOST_TEST(fmt::to_string(fmt::join(*support::expand_braces("{a,b/{c,}}{x}"), " ")) ==
               "a{x} b/c{x} b/{x}");
    BOOST_TEST(!support::expand_braces("{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}"));
}
