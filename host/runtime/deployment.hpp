// A loaded manifest with its running plugins and models, shared by all of its sessions.
#pragma once

#include "agent/structured_output.hpp"
#include "gate/gate.hpp"
#include "manifest/load.hpp"
#include "model/chain.hpp"
#include "net/http_client.hpp"
#include "runtime/wiring.hpp"

namespace belay::runtime {

/// Gets a line for the operator, with its secrets masked. `source` is a plugin's name, or "belay".
using log_reader =
    std::function<void(log_level, std::string_view source, std::string_view message)>;

/// Await `shut_down` before it is destroyed, whether or not `start` succeeded.
class deployment {
public:
    deployment(const executor& loop, log_reader log);

    /// Reads the manifest and creates its plugins. A failure lists every problem, one a line.
    task<result<void>> start(const manifest::selection& chosen, std::stop_token stop);

    /// Needed only to run turns, so that a missing key does not keep `call` from working.
    result<void> connect_models();

    /// Waits a few seconds for plugins to be destroyed, or a moment after a stop.
    task<void> shut_down(std::stop_token stop);

    const manifest::manifest& manifest() const { return manifest_; }
    const std::string& manifest_digest() const { return manifest_digest_; }
    const std::vector<loaded_plugin>& plugins() const { return plugins_; }
    const std::filesystem::path& state_folder() const { return state_folder_; }
    gate::policy policy() const { return {offered_, manifest_.permissions, boundaries_, secrets_}; }
    const model::request_prefix& prefix() const { return prefix_; }
    const agent::structured_output* output() const { return output_ ? &*output_ : nullptr; }

    /// Null if the chain is only `none`.
    model::chain* models() { return models_.get(); }

    /// Set if the chain ends in `none` and a hook can answer there: the name of the model before
    /// it.
    const std::optional<std::string>& before_none() const { return before_none_; }

    const executor& loop() const { return loop_; }

    void log(log_level level, std::string_view source, std::string_view message) const;
    void warn(std::string_view message) const { log(log_level::warning, "belay", message); }

private:
    task<void> create_plugin(loaded_plugin& loaded, wiring& checks, std::stop_token stop);
    void protect(const std::filesystem::path& path);
    result<void> prepare_prefix();

    executor loop_;
    log_reader log_;
    net::http_client http_;
    std::filesystem::path state_folder_;
    manifest::manifest manifest_;
    std::string manifest_digest_;
    journal::secret_mask secrets_;
    sandbox::boundaries boundaries_;
    std::vector<loaded_plugin> plugins_;
    gate::registry offered_;
    std::optional<agent::structured_output> output_;
    model::request_prefix prefix_;
    std::unique_ptr<model::chain> models_;
    std::optional<std::string> before_none_;
};

} // namespace belay::runtime
