// Hides the values that the host knows to be secret.
#pragma once

#include <belay/json.hpp>

#include <map>
#include <string>
#include <vector>

namespace belay::journal {

/// Replaces each secret with `[secret:NAME]`. It does not change once made, so any thread may use
/// it.
class secret_mask {
public:
    secret_mask() = default;

    /// Takes each variable's name and value.
    explicit secret_mask(const std::map<std::string, std::string>& secrets);

    std::string masked(std::string text) const;

    /// Masks every string below, in place.
    void apply(json::object& fields) const;
    void apply(json::value& value) const;

    /// How many of the text's last bytes could be the start of a secret.
    std::size_t undecided_tail(std::string_view text) const;

private:
    struct secret {
        std::string value;
        std::string mask;
    };
    std::vector<secret> secrets_; // Longest first, as one may contain another.
};

} // namespace belay::journal
