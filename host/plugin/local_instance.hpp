// A plugin in this process.
#pragma once

#include "plugin/instance.hpp"

namespace belay::plugin {

class guest;
class host_port;

class local_instance final : public instance {
public:
    /// `sha256` and `image` are as for `load_library`.
    local_instance(std::string name, std::filesystem::path file, std::string sha256,
                   const surroundings& around, std::string image = {});

    task<result<void>> load(std::stop_token stop) override;
    task<call_result> call(const entry& called, const request& texts,
                           std::stop_token stop) override;
    task<void> shut_down(std::stop_token stop) override;

private:
    std::filesystem::path file_;
    std::string sha256_;
    std::string image_;
    std::shared_ptr<host_port> port_;
    std::shared_ptr<guest> guest_; // Once it is loaded.
};

} // namespace belay::plugin
