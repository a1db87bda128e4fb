#include "cli/commands.hpp"

#include "cli/terminal/console.hpp"

namespace belay::cli {

std::vector<option> common_options::after(std::vector<option> own) {
    own.insert(
        own.end(),
        {{.names = "-m,--manifest",
          .value_name = "M",
          .help = "A manifest file, or a bundled deployment: research, coding, kubernetes",
          .target = &selection.manifest,
          .variable = "BELAY_MANIFEST"},
         {"--model", "PROVIDER/NAME", "Use only this model, such as ollama/qwen3:8b, or none",
          &selection.model},
         {"--base-url", "URL", "The first model's server", &selection.base_url},
         {"--workspace", "DIR", "The folder that tools work in", &selection.workspace},
         {"--set", "PLUGIN.KEY=VALUE", "Set a key of a plugin's config", &selection.settings},
         {"--json", "", "Print only JSON on standard output", &json},
         {"-v,--verbose", "", "Show plugins' log lines", &verbose}});
    return own;
}

int refuse_usage(const failure& why) {
    print_error(why.message);
    return exit_code::usage;
}

std::vector<command> all_commands() {
    return {run_command(),        chat_command(),  check_command(),   call_command(),
            explain_command(),    test_command(),  journal_command(), new_command(),
            inspect_command(),    hook_command(),  mcp_command(),     serve_command(),
            completion_command(), worker_command()};
}

} // namespace belay::cli
