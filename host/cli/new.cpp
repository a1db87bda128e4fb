#include "cli/commands.hpp"

namespace belay::cli {

command new_command() {
    return {"new"};
}

} // namespace belay::cli
