// What a command reads below the folders that it is given.
#pragma once

#include "analyze/scan.hpp"

namespace belay::shell_guard {

folder_search search_of(const scanned& command);

} // namespace belay::shell_guard
