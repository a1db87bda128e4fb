#include "support/secrets/private_keys.hpp"

#include "support/secrets/base64_lines.hpp"
#include "support/secrets/key_content.hpp"

#include <algorithm>

namespace belay::support::credentials {
namespace {

constexpr std::size_t min_line_width = 60;
constexpr std::size_t max_decoded_bytes = 16 * 1024;

/// The widths that PEM, OpenSSH and MIME wrap at.
bool is_wrap_width(std::size_t width) {
    return width == 64 || width == 70 || width == 76;
}

/// Lines of base64 of one width, one after another.
using block = std::vector<run>;

class key_finder {
public:
    key_finder(std::string_view text, secret_spans& found) : text_(text), found_(found) {}

    /// Marks the lines that follow a BEGIN marker, or precede an END marker, as key material.
    void find_by_markers() {
        std::size_t previous = 0;
        for (std::size_t label = text_.find("PRIVATE KEY"); label != std::string_view::npos;
             label = text_.find("PRIVATE KEY", label + 1)) {
            const std::size_t start = label - std::min<std::size_t>(label, 32);
            const std::string_view near = text_.substr(start, label - start + 24);
            const std::size_t opener = near.rfind("----", label - start);
            const std::size_t closer = near.find("----", label - start);
            if (opener == std::string_view::npos || closer == std::string_view::npos)
                continue;
            const std::string_view words = near.substr(opener, closer - opener);
            if (contains(words, "BEGIN "))
                mask_forward({start + opener, skip(chars::hyphen, text_, start + closer)},
                             std::string_view::npos);
            else if (contains(words, "END ") &&
                     text_.substr(previous, label - previous).find_first_of("\n\r\\") !=
                         std::string_view::npos)
                mask_backward(start + opener, std::string_view::npos);
            previous = label;
        }
    }

    /// Without BEGIN or END markers, a key is recognized by its shape and content.
    void find_by_shape() {
        block lines;
        for (auto next = next_wide_run(text_, 0, min_line_width); next;
             next = next_wide_run(text_, next->end, min_line_width)) {
            if (text_[next->begin] == '+' && is_wrap_width(next->width - 1))
                next = run_at(text_, next->begin + 1); // A diff's sign.
            if (has_only(chars::hex, next->in(text_)))
                continue;
            if (!lines.empty() && !continues(lines, *next)) {
                judge(lines);
                lines.clear();
            }
            lines.push_back(*next);
        }
        if (!lines.empty())
            judge(lines);
    }

private:
    void mask(const run& part) { found_.push_back({part.begin, part.end, private_key_kind}); }

    bool starts_key(const run& part) const {
        return is_among("Mb", text_[part.begin]) &&
               starts_private_key(decode_base64(part.in(text_), 24));
    }

    /// Whether this run continues the key whose adjacent line is at `neighbour`.
    bool continues_key(const run& part, std::size_t neighbour) const {
        const std::string_view digits = part.in(text_);
        if (part.width >= 16 && looks_random(digits))
            return true;
        return (part.width >= 16 || !is_plain_word(digits)) && count(chars::letter, digits) > 0 &&
               shares_gutter(text_, part.begin, neighbour);
    }

    std::optional<run> part_after(const run& last) const {
        // `echo $KEY` prints the lines on one, with spaces between.
        const run beside = run_at(text_, skip(chars::blank, text_, last.end));
        const std::string_view rest = text_.substr(skip(chars::blank, text_, beside.end));
        if (beside.width >= 16 ? looks_random(beside.in(text_))
                               : beside.width > 1 && rest.starts_with("-----END"))
            return beside;
        const std::optional<line> below = line_after(text_, last.end);
        const std::optional<run> part = below ? last_run(text_, *below) : std::nullopt;
        return part && continues_key(*part, last.begin) ? part : std::nullopt;
    }

    void mask_forward(run last, std::size_t max_lines) {
        for (; max_lines > 0 && text_[last.end - 1] != '='; --max_lines) {
            const std::optional<run> part = part_after(last);
            if (!part)
                return;
            mask(*part);
            last = *part;
        }
    }

    void mask_backward(std::size_t position, std::size_t max_lines) {
        for (; max_lines > 0; --max_lines) {
            const std::optional<line> above = line_before(text_, position);
            const std::optional<run> part = above ? last_run(text_, *above) : std::nullopt;
            if (!part || !continues_key(*part, position))
                return;
            mask(*part);
            position = part->begin;
        }
    }

    /// The lines of two files in one `grep` differ in their gutters, and so are judged apart.
    bool continues(const block& lines, const run& next) const {
        const run& last = lines.back();
        if (next.width != last.width || starts_key(next) ||
            !(is_wrap_width(last.width) || starts_key(lines.front())))
            return false;
        if (next.begin - last.end <= 2)
            return true;
        const std::optional<line> below = line_after(text_, last.end);
        return below && next.begin >= below->begin && next.begin < below->end &&
               shares_gutter(text_, next.begin, last.begin);
    }

    /// Whether the line is a marker of something else than a private key, beside this run.
    bool is_public_marker(const std::optional<line>& near, std::string_view opener,
                          const run& part) const {
        const std::size_t marker = near ? near->in(text_).rfind(opener) : std::string_view::npos;
        return marker != std::string_view::npos &&
               !contains(near->in(text_).substr(marker), "PRIVATE") &&
               (shares_gutter(text_, part.begin, near->begin + marker) ||
                shares_gutter(text_, near->begin + marker, part.begin));
    }

    bool is_labelled_public(const block& lines) const {
        if (is_public_marker(line_before(text_, lines.front().begin), "-----BEGIN ", lines.front()))
            return true;
        std::optional<line> below = line_after(text_, lines.back().end);
        if (below && !contains(below->in(text_), "-----"))
            below = line_after(text_, below->end); // Past the short last line.
        return is_public_marker(below, "-----END ", lines.back());
    }

    /// Rules out other text that is as wide as a PEM line: a SHA-384 digest, the base64 alphabet,
    /// or part of a longer name.
    bool is_false_positive(const run& part) const {
        const std::size_t start = part.begin - std::min<std::size_t>(part.begin, 14);
        const std::string_view before = text_.substr(start, part.begin - start);
        const auto labels = {"sha384", "SHA384", "sha-384", "hash\"",
                             "hash: ", "digest", "checksum"};
        return std::ranges::any_of(labels, [&](auto label) { return contains(before, label); }) ||
               contains(part.in(text_), "ABCDEFGHIJKLM") || before.ends_with('_') ||
               is(chars::underscore | chars::hyphen, at(text_, part.end));
    }

    bool is_key(const block& lines) const {
        if (starts_key(lines.front()))
            return true;
        const bool is_wrapped = is_wrap_width(lines.front().width);
        if (!is_wrapped && !is_text(decode_base64(lines.front().in(text_), 36)))
            return false;
        std::string digits;
        for (std::size_t index = 0; index < lines.size() && digits.size() < max_decoded_bytes;
             ++index)
            digits += lines[index].in(text_).substr(0, max_decoded_bytes);

        // A kubeconfig or a Secret holds a key's whole file in base64 once more.
        const std::string bytes = decode_base64(digits, max_decoded_bytes);
        if (is_text(bytes)) {
            secret_spans inner;
            find_private_keys(bytes, inner);
            return !inner.empty();
        }
        return is_wrapped && looks_random(digits) && !is_known_public(bytes) &&
               (lines.size() > 1 || !is_false_positive(lines.front())) &&
               !is_labelled_public(lines);
    }

    void judge(const block& lines) {
        if (!is_key(lines))
            return;
        for (const run& part : lines)
            mask(part);
        if (lines.size() > 1 || is_wrap_width(lines.front().width))
            mask_forward(lines.back(), 1);
        // `tail -c` starts in the middle of a line.
        if (const std::size_t first = lines.front().begin;
            first <= lines.front().width && !starts_key(lines.front()))
            mask_backward(first, 1);
    }

    std::string_view text_;
    secret_spans& found_;
};

} // namespace

void find_private_keys(std::string_view text, secret_spans& found) {
    key_finder finder(text, found);
    finder.find_by_markers();
    finder.find_by_shape();
}

} // namespace belay::support::credentials
