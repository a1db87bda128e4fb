#include "cli/commands.hpp"

namespace belay::cli {

command hook_command() {
    return {"hook"};
}

} // namespace belay::cli
