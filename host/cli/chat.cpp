#include "cli/commands.hpp"

namespace belay::cli {

command chat_command() {
    return {"chat"};
}

} // namespace belay::cli
