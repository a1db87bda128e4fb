// What an operator may set for the engine.
#pragma once

#include "engine/finding.hpp"
#include "engine/log_signatures.hpp"

namespace belay::kubernetes {

struct engine_options {
    /// From the plugin's config: `mute` and `log_signatures`.
    static result<engine_options> from(const json::object& config);

    /// Whether some entry of `mute` agrees with the finding in every field that it has.
    bool mutes(const finding& found) const;

    const log_signatures& signatures() const {
        return extended_signatures ? *extended_signatures : log_signatures::built_in();
    }

    json::array mute{};
    std::shared_ptr<const log_signatures> extended_signatures{};
};

} // namespace belay::kubernetes
