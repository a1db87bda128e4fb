// Tells whether two runs had the same manifest.
#pragma once

#include "journal/secret_mask.hpp"
#include "manifest/manifest.hpp"

namespace belay::runtime {

/// A hash of the manifest's files, its system prompt and output schema, and each plugin's config
/// after variables and `--set`. It excludes the files' paths, `--model`, `--base-url` and secrets.
std::string digest_of(const manifest::manifest& described, const journal::secret_mask& secrets);

} // namespace belay::runtime
