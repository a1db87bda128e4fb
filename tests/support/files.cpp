#include "tests/support/files.hpp"

#include "support/fs/file.hpp"

#include <fstream>
#include <iostream>

namespace belay::test {

namespace fs = std::filesystem;

fs::path source_path(std::string_view relative) {
    return fs::path(BELAY_SOURCE_DIR) / relative;
}

fs::path build_path(std::string_view relative) {
    return fs::path(BELAY_BUILD_DIR) / relative;
}

fs::path shared_path(std::string_view relative) {
    return fs::path(BELAY_SHARED_DIR) / relative;
}

std::string fixture_plugin(std::string_view name) {
    return build_path(fmt::format("lib/fixtures/lib{}.so", name));
}

boost::unit_test::decorator::precondition needs_shared(std::string_view relative) {
    return boost::unit_test::precondition([data = shared_path(relative)](auto) {
        if (!fs::exists(data))
            std::cout << "SKIPPED: a test needs " << data.native() << '\n';
        return fs::exists(data);
    });
}

std::string read_text(const fs::path& file) {
    auto text = support::read_file(file, SIZE_MAX);
    if (!text)
        throw std::runtime_error(text.error().message);
    return std::move(*text);
}

scratch_folder::scratch_folder() {
    std::string name = fs::temp_directory_path() / "belay-test-XXXXXX";
    if (!::mkdtemp(name.data()))
        throw std::runtime_error("cannot make " + name + ": " + support::last_error());
    root_ = fs::canonical(name);
}

scratch_folder::~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
}

fs::path scratch_folder::path(std::string_view relative) const {
    return relative.empty() ? root_ : root_ / relative;
}

fs::path scratch_folder::write(std::string_view relative, std::string_view text) const {
    fs::path file = path(relative);
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << text;
    return file;
}

} // namespace belay::test
