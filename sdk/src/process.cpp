#include <belay/process.hpp>

#include "bytes.hpp"

namespace belay {
namespace {

void record_end(process_result& result, const json::object& end) {
    if (end.contains("exit_code"))
        result.exit_code = field_or(end, "exit_code", 0);
    else
        result.signal = field_or(end, "signal", 0);
}

} // namespace

stream open_process(const services& owner, const process_options& options) {
    json::object process{{"command", json::value_from(options.command)},
                         {"env", json::value_from(options.env)},
                         {"merge_stderr", options.merge_stderr},
                         {"clean_env", options.clean_env}};
    if (!options.directory.empty())
        process["directory"] = options.directory;
    if (options.sandbox)
        process["sandbox"] = {{"writable", json::value_from(options.sandbox->writable)},
                              {"expose", json::value_from(options.sandbox->expose)},
                              {"network", options.sandbox->network}};
    if (options.sandbox && options.sandbox->workspace_only) // An older host refuses the field.
        process["sandbox"].get_object()["workspace_only"] = true;
    return {owner, json::object{{"process", std::move(process)}}};
}

process_result run_process(const services& owner, const process_options& options,
                           std::string_view input, const process_limits& limits) {
    using clock = std::chrono::steady_clock;
    const auto deadline = clock::now() + limits.timeout;
    const stream child = open_process(owner, options);
    child.write(input);
    child.end_input();

    process_result result;
    while (!result.truncated) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - clock::now());
        if (left.count() <= 0) {
            result.timed_out = true;
            break;
        }
        const auto [kind, bytes] = child.read(left);
        if (kind == stream::part::end) {
            record_end(result, detail::parse_object(bytes));
            break;
        }
        if (kind == stream::part::failed) {
            result.failure = bytes;
            break;
        }
        const std::size_t room = limits.max_bytes - result.output.size() - result.errors.size();
        (kind == stream::part::data ? result.output : result.errors).append(bytes, 0, room);
        result.truncated = bytes.size() > room;
    }
    return result;
}

} // namespace belay
