// Shortens long tool results, and stores the full text for read_output.
#include "support/claude/tools.hpp"
#include "support/fs/file.hpp"
#include "support/text/page_footer.hpp"
#include "support/text/text.hpp"

#include <belay/typed.hpp>

#include <fcntl.h>

#include <algorithm>
#include <charconv>

namespace belay::truncation {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t id_digits = 10;
constexpr std::size_t max_kept_bytes = std::size_t{64} << 20;

struct settings {
    std::size_t max_chars = support::default_result_chars;
};
BELAY_DESCRIBE(settings, (max_chars, .description = "The most characters that a result may have.",
                          .minimum = 100, .maximum = 1e7))

struct page_input {
    std::optional<std::string> id;
    std::size_t offset = 0;
    std::optional<std::size_t> limit;
};
BELAY_DESCRIBE(page_input, (id, .description = "From the notice of the cut. Default: the latest."),
               (offset, .description = "Characters to skip.", .maximum = 1e9),
               (limit, .description = "Most characters. Default: as many as fit.", .minimum = 1,
                .maximum = 1e9))

bool begins_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) != 0x80;
}

std::size_t length_of(std::string_view text) {
    return std::ranges::count_if(text, begins_character);
}

std::string_view first_characters(std::string_view text, std::size_t count) {
    for (std::size_t end = 0; end < text.size(); ++end)
        if (begins_character(text[end]) && count-- == 0)
            return text.substr(0, end);
    return text;
}

std::string_view after_characters(std::string_view text, std::size_t count) {
    return text.substr(first_characters(text, count).size());
}

/// The start of the text, cut at a line end unless that would drop more than half of it.
std::string_view head_of(std::string_view text, std::size_t max_chars) {
    const std::string_view head = first_characters(text, max_chars);
    const std::size_t whole_lines = head.rfind('\n') + 1;
    return head.size() < text.size() && whole_lines > head.size() / 2 ? head.substr(0, whole_lines)
                                                                      : head;
}

std::string_view tail_of(std::string_view text, std::size_t max_chars) {
    const std::string_view tail = after_characters(text, length_of(text) - max_chars);
    const std::size_t line_end = tail.find('\n');
    return line_end < tail.size() / 2 ? tail.substr(line_end + 1) : tail;
}

/// The id comes from the text alone, so a replayed session gets the same notices.
std::string id_for(std::string_view text) {
    return fmt::format("{:016x}", std::hash<std::string_view>()(text)).substr(0, id_digits);
}

bool is_id(std::string_view id) {
    return id.size() == id_digits && id.find_first_not_of("0123456789abcdef") == id.npos;
}

result<void> store_full_text(const fs::path& file, std::string_view text) {
    const support::descriptor kept(
        ::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
    if (!kept)
        return failure{support::last_error()};
    return support::write_all(kept.get(), text);
}

/// Ends a page of read_file after the last line that fits, but not before its first line. A cut in
/// the middle would leave a hole under a footer that claims every line.
std::string shorten_page(std::string_view page, const json::object& data, std::size_t max_chars) {
    const auto first = field_or<std::size_t>(data, "start_line");
    const auto total = field_or<std::optional<std::size_t>>(data, "total_lines");
    const std::size_t page_end = first + field_or<std::size_t>(data, "line_count") - 1;
    const std::string_view remark =
        page.find(support::not_utf8_remark) == page.npos ? "" : support::not_utf8_remark;
    const std::size_t reserved =
        remark.size() + support::page_footer(first, page_end, total).size();
    const std::size_t room =
        first_characters(page, max_chars - std::min(max_chars, reserved)).size();

    std::size_t last = 0;
    std::size_t size = 0;
    for (const std::string_view line : support::split_lines(page)) {
        const std::size_t end = line.data() + line.size() - page.data();
        if (end > room && last > 0)
            break;
        if (std::from_chars(line.data(), line.data() + line.size(), last).ec == std::errc())
            size = end;
    }
    if (last == 0 || last == page_end)
        return std::string(page);
    return fmt::format("{}{}{}", page.substr(0, size), remark,
                       support::page_footer(first, last, total));
}

result_answer cut_middle(post_tool_use& event, std::string_view text, std::size_t max_chars) {
    const std::size_t length = length_of(text);
    const std::string id = id_for(text);
    const bool can_page = event.plugin() != claude::agent_name; // That agent has no read_output.
    const auto kept = event.dry_run() || !can_page ? result<void>()
                                                   : store_full_text(event.directory() / id, text);
    const auto notice = [&](std::size_t offset, std::size_t cut) {
        if (!can_page)
            return fmt::format("\n[{} characters truncated; ask for a smaller part]\n", cut);
        if (!kept)
            return fmt::format("\n[{} characters truncated, and lost]\n", cut);
        return fmt::format(
            "\n[{} characters truncated; see read_output {{\"id\":\"{}\",\"offset\":{}}}]\n", cut,
            id, offset);
    };
    const std::size_t room = max_chars - notice(max_chars, length).size();
    const std::string_view head = head_of(text, room - room / 3);
    const std::string_view tail = tail_of(text, room / 3);
    const std::size_t shown = length_of(head);
    if (kept && can_page)
        event.update_state("latest", json::value(id));
    return {.content =
                fmt::format("{}{}{}", head, notice(shown, length - shown - length_of(tail)), tail),
            .note = kept ? "" : "a long result could not be kept: " + kept.error().message};
}

bool fits(std::string_view text, std::size_t max_chars) {
    return text.size() <= max_chars || length_of(text) <= max_chars;
}

result_answer truncate_result(post_tool_use& event, std::size_t max_chars) {
    const json::object& data = event.data();
    if (fits(event.content(), max_chars) ||
        (event.base_tool() == "read_output" && data.contains("output_id")))
        return {};
    if (event.plugin() != "files" || !data.contains("start_line"))
        return cut_middle(event, event.content(), max_chars);
    std::string page = shorten_page(event.content(), data, max_chars);
    if (!fits(page, max_chars))
        return cut_middle(event, page, max_chars);
    return {.content = std::move(page)};
}

tool_result read_page(std::size_t max_chars, const page_input& input, const tool_call& call) {
    const std::string id = input.id.value_or(field_or<std::string>(call.state(), "latest"));
    const auto text = is_id(id) ? support::read_file(call.directory() / id, max_kept_bytes)
                                : result<std::string>(failure{});
    if (!text)
        return tool_error("This session has no truncated result with that id. Copy the id from "
                          "the notice in the result. To read a file, use read_file.");
    const std::size_t length = length_of(*text);
    const std::size_t offset = input.offset;
    if (offset >= length)
        return tool_error(
            fmt::format("The offset is past the end: there are {} characters.", length));

    const auto notice = [&](std::size_t next) {
        return fmt::format("\n[More: read_output {{\"id\":\"{}\",\"offset\":{}}}]", id, next);
    };
    const std::size_t room = max_chars - notice(length).size();
    const std::string_view rest = after_characters(*text, offset);
    const std::size_t limit = input.limit.value_or(max_chars);
    const std::string_view page =
        limit <= room ? first_characters(rest, limit) : head_of(rest, room);
    const std::size_t next = offset + length_of(page);
    return {.content = std::string(page) + (next < length ? notice(next) : ""),
            .data = {{"output_id", id}, {"offset", offset}, {"end", next}, {"length", length}}};
}

void setup(instance& plugin) {
    const std::size_t max_chars = parse<settings>(plugin.config()).max_chars;
    plugin.on_post_tool_use(
        [max_chars](post_tool_use& event) { return truncate_result(event, max_chars); },
        {.non_blocking = true});
    add_tool<page_input>(plugin,
                         {.name = "read_output",
                          .description = "Read more of a tool result that was truncated.",
                          .risk = risk::read},
                         std::bind_front(read_page, max_chars));
}

} // namespace
} // namespace belay::truncation

BELAY_PLUGIN(.name = "truncate", .version = BELAY_VERSION,
             .description = "Caps long results, and lets the model page through the rest.",
             .config_schema = belay::schema_of<belay::truncation::settings>(),
             .setup = belay::truncation::setup)
