#include "cli/commands.hpp"

namespace belay::cli {

command serve_command() {
    return {"serve"};
}

} // namespace belay::cli
