#pragma once

#include "tests/support/site.hpp"

namespace belay::test {

/// A machine on which to run `belay-conformance`.
struct conformance_site : site {
    program_options options(const std::vector<std::string>& arguments) const {
        program_options chosen = belay_options(arguments);
        chosen.command.front() = build_path("bin/belay-conformance");
        return chosen;
    }

    program_result conformance(const std::vector<std::string>& arguments) const {
        return program(options(arguments)).wait();
    }

    static std::string fixture(std::string_view name) {
        return build_path("lib/fixtures/conformance/lib" + std::string(name) + ".so");
    }

    /// With two cases for its tool.
    program_options fixture_options(std::string_view name,
                                    std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), {fixture(name), "--cases", echo_cases});
        return options(arguments);
    }

    program_result check_fixture(std::string_view name,
                                 std::vector<std::string> arguments = {}) const {
        return program(fixture_options(name, std::move(arguments))).wait();
    }

    std::filesystem::path echo_cases = write("echo.json", R"([
        {"tool": "echo", "input": {"text": "hello"}, "contains": "hello"},
        {"tool": "echo", "input": {"text": "goodbye"}}])");
};

} // namespace belay::test
