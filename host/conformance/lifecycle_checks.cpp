// Checks 8 to 12: instances and sessions.
#include "conformance/checks.hpp"
#include "conformance/runner.hpp"
#include "conformance/test_instance.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <sys/wait.h>

namespace belay::conformance {
namespace {

using namespace std::chrono_literals;

/// A meaningless value of each type. The text is not a host, URL, program or file.
json::array junk_values() {
    return json::parse(R"(["no such thing", -1, 0, ["no such thing"], {"no such": "thing"}])")
        .as_array();
}

/// The host rejects a config that violates the schema, so only bad values that satisfy it are
/// tried.
void try_bad_configs(fixture& env) {
    const json::object author_config = env.settings().at("config").as_object();
    json::object keys = object_field(env.library().description.config_schema, "properties");
    keys.insert(author_config.begin(), author_config.end());
    for (const auto& key : keys) {
        for (const json::value& junk : junk_values()) {
            json::object config = author_config;
            config[key.key()] = junk;
            const auto settings = env.settings_for(config, env.workspace);
            if (!settings)
                continue;
            const std::string label =
                fmt::format("the creation with {} as `{}`", support::to_json_text(junk),
                            std::string(key.key()));
            test_instance(env, *settings, {.creation_label = label}).destroy();
        }
    }
}

/// The answers in a second session of one instance, or of another instance that outlives it.
transcript play_after_others(fixture& env, bool in_another_instance) {
    env.found->suppressing([&] { play_once(env); });
    test_instance first(env);
    test_instance second(env);
    test_session earlier(env, "earlier");
    first.play(first.samples(), earlier);
    if (in_another_instance)
        first.destroy();
    transcript answers = (in_another_instance ? second : first).play();
    if (!in_another_instance)
        first.destroy();
    second.destroy();
    return answers;
}

/// The answers to a second round of the samples, with a new instance for it or not.
transcript play_twice(fixture& env, bool restarts, json::object& saved) {
    std::optional<test_instance> instance(std::in_place, env);
    test_session kept(env);
    instance->play(instance->samples(), kept);
    saved = kept.state;
    if (restarts) {
        instance->destroy();
        instance.emplace(env);
    }
    transcript answers = instance->play(instance->samples(), kept);
    instance->destroy();
    return answers;
}

void try_junk_state(fixture& env, const json::object& saved) {
    std::vector<json::object> states{json::object(), with_unknown_field(saved)};
    for (const json::value& junk : saved.empty() ? json::array() : junk_values()) {
        json::object& state = states.emplace_back(saved);
        for (auto& field : state)
            field.value() = junk;
    }
    test_instance instance(env);
    for (const json::object& state : states) {
        test_session damaged(env);
        for (sample next : instance.samples()) {
            next.label += state.empty() ? " with empty state" : " with junk in its state";
            damaged.state = state;
            instance.play({next}, damaged);
        }
    }
    instance.destroy();
}

bool has_children() {
    siginfo_t child{};
    return ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

} // namespace

void check_creation(fixture& env) {
    env.found->suppressing([&] { test_instance(env).destroy(); });
    try_bad_configs(env);
    for (int round = 0; round < 5; ++round)
        test_instance(env).destroy();
}

void check_separation(fixture& env) {
    // Each run gets its own process, or state in a static variable would affect the control run
    // too.
    const auto control = [&] { return in_new_process(env, [&] { return play_once(env); }); };
    if (in_new_process(env, [&] { return transcript{{"some", has_samples(env)}}; }).at("some") ==
        false)
        return;
    for (const bool is_other : {true, false})
        expect_same_answers(
            env, control,
            [&](const transcript&) {
                return in_new_process(env, [&] { return play_after_others(env, is_other); });
            },
            is_other ? "after calls to another instance" : "after calls in another session",
            "what a session must remember belongs in its `state`, and nothing in a static "
            "variable");
}

void check_missing_services(fixture& env) {
    bool needs_streams = false;
    const auto control = [&] {
        test_instance instance(env);
        transcript answers = instance.play();
        instance.destroy();
        needs_streams = instance.has_opened_a_stream();
        return answers;
    };
    const auto without_services = [&](const transcript&) {
        test_instance instance(
            env, env.settings(),
            {.offers_services = false, .creation_label = "the creation with no services"});
        if (!instance.is_created() && !needs_streams)
            env.found->reject(
                fail("with no services, its creation failed: {}; every service is optional",
                     text_field(instance.creation(), "failed")));
        const transcript answers = instance.is_created() ? instance.play() : transcript();
        instance.destroy();
        if (needs_streams)
            env.found->note("it uses streams, so without them it need only fail cleanly");
        return needs_streams ? transcript() : answers;
    };
    expect_same_answers(env, control, without_services, "with no services",
                        "every service is optional");
}

void check_state(fixture& env) {
    if (!has_samples(env))
        return;
    json::object saved;
    expect_same_answers(
        env, [&] { return play_twice(env, false, saved); },
        [&](const transcript&) {
            return saved.empty() ? transcript() : play_twice(env, true, saved);
        },
        "in a new instance with the saved state",
        "a session must continue from its `state` alone, as it does when it is resumed");
    try_junk_state(env, saved);
}

void check_leftovers(fixture& env) {
    env.found->watch_only(rule::closing);
    env.library();
    const auto threads = count_entries("/proc/self/task");

    // A runtime may open something once, late. A leak grows with every instance.
    std::array<std::ptrdiff_t, 3> descriptors{};
    for (std::ptrdiff_t& count : descriptors) {
        play_once(env);
        count = count_entries("/proc/self/fd");
    }
    if (descriptors[0] < descriptors[1] && descriptors[1] < descriptors[2])
        env.found->reject(
            fail("each instance leaves {} open; `destroy` must close all that it opened",
                 support::count_of(descriptors[2] - descriptors[1], "descriptor")));

    // The wait also gives a leftover thread time to call the host, which is reported.
    const auto deadline = clock::now() + 1s;
    while (count_entries("/proc/self/task") > threads && clock::now() < deadline)
        std::this_thread::sleep_for(5ms);
    if (const auto left = count_entries("/proc/self/task") - threads; left > 0)
        env.found->warn(fail(
            R"(it left {} running after `destroy`; end them there, or if its runtime keeps them, give the plugin "isolation": "process")",
            support::count_of(left, "thread")));
    if (has_children())
        env.found->reject(
            fail("it left a child process after `destroy`; end each child and wait for "
                 "it, or start it through the stream service"));
}

} // namespace belay::conformance
