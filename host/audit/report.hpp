// A stored session as one HTML page.
#pragma once

#include "audit/session_view.hpp"

namespace belay::audit {

std::string report_page(const session_view& view);

} // namespace belay::audit
