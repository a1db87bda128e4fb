#include "jq_conditions.hpp"

#include "support/fs/variable.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

extern "C" {
#include <jq.h>
}
#include <seccomp.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <future>
#include <utility>

namespace belay::policy {
namespace {

constexpr std::size_t max_message_bytes = 300;

/// The built-in functions that reach outside the input.
constexpr std::array unavailable_functions{
    "env",           "input",          "_input", "inputs", "input_filename", "input_line_number",
    "modulemeta",    "debug",          "stderr", "halt",   "halt_error",     "get_search_list",
    "get_jq_origin", "get_prog_origin"};

constexpr std::string_view unavailable_suffix = "_is_unavailable";

/// A binary search for the index, so that one rule costs no more among many.
std::string choose_rule(std::size_t first, std::size_t count) {
    if (count <= 1)
        return fmt::format(".[1] | _rule{}", first);
    const std::size_t half = count / 2;
    return fmt::format("if .[0] < {} then {} else {} end", first + half, choose_rule(first, half),
                       choose_rule(first + half, count - half));
}

/// Takes [INDEX, INPUT], and gives the outputs of that expression.
std::string program_for(std::span<const std::string> expressions) {
    // jq looks only into definitions that are used, so using one of these fails the compilation.
    std::string program = fmt::format("def halt_error(code): halt_error{};", unavailable_suffix);
    const auto out = std::back_inserter(program);
    for (const char* name : unavailable_functions)
        fmt::format_to(out, "def {0}: {0}{1};", name, unavailable_suffix);
    // jq 1.6 treats an error whose message is null as no output, which would not deny.
    program += R"(def _raise: error; def error: (if . == null then "null" else . end) | _raise;)"
               "def error(message): message | error;";
    // A variable cannot be undefined, but looking a name up in this one is an error.
    program += "false as $ENV | ";

    // Only a whole expression parses in both kinds of brackets. The newline ends a comment.
    for (std::size_t index = 0; index < expressions.size(); ++index)
        fmt::format_to(out, "def _syntax{0}: [{1}\n]; def _rule{0}: ({1}\n);", index,
                       expressions[index]);
    return program + choose_rule(0, expressions.size());
}

/// Frees the value.
std::string take_text(jv value) {
    if (jv_get_kind(value) != JV_KIND_STRING)
        value = jv_dump_string(value, 0);
    std::string text = jv_string_value(value);
    jv_free(value);
    return text;
}

/// jq's message, less its quotation of the generated program.
std::string compile_error_from(std::string_view message) {
    if (constexpr std::string_view prefix = "jq: error: "; message.starts_with(prefix))
        message.remove_prefix(prefix.size());
    for (const char* tail : {" at <top-level>", " (Unix shell quoting issues?)"})
        message = message.substr(0, message.find(tail));
    if (const auto name_end = message.find(unavailable_suffix); name_end != std::string_view::npos)
        return fmt::format("{} is not available in a rule", message.substr(0, name_end));
    return support::shorten(message, max_message_bytes);
}

/// For the rest of this thread's life. Other threads are not affected.
bool forbid_opening_files() {
    const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                        seccomp_release);
    const auto forbid = [&](int call) {
        return seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(ENOENT), call, 0) == 0;
    };
    return filter && forbid(SCMP_SYS(open)) && forbid(SCMP_SYS(openat)) &&
           seccomp_load(filter.get()) == 0;
}

/// libjq has no way to turn off ~/.jq, which can redefine any function. Needs a thread of its own.
result<void> compile_without_files(jq_state* jq, const std::string& program) {
    const std::string startup_file = fmt::format("{}/.jq", support::variable("HOME"));
    if (std::error_code ignored;
        !forbid_opening_files() && std::filesystem::exists(startup_file, ignored))
        return fail("jq would load {}, and this system has no seccomp to prevent it", startup_file);

    std::vector<std::string> errors;
    const auto collect = [](void* list, jv message) {
        static_cast<std::vector<std::string>*>(list)->push_back(take_text(message));
    };
    jq_set_error_cb(jq, collect, &errors);
    const bool compiled = jq_compile(jq, program.c_str()) != 0;
    jq_set_error_cb(jq, [](void*, jv message) { jv_free(message); }, nullptr);
    if (compiled)
        return {};
    return failure{errors.empty() ? "jq gave no reason" : compile_error_from(errors.front())};
}

jv to_jv(std::string_view text) {
    return jv_string_sized(text.data(), static_cast<int>(text.size()));
}

jv to_jv(const json::value& value);

jv to_jv(const json::object& object) {
    jv converted = jv_object();
    for (const auto& member : object)
        converted =
            jv_object_set(converted, to_jv(std::string_view(member.key())), to_jv(member.value()));
    return converted;
}

jv to_jv(const json::value& value) {
    if (value.is_object())
        return to_jv(value.get_object());
    if (value.is_string())
        return to_jv(std::string_view(value.get_string()));
    if (value.is_number())
        return jv_number(value.to_number<double>());
    if (value.is_bool())
        return jv_bool(value.get_bool() ? 1 : 0);
    if (value.is_null())
        return jv_null();
    jv converted = jv_array();
    for (const json::value& item : value.get_array())
        converted = jv_array_append(converted, to_jv(item));
    return converted;
}

/// An assignment gives its input with a change, which would always count as true.
bool is_changed_input(const jv& output, const jv& input) {
    if (jv_get_kind(output) != JV_KIND_OBJECT || jv_equal(jv_copy(output), jv_copy(input)) != 0)
        return false;
    return jv_contains(jv_keys(jv_copy(output)), jv_keys(jv_copy(input))) != 0;
}

} // namespace

struct jq_conditions::state {
    jq_state* jq = jq_init();
    jv input = jv_null();

    ~state() {
        jq_teardown(&jq);
        jv_free(input);
    }
};

jq_conditions::jq_conditions() : state_(new state, [](state* owned) { delete owned; }) {
    if (!state_->jq)
        throw std::bad_alloc();
}

result<jq_conditions> jq_conditions::compile(std::span<const std::string> expressions) {
    const std::string program = program_for(expressions);
    if (program.find('\0') != std::string::npos)
        return fail("it contains a NUL character");
    jq_conditions conditions;
    const result<void> compiled =
        std::async(std::launch::async, compile_without_files, conditions.state_->jq, program).get();
    if (!compiled)
        return compiled.error();
    return conditions;
}

void jq_conditions::set_input(const json::object& input) {
    jv_free(std::exchange(state_->input, to_jv(input)));
}

result<truth> jq_conditions::evaluate(std::size_t index, const std::stop_token& stop) {
    jq_state* const jq = state_->jq;
    const jv selector = jv_array_append(jv_array(), jv_number(static_cast<double>(index)));
    jq_start(jq, jv_array_append(selector, jv_copy(state_->input)), 0);

    // jq checks its halt flag before each instruction. It has no other way to be interrupted.
    const std::stop_callback halt(stop, [jq] { jq_halt(jq, jv_invalid(), jv_invalid()); });
    bool any_true = false;
    bool any_false = false;
    jv output = jq_next(jq);
    for (; jv_is_valid(output) != 0; output = jq_next(jq)) {
        if (is_changed_input(output, state_->input)) {
            jv_free(output);
            return fail("it assigns a value. To compare, write == and not =");
        }
        const jv_kind kind = jv_get_kind(output);
        (kind == JV_KIND_FALSE || kind == JV_KIND_NULL ? any_false : any_true) = true;
        jv_free(output);
    }
    if (jv_invalid_has_msg(jv_copy(output)) != 0)
        return failure{support::shorten(take_text(jv_invalid_get_msg(output)), max_message_bytes)};
    jv_free(output);

    if (stop.stop_requested())
        return fail("it was stopped before it had finished");
    if (!any_true)
        return truth::none;
    return any_false ? truth::some : truth::all;
}

} // namespace belay::policy
