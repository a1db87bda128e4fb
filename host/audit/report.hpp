// A stored session as one HTML page.
#pragma once

#include "audit/story.hpp"

namespace belay::audit {

std::string report_page(const story& told);

} // namespace belay::audit
