// Checks 8 to 12: instances and sessions.
#include "conformance/checks.hpp"
#include "conformance/runner.hpp"
#include "conformance/trial.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <sys/wait.h>

namespace belay::conformance {
namespace {

using namespace std::chrono_literals;

/// A value of each type that means nothing. Its text is no host, URL, program or file.
json::array junk_values() {
    return json::parse(R"(["no such thing", -1, 0, ["no such thing"], {"no such": "thing"}])")
        .as_array();
}

/// The host stops a config that breaks the schema, so these are the bad ones that a plugin meets.
void try_bad_configs(bench& on) {
    const json::object author_config = on.settings().at("config").as_object();
    json::object keys = object_field(on.library().description.config_schema, "properties");
    keys.insert(author_config.begin(), author_config.end());
    for (const auto& key : keys) {
        for (const json::value& junk : junk_values()) {
            json::object config = author_config;
            config[key.key()] = junk;
            const auto settings = on.settings_for(config, on.workspace);
            if (!settings)
                continue;
            const std::string label =
                fmt::format("the creation with {} as `{}`", support::to_json_text(junk),
                            std::string(key.key()));
            trial(on, *settings, {.creation_label = label}).destroy();
        }
    }
}

/// The answers in a second session of one instance, or of another instance that outlives it.
transcript play_after_others(bench& on, bool in_another_instance) {
    on.found->excusing([&] { play_once(on); });
    trial first(on);
    trial second(on);
    session earlier(on, "earlier");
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
transcript play_twice(bench& on, bool restarts, json::object& saved) {
    std::optional<trial> instance(std::in_place, on);
    session kept(on);
    instance->play(instance->samples(), kept);
    saved = kept.state;
    if (restarts) {
        instance->destroy();
        instance.emplace(on);
    }
    transcript answers = instance->play(instance->samples(), kept);
    instance->destroy();
    return answers;
}

void try_junk_state(bench& on, const json::object& saved) {
    std::vector<json::object> states{json::object(), with_unknown_field(saved)};
    for (const json::value& junk : saved.empty() ? json::array() : junk_values()) {
        json::object& state = states.emplace_back(saved);
        for (auto& field : state)
            field.value() = junk;
    }
    trial instance(on);
    for (const json::object& state : states) {
        session damaged(on);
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

void check_creation(bench& on) {
    on.found->excusing([&] { trial(on).destroy(); });
    try_bad_configs(on);
    for (int round = 0; round < 5; ++round)
        trial(on).destroy();
}

void check_separation(bench& on) {
    // Each run has a process to itself, or what a static variable keeps would be in the control
    // too.
    const auto control = [&] { return in_new_process(on, [&] { return play_once(on); }); };
    if (in_new_process(on, [&] { return transcript{{"some", has_samples(on)}}; }).at("some") ==
        false)
        return;
    for (const bool is_other : {true, false})
        expect_same_answers(
            on, control,
            [&](const transcript&) {
                return in_new_process(on, [&] { return play_after_others(on, is_other); });
            },
            is_other ? "after calls to another instance" : "after calls in another session",
            "what a session must remember belongs in its `state`, and nothing in a static "
            "variable");
}

void check_missing_services(bench& on) {
    bool needs_streams = false;
    const auto control = [&] {
        trial instance(on);
        transcript answers = instance.play();
        instance.destroy();
        needs_streams = instance.has_opened_a_stream();
        return answers;
    };
    const auto without_services = [&](const transcript&) {
        trial instance(
            on, on.settings(),
            {.offers_services = false, .creation_label = "the creation with no services"});
        if (!instance.is_created() && !needs_streams)
            on.found->reject(
                fail("with no services, its creation failed: {}; every service is optional",
                     text_field(instance.creation(), "failed")));
        const transcript answers = instance.is_created() ? instance.play() : transcript();
        instance.destroy();
        if (needs_streams)
            on.found->note("it uses streams, so without them it need only fail cleanly");
        return needs_streams ? transcript() : answers;
    };
    expect_same_answers(on, control, without_services, "with no services",
                        "every service is optional");
}

void check_state(bench& on) {
    if (!has_samples(on))
        return;
    json::object saved;
    expect_same_answers(
        on, [&] { return play_twice(on, false, saved); },
        [&](const transcript&) {
            return saved.empty() ? transcript() : play_twice(on, true, saved);
        },
        "in a new instance with the saved state",
        "a session must go on from its `state` alone, as it does when it is resumed");
    try_junk_state(on, saved);
}

void check_leftovers(bench& on) {
    on.found->watch_only(rule::closing);
    on.library();
    const auto threads = count_entries("/proc/self/task");

    // A runtime may open something once, late. A leak grows with every instance.
    std::array<std::ptrdiff_t, 3> descriptors{};
    for (std::ptrdiff_t& count : descriptors) {
        play_once(on);
        count = count_entries("/proc/self/fd");
    }
    if (descriptors[0] < descriptors[1] && descriptors[1] < descriptors[2])
        on.found->reject(
            fail("each instance leaves {} open; `destroy` must close all that it opened",
                 support::count_of(descriptors[2] - descriptors[1], "descriptor")));

    // This is also the time in which a thread that is left may call the host.
    const auto deadline = clock::now() + 1s;
    while (count_entries("/proc/self/task") > threads && clock::now() < deadline)
        std::this_thread::sleep_for(5ms);
    if (const auto left = count_entries("/proc/self/task") - threads; left > 0)
        on.found->warn(fail(
            R"(it left {} running after `destroy`; end them there, or if its runtime keeps them, give the plugin "isolation": "process")",
            support::count_of(left, "thread")));
    if (has_children())
        on.found->reject(
            fail("it left a child process after `destroy`; end each child and wait for "
                 "it, or start it through the stream service"));
}

} // namespace belay::conformance
