#include "schema/pattern.hpp"

#include "support/text/text.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <charconv>
#include <cstdlib>

namespace belay::schema {
namespace {

constexpr std::uint32_t heap_limit_kib = 256 * 1024;

template <auto Free>
struct freed_by {
    void operator()(auto* object) const { Free(object); }
};

template <class T, auto Free>
using owned = std::unique_ptr<T, freed_by<Free>>;

std::string error_text(int code) {
    std::array<PCRE2_UCHAR, 256> text{};
    pcre2_get_error_message(code, text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
}

/// The value of a `\uXXXX` at the start of the text, or 0.
unsigned code_unit(std::string_view text) {
    unsigned unit = 0;
    if (text.size() >= 6 && text.starts_with("\\u"))
        std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
    return unit;
}

/// ECMAScript's long names of the general categories, each before the name that PCRE2 knows.
constexpr std::string_view category_names =
    " Letter=L Cased_Letter=L& LC=L& Uppercase_Letter=Lu Lowercase_Letter=Ll Titlecase_Letter=Lt"
    " Modifier_Letter=Lm Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn"
    " Spacing_Mark=Mc Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl"
    " Other_Number=No Punctuation=P punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd"
    " Open_Punctuation=Ps Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf"
    " Other_Punctuation=Po Symbol=S Math_Symbol=Sm Currency_Symbol=Sc Modifier_Symbol=Sk"
    " Other_Symbol=So Separator=Z Space_Separator=Zs Line_Separator=Zl Paragraph_Separator=Zp"
    " Other=C Control=Cc cntrl=Cc Format=Cf Surrogate=Cs Private_Use=Co Unassigned=Cn"
    " Assigned=^Cn ";

/// PCRE2's name for what stands between the braces of `\p{…}`.
std::string_view translate_property(std::string_view name) {
    for (const std::string_view prefix : {"General_Category=", "gc="})
        if (name.starts_with(prefix))
            name.remove_prefix(prefix.size());
    const std::size_t found = category_names.find(fmt::format(" {}=", name));
    if (found == category_names.npos)
        return name;
    const std::string_view rest = category_names.substr(found + name.size() + 2);
    return rest.substr(0, rest.find(' '));
}

/// Consumes the escape at the start of `rest`, and returns its PCRE2 equivalent.
std::string translate_escape(std::string_view& rest, bool in_class) {
    if (const unsigned high = code_unit(rest); high >> 10 == 0xD800 >> 10) {
        if (const unsigned low = code_unit(rest.substr(6)); low >> 10 == 0xDC00 >> 10) {
            rest.remove_prefix(12);
            return fmt::format("\\u{{{:x}}}", 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF));
        }
    }
    const std::string_view escape = rest.substr(0, 2);
    rest.remove_prefix(escape.size());

    if ((escape == "\\p" || escape == "\\P") && rest.starts_with('{')) {
        const std::string_view name = rest.substr(1, rest.find('}') - 1);
        rest.remove_prefix(1 + name.size());
        return fmt::format("{}{{{}", escape, translate_property(name));
    }

    const std::string spaces = R"(\s\p{Z}\ufeff\t)";
    std::string text(escape);
    if (escape == "\\s")
        text = in_class ? spaces : "[" + spaces + "]";
    else if (escape == "\\S" && !in_class)
        text = "[^" + spaces + "]";
    else if (escape == "\\v")
        text = "\\x0b";

    // In `[\w-.]` the hyphen is a literal.
    if (in_class && rest.starts_with('-') && escape.find_first_of("dDsSwW") == 1) {
        text += "\\-";
        rest.remove_prefix(1);
    }
    return text;
}

/// Rewrites the parts of ECMAScript's dialect for which PCRE2 has no option.
std::string translate(std::string_view rest) {
    std::string text;
    bool in_class = false;
    while (!rest.empty()) {
        const char next = rest.front();
        if (next == '\\') {
            text += translate_escape(rest, in_class);
            continue;
        }
        if (next == '[' || next == ']')
            in_class = next == '[';
        text += next;
        rest.remove_prefix(1);
    }
    return text;
}

/// PCRE2's own match limit starts afresh at each position and does not count scanning, so it lets
/// `[a-z]+\d` take quadratic time. This counts each step and each character that is crossed.
struct work_meter {
    std::int64_t& work_left;
    std::int64_t position = 0;

    static int step(pcre2_callout_block* block, void* data) {
        auto& self = *static_cast<work_meter*>(data);
        const auto now = static_cast<std::int64_t>(block->current_position);
        self.work_left -= 2 + std::abs(now - self.position) / 4;
        self.position = now;
        return self.work_left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
    }
};

} // namespace

struct pattern::compiled {
    std::string expression;
    owned<pcre2_code, pcre2_code_free> code;
};

result<pattern> pattern::compile(std::string_view expression, anchoring where) {
    std::uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                            PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C |
                            PCRE2_AUTO_CALLOUT;
    if (where == anchoring::whole_text)
        options |= PCRE2_ANCHORED | PCRE2_ENDANCHORED;
    const owned<pcre2_compile_context, pcre2_compile_context_free> context(
        pcre2_compile_context_create(nullptr));
    pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
    pcre2_set_compile_extra_options(context.get(),
                                    PCRE2_EXTRA_ALT_BSUX | PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);

    const std::string text = translate(expression);
    int error = 0;
    PCRE2_SIZE offset = 0;
    auto made = std::make_shared<compiled>();
    made->expression = expression;
    made->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.c_str()), text.size(), options,
                                   &error, &offset, context.get()));
    if (!made->code)
        return fail("\"{}\" is not a valid regular expression: {}",
                    support::shorten(expression, 200), error_text(error));
    return pattern(std::move(made));
}

result<bool> pattern::matches(std::string_view text) const {
    std::int64_t work_left = work_limit;
    return matches(text, work_left);
}

result<bool> pattern::matches(std::string_view text, std::int64_t& work_left) const {
    const owned<pcre2_match_data, pcre2_match_data_free> data(pcre2_match_data_create(1, nullptr));
    const owned<pcre2_match_context, pcre2_match_context_free> context(
        pcre2_match_context_create(nullptr));
    work_meter work{work_left};
    pcre2_set_callout(context.get(), work_meter::step, &work);
    pcre2_set_match_limit(context.get(), work_limit);
    pcre2_set_heap_limit(context.get(), heap_limit_kib);

    work_left -= 32 + std::ssize(text) / 4;
    const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
    const int found =
        pcre2_match(compiled_->code.get(), subject, text.size(), 0, 0, data.get(), context.get());
    if (found >= PCRE2_ERROR_NOMATCH)
        return found != PCRE2_ERROR_NOMATCH;
    return fail("the pattern \"{}\" cannot be decided on this text: {}",
                support::shorten(expression(), 200), error_text(found));
}

const std::string& pattern::expression() const {
    return compiled_->expression;
}

} // namespace belay::schema
