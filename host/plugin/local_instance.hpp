// A plugin in this process.
#pragma once

#include "plugin/instance.hpp"

namespace belay::plugin {

class dispatcher;
class instance_host;

class local_instance final : public instance {
public:
    /// `sha256` and `image` are as for `load_library`.
    local_instance(std::string name, std::filesystem::path file, std::string sha256,
                   const instance_context& context, std::string image = {});

    task<result<void>> load(std::stop_token stop) override;
    task<call_result> call(const entry_point& called, const request& texts,
                           std::stop_token stop) override;
    task<void> shut_down(std::stop_token stop) override;

private:
    std::filesystem::path file_;
    std::string sha256_;
    std::string image_;
    std::shared_ptr<instance_host> host_;
    std::shared_ptr<dispatcher> dispatcher_; // Once it is loaded.
};

} // namespace belay::plugin
