#include "tests/plugins/redact/samples.hpp"
#include "tests/support/probe_site.hpp"

#include <fmt/format.h>

using namespace belay;
using test::contains;
using test::lacks;

namespace {

struct redacting_site : test::site {
    redacting_site() {
        use_manifest(R"({"permissions": {"write": "allow"}, "plugins": [
            {"use": "files"}, {"use": "redact", "config": {"patterns": ["acme-\\d+"]}},
            {"use": "truncate", "config": {"max_chars": 2000}}]})");
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(through_the_host, redacting_site)

BOOST_AUTO_TEST_CASE(no_event_journal_or_spill_file_holds_a_credential) {
    const std::string token = "ghp_" + test::random_text(36);
    const std::string filler(1500, ' '); // One line, which is spilled and not paged.
    write("workspace/notes", filler + token + " acme-4711" + filler);
    const auto ran =
        run({test::calls("read_file", R"({"file_path": "notes"})"), test::says("done")},
            "use " + token);
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(ran.event("prompt").at("text") == "use [redacted:token]");

    std::string kept = ran.out + ran.err;
    for (const auto& file : std::filesystem::recursive_directory_iterator(path("state")))
        kept += file.is_regular_file() ? test::read_text(file.path()) : "";
    BOOST_TEST(contains(kept, "[redacted:token] [redacted:custom]"));
    BOOST_TEST(lacks(kept, token));
    BOOST_TEST(lacks(kept, "acme-4711"));
}

BOOST_AUTO_TEST_CASE(a_key_cannot_be_read_a_line_at_a_time) {
    const auto key = test::key_file();
    write("workspace/deploy", fmt::format("{}\n", fmt::join(key, "\n")));
    for (const std::size_t line : {2, 5, 8})
        BOOST_TEST(contains(
            call("read_file",
                 fmt::format(R"({{"file_path": "deploy", "offset": {}, "limit": 1}})", line))
                .content(),
            fmt::format("{}\t[redacted:private-key]", line)));
    const std::string found = call("grep", R"({"pattern": "."})").content();
    BOOST_TEST(contains(found, "deploy:8:[redacted:private-key]"));
    BOOST_TEST(lacks(found, key[3]));
}

BOOST_AUTO_TEST_CASE(a_value_is_masked_in_an_excerpt_that_leaves_out_its_name) {
    write("workspace/k8s/app.yaml", "env:\r\n- name: DB_PASSWORD\r\n  value: hunter2!\r\n" +
                                        std::string(300, '\n') + "- name: MODE\n  value: fast\n");
    for (const std::string& shown :
         {call("grep", R"({"pattern": "value"})").content(),
          call("read_file", R"({"file_path": "k8s/app.yaml", "offset": 3})").content()}) {
        BOOST_TEST(contains(shown, "value: [redacted:password]"));
        BOOST_TEST(contains(shown, "value: fast"));
    }
}

BOOST_AUTO_TEST_CASE(a_value_is_masked_among_many_files_and_in_a_long_one) {
    for (int index = 0; index < 120; ++index)
        write(fmt::format("workspace/a{}", index), "value: 1\n");
    write("workspace/z", std::string(200'000, '\n') + "- name: DB_PASSWORD\n  value: hunter2!\n");
    BOOST_TEST(
        contains(call("grep", R"({"pattern": "value"})").content(), "value: [redacted:password]"));
}

BOOST_AUTO_TEST_CASE(a_credential_is_masked_even_where_grep_shortens_its_line) {
    const std::string password = test::random_text(24);
    const std::string url = "postgres://app:" + password + "@db/main";
    std::string lines;
    for (std::string gap; gap.size() < 520; gap += "word ")
        lines += fmt::format("{0} {1}needle {1}{0}\n", url, gap);
    write("workspace/long", lines);
    use_manifest(R"({"plugins": [{"use": "files"}, {"use": "redact"}]})");
    const std::string found = call("grep", R"({"pattern": "needle"})").content();
    BOOST_TEST(contains(found, "…"));
    BOOST_TEST(lacks(found, password.substr(0, 8)));
    BOOST_TEST(lacks(found, password.substr(16)));
}

BOOST_AUTO_TEST_CASE(a_mask_is_never_written_but_the_text_around_it_can_be_edited) {
    write("workspace/app.ini", "port = 1\npassword = hunter2\n");
    for (const char* mask : {"[redacted:password]", "[secret:TOKEN]"}) {
        const auto denied = call(
            "write_file", fmt::format(R"({{"file_path": "app.ini", "content": "a {}"}})", mask));
        BOOST_TEST(denied.exit_code == 3);
        BOOST_TEST(contains(denied.content(), "Denied by redact:"));
        BOOST_TEST(contains(denied.content(), "Edit around it"));
    }
    BOOST_TEST(call("edit_file", R"({"file_path": "app.ini", "old_string": "1",
                                     "new_string": "[redacted:token]"})")
                   .exit_code == 3);
    BOOST_TEST(call("grep", R"({"pattern": "[redacted:token]"})").exit_code == 0);
    BOOST_TEST(call("edit_file", R"({"file_path": "app.ini", "old_string": "port = 1",
                                     "new_string": "port = all[secret:end]"})")
                   .exit_code == 0);
    BOOST_TEST(read("workspace/app.ini") == "port = all[secret:end]\npassword = hunter2\n");
}

BOOST_AUTO_TEST_CASE(a_broken_pattern_stops_the_start) {
    const auto checked = belay({"check", "--set", R"(redact.patterns=["("])"});
    BOOST_TEST(checked.exit_code == 2);
    BOOST_TEST(contains(checked.err, "patterns[0]"));
}

BOOST_AUTO_TEST_CASE(what_hooks_add_and_what_the_model_repeats_is_masked) {
    const std::string token = "ghp_" + test::random_text(36);
    const auto hook = [](std::string_view event, std::string_view when, std::string_view answer) {
        return test::hook(event, event,
                          fmt::format(R"({{"when": "{}", "answer": {}}})", when, answer));
    };
    use_manifest(fmt::format(
        R"({{"plugins": [{{"use": "files"}}, {}, {}, {}, {},
        {{"use": "redact", "config": {{"patterns": ["acme-\\d+"]}}}}]}})",
        hook("UserPromptSubmit", "",
             R"({"context": "PASSWORD=yellow1", "note": "PASSWORD=yellow2"})"),
        hook("PreToolUse", "", R"({"decision": "deny", "reason": "PASSWORD=yellow3"})"),
        hook("Stop", "first", R"({"decision": "continue", "reason": "PASSWORD=yellow4"})"),
        test::hook("writer", "Stop",
                   R"({"answer": {"text": "PASSWORD=yellow5 acme-1 PASSWORD=example1"}})")));
    const auto ran = run({test::calls("grep", R"({"pattern": ")" + token + "\"}"),
                          test::says("first"), test::says("Set PASSWORD=example1")});
    BOOST_TEST(ran.event("result").at("text") ==
               "PASSWORD=[redacted:password] [redacted:custom] PASSWORD=example1");
    const std::string journal = test::read_text(text_field(ran.event("session_start"), "journal"));
    BOOST_TEST(lacks(journal, "yellow"));
    BOOST_TEST(lacks(journal, token));
}

BOOST_AUTO_TEST_CASE(an_edit_that_quotes_a_mask_says_why_it_fails) {
    write("workspace/a", "password = hunter2\n");
    BOOST_TEST(contains(
        call("edit_file",
             R"({"file_path": "a", "old_string": "= [redacted:password]", "new_string": ""})")
            .content(),
        "It holds a mask"));
}

BOOST_AUTO_TEST_SUITE_END()
