// Markdown in Slack's own markup, which has no headings, no ** and no backslash escapes.
#pragma once

#include <string>
#include <string_view>

namespace belay::notify {

/// Code is kept as it is. Links are not converted, so the result still needs `escape_for_chat`.
std::string to_mrkdwn(std::string_view markdown);

} // namespace belay::notify
