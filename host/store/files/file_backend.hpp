// The default store: the state folder.
#pragma once

#include "store/backend.hpp"

namespace belay::store::files {

std::unique_ptr<backend> make_backend(const std::filesystem::path& state_folder,
                                      std::string manifest_file, warning_sink warn);

} // namespace belay::store::files
