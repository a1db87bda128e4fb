// The speed of `redact` on kinds of text, each at two sizes: equal rates mean linear time.
// With files as arguments it measures those, and prints the lines that it masks in them.
#include "redact/redactor.hpp"
#include "support/fs/file.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <ctime>
#include <functional>
#include <limits>
#include <random>

namespace {

using namespace belay;

std::string random_text(std::string_view alphabet, std::size_t length) {
    static std::mt19937 random(1);
    std::string text(length, ' ');
    std::ranges::generate(text, [&] { return alphabet[random() % alphabet.size()]; });
    return text;
}

std::string base64(std::size_t length) {
    return random_text("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", length);
}

std::string hex(std::size_t length) {
    return random_text("0123456789abcdef", length);
}

/// The best of five runs, in processor time.
double megabytes_a_second(const std::string& text) {
    std::clock_t best = std::numeric_limits<std::clock_t>::max();
    for (int round = 0; round < 5; ++round) {
        const std::clock_t start = std::clock();
        redact::redactor().masked(text);
        best = std::min(best, std::clock() - start);
    }
    return static_cast<double>(text.size()) / 1e6 / (static_cast<double>(best) / CLOCKS_PER_SEC);
}

void measure(std::string_view name, const std::function<std::string()>& piece) {
    fmt::print("{:<24}", name);
    std::string text;
    for (const std::size_t size : {1'000'000, 8'000'000}) {
        while (text.size() < size)
            text += piece();
        fmt::print("{:>8.0f}", megabytes_a_second(text));
    }
    fmt::print("\n");
}

void measure_files(std::span<char*> paths) {
    std::string all;
    for (const char* path : paths) {
        const result<std::string> text = support::read_file(path, std::size_t{1} << 30);
        if (!text) {
            fmt::print(stderr, "{}\n", text.error().message);
            continue;
        }
        all += *text;
        const std::string masked = redact::redactor().masked(*text).value_or("");
        for (const std::string_view line : support::split_lines(masked))
            if (line.find("[redacted:") != std::string_view::npos)
                fmt::print("{}: {}\n", path, support::shorten(line, 200));
    }
    fmt::print("{} bytes at {:.0f} MB/s\n", all.size(), megabytes_a_second(all));
}

} // namespace

int main(int count, char** arguments) {
    if (count > 1) {
        measure_files({arguments + 1, arguments + count});
        return 0;
    }
    fmt::print("{:<24}{:>8}{:>8}\n", "MB/s on", "1 MB", "8 MB");
    measure("code", [] {
        return fmt::format("12\t    const auto token = lexer.next(state_{}); // Reads one more.\n"
                           "13\t    if (token.kind == kind::end)\n14\t        return result;\n",
                           hex(2));
    });
    measure("JSON log", [] {
        return fmt::format(R"({{"time":"2026-01-02T03:04:05Z","level":"info","trace":"{}",)"
                           R"("url":"https://example.com/a?b=1","message":"request served"}})"
                           "\n",
                           hex(32));
    });
    measure("lock file", [] {
        return fmt::format("  \"version\": \"1.2.3\",\n  \"integrity\": \"sha512-{}==\",\n",
                           base64(86));
    });
    measure("only passwords", [] { return fmt::format("DB_PASSWORD={}\n", hex(24)); });
    measure("only key lines", [] { return fmt::format("7\t{}\n", base64(64)); });
    measure("one base64 line", [] { return base64(4096); });
    for (const char* piece : {"a", " ", "token=", "a://b:", "Bearer ", "eyJ.", "password=a,", "\\n",
                              "-----END PRIVATE KEY-----"})
        measure(fmt::format("\"{:.12}\" repeated", piece), [&] { return piece; });
}
