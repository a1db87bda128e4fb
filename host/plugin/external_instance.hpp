// The owner of tools that Belay judges but does not run.
#pragma once

#include "plugin/instance.hpp"

namespace belay::plugin {

/// It has a name for hooks to see, and no code.
class external_instance final : public instance {
public:
    explicit external_instance(const std::string& name) : instance(name) {
        description_.name = name;
    }

    task<result<void>> load(std::stop_token) override { co_return result<void>(); }

    task<call_result> call(const entry_point&, const request&, std::stop_token) override {
        co_return call_failure{name() + " runs its own tools"};
    }

    task<void> shut_down(std::stop_token) override { co_return; }
};

} // namespace belay::plugin
