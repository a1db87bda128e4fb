// Packs files for the tests of snapshots.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>

namespace belay::test {

/// The extension chooses the format. `files` has pairs of a path and its text.
void write_archive(const std::filesystem::path& file, const auto& files) {
    archive* out = archive_write_new();
    archive_write_set_format_filter_by_ext(out, file.c_str());
    archive_write_open_filename(out, file.c_str());
    for (const auto& [name, text] : files) {
        archive_entry* member = archive_entry_new();
        archive_entry_set_pathname(member, name.c_str());
        archive_entry_set_filetype(member, AE_IFREG);
        archive_entry_set_size(member, std::ssize(text));
        archive_write_header(out, member);
        archive_write_data(out, text.data(), text.size());
        archive_entry_free(member);
    }
    archive_write_free(out);
}

} // namespace belay::test
