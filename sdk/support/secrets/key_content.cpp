#include "support/secrets/key_content.hpp"

#include "support/secrets/scanning.hpp"

#include <algorithm>

namespace belay::support::credentials {
namespace {

using namespace std::string_view_literals;

constexpr auto digit_values = [] {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint8_t, 256> values{};
    for (std::size_t value = 0; value < digits.size(); ++value)
        values[static_cast<unsigned char>(digits[value])] = static_cast<std::uint8_t>(value);
    return values;
}();

/// What is inside the DER sequence that the bytes start with; empty if they start with none.
std::string_view sequence_content(std::string_view bytes) {
    if (bytes.size() < 8 || bytes[0] != '\x30')
        return {};
    const auto length = static_cast<unsigned char>(bytes[1]);
    if (length > 0x82)
        return {};
    return bytes.substr(length < 0x80 ? 2 : length - 0x80 + 2);
}

bool starts_with_any(std::string_view bytes, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return bytes.starts_with(start); });
}

} // namespace

std::string decode_base64(std::string_view text, std::size_t max_bytes) {
    std::string bytes(std::min(max_bytes, text.size() * 3 / 4), '\0');
    std::size_t size = 0;
    unsigned bits = 0;
    int bit_count = 0;
    for (std::size_t index = 0; index < text.size() && size < bytes.size(); ++index) {
        if (!is(chars::base64, text[index]))
            continue;
        bits = bits << 6 | digit_values[static_cast<unsigned char>(text[index])];
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[size++] = static_cast<char>(bits >> bit_count);
        }
    }
    bytes.resize(size);
    return bytes;
}

bool starts_private_key(std::string_view bytes) {
    // A version number comes first, or the name of a password-based cipher (PKCS #5).
    const std::string_view content = sequence_content(bytes);
    return starts_with_any(content, {"\2\1\0\2"sv, "\2\1\0\x30"sv, "\2\1\1\4"sv, "\2\1\1\x30"sv,
                                     "\2\1\3\x30"sv}) ||
           sequence_content(content).starts_with("\6\x09\x2a\x86\x48\x86\xf7\x0d\1\5") ||
           bytes.starts_with("openssh-key-v1");
}

bool is_known_public(std::string_view bytes) {
    // X.509's names (2.5.4) and extensions (2.5.29).
    if (contains(bytes, "\6\3\x55\4") || contains(bytes, "\6\3\x55\x1d"))
        return true;
    return starts_with_any(
               sequence_content(sequence_content(bytes)),
               {"\xa0\3\2\1"sv, "\6\x09\x2a\x86"sv, "\6\7\x2a\x86"sv, "\6\3\x2b\x65"sv}) ||
           starts_with_any(bytes, {"\x89PNG"sv, "\xff\xd8\xff"sv, "GIF8"sv, "%PDF"sv, "PK\3\4"sv,
                                   "\x1f\x8b\x08"sv, "RIFF"sv, "SSHSIG"sv});
}

bool is_text(std::string_view bytes) {
    const auto is_printable = [](char byte) {
        return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t';
    };
    return std::ranges::count_if(bytes, is_printable) * 10 >= std::ssize(bytes) * 9;
}

} // namespace belay::support::credentials
