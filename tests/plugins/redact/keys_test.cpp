#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tests/plugins/redact/samples.hpp"
#include "tests/support/certificates.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

using namespace belay;
using test::contains;
using test::lacks;
using test::masked;

namespace {

/// How tools print line {0}, whose text is {1}.
constexpr auto line_forms = std::to_array<std::string_view>(
    {"{1}\n", "{1}\r\n", "{0:>6}\t{1}\n", "certs/tls.pem:{0}:{1}\n", "certs/tls.pem-{0}-{1}\n",
     "+{1}\n", "-{1}\n", "> {1}\n", "    {1}\n", "{1}\\n", "{1}\\\\n", "{1}\\r\\n", "# {1}\n",
     "{0}\t    \"{1}\\n\" +\n", "2026-01-02T03:04:{0:02}Z INFO app: {1}\n",
     "{{\"line\":{0},\"log\":\"{1}\"}}\n"});

std::string print(std::span<const std::string> lines, std::string_view form) {
    std::string text;
    for (std::size_t index = 0; index < lines.size(); ++index)
        text += fmt::format(fmt::runtime(form), index + 8, lines[index]);
    return text;
}

std::vector<std::string> lines_of(const std::string& text) {
    const auto lines = support::split_lines(text);
    return {lines.begin(), lines.end()};
}

std::string base64(std::string_view bytes) {
    std::vector<unsigned char> digits(bytes.size() * 2 + 4);
    const int size =
        EVP_EncodeBlock(digits.data(), reinterpret_cast<const unsigned char*>(bytes.data()),
                        static_cast<int>(bytes.size()));
    return {digits.begin(), digits.begin() + size};
}

} // namespace

BOOST_AUTO_TEST_SUITE(private_keys)

BOOST_AUTO_TEST_CASE(every_page_is_masked_in_every_form) {
    for (const std::size_t width : {64, 70, 76}) {
        const std::vector<std::string> key = test::key_file(width);
        for (const std::string_view form : line_forms) {
            for (std::size_t first = 0; first < key.size(); ++first) {
                for (std::size_t size = 1; first + size <= key.size(); ++size) {
                    if (size == 1 && first == key.size() - 2)
                        continue; // The short line alone is known only from its file.
                    const auto page = std::span(key).subspan(first, size);
                    const std::string before = print(page, form);
                    const std::string after = masked(before);
                    for (const std::string& line : page)
                        BOOST_TEST_REQUIRE((line.starts_with("--")
                                                ? contains(after, line)
                                                : lacks(after, line.substr(4, 12))));
                    BOOST_TEST(std::ranges::count(after, '\n') == std::ranges::count(before, '\n'));
                }
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(only_the_key_material_is_masked) {
    const auto key = test::key_file();
    BOOST_TEST(
        masked(fmt::format("3\t{}\n4\t{}\n5\t{}\n6\tnext: line\n", key[5], key[7], key[8])) ==
        fmt::format("3\t{0}\n4\t{0}\n5\t{1}\n6\tnext: line\n", "[redacted:private-key]", key[8]));
    BOOST_TEST(masked("+" + key[1] + "\n") == "+[redacted:private-key]\n");
    const std::string code = fmt::format("if (line == \"{}\")\n    return parseKey;\n", key[0]);
    BOOST_TEST(masked(code) == code);
}

BOOST_AUTO_TEST_CASE(a_real_key_is_masked_however_it_is_packed) {
    const std::string pem = test::certificate_authority().issue().key;
    const std::vector<std::string> lines = lines_of(pem);
    const std::string body = print(std::span(lines).subspan(1, lines.size() - 2), "{1}");
    std::string slashes_escaped;
    for (const char digit : print(lines, "{1}\\n"))
        slashes_escaped += digit == '/' ? "\\/" : std::string(1, digit);

    for (const std::string& text :
         {support::to_json_text(json::object{{"private_key", pem}}), "KEY=" + pem, slashes_escaped,
          print(lines, "{1} "), print(lines, "{1}"), "blob " + body})
        for (std::size_t start = 0; start + 8 <= body.size(); start += 8)
            BOOST_TEST_REQUIRE(lacks(masked(text), body.substr(start, 8)));
    BOOST_TEST(masked("tls.pem: " + base64(pem)) == "tls.pem: [redacted:private-key]");
}

BOOST_AUTO_TEST_CASE(a_certificate_stays_and_the_key_beside_it_is_masked) {
    const auto identity = test::certificate_authority().issue();
    const std::vector<std::string> lines = lines_of(identity.certificate);
    const std::string secret = test::key_file()[3];
    for (const std::string_view form : line_forms) {
        for (const auto page : {std::span(lines), std::span(lines).first(3),
                                std::span(lines).subspan(1, 2), std::span(lines).last(4)})
            BOOST_TEST(masked(print(page, form)) == print(page, form));
        const std::string both = print(lines, form) + print({&secret, 1}, form);
        BOOST_TEST(lacks(masked(both), secret));
        BOOST_TEST(contains(masked(both), lines[2]));
    }
    BOOST_TEST(lacks(masked(fmt::format("a.crt:2:{}\nb.pem:3:{}\n", lines[1], secret)), secret));
    const std::string packed = "certificate-authority-data: " + base64(identity.certificate);
    BOOST_TEST(masked(packed) == packed);
}

BOOST_AUTO_TEST_SUITE_END()
