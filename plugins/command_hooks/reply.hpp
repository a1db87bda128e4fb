// What a script's exit code and output mean, and what several scripts mean together.
#pragma once

#include <belay/process.hpp>
#include <belay/risk.hpp>

namespace belay::command_hooks {

struct reply {
    /// `deny` is what the event calls a block, and `refuse` is `"continue": false`.
    std::optional<belay::decision> decision;
    std::string reason;

    std::string context; ///< For the model.
    std::string note;    ///< For the user.
    std::optional<json::object> input;
    std::optional<json::value> output;

    std::string failure;     ///< Why a script gave no usable answer.
    bool must_block = false; ///< That script has `"onFailure": "block"`.

    /// The stricter decision wins, texts add up, and the later rewrite replaces the earlier.
    void merge(reply other);
};

/// `name` is what a failure calls the script.
reply read_reply(std::string_view event, std::string_view name, const process_result& ended);

/// Joins two texts with a line end, unless one is empty.
void append_line(std::string& text, std::string_view line);

} // namespace belay::command_hooks
