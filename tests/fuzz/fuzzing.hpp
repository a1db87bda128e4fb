// What the fuzz targets share.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace belay::fuzz {

/// Each target defines this.
void check(std::string_view input);

/// Ends the program, as a finding, unless the property holds.
void require(bool holds, std::string_view property, std::string_view evidence = {});

/// The input in short pieces, whose lengths follow from its bytes.
std::vector<std::string_view> pieces_of(std::string_view input);

/// The text before the next separator. Both are removed from `rest`.
std::string_view take_until(std::string_view& rest, char separator);

std::filesystem::path make_scratch_folder();

} // namespace belay::fuzz
