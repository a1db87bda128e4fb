// The least that a client of the scripted model can do: no JSON parser, no checks and no journal.
// Usage: floor_bench PORT
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <string>

namespace {

void send_request(int server, std::string& history) {
    std::string end = "]}";
    std::string head = "POST /v1/chat/completions HTTP/1.1\r\nHost: model\r\nContent-Length: " +
                       std::to_string(history.size() + end.size()) + "\r\n\r\n";
    const std::array<iovec, 3> parts{
        {{head.data(), head.size()}, {history.data(), history.size()}, {end.data(), end.size()}}};
    if (::writev(server, parts.data(), parts.size()) < 0)
        std::perror("writev");
}

/// Reads to the end, or until the bytes end with `last`.
std::string read_from(int source, std::string_view last) {
    std::string bytes;
    std::array<char, 4096> block;
    for (ssize_t count = 0; (count = ::read(source, block.data(), block.size())) > 0;)
        if (bytes.append(block.data(), count).ends_with(last))
            break;
    return bytes;
}

void append_result(std::string& history, const std::string& path) {
    history += R"(,{"role":"assistant","tool_calls":[{"type":"function","id":"call","function":)"
               R"({"name":"read_file","arguments":"{\"file_path\":\")" +
               path + R"(\"}"}}]},{"role":"tool","tool_call_id":"call","content":")";
    const int file = ::open(path.c_str(), O_RDONLY);
    for (const char byte : read_from(file, "[DONE]\n\n")) {
        if (byte == '\n' || byte == '"' || byte == '\\')
            history += '\\';
        history += byte == '\n' ? 'n' : byte;
    }
    ::close(file);
    history += "\"}";
}

} // namespace

int main(int, char** arguments) {
    const int server = ::socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address{AF_INET, htons(std::stoi(arguments[1])), {htonl(INADDR_LOOPBACK)}};
    if (::connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return 1;
    const int on = 1;
    ::setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);

    constexpr std::string_view before_path = R"(file_path\":\")";
    std::string history = R"({"stream":true,"messages":[{"role":"user","content":"Read on."})";
    while (true) {
        send_request(server, history);
        const std::string reply = read_from(server, "[DONE]\n\n");
        const std::size_t found = reply.find(before_path);
        if (found == reply.npos)
            return std::puts(reply.c_str()) < 0 ? 1 : 0;
        const std::size_t start = found + before_path.size();
        append_result(history, reply.substr(start, reply.find('\\', start) - start));
    }
}
