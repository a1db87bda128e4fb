#include "audit/html.hpp"

#include "support/secrets/sha256.hpp"
#include "support/text/base64.hpp"
#include "support/text/text.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace belay::audit {
namespace {

std::string base64_sha256(std::string_view bytes) {
    return support::to_base64(boost::algorithm::unhex(support::sha256_hex(bytes)));
}

} // namespace

std::string html::source_of(std::string_view text) {
    std::string source;
    for (const char byte :
         support::printable(boost::replace_all_copy(std::string(text), "\r\n", "\n"))) {
        switch (byte) {
        case '&':
            source += "&amp;";
            break;
        case '<':
            source += "&lt;";
            break;
        case '>':
            source += "&gt;";
            break;
        case '"':
            source += "&quot;";
            break;
        case '\'':
            source += "&#39;";
            break;
        default:
            source += byte;
        }
    }
    return source;
}

std::string html::page(std::string_view title, std::string_view style_sheet, const html& body) {
    return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}
</body>
</html>
)",
                       base64_sha256(style_sheet), source_of(title), style_sheet, body.source_);
}

} // namespace belay::audit
