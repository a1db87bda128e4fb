#include "support/secrets/named_secrets.hpp"

#include "support/secrets/long_values.hpp"
#include "support/secrets/values.hpp"

namespace belay::support::credentials {

void named_secret_finder::after_scheme(std::size_t position, bool is_header) {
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
    if (is_token && !is_placeholder(token) && !is_parameter && at(text_, end) != '(')
        spans_.push_back({begin, end, "token"});
}

name_rating named_secret_finder::rate(std::string_view word, std::size_t begin) const {
    if (begin < pending_until_ &&
        (word == "value" ||
         (word == "default" && at(text_, skip(chars::blank, text_, begin + word.size())) == '=')))
        return pending_rating_;
    if (word == "value" && at(text_, begin - 1) == '"') { // An output in Terraform's state.
        const std::string_view rest = text_.substr(begin, 300);
        const std::string_view members = rest.substr(0, rest.find('}'));
        if (contains(members, R"("sensitive": true)") || contains(members, R"("sensitive":true)"))
            return {secrecy::always, "password"};
    }
    if (is_among("?&", at(text_, begin - 1)) && (word == "sig" || word.ends_with("-Signature")))
        return {secrecy::if_opaque, "token"};
    return rate_name(word);
}

// `${NAME:-default}` and Spring's `${NAME:default}`. `begin` is where the name starts.
void named_secret_finder::after_reference(std::size_t begin, name_rating outer) {
    const std::size_t colon = skip(chars::word | chars::dot, text_, begin);
    const std::string_view name = text_.substr(begin, colon - begin);
    const bool is_shell = is_among("-=", at(text_, colon + 1));
    scanned_until_ = std::max(scanned_until_, colon);
    if (at(text_, colon) != ':' || is_among("?+", at(text_, colon + 1)) ||
        (!is_shell && !is_upper_snake(name) && !contains(name, ".")))
        return;
    const std::size_t start = colon + (is_shell ? 2 : 1);
    const std::string_view rest = text_.substr(start, 300);
    const std::size_t size = rest.find_first_of("}\r\n");
    if (at(rest, size) != '}')
        return;
    const name_rating rating = outer.secrecy == secrecy::none ? rate_name(name) : outer;
    const assignment fallback{begin, name, notation::tight, start, start + size, true};
    if (rating.secrecy != secrecy::none &&
        !has_only(chars::digit, rest.substr(0, std::min(size, rest.find(':')))) &&
        is_credential(text_, fallback, rating.secrecy))
        spans_.push_back({fallback.begin, fallback.end, rating.kind});
}

void named_secret_finder::judge(assignment& found, name_rating rating) {
    const std::string_view value = found.value(text_);
    if (value.starts_with("${"))
        return after_reference(found.begin + 2, rating);
    if (value.starts_with('{') && !found.is_quoted) { // As in `"password": {"value": …}`.
        pending_rating_ = rating;
        pending_until_ = found.begin + 80;
        return;
    }
    if (const auto end = rating.secrecy == secrecy::if_random
                             ? std::nullopt
                             : find_in_block(text_, found, rating.kind, spans_)) {
        scanned_until_ = *end;
    } else if ((rating.kind == "password" && extend_over_words(text_, found)) ||
               is_credential(text_, found, rating.secrecy)) {
        scanned_until_ = found.end;
        spans_.push_back({found.begin, found.end, rating.kind});
    }
}

void named_secret_finder::judge_element_text(std::string_view name, std::size_t begin) {
    if (pending_rating_.secrecy == secrecy::none)
        return;
    assignment found{begin, name, notation::element, begin};
    read_value(text_, found);
    judge(found, pending_rating_);
}

void named_secret_finder::after_word(std::size_t begin, std::size_t end) {
    const std::string_view word = text_.substr(begin, end - begin);
    if (begin < scanned_until_)
        return;
    if ((word == "Bearer" || word == "bearer") && at(text_, end) == ' ')
        return after_scheme(end, false);
    if (text_.substr(0, begin).ends_with("${"))
        return after_reference(begin, {});
    if (text_.substr(0, begin).ends_with("variable \"")) { // Terraform's, whose `default` follows.
        const std::string_view block = text_.substr(end, 400);
        pending_rating_ = rate_name(word);
        pending_until_ = end + std::min(block.find('}'), block.size());
        return;
    }
    std::optional<assignment> found = read_separator(text_, begin, end);
    if (!found)
        return;
    const name_rating rating = rate(word, begin);
    const bool names_next_value = word == "name" || word == "key";
    if (rating.secrecy == secrecy::none && !names_next_value)
        return;

    read_value(text_, *found);
    // In `password: str = "…"` the first value is a type.
    if (found->notation == notation::colon && text_.substr(found->end, 3) == " = ") {
        found->notation = notation::spaced;
        found->begin = found->end + 3;
        read_value(text_, *found);
    }
    const std::string_view value = found->value(text_);
    if (value.size() > 100)
        scanned_until_ = found->end;

    if (names_next_value) {
        pending_rating_ =
            has_only(chars::word | chars::dot, value) ? rate_name(value) : name_rating{};
        pending_until_ = found->end + (word == "key" ? 40 : 200);
        if (found->is_quoted &&
            text_.substr(found->end, 2) == "\">") // `<property name="…">value</`
            judge_element_text(value, found->end + 2);
    } else if (name_ends_with(word, "authorization")) {
        const std::size_t scheme_end = skip(chars::letter, text_, found->begin);
        const bool has_scheme = at(text_, scheme_end) == ' ';
        after_scheme(has_scheme ? scheme_end : found->begin, has_scheme);
    } else if (name_ends_with(word, "cookie") &&
               contains(value.substr(0, value.find_last_not_of('=')), "=")) {
        scanned_until_ = find_in_cookies(text_, found->begin, spans_);
    } else {
        judge(*found, rating);
    }
}

} // namespace belay::support::credentials
