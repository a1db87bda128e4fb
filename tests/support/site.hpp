// A user's machine in a scratch folder, on which to run the built `belay`.
#pragma once

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace belay::test {

/// An `assistant` event with one tool call; `input` is JSON.
json::object calls(std::string_view tool, std::string_view input);

/// The calls of several such events as one reply.
json::object together(const std::vector<json::object>& replies);

/// An `assistant` event with only text.
json::object says(std::string_view text);

/// A fixture. The scratch folder has `workspace/`, which is the working directory, `home/` and
/// `state/`.
class site : public scratch_folder {
public:
    site();

    /// Writes `manifest.json`, and makes it the one that is used.
    void use_manifest(std::string_view text);

    program_options belay_options(const std::vector<std::string>& arguments) const;
    program_result belay(const std::vector<std::string>& arguments) const;

    /// `belay call --json` and `belay explain --json`; `input` is JSON.
    program_result call(std::string_view tool, std::string_view input) const;
    program_result explain(std::string_view tool, std::string_view input) const;

    /// The `--model` option for a model that gives these replies.
    std::string replay_option(const std::vector<json::object>& replies) const;

    /// `belay run --json` with such a model.
    program_result run(const std::vector<json::object>& replies,
                       std::string_view prompt = "go") const;

    /// The whole environment. BELAY_MANIFEST in it names the manifest or a bundled deployment.
    std::map<std::string, std::string> env;
};

} // namespace belay::test
