#include "text_edit.hpp"

#include "support/text/text.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace belay::files {
namespace {

using std::string_view;
/// A text with each CRLF turned into LF, and a mapping back to the original offsets.
class lf_text {
public:
    lf_text(string_view original, bool convert) {
        for (std::size_t end = 0;
             convert && (end = original.find("\r\n")) != std::string_view::npos;) {
            text_.append(original.substr(0, end));
            shortened_.push_back(text_.size());
            original.remove_prefix(end + 1);
        }
        text_.append(original);
    }

    string_view text() const { return text_; }

    std::size_t original_offset(std::size_t offset) const {
        return offset + (std::ranges::lower_bound(shortened_, offset) - shortened_.begin());
    }

    bool was_crlf(std::size_t line_end) const {
        return std::ranges::binary_search(shortened_, line_end);
    }

    bool mostly_crlf() const {
        return 2 * std::ssize(shortened_) > std::ranges::count(text_, '\n');
    }

private:
    std::string text_;
    std::vector<std::size_t> shortened_; // Where the LFs are that lost a CR.
};

std::string with_crlf(string_view text) {
    std::string converted;
    for (const char byte : text) {
        if (byte == '\n')
            converted += '\r';
        converted += byte;
    }
    return converted;
}

/// memmem is linear, where string_view::find is not.
std::size_t find_from(string_view text, string_view part, std::size_t start) {
    const void* found =
        ::memmem(text.data() + start, text.size() - start, part.data(), part.size());
    return found ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

std::size_t line_at(string_view text, std::size_t offset) {
    return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

std::string without_blanks(string_view text) {
    std::string rest(text);
    std::erase_if(rest, [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; });
    return rest;
}

failure explain_no_match(string_view text, string_view from) {
    const std::string dense_text = without_blanks(text);
    const std::string dense_from = without_blanks(from);
    const std::size_t digits = from.find_first_not_of("0123456789");
    std::string advice = "Read the file again, and copy the text exactly";
    if (const auto at = find_from(dense_text, dense_from, 0);
        at != std::string_view::npos && !dense_from.empty())
        advice = fmt::format("The text at line {} differs only in white space: copy it exactly",
                             line_at(dense_text, at));
    else if (from.find("[redacted:") != string_view::npos ||
             from.find("[secret:") != string_view::npos)
        advice = "It holds a mask, and the file has a credential there: match the text beside it";
    else if (digits > 0 && digits != std::string_view::npos && from[digits] == '\t')
        advice = "Leave out the line number and tab that read_file puts before each line";
    else if (from.find("\uFFFD") != std::string_view::npos)
        advice = "\uFFFD stands for bytes that are not UTF-8: match the text beside them";
    return fail("old_string was not found. {}", advice);
}

failure explain_several(string_view text, const std::vector<std::size_t>& places) {
    constexpr std::size_t max_listed = 10;
    std::string lines;
    for (std::size_t index = 0; index < std::min(places.size(), max_listed); ++index)
        lines += fmt::format("{}{}", index > 0 ? ", " : "", line_at(text, places[index]));
    return fail("old_string occurs {} times (lines {}{}). Add the text around it to single one "
                "out, or set replace_all",
                places.size(), lines, places.size() > max_listed ? ", …" : "");
}

result<std::vector<std::size_t>> find_places(string_view text, string_view from, bool all) {
    std::vector<std::size_t> places;
    for (std::size_t at = 0; (at = find_from(text, from, at)) != std::string_view::npos;
         at += from.size())
        places.push_back(at);
    if (places.empty())
        return explain_no_match(text, from);
    if (!all && places.size() == 1)
        if (const auto overlapping = find_from(text, from, places[0] + 1);
            overlapping != std::string_view::npos)
            places.push_back(overlapping);
    if (!all && places.size() > 1)
        return explain_several(text, places);
    return places;
}

} // namespace

std::string in_style_of(string_view original, string_view content) {
    const string_view bom =
        original.substr(0, original.size() - support::without_bom(original).size());
    if (!bom.empty())
        content = support::without_bom(content);
    const bool convert =
        content.find("\r\n") == std::string_view::npos && lf_text(original, true).mostly_crlf();
    return std::string(bom) + (convert ? with_crlf(content) : std::string(content));
}

result<edited_text> replace_text(string_view text, string_view from, string_view to,
                                 bool replace_all) {
    if (from.empty())
        return fail("old_string is empty. To write a whole file, use write_file");
    if (from == to)
        return fail("old_string and new_string are the same");
    const bool convert = from.find('\r') == std::string_view::npos;
    const lf_text plain(text, convert);
    const auto places = find_places(plain.text(), from, replace_all);
    if (!places)
        return places.error();

    // The strings' common prefix and suffix are not rewritten, so they keep their line ends.
    const lf_text plain_to(to, convert);
    to = plain_to.text();
    const std::size_t head = std::ranges::mismatch(from, to).in1 - from.begin();
    from.remove_prefix(head);
    to.remove_prefix(head);
    const std::size_t tail =
        std::mismatch(from.rbegin(), from.rend(), to.rbegin(), to.rend()).first - from.rbegin();
    from.remove_suffix(tail);
    to.remove_suffix(tail);

    const std::string crlf_to = with_crlf(to);
    const std::size_t last_line_end = plain.text().rfind('\n');
    edited_text edited{.replacements = places->size()};
    std::size_t copied = 0;
    std::size_t line_end = plain.text().find('\n');
    for (const std::size_t place : *places) {
        const std::size_t start = place + head;
        if (line_end < start)
            line_end = plain.text().find('\n', start);
        edited.text.append(text, copied, plain.original_offset(start) - copied);
        edited.text.append(plain.was_crlf(std::min(line_end, last_line_end)) ? crlf_to : to);
        copied = plain.original_offset(start + from.size());
        if (edited.text.size() + text.size() - copied > max_file_bytes)
            return fail("the file would be larger than the limit of {} bytes", max_file_bytes);
    }
    edited.text.append(text, copied);
    return edited;
}

} // namespace belay::files
