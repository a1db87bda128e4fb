// Chooses which of a running command's output to show as progress. No I/O.
#pragma once

#include <string>
#include <string_view>

namespace belay::shell {

/// Credentials are masked in each message by itself. So a message has only whole lines, and none
/// from inside a PEM block.
class live_output {
public:
    void append(std::string_view bytes);

    /// The newest lines since the last call, up to a screenful. Empty if there are none.
    std::string take();

private:
    void end_line();

    std::string line_;
    std::string lines_;
    bool is_line_too_long_ = false;
    bool is_in_pem_ = false;
};

} // namespace belay::shell
