// A check's fixture: the plugin, a scratch workspace, and its findings.
#pragma once

#include "conformance/findings.hpp"
#include "conformance/samples.hpp"
#include "plugin/library.hpp"
#include "sandbox/boundaries.hpp"

namespace belay::conformance {

/// What the command line asks for.
struct run_options {
    std::filesystem::path library;
    json::object config;
    std::filesystem::path config_folder; ///< The base of relative paths in the config.
    std::vector<author_case> cases;
    clock::duration timeout = std::chrono::seconds(30); ///< For one step of a check.
    bool in_process = false;
};

/// Answers by their samples' labels. A call that failed has `failed`, with the message.
using transcript = json::object;

/// Its functions throw `check_aborted` if the plugin fails to load or rejects its config.
class fixture {
public:
    /// `scratch` is an empty folder, by its resolved path.
    fixture(const run_options& given, std::shared_ptr<findings> kept,
            const std::filesystem::path& scratch);

    const run_options& options;
    const std::shared_ptr<findings> found;
    const std::filesystem::path workspace;
    const std::filesystem::path state_folder;

    /// Runs no code of the plugin but its initialisers.
    decltype(&belay_plugin_entry) entry_point();
    const plugin::library& library();

    sandbox::boundaries limits() const;

    /// A creation's payload, if the host would accept the config.
    result<json::object> settings_for(const json::object& config,
                                      const std::filesystem::path& folder);

    /// The payload for the author's config.
    json::object settings();

    /// Empties the workspace and the sessions' folders.
    void clear() const;

private:
    std::optional<plugin::library> library_;
};

/// What the host keeps for a plugin between calls. Creating one empties the fixture's folders.
class test_session {
public:
    explicit test_session(fixture& env, std::string id = "conformance");

    json::object state;

    /// Puts the sample's files in the workspace.
    void prepare(const sample& next) const;

    /// The call's `session` object.
    json::object describe(const sample& next) const;

    void apply_state(const json::object& answer);

private:
    std::filesystem::path workspace_;
    std::filesystem::path directory_;
    std::string id_;
    std::string entry_;
};

/// Fails the check for each answer that differs between `control` and `treated`. Answers can vary
/// for valid reasons, such as the time, so a difference counts only if it repeats while the control
/// runs agree. `treated` gets the control's answers.
void expect_same_answers(fixture& env, const std::function<transcript()>& control,
                         const std::function<transcript(const transcript&)>& treated,
                         std::string_view situation, std::string_view contract);

} // namespace belay::conformance
