// Events, in one shape whichever API and component wrote them.
#pragma once

#include "cluster/object.hpp"

namespace belay::kubernetes {

struct event {
    std::string kind{}; ///< These three name its object.
    std::string name{};
    std::string uid{};
    std::string container{}; ///< Empty if it is about no one container.
    bool warning = false;
    std::string reason{};
    std::string message{};
    instant time{}; ///< When it was last seen.
    std::int64_t count = 1;
    std::optional<instant> first_seen{};
};

event parse_event(const json::value& object);

/// False for an event of an earlier object of the same name.
bool is_about(const event& happened, const json::value& object);

} // namespace belay::kubernetes
