// The ids of the notifications that have not been delivered yet. Loop thread only.
#pragma once

#include "async/task.hpp"
#include "support/result.hpp"

#include <optional>
#include <vector>

namespace belay::store {

/// An id must be safe as a file name. A claim lasts until `release`, even if that fails, until a
/// `remove` succeeds, or until its server dies.
class outbox {
public:
    virtual ~outbox() = default;

    /// Returns once it would survive a power failure.
    virtual task<result<void>> add(std::string id) = 0;

    /// Those of all servers, claimed or not.
    virtual task<result<std::vector<std::string>>> list() = 0;

    /// Gives how many servers in a row have died holding it. Null if it is claimed, or gone.
    virtual task<result<std::optional<int>>> claim(std::string id) = 0;

    virtual task<result<void>> release(std::string id) = 0;
    virtual task<result<void>> remove(std::string id) = 0;
};

} // namespace belay::store
