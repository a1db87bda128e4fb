// Files for tests: scratch folders, and the places where built and stored ones are.
#pragma once

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <string>

namespace belay::test {

std::filesystem::path source_path(std::string_view relative);
std::filesystem::path build_path(std::string_view relative);
std::filesystem::path shared_path(std::string_view relative);

/// The library that tests/fixtures/NAME.c or NAME.cpp builds.
std::string fixture_plugin(std::string_view name);

/// A decorator: the test is skipped, with a message, if this outside data is absent.
boost::unit_test::decorator::precondition needs_shared(std::string_view relative);

std::string read_text(const std::filesystem::path& file);

/// A new folder, removed with all that is in it.
class scratch_folder {
public:
    scratch_folder();
    scratch_folder(const scratch_folder&) = delete;
    ~scratch_folder();

    std::filesystem::path path(std::string_view relative = {}) const;

    /// Makes the parent folders too, and gives the file's path.
    std::filesystem::path write(std::string_view relative, std::string_view text) const;
    std::string read(std::string_view relative) const { return read_text(path(relative)); }

private:
    std::filesystem::path root_;
};

} // namespace belay::test
