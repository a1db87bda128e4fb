#include "named_secrets.hpp"

#include "values.hpp"

namespace belay::redact {

std::optional<finding> named_secret_finder::after_scheme(std::size_t position,
                                                         bool is_header) const {
    constexpr unsigned token68 = chars::word | chars::base64 | chars::dot | chars::equals;
    const std::size_t begin = skip(chars::blank, text_, position);
    std::size_t end = begin;
    while (is(token68, at(text_, end)) || is_among("~%|:", at(text_, end)))
        ++end;
    while (end > begin && is_among(".:", text_[end - 1]))
        --end;
    const std::string_view token = text_.substr(begin, end - begin);
    const bool is_token =
        fits_secrecy(token, secrecy::if_opaque) ||
        (is_header && token.size() >= 8 && !is_plain_word(token) && !is_about_a_credential(token));
    // Neither a call, nor a challenge's `realm="…"`.
    const bool is_parameter = token.ends_with('=') && has_only(chars::lower | chars::underscore,
                                                               token.substr(0, token.size() - 1));
    if (!is_token || is_placeholder(token) || is_parameter || at(text_, end) == '(')
        return std::nullopt;
    return finding{begin, end, "token"};
}

name_rating named_secret_finder::rate(std::string_view word, std::size_t begin) const {
    if (word == "value" && begin < listed_until_)
        return listed_;
    if (is_among("?&", at(text_, begin - 1)) && (word == "sig" || word.ends_with("-Signature")))
        return {secrecy::if_opaque, "token"};
    return rate_name(word);
}

std::optional<finding> named_secret_finder::after_word(std::size_t begin, std::size_t end) {
    const std::string_view word = text_.substr(begin, end - begin);
    if (begin < judged_until_)
        return std::nullopt;
    if ((word == "Bearer" || word == "bearer") && at(text_, end) == ' ')
        return after_scheme(end, false);
    std::optional<assignment> found = read_separator(text_, begin, end);
    if (!found)
        return std::nullopt;
    const name_rating rating = rate(word, begin);
    const bool is_header = name_ends_with(word, "authorization");
    if (rating.secrecy == secrecy::none && !is_header && word != "name")
        return std::nullopt;

    read_value(text_, *found);
    // In `password: str = "…"` the first value is a type.
    if (found->notation == notation::colon && text_.substr(found->end, 3) == " = ") {
        found->notation = notation::spaced;
        found->begin = found->end + 3;
        read_value(text_, *found);
    }
    const std::string_view value = found->value(text_);
    if (value.size() > 100)
        judged_until_ = found->end;

    if (is_header) {
        const std::size_t scheme_end = skip(chars::letter, text_, found->begin);
        const bool has_scheme = at(text_, scheme_end) == ' ';
        return after_scheme(has_scheme ? scheme_end : found->begin, has_scheme);
    }
    if (word == "name") {
        listed_ = has_only(chars::word, value) ? rate_name(value) : name_rating{};
        listed_until_ = found->end + 200;
    } else if (is_credential(text_, *found, rating.secrecy)) {
        judged_until_ = found->end;
        return finding{found->begin, found->end, rating.kind};
    }
    return std::nullopt;
}

} // namespace belay::redact
