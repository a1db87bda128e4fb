#include "tests/support/http_server.hpp"

#include "support/fs/file.hpp"
#include "support/text/text.hpp"
#include "tests/support/files.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <list>
#include <mutex>
#include <thread>

namespace belay::test {
namespace {

using tls_context = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

struct bound_port {
    support::descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    int number = 0;

    bound_port() {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        socklen_t size = sizeof address;
        if (::bind(socket.get(), generic, size) || ::getsockname(socket.get(), generic, &size))
            throw std::runtime_error("cannot bind a port: " + support::last_error());
        number = ntohs(address.sin_port);
    }
};

void load_identity(SSL_CTX* context, const server_tls& tls) {
    const scratch_folder pems;
    SSL_CTX_use_certificate_chain_file(context, pems.write("chain", tls.certificate).c_str());
    SSL_CTX_use_PrivateKey_file(context, pems.write("key", tls.key).c_str(), SSL_FILETYPE_PEM);
    if (!tls.client_ca.empty()) {
        SSL_CTX_load_verify_file(context, pems.write("ca", tls.client_ca).c_str());
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    }
}

received_request parse_head(std::string_view head) {
    const auto lines = support::split_lines(head);
    const std::string_view first = lines.at(0);
    const std::size_t space = first.find(' ');
    received_request request;
    request.method = first.substr(0, space);
    request.target = first.substr(space + 1, first.rfind(' ') - space - 1);
    for (const std::string_view line : std::span(lines).subspan(1)) {
        std::string name(line.substr(0, line.find(':')));
        std::ranges::transform(name, name.begin(), ::tolower);
        request.headers[name] = support::trim(line.substr(name.size() + 1));
    }
    return request;
}

} // namespace

struct responder::link {
    support::descriptor socket;
    std::unique_ptr<SSL, decltype(&SSL_free)> tls{nullptr, SSL_free};
    std::string unread;
    bool open = true;

    bool read_more() {
        std::array<char, 65536> block;
        const ssize_t count = tls ? SSL_read(tls.get(), block.data(), block.size())
                                  : ::recv(socket.get(), block.data(), block.size(), 0);
        if (count > 0)
            unread.append(block.data(), count);
        return count > 0;
    }

    std::optional<received_request> read_request() {
        while (unread.find("\r\n\r\n") == unread.npos)
            if (!read_more())
                return std::nullopt;
        const std::size_t body_start = unread.find("\r\n\r\n") + 4;
        received_request request = parse_head(unread.substr(0, body_start - 4));
        const auto length = request.headers.find("content-length");
        const std::size_t size = length == request.headers.end() ? 0 : std::stoul(length->second);
        while (unread.size() < body_start + size)
            if (!read_more())
                return std::nullopt;
        request.body = unread.substr(body_start, size);
        unread.erase(0, body_start + size);
        return request;
    }
};

void responder::reply(int status, std::string_view body, std::string_view headers) {
    send(fmt::format("HTTP/1.1 {} Scripted\r\nContent-Length: {}\r\n{}\r\n{}", status, body.size(),
                     headers, body));
}

bool responder::send(std::string_view bytes) {
    if (client_.tls && !bytes.empty())
        return SSL_write(client_.tls.get(), bytes.data(), static_cast<int>(bytes.size())) > 0;
    return support::write_all(client_.socket.get(), bytes).has_value();
}

void responder::hang_up() {
    client_.open = false;
}

void responder::stall() {
    while (client_.read_more()) {
    }
    hang_up();
}

struct http_server::state {
    handler handle;
    bound_port port;
    tls_context tls{nullptr, SSL_CTX_free};
    std::mutex mutex;
    std::vector<received_request> requests;
    std::list<responder::link> clients;
    std::vector<std::jthread> servers;
    std::jthread acceptor;

    void accept_all() {
        while (support::descriptor socket{
            ::accept4(port.socket.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
            const int on = 1;
            ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
            responder::link& client = clients.emplace_back();
            client.socket = std::move(socket);
            servers.emplace_back([this, &client, number = static_cast<int>(servers.size())] {
                serve(client, number);
                ::shutdown(client.socket.get(), SHUT_RDWR);
            });
        }
    }

    void serve(responder::link& client, int number) {
        if (tls) {
            client.tls.reset(SSL_new(tls.get()));
            SSL_set_fd(client.tls.get(), client.socket.get());
            client.open = SSL_accept(client.tls.get()) == 1;
        }
        responder back(client);
        while (client.open) {
            auto request = client.read_request();
            if (!request)
                return;
            std::unique_lock lock(mutex);
            request->connection = number;
            request->index = static_cast<int>(requests.size());
            requests.push_back(*request);
            lock.unlock();
            handle(*request, back);
        }
    }
};

http_server::http_server(handler handle, const server_tls& tls)
    : state_(std::make_unique<state>()) {
    state_->handle = std::move(handle);
    if (!tls.certificate.empty()) {
        state_->tls.reset(SSL_CTX_new(TLS_server_method()));
        load_identity(state_->tls.get(), tls);
    }
    ::listen(state_->port.socket.get(), SOMAXCONN);
    state_->acceptor = std::jthread([this] { state_->accept_all(); });
}

http_server::~http_server() {
    ::shutdown(state_->port.socket.get(), SHUT_RDWR);
    state_->acceptor.join();
    for (const responder::link& client : state_->clients)
        ::shutdown(client.socket.get(), SHUT_RDWR);
}

int http_server::port() const {
    return state_->port.number;
}

std::string http_server::url() const {
    return fmt::format("{}://127.0.0.1:{}", state_->tls ? "https" : "http", port());
}

std::vector<received_request> http_server::requests() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->requests;
}

std::string refusing_url() {
    static const bound_port held;
    return fmt::format("http://127.0.0.1:{}", held.number);
}

} // namespace belay::test
