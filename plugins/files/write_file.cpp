// write_file and edit_file.
#include "text_edit.hpp"
#include "tools.hpp"
#include "unified_diff.hpp"

#include "support/fs/regular_file.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

namespace belay::files {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_diff_in_data = std::size_t{64} << 10;

result<file_change> load(const scope& where, const json::object& input) {
    const auto target = where.admit(text_field(input, "file_path"));
    if (!target)
        return target.error();
    if (::access(target->c_str(), W_OK) != 0) {
        if (errno != ENOENT) // A rename would replace a read-only file, so ask first.
            return failure{support::last_error()};
        return file_change{*target, std::nullopt};
    }
    auto bytes = support::read_regular_file(*target, max_file_bytes);
    if (!bytes)
        return bytes.error();
    if (const auto is_text = support::check_is_text(*bytes); !is_text)
        return is_text.error();
    return file_change{*target, std::move(*bytes)};
}

/// Only root can give a file away, but its group may still be one of ours.
bool copy_owner(int file, const struct stat& original) {
    return ::fchown(file, original.st_uid, original.st_gid) == 0 ||
           ::fchown(file, static_cast<uid_t>(-1), original.st_gid) == 0;
}

result<void> fill(int file, std::string_view bytes, const struct stat* original) {
    if (const auto written = support::write_all(file, bytes); !written)
        return written;
    if (original) {
        copy_owner(file, *original); // Before the mode: a new owner clears set-user-ID.
        if (::fchmod(file, original->st_mode & ALLPERMS) != 0)
            return failure{support::last_error()};
    }
    if (::fsync(file) != 0)
        return failure{support::last_error()};
    return {};
}

/// Readers see the old file or the new one, also after a crash.
result<void> replace_atomically(const fs::path& target, std::string_view bytes) {
    std::error_code error;
    fs::create_directories(target.parent_path(), error);
    if (error)
        return failure{error.message()};
    struct stat original{};
    const bool existed = ::stat(target.c_str(), &original) == 0;
    const fs::path draft =
        target.parent_path() / fmt::format(".belay-{:08x}.tmp", std::random_device()());
    const support::descriptor file(
        ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, existed ? 0600 : 0666));
    if (!file)
        return failure{support::last_error()};
    auto done = fill(file.get(), bytes, existed ? &original : nullptr);
    if (done && ::rename(draft.c_str(), target.c_str()) != 0)
        done = failure{support::last_error()};
    if (!done)
        ::unlink(draft.c_str());
    return done;
}

std::string_view text_before(const file_change& change) {
    return change.before ? std::string_view(*change.before) : "";
}

} // namespace

result<file_change> plan_write(const scope& where, const json::object& input) {
    auto change = load(where, input);
    if (!change)
        return change;
    const std::string_view content = text_field(input, "content");
    if (content.find("\uFFFD") != std::string_view::npos &&
        !support::check_is_utf8(text_before(*change)))
        return fail("it has bytes that are not UTF-8, and \uFFFD would replace them. Use edit_file "
                    "on the text beside them");
    change->after = in_style_of(text_before(*change), content);
    return change;
}

result<file_change> plan_edit(const scope& where, const json::object& input) {
    auto change = load(where, input);
    if (!change)
        return change;
    if (!change->before)
        return fail("it does not exist. To create it, use write_file");
    auto edited =
        replace_text(*change->before, text_field(input, "old_string"),
                     text_field(input, "new_string"), field_or(input, "replace_all", false));
    if (!edited)
        return edited.error();
    change->after = std::move(edited->text);
    change->replacements = edited->replacements;
    return change;
}

std::string describe(const scope& where, const file_change& change) {
    const std::string path = where.show(change.target.native());
    const bool inside = !path.starts_with('/');
    return fmt::format("--- {}\n+++ {}\n{}",
                       change.before ? (inside ? "a/" : "") + path : "/dev/null",
                       (inside ? "b/" : "") + path, diff_hunks(text_before(change), change.after));
}

tool_result carry_out(const scope& where, const file_change& change) {
    const std::string path = where.show(change.target.native());
    if (change.before != change.after)
        if (const auto done = replace_atomically(change.target, change.after); !done)
            return cannot("write", path, done.error());

    tool_result answer{.data = {{"file_path", change.target.native()},
                                {"created", !change.before},
                                {"bytes", change.after.size()}}};
    if (const std::string diff = describe(where, change); diff.size() <= max_diff_in_data)
        answer.data["diff"] = support::valid_utf8(diff);
    if (change.replacements > 0) {
        answer.data["replacements"] = change.replacements;
        answer.content = fmt::format("Edited {}: {}.", path,
                                     support::count_of(change.replacements, "replacement"));
    } else {
        answer.content = fmt::format("{} {}: {}.", change.before ? "Wrote" : "Created", path,
                                     support::count_of(change.after.size(), "byte"));
    }
    return answer;
}

} // namespace belay::files
