#include "cli/commands.hpp"

namespace belay::cli {

command mcp_command() {
    return {"mcp"};
}

} // namespace belay::cli
