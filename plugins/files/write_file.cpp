// write_file and edit_file.
#include "line_pattern.hpp"
#include "notebook.hpp"
#include "read_history.hpp"
#include "save_file.hpp"
#include "text_edit.hpp"
#include "tools.hpp"
#include "unified_diff.hpp"

#include "support/fs/regular_file.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

#include <algorithm>

namespace belay::files {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_diff_in_data = std::size_t{64} << 10;

result<file_change> load(const scope& where, const json::object& input) {
    const auto target = where.resolve(text_field(input, "file_path"));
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
    // Writing through a hard link would change files that no guard has checked.
    if (std::error_code error; fs::hard_link_count(*target, error) > 1 && !error)
        return fail("it has other hard links, which a change would split from it. Ask the user "
                    "to change it, or to replace it with a copy");
    return file_change{*target, std::move(*bytes)};
}

std::string_view text_before(const file_change& change) {
    return change.before ? std::string_view(*change.before) : "";
}

/// Every legacy encoding that is read as text agrees with UTF-8 on ASCII, and on nothing else.
result<void> check_encoding(const file_change& change, std::string_view new_text) {
    if (is_ascii(new_text) || support::check_is_utf8(text_before(change)))
        return {};
    return fail("it is not UTF-8, so new text must be ASCII. Use edit_file with ASCII text, or "
                "ask the user to convert the file");
}

/// The change that the call would make now, unless the model's view of the file is out of date.
result<file_change> plan_checked(const scope& where, change_planner& plan, tool_call& call) {
    const read_history history(where, call);
    const auto target = where.resolve(text_field(call.input(), "file_path"));
    if (!target)
        return target.error();
    auto change = plan(where, call.input());
    // A stale view is also the likeliest reason for an old_string that is not found.
    const file_version current =
        change && change->before ? version_of_content(*change->before) : version_on_disk(*target);
    const result<void> fresh =
        current.empty() ? result<void>() : history.check_unchanged(*target, current);
    if (!fresh)
        return fresh.error();
    if (!change || !change->before)
        return change;
    change->has_unseen_change = history.has_unseen_change(*target, current);
    if (change->has_unseen_change && change->replacements == 0)
        return fail("it was created or changed during this session, and you have not read all of "
                    "it since. Read it whole with read_file, and wait for the result. If it does "
                    "not fit in one "
                    "result, use edit_file");
    return change;
}

result<file_change> save_change(const scope& where, change_planner& plan, tool_call& call) {
    const auto target = where.resolve(text_field(call.input(), "file_path"));
    if (!target)
        return target.error();
    const auto lock = lock_file(*target, call.stop_token());
    if (!lock)
        return lock.error();
    auto change = plan_checked(where, plan, call);
    if (!change) {
        // The error tells the model that the file is missing.
        if (std::error_code error; !fs::exists(*target, error) && !error)
            read_history(where, call).record(*target, file_version(no_file));
        return change;
    }
    if (const std::string_view approved = text_field(call.payload(), "approved_preview");
        !approved.empty() && approved != describe(where, *change))
        return fail("it has changed since the user was shown the diff. Read it again with "
                    "read_file, then redo your change");

    result<void> saved;
    if (!change->before)
        saved = create_file(change->target, change->after);
    else if (*change->before != change->after)
        saved = replace_file(change->target, *change->before, change->after);
    if (!saved)
        return saved.error();
    read_history(where, call)
        .record(change->target, version_of_content(change->after),
                change->has_unseen_change ? knowledge::partial : knowledge::whole);
    return change;
}

tool_result cannot_change(const scope& where, const tool_call& call, const failure& cause) {
    return cannot("change", where.display(text_field(call.input(), "file_path")), cause);
}

} // namespace

result<file_change> plan_write(const scope& where, const json::object& input) {
    auto change = load(where, input);
    if (!change)
        return change;
    const std::string_view content = text_field(input, "content");
    if (const auto fits = check_encoding(*change, content); !fits)
        return fits.error();
    if (is_notebook(change->target) && content.find(omitted_data_mark) != std::string_view::npos)
        return fail("the text holds read_file's placeholder for an image, so the image would be "
                    "lost. Use edit_file");
    change->after = in_style_of(text_before(*change), content);
    return change;
}

result<file_change> plan_edit(const scope& where, const json::object& input) {
    auto change = load(where, input);
    if (!change)
        return change;
    if (!change->before)
        return fail("it does not exist. To create it, use write_file");
    if (const auto fits = check_encoding(*change, text_field(input, "new_string")); !fits)
        return fits.error();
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
    const std::string path = where.display(change.target.native());
    const bool inside = !path.starts_with('/');
    return fmt::format("--- {}\n+++ {}\n{}",
                       change.before ? (inside ? "a/" : "") + path : "/dev/null",
                       (inside ? "b/" : "") + path,
                       support::valid_utf8(diff_hunks(text_before(change), change.after)));
}

std::string preview_change(const scope& where, change_planner& plan, tool_call& call) {
    const auto change = plan_checked(where, plan, call);
    return change ? describe(where, *change) : cannot_change(where, call, change.error()).content;
}

tool_result apply_change(const scope& where, change_planner& plan, tool_call& call) {
    const auto saved = save_change(where, plan, call);
    if (!saved)
        return cannot_change(where, call, saved.error());

    const file_change& change = *saved;
    const std::string path = where.display(change.target.native());
    tool_result answer{.data = {{"file_path", change.target.native()},
                                {"created", !change.before},
                                {"bytes", change.after.size()}}};
    if (const std::string diff = describe(where, change); diff.size() <= max_diff_in_data)
        answer.data["diff"] = diff;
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
