// A write keeps other people's changes, and the file's attributes, links and encoding.
#include "tests/support/model_server.hpp"
#include "tests/support/site.hpp"

#include <sys/xattr.h>

#include <list>
#include <thread>

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

const json::object read_it = calls("read_file", R"({"file_path": "a"})");
const json::object write_it =
    calls("write_file", R"({"file_path": "a", "content": "one\nagent\n"})");
const json::object edit_it =
    calls("edit_file", R"({"file_path": "a", "old_string": "one", "new_string": "one\nmore"})");
const json::object user_saves = says("(the user saves the file)");

struct shared_folder : site {
    shared_folder() { deploy(""); }

    void deploy(std::string_view model) {
        use_manifest(fmt::format(R"({{"permissions": {{"write": "allow"}}, "models": [{}],
                                     "plugins": [{{"use": "files"}}]}})",
                                 model));
    }

    /// The result of the last call. At the step `user_saves`, the test changes the file.
    std::string play(const std::vector<json::object>& steps) {
        std::size_t next = 0;
        const model_server model([&](const json::object&) {
            if (next < steps.size() && steps[next] == user_saves) {
                std::this_thread::sleep_for(
                    std::chrono::milliseconds(20)); // File times are coarse.
                write("workspace/a", "one\nuser\n");
                ++next;
            }
            return next < steps.size() ? steps[next++] : says("done");
        });
        deploy(model.entry("openai"));
        return belay({"run", "--json", "go"}).content();
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(lost_updates, shared_folder)

BOOST_AUTO_TEST_CASE(a_change_since_the_read_fails_a_write_until_the_next_read) {
    for (const json::object& change : {write_it, edit_it}) {
        write("workspace/a", "one\n");
        BOOST_TEST(
            contains(play({read_it, user_saves, change, change}), "changed since you last saw"));
        BOOST_TEST(read("workspace/a") == "one\nuser\n");
        write("workspace/a", "one\n");
        BOOST_TEST(lacks(play({read_it, user_saves, change, read_it, change}), "Cannot"));
    }
}

BOOST_AUTO_TEST_CASE(a_file_that_appeared_is_not_replaced) {
    BOOST_TEST(contains(play({read_it, user_saves, write_it}), "been created since"));
    fs::remove(path("workspace/a"));
    BOOST_TEST(contains(play({user_saves, write_it}), "you have not read all of it"));
    BOOST_TEST(read("workspace/a") == "one\nuser\n");
}

BOOST_AUTO_TEST_CASE(a_write_erases_no_change_that_the_model_has_not_seen) {
    const json::object read_part = calls("read_file", R"({"file_path": "a", "limit": 1})");
    for (std::vector steps : {std::vector{read_it, user_saves, read_part, write_it},
                              std::vector{read_it, user_saves, read_part, edit_it, write_it},
                              std::vector{read_it, user_saves, together({read_it, write_it})},
                              std::vector{user_saves, together({read_it, write_it})},
                              std::vector{user_saves, edit_it, write_it}}) {
        write("workspace/a", "one\n");
        BOOST_TEST(contains(play(steps), "you have not read all of it"));
        BOOST_TEST(contains(read("workspace/a"), "user"));
        write("workspace/a", "one\n");
        steps.insert(steps.end(), {together({read_part, read_it}), write_it});
        BOOST_TEST(play(steps).starts_with("Wrote"));
    }
}

BOOST_AUTO_TEST_CASE(a_deleted_file_is_created_again_by_the_second_write) {
    write("workspace/a", "one\n");
    const auto id = field_or<std::string>(run({read_it, says("a")}).event("result"), "session_id");
    fs::remove(path("workspace/a"));
    const auto resumed =
        belay({"run", "--json", "--resume", id,
               replay_option({read_it, says("a"), write_it, write_it, says("b")}), "again"});
    BOOST_TEST(contains(resumed.out, "been deleted since"));
    BOOST_TEST(resumed.content().starts_with("Created"));
}

BOOST_AUTO_TEST_CASE(a_sessions_own_writes_and_an_identical_save_are_no_change) {
    write("workspace/a", "one\nuser\n");
    BOOST_TEST(play({together({read_it, read_it, read_it}), user_saves, edit_it, write_it, edit_it})
                   .starts_with("Edited"));
}

BOOST_AUTO_TEST_CASE(a_resumed_session_remembers_what_it_read) {
    write("workspace/a", "one\n");
    const auto id = field_or<std::string>(run({read_it, says("a")}).event("result"), "session_id");
    write("workspace/a", "two\n");
    const auto resumed = belay({"run", "--json", "--resume", id,
                                replay_option({read_it, says("a"), write_it, says("b")})});
    BOOST_TEST(contains(resumed.content(), "changed since"));
}

BOOST_AUTO_TEST_CASE(concurrent_edits_that_succeed_all_remain) {
    constexpr int writers = 12;
    std::string list;
    for (int item = 0; item < writers; ++item)
        list += fmt::format("todo {}.\n", item);
    write("workspace/a", list);
    std::list<program> running;
    for (int item = 0; item < writers; ++item)
        running.emplace_back(belay_options(
            {"call", "edit_file",
             fmt::format(R"({{"file_path": "a", "old_string": "todo {}.", "new_string": "done"}})",
                         item)}));
    for (program& writer : running)
        BOOST_TEST(writer.wait().exit_code == 0);
    BOOST_TEST(lacks(read("workspace/a"), "todo"));
}

BOOST_AUTO_TEST_CASE(an_edit_keeps_extended_attributes) {
    const fs::path file = write("workspace/a", "one\n");
    if (::setxattr(file.c_str(), "user.colour", "red", 3, 0) != 0) {
        std::puts("SKIPPED: this file system has no extended attributes");
        return;
    }
    BOOST_TEST(play({edit_it}).starts_with("Edited"));
    BOOST_TEST(::getxattr(file.c_str(), "user.colour", nullptr, 0) == 3);
}

BOOST_AUTO_TEST_CASE(hard_links_are_not_split) {
    fs::create_hard_link(write("workspace/a", "one\n"), path("other"));
    BOOST_TEST(contains(play({edit_it}), "hard links"));
    BOOST_TEST(read("workspace/a") == "one\n");
}

BOOST_AUTO_TEST_CASE(encodings_are_not_mixed) {
    write("workspace/a", "caf\xE9 one\n");
    BOOST_TEST(
        contains(call("edit_file", R"({"file_path": "a", "old_string": "one", "new_string": "é"})")
                     .content(),
                 "not UTF-8"));
    BOOST_TEST(play({edit_it}).starts_with("Edited"));
    BOOST_TEST(read("workspace/a") == "caf\xE9 one\nmore\n");
}

BOOST_AUTO_TEST_SUITE_END()
