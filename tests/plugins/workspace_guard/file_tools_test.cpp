// The guard in front of the real file tools.
#include "tests/plugins/files/files_site.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::test;

namespace {

struct guarded_site : files_site {
    void guard(std::string_view config) {
        use_plugins(fmt::format(R"({{"use": "files"}}, {{"use": "workspace_guard", "config": {}}})",
                                config));
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(file_tools, guarded_site)

BOOST_AUTO_TEST_CASE(every_path_that_leaves_the_workspace_is_denied) {
    guard(R"({"allow": ["docs"]})");
    write("docs/page", "fine");
    link("out", write("workspace2/file", "outside").parent_path());
    link("dangling", path("not_yet"));
    for (const char* file : {"../workspace2/file", "out/file", "out/../manifest.json", "~/x"})
        BOOST_TEST(show(file).starts_with("Denied by workspace_guard:"), file);
    BOOST_TEST(explain("write_file", R"({"file_path": "dangling", "content": ""})").exit_code == 3);
    BOOST_TEST(call("glob", R"({"pattern": "../*/file"})").exit_code == 3);
    BOOST_TEST(call("glob", fmt::format(R"({{"pattern": "{}/**"}})", path("workspace2").native()))
                   .exit_code == 3);
    BOOST_TEST(call("glob", R"({"pattern": "{..,x}/*/file"})").exit_code == 1);
    BOOST_TEST(call("grep", R"({"pattern": "out", "glob": "../*/*"})").exit_code == 1);
    BOOST_TEST(show("../docs/page") == "1\tfine");
}

BOOST_AUTO_TEST_CASE(links_to_outside_files_are_removed_from_a_listing) {
    put("inside", "words");
    link("leak", write("outside", "words"));
    BOOST_TEST(glob(R"({"pattern": "*"})") == "inside\nleak");
    guard("{}");
    BOOST_TEST(glob(R"({"pattern": "*"})") == "inside");
    BOOST_TEST(glob(R"({"pattern": "./leak"})") == glob(R"({"pattern": "./none"})"));
    BOOST_TEST(grep(R"({"pattern": "words"})") == "inside:1:words");
}

BOOST_AUTO_TEST_CASE(denied_files_are_not_shown_and_do_not_use_up_the_limit) {
    guard(R"({"deny": [".env*", "!.env.example", "./a/secrets/", "*.{pem,key}"]})");
    for (int file = 0; file < 20; ++file)
        put(fmt::format("a/secrets/{}", file), "token=1\n");
    link("harmless", put("b/.env", "token=2\n"));
    link("named.key", put("z", "token\n"));
    put(".env.example", "");
    for (const char* file : {"b/.env", "harmless", "named.key", "a/secrets/1", "a/../new.pem"})
        BOOST_TEST(show(file).starts_with("Denied by workspace_guard:"), file);
    BOOST_TEST(grep(R"({"pattern": "token", "limit": 1, "exclude": ["!*"]})") == "z:1:token");
    BOOST_TEST(grep(R"({"pattern": "token=", "limit": 1})") ==
               "No matches. Skipped: 1 symbolic link.");
    BOOST_TEST(glob(R"({"pattern": "**", "limit": 2, "all": true})") == ".env.example\nz");
    BOOST_TEST(lacks(show("b"), ".env"));
    BOOST_TEST(lacks(show("b/.emv"), ".env"));
}

BOOST_AUTO_TEST_CASE(deny_patterns_apply_outside_the_workspace_and_a_bad_one_is_an_error) {
    write("docs/draft", "words");
    write("docs/page", "words");
    guard(R"({"allow": ["docs"], "deny": ["../docs/dr*"]})");
    BOOST_TEST(call("read_file", R"({"file_path": "../docs/draft"})").exit_code == 3);
    BOOST_TEST(grep(R"({"pattern": "words", "path": "../docs"})") ==
               path("docs/page").native() + ":1:words");
    guard(R"({"deny": ["*.[ch"]})");
    BOOST_TEST(contains(belay({"check"}).err, "not closed"));
}

BOOST_AUTO_TEST_SUITE_END()
