// A site that talks to `belay hook` as Claude Code does.
#pragma once

#include "tests/support/probe_site.hpp"

#include <fmt/core.h>

namespace belay::test {

struct hook_site : probe_site {
    hook_site() { use_plugins(R"({"use": "shell_guard"}, {"use": "workspace_guard"})"); }

    void use_plugins(std::string_view entries, std::string_view more = {}) {
        use_manifest(fmt::format(R"({{"version": 1, "plugins": [{}], {}}})", entries, more));
    }

    /// It starts outside the workspace, so that only the payload can lead there.
    program_options options_for(std::string_view event, json::object fields) const {
        fields.insert({{"session_id", session},
                       {"cwd", path(working_folder).native()},
                       {"hook_event_name", event}});
        program_options options = belay_options(arguments);
        options.directory = path("home");
        options.input = json::serialize(fields);
        return options;
    }

    program_result send(std::string_view event, std::string_view fields) const {
        return program(options_for(event, json::parse(fields).as_object())).wait();
    }

    program_result before(std::string_view tool, std::string_view input) const {
        return send("PreToolUse",
                    fmt::format(R"({{"tool_name": "{}", "tool_input": {}}})", tool, input));
    }

    program_result after(std::string_view tool, std::string_view input,
                         std::string_view response) const {
        return send("PostToolUse",
                    fmt::format(R"({{"tool_name": "{}", "tool_input": {}, "tool_response": {}}})",
                                tool, input, response));
    }

    static json::object answer(const program_result& ran) {
        return ran.out.empty() ? json::object() : json::parse(ran.out).as_object();
    }

    static json::object specific(const program_result& ran) {
        return object_field(answer(ran), "hookSpecificOutput");
    }

    /// The permission decision: empty if it gives none, or its standard error if it fails.
    std::string decision(std::string_view tool, std::string_view input) const {
        const program_result ran = before(tool, input);
        return ran.exit_code == 0 ? std::string(text_field(specific(ran), "permissionDecision"))
                                  : "failed: " + ran.err;
    }

    std::vector<std::string> arguments{"hook"};
    std::string session = "s1";
    std::string working_folder = "workspace";
};

inline constexpr std::string_view harmless = R"({"command": "ls"})";

} // namespace belay::test
