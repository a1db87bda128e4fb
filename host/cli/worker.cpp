#include "cli/commands.hpp"

namespace belay::cli {

command worker_command() {
    return {"worker"};
}

} // namespace belay::cli
