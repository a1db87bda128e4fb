#include "conformance/test_instance.hpp"

#include "plugin/answer.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::conformance {
namespace {

using namespace std::chrono_literals;

/// Added to the plugin's own timeouts, which were not chosen for a loaded machine.
constexpr clock::duration slack = 2s;
constexpr clock::duration longest_cancel = 3s;

/// Runs one of the plugin's functions on a detached thread, since it may never return.
std::shared_future<clock::duration> call_detached(std::shared_ptr<findings> found, std::string what,
                                                  std::function<void()> function) {
    std::packaged_task<clock::duration()> job(
        [found = std::move(found), what = std::move(what), function = std::move(function)] {
            const auto began = clock::now();
            try {
                function();
            } catch (...) {
                found->report_violation(rule::conduct,
                                        fail("an exception escaped from {}; none may leave a "
                                             "function of the ABI",
                                             what));
            }
            return clock::now() - began;
        });
    auto returned = job.get_future().share();
    std::thread(std::move(job)).detach();
    return returned;
}

bool is_ready(const std::shared_future<clock::duration>& returned, clock::duration timeout) {
    return returned.wait_for(timeout) == std::future_status::ready;
}

/// Fails the call after an exception, as the real host does, so that nothing waits for it.
class completion_on_throw {
public:
    completion_on_throw(const belay_host* host, belay_call_id call) : host_(host), call_(call) {}
    void dismiss() { host_ = nullptr; }
    ~completion_on_throw() {
        constexpr std::string_view why = "an exception escaped from the plugin";
        if (host_ && !recording_host::completion_of(call_))
            host_->complete(host_, call_, BELAY_FAILED, {why.data(), why.size()});
    }

private:
    const belay_host* host_;
    belay_call_id call_;
};

void start_as_on_the_loop(const belay_plugin_v1& functions, void* instance,
                          const belay_call* call) {
    static std::mutex& one_at_a_time = *new std::mutex;
    const std::scoped_lock lock(one_at_a_time);
    is_in_non_blocking_entry = true;
    functions.start(instance, call);
}

result<json::object> read_completion(const plugin::call_completion& given, std::string_view shape) {
    if (given.bytes.size() > plugin::max_answer_bytes)
        return fail("its answer is larger than the limit of {} MiB",
                    plugin::max_answer_bytes >> 20);
    if (support::valid_utf8(given.bytes) != given.bytes)
        return fail("its answer is not valid UTF-8, which all text must be");
    if (given.status == BELAY_ANSWERED)
        return plugin::read_answer(shape, given.bytes);
    if (support::trim(given.bytes).empty())
        return fail(
            "it failed with no message; BELAY_FAILED must come with one that names the cause");
    return json::object{{"failed", given.bytes}};
}

result<void> check_proposed_call(const json::object& call, const plugin::listing& offered) {
    const std::string_view name = text_field(call, "tool");
    const auto tool = std::ranges::find_if(
        offered.tools, [&](const plugin::listed_tool& own) { return own.entry.name == name; });
    if (tool == offered.tools.end())
        return fail("it proposed a call of {}, which is not one of its tools", name);
    if (const auto rules = schema::validator::compile(tool->input_schema))
        if (const auto violations = rules->validate(call.at("input")); !violations.empty())
            return fail("it proposed a call that breaks the schema of {}: {}", name,
                        schema::describe(violations));
    return {};
}

bool lacks_promised_answer(const sample& asked, const json::object& answer) {
    return field_or(asked.payload, "no_model", false) && !answer.contains("failed") &&
           text_field(answer, "text").empty() && !answer.contains("output");
}

} // namespace

test_instance::test_instance(fixture& env, instance_options chosen)
    : test_instance(env, env.settings(), chosen) {
    if (is_created())
        return;
    const std::string why(text_field(creation_, "failed"));
    const bool is_normal =
        chosen.offers_services && !chosen.adds_unknown_fields && !chosen.guards_buffers;
    if (creation_.contains("malformed"))
        throw check_aborted{is_normal ? rule::table : rule::of_this_check, "on creation, " + why};
    if (!is_normal)
        throw check_aborted{rule::of_this_check,
                            "its creation failed, though it succeeds in normal use: " + why};
    throw check_aborted{rule::creation,
                        fmt::format("its creation failed: {}\nIf it needs a config, or "
                                    "another one, give it with --config JSON",
                                    why)};
}

test_instance::test_instance(fixture& env, const json::object& settings, instance_options chosen)
    : env_(env), options_(chosen), functions_(*env.library().functions),
      host_(recording_host::make(env.found, env.limits(), chosen.offers_services)) {
    const plugin::entry_point creating{BELAY_CALL_CREATE, env.library().description.name, false,
                                       plugin::creation_timeout};
    creation_ = await_answer(enter({std::string(chosen.creation_label), creating.kind,
                                    creating.name, "{}", text_of(settings)},
                                   creating),
                             "listing");
    if (is_created())
        offered_ = plugin::read_listing(creation_, std::nullopt);
}

sample_maker test_instance::maker() const {
    return {env_.library().description.name, offered_, env_.workspace};
}

std::string test_instance::text_of(const json::object& fields) const {
    return support::to_json_text(options_.adds_unknown_fields ? with_unknown_field(fields)
                                                              : fields);
}

running_call test_instance::start(const sample& next, const test_session& within) {
    return enter({next.label, next.entry.kind, next.entry.name, text_of(within.describe(next)),
                  text_of(next.payload)},
                 next.entry);
}

running_call test_instance::enter(const call_texts& texts, const plugin::entry_point& called) {
    env_.found->step("answering " + texts.label);
    const belay_call_id id = host_.open_call(texts.label);
    const belay_call* call =
        (options_.guards_buffers ? make_guarded_call : make_plain_call)(id, texts);
    const auto function = [&functions = functions_, host = host_.abi(), instance = instance_,
                           found = env_.found, label = texts.label, called, call, id] {
        completion_on_throw guard(host, id);
        if (called.kind == BELAY_CALL_CREATE)
            *instance = functions.create(host, call);
        else if (called.non_blocking)
            start_as_on_the_loop(functions, *instance, call);
        else
            functions.start(*instance, call);
        guard.dismiss();
        revoke_buffers(id);
        if (called.non_blocking && !recording_host::completion_of(id))
            found->report_violation(rule::completion,
                                    fail("it returned from {} without completing it; a "
                                         "non_blocking entry must complete first",
                                         label));
    };
    const clock::duration limit = env_.options.timeout;
    return {id, texts.label,
            env_.options.in_process ? limit : std::min(called.timeout + slack, limit),
            call_detached(env_.found, texts.label, function)};
}

clock::duration test_instance::cancel(belay_call_id call) {
    host_.end_streams_of(call);
    const auto returned = call_detached(env_.found, "`cancel`",
                                        [&functions = functions_, instance = *instance_, call] {
                                            functions.cancel(instance, call);
                                        });
    if (!is_ready(returned, env_.options.in_process ? env_.options.timeout : longest_cancel))
        throw check_aborted{rule::of_this_check,
                            fmt::format("`cancel` had not returned after {:g} s; it must not block",
                                        seconds_in(longest_cancel))};
    return returned.get();
}

void test_instance::wait_for_return(const running_call& call) {
    env_.found->step("returning from " + call.label);
    if (!is_ready(call.returned, call.timeout))
        env_.found->abort_check(rule::completion,
                                fail("it had not returned from {} after {:g} s; it "
                                     "may block only until the call is complete",
                                     call.label, seconds_in(call.timeout)));
}

json::object test_instance::await_answer(const running_call& call, std::string_view shape) {
    const auto given = recording_host::completion_of(call.id, call.timeout);
    if (!given)
        env_.found->abort_check(
            rule::completion,
            fail("it had not completed {} after {:g} s; each call needs exactly one completion, "
                 "within its timeout_s and --timeout",
                 call.label, seconds_in(call.timeout)));
    host_.end_streams_of(call.id);
    wait_for_return(call);

    auto answer = read_completion(*given, shape);
    if (answer)
        return std::move(*answer);
    env_.found->report_violation(rule::answer,
                                 fail("on {}, {}", call.label, answer.error().message));
    return {{"failed", answer.error().message}, {"malformed", true}};
}

json::object test_instance::finish(const running_call& call, const sample& asked) {
    const bool is_hook = asked.entry.kind == BELAY_CALL_HOOK;
    json::object answer = await_answer(call, is_hook ? asked.entry.name : "tool");
    if (const json::value* rewrite = answer.if_contains("input"))
        if (const auto violations = asked.input_schema->validate(*rewrite); !violations.empty())
            env_.found->report_violation(
                rule::answer,
                fail("on {}, it rewrote the input to one that breaks the tool's schema, which a "
                     "rewrite must fit: {}",
                     call.label, schema::describe(violations)));
    for (const json::value& proposed : array_field(answer, "calls"))
        if (const auto valid = check_proposed_call(proposed.as_object(), offered_); !valid)
            env_.found->report_violation(rule::answer,
                                         fail("on {}, {}", call.label, valid.error().message));
    if (lacks_promised_answer(asked, answer))
        env_.found->report_violation(rule::answer,
                                     fail("on {}, it gave neither text nor output, which a hook "
                                          "that lists can_answer must",
                                          call.label));
    return answer;
}

transcript test_instance::play(const std::vector<sample>& calls, test_session& within) {
    transcript answers;
    for (const sample& next : calls) {
        within.prepare(next);
        json::object answer = finish(start(next, within), next);
        within.apply_state(answer);
        answers[next.label] = std::move(answer);
    }
    return answers;
}

transcript test_instance::play() {
    test_session fresh(env_);
    return play(samples(), fresh);
}

void test_instance::destroy() {
    env_.found->step("destroying an instance");
    const auto returned = call_detached(
        env_.found, "`destroy`", [&functions = functions_, &host = host_, instance = *instance_] {
            functions.destroy(instance);
            host.expire();
        });
    if (!is_ready(returned, env_.options.timeout))
        env_.found->abort_check(
            rule::closing,
            fail("`destroy` had not returned after {:g} s; the host waits {} s for it",
                 seconds_in(env_.options.timeout), plugin::destruction_timeout.count()));
    host_.shut_down();
}

transcript play_once(fixture& env, instance_options chosen) {
    test_instance instance(env, chosen);
    transcript answers = instance.play();
    instance.destroy();
    return answers;
}

bool has_samples(fixture& env) {
    if (!env.options.cases.empty())
        return true;
    bool has_hooks = false;
    env.found->suppressing([&] {
        test_instance instance(env);
        has_hooks = !instance.samples().empty();
        instance.destroy();
    });
    if (!has_hooks)
        env.found->skip("there is nothing to call: tools are called only on the cases of --cases");
    return has_hooks;
}

} // namespace belay::conformance
