#include "cli/commands.hpp"

namespace belay::cli {

command completion_command() {
    return {"completion"};
}

} // namespace belay::cli
