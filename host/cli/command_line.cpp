#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/journal_cost.hpp"
#include "io/waiting.hpp"

#include <CLI/CLI.hpp>

namespace belay::cli {
namespace {

constexpr const char* overview =
    "Belay runs an LLM agent behind a gate: the model proposes, and ordinary code decides.";

constexpr const char* examples = R"(Examples:
  belay run -m research "Where are hooks ordered?"
  belay run -m kubernetes "why is checkout crashing in shop?"
  belay call -m research grep '{"pattern": "main"}'
  belay explain -m coding bash '{"command": "git reset --hard"}' --expect deny

Exit codes: 0 answer, 1 error, 2 wrong usage, manifest or plugin, 3 refusal or denial,
4 limit, 130 cancelled.)";

CLI::App& add_command(CLI::App& app, const char* name, const char* job, common_options& common) {
    CLI::App& command = *app.add_subcommand(name, job);
    manifest::selection& chosen = common.selection;
    command
        .add_option("-m,--manifest", chosen.manifest,
                    "A manifest file, or a bundled deployment: research, coding, kubernetes")
        ->envname("BELAY_MANIFEST")
        ->type_name("M");
    command.add_option("--model", chosen.model, "Use only this model, such as ollama/qwen3:8b")
        ->type_name("PROVIDER/NAME");
    command.add_option("--base-url", chosen.base_url, "The first model's server")->type_name("URL");
    command.add_option("--workspace", chosen.workspace, "The folder that tools work in")
        ->type_name("DIR");
    command.add_option("--set", chosen.settings, "Set a key of a plugin's config; may be repeated")
        ->type_name("PLUGIN.KEY=VALUE")
        ->allow_extra_args(false);
    command.add_flag("--json", common.json, "Print only JSON on standard output");
    command.add_flag("-v,--verbose", common.verbose, "Show plugins' log lines");
    return command;
}

void add_call_arguments(CLI::App& command, call_options& options) {
    command.add_option("TOOL", options.tool, "A tool's name, as `belay check` lists it")
        ->required();
    command.add_option("JSON", options.input, "The tool's input, or - for standard input");
}

CLI::App& add_journal_cost(CLI::App& journal, cost_options& options) {
    CLI::App& cost = *journal.add_subcommand("cost", "Total stored sessions by model and day");
    cost.add_option("SESSION", options.sessions, "Ids or files; all stored sessions by default");
    cost.add_option("--spend-logs", options.spend_logs, "Reconcile with this LiteLLM proxy")
        ->type_name("URL");
    cost.add_option("--api-key-env", options.api_key_env, "The variable that holds the proxy's key")
        ->type_name("NAME");
    cost.add_flag("--json", options.json, "Print one JSON value");
    return cost;
}

int run_to_end(task<int> command) {
    int code = exit_code::error;
    try {
        io::run_loop([&]() -> task<void> { code = co_await std::move(command); });
    } catch (const std::exception& error) {
        print_error(error.what());
    }
    return code;
}

} // namespace

int run_command_line(int argc, char** argv) {
    common_options common;
    run_options run_with;
    call_options call_with;
    cost_options cost_with{};

    CLI::App app(overview, "belay");
    app.set_version_flag("--version", "belay " BELAY_VERSION);
    app.require_subcommand(0, 1);

    CLI::App& run_command = add_command(app, "run", "Run the agent on one task", common);
    run_command.add_option("PROMPT", run_with.words,
                           "The task; else it is read from standard input");
    run_command.add_option("--resume", run_with.resume, "Continue this stored session")
        ->type_name("ID");

    const CLI::App& check_command =
        add_command(app, "check", "Load everything, and list the tools and the hook chain", common);

    CLI::App& call_command =
        add_command(app, "call", "Call one tool through the gate, with no model", common);
    add_call_arguments(call_command, call_with);

    CLI::App& explain_command = add_command(
        app, "explain", "Show the gate's decision on a call, hook by hook; nothing runs", common);
    add_call_arguments(explain_command, call_with);
    explain_command
        .add_option("--expect", call_with.expect,
                    "Exit 0 only on this decision, with no hook failed")
        ->check(CLI::IsMember({"allow", "ask", "deny", "refuse"}));

    CLI::App& journal =
        *app.add_subcommand("journal", "Read stored sessions")->require_subcommand(1);
    const CLI::App& cost_command = add_journal_cost(journal, cost_with);
    app.footer(examples); // Last, or every command would inherit it.

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        print_error(fmt::format("{}; see `belay --help`", error.what()));
        return exit_code::usage;
    }

    if (run_command)
        return run_to_end(run(common, run_with));
    if (check_command)
        return run_to_end(check(common));
    if (call_command)
        return run_to_end(call(common, call_with));
    if (explain_command)
        return run_to_end(explain(common, call_with));
    if (cost_command)
        return run_to_end(journal_cost(cost_with));
    fmt::print(stderr, "{}", app.help());
    return exit_code::usage;
}

} // namespace belay::cli
