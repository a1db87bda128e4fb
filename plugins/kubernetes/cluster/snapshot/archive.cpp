#include "cluster/snapshot/archive.hpp"

#include "support/fs/regular_file.hpp"
#include "support/fs/shared_library.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>

namespace belay::kubernetes {
namespace {

constexpr std::size_t archive_block_bytes = std::size_t{64} << 10;
constexpr std::uintmax_t always_unpacked_bytes = std::uintmax_t{64} << 20;
constexpr std::uintmax_t max_unpacked_bytes = std::uintmax_t{2} << 30;
constexpr std::uintmax_t max_compression_ratio = 200;

/// libarchive is loaded on first use: it brings libxml2 and ICU, which would slow every start.
struct libarchive : support::shared_library {
    libarchive() : shared_library({"libarchive.so.13"}) {}

    BELAY_IMPORT_AS(read_new, archive_read_new);
    BELAY_IMPORT_AS(read_free, archive_read_free);
    BELAY_IMPORT_AS(read_support_filter_gzip, archive_read_support_filter_gzip);
    BELAY_IMPORT_AS(read_support_filter_bzip2, archive_read_support_filter_bzip2);
    BELAY_IMPORT_AS(read_support_filter_xz, archive_read_support_filter_xz);
    BELAY_IMPORT_AS(read_support_filter_zstd, archive_read_support_filter_zstd);
    BELAY_IMPORT_AS(read_support_format_tar, archive_read_support_format_tar);
    BELAY_IMPORT_AS(read_support_format_zip, archive_read_support_format_zip);
    BELAY_IMPORT_AS(read_support_format_raw, archive_read_support_format_raw);
    BELAY_IMPORT_AS(read_open_fd, archive_read_open_fd);
    BELAY_IMPORT_AS(read_next_header, archive_read_next_header);
    BELAY_IMPORT_AS(read_data, archive_read_data);
    BELAY_IMPORT_AS(format, archive_format);
    BELAY_IMPORT_AS(error_string, archive_error_string);
    BELAY_IMPORT_AS(entry_pathname, archive_entry_pathname);
    BELAY_IMPORT_AS(entry_filetype, archive_entry_filetype);
    BELAY_IMPORT_AS(entry_hardlink, archive_entry_hardlink);
};

/// libarchive converts names to the thread's locale, and in "C" drops those that are not ASCII.
class utf8_locale {
public:
    utf8_locale() = default;
    utf8_locale(const utf8_locale&) = delete;
    ~utf8_locale() {
        ::uselocale(previous_);
        if (own_)
            ::freelocale(own_);
    }

private:
    locale_t own_ = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    locale_t previous_ = ::uselocale(own_);
};

class archive_reader {
public:
    archive_reader(const libarchive& api, std::uintmax_t packed_bytes, std::stop_token stop)
        : api_(api), handle_(api.read_new(), api.read_free), stop_(std::move(stop)),
          limit_(std::min(max_unpacked_bytes,
                          always_unpacked_bytes + max_compression_ratio * packed_bytes)) {
        for (const auto enable :
             {api.read_support_filter_gzip, api.read_support_filter_bzip2,
              api.read_support_filter_xz, api.read_support_filter_zstd, api.read_support_format_tar,
              api.read_support_format_zip, api.read_support_format_raw})
            enable(handle_.get());
    }

    /// `bare_name` is for a compressed file, which has no members.
    result<void> read(int descriptor, const std::filesystem::path& bare_name,
                      const member_visitor& visit) {
        if (api_.read_open_fd(handle_.get(), descriptor, archive_block_bytes) != ARCHIVE_OK)
            return last_failure();
        for (std::size_t count = 0; count <= max_snapshot_files; ++count) {
            archive_entry* entry = nullptr;
            const int status = api_.read_next_header(handle_.get(), &entry);
            if (status == ARCHIVE_EOF)
                return {};
            if (status < ARCHIVE_WARN)
                return last_failure();
            // Unpack the skipped members too, so that they count against the size limit.
            std::string bytes;
            if (auto unpacked = unpack(bytes); !unpacked)
                return unpacked;
            if (api_.entry_filetype(entry) != AE_IFREG || api_.entry_hardlink(entry))
                continue;
            const char* stored = api_.entry_pathname(entry);
            const bool bare = !stored || api_.format(handle_.get()) == ARCHIVE_FORMAT_RAW;
            const std::filesystem::path name = bare ? bare_name : stored;
            if (bytes.size() > max_snapshot_file_bytes)
                visit(name, fail("it is larger than {} MiB", max_snapshot_file_bytes >> 20));
            else
                visit(name, std::move(bytes));
        }
        return fail("it has more than {} files", max_snapshot_files);
    }

private:
    result<void> unpack(std::string& bytes) {
        while (!stop_.stop_requested()) {
            const la_ssize_t got = api_.read_data(handle_.get(), block_.data(), block_.size());
            if (got == 0)
                return {};
            if (got < 0)
                return last_failure();
            unpacked_ += static_cast<std::size_t>(got);
            if (unpacked_ > limit_)
                return fail("it unpacks to more than {} MiB; unpack it and give the folder",
                            limit_ >> 20);
            if (bytes.size() <= max_snapshot_file_bytes)
                bytes.append(block_.data(), static_cast<std::size_t>(got));
        }
        return fail("the call was cancelled");
    }

    failure last_failure() const {
        const char* message = api_.error_string(handle_.get());
        return fail("the archive cannot be read to its end ({})", message ? message : "damaged");
    }

    const libarchive& api_;
    std::unique_ptr<archive, int (*)(archive*)> handle_;
    std::stop_token stop_;
    std::uintmax_t limit_;
    std::uintmax_t unpacked_ = 0;
    std::array<char, archive_block_bytes> block_{};
};

} // namespace

bool is_archive(std::string_view start) {
    constexpr std::size_t tar_magic_offset = 257;
    constexpr std::array magics{"\x1F\x8B", "PK\x03\x04", "BZh", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"};
    return std::ranges::any_of(magics, [&](auto magic) { return start.starts_with(magic); }) ||
           (start.size() > tar_magic_offset && start[tar_magic_offset - 1] == '\0' &&
            start.substr(tar_magic_offset).starts_with("ustar"));
}

result<void> read_archive(const std::filesystem::path& file, const member_visitor& visit,
                          const std::stop_token& stop) {
    static const libarchive api;
    if (!api.is_loaded())
        return fail("reading an archive needs libarchive.so.13; install it, or unpack the file");
    const auto opened = support::open_regular_file(file);
    if (!opened)
        return opened.error();
    const utf8_locale names_in_utf8;
    archive_reader reader(api, std::filesystem::file_size(file), stop);
    return reader.read(opened->get(), file.stem(), visit);
}

} // namespace belay::kubernetes
