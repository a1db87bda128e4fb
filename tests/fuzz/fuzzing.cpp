#include "tests/fuzz/fuzzing.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <random>

namespace belay::fuzz {

void require(bool holds, std::string_view property, std::string_view evidence) {
    if (holds)
        return;
    fmt::print(stderr, "This does not hold: {}\n{}\n", property, evidence);
    std::abort();
}

std::vector<std::string_view> pieces_of(std::string_view input) {
    std::minstd_rand random(std::hash<std::string_view>()(input));
    const std::size_t longest = 1 + random() % 64;
    std::vector<std::string_view> pieces;
    for (; !input.empty(); input.remove_prefix(pieces.back().size()))
        pieces.push_back(input.substr(0, 1 + random() % longest));
    return pieces;
}

std::string_view take_until(std::string_view& rest, char separator) {
    const std::string_view part = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return part;
}

std::filesystem::path make_scratch_folder() {
    std::string folder = std::filesystem::temp_directory_path() / "belay-fuzz-XXXXXX";
    require(::mkdtemp(folder.data()) != nullptr, "there is a temporary folder");
    return folder;
}

} // namespace belay::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    belay::fuzz::check({reinterpret_cast<const char*>(data), size});
    return 0;
}
