// Why a model gave no reply, and what can be done about it.
#pragma once

#include "model/headers.hpp"

#include <chrono>
#include <optional>
#include <string>

namespace belay::model {

using seconds = std::chrono::duration<double>;

struct fault {
    enum class cause {
        transient, ///< Worth another try, as are the next two.
        unparsable_call,
        unreachable,
        overflow,        ///< Fixed by a shorter history.
        stale_reasoning, ///< Fixed by a history without reasoning.
        untrusted,
        bad_key,
        no_credit,
        unknown_model,
        no_tools,
        no_reasoning, ///< The model refuses a request for its encrypted reasoning.
        needs_responses_api,
        wrong_route,
        rejected,
        stopped,
    };

    cause kind = cause::transient;
    std::string message;
    std::optional<seconds> retry_after;

    /// Whether the same model may well answer another session's request.
    bool is_specific_to_request() const {
        return kind == cause::rejected || kind == cause::overflow ||
               kind == cause::stale_reasoning || kind == cause::unparsable_call;
    }
};

/// Classifies an error by its body, or else by its status. An error inside a stream has status 200.
fault classify_error(int status, std::string_view body, const header_map& headers = {});

/// How long to wait before retry number `attempt`, which counts from 1; nothing if no retry would
/// help, or the server asks for too long a wait. `jitter` is between 0 and 1.
std::optional<seconds> retry_delay(const fault& problem, int attempt, double jitter);

} // namespace belay::model
