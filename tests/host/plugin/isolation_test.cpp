#include "support/secrets/sha256.hpp"
#include "tests/support/is_running.hpp"
#include "tests/support/model_server.hpp"
#include "tests/support/probe_site.hpp"
#include "tests/support/sanitizers.hpp"

#include <fmt/core.h>

#include <csignal>

using namespace belay;
using namespace belay::test;

namespace {

constexpr std::string_view isolated = R"("isolation": "process")";

std::string entry(std::string_view fixture, std::string_view keys) {
    return fmt::format(R"({{"use": "{}", {}}})", fixture_plugin(fixture), keys);
}

json::object crash(std::string_view how) {
    return calls("crash", fmt::format(R"({{"how": "{}"}})", how));
}

std::string content_at(const program_result& ran, int index) {
    return field_or<std::string>(ran.events("tool_result").at(index), "content");
}

struct worker_site : probe_site {
    worker_site() {
        deploy({entry("crasher", R"("isolation": "process", "memory_mb": 128, "timeout_s": 2)")});
    }

    std::string spawn(std::string_view script) const {
        return call("look", json::serialize(json::object{{"act", "spawn"}, {"text", script}}))
            .content();
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(isolation, worker_site)

BOOST_AUTO_TEST_CASE(a_dead_worker_fails_one_call_and_restarts_with_its_state) {
    for (const auto& [how, cause] : {std::pair("segfault", "signal 11"),
                                     {"abort", "signal 6"},
                                     {"exit", "exited with code 0"},
                                     {"exhaust_memory", "signal 6"},
                                     {"spin", "timed out"}}) {
        if (std::string_view(how) == "exhaust_memory" &&
            sanitizer_rules_out("a worker's memory cap"))
            continue;
        BOOST_TEST_CONTEXT(how) {
            const auto ran = run({crash("no"), crash(how), crash("not now"), says("done")});
            BOOST_TEST(ran.exit_code == 0);
            BOOST_TEST(contains(content_at(ran, 1), cause));
            BOOST_TEST(has_fields(ran.events("tool_result").at(1), R"({"is_error": true})"));
            BOOST_TEST(contains(content_at(ran, 2), "again"));
            BOOST_TEST(std::stoi(content_at(ran, 0)) != std::stoi(content_at(ran, 2)));
            BOOST_TEST(!is_running(std::stoi(content_at(ran, 0))));
            BOOST_TEST(!is_running(std::stoi(content_at(ran, 2))));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_guard_that_dies_or_spins_on_its_loop_denies) {
    for (const std::string how : {"segfault", "exit", "spin"}) {
        const auto ran = run({calls("look", R"({"text": "in_hook )" + how + "\"}"),
                              calls("look", R"({"act": "data"})"), says("done")});
        BOOST_TEST(contains(content_at(ran, 0), "Denied by crasher"));
        BOOST_TEST(content_at(ran, 1) == "text");
        BOOST_TEST(lacks(trace(), "in_hook"));
    }
}

BOOST_AUTO_TEST_CASE(a_stray_print_is_a_log_line) {
    const auto ran = call("crash", R"({"how": "print"})");
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(contains(ran.err, "crasher: stray"));
}

BOOST_AUTO_TEST_CASE(a_busy_worker_dies_with_a_killed_host) {
    deploy({entry("crasher", R"("isolation": "process", "timeout_s": 3000)")});
    program running(belay_options(
        {"run", "--json", replay_option({crash("no"), crash("in_hook print spin")}), "go"}));
    BOOST_TEST_REQUIRE(eventually([&] { return contains(running.out(), "spin\"}}]"); }));
    const int worker = std::stoi(content_at({.out = running.out()}, 0));
    BOOST_TEST(is_running(worker));
    ::kill(running.pid(), SIGKILL);
    BOOST_TEST(eventually([&] { return !is_running(worker); }));
}

BOOST_AUTO_TEST_CASE(calls_overlap_and_the_services_work) {
    deploy({}, "", isolated);
    const auto meet = calls("look", R"({"act": "meet", "text": "met"})");
    BOOST_TEST(run({together({meet, meet}), says("done")}).content() == "met");
    const auto ran = call("look", R"({"act": "report"})");
    BOOST_TEST(has_fields(ran.event("tool_progress"), R"({"text": "half way"})"));
    BOOST_TEST(contains(ran.err, "probe: careful"));
}

BOOST_AUTO_TEST_CASE(the_environment_is_clean) {
    env["CANARY"] = "yellow";
    deploy({}, "", R"("isolation": "process", "env": {"GIVEN": "green"})");
    const std::string seen = spawn("env; cat /proc/$PPID/environ");
    BOOST_TEST(contains(seen, "GIVEN=green"));
    BOOST_TEST(lacks(seen, "yellow"));
}

BOOST_AUTO_TEST_CASE(a_confined_worker_and_its_children_keep_to_the_sandbox) {
    write("home/.ssh/id", "private");
    deploy({}, "", R"("isolation": "process", "sandbox": {"network": false})");
    BOOST_TEST(spawn("touch made; cat ~/.ssh/id; grep -c : /proc/net/dev") == "1\n");
    BOOST_TEST(!exists(path("workspace/made")));
    BOOST_TEST(trace() == "");

    deploy({}, "", R"("isolation": "process", "sandbox": {"writable": ["."]})");
    const std::string manifest = read("manifest.json");
    spawn("touch made; echo >> ../manifest.json");
    BOOST_TEST(exists(path("workspace/made")));
    BOOST_TEST(read("manifest.json") == manifest);
}

BOOST_AUTO_TEST_CASE(a_pinned_sha256_lets_only_that_file_load) {
    const std::string hash = support::sha256_hex(read_text(fixture_plugin("crasher")));
    for (const std::string_view where : {isolated, std::string_view()}) {
        deploy({entry("crasher", fmt::format(R"("sha256": "{}", {})", hash, where))});
        BOOST_TEST(call("crash", "{}").exit_code == 0);
        deploy({entry("aborts_on_load", fmt::format(R"("sha256": "{}", {})", hash, where))});
        BOOST_TEST(contains(belay({"check"}).err, "the manifest pins " + hash));
    }
}

BOOST_AUTO_TEST_CASE(a_typo_or_an_extending_manifest_never_runs_isolated_code_in_the_host) {
    for (const std::string_view keys : {isolated, std::string_view(R"("isolaton": "process")"),
                                        std::string_view(R"("sha256": "abc")"),
                                        std::string_view(R"("name": "n", "sandbox": {})")}) {
        deploy({entry("aborts_on_load", keys)});
        BOOST_TEST(belay({"check"}).exit_code == 2, keys);
    }
    write("parent.json", R"({"version": 1, "plugins": [)" + entry("aborts_on_load", "") + "]}");
    for (const std::string& keys :
         {std::string(isolated), R"("sha256": ")" + std::string(64, '0') + '"'}) {
        use_manifest(R"({"version": 1, "extends": "./parent.json", "plugins": [{"name": "n", )" +
                     keys + "}]}");
        BOOST_TEST(belay({"check"}).exit_code == 2, keys);
    }
}

BOOST_AUTO_TEST_CASE(a_restart_after_an_upgrade_runs_the_original_code) {
    namespace fs = std::filesystem;
    fs::create_directories(path("prefix/bin"));
    for (const char* sandbox : {"", R"("sandbox": {})"}) {
        const std::vector installed{path("prefix/bin/belay"), path("libcrasher.so")};
        fs::copy_file(build_path("bin/belay"), installed[0], fs::copy_options::overwrite_existing);
        fs::copy_file(fixture_plugin("crasher"), installed[1],
                      fs::copy_options::overwrite_existing);
        fs::permissions(installed[0], fs::perms::owner_all);
        const std::vector replies{crash("segfault"), crash("no"), says("done")};
        std::size_t next = 0;
        const model_server model([&](const json::object&) {
            if (next == 0)
                for (const fs::path& file : installed)
                    fs::rename(write("upgrade", "another release"), file);
            return replies.at(next++);
        });
        use_manifest(fmt::format(R"({{"models": [{}], "plugins": [
            {{"use": "./libcrasher.so", "isolation": "process", {}}}]}})",
                                 model.entry("openai"), sandbox));
        program_options options = belay_options({"run", "--json", "go"});
        options.command.front() = installed[0];
        BOOST_TEST(contains(program(options).wait().content(), " first"));
    }
}

BOOST_AUTO_TEST_CASE(a_library_that_is_asked_for_its_name_sees_no_secret) {
    env.insert({{"IN_FILE", "yellow-1"},
                {"IN_OPTION", "yellow-2"},
                {"OF_MODEL", "yellow-3"},
                {"SOME_API_KEY", "yellow-4"},
                {"PLAIN", "green"}});
    deploy({entry("prints_environment", "")},
           R"("description": "${secret:IN_FILE}",
              "models": [{"provider": "openai", "model": "m", "api_key_env": "OF_MODEL"}])");
    const std::string seen = belay({"check", "--set", "probe.token=${secret:IN_OPTION}"}).err;
    BOOST_TEST(contains(seen, "PLAIN=green"));
    BOOST_TEST(lacks(seen, "yellow"));
}

BOOST_AUTO_TEST_SUITE_END()
