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

    /// Masks every nested string, in place.
    void apply(json::object& fields) const;
    void apply(json::value& value) const;

    /// Enables the next three functions, which otherwise change nothing.
    void enable_finder() { uses_finder_ = true; }

    std::string without_credentials(std::string text) const;

    /// Masks credentials in a hook's text for the model or the user. One that the hook only repeats
    /// from the model's answer in `payload` is kept: it is an example, or invented.
    void mask_hook_answer(json::object& answer, std::string_view payload) const;

    /// Masks credentials in an event. In text from a model or a caller, only tokens in a known
    /// provider's format are masked, so that masking cannot corrupt an example or hide part of a
    /// command.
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
