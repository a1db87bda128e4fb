// What a check works with: the plugin, a scratch workspace, and a place for its findings.
#pragma once

#include "conformance/findings.hpp"
#include "conformance/samples.hpp"
#include "plugin/library.hpp"
#include "sandbox/boundaries.hpp"

namespace belay::conformance {

/// The command line.
struct subject {
    std::filesystem::path library;
    json::object config;
    std::filesystem::path config_folder; ///< What a relative path in the config starts from.
    std::vector<author_case> cases;
    clock::duration patience = std::chrono::seconds(30); ///< For one step of a check.
    bool in_process = false;
};

/// Answers by their samples' labels. A call that failed has `failed`, with the message.
using transcript = json::object;

/// Its functions throw an obstacle if the plugin cannot be brought that far.
class bench {
public:
    /// `scratch` is an empty folder, by its resolved path.
    bench(const subject& given, std::shared_ptr<findings> kept,
          const std::filesystem::path& scratch);

    const subject& tested;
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

/// What the host keeps for a plugin between calls. A new one clears the bench.
class session {
public:
    explicit session(bench& on, std::string id = "conformance");

    json::object state;

    /// Puts the sample's files in the workspace.
    void prepare(const sample& next) const;

    /// The call's `session` object.
    json::object describe(const sample& next) const;

    void take_in(const json::object& answer);

private:
    std::filesystem::path workspace_;
    std::filesystem::path directory_;
    std::string id_;
    std::string entry_;
};

/// Fails the check for each answer that `treated` changes. Answers vary for good reasons too, such
/// as the time, so a change counts only if it comes again, between equal runs of `control`.
/// `treated` gets the control's answers.
void expect_same_answers(bench& on, const std::function<transcript()>& control,
                         const std::function<transcript(const transcript&)>& treated,
                         std::string_view circumstance, std::string_view contract);

} // namespace belay::conformance
