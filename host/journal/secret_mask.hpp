// Hides the values that the host knows to be secret, and credentials that it finds.
#pragma once

#include "journal/events.hpp"

#include <map>
#include <string>
#include <vector>

namespace belay::journal {

/// Replaces each secret with `[secret:NAME]`. It does not change once sessions run, so any thread
/// may use it.
class secret_mask {
public:
    secret_mask() = default;

    /// Takes each variable's name and value.
    explicit secret_mask(const std::map<std::string, std::string>& secrets);

    std::string masked(std::string text) const;

    /// Masks every string below, in place.
    void apply(json::object& fields) const;
    void apply(json::value& value) const;

    /// Turns on the next three, which otherwise change nothing.
    void enable_finder() { uses_finder_ = true; }

    std::string without_credentials(std::string text) const;

    /// Masks the credentials in a hook's words for the model or the user. One that the hook only
    /// repeats from the model's answer in `payload` stays: it is an example, or the model made it
    /// up.
    void mask_hook_answer(json::object& answer, std::string_view payload) const;

    /// Masks the credentials in an event. In what a model or a caller wrote, only issued ones are
    /// masked, so that a mask can neither spoil an example nor hide a part of a command.
    void mask_event(event_type type, json::object& fields) const;

    /// How many of the text's last bytes could be the start of a secret.
    std::size_t undecided_tail(std::string_view text) const;

private:
    struct secret {
        std::string value;
        std::string mask;
    };
    std::vector<secret> secrets_; // Longest first, as one may contain another.
    bool uses_finder_ = false;
};

} // namespace belay::journal
