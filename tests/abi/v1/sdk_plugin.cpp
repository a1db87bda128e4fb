// Source as an author wrote it against version 1 of the C++ SDK. It uses each public name once.
#include <belay/http.hpp>
#include <belay/plugin.hpp>
#include <belay/process.hpp>

using namespace belay;
using namespace std::chrono_literals;

namespace {

tool_result shout(tool_call& call) {
    call.host().log(log_level::warning, "shouting");
    call.host().progress("under way");
    call.update_state("last", json::string(call.call_id()));
    const process_options child{.command = {"tr", "a-z", "A-Z"},
                                .directory = call.workspace(),
                                .env = {{"PATH", "/usr/bin:/bin"}},
                                .merge_stderr = true,
                                .sandbox = sandbox_options{{}, {}, false},
                                .clean_env = true};
    const process_result ran = run_process(call.host(), child, text_field(call.input(), "text"),
                                           {.timeout = 30s, .max_bytes = 100});
    if (ran.exit_code != 0 || ran.signal || ran.timed_out || ran.truncated)
        return tool_error(ran.failure + ran.errors);

    const stream echo = open_process(call.host(), {.command = {"cat"}});
    echo.write(ran.output);
    echo.end_input();
    stream::chunk got = echo.read(30s);
    while (got.kind == stream::part::head)
        got = echo.read();
    echo.close();
    return {.content = got.bytes, .is_error = got.kind != stream::part::data, .data = {{"n", 1}}};
}

tool_result get(tool_call& call) {
    const http_request request{.method = "GET",
                               .url = field_or<std::string>(call.input(), "url"),
                               .headers = {{"Accept", "text/plain"}},
                               .body = "",
                               .tls = tls_options{"", "", "", "", false},
                               .proxy = "",
                               .timeout = 30s};
    open_http(call.host(), request).close();
    const http_response got = fetch(call.host(), request, 100);
    return {got.body + got.failure, got.status != 200 || got.truncated || got.headers.empty()};
}

verdict judge(pre_tool_use& event) {
    for (const input_path& given : event.paths())
        if (given.path != given.resolved)
            return deny("no links");
    const json::array seen{event.tool(),          event.base_tool(),    event.plugin(),
                           name_of(event.risk()), event.asked_before(), event.dry_run()};
    return {.decision = parse_decision(name_of(decision::allow)),
            .risk = parse_risk("read"),
            .reason = "harmless",
            .input = event.input(),
            .context = "",
            .note = json::serialize(seen)};
}

result_answer review(post_tool_use& event) {
    return {.content = std::string(event.content()) + json::serialize(event.data()),
            .is_error = event.is_error(),
            .context = "reviewed",
            .refuse = std::nullopt,
            .note = ""};
}

prompt_answer greet(user_prompt_submit& event) {
    const bool has_session = !event.session_id().empty() && exists(event.journal()) &&
                             is_directory(event.directory()) && event.stop_token().stop_possible();
    return {.prompt = std::string(event.source()) + ": " + std::string(event.prompt()),
            .context = "",
            .refuse = has_session ? std::nullopt : std::optional("no session"),
            .note = ""};
}

stop_answer conclude(stop& event) {
    const json::array seen{event.outcome(),
                           event.text(),
                           event.output(),
                           event.continuations(),
                           event.totals().at("calls"),
                           event.state().contains("last")};
    return {.send_back = std::nullopt,
            .text = json::serialize(seen),
            .output = std::nullopt,
            .refuse = std::nullopt,
            .note = ""};
}

void setup(instance& plugin) {
    plugin.protect(plugin.workspace() / "kept");
    if (plugin.timeout() || plugin.ignores_failures() || plugin.private_paths().empty() ||
        !object_field(plugin.config(), "a").empty() || !array_field(plugin.config(), "b").empty())
        plugin.warn(plugin.name() + " has settings");
    plugin.host().log(log_level::debug, "starting");
    plugin.add_tool({.name = "shout",
                     .description = "Gives the text in capitals.",
                     .risk = risk::read,
                     .input_schema = R"({"type": "object"})",
                     .timeout = 60s,
                     .non_blocking = false,
                     .preview = [](tool_call&) { return std::string("a shout"); },
                     .optional = false},
                    shout);
    plugin.add_tool({.name = "get", .description = "Fetches a URL.", .risk = risk::read}, get);
    plugin.on_user_prompt_submit(greet);
    plugin.on_pre_tool_use(judge, {.timeout = 10s, .non_blocking = true});
    plugin.on_post_tool_use(review);
    plugin.on_stop(conclude);
    plugin.observe(
        [](on_event& event) {
            event.host().log(log_level::warning, std::string(event.type()) + " " +
                                                     json::serialize(event.payload().at("tool")));
        },
        {.types = {"tool_result"}});
}

} // namespace

BELAY_PLUGIN(.name = "sdk_v1", .version = "1", .description = "Uses all of the SDK.",
             .config_schema = R"({"type": "object"})", .setup = setup)
