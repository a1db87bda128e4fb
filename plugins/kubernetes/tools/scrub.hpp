// Keeps credentials out of what the model and the runbook get.
#pragma once

#include <belay/json.hpp>

#include <string>

namespace belay::kubernetes {

inline constexpr std::string_view mask = "[hidden]";

/// Masks private keys, passwords in URLs, well-known tokens, and what is assigned to a name that
/// sounds like a credential's.
std::string scrub_text(std::string_view text);

/// An object, or any part of one, without Secret values, copies of its manifest, managed fields
/// and credentials. Names and keys stay, since a diagnosis needs them. Long strings are cut.
json::value scrubbed(json::value value);

} // namespace belay::kubernetes
