#include "store/session_store.hpp"

#include "support/text/names.hpp"
#include "support/text/text.hpp"

namespace belay::store {

session_error session_error::missing(std::string_view id) {
    return {cause::missing, fmt::format("there is no session {}", support::shorten(id, 100))};
}

bool is_session_id(std::string_view text) {
    return support::is_plain_name(text, 100);
}

} // namespace belay::store
