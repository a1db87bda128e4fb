// Tells whether two runs had the same manifest.
#pragma once

#include "journal/secret_mask.hpp"
#include "manifest/manifest.hpp"

namespace belay::runtime {

/// A hash of the manifest's files, its system prompt and output schema, and each plugin's config as
/// variables and `--set` left it. The files' places, `--model`, `--base-url` and secrets are no
/// part.
std::string digest_of(const manifest::manifest& described, const journal::secret_mask& secrets);

} // namespace belay::runtime
