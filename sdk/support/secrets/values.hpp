// Decides whether the value of a sensitive name is a secret, or only code or prose.
#pragma once

#include "support/secrets/assignment.hpp"
#include "support/secrets/names.hpp"

namespace belay::support::credentials {

/// Nothing, a variable, a template's slot, or a mask.
bool is_placeholder(std::string_view value);

/// A value that says where the credential is, or that asks for one.
bool is_about_a_credential(std::string_view value);

/// Whether the value has the form that a name of this secrecy calls for.
bool fits_secrecy(std::string_view value, secrecy level);

bool is_credential(std::string_view text, const assignment& found, secrecy level);

} // namespace belay::support::credentials
